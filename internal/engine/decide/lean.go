package decide

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// lean is the size of a new pod that goes without the requests for its start. It is zero if that makes no difference.
func (c *ContainerPlan) lean() size.Size {
	lean := c.AtCreation
	for r, inForce := range c.Size() {
		if inForce.Request != 0 && inForce.Request != inForce.Limit {
			lean[r].Request = min(lean[r].Request, inForce.Request)
		}
	}
	if lean == c.AtCreation {
		return size.Size{}
	}
	return lean
}

// leanSizes is the whole pod at its lean size, or nil if that is the size at creation.
func leanSizes(plan *Plan) (sizes []size.Size) {
	for i := range plan.Containers {
		if lean := plan.Containers[i].lean(); !lean.IsZero() {
			if sizes == nil {
				sizes = plan.StartSizes()
			}
			sizes[i] = lean
		}
	}
	return sizes
}

// markStartSizes lets the webhook fall back on the lean size, if the cluster is known to admit that.
// A pod that waits for a node makes an autoscaler buy one, only to remove it again after the start.
func markStartSizes(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) {
	for i := range plan.Containers {
		c := &plan.Containers[i]
		lean, known := c.lean(), admissionOf(&s.Containers[i], w)
		if lean.IsZero() || (s.sizesNewPods() && (known == nil || known.Lean != lean || known.LeanRefused || w.Creation.Dropped.Holds(now))) {
			continue
		}
		for _, r := range size.Resources {
			c.OnlyWithRoom[r] = lean[r] != c.AtCreation[r]
		}
	}
}
