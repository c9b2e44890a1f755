package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/install/version"
)

const (
	pollInterval = 250 * time.Millisecond
	// servingTimeout is how long the API server may take to serve a new kind, or to finish a deletion.
	servingTimeout = time.Minute
)

// Installer changes the installation in one cluster.
type Installer struct {
	Client client.Client
	// DryRun has the API server check what it can, and store nothing.
	DryRun bool
	// Progress is told of each step.
	Progress func(format string, args ...any)
}

// report tells what happened to an object.
func (in Installer) report(target reference, outcome string) {
	if in.DryRun {
		outcome += " (dry run)"
	}
	in.Progress("%s %s", target, outcome)
}

func (in Installer) writer() client.Client {
	c := client.WithFieldOwner(in.Client, manager)
	if in.DryRun {
		return client.NewDryRunClient(c)
	}
	return c
}

// Install applies a release over what exists, and removes what an earlier install had and this one has not.
func (in Installer) Install(ctx context.Context, release Release, existing Existing) error {
	objects, err := release.Render()
	if err != nil {
		return err
	}
	if err := in.checkKindsExist(objects); err != nil {
		return err
	}
	next := record{Version: version.Version, Values: release.Values}
	for _, object := range objects[1:] {
		if object.GetKind() != kindCRD {
			next.Objects = append(next.Objects, referenceTo(object))
		}
	}
	obsolete := slices.DeleteFunc(slices.Clone(existing.record.Objects), func(old reference) bool {
		return slices.ContainsFunc(next.Objects, old.sameAs)
	})

	if err := in.ensureNamespace(ctx, objects[0]); err != nil {
		return err
	}
	// An install that breaks off must still leave a list of all that it may have made.
	if err := in.save(ctx, release.Namespace, record{next.Version, next.Values, slices.Concat(obsolete, next.Objects)}); err != nil {
		return err
	}
	for _, object := range objects[1:] {
		outcome, err := in.apply(ctx, object)
		if err != nil {
			return fmt.Errorf("applying %s: %w", referenceTo(object), err)
		}
		if outcome != "" {
			in.report(referenceTo(object), outcome)
		}
	}
	for _, old := range slices.Backward(obsolete) {
		// A policy that the values turn off must stop acting, edited or not.
		if err := in.remove(ctx, old); err != nil {
			return err
		}
	}
	return in.save(ctx, release.Namespace, next)
}

// checkKindsExist stops an install that needs cert-manager's or Prometheus' kinds before it has changed anything.
func (in Installer) checkKindsExist(objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		gvk := object.GroupVersionKind()
		if isOwnKind(object) {
			continue
		}
		_, err := in.Client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		switch {
		case meta.IsNoMatchError(err) && gvk.Group == "admissionregistration.k8s.io":
			return fmt.Errorf("the cluster does not serve %s; Trimtab needs Kubernetes 1.30 or later", gvk.Kind)
		case meta.IsNoMatchError(err):
			return fmt.Errorf("the cluster does not serve %s of %s; install that first, or turn off the value that asks for it", gvk.Kind, gvk.GroupVersion())
		case err != nil:
			return err
		}
	}
	return nil
}

// ensureNamespace labels only a namespace that it creates, which is how uninstall tells it from the user's.
func (in Installer) ensureNamespace(ctx context.Context, namespace *unstructured.Unstructured) error {
	if _, err := in.read(ctx, referenceTo(namespace)); !apierrors.IsNotFound(err) {
		return err
	}
	namespace.SetLabels(map[string]string{managedByLabel: manager})
	if err := in.writer().Create(ctx, namespace); err != nil {
		return fmt.Errorf("creating namespace %s: %w", namespace.GetName(), err)
	}
	in.report(referenceTo(namespace), "created")
	return nil
}

func (in Installer) save(ctx context.Context, namespace string, r record) error {
	object, err := r.object(namespace)
	if err == nil {
		_, err = in.apply(ctx, object)
	}
	if err != nil {
		return fmt.Errorf("recording the install: %w", err)
	}
	return nil
}

// apply applies one object on the server's side, and says what happened. For no change it says nothing.
func (in Installer) apply(ctx context.Context, object *unstructured.Unstructured) (outcome string, err error) {
	var options []client.ApplyOption
	if !isOwnKind(object) {
		options = append(options, client.ForceOwnership)
	} else if !in.DryRun {
		if err := in.awaitKind(ctx, object); err != nil {
			return "", err
		}
	}
	before, err := in.read(ctx, referenceTo(object))
	isNew := isAbsent(err)
	if err != nil && !isNew {
		return "", err
	}
	after := object.DeepCopy()
	err = in.writer().Apply(ctx, client.ApplyConfigurationFromUnstructured(after), options...)
	switch {
	case apierrors.IsConflict(err) && isOwnKind(object):
		return "left as it is, because it was edited in the cluster; to take the chart's, delete it and install again", nil
	case in.DryRun && isAbsent(err):
		// A dry run has made neither the namespace nor the kinds.
		return "created", nil
	case err != nil:
		return "", err
	case isNew:
		return "created", nil
	case !equality.Semantic.DeepEqual(content(before), content(after)):
		return "configured", nil
	}
	return "", nil
}

// read waits for an object that is being deleted to go, as after a purge: whatever was applied to it would go with it.
func (in Installer) read(ctx context.Context, target reference) (*unstructured.Unstructured, error) {
	object, told := target.object(), false
	err := wait.PollUntilContextTimeout(ctx, pollInterval, servingTimeout, true, func(ctx context.Context) (bool, error) {
		if err := in.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || object.GetDeletionTimestamp() == nil {
			return true, err
		}
		if !told {
			in.Progress("Waiting for the earlier %s to be deleted...", target)
		}
		told = true
		return false, nil
	})
	if told && wait.Interrupted(err) && ctx.Err() == nil {
		err = fmt.Errorf("%s is still being deleted; install again when it is gone", target)
	}
	return object, err
}

func isAbsent(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func content(object *unstructured.Unstructured) map[string]any {
	fields := object.DeepCopy().Object
	fields["metadata"] = []any{object.GetLabels(), object.GetAnnotations()}
	delete(fields, "status")
	return fields
}

// awaitKind waits until the API server serves a kind whose definition was just applied.
func (in Installer) awaitKind(ctx context.Context, object *unstructured.Unstructured) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, servingTimeout, true, func(ctx context.Context) (bool, error) {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(object.GetKind() + "List"))
		err := in.Client.List(ctx, list, client.Limit(1))
		if isAbsent(err) {
			meta.MaybeResetRESTMapper(in.Client.RESTMapper())
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return fmt.Errorf("waiting for the cluster to serve %s: %w", object.GetKind(), err)
	}
	return nil
}

func (in Installer) remove(ctx context.Context, target reference) error {
	switch err := in.writer().Delete(ctx, target.object()); {
	case err == nil:
		in.report(target, "deleted")
	case !isAbsent(err):
		return fmt.Errorf("deleting %s: %w", target, err)
	}
	return nil
}
