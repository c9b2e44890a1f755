package decide

import (
	"cmp"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Recommend returns, for each container, the size that usage calls for, whatever holds it back
// now: the warm-up, the mode, a hold, an autoscaler or the owner. It is zero for a resource with no data.
func Recommend(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) []size.Size {
	sizes := make([]size.Size, len(s.Containers))
	scratch := &Plan{Containers: make([]ContainerPlan, len(s.Containers))}
	drafts := newDrafts(s, w, scratch, now)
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
		if d.r == size.Memory && within(d.memory.Signs.Kill.At, d.rules.Timing.Hold, now) {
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

// startupNoise is how far a start-up reading may pass the request without new pods getting more.
const startupNoise = 1.1

// AtCreation returns, for each container, the size that a new pod gets: the size in force, or more where booting takes more.
func AtCreation(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) []size.Size {
	sizes, boosted := plan.sizes(), false
	for i := range sizes {
		if memory := w.Find(s.Containers[i].Name); memory != nil && s.acting() {
			for _, r := range size.Resources {
				sizes[i][r] = startSize(s, i, r, memory, &plan.Containers[i], now)
			}
		}
		boosted = boosted || sizes[i] != plan.Containers[i].Size()
	}
	if !boosted {
		return sizes
	}
	pod := s.Template(func(i int) size.Size { return sizes[i] })
	pod.KeepQoS = true
	for i := range pod.Containers {
		pod.Containers[i].From = plan.Containers[i].Size()
	}
	fit.Fit(pod, &s.Constraints)
	for i := range sizes {
		sizes[i] = pod.Containers[i].To
	}
	return startWithinQuota(s, plan, sizes)
}

func startSize(s *Snapshot, container int, r size.Resource, memory *state.Container, plan *ContainerPlan, now time.Time) size.Pair {
	c, inForce, track := &s.Containers[container], plan.Resources[r].To, &plan.decisions.Resources[r]
	if c.Owner[r].pinned() || inForce.IsZero() || s.Autoscaler.tracks(c.Name, r) {
		return inForce
	}
	admitted, startup := c.Admitted[r], &memory.Signs.Startup
	to := inForce
	if need := startup.Need(r); need > startupNoise*float64(inForce.Request) {
		request := r.Ceil(need)
		if r == size.CPU && (!s.resizesRunningPods() || s.InPlace.Unsupported || c.RestartsOnResize[r]) {
			// A boot takes whatever CPU is idle, and this pod would keep it for good. The declared request is known to be enough.
			request = min(request, admitted.Request)
		}
		if most := s.Rules.Max[r]; most != 0 {
			request = min(request, most)
		}
		to.Request = max(to.Request, request)
	}
	switch {
	case inForce.Limit == 0:
		return to
	case c.Owner[r].bounded():
	case !startup.Seen() && inForce.LimitBelow(admitted) && admitted.Limit != 0:
		to.Limit = admitted.Limit // No start has been measured, so the first is under the limit that is known to work.
	case s.Mode == v1alpha1.ModeAuto && !track.Trial.CanaryAt.IsZero() && awaitsCanary(track, s.Rules.Timing.UndoWindow, now):
		to.Limit = max(to.Limit, track.Trial.Before.Limit)
	}
	if !c.Owner[r].bounded() {
		// The size in force follows only after the rollout.
		to.Limit = max(to.Limit, bootLimit(startup, r, inForce.Limit, admitted.Limit))
	}
	to.Request = min(to.Request, to.Limit)
	if inForce.Request == inForce.Limit {
		to.Request = to.Limit
	}
	return to
}
