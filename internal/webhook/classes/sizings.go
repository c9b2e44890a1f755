package classes

import (
	"cmp"
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/fit"
	"trimtab.dev/trimtab/internal/observe"
	"trimtab.dev/trimtab/internal/size"
	"trimtab.dev/trimtab/internal/sizeclass"
)

// checkSizing refuses owners' values that pass the class's maximum, and warns of those that the class will raise.
// The fit holds to the class either way; this is so that the owner hears of it at once.
func (h *handler) checkSizing(ctx context.Context, request admission.Request) admission.Response {
	sizing, old := &v1alpha1.Sizing{}, &v1alpha1.Sizing{}
	if err := json.Unmarshal(request.Object.Raw, sizing); err != nil {
		return unreadable(err)
	}
	_ = json.Unmarshal(request.OldObject.Raw, old) // A new Sizing has none.
	if !setsNewValues(sizing, old) {
		return allowed()
	}
	namespace, response := h.namespace(ctx, request.Namespace)
	if namespace == nil {
		return allowed(response.Warnings...)
	}
	next := &corev1.Pod{}
	if workload, err := h.cluster.Find(ctx, request.Namespace, sizing.Spec.Workload); err == nil && workload != nil {
		next = namespace.WithServerDefaults(workload.NextPod())
		next = cmp.Or(namespace.Admit(next).Pod, next)
	}
	known, rules := len(next.Spec.Containers) > 0, namespace.RulesFor(next)
	if !known {
		for i := range sizing.Spec.Containers {
			next.Spec.Containers = append(next.Spec.Containers, corev1.Container{Name: sizing.Spec.Containers[i].Name})
		}
	}
	before, after := runningRequests(next, old, old, rules), runningRequests(next, sizing, old, rules)
	settled, raises := rules.Settle(after, size.Amounts{})
	if refusal := rules.ExceedsAfter(before, settled); !refusal.IsZero() {
		return admission.Denied("with these values, " + refusal.Message())
	}
	if !known {
		return allowed() // Its other containers may well make up the minimum.
	}
	var warnings []string
	for _, raise := range raises {
		warnings = append(warnings, "with these values, "+raise.Reason.Message())
	}
	return allowed(warnings...)
}

func ownersValues(sizing *v1alpha1.Sizing, container string, r size.Resource) size.Pair {
	return r.FromValues(r.Spec(observe.SpecOf(sizing, container)).Values)
}

func setsNewValues(sizing, old *v1alpha1.Sizing) bool {
	for i := range sizing.Spec.Containers {
		name := sizing.Spec.Containers[i].Name
		for _, r := range size.Resources {
			if values := ownersValues(sizing, name, r); !values.IsZero() && values != ownersValues(old, name, r) {
				return true
			}
		}
	}
	return false
}

// runningRequests adds up, for each container, the owner's request, else that in force, else that of the pod.
func runningRequests(pod *corev1.Pod, sizing, stored *v1alpha1.Sizing, rules *sizeclass.Rules) size.Amounts {
	var total size.Amounts
	for _, c := range fit.FromSpec(&pod.Spec).Containers {
		for _, r := range size.Resources {
			owner := ownersValues(sizing, c.Name, r).Defaulted()
			if rules.EqualLimits {
				owner.Request = max(owner.Request, owner.Limit)
			}
			var inForce size.Pair
			if status := observe.StatusOf(stored, c.Name); status != nil {
				inForce = r.FromValues(r.Status(status).InForce)
			}
			total[r] += cmp.Or(owner.Request, inForce.Request, c.From[r].Request)
		}
	}
	return total
}
