package decide

import (
	"cmp"
	"time"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Recommend returns, for each container, the size that usage calls for, whatever holds it back
// now: the warm-up, the mode, a hold, an autoscaler or the owner. It is zero for a resource with no data.
func Recommend(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) []size.Size {
	sizes := make([]size.Size, len(s.Containers))
	_, drafts := newDrafts(s, w, now)
	for i := range drafts {
		d := &drafts[i]
		outcome := &plan.Containers[d.index].Resources[d.r]
		d.To = outcome.To
		if outcome.target != 0 {
			d.To = d.withLimit(max(outcome.target, d.minimum()))
			guardStartup(d)
			guardRuntime(d)
		} else if outcome.wanted.IsZero() {
			continue
		}
		if !outcome.wanted.IsZero() {
			d.To = d.To.AtLeast(outcome.wanted)
		}
		if d.r == size.Memory && moment.Within(d.past.Signs.Kill.At, d.rules.Timing.Hold, now) {
			d.To = d.To.AtLeast(outcome.To)
		}
		guardCap(d)
		guardMaximum(d)
		sizes[d.index][d.r] = d.To
	}
	keepInsideClass(s, plan, sizes)
	return sizes
}

// keepInsideClass makes a recommendation one that admission would leave alone, so that it promises no saving that the class forbids.
func keepInsideClass(s *Snapshot, plan *Plan, sizes []size.Size) {
	if s.Constraints.Class == nil {
		return
	}
	pod := &fit.Pod{Shape: s.Shape, Containers: make([]fit.Container, len(sizes))}
	for i, recommended := range sizes {
		c := &pod.Containers[i]
		c.Name, c.Sidecar, c.From = s.Containers[i].Name, s.Containers[i].Sidecar, plan.Containers[i].Size()
		for _, r := range size.Resources {
			c.To[r] = cmp.Or(recommended[r], c.From[r])
		}
	}
	fit.Fit(pod, &fit.Constraints{Class: s.Constraints.Class})
	for i := range sizes {
		for _, r := range size.Resources {
			if !sizes[i][r].IsZero() {
				sizes[i][r] = pod.Containers[i].To[r]
			}
		}
	}
}
