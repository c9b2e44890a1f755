package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Outlook is where a workload's sizes are heading.
type Outlook struct{ *Plan }

// Known is a container's size in the outlook. It is zero for a resource of which nothing is known yet.
func (o Outlook) Known(container int) (known size.Size) {
	for r, outcome := range &o.Containers[container].Resources {
		if outcome.target != 0 || outcome.Cause.Urgent() || !o.Containers[container].Decisions.Resources[r].Urgent.IsZero() {
			known[r] = outcome.To
		}
	}
	return known
}

// Promise is what Auto mode would deliver at today's usage. It is the same decision with the mode lifted and the
// waits skipped, so every guard that lasts applies to it.
func Promise(s *Snapshot, w *state.Workload, now time.Time) Outlook {
	lifted := *s
	if !s.LeftAlone {
		lifted.Mode, lifted.ModeReason = v1alpha1.ModeAuto, reason.Reason{}
	}
	lifted.Freeze, lifted.Rollout = reason.Reason{}, Rollout{}
	return Outlook{choose(&round{s: &lifted, now: now, eventual: true}, w)}
}

// Recommend is what usage calls for. It is the Promise without the parties that a person could move out of the
// way: an owner's values, an autoscaler, a quota, and whatever has the workload left alone.
func Recommend(s *Snapshot, w *state.Workload, promise Outlook, now time.Time) Outlook {
	owned := slices.ContainsFunc(s.Containers, func(c Container) bool { return !c.Owner[size.CPU].Automatic() || !c.Owner[size.Memory].Automatic() })
	if !owned && !s.LeftAlone && s.Autoscaler.Name == "" && s.Autoscaler.absent == nil && len(promise.Shortfalls) == 0 {
		return promise
	}
	free := *s
	free.LeftAlone, free.Quota, free.Containers = false, Quota{}, slices.Clone(s.Containers)
	if !s.Autoscaler.Joint {
		free.Autoscaler = Autoscaler{}
	}
	for i := range free.Containers {
		free.Containers[i].Owner = [len(size.Resources)]Owner{}
	}
	return Promise(&free, w, now)
}

// IfRelaxed is the Promise under guaranteed: Relax. It reports false where that setting would change nothing.
func IfRelaxed(s *Snapshot, w *state.Workload, now time.Time) (Outlook, bool) {
	relaxed := *s
	if relaxed.Guaranteed = v1alpha1.GuaranteedRelax; s.GuaranteedMode() != v1alpha1.GuaranteedKeep || !relaxed.relaxes() {
		return Outlook{}, false
	}
	return Promise(&relaxed, w, now), true
}
