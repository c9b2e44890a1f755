package project

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/project"
)

// apply carries out a plan. An environment that fails is marked in the plan, and holds back no other.
func (r *reconciler) apply(ctx context.Context, in project.Input, plan project.Plan) error {
	var failures []error
	wanted := objectSet{}
	for i := range plan {
		e := &plan[i]
		if !e.Status.State.HasNamespace() {
			continue
		}
		var objects []client.Object
		switch {
		case e.Frozen:
			wanted.addQuotaOf(e.Status.Namespace)
		case e.Status.Quota != nil:
			limitRange, quota := project.QuotaObjects(in.Project.Name, e)
			objects = append(objects, limitRange, quota)
		}
		// Access comes last, so that nobody starts pods ahead of the quota.
		for _, binding := range project.RoleBindings(in.Project, e) {
			objects = append(objects, binding)
		}
		wanted.add(objects...)
		err := r.claim(ctx, in, e)
		if err == nil {
			err = r.ensure(ctx, objects...)
		}
		if err == nil && e.StartsSizing && e.Claim != project.ClaimCreate {
			err = r.label(ctx, in, e)
		}
		if err != nil {
			e.Fail(in, err)
			failures = append(failures, fmt.Errorf("environment %s: %w", e.Status.Name, err))
		}
	}
	roles, bindings := project.ClusterAccess(in.Project)
	for i := range roles {
		wanted.add(roles[i], bindings[i])
		failures = append(failures, r.ensure(ctx, roles[i], bindings[i]))
	}
	return errors.Join(append(failures, r.prune(ctx, in.Project.Name, in.Namespaces, wanted))...)
}

// claim fails if the namespace is not as the plan saw it.
func (r *reconciler) claim(ctx context.Context, in project.Input, e *project.EnvironmentPlan) error {
	switch e.Claim {
	case project.ClaimCreate:
		return r.client.Create(ctx, &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: e.Status.Namespace, Labels: project.NamespaceLabels(in.Project.Name, e, nil)},
		})
	case project.ClaimAdopt:
		notYetSized := *e
		notYetSized.StartsSizing = false
		return r.label(ctx, in, &notYetSized)
	default:
		return nil
	}
}

func (r *reconciler) label(ctx context.Context, in project.Input, e *project.EnvironmentPlan) error {
	namespace := in.Namespaces[e.Status.Namespace].Namespace
	before := namespace.DeepCopy()
	namespace.Labels = project.NamespaceLabels(in.Project.Name, e, before.Labels)
	return r.client.Patch(ctx, namespace, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// leave ends the access that a deleted project gave. Its namespaces keep their quotas until they are released.
func (r *reconciler) leave(ctx context.Context, name string) error {
	namespaces, err := r.namespaces(ctx, name, nil)
	if err != nil {
		return err
	}
	wanted := objectSet{}
	for namespace := range namespaces {
		wanted.addQuotaOf(namespace)
	}
	return r.prune(ctx, name, namespaces, wanted)
}
