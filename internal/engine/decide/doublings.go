package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// takeImage lets a new image start from the memory before any doublings that have not helped. They were for a
// release that may have been broken, and say nothing about the next one.
func takeImage(d *draft) {
	rescue := &d.decisions.Rescue
	if d.r != size.Memory || rescue.Doublings == 0 {
		return
	}
	if rescue.Image == d.c.Image {
		if staysUp(d) {
			*rescue = state.Rescue{}
		}
		return
	}
	why := reason.New(ImageChanged, "No pod stayed up after memory was doubled, so the new image starts from the earlier %s.", d.r.PairText(rescue.Before))
	if d.owner.Automatic() && d.s.Acting() {
		d.rebase(rescue.Before, CauseTemplate, why)
	}
	d.decisions.RescuedLimit, d.decisions.StartupLimit = min(d.decisions.RescuedLimit, rescue.Before.Limit), min(d.decisions.StartupLimit, rescue.Before.Limit)
	d.decisions.MetKill, d.track.Urgent, *rescue = d.past.Signs.Kill.At, size.Pair{}, state.Rescue{AbandonedAt: d.now}
}

// staysUp reports whether a pod has run with the memory in force for as long as a start takes, or the kills have ended.
func staysUp(d *draft) bool {
	timing, killedAt := &d.rules.Timing, d.past.Signs.Kill.At
	return (!d.s.Batch && !moment.Within(killedAt, max(timing.Hold, incidentLife), d.now)) || slices.ContainsFunc(d.s.Pods, func(p Pod) bool {
		c := &p.Containers[d.index]
		completed := (d.s.Batch || d.c.Init) && c.Ended.FinishedAt.After(killedAt) && !c.Ended.OOMKilled
		lasts := c.Running && d.now.Sub(moment.Later(c.StartedAt, killedAt)) >= max(timing.StartupGrace, timing.ShortRun)
		return !p.OtherImage && !c.Actual[d.r].LimitBelow(d.base) && (completed || lasts)
	})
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
	rescue.Doublings++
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
