package status

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// current is what a pod has that differs from the decided size, or nothing if none does. One that still lacks the size comes first.
func (d *Decision) current(container int, r size.Resource, decided size.Pair) v1alpha1.Values {
	shown := decided
	for i := range d.Snapshot.Pods {
		p := &d.Snapshot.Pods[i]
		if own := &p.Containers[container]; !p.Finished && own.Present && own.Actual[r] != decided && asNearAsItGets(r, shown, decided) {
			shown = own.Actual[r]
		}
	}
	switch {
	case shown == decided:
		return v1alpha1.Values{}
	case shown.IsZero():
		return v1alpha1.Values{Request: &resource.Quantity{}} // Left empty, it would say that the pod has the size in force.
	default:
		return r.Values(shown)
	}
}

// PodLacksSize reports whether a status shows a running pod that has yet to get the size in force.
func PodLacksSize(r size.Resource, s *v1alpha1.ResourceStatus) bool {
	return s.Current != (v1alpha1.Values{}) && !asNearAsItGets(r, r.FromValues(s.Current), r.FromValues(s.InForce))
}

// asNearAsItGets reports whether a running pod has a size, but for what it keeps for good: a request one unit under its limit,
// which keeps its QoS class, or a memory limit that was nudged up to reach its cgroup.
func asNearAsItGets(r size.Resource, has, decided size.Pair) bool {
	if nudge := has.Limit - decided.Limit; r == size.Memory && decided.Limit != 0 && nudge > 0 && nudge <= decide.NudgeRoom {
		if has.Request == has.Limit {
			has.Request = decided.Limit
		}
		has.Limit = decided.Limit
	}
	return has == decided || (decided.Request == decided.Limit && has == size.Pair{Request: decided.Request - r.Unit(), Limit: decided.Limit})
}
