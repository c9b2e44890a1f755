package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// takeImage lets a new release start from the memory before any doublings that have not helped. They were for one
// that may have been broken, and say nothing about the next.
func takeImage(d *draft) {
	rescue := &d.decisions.Rescue
	if d.r != size.Memory || rescue.Doublings == 0 {
		return
	}
	newImage, stays := rescue.Image != d.c.Image, staysUp(d)
	// A release can be broken, and mended, by its settings alone.
	mended := stays && rescue.Doublings >= d.rules.Thresholds.RescueDoublings && rescue.Revision != d.s.Revision && needsAtMost(d, rescue.Before.Limit)
	switch {
	case mended || (newImage && !mayHaveHelped(d)):
		abandonDoublings(d)
	case stays || newImage:
		d.decisions.MetKill, *rescue = d.past.Signs.Kill.At, state.Rescue{}
	}
}

func abandonDoublings(d *draft) {
	rescue := &d.decisions.Rescue
	why := reason.New(ImageChanged, "No pod stayed up after memory was doubled, so the new release starts from the earlier %s.", d.r.PairText(rescue.Before))
	if d.owner.Automatic() && d.s.Acting() {
		d.rebase(rescue.Before, CauseTemplate, why)
	}
	d.decisions.RescuedLimit, d.decisions.StartupLimit = min(d.decisions.RescuedLimit, rescue.Before.Limit), min(d.decisions.StartupLimit, rescue.Before.Limit)
	d.decisions.MetKill, d.track.Urgent, *rescue = d.past.Signs.Kill.At, size.Pair{}, state.Rescue{AbandonedAt: d.now}
}

// mayHaveHelped reports whether a pod is ready with the memory in force, and none has been killed with it.
// That pod may still be serving while the new image fails to start, and would not survive the earlier size.
func mayHaveHelped(d *draft) bool {
	return d.past.Signs.Kill.Memory.Below(d.base) && slices.ContainsFunc(d.s.Pods, func(p Pod) bool {
		return p.Ready && !p.Containers[d.index].Actual[d.r].LimitBelow(d.base)
	})
}

// needsAtMost reports whether the pods have readings, and each fits well under a limit.
func needsAtMost(d *draft, limit int64) bool {
	return !slices.ContainsFunc(d.s.Pods, func(p Pod) bool {
		usage, sampled := d.s.Reading(&p, d.index, d.now)
		return !p.Finished && (!sampled || usage[d.r]*UsageMargin > float64(limit))
	})
}

// outlasting is how many times as long as a killed run the next must last. A leak fills twice the memory in twice the time.
const outlasting = 3

// staysUp reports whether the kills have ended: a pod has run with the memory in force for as long as a start takes,
// and so has each one that was killed. Healthy neighbours say nothing of a pod that fills any limit.
func staysUp(d *draft) bool {
	timing, kill := &d.rules.Timing, &d.past.Signs.Kill
	if !d.s.Batch && !moment.Within(kill.At, max(timing.Hold, incidentLife), d.now) {
		return true
	}
	span := max(timing.StartupGrace, timing.ShortRun)
	if outlasting*kill.RanFor <= incidentLife {
		span = max(span, outlasting*kill.RanFor)
	}
	up := false
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		c := &p.Containers[d.index]
		completed := (d.s.Batch || d.c.Init) && c.Ended.FinishedAt.After(kill.At) && !c.Ended.OOMKilled
		lasts := c.Running && d.now.Sub(moment.Later(c.StartedAt, kill.At)) >= span
		switch {
		case p.OtherImage:
		case completed || lasts:
			up = up || !c.Actual[d.r].LimitBelow(d.base)
		case c.KilledLately(d.now) && !p.Finished:
			return false
		}
	}
	return up
}

// guardDoublings stops a rescue that no amount of memory would end, as for a release that allocates without bound.
func guardDoublings(d *draft) {
	if rescue := &d.decisions.Rescue; d.Cause == CauseRescue && rescue.Doublings >= d.rules.Thresholds.RescueDoublings {
		d.keep(func() reason.Reason {
			return reason.New(DoubledInVain, "Memory was doubled %d times from %s and no pod stayed up, so more is unlikely to help. Roll back or fix the image; if it really needs more, use `trimtab set`.",
				rescue.Doublings, d.r.PairText(rescue.Before))
		})
	}
}

func countDoubling(d *draft) {
	rescue := &d.decisions.Rescue
	if rescue.Doublings == 0 {
		rescue.Before, rescue.Image = d.base, d.c.Image
	}
	rescue.Doublings, rescue.Revision = rescue.Doublings+1, d.s.Revision
}

// Abandoned reports whether a pod runs a release whose doublings a new image has ended. What it uses no longer counts.
func Abandoned(s *Snapshot, p *Pod, past *state.Container, now time.Time) bool {
	return p.OtherImage && moment.Within(past.Decisions.Rescue.AbandonedAt, max(s.Rules.Timing.Hold, incidentLife), now)
}

// forgetAbandoned drops what an abandoned release showed, so that it holds no memory up for the next.
func forgetAbandoned(past *state.Container) {
	if at := past.Decisions.Rescue.AbandonedAt; !past.Signs.Kill.At.IsZero() && !past.Signs.Kill.At.After(at) {
		past.Signs.Kill, past.Signs.Growth, past.Signs.Startup = state.Kill{}, state.Growth{}, state.Startup{}
	}
}
