package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Risks says where a Sizing's spec gives a container less than its status shows that it needs, one clause each.
// The spec may be one that the operator has not seen yet.
func Risks(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing) []string {
	var risks []string
	asDeclared, guaranteed := leftAsDeclared(ctx, c, sizing), sizing.Status.Guaranteed
	if guaranteed != "" {
		guaranteed = cmp.Or(sizing.Spec.Guaranteed, guaranteed)
	}
	for _, container := range slices.Concat(sizing.Status.Containers, sizing.Status.InitContainers) {
		for _, r := range size.Resources {
			owner, used := OwnerValues(&sizing.Spec, container.Name, r), r.Amount(r.Status(&container).Usage)
			var risk string
			if harm := riskOf(r, &owner, used, guaranteed); harm != "" {
				risk = fmt.Sprintf("last used %s of %s, which %s", r.Text(used), r, harm)
			} else if r == size.Memory {
				wanted := r.FromValues(owner.Values)
				if staysGuaranteed(guaranteed) {
					wanted.Limit = cmp.Or(wanted.Limit, wanted.Request)
				}
				risk = riskOfKill(&container.Memory, wanted, asDeclared)
			}
			if risk != "" {
				risks = append(risks, "container "+status.Name(sizing, &container)+" "+risk)
			}
		}
	}
	return risks
}

// leftAsDeclared reports whether new pods get no automatic size under a Sizing's spec. Where the policy cannot be read, the mode stays.
func leftAsDeclared(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing) bool {
	var policy v1alpha1.SizingPolicy
	mode := cmp.Or(sizing.Spec.Mode, sizing.Status.Mode)
	if sizing.Spec.Mode == "" && sizing.Status.Policy != "" && c.Get(ctx, client.ObjectKey{Name: sizing.Status.Policy}, &policy) == nil {
		mode = cmp.Or(policy.Spec.Mode, mode)
	}
	return mode == v1alpha1.ModeRecommend || summary.StandingOf(sizing) != ""
}

// staysGuaranteed is true where a request with no limit beside it is the limit too.
func staysGuaranteed(mode v1alpha1.GuaranteedMode) bool {
	return mode != "" && mode != v1alpha1.GuaranteedRelax
}

func riskOf(r size.Resource, values *v1alpha1.OwnerValues, used int64, guaranteed v1alpha1.GuaranteedMode) string {
	owner, ceiling := r.FromValues(values.Values), r.Amount(values.Max)
	atLimit := [...]string{size.CPU: "it will be throttled", size.Memory: "it is likely to be killed"}[r]
	lowRequest := owner.Request != 0 && used > owner.Request
	switch {
	case owner.Limit != 0 && used > owner.Limit:
		return fmt.Sprintf("is above the limit of %s; %s", r.Text(owner.Limit), atLimit)
	case owner.Limit != 0 && used == owner.Limit:
		return "is all of the limit; " + atLimit
	case lowRequest && staysGuaranteed(guaranteed) && owner.Limit == 0:
		return fmt.Sprintf("is above the request of %s; in a Guaranteed pod that is the limit too, so %s", r.Text(owner.Request), atLimit)
	case lowRequest && staysGuaranteed(guaranteed):
		return fmt.Sprintf("is above the request of %s; new pods are no longer Guaranteed, so a full node may evict them", r.Text(owner.Request))
	case lowRequest && r == size.Memory && owner.Limit == 0:
		return fmt.Sprintf("is above the fixed request of %s; a full node evicts such a pod first", r.Text(owner.Request))
	case r == size.Memory && ceiling != 0 && used > ceiling:
		return fmt.Sprintf("is above the ceiling of %s; a full node evicts such a pod first", r.Text(ceiling))
	default:
		return ""
	}
}

// riskOfKill finds a memory limit that the latest reading fits, and an earlier need does not.
func riskOfKill(memory *v1alpha1.ResourceStatus, owner size.Pair, asDeclared bool) string {
	const r = size.Memory
	declared, given := r.FromValues(cmp.Or(memory.Admitted, memory.Declared)).Defaulted(), r.Amount(memory.InForce.Limit)
	automatic, recommended := memory.Control == v1alpha1.ControlAutomatic, r.Amount(memory.Recommended.Request)
	// A recommendation that equals the declared request may be no more than a lack of history.
	if recommended == declared.Request {
		recommended = 0
	}
	raised := declared.Limit != 0 && given > declared.Limit
	switch {
	case owner.IsZero() && asDeclared && raised && (automatic || max(r.Amount(memory.Usage), recommended) >= declared.Limit):
		return fmt.Sprintf("has a memory limit of %s; new pods would get the declared %s, and may be killed", r.Text(given), r.Text(declared.Limit))
	case owner.Limit != 0 && automatic && raised && owner.Limit < given:
		return fmt.Sprintf("needed its memory limit raised to %s; it may be killed at %s", r.Text(given), r.Text(owner.Limit))
	case owner.Limit != 0 && automatic && owner.Limit < recommended:
		return fmt.Sprintf("has a recommended memory request of %s; its next peak may be killed at a limit of %s", r.Text(recommended), r.Text(owner.Limit))
	default:
		return ""
	}
}

// Idle says why a floor, an event or a mode does nothing to a workload now, or is empty if they act.
func Idle(sizing *v1alpha1.Sizing) string {
	ready := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil {
		return ""
	}
	frozen := ready.Reason == string(decide.Paused) || ready.Reason == string(decide.ExpertMode)
	if !frozen && ready.Status == metav1.ConditionTrue && sizing.Status.Mode != v1alpha1.ModeRecommend {
		return ""
	}
	return "it has no effect for now. " + ready.Message
}

// Unmet says where the operator has decided on another size than the owner asked for, and why.
func Unmet(sizing *v1alpha1.Sizing) []string {
	var unmet []string
	for i := range sizing.Status.Containers {
		container := &sizing.Status.Containers[i]
		for _, r := range size.Resources {
			owner := OwnerValues(&sizing.Spec, container.Name, r)
			wanted, inForce := r.FromValues(owner.Values).Defaulted(), r.FromValues(r.Status(container).InForce)
			wanted.Request = max(wanted.Request, r.Amount(owner.Min))
			// A Burstable request stays one unit under its limit.
			if inForce.Request < wanted.Request-r.Unit() || (wanted.Limit != 0 && inForce.Limit != wanted.Limit) {
				unmet = append(unmet, fmt.Sprintf("container %s has %s %s. %s", status.Name(sizing, container), r, r.PairText(inForce), r.Status(container).Message))
			}
		}
	}
	return unmet
}

// OwnerValues returns what a Sizing's spec says about one resource.
func OwnerValues(spec *v1alpha1.SizingSpec, container string, r size.Resource) v1alpha1.OwnerValues {
	i := slices.IndexFunc(spec.Containers, func(c v1alpha1.ContainerSpec) bool { return c.Name == container })
	if i < 0 {
		return v1alpha1.OwnerValues{}
	}
	return *r.Spec(&spec.Containers[i])
}
