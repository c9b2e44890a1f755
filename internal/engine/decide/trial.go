package decide

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// trialWindows is how many undo windows a trial is kept for, since pods get a decrease at different times.
const trialWindows = 4

// proposeUndo restores the earlier size if a pod came to harm soon after a decrease.
func proposeUndo(d *draft) {
	trial := &d.track.Trial
	if trial.At.IsZero() || d.owner.Pinned() || d.rebased.cause != CauseNone || !d.base.Below(trial.Before) {
		return
	}
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		c := &p.Containers[d.index]
		if !c.Present || p.Outdated || p.Unsized || !c.Spec[d.r].Below(trial.Before) {
			continue
		}
		if harm := harmTo(d, p, c); harm != "" {
			d.raise(trial.Before, CauseUndo, reason.New(DecreaseUndone, "%s %s within %s of a decrease, so %s returns to %s and stays there for %s.",
				p.Name, harm, reason.Span(d.rules.Timing.UndoWindow), d.r, d.r.PairText(trial.Before), reason.Span(d.rules.Timing.Hold)))
			return
		}
	}
}

func harmTo(d *draft, p *Pod, c *PodContainer) string {
	began := d.track.Trial.At
	got := moment.Later(began, moment.Later(p.LastResize(d.now), p.CreatedAt))
	// Pod status counts whole seconds, so harm in the second of the decrease must count as after it.
	soonAfter := func(t time.Time) bool {
		return !t.Before(got.Truncate(time.Second)) && t.Sub(got) <= d.rules.Timing.UndoWindow && t.Sub(d.now) <= moment.Skew
	}
	// A container that restarts on a resize was stopped by the decrease itself, which is no harm.
	restartedByResize := d.c.RestartsOnResize != [len(size.Resources)]bool{} && c.Ended.StartedAt.Before(p.ResizedAt) && !c.Ended.OOMKilled
	saturation := &d.past.Signs.Saturation
	switch {
	case soonAfter(c.Ended.FinishedAt) && c.Ended.OOMKilled:
		return "was killed for memory"
	case d.s.Batch || restartedByResize:
		return ""
	case soonAfter(p.EvictedAt):
		return "was evicted"
	case p.Finished:
		return ""
	case soonAfter(c.Ended.FinishedAt):
		return "restarted"
	case soonAfter(p.UnreadyAt):
		return "stopped being ready"
	case d.r == size.CPU && soonAfter(saturation.At) && saturation.Limit == c.Actual[d.r].Limit:
		return "reached its CPU limit"
	default:
		return ""
	}
}

// guardCanary lets only one lower limit be on trial at a time.
func guardCanary(d *draft) {
	if d.track.AwaitsCanary(d.rules.Timing.UndoWindow, d.now) && !d.eventual {
		d.floorLimit(d.base.Limit, func() reason.Reason {
			return reason.New(CanaryRunning, "The %s limit of %s is on trial in one pod for %s, and goes no lower meanwhile.",
				d.r, d.text(d.base.Limit), reason.Span(d.rules.Timing.UndoWindow))
		})
	}
}

// followTrial starts, advances and ends the watch over a decrease.
func followTrial(d *draft) {
	trial, window := &d.track.Trial, d.rules.Timing.UndoWindow
	switch {
	case d.Cause == CauseUndo && d.changes():
		d.track.Undo = state.Undo{At: d.now, Floor: d.To}
		*trial = state.Trial{}
	case d.rebased.cause != CauseNone:
		*trial = state.Trial{}
	case d.decreases():
		next := state.Trial{At: d.now, Before: d.base}
		if moment.Within(trial.At, window, d.now) || d.track.AwaitsCanary(window, d.now) {
			next.Before = d.base.AtLeast(trial.Before)
			if !d.To.LimitBelow(d.base) {
				next.CanaryAt = trial.CanaryAt
			}
		}
		*trial = next
	case trial.At.IsZero():
	case !d.To.Below(trial.Before):
		*trial = state.Trial{}
	case d.track.AwaitsCanary(window, d.now):
		// The window counts only while a pod really runs under the limit.
		if !d.s.HasCanary(d.index, func(c *PodContainer) bool { return c.Running && !d.To.LimitBelow(c.Actual[d.r]) }) {
			trial.CanaryAt = time.Time{}
		} else if trial.CanaryAt.IsZero() {
			trial.CanaryAt = d.now
		}
	case !moment.Within(moment.Later(trial.At, trial.CanaryAt), trialWindows*window, d.now):
		*trial = state.Trial{}
	}
}

// HasCanary reports whether the container passes a test in any live pod of the present template.
func (s *Snapshot) HasCanary(container int, test func(*PodContainer) bool) bool {
	for i := range s.Pods {
		if p := &s.Pods[i]; p.Containers[container].Present && !p.Finished && !p.Outdated && test(&p.Containers[container]) {
			return true
		}
	}
	return false
}
