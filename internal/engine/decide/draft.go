package decide

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// round is one decision on a workload. All of its drafts share it.
type round struct {
	s     *Snapshot
	rules *policy.Rules
	now   time.Time
	plan  *Plan
	// guaranteed is true if the pods are meant to be of that QoS class.
	guaranteed bool
	// eventual is true for a recommendation, which skips every wait.
	eventual bool
	// rehearsal is true where the events of the next day count as due.
	rehearsal bool
	// published is true for sizes from the status. Their decision has weighed the settings and the history, which a webhook lacks.
	published bool
	// unproven is why routine changes wait for a dry run, if they do.
	unproven reason.Reason
	// guard names the proposer or guard that is running, for the steps that it adds.
	guard string
}

// subject is one container in a round. Its two drafts share it.
type subject struct {
	*round
	index int
	c     *Container
	// past is only read. What later decisions must know is written to decisions, which is the plan's copy.
	past      *state.Container
	decisions *state.Decisions
}

// draft is one resource of one container on its way through the guards.
//
// The base is the size if nothing automatic happens, and To is the proposal. A proposer moves To away
// from the base. A guard can only move it back toward the base, and so cannot undo another guard:
//
//	base 200m --saturation--> 300m --maximum--> 250m --rollout--> 200m
type draft struct {
	*Outcome
	*subject
	r     size.Resource
	owner Owner
	track *state.Track

	base size.Pair
	// rebased is why the base is not the size in force. Its cause is CauseNone if it is.
	rebased motive
	link    link
	// blocker is the last step that took away from the proposal.
	blocker reason.Reason
	// rescue is nil unless a kill asks for more memory.
	rescue *rescue
}

// motive is what asked for a size, and the sentence that says so.
type motive struct {
	cause Cause
	why   reason.Reason
}

// link is how a request and its limit depend on each other.
type link int

const (
	apart link = iota
	// tied values are equal, and move as one.
	tied
	// equalizing values are made equal by this decision, or stay as they were.
	equalizing
)

// rescue keeps what was proposed before a kill doubled it, for the case that the rescue turns out futile.
type rescue struct {
	request int64
	motive
	// blocker is what made it futile.
	blocker reason.Reason
}

func (d *draft) step(why reason.Reason) {
	d.Steps = append(d.Steps, Step{Name: d.guard, Reason: why, Result: d.To})
}

// rebase changes the size for a reason that is not automatic.
func (d *draft) rebase(to size.Pair, cause Cause, why reason.Reason) {
	d.base, d.rebased = to, motive{cause, why}
	d.To, d.Cause, d.Reason = to, cause, why
	d.step(why)
}

// raise proposes at least the given size, for an urgent cause.
func (d *draft) raise(to size.Pair, cause Cause, why reason.Reason) {
	if d.link == tied {
		to.Request = max(to.Request, to.Limit)
		to.Limit = to.Request
	}
	d.To = d.To.AtLeast(d.base).AtLeast(to)
	d.Cause, d.Reason = cause, why
	d.step(why)
}

// narrow moves the proposal to a size that is nearer to base. It reports whether that changed anything.
func (d *draft) narrow(to size.Pair, why func() reason.Reason) bool {
	if to.Limit != 0 {
		to.Request = min(to.Request, to.Limit)
	}
	if d.link == tied && to.Limit != 0 {
		to.Request = to.Limit
	}
	if d.link == equalizing && to.Request != to.Limit {
		to, d.link = d.base, apart
	}
	if to == d.To {
		return false
	}
	d.To, d.blocker = to, why()
	d.step(d.blocker)
	return true
}

// keep gives up the proposal.
func (d *draft) keep(why func() reason.Reason) bool { return d.narrow(d.base, why) }

// noDecrease gives up whatever the proposal lowers.
func (d *draft) noDecrease(why func() reason.Reason) bool { return d.narrow(d.To.AtLeast(d.base), why) }

// floorRequest stops a decrease of the request at floor.
func (d *draft) floorRequest(floor int64, why func() reason.Reason) bool {
	to := d.To
	to.Request = max(to.Request, min(floor, d.base.Request))
	if to.Limit != 0 {
		to.Limit = max(to.Limit, to.Request)
	}
	return d.narrow(to, why)
}

// floorLimit stops a decrease of the limit at floor.
func (d *draft) floorLimit(floor int64, why func() reason.Reason) bool {
	to := d.To
	if !to.LimitBelow(d.base) || to.Limit >= floor {
		return false
	}
	to.Limit = floor
	if d.base.Limit != 0 {
		to.Limit = min(floor, d.base.Limit)
	}
	if d.link == equalizing {
		to.Request = to.Limit
	}
	return d.narrow(to, why)
}

// capLimit stops an increase of the limit at most, and the request with it.
func (d *draft) capLimit(most int64, why func() reason.Reason) bool {
	to := d.To
	if to.Limit == 0 || d.base.Limit == 0 {
		return false
	}
	to.Limit = min(to.Limit, max(most, d.base.Limit))
	return d.narrow(to, why)
}

// capBoth stops an increase of the request and of the limit at most.
func (d *draft) capBoth(most int64, why func() reason.Reason) bool {
	to := size.Pair{Request: min(d.To.Request, max(most, d.base.Request)), Limit: min(d.To.Limit, max(most, d.base.Limit))}
	return d.narrow(to, why)
}

func (d *draft) changes() bool     { return d.To != d.base }
func (d *draft) decreases() bool   { return d.To.Below(d.base) }
func (d *draft) raisesLimit() bool { return d.base.Limit != 0 && d.To.Limit > d.base.Limit }

func (d *draft) text(amount int64) size.Text       { return d.r.Text(amount) }
func (d *draft) usageText(usage float64) size.Text { return d.r.UsageText(usage) }

func (d *draft) alert(severity v1alpha1.Severity, why reason.Reason) {
	d.plan.Alerts = append(d.plan.Alerts, Alert{Severity: severity, Container: d.c.Name, Resource: v1alpha1.ResourceName(d.r.Name()), Reason: why})
}

// scale multiplies an amount, rounding up to the strategy's grid.
func (d *draft) scale(amount int64, factor float64) int64 {
	if d.rules.Strategy.Type == v1alpha1.StrategyAdaptive {
		return d.r.Ceil(float64(amount) * factor)
	}
	return size.RoundUp(float64(amount)*factor, size.Amounts{50, 64 * size.Mi}[d.r])
}

// weekOfHistory is how much history a limit needs before it is lowered.
func (d *draft) weekOfHistory() time.Duration { return 7 * d.rules.Strategy.WarmUp }
