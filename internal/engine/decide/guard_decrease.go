package decide

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// guardData lets nothing shrink on readings that are missing, or that a limit cuts off.
func guardData(d *draft) {
	if why := d.plan.Containers[d.index].Readings; !why.IsZero() && !d.eventual {
		d.noDecrease(func() reason.Reason { return why })
	}
	if run := &d.past.Signs.Saturation; d.r == size.CPU && moment.Within(run.At, d.rules.Timing.StaleAfter, d.now) {
		d.noDecrease(func() reason.Reason {
			return reason.New(Throttled, "A pod is held at its CPU limit of %s, so its readings hide what it needs and CPU does not shrink.", d.text(run.Limit))
		})
	}
	holdForThrottling(d)
	holdForMemoryPressure(d)
}

// guardHold keeps sizes up after a kill, an eviction, an undo, an expected event or a change of the template.
func guardHold(d *draft) {
	if !d.decreases() {
		return
	}
	hold, signs := d.rules.Timing.Hold, &d.past.Signs
	until := func(start time.Time) reason.Moment { return reason.Moment(start.Add(hold)) }
	switch {
	case moment.Within(signs.Kill.At, hold, d.now):
		d.noDecrease(func() reason.Reason {
			return reason.New(HeldAfterKill, "Nothing is lowered until %s, because %s was killed for memory.", until(signs.Kill.At), signs.Kill.Pod)
		})
	case d.r == size.Memory && signs.Eviction != nil && moment.Within(signs.Eviction.At, hold, d.now):
		d.noDecrease(func() reason.Reason {
			return reason.New(HeldAfterKill, "Memory is not lowered until %s, because %s was evicted.", until(signs.Eviction.At), signs.Eviction.Pod)
		})
	case d.eventual: // The holds above answer harm, so a recommendation keeps them.
	case moment.Within(signs.EventEndedAt, afterEventChecks*d.rules.Timing.Interval, d.now):
		d.noDecrease(func() reason.Reason {
			return reason.New(ExpectedEvent, "An expected event has just ended, so nothing is lowered until %s.", reason.Moment(signs.EventEndedAt.Add(afterEventChecks*d.rules.Timing.Interval)))
		})
	case moment.Within(d.track.DeclaredAt, hold, d.now):
		d.noDecrease(func() reason.Reason {
			return reason.New(HeldAfterTemplateChange, "The template's new %s is not lowered until %s.", d.r, until(d.track.DeclaredAt))
		})
	case moment.Within(d.track.Undo.At, hold, d.now):
		floor := d.track.Undo.Floor
		why := func() reason.Reason {
			return reason.New(HeldAfterUndo, "A decrease was undone, so %s stays at %s or more until %s.", d.r, d.r.PairText(floor), until(d.track.Undo.At))
		}
		if d.To.LimitBelow(floor) {
			d.floorLimit(max(floor.Limit, d.base.Limit), why)
			if floor.Limit == 0 {
				d.noDecrease(why)
			}
		}
		d.floorRequest(floor.Request, why)
	}
}

func guardWindow(d *draft) {
	if d.decreases() && !d.eventual && !d.rules.DecreaseWindows.Open(d.now) {
		d.noDecrease(func() reason.Reason { return d.s.WindowReason() })
	}
}

// WindowReason says why a decrease waits for a time window.
func (s *Snapshot) WindowReason() reason.Reason {
	return reason.New(OutsideWindow, "Decreases wait for the policy's window: %s.", s.Rules.DecreaseWindows)
}

// startupLimit is the least limit under which the container can boot again.
func (d *draft) startupLimit() int64 {
	startup := &d.past.Signs.Startup
	need := d.r.Ceil(startup.Need(d.r) * limitMargin)
	if d.r == size.Memory {
		return max(need, d.decisions.StartupLimit)
	}
	return need
}

// guardStartup keeps what a restart in the same pod will need.
func guardStartup(d *draft) {
	if !d.decreases() {
		return
	}
	why := func(floor int64) func() reason.Reason {
		return func() reason.Reason {
			return reason.New(StartupNeed, "The container needs %s of %s to start. That minimum falls once later starts use less.", d.text(floor), d.r)
		}
	}
	limit := d.startupLimit()
	d.floorLimit(limit, why(limit))
	if d.r == size.Memory && d.rules.Strategy.Type == v1alpha1.StrategyAdaptive {
		request := d.r.Ceil(d.past.Signs.Startup.Need(d.r))
		d.floorRequest(request, why(request))
	}
}

// guardRuntime keeps the limit that the runtime's heap, or the profile, counts on.
func guardRuntime(d *draft) {
	heap := &d.c.Heap
	switch {
	case !d.To.LimitBelow(d.base):
	case d.r == size.CPU:
		d.floorLimit(d.c.Profile.MinCPULimit, func() reason.Reason {
			return reason.New(Minimum, "The profile %s sets a minimum CPU limit of %s.", d.c.Profile.Name, d.text(d.c.Profile.MinCPULimit))
		})
	case heap.FollowsLimit:
		d.keepLimit(func() reason.Reason {
			return reason.New(RuntimeHeap, "The heap was sized from the limit at start (%s), so the limit is not lowered.", heap.Setting)
		})
	default:
		d.floorLimit(heap.MinLimit, func() reason.Reason {
			return reason.New(RuntimeHeap, "%s needs a memory limit of %s with its overhead; lower the heap to save more.", heap.Setting, d.text(heap.MinLimit))
		})
	}
}

// keepLimit refuses a lower limit, and a first one.
func (d *draft) keepLimit(why func() reason.Reason) {
	if d.base.Limit == 0 {
		d.keep(why)
		return
	}
	d.floorLimit(d.base.Limit, why)
}

// limitFloor is the least limit that start-up, the runtime and the profile allow.
func limitFloor(d *draft) int64 {
	switch {
	case d.r == size.CPU:
		return max(d.startupLimit(), d.c.Profile.MinCPULimit)
	case d.c.Heap.FollowsLimit:
		return d.base.Limit
	default:
		return max(d.startupLimit(), d.c.Heap.MinLimit)
	}
}

// limitRefusal says why the limit cannot be lowered at all now, or returns the zero Reason.
func limitRefusal(d *draft) reason.Reason {
	week, covered := d.weekOfHistory(), d.past.Usage.Covered()
	exactRule := d.link != apart && d.rules.Strategy.Type != v1alpha1.StrategyAdaptive
	switch {
	case d.r == size.Memory && d.s.Replicas < 2 && d.base.Limit != 0 && !d.track.RaisedForEvent:
		return reason.New(LoneReplica, "A lone replica's memory limit is never lowered; with a second replica it could be.")
	case exactRule:
		return reason.Reason{}
	case covered < week && !d.eventual:
		return reason.New(LimitNeedsHistory, "A limit is lowered only after %s of history, so that a weekly peak is not missed. So far there is %s.", reason.Span(week), reason.Span(covered))
	case moment.Within(d.track.LimitRaisedAt, week, d.now):
		return reason.New(LimitNeedsHistory, "The %s limit was raised at %s, and is not lowered within %s of that.", d.r, reason.Moment(d.track.LimitRaisedAt), reason.Span(week))
	default:
		return reason.Reason{}
	}
}

// guardLowerLimit holds the rules for the most dangerous change there is.
func guardLowerLimit(d *draft) {
	if !d.To.LimitBelow(d.base) {
		return
	}
	if why := limitRefusal(d); !why.IsZero() {
		d.keepLimit(func() reason.Reason { return why })
		return
	}
	floor := d.neededLimit()
	if d.r == size.Memory && d.s.Replicas < 2 && d.track.RaisedForEvent {
		floor = max(floor, d.c.Admitted[d.r].Limit) // A lone replica only gives back what an event added.
	}
	// Lowering a limit by a hair is a risk with no gain.
	if d.base.Limit != 0 && d.link != equalizing && float64(floor)*UsageMargin > float64(d.base.Limit) {
		floor = d.base.Limit
	}
	d.floorLimit(floor, func() reason.Reason {
		return reason.New(LimitCoversPeak, "The %s limit stays at %s or more, to cover the busiest pod's peak.", d.r, d.text(floor))
	})
}

// UsageMargin is the least room that a new limit leaves above what is in use.
const UsageMargin = 1.1
