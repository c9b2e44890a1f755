package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/operator/notify"
)

// dependents are the kinds that the operator makes for users, who go on relying on them without it.
func dependents() []schema.GroupVersionKind {
	const rbac = "rbac.authorization.k8s.io"
	return []schema.GroupVersionKind{
		{Version: "v1", Kind: kindNamespace},
		{Version: "v1", Kind: "ResourceQuota"},
		{Version: "v1", Kind: "LimitRange"},
		{Group: rbac, Version: "v1", Kind: "RoleBinding"},
		{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"},
	}
}

// Purge deletes Trimtab's kinds with every object of theirs, the addresses for alerts, and its namespace if an install made it.
// The operator must have stopped. Autoscalers, namespaces, quotas and role bindings that it made stay.
func (in Installer) Purge(ctx context.Context, namespace string) error {
	objects, err := Release{Namespace: namespace}.Render()
	if err != nil {
		return err
	}
	crds := slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object.GetKind() != kindCRD })
	kinds := dependents()
	for _, crd := range crds {
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		kinds = append(kinds, v1alpha1.GroupVersion.WithKind(kind))
	}
	for _, kind := range kinds {
		if err := in.release(ctx, kind); err != nil {
			return fmt.Errorf("releasing each %s: %w", kind.Kind, err)
		}
	}
	stores := []reference{{"v1", "Secret", namespace, v1alpha1.NotificationSecretName}, {"v1", "ConfigMap", namespace, notify.CursorConfigMapName}}
	for _, crd := range crds {
		stores = append(stores, referenceTo(crd))
	}
	for _, store := range stores {
		if err := in.remove(ctx, store); err != nil {
			return err
		}
	}
	return in.removeOwnNamespace(ctx, namespace)
}

// release takes Trimtab's finalizers off a kind's objects, since nobody is left to honour them,
// and its owner references, since the garbage collector would delete what they mark.
func (in Installer) release(ctx context.Context, kind schema.GroupVersionKind) error {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := in.Client.List(ctx, &list); isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	ours := func(text string) bool { return strings.HasPrefix(text, v1alpha1.GroupVersion.Group+"/") }
	for i := range list.Items {
		before := &list.Items[i]
		before.SetGroupVersionKind(kind)
		after := before.DeepCopy()
		after.Finalizers = slices.DeleteFunc(after.Finalizers, ours)
		if kind.Group != v1alpha1.GroupVersion.Group {
			after.OwnerReferences = slices.DeleteFunc(after.OwnerReferences, func(owner metav1.OwnerReference) bool { return ours(owner.APIVersion) })
		}
		if len(after.Finalizers) == len(before.Finalizers) && len(after.OwnerReferences) == len(before.OwnerReferences) {
			continue
		}
		if err := in.writer().Patch(ctx, after, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (in Installer) removeOwnNamespace(ctx context.Context, namespace string) error {
	var found corev1.Namespace
	if err := in.Client.Get(ctx, client.ObjectKey{Name: namespace}, &found); err != nil {
		return client.IgnoreNotFound(err)
	}
	target := reference{APIVersion: "v1", Kind: kindNamespace, Name: namespace}
	if found.Labels[managedByLabel] != manager {
		in.Progress("%s kept, because trimtab install did not create it", target)
		return nil
	}
	stranger, err := in.strangerIn(ctx, namespace)
	if err != nil {
		return fmt.Errorf("looking into namespace %s: %w", namespace, err)
	}
	if stranger != "" {
		in.Progress("%s kept, because it holds %s", target, stranger)
		return nil
	}
	return in.remove(ctx, target)
}

// strangerIn names a workload or stored data in the namespace that is not Trimtab's.
func (in Installer) strangerIn(ctx context.Context, namespace string) (string, error) {
	for _, kind := range []string{"v1 Pod", "v1 PersistentVolumeClaim", "v1 Secret", "v1 ConfigMap", "v1 Service", "apps/v1 Deployment", "apps/v1 StatefulSet", "batch/v1 CronJob"} {
		apiVersion, kind, _ := strings.Cut(kind, " ")
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind+"List"))
		if err := in.Client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
			return "", err
		}
		for i := range list.Items {
			if item := &list.Items[i]; item.Labels["app.kubernetes.io/name"] != name && item.Name != "kube-root-ca.crt" {
				return reference{Kind: kind, Name: item.Name}.String(), nil
			}
		}
	}
	return "", nil
}
