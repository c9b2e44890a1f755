package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Quota is the budget that the namespace's ResourceQuotas give a workload. The zero value is no quota.
type Quota struct {
	Caps quota.Caps
	// Surge is how many pods a rollout adds.
	Surge int
}

// Project works out what a change from one size for each container to another asks of a quota.
func (s *Snapshot) Project(from, to []size.Size) *quota.Projection {
	template := s.change(from, to)
	projection := &quota.Projection{Before: template.Cost(fit.Before), After: template.Cost(fit.After), Replicas: s.Replicas, Surge: s.Quota.Surge}
	if s.Batch {
		projection.Replicas = max(s.Replicas, 1) // The next run must be admitted.
	}
	for i := range s.Pods {
		if p := &s.Pods[i]; !p.Finished {
			pod := s.Holding(p, to)
			projection.AddPod(pod.Cost(fit.Before), pod.PeakCost())
		}
	}
	return projection
}

// Holding describes a pod from what a quota counts for it now, to the given sizes.
func (s *Snapshot) Holding(p *Pod, to []size.Size) *fit.Pod {
	pod := &fit.Pod{Shape: p.Shape}
	for i := range p.Containers {
		c := &p.Containers[i]
		if !c.Present {
			continue
		}
		held := quota.Max(c.Spec, c.Actual)
		if p.Resize.State == StateInfeasible && !c.Actual.IsZero() {
			held = c.Actual
		}
		pod.Containers = append(pod.Containers, s.Containers[i].ToFit(held, to[i]))
	}
	pod.Containers = append(pod.Containers, p.Others...)
	return pod
}

// holdToQuota takes increases back, the least urgent first, until the rest fits.
func holdToQuota(s *Snapshot, drafts []draft, plan *Plan) {
	if len(s.Quota.Caps) == 0 {
		return
	}
	// A draft has at most three sizes to step back to, but fit may raise one again for another's sake.
	for round := 0; ; round++ {
		shortfalls := quotaShortfalls(s, drafts)
		if len(shortfalls) == 0 {
			return
		}
		for _, shortfall := range shortfalls {
			if !slices.ContainsFunc(plan.Shortfalls, func(known quota.Shortfall) bool { return known.Cap == shortfall.Cap }) {
				plan.Shortfalls = append(plan.Shortfalls, shortfall)
			}
		}
		d := leastUrgent(drafts, shortfalls[0].Dimension)
		if d == nil || round >= 3*len(drafts) {
			for i := range drafts {
				drafts[i].refuseForQuota(drafts[i].settled(), shortfalls[0])
			}
			return
		}
		d.refuseForQuota(d.stepBack(shortfalls[0].Dimension), shortfalls[0])
		fitDrafts(s, drafts)
	}
}

// settled is the size to fall back on. A template's new values reach pods whatever is decided here,
// and so does its limit where a lower one is given up, since the pods would have it without Trimtab.
func (d *draft) settled() size.Pair {
	settled := d.From
	if d.rebased.cause == CauseTemplate || (d.rebased.cause == CauseOwner && d.owner.Automatic()) {
		settled = d.base
	}
	if declared := d.c.Admitted[d.r].Limit; d.owner.Automatic() && settled.Limit != 0 && settled.Limit < declared && d.To.Limit >= declared {
		if settled.Limit = declared; d.link == tied {
			settled.Request = declared
		}
	}
	return settled
}

func quotaShortfalls(s *Snapshot, drafts []draft) []quota.Shortfall {
	if !slices.ContainsFunc(drafts, func(d draft) bool { return d.To != d.settled() }) {
		return nil
	}
	from, to := make([]size.Size, len(s.Containers)), make([]size.Size, len(s.Containers))
	var grows [len(size.Resources)]bool
	for i := range drafts {
		d := &drafts[i]
		from[d.index][d.r], to[d.index][d.r] = d.settled(), d.To
		grows[d.r] = grows[d.r] || (exceeds(d.To, d.settled()) && exceeds(d.To, d.undone()))
	}
	projection := s.Project(from, to)
	// The size that an undo returns to has run before, so it need not leave room for a rollout's extra pods.
	undo := *projection
	undo.Surge = 0
	return append(
		slices.DeleteFunc(s.Quota.Caps.Check(projection), func(f quota.Shortfall) bool { return !grows[f.Dimension.Resource] }),
		slices.DeleteFunc(s.Quota.Caps.Check(&undo), func(f quota.Shortfall) bool { return grows[f.Dimension.Resource] })...)
}

// exceeds reports whether a quota counts more for a than for b.
func exceeds(a, b size.Pair) bool { return a.Request > b.Request || a.Limit > b.Limit }

// undone is the size that an undo asks for, or zero.
func (d *draft) undone() size.Pair {
	if i := slices.IndexFunc(d.Steps, func(step Step) bool { return step.Reason.Code == DecreaseUndone }); i >= 0 {
		return d.track.Trial.Before.AtLeast(d.base)
	}
	return size.Pair{}
}

func amountOf(dimension quota.Dimension, p size.Pair) int64 {
	if dimension.Limit {
		return p.Limit
	}
	return p.Request
}

// leastUrgent picks among the drafts that raise a dimension. What an owner asked for outranks routine sizing.
func leastUrgent(drafts []draft, dimension quota.Dimension) *draft {
	rank := func(d *draft) Cause {
		if d.Cause == CauseOwner {
			return CauseSaturation
		}
		return d.Cause
	}
	var least *draft
	for i := range drafts {
		d := &drafts[i]
		raises := d.r == dimension.Resource && amountOf(dimension, d.To) > amountOf(dimension, d.settled())
		if raises && (least == nil || rank(d) <= rank(least)) {
			least = d
		}
	}
	return least
}

// stepBack is the next smaller size to try when the quota refuses the proposal: that of an undo, then the
// owner's, then the one in force.
func (d *draft) stepBack(dimension quota.Dimension) size.Pair {
	for _, smaller := range []size.Pair{d.undone(), d.base} {
		if d.owner.Automatic() && smaller.LimitBelow(d.settled()) && smaller.LimitBelow(d.c.Admitted[d.r]) {
			continue
		}
		if !smaller.IsZero() && amountOf(dimension, smaller) < amountOf(dimension, d.To) {
			return smaller
		}
	}
	return d.settled()
}

func (d *draft) refuseForQuota(to size.Pair, shortfall quota.Shortfall) {
	if to == d.To {
		return
	}
	d.guard, d.To, d.blocker = "quota", to, shortfall.Reason()
	d.step(d.blocker)
	if i := slices.IndexFunc(d.Steps, func(step Step) bool { return step.Reason.Code == DecreaseUndone }); i >= 0 && to == d.undone() {
		d.Cause, d.Reason = CauseUndo, d.Steps[i].Reason
	}
	if to == d.From && d.rebased.cause != CauseOwner && d.rebased.cause != CauseTemplate {
		d.base, d.rebased.cause = d.From, CauseNone
	}
	alerted := slices.ContainsFunc(d.plan.Alerts, func(a Alert) bool {
		return a.Reason.Code == quota.NoQuotaRoom && a.Container == d.c.Name && string(a.Resource) == string(d.r.Name())
	})
	// A blocked rescue has its own alert, which quotes this one.
	if !alerted && !shortfall.Uncounted && (d.Cause != CauseRescue || !d.killStands(to)) {
		d.alert(v1alpha1.SeverityCritical, d.blocker)
	}
}

// QuotaRefusals says, for each resource, why the owner's values in a snapshot do not fit the quota, or
// gives the zero Reason. It needs no history: sizes in force are read from the published status and the pods.
func QuotaRefusals(s *Snapshot, now time.Time) (refusals [len(size.Resources)]reason.Reason) {
	quiet := *s
	quiet.Rollout = Rollout{} // Values that would wait for a rollout are judged now.
	drafts := newDrafts(&round{s: &quiet, now: now}, &state.Workload{})
	for i := range drafts {
		d := &drafts[i]
		if published := &d.c.Published; !published.Acting && !published.Owner[d.r].IsZero() && d.owner.InSizing() {
			d.From = published.InForce[d.r] // An owner's earlier values are in force in every mode.
		}
		if !d.owner.InSizing() {
			d.To = d.settled()
		}
	}
	fitDrafts(&quiet, drafts)
	for _, shortfall := range quotaShortfalls(&quiet, drafts) {
		if r := shortfall.Dimension.Resource; !shortfall.Uncounted && refusals[r].IsZero() {
			refusals[r] = shortfall.Reason()
		}
	}
	return refusals
}
