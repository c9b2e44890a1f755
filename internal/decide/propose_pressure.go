package decide

import (
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
)

const (
	saturationFactor = 1.5
	preventionFactor = 1.25
	rescueFactor     = 2
)

// proposeForSaturation raises CPU by half for a container that is pinned at its limit.
func proposeForSaturation(d *draft) {
	run := &d.memory.Signs.Saturation
	if d.r != size.CPU || d.owner.pinned() || d.base.Limit == 0 || run.Limit < d.base.Limit ||
		!within(run.At, d.rules.Timing.StaleAfter, d.now) || !run.At.After(d.decisions.ChangedAt) {
		return
	}
	if pinned := run.At.Sub(run.Since); d.s.Stateful && (pinned == 0 || pinned < d.rules.Timing.SaturationHold) {
		d.step(reason.New(SaturationUnconfirmed, "CPU has been at its limit of %s for %s; a stateful workload must be for %s.",
			d.text(run.Limit), reason.Span(pinned), reason.Span(d.rules.Timing.SaturationHold)))
		return
	}
	d.raise(size.Pair{Request: d.scale(d.base.Request, saturationFactor), Limit: d.scale(d.base.Limit, saturationFactor)}, CauseSaturation,
		reason.New(Saturated, "A pod uses %s of its CPU limit of %s, so CPU grows by half.", d.usageText(run.Usage), d.text(run.Limit)))
}

// proposePrevention raises the limit of a container whose memory is about to reach it.
func proposePrevention(d *draft) {
	g := &d.memory.Signs.Growth
	if d.r != size.Memory || !d.owner.automatic() || d.base.Limit == 0 || g.Limit < d.base.Limit ||
		g.Latest <= d.rules.Thresholds.Prevention*float64(g.Limit) || !g.HighAt.Equal(g.At) || !within(g.At, d.rules.Timing.StaleAfter, d.now) {
		return
	}
	d.raise(size.Pair{Limit: d.r.Ceil(float64(d.base.Limit) * preventionFactor)}, CausePrevention,
		reason.New(OOMPrevented, "A pod holds %s of its memory limit of %s and is still growing, so the limit grows by a quarter.",
			d.usageText(g.Latest), d.text(g.Limit)))
}

// proposeForEviction raises the request, and only the request, of a container that a full node evicted.
func proposeForEviction(d *draft) {
	eviction := &d.memory.Signs.Eviction
	if d.r != size.Memory || d.owner.pinned() || d.tied || !within(eviction.At, incidentLife, d.now) ||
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

// killStands reports whether the latest kill happened at no less memory than this.
func (d *draft) killStands(memory size.Pair) bool {
	kill := &d.memory.Signs.Kill
	if d.r != size.Memory || !within(kill.At, incidentLife, d.now) {
		return false
	}
	if kill.Memory.Limit == 0 {
		return memory.Limit == 0 && memory.Request <= kill.Memory.Request
	}
	return memory.Limit != 0 && memory.Limit <= kill.Memory.Limit
}

// proposeRescue doubles memory after a kill. The demand stands until it is met, so a rescue that is blocked is tried again.
func proposeRescue(d *draft) {
	kill := &d.memory.Signs.Kill
	// A kill from before the owner's or the template's new values says nothing about them.
	superseded := kill.Memory.Limit != d.base.Limit && kill.At.Before(later(d.track.DeclaredAt, d.decisions.ChangedAt))
	if !d.killStands(d.base) || superseded || (d.Cause == CauseUndo && !d.killStands(d.To)) {
		return
	}
	to := size.Pair{Request: rescueFactor * d.base.Request, Limit: rescueFactor * kill.Memory.Limit}
	why := reason.New(OOMKilled, "%s was killed at its memory limit of %s, so memory doubles.", kill.Pod, d.text(kill.Memory.Limit))
	if kill.Memory.Limit == 0 {
		to.Request = max(to.Request, d.peakLimit(), rescueFactor*d.c.Profile.Start[d.r].Request)
		why = reason.New(OOMKilled, "%s has no memory limit and was killed when its node ran out, so its request doubles.", kill.Pod)
	}
	d.raise(size.Pair{Request: d.r.Ceil(float64(to.Request)), Limit: d.r.Ceil(float64(to.Limit))}, CauseRescue, why)
}
