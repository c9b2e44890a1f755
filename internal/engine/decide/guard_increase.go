package decide

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	leastRescueCap = 8 * size.Gi
	leakDay        = 24 * time.Hour
)

// guardOwner keeps a proposal inside the owner's values.
func guardOwner(d *draft) {
	switch {
	case d.owner.Pinned():
		d.keep(func() reason.Reason { return standingReason(d) })
	case d.owner.bounded():
		to := size.Pair{Request: max(d.To.Request, min(d.owner.Values.Request, d.base.Request)), Limit: d.base.Limit}
		d.narrow(to, func() reason.Reason {
			return reason.New(OwnerRange, "The owner keeps the %s request between %s and the limit of %s.", d.r, d.text(d.owner.Values.Request), d.text(d.base.Limit))
		})
	}
}

func guardUnchangedLimits(d *draft) {
	if d.rules.Limits != v1alpha1.LimitsUnchanged || d.To.Limit == d.base.Limit {
		return
	}
	wanted := max(d.To.Request, d.To.Limit)
	lowers := d.To.LimitBelow(d.base)
	d.narrow(size.Pair{Request: d.To.Request, Limit: d.base.Limit}, func() reason.Reason {
		if lowers {
			return reason.New(LimitIsBlocker, "The pod is Guaranteed, so its %s request cannot fall to %s without the limit, and the policy %s has limits: Unchanged.",
				d.r, d.text(wanted), d.rules.Name)
		}
		return reason.New(LimitIsBlocker, "The %s limit of %s is in the way of %s, and the policy %s has limits: Unchanged; change the limit in the template, or set limits: Auto.",
			d.r, d.text(d.base.Limit), d.text(wanted), d.rules.Name)
	})
}

// declaredLimit is the limit from which the brakes count.
func (d *draft) declaredLimit() int64 {
	for _, limit := range []int64{d.c.Admitted[d.r].Limit, d.track.FirstLimit} {
		if limit != 0 {
			return limit
		}
	}
	return d.base.Limit
}

// runsUnlimited reports whether a pod still runs without the limit that new pods get. Its usage cannot be
// following that limit upward, so the brakes do not apply.
func (d *draft) runsUnlimited() bool {
	return d.c.Admitted[d.r].Limit == 0 && slices.ContainsFunc(d.s.Pods, func(p Pod) bool {
		c := &p.Containers[d.index]
		return c.Running && !p.Finished && c.Actual[d.r].Limit == 0
	})
}

// guardBusyLoop stops CPU limits from chasing a loop that would use any amount.
func guardBusyLoop(d *draft) {
	if d.r != size.CPU || !d.raisesLimit() || d.Cause == CauseUndo || d.runsUnlimited() {
		return
	}
	factor, declared := d.rules.Thresholds.BusyLoopFactor, d.declaredLimit()
	d.capLimit(max(factor*declared, d.rules.Max[d.r], d.roomAboveFloor()), func() reason.Reason {
		if d.rules.Max[d.r] > factor*declared {
			return maximumReason(d)
		}
		return reason.New(BusyLoopBrake, "The CPU limit stops at %d times the declared %s, in case this is a busy loop; raise the declared limit or the policy's bounds.max.",
			factor, d.text(declared))
	})
}

// guardFileCache stops memory limits from chasing file cache, which fills any limit and kills nothing.
func guardFileCache(d *draft) {
	if d.r != size.Memory || !d.raisesLimit() || d.Cause == CauseRescue || d.Cause == CauseUndo || d.runsUnlimited() {
		return
	}
	keepLimitOverCache(d)
	factor, needed := d.rules.Thresholds.FileCacheFactor, max(d.declaredLimit(), d.decisions.RescuedLimit)
	d.capLimit(max(factor*needed, d.roomAboveFloor()), func() reason.Reason {
		return reason.New(FileCacheBrake, "Without an OOM kill, the memory limit stops at %d times %s, since the usage may be only file cache. If the container needs more, raise the declared limit.", factor, d.text(needed))
	})
}

func leakReason(d *draft, stopsAt int64) reason.Reason {
	return reason.New(LeakSuspected, "Memory grows by about %s an hour and was raised %d times in a day, so it stops at %s; fix the leak, or set the memory yourself.",
		d.usageText(d.decisions.Leak.BytesPerHour), d.rules.Thresholds.LeakRaises, d.text(stopsAt))
}

// leakRoom is the value that a leak drives up: the limit, or without one the request.
func leakRoom(p size.Pair) int64 { return cmp.Or(p.Limit, p.Request) }

// feedsLeak reports whether the proposal gives a leak more room than was declared. Without a limit a leak can
// grow whatever its request, so only a raise after a kill counts.
func (d *draft) feedsLeak() bool {
	if d.base.Limit == 0 {
		return d.Cause == CauseRescue && d.To.Request > d.base.Request
	}
	return d.raisesLimit() && d.To.Limit > d.c.Admitted[d.r].Limit && d.Cause != CauseUndo
}

func guardLeak(d *draft) {
	if d.r == size.Memory && d.feedsLeak() && moment.Within(d.decisions.Leak.GrowingAt, leakDay, d.now) {
		most := max(leakRoom(d.base), d.c.Admitted[d.r].Limit)
		d.capBoth(most, func() reason.Reason { return leakReason(d, most) })
	}
}

// followLeak counts raises that followed steady growth, and holds the brake until growth has stopped for a day.
func followLeak(d *draft) {
	leak, signs := &d.decisions.Leak, &d.past.Signs
	growing := steady(d.s, &signs.Growth, d.now) || (d.Cause == CauseRescue && signs.Kill.AfterGrowth)
	braked := moment.Within(leak.GrowingAt, leakDay, d.now)
	if g := &signs.Growth; growing && g.HighAt.After(g.Since) {
		leak.BytesPerHour = (g.High - g.From) / g.HighAt.Sub(g.Since).Hours()
	}
	switch {
	case !d.owner.Automatic() || (!braked && !leak.GrowingAt.IsZero()):
		*leak = state.Leak{}
		return
	case growing && braked:
		leak.GrowingAt = d.now
	case growing && d.feedsLeak():
		countLeakRaise(d)
	case !growing:
		leak.From = 0
	}
	if !leak.GrowingAt.IsZero() {
		d.alert(v1alpha1.SeverityCritical, leakReason(d, leakRoom(d.To)))
	}
}

// countLeakRaise counts one raise toward the brake. Small routine raises count as one when they add up to 25%.
// If each counted, a cache that warms up would set the brake within an hour.
func countLeakRaise(d *draft) {
	leak := &d.decisions.Leak
	leak.From = cmp.Or(leak.From, leakRoom(d.base))
	if !d.Cause.Urgent() && float64(d.To.Limit) < preventionFactor*float64(leak.From) {
		return
	}
	// The committed slice must not change.
	leak.Raises = append(slices.DeleteFunc(slices.Clone(leak.Raises), func(t time.Time) bool { return !moment.Within(t, leakDay, d.now) }), d.now)
	leak.From = 0
	if len(leak.Raises) >= d.rules.Thresholds.LeakRaises {
		leak.GrowingAt = d.now
	}
}

// guardCap stops urgent raises of memory at the rescue cap, and every limit at what a node can hold.
func guardCap(d *draft) {
	if d.r == size.Memory && d.Cause.Urgent() && d.Cause != CauseUndo && d.owner.Automatic() {
		most := d.rules.Thresholds.RescueCap
		if most == 0 {
			most = max(leastRescueCap, d.r.Floor(d.s.Constraints.Node[d.r]/2))
		}
		d.capBoth(most, func() reason.Reason {
			return reason.New(RescueCap, "Automatic rescues stop at %s; set the memory yourself, or raise the policy's thresholds.rescueCap.", d.text(most))
		})
	}
	if room := d.s.Constraints.NodeRoom(d.r); room != 0 && d.raisesLimit() {
		d.capLimit(room, func() reason.Reason {
			return reason.New(LargestNode, "The largest node that the pod may use has room for %s of %s.", d.text(room), d.r)
		})
	}
}

// guardMaximum caps increases. It never turns one into a decrease.
func guardMaximum(d *draft) {
	if most := d.rules.Max[d.r]; most != 0 {
		if d.link == equalizing && d.To.Limit > most {
			d.keep(func() reason.Reason { return maximumReason(d) })
			return
		}
		d.capBoth(most, func() reason.Reason { return maximumReason(d) })
	}
}

func maximumReason(d *draft) reason.Reason {
	return reason.New(PolicyMaximum, "The policy %s allows at most %s of %s; raise its bounds.max.", d.rules.Name, d.text(d.rules.Max[d.r]), d.r)
}
