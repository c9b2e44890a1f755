package decide

import (
	"cmp"
	"math"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// What throttling does to a size.
const (
	// ThrottlingRelieved means that the CPU limit kept stopping a container, whatever its mean usage, so the limit grew.
	ThrottlingRelieved reason.Code = "ThrottlingRelieved"
	// ThrottlingUnconfirmed means that a container is throttled, but has not been for long enough to get a higher limit.
	ThrottlingUnconfirmed reason.Code = "ThrottlingUnconfirmed"
	// LimitEndedThrottling means that a CPU limit stays up, because the container was throttled under a lower one.
	LimitEndedThrottling reason.Code = "LimitEndedThrottling"
	// ThrottledAtYourLimit means that a container keeps being throttled at an owner's or a held CPU limit, which stays.
	ThrottledAtYourLimit reason.Code = "ThrottledAtYourLimit"
	// ThrottlingUnrelieved means that a container keeps being throttled and its CPU limit cannot be raised; the message names the blocker.
	ThrottlingUnrelieved reason.Code = "ThrottlingUnrelieved"
)

const (
	// From heavyThrottling of its periods, a container's limit doubles. Below that it grows by half.
	heavyThrottling, heavyFactor = 0.5, 2
	// tooLowWeeks is how long a limit that throttled is not tried again. Mean usage can never show that it would do now.
	tooLowWeeks = 4
)

// Strain returns what the kernel says of a container's present run in one pod, or nil.
func (p *Pod) Strain(container int, now time.Time) *strain.Reading {
	c := &p.Containers[container]
	if c.Strain == nil || !c.Running || p.Finished || c.Strain.From.Before(c.StartedAt) || !moment.Within(c.Strain.At, strain.Life, now) {
		return nil
	}
	return c.Strain
}

// Percent rounds a share for people to read.
func Percent(share float64) int32 { return int32(math.Round(100 * min(max(share, 0), 1))) }

// throttlingHold is how long throttling must last: 5 minutes, or 5 checks where those are sooner.
func (s *Snapshot) throttlingHold() time.Duration {
	return 5 * min(s.Rules.Timing.Interval, time.Minute)
}

func (s *Snapshot) lasts(run *state.Throttling) bool {
	return run != nil && !run.Since.IsZero() && run.At.Sub(run.Since) >= s.throttlingHold()
}

// mostThrottled describes the worst of the throttled pods that have the highest limit, if there is one. The others have yet to get a raise.
func mostThrottled(s *Snapshot, container int, run *state.Throttling, now time.Time) (worst state.Throttling) {
	for i := range s.Pods {
		p := &s.Pods[i]
		reading, limit := p.Strain(container, now), p.Containers[container].Actual[size.CPU].Limit
		if reading == nil || limit == 0 || p.Outdated || p.InGrace(s, reading.From) {
			continue
		}
		least, continues := s.Rules.Thresholds.Throttling, run != nil && !run.Since.IsZero() && run.Limit == limit
		// Otherwise raises would end just under the threshold, and a share near it would open and close the alert all day.
		if run != nil && moment.Within(run.TooLowAt, strain.Life, now) {
			least /= 2
		}
		// A reading that began before a resize may show the earlier limit.
		if !(reading.Throttled >= least) || (!continues && reading.From.Before(p.LastResize(now))) {
			continue
		}
		if limit > worst.Limit {
			worst = state.Throttling{Limit: limit}
		}
		if limit == worst.Limit {
			if worst.At = moment.Later(worst.At, reading.At); reading.Throttled > worst.Share {
				worst.Share, worst.Pod = min(reading.Throttled, 1), p.Name
			}
		}
	}
	return worst
}

func recordThrottling(s *Snapshot, container int, past *state.Container, now time.Time) {
	run := past.Signs.Throttling
	next := mostThrottled(s, container, run, now)
	switch {
	case next.Limit != 0:
		next.Since = next.At
		if run != nil {
			next.TooLow, next.TooLowAt = run.TooLow, run.TooLowAt
			if run.Limit == next.Limit && !run.Since.IsZero() {
				next.Since, next.At = run.Since, moment.Later(run.At, next.At)
			}
		}
		if s.lasts(&next) {
			next.TooLow, next.TooLowAt = next.Limit, next.At
		}
	case run == nil:
		return
	case s.lasts(run) && moment.Within(run.At, strain.Life, now) && isUnread(s, container, run):
		return // A restart of the operator, or a source that fails once, ends no alert.
	case !run.Since.IsZero():
		next = *run
		next.Since = time.Time{}
	default:
		if !moment.Within(run.At, s.Rules.Timing.UndoWindow, now) && !moment.Within(run.TooLowAt, s.tooLowFor(), now) {
			past.Signs.Throttling = nil
		}
		return
	}
	past.Signs.Throttling = new(next)
}

// isUnread reports whether the pod of a run still has the run's limit, and nothing is known of it now.
func isUnread(s *Snapshot, container int, run *state.Throttling) bool {
	return slices.ContainsFunc(s.Pods, func(p Pod) bool {
		c := &p.Containers[container]
		return p.Name == run.Pod && c.Running && c.Strain == strain.Unread && c.Actual[size.CPU].Limit == run.Limit
	})
}

func (s *Snapshot) tooLowFor() time.Duration { return tooLowWeeks * 7 * s.Rules.Strategy.WarmUp }

// throttling returns the run of readings in which a pod is throttled though it has the limit in force, or nil.
func (d *draft) throttling() *state.Throttling {
	run := d.past.Signs.Throttling
	if d.r != size.CPU || run == nil || run.Since.IsZero() || d.c.Init || d.base.Limit == 0 || run.Limit < d.base.Limit || d.rebased.cause != CauseNone {
		return nil
	}
	return run
}

func (d *draft) throttledReason(code reason.Code, run *state.Throttling) reason.Reason {
	return reason.New(code, "%s is throttled in %d%% of its CPU periods at a limit of %s.", run.Pod, Percent(run.Share), d.text(run.Limit))
}

// proposeForThrottling raises the limit of a container whose bursts keep reaching it. The request follows usage, as before.
func proposeForThrottling(d *draft) {
	run := d.throttling()
	if run == nil || !d.owner.Automatic() {
		return
	}
	why := d.throttledReason(ThrottlingRelieved, run)
	switch declared := d.c.Admitted[d.r].Limit; {
	case !d.s.lasts(run):
		d.step(d.throttledReason(ThrottlingUnconfirmed, run).Then(reason.New(ThrottlingUnconfirmed,
			"The limit grows if that lasts for %s.", reason.Span(d.s.throttlingHold()))))
	case d.base.Limit < declared:
		d.raise(size.Pair{Limit: declared}, CauseUndo, reason.New(LimitReturned, "%s So the declared %s is back.", why, d.text(declared)))
	default:
		factor := saturationFactor
		if run.Share >= heavyThrottling {
			factor = heavyFactor
		}
		limit := d.scale(d.base.Limit, factor)
		d.raise(size.Pair{Limit: limit}, CauseSaturation, why.Then(reason.New(ThrottlingRelieved, "That calls for a limit of %s.", d.text(limit))))
	}
}

// besideAutoscaler is the part of the proposal that a percentage target cannot notice: a limit that
// throttling calls for, over the same request. More pods would not end it, since the mean is low.
func (d *draft) besideAutoscaler() size.Pair {
	constraints := &d.s.Constraints
	// A size class, or a ratio for the whole pod, may raise the request along with the limit.
	if d.link != apart || constraints.Class != nil || constraints.LimitRanges.Pod[d.r].MilliRatio != 0 ||
		!slices.ContainsFunc(d.Steps, func(step Step) bool { return step.Reason.Code == ThrottlingRelieved }) {
		return d.base
	}
	to := size.Pair{Request: d.base.Request, Limit: d.To.Limit}
	if ratio := constraints.LimitRanges.Container[d.r].MilliRatio; ratio != 0 {
		// One unit less, since the API server's floating-point arithmetic can refuse the exact ratio.
		to.Limit = min(to.Limit, int64(float64(to.Request)*float64(ratio)/1000)-d.r.Unit())
	}
	return to.AtLeast(d.base)
}

// holdForThrottling lets CPU shrink neither while it is throttled, nor back to a limit under which it was.
func holdForThrottling(d *draft) {
	run := d.past.Signs.Throttling
	if d.r != size.CPU || run == nil {
		return
	}
	if moment.Within(run.TooLowAt, d.s.tooLowFor(), d.now) {
		d.floorLimit(d.scale(run.TooLow, heavyFactor), func() reason.Reason {
			return reason.New(LimitEndedThrottling, "The container was throttled at a CPU limit of %s, so the limit stays above that until %s.",
				d.text(run.TooLow), reason.Moment(run.TooLowAt.Add(d.s.tooLowFor())))
		})
	}
	if !run.Since.IsZero() || moment.Within(run.At, d.rules.Timing.UndoWindow, d.now) {
		d.noDecrease(func() reason.Reason {
			return reason.New(Throttled, "%s was throttled in %d%% of its CPU periods at %s, so CPU shrinks only after %s without throttling.",
				run.Pod, Percent(run.Share), reason.Moment(run.At), reason.Span(d.rules.Timing.UndoWindow))
		})
	}
}

// reportThrottling explains lasting throttling that no higher limit answers, and alerts where only a person can end it.
func reportThrottling(d *draft) {
	run := d.throttling()
	if !d.s.lasts(run) || d.raisesLimit() {
		return
	}
	fact := d.throttledReason(cmp.Or(d.Reason.Code, Throttled), run)
	why := d.throttledReason(ThrottlingUnrelieved, run).Then(d.blocker)
	if !d.owner.Automatic() && d.owner.Control != v1alpha1.ControlExcluded {
		why = d.throttledReason(ThrottledAtYourLimit, run).Then(reason.New(ThrottledAtYourLimit,
			"That limit is the owner's and stays; raise it, or hand it back with `trimtab set --tuning auto`."))
		if !d.changes() {
			d.Reason = why
		}
	} else if !d.changes() {
		d.Reason = fact.Then(d.Reason)
	}
	// A wait ends by itself, and where Trimtab has been told to change nothing, the status says enough.
	waits := slices.Contains([]reason.Code{RolloutInProgress, AwaitingDryRun}, d.blocker.Code)
	inCharge := d.owner.InSizing() || (d.s.Acting() && d.s.Freeze.IsZero() && d.owner.Control != v1alpha1.ControlExcluded)
	if inCharge && !waits && !d.s.Batch {
		d.alert(v1alpha1.SeverityWarning, why)
	}
}
