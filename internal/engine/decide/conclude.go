package decide

import (
	"fmt"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// conclude picks the outcome's one reason, raises its alerts, and works out what later decisions must know.
func conclude(d *draft) {
	refused := d.rebased.cause != CauseNone && d.rebased.cause != CauseTemplate && d.To == d.From
	ownerRefused := refused && d.rebased.cause == CauseOwner
	if refused {
		d.base, d.rebased.cause = d.From, CauseNone
	}
	if d.r == size.Memory {
		followLeak(d)
	}
	followTrial(d)
	switch {
	case d.changes():
		if d.blocker.Code != d.Reason.Code {
			d.Reason = d.Reason.Then(d.blocker).Then(correction(d))
		}
	case d.rebased.cause != CauseNone:
		d.Cause, d.Reason = d.rebased.cause, d.rebased.why
	default:
		d.Cause = CauseNone
		if !d.blocker.IsZero() {
			d.Reason = d.blocker
		}
	}
	if d.rescue != nil && d.killStands(d.To) {
		reportKill(d)
	}
	reportThrottling(d)
	if !ownerRefused {
		d.track.Owner = size.Pair{}
		if !d.owner.Automatic() {
			d.track.Owner = d.owner.Values
		}
	}
	remember(d)
}

// correction names the request that came of it, where the strategy's sentence names one that a later step changed.
// A LimitRange's reason does so itself.
func correction(d *draft) reason.Reason {
	i := slices.IndexFunc(d.Steps, func(s Step) bool { return s.Reason.Code == d.Reason.Code })
	if d.Cause != CauseStrategy || i < 0 || d.Steps[i].Result.Request == d.To.Request || d.blocker.Code == fit.LimitRange {
		return reason.Reason{}
	}
	result := reason.New(d.Reason.Code, "So the request is %s.", d.text(d.To.Request))
	// A minimum adds to a proposal, and so is no blocker.
	if j := slices.IndexFunc(d.Steps[i:], func(s Step) bool { return s.Result.Request == d.To.Request }); j >= 0 && d.blocker.IsZero() {
		return d.Steps[i+j].Reason.Then(result)
	}
	return result
}

// reportKill explains a kill that no rescue answers.
func reportKill(d *draft) {
	kill, why := &d.past.Signs.Kill, d.rescue.blocker
	if why.IsZero() {
		why = d.blocker
	}
	switch {
	case why.Code == LeakSuspected:
	case !d.owner.Automatic() && d.owner.Control != v1alpha1.ControlExcluded:
		why = reason.New(OOMKilledAtYourLimit, "%s was killed %s. Trimtab does not raise memory that the owner has set; raise it yourself, or hand it back with `trimtab set --tuning auto`.",
			kill.Pod, KilledAt(kill.Memory))
	default:
		why = reason.New(RescueBlocked, "%s was killed %s, and is not rescued.", kill.Pod, KilledAt(kill.Memory)).Then(why)
	}
	if d.To == d.From {
		d.Reason = why
	}
	// A leak has its own alert. A kill is over once its pod has been replaced by one that does not share its fate.
	lasts := moment.Within(kill.At, d.rules.Timing.StuckAfter, d.now) || d.s.Batch ||
		slices.ContainsFunc(d.s.Pods, func(p Pod) bool { return p.Containers[d.index].KilledLately(d.now) })
	if why.Code != LeakSuspected && moment.Within(kill.At, incidentLife, d.now) && lasts {
		d.alert(v1alpha1.SeverityCritical, why)
	}
}

// KilledAt words the memory that a container had when it was killed.
func KilledAt(memory size.Pair) string {
	if memory.Limit == 0 {
		return fmt.Sprintf("with no memory limit of its own and a request of %s", size.Memory.Text(memory.Request))
	}
	return fmt.Sprintf("at a memory limit of %s", size.Memory.Text(memory.Limit))
}

func remember(d *draft) {
	d.decisions.Sized, d.decisions.Acting = true, d.s.Acting()
	d.track.InForce, d.track.DefaultLimit = d.To, d.c.Declared[d.r].Limit == 0 && d.c.Admitted[d.r].Limit != 0
	if d.killStands(d.From) && !d.killStands(d.To) {
		d.decisions.MetKill = d.past.Signs.Kill.At
	}
	if d.c.Admitted[d.r].Limit == 0 && d.owner.Automatic() && (d.track.FirstLimit == 0 || d.From.Limit == 0 || d.runsUnlimited()) {
		d.track.FirstLimit = d.To.Limit
	}
	if d.To == d.From {
		return
	}
	d.decisions.ChangedAt = d.now
	if d.rebased.cause == CauseOwner {
		d.track.OwnerAt = d.now
	}
	switch {
	case d.Cause.Urgent():
		d.track.Urgent = d.To
	case d.To.Below(d.track.Urgent):
		d.track.Urgent = size.Pair{}
	}
	if d.raisesLimit() {
		d.track.LimitRaisedAt = d.now
		d.track.RaisedForEvent = d.Reason.Code == ExpectedEvent && (d.track.RaisedForEvent || d.base.Limit <= d.c.Admitted[d.r].Limit+NudgeRoom)
	} else if d.To.Limit <= d.c.Admitted[d.r].Limit {
		d.track.RaisedForEvent = false
	}
	if d.r == size.Memory && d.raisesLimit() && d.Cause != CauseRescue && d.Cause != CauseUndo && d.decisions.Crowded.Limit == 0 {
		d.decisions.Crowded = state.Crowded{At: d.now, Limit: d.base.Limit, Usage: d.past.Signs.Growth.Latest}
	}
	if d.Cause == CauseRescue {
		countDoubling(d)
		d.decisions.RescuedLimit = d.To.Limit
		// A kill under a lowered limit does not show that the declared one is too low.
		if declared := d.c.Admitted[d.r].Limit; d.past.Signs.Kill.Memory.Limit != 0 && d.past.Signs.Kill.Memory.Limit < declared {
			d.decisions.RescuedLimit = min(d.To.Limit, declared)
		}
		if d.past.Signs.Kill.AtStartup {
			d.decisions.StartupLimit = d.To.Limit
		}
	}
}
