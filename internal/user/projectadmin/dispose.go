package projectadmin

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
)

// namespaceDisposal deletes or releases a namespace with the user's own rights. The operator has no right to delete one.
type namespaceDisposal struct {
	environment string
	disposal    Disposal
	namespace   *corev1.Namespace
}

// prepareDisposals keeps the disposals whose namespace is the project's, and tries each in a dry run.
func (c *Change) prepareDisposals(ctx context.Context) error {
	var kept []namespaceDisposal
	for _, d := range c.disposals {
		d.namespace = &corev1.Namespace{}
		err := c.client.Get(ctx, client.ObjectKey{Name: project.NamespaceName(c.Project.Name, d.environment)}, d.namespace)
		status, _ := project.StatusOf(c.Project, d.environment)
		if apierrors.IsNotFound(err) || (apierrors.IsForbidden(err) && !status.State.HasNamespace()) {
			continue
		} else if err != nil {
			return err
		}
		if _, ours := project.EnvironmentOf(d.namespace, c.Project.Name); !ours || d.namespace.DeletionTimestamp != nil {
			continue
		}
		if err := d.check(ctx, c.client); err != nil {
			return err
		}
		if d.disposal == DeleteNamespace {
			c.confirm("The namespace %s is deleted, with everything in it.", d.namespace.Name)
		} else {
			c.confirm("The namespace %s keeps its pods, and loses the project's quota, defaults and access.", d.namespace.Name)
		}
		kept = append(kept, d)
	}
	c.disposals = kept
	return nil
}

func (d namespaceDisposal) check(ctx context.Context, c client.Client) error {
	err := d.apply(ctx, client.NewDryRunClient(c))
	switch {
	case !apierrors.IsForbidden(err):
		return err
	case d.disposal == ReleaseNamespace:
		return deniedError{err, "only an admin may release the namespace " + d.namespace.Name}
	case d.namespace.Labels[v1alpha1.LabelAdopted] == "true":
		return deniedError{err, "the namespace " + d.namespace.Name + " was adopted, so only an admin may delete it"}
	default:
		return err
	}
}

func (d namespaceDisposal) apply(ctx context.Context, c client.Client) error {
	namespace := d.namespace.DeepCopy()
	switch d.disposal {
	case DeleteNamespace:
		return client.IgnoreNotFound(c.Delete(ctx, namespace, client.Preconditions{UID: &namespace.UID}))
	case ReleaseNamespace:
		for _, label := range []string{v1alpha1.LabelProject, v1alpha1.LabelEnvironment, v1alpha1.LabelAdopted} {
			delete(namespace.Labels, label)
		}
		return c.Patch(ctx, namespace, client.MergeFrom(d.namespace))
	default:
		return refuse("%q is not a way to dispose of a namespace: keep, delete or release it", d.disposal)
	}
}
