package decide

import (
	"fmt"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// The floors and ceilings that people set.
const (
	// OwnerMinimum means that the request is kept at or above the owner's min.
	OwnerMinimum reason.Code = "OwnerMinimum"
	// OwnerMaximum means that the request is kept at or below the owner's max.
	OwnerMaximum reason.Code = "OwnerMaximum"
	// MinimumNotMet means that the request cannot reach the owner's min; the message names the cause.
	MinimumNotMet reason.Code = "MinimumNotMet"
	// MaximumBelowUsage means that the owner's max keeps a memory request far below what a pod uses.
	MaximumBelowUsage reason.Code = "MaximumBelowUsage"
	// ExpectedEvent means that an Expectation sets a floor for the request, or its event has only just ended.
	ExpectedEvent reason.Code = "ExpectedEvent"
	// ExpectationNotMet means that pods lack the floor of an Expectation, or will lack it as things stand.
	ExpectationNotMet reason.Code = "ExpectationNotMet"
)

const (
	// leadChecks is how long before an event its floor applies. By default that is 10 minutes.
	leadChecks = 10
	// afterEventChecks is how long nothing shrinks after a single event, so that load which has stayed is learned again.
	afterEventChecks = 60
)

// Range bounds a request that is sized automatically. It adds no limit, and zero is no bound.
type Range struct{ Min, Max int64 }

// eventFloor is the highest floor among the container's events that start by a given time.
func (c *Container) eventFloor(r size.Resource, by time.Time) (floor int64, event *expect.Event) {
	for i := range c.Events {
		if e := &c.Events[i]; !e.Start.After(by) && e.Floor(r, c.Admitted[r].Request) > floor {
			floor, event = e.Floor(r, c.Admitted[r].Request), e
		}
	}
	return floor, event
}

// expected is the floor of the events that are due. A recommendation is for ordinary days, and has none.
func (d *draft) expected() (int64, *expect.Event) {
	switch {
	case d.eventual:
		return 0, nil
	case d.rehearsal:
		return d.c.eventFloor(d.r, d.now.Add(expect.Notice))
	default:
		return d.c.eventFloor(d.r, d.now.Add(leadChecks*d.rules.Timing.Interval))
	}
}

// setFloor is the highest floor that a person has set: in the policy, in the Sizing or for an event.
func (d *draft) setFloor() int64 {
	expected, _ := d.expected()
	if most := d.c.Range[d.r].Max; most != 0 {
		expected = min(expected, max(most, d.base.Request))
	}
	return max(d.rules.Min[d.r], d.c.Range[d.r].Min, expected)
}

// roomAboveFloor is the limit that goes with that floor. No brake stops short of it, since it is not usage that asks for it.
func (d *draft) roomAboveFloor() int64 { return d.r.Ceil(float64(d.setFloor()) * limitMargin) }

func minimumReason(d *draft) reason.Reason {
	switch expected, event := d.expected(); {
	case expected > d.minimum():
		return ownersCeilingReason(d)
	case expected == d.minimum():
		return reason.New(ExpectedEvent, "The expectation %s calls for a %s request of %s from %s to %s.", event.Name, d.r, d.text(expected), reason.Moment(event.Start), reason.Moment(event.End))
	case d.minimum() == d.c.Range[d.r].Min:
		return reason.New(OwnerMinimum, "The owner keeps the %s request at %s or more.", d.r, d.text(d.minimum()))
	default:
		return reason.New(Minimum, "The policy or the profile sets a minimum %s of %s.", d.r, d.text(d.minimum()))
	}
}

func ownersCeiling(d *draft) size.Pair { return size.Pair{Request: d.c.Range[d.r].Max} }

func ownersCeilingReason(d *draft) reason.Reason {
	return reason.New(OwnerMaximum, "The owner keeps the %s request at %s or less.", d.r, d.text(d.c.Range[d.r].Max))
}

// proposeSetBounds brings the request between the floor and the ceiling that people have set, whatever the usage.
func proposeSetBounds(d *draft) {
	if d.owner.Pinned() || d.c.Init {
		return
	}
	propose := func(request int64, why reason.Reason) {
		if limit := d.To.Limit; d.link == equalizing {
			d.To = size.Pair{Request: request, Limit: request}
		} else if d.To = d.withLimit(request); d.link == apart && request <= limit {
			d.To.Limit = limit
		}
		d.Cause, d.Reason = CauseStrategy, why
		d.step(why)
	}
	least, most := d.setFloor(), d.c.Range[d.r].Max
	// Where the request is all that protects a container, what a kill or an eviction called for stays.
	protects := d.link == equalizing || (!d.track.Urgent.IsZero() && (d.link == tied || d.base.Limit == 0))
	switch {
	case most != 0 && min(d.To.Request, d.base.Request) > most && !protects:
		propose(most, ownersCeilingReason(d))
	case d.To.Request >= least:
	case d.base.Request >= least:
		d.floorRequest(least, func() reason.Reason { return minimumReason(d) })
	default:
		propose(d.minimum(), minimumReason(d))
	}
}

// alertOnUnmetFloors warns of an owner's floor that cannot be reached, and of an event that pods will not be ready for.
func alertOnUnmetFloors(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) {
	// A rehearsal is the same decision with the coming events due and no rollout, so every obstacle that lasts shows in it.
	var rehearsed *Plan
	obstacle := func(container int, r size.Resource, floor int64) reason.Reason {
		// A Burstable request stays one unit under its limit.
		if plan.Containers[container].Resources[r].To.Request+r.Unit() >= floor {
			return reason.Reason{}
		}
		if rehearsed == nil {
			calm := *s
			calm.Rollout = Rollout{}
			rehearsed = choose(&round{s: &calm, now: now, rehearsal: true}, w)
		}
		if outcome := &rehearsed.Containers[container].Resources[r]; outcome.To.Request+r.Unit() < floor {
			return s.Containers[container].ceilingBelow(r, floor, outcome.Reason)
		}
		return reason.Reason{}
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		for _, r := range size.Resources {
			if c.Init || c.Owner[r].Control == v1alpha1.ControlExcluded {
				continue
			}
			warn := func(code reason.Code, claim string, why reason.Reason) {
				if !why.IsZero() {
					plan.Alerts = append(plan.Alerts, Alert{Severity: v1alpha1.SeverityWarning, Container: c.Name, Resource: v1alpha1.ResourceName(r.Name()), Reason: reason.New(code, "%s %s", claim, why)})
				}
			}
			if r == size.Memory {
				warn(MaximumBelowUsage, "A node that runs out of memory evicts first the pods that use more than they request.", usageAboveCeiling(s, w, plan, i))
			}
			if least := c.Range[r].Min; least != 0 && s.Acting() && s.Freeze.IsZero() {
				warn(MinimumNotMet, fmt.Sprintf("The %s request cannot reach the owner's minimum of %s.", r, r.Text(least)), obstacle(i, r, least))
			}
			if floor, event := c.eventFloor(r, now.Add(expect.Notice)); event != nil {
				claim := fmt.Sprintf("Unless something changes, pods will not have the %s request of %s that %s calls for from %s.", r, r.Text(floor), event.Name, reason.Moment(event.Start))
				if why := obstacle(i, r, floor); !why.IsZero() {
					warn(ExpectationNotMet, claim, why)
					continue
				}
			}
			if floor, event := c.eventFloor(r, now.Add(leadChecks/2*s.Rules.Timing.Interval)); event != nil {
				warn(ExpectationNotMet, fmt.Sprintf("The expectation %s calls for a %s request of %s from %s.", event.Name, r, r.Text(floor), reason.Moment(event.Start)), latePod(s, i, r, floor, event, now))
			}
		}
	}
}

// usageAboveCeiling says that the owner's max keeps a memory request far below usage, or returns the zero Reason.
func usageAboveCeiling(s *Snapshot, w *state.Workload, plan *Plan, container int) reason.Reason {
	const r = size.Memory
	most, past := s.Containers[container].Range[r].Max, w.Find(s.Containers[container].Name)
	if most == 0 || past == nil || !s.Acting() || plan.Containers[container].Resources[r].To.Request > most || past.Usage.Peak(r, time.Hour) <= limitMargin*float64(most) {
		return reason.Reason{}
	}
	return reason.New(MaximumBelowUsage, "A pod uses %s, and the owner keeps its request at %s or less; raise --memory-max.", r.UsageText(past.Usage.Peak(r, time.Hour)), r.Text(most))
}

// ceilingBelow names the owner's max if that is below a floor, and else gives the other reason.
func (c *Container) ceilingBelow(r size.Resource, floor int64, other reason.Reason) reason.Reason {
	if most := c.Range[r].Max; most != 0 && most < floor {
		return reason.New(OwnerMaximum, "The owner keeps the %s request at %s or less.", r, r.Text(most))
	}
	return other
}

// latePod names a pod that has had the time to get an event's floor, and lacks it.
func latePod(s *Snapshot, container int, r size.Resource, floor int64, event *expect.Event, now time.Time) reason.Reason {
	patience := 2 * s.Rules.Timing.Interval
	for i := range s.Pods {
		p := &s.Pods[i]
		has := p.Containers[container].Actual[r].Request
		if p.Containers[container].Present && !p.Finished && has+r.Unit() < floor && !moment.Within(moment.Later(event.AnnouncedAt, p.CreatedAt), patience, now) {
			return reason.New(ExpectationNotMet, "%s still has %s; `trimtab explain` says why.", p.Name, r.Text(has))
		}
	}
	return reason.Reason{}
}

// recordEvents sets the history aside when a single event starts, and takes it up again at the end. So sizing follows
// the event's load while it lasts, and later sizes do not. It reports whether it did either.
func recordEvents(c *Container, past *state.Container, now time.Time) bool {
	underWay := slices.ContainsFunc(c.Events, func(e expect.Event) bool { return e.Single && !e.Start.After(now) })
	switch {
	case underWay && past.BeforeEvent == nil:
		past.BeforeEvent, _ = past.Usage.MarshalBinary() // Without a copy, the event's usage only keeps later sizes higher.
		return past.BeforeEvent != nil
	case !underWay && past.BeforeEvent != nil:
		var before history.Usage
		if before.UnmarshalBinary(past.BeforeEvent) == nil {
			last, _ := before.Latest()
			past.Usage, past.Runs = before, past.Runs.Without(func(r history.Run) bool { return r.Start+int64(r.ReadAt) > last.Time.Add(moment.Skew).Unix() })
		}
		past.BeforeEvent, past.Signs.EventEndedAt = nil, now
		return true
	default:
		return false
	}
}

// WouldRaise reports whether a request could go up to an amount in running pods, as far as the mode and people's settings have a say.
func (s *Snapshot) WouldRaise(container int, r size.Resource, to int64) bool {
	c := &s.Containers[container]
	ceilings := []int64{s.Rules.Max[r], c.Range[r].Max, s.Constraints.NodeRoom(r), s.Constraints.LimitRanges.Container[r].Max}
	if c.Owner[r].bounded() || s.Rules.Limits == v1alpha1.LimitsUnchanged {
		ceilings = append(ceilings, c.Published.InForce[r].Limit)
	}
	return s.ResizesRunningPods() && !s.InPlace.Unsupported && !c.RestartsOnResize[r] && !c.Owner[r].Pinned() && !s.Autoscaler.Tracks(c.Name, r) &&
		!slices.ContainsFunc(ceilings, func(most int64) bool { return most != 0 && most < to })
}
