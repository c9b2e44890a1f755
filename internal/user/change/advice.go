package change

import (
	"fmt"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// Risks says where an owner's values are too low for the latest reading, one clause each.
func Risks(sizing *v1alpha1.Sizing) []string {
	var risks []string
	for i := range sizing.Status.Containers {
		container := &sizing.Status.Containers[i]
		for _, r := range size.Resources {
			used := r.Amount(r.Status(container).Usage)
			if harm := riskOf(r, r.FromValues(ownerValues(sizing, container.Name, r).Values), used, sizing.Status.Guaranteed); harm != "" {
				risks = append(risks, fmt.Sprintf("container %s last used %s of %s, which %s", status.Name(sizing, container), r.Text(used), r, harm))
			}
		}
	}
	return risks
}

func riskOf(r size.Resource, owner size.Pair, used int64, guaranteed v1alpha1.GuaranteedMode) string {
	atLimit := [...]string{size.CPU: "it will be throttled", size.Memory: "it is likely to be killed"}[r]
	lowRequest := owner.Request != 0 && used > owner.Request
	staysGuaranteed := guaranteed != "" && guaranteed != v1alpha1.GuaranteedRelax
	switch {
	case owner.Limit != 0 && used > owner.Limit:
		return fmt.Sprintf("is above the limit of %s; %s", r.Text(owner.Limit), atLimit)
	case owner.Limit != 0 && used == owner.Limit:
		return "is all of the limit; " + atLimit
	case lowRequest && staysGuaranteed && owner.Limit == 0:
		return fmt.Sprintf("is above the request of %s; in a Guaranteed pod that is the limit too, so %s", r.Text(owner.Request), atLimit)
	case lowRequest && staysGuaranteed:
		return fmt.Sprintf("is above the request of %s; new pods are no longer Guaranteed, so a full node may evict them", r.Text(owner.Request))
	case lowRequest && r == size.Memory && owner.Limit == 0:
		return fmt.Sprintf("is above the fixed request of %s; a full node evicts such a pod first", r.Text(owner.Request))
	default:
		return ""
	}
}

// Unmet says where the operator has decided on another size than the owner asked for, and why.
func Unmet(sizing *v1alpha1.Sizing) []string {
	var unmet []string
	for i := range sizing.Status.Containers {
		container := &sizing.Status.Containers[i]
		for _, r := range size.Resources {
			owner := ownerValues(sizing, container.Name, r)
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

func ownerValues(sizing *v1alpha1.Sizing, container string, r size.Resource) v1alpha1.OwnerValues {
	i := slices.IndexFunc(sizing.Spec.Containers, func(c v1alpha1.ContainerSpec) bool { return c.Name == container })
	if i < 0 {
		return v1alpha1.OwnerValues{}
	}
	return *r.Spec(&sizing.Spec.Containers[i])
}
