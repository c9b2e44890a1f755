package decide

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

const (
	// limitMargin is the room that a limit keeps above a request or a peak.
	limitMargin = 1.25
	// A raised limit comes down part of the way only once the need is below this share of it. A limit that was
	// raised from 1Gi to 4Gi stays at a need of 3.5Gi, and follows a need of 3Gi.
	limitDeadBand = 0.8
	// missingShare of ready pods may lack a reading without holding sizes: in a large workload some always do.
	missingShare = 0.1
)

// missingReadings says why the workload's readings are too few to shrink on, or returns the zero Reason.
func missingReadings(s *Snapshot, container int, past *state.Container, now time.Time) reason.Reason {
	if s.ByRuns(container) {
		return unmeasuredRun(past)
	}
	var live, unscheduled, starting, due, missing int
	for i := range s.Pods {
		p := &s.Pods[i]
		if p.Finished || !p.Containers[container].Present {
			continue
		}
		live++
		_, sampled := s.Reading(p, container, now)
		switch {
		case p.Unscheduled:
			unscheduled++
		case p.InGrace(s, now) || (sampled && p.InGrace(s, p.SampledAt)):
			starting++
		case p.Ready || s.Batch:
			due++
			if !sampled {
				missing++
			}
		}
	}
	switch {
	case live == 0:
		return reason.New(NoPods, "No pod is running, so the size holds.")
	case due == 0 && starting > 0:
		return reason.New(StartupGrace, "Usage in the first %s after a start does not count, so the size holds.", reason.Span(s.Rules.Timing.StartupGrace))
	case due == 0 && unscheduled > 0:
		return reason.New(NoReadyPods, "No pod is ready, and %d of %d have no node, so nothing shrinks.", unscheduled, live)
	case due == 0:
		return reason.New(NoReadyPods, "No pod is ready, so nothing shrinks.")
	case float64(missing) > missingShare*float64(due) || !fresh(s, past, now):
		return reason.New(MetricsMissing, "The metrics API has no fresh reading for %d of %d ready pods, so nothing shrinks.", max(missing, 1), due)
	default:
		return reason.Reason{}
	}
}

func fresh(s *Snapshot, past *state.Container, now time.Time) bool {
	latest, ok := past.Usage.Latest()
	return ok && now.Sub(latest.Time) <= s.Rules.Timing.StaleAfter && now.Sub(latest.Time) >= -moment.Skew
}

// extra is the wider margin that a hard limit calls for. Step and Headroom are exact rules, and get none.
func (d *draft) extra() float64 {
	if d.link == tied && d.rules.Strategy.Type == v1alpha1.StrategyAdaptive {
		return limitMargin - 1
	}
	return 0
}

// ridesAlong reports whether a change of memory would cost nothing more: CPU, which is decided first, resizes
// the pods anyway, and the change would move no limit and restart no container.
func (d *draft) ridesAlong() bool {
	cpu := &d.plan.Containers[d.index].Resources[size.CPU]
	return d.r == size.Memory && cpu.To != cpu.From && d.link != tied && !d.c.RestartsOnResize[d.r]
}

func (d *draft) proposal() strategy.Proposal {
	if d.s.ByRuns(d.index) {
		return d.proposalForRuns()
	}
	least, most := d.bounds()
	return strategy.Propose(d.rules.Strategy, strategy.Input{
		Now: d.now, Resource: d.r, Usage: &d.past.Usage, Request: d.base.Request, Extra: d.extra(), ChangedAt: d.decisions.ChangedAt,
		Replicas: d.s.Replicas, Stateful: d.s.Stateful, Memo: d.track.Memo, Resizing: d.ridesAlong(), Min: max(least, d.dailyPeak(peakMargin)), Max: most,
	})
}

func proposeByStrategy(d *draft) {
	if d.c.Init && (d.r == size.Memory || d.owner.Pinned()) {
		if d.Reason.IsZero() {
			d.Reason = reason.New(InitContainer, "An init container gets more memory after a kill, and keeps that until its template's values change.")
		}
		return
	}
	proposal := d.proposal()
	d.target = proposal.Target
	if d.eventual && proposal.Waits() {
		proposal.Request = proposal.Target
	}
	if d.owner.Pinned() || (d.rebased.cause != CauseNone && !d.eventual) {
		return
	}
	if d.c.Init {
		proposeForInit(d, proposal)
		return
	}
	if !d.s.ByRuns(d.index) && !fresh(d.s, d.past, d.now) && !d.eventual {
		d.Reason = d.plan.Containers[d.index].Readings
		d.step(d.Reason)
		return
	}
	d.track.Memo, d.Reason = proposal.Memo, proposal.Reason
	if proposal.Request != d.base.Request {
		d.Cause = CauseStrategy
		if d.extra() != 0 {
			d.Reason = d.Reason.Then(reason.New(d.Reason.Code, "That includes 25%% extra, because the request is also the limit."))
		}
	}
	d.To = d.withLimit(proposal.Request)
	d.step(d.Reason)
	d.guard = "daily-peak"
	coverDailyPeak(d)
	d.guard = "minimum"
	applyMinimum(d)
	d.guard = "maximum"
	clampDecrease(d)
	d.guard = "limits"
	equalize(d)
	returnLimit(d)
	keepRoomyLimit(d)
}

// withLimit pairs a request with the limit that goes with it.
func (d *draft) withLimit(request int64) size.Pair {
	to := size.Pair{Request: request, Limit: d.base.Limit}
	step := d.rules.Strategy.Type == v1alpha1.StrategyStep
	switch {
	case d.link == tied:
		to.Limit = request
	case to.Limit == 0 || request <= to.Limit:
	case step:
		to.Limit = request
	default:
		to.Limit = d.r.Ceil(float64(request) * limitMargin)
	}
	return to
}

func (d *draft) minimum() int64 {
	if d.owner.bounded() {
		return d.setFloor() // An owner's range beats the profile.
	}
	return max(d.setFloor(), d.c.Profile.Min[d.r])
}

// bounds is the range that the policy, the profile and the owner leave for a request. A most of zero is none.
func (d *draft) bounds() (least, most int64) {
	least, most = d.minimum(), d.rules.Max[d.r]
	if own := d.c.Range[d.r].Max; own != 0 && (most == 0 || own < most) {
		most = own
	}
	if own := d.owner.Values; d.owner.bounded() {
		if least = max(least, own.Request); most == 0 || own.Limit < most {
			most = own.Limit
		}
	}
	return least, most
}

// applyMinimum bounds a proposal. It never turns a decrease into an increase, so a profile's minimum alone causes no change.
func applyMinimum(d *draft) {
	least := d.minimum()
	if d.To.Request >= least || d.To.Request == d.base.Request {
		return
	}
	why := func() reason.Reason { return minimumReason(d) }
	if d.To.Request < d.base.Request {
		d.floorRequest(least, why)
		return
	}
	d.To = d.withLimit(least)
	d.step(why())
}

// clampDecrease takes a decrease by Headroom, which is an exact rule, all the way to the policy's maximum.
func clampDecrease(d *draft) {
	if most := d.rules.Max[d.r]; d.rules.Strategy.Type == v1alpha1.StrategyHeadroom && most != 0 && most < d.To.Request && d.To.Request < d.base.Request {
		d.To, d.blocker = d.withLimit(most), maximumReason(d)
		d.step(d.blocker)
	}
}

// peakLimit is the limit that the recorded peak calls for.
func (d *draft) peakLimit() int64 {
	return d.r.Ceil(d.past.Usage.Peak(d.r, d.weekOfHistory()) * limitMargin)
}

// equalize makes the limit equal to the request where the policy asks for that, once history shows what limit is safe.
func equalize(d *draft) {
	if d.rules.Limits != v1alpha1.LimitsEqualRequests || d.link == tied || !d.owner.Automatic() {
		return
	}
	both := max(d.To.Request, d.neededLimit(), strategy.Floor(d.r))
	to := size.Pair{Request: both, Limit: both}
	if why := limitKeeper(d); d.base.Limit == 0 && !why.IsZero() {
		d.step(why) // A first limit is lower than none.
		return
	}
	covered, week := d.past.Usage.Covered(), d.weekOfHistory()
	if d.rules.Strategy.Type == v1alpha1.StrategyAdaptive && to.LimitBelow(d.base) && covered < week && !d.eventual {
		d.step(reason.New(LimitNeedsHistory, "The %s limit will equal the request after %s of history, so that a weekly peak is not missed. So far there is %s.",
			d.r, reason.Span(week), reason.Span(covered)))
		return
	}
	d.To, d.link = to, equalizing
	d.Cause, d.Reason = CauseStrategy, reason.New(LimitsEqualized, "The policy wants limits equal to requests, and %s covers the recorded %s peak.", d.text(both), d.r)
	d.step(d.Reason)
}

// keepRoomyLimit keeps Adaptive from raising a memory limit only to restore its own margin. A heap of 75% of the limit
// would take its share of each raise at the next start, and ask for another.
func keepRoomyLimit(d *draft) {
	if d.r != size.Memory || d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || !d.raisesLimit() || d.link == equalizing {
		return
	}
	if peak := d.past.Usage.Peak(d.r, d.weekOfHistory()); peak <= d.rules.Thresholds.Prevention*float64(d.base.Limit) {
		d.capLimit(d.c.Admitted[d.r].Limit, func() reason.Reason {
			return reason.New(LimitCoversPeak, "The memory limit of %s covers the peak of %s with room to spare, so it is not raised further.", d.text(max(d.base.Limit, d.c.Admitted[d.r].Limit)), d.usageText(peak))
		})
	}
}

// neededLimit is the least limit that usage allows: Adaptive looks at a week, and the exact rules at the latest reading.
func (d *draft) neededLimit() int64 {
	if d.rules.Strategy.Type == v1alpha1.StrategyAdaptive {
		return d.peakLimit()
	}
	latest, _ := d.past.Usage.Latest()
	return d.scale(d.r.Ceil(latest.Peak[d.r]), UsageMargin)
}

// returnLimit brings a raised limit back toward the declared one, once history no longer needs it.
func returnLimit(d *draft) {
	declared := max(d.c.Admitted[d.r].Limit, d.track.FirstLimit)
	if d.link == tied || d.rules.Limits != v1alpha1.LimitsAuto || declared == 0 || d.To.Limit <= declared || d.raisesLimit() ||
		!d.owner.Automatic() || d.rules.Strategy.Type == v1alpha1.StrategyStep || !limitRefusal(d).IsZero() {
		return
	}
	needed := max(declared, d.peakLimit(), limitFloor(d))
	if d.To.Request > declared {
		needed = max(needed, d.r.Ceil(float64(d.To.Request)*limitMargin))
	}
	if needed > declared && float64(needed) > limitDeadBand*float64(d.To.Limit) {
		return
	}
	d.To.Limit = needed
	why := reason.New(LimitReturned, "In %s of history, the container needed no %s limit above %s.", reason.Span(min(d.past.Usage.Covered(), d.weekOfHistory())), d.r, d.text(needed))
	if d.Cause != CauseStrategy {
		d.Cause, d.Reason = CauseStrategy, why
	}
	d.step(why)
}
