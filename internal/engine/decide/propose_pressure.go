package decide

import (
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	saturationFactor = 1.5
	preventionFactor = 1.25
	rescueFactor     = 2
)

// NudgeRoom is how far above the limit in force a pod's memory limit may be because of nudges. A nudge
// adds 1Mi to a running container's limit, only to make the kubelet write the pod's cgroup.
const NudgeRoom = 8 * size.Mi

// proposeForSaturation raises CPU by half for a container that is pinned at its limit.
func proposeForSaturation(d *draft) {
	run := &d.past.Signs.Saturation
	if d.r != size.CPU || d.owner.Pinned() || d.base.Limit == 0 || run.Limit < d.base.Limit ||
		!moment.Within(run.At, d.rules.Timing.StaleAfter, d.now) || !run.At.After(d.decisions.ChangedAt) {
		return
	}
	if pinned := run.At.Sub(run.Since); d.s.Stateful && (pinned == 0 || pinned < d.rules.Timing.SaturationHold) {
		d.step(reason.New(SaturationUnconfirmed, "CPU has been at its limit of %s for %s. A stateful workload gets more once that has lasted %s.",
			d.text(run.Limit), reason.Span(pinned), reason.Span(d.rules.Timing.SaturationHold)))
		return
	}
	d.raise(size.Pair{Request: d.scale(d.base.Request, saturationFactor), Limit: d.scale(d.base.Limit, saturationFactor)}, CauseSaturation,
		reason.New(Saturated, "A pod uses %s of its CPU limit of %s, so CPU grows by half.", d.usageText(run.Usage), d.text(run.Limit)))
}

// proposePrevention raises the limit of a container whose memory is about to reach it.
func proposePrevention(d *draft) {
	g := &d.past.Signs.Growth
	if d.r != size.Memory || !d.owner.Automatic() || d.base.Limit == 0 || g.Limit < d.base.Limit ||
		g.Latest <= d.rules.Thresholds.Prevention*float64(g.Limit) || !g.HighAt.Equal(g.At) || !moment.Within(g.At, d.rules.Timing.StaleAfter, d.now) {
		return
	}
	d.raise(size.Pair{Limit: d.r.Ceil(float64(d.unnudged(g.Limit)) * preventionFactor)}, CausePrevention,
		reason.New(OOMPrevented, "A pod holds %s of its memory limit of %s and is still growing, so the limit is raised.",
			d.usageText(g.Latest), d.text(g.Limit)))
}

// proposeForEviction raises the request, and only the request, of a container that a full node evicted.
func proposeForEviction(d *draft) {
	eviction := d.past.Signs.Eviction
	if eviction == nil || d.r != size.Memory || d.owner.Pinned() || d.link == tied || !moment.Within(eviction.At, incidentLife, d.now) ||
		eviction.At.Before(d.track.DeclaredAt) || float64(d.base.Request) >= eviction.Usage {
		return
	}
	request := d.r.Ceil(eviction.Usage * limitMargin)
	if d.base.Limit != 0 {
		request = min(request, d.base.Limit)
	}
	d.raise(size.Pair{Request: request, Limit: d.base.Limit}, CauseEviction,
		reason.New(EvictedForMemory, "A full node evicted %s for using %s with a request of %s, so the request grows.",
			eviction.Pod, d.usageText(eviction.Usage), d.text(eviction.Request)))
}

// killStands reports whether the latest kill is still unanswered at this size: it is recent, and the container
// had at least this much memory when it was killed.
func (d *draft) killStands(memory size.Pair) bool {
	kill := &d.past.Signs.Kill
	life := incidentLife
	if d.s.Batch {
		life = history.Span // The next run may be days away.
	}
	if d.r != size.Memory || !moment.Within(kill.At, life, d.now) || kill.At.Equal(d.decisions.MetKill) {
		return false
	}
	if kill.Memory.Limit == 0 {
		return memory.Limit == 0 && memory.Request <= kill.Memory.Request
	}
	return memory.Limit != 0 && memory.Limit <= kill.Memory.Limit
}

// unnudged is a pod's memory limit without the few Mi that nudges added to the one in force.
func (d *draft) unnudged(limit int64) int64 {
	if limit > d.base.Limit && limit <= d.base.Limit+NudgeRoom {
		return d.base.Limit
	}
	return limit
}

// proposeDeclaredLimit returns a lowered limit that was reached to the declared one, in one step. Usage that a
// limit cuts off says nothing about how much more is needed, and the declared limit is known to work.
func proposeDeclaredLimit(d *draft) {
	declared, signs := d.c.Admitted[d.r].Limit, &d.past.Signs
	if !d.owner.Automatic() || d.base.Limit == 0 || d.base.Limit >= declared || d.To.Limit >= declared {
		return
	}
	throttled := d.r == size.CPU && signs.Saturation.Limit >= d.base.Limit && moment.Within(signs.Saturation.At, d.rules.Timing.StaleAfter, d.now)
	tightAtStart := signs.Startup.Need(d.r)*UsageMargin > float64(d.base.Limit)
	why := reason.New(LimitReturned, "The lowered %s limit of %s was reached, so the declared %s is back.", d.r, d.text(d.base.Limit), d.text(declared))
	switch {
	case d.Cause == CauseRescue:
		d.raise(size.Pair{Limit: declared}, CauseRescue, d.Reason.Then(why))
	case throttled, tightAtStart, d.Cause == CausePrevention, d.Cause == CauseUndo && d.killStands(d.base):
		d.raise(size.Pair{Limit: declared}, CauseUndo, why)
	}
}

// proposeRescue doubles memory after a kill. The demand stands until it is met, so a rescue that is blocked is tried again.
func proposeRescue(d *draft) {
	kill := &d.past.Signs.Kill
	limit := d.unnudged(kill.Memory.Limit)
	// A kill from before the owner's or the template's new values says nothing about them.
	superseded := limit != d.base.Limit && (d.rebased.cause != CauseNone || kill.At.Before(moment.Later(d.track.DeclaredAt, d.track.OwnerAt)))
	if !d.killStands(d.base) || superseded || (d.Cause == CauseUndo && !d.killStands(d.To)) {
		return
	}
	d.rescue = &rescue{request: d.To.Request, motive: motive{d.Cause, d.Reason}}
	to := size.Pair{Request: rescueFactor * d.base.Request, Limit: rescueFactor * limit}
	why := reason.New(OOMKilled, "%s was killed at its memory limit of %s, so memory doubles.", kill.Pod, d.text(limit))
	if limit == 0 {
		to.Request = max(to.Request, d.peakLimit(), rescueFactor*d.c.Profile.Start[d.r].Request)
		why = reason.New(OOMKilled, "%s has no memory limit and was killed when its node ran out, so its request at least doubles.", kill.Pod)
	} else if to.Request == 0 {
		to.Request = limit // The container has just shown that it uses this much.
	}
	d.raise(size.Pair{Request: d.r.Ceil(float64(to.Request)), Limit: d.r.Ceil(float64(to.Limit))}, CauseRescue, why)
}

// guardFutileRescue gives up a rescue whose higher limit an earlier guard refused. A larger request under the
// same limit would prevent no kill, so the proposal returns to what it was before the rescue.
func guardFutileRescue(d *draft) {
	if d.Cause != CauseRescue || d.To.Limit == 0 || d.raisesLimit() {
		return
	}
	d.rescue.blocker, d.Cause, d.Reason = d.blocker, d.rescue.cause, d.rescue.why
	to := size.Pair{Request: min(d.To.Request, max(d.base.Request, d.rescue.request)), Limit: d.To.Limit}
	d.narrow(to, func() reason.Reason {
		return reason.New(RescueBlocked, "Raising only the request would not prevent a kill at the limit of %s.", d.text(d.To.Limit))
	})
	d.blocker = d.rescue.blocker
}

// dropFutileRescues does the same for a rescue that fit or a quota refused. It reports whether a size changed.
func dropFutileRescues(drafts []draft) (changed bool) {
	for i := range drafts {
		if d := &drafts[i]; d.Cause == CauseRescue && d.changes() {
			before := d.To
			d.guard = "futile"
			guardFutileRescue(d)
			d.guard = "rollout"
			guardRollout(d)
			changed = changed || d.To != before
		}
	}
	return changed
}
