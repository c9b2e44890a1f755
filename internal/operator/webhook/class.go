package webhook

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/engine/status"
)

// checkClass refuses owners' values that take the pod above its size class's maximum, and warns of those that the class raises.
func (h handlers) checkClass(ctx context.Context, r *review) field.ErrorList {
	namespace, _, _ := h.observer.Admission(ctx, r.after.Namespace) // Without a class to read, the fit has none either.
	if namespace == nil || !r.setsNewValues() {
		return nil
	}
	next := &corev1.Pod{}
	if r.workload != nil {
		next = namespace.WithServerDefaults(r.workload.NextPod())
		next = cmp.Or(namespace.Admit(next).Pod, next)
	} else {
		for i := range r.after.Spec.Containers {
			next.Spec.Containers = append(next.Spec.Containers, corev1.Container{Name: r.after.Spec.Containers[i].Name})
		}
	}
	rules := namespace.RulesFor(next)
	settled, raises := rules.Settle(r.runningRequests(next, r.after, rules), size.Amounts{})
	if refusal := rules.ExceedsAfter(r.runningRequests(next, r.before, rules), settled); !refusal.IsZero() {
		return field.ErrorList{field.Forbidden(field.NewPath("spec", "containers"), refusal.Message())}
	}
	// Without the workload, its other containers may well make up the minimum.
	if r.workload != nil {
		for _, raise := range raises {
			r.warnings = append(r.warnings, "with these values, "+raise.Reason.Message())
		}
	}
	return nil
}

func ownersValues(sizing *v1alpha1.Sizing, container string, r size.Resource) size.Pair {
	return r.FromValues(r.Spec(observe.SpecOf(sizing, container)).Values)
}

func (r *review) setsNewValues() bool {
	for i := range r.after.Spec.Containers {
		name := r.after.Spec.Containers[i].Name
		for _, resource := range size.Resources {
			if values := ownersValues(r.after, name, resource); !values.IsZero() && values != ownersValues(r.before, name, resource) {
				return true
			}
		}
	}
	return false
}

// runningRequests adds up, for each container, the owner's request, else that in force, else that of the pod.
func (r *review) runningRequests(pod *corev1.Pod, sizing *v1alpha1.Sizing, rules *sizeclass.Rules) size.Amounts {
	var total size.Amounts
	for _, c := range fit.FromSpec(&pod.Spec).Containers {
		for _, resource := range size.Resources {
			owner := ownersValues(sizing, c.Name, resource).Defaulted()
			if rules.EqualLimits {
				owner.Request = max(owner.Request, owner.Limit)
			}
			var inForce size.Pair
			if entry := status.Of(r.before, c.Name); entry != nil {
				inForce = resource.FromValues(resource.Status(entry).InForce)
			}
			total[resource] += cmp.Or(owner.Request, inForce.Request, c.From[resource].Request)
		}
	}
	return total
}
