package decide

import (
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// findBase works out the size that holds if nothing automatic happens: what
// is in force, replaced by new values of the template or of the owner.
func findBase(d *draft, guaranteed bool) {
	d.From = sizeInForce(d)
	d.base, d.To = d.From, d.From
	d.guard = "template"
	takeTemplate(d)
	d.guard = "image"
	takeImage(d)
	d.guard = "owner"
	takeOwner(d, guaranteed)
	d.guard = "profile"
	takeProfile(d)
	d.guard = "limit-range"
	takeLimitRange(d)
}

// takeLimitRange brings a size in force under a LimitRange that came after it. No new pod could have more or less.
func takeLimitRange(d *draft) {
	if !d.owner.Automatic() || d.base == d.c.Admitted[d.r] || d.rebased.cause != CauseNone {
		return
	}
	if to, why := d.s.Constraints.LimitRanges.Container[d.r].Clamp(d.r, d.base); to != d.base {
		d.rebase(to, CauseTemplate, why.Then(reason.New(why.Code, "So %s becomes %s.", d.r, d.r.PairText(to))))
	}
}

func sizeInForce(d *draft) size.Pair {
	previous, published := &d.past.Decisions, &d.c.Published
	if !previous.Sized {
		d.track.Declared = d.c.Declared[d.r]
		if published.Acting {
			d.track.Declared = published.Declared[d.r]
		}
		d.track.Owner = published.Owner[d.r]
	}
	switch {
	case !d.s.Acting() && (!d.owner.InSizing() || !previous.Sized):
		return d.c.Admitted[d.r]
	case previous.Sized && (previous.Acting || d.owner.InSizing()):
		return d.track.InForce
	case !previous.Sized && published.Acting:
		return published.InForce[d.r]
	default:
		return largestRunning(d)
	}
}

// largestRunning is where sizing starts when nothing is remembered, so that no pod shrinks for lack of history.
// A DaemonSet's pod that its node has not taken may have the size of a larger node.
func largestRunning(d *draft) size.Pair {
	var largest size.Pair
	found := false
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		if c := &p.Containers[d.index]; c.Present && !p.Finished && !p.Outdated && (!p.Unscheduled || !variant.ByNode(d.s.Variant.Name)) {
			has := c.Spec[d.r]
			if c.Sized && d.c.Admitted[d.r].Limit == 0 {
				has.Limit = 0 // A running pod cannot lose a limit that it was once given, but new pods need not get it.
			}
			if !found {
				largest, found = has, true
			}
			largest = largest.AtLeast(has)
		}
	}
	admitted := d.c.Admitted[d.r]
	if !found || (admitted.Limit != 0 && largest.Limit == 0) || largest.Request == 0 {
		return admitted
	}
	return largest
}

func takeTemplate(d *draft) {
	declared, was := d.c.Declared[d.r], d.track.Declared
	if declared == was {
		takeClusterDefaults(d)
		return
	}
	*d.track = state.Track{Declared: declared, DeclaredAt: d.now, Owner: d.track.Owner}
	if d.r == size.Memory {
		d.decisions.RescuedLimit, d.decisions.StartupLimit, d.decisions.Leak, d.decisions.Crowded = 0, 0, state.Leak{}, state.Crowded{}
		d.decisions.Rescue.Doublings = 0
	}
	if !d.owner.InSizing() {
		d.rebase(d.c.Admitted[d.r], CauseTemplate, reason.New(TemplateChanged, "The template's %s changed from %s to %s; nothing lowers it for %s.",
			d.r, d.r.PairText(was), d.r.PairText(declared), reason.Span(d.rules.Timing.Hold)))
	} else if d.track.Owner.IsZero() {
		// The owner's values have yet to apply, and may never. What stands in for them is no longer the earlier template's size.
		d.From, d.base, d.To = d.c.Admitted[d.r], d.c.Admitted[d.r], d.c.Admitted[d.r]
	}
}

// takeClusterDefaults fills in what a new LimitRange or size class gives every pod. The rest of the size
// in force stays: those defaults know nothing of the workload, and could undo a rescue.
func takeClusterDefaults(d *draft) {
	admitted, to := d.c.Admitted[d.r], d.base
	if to.Request == 0 {
		to.Request = admitted.Request
	}
	if to.Limit == 0 && admitted.Limit != 0 {
		to.Limit = max(admitted.Limit, to.Request)
	}
	if d.track.DefaultLimit && admitted.Limit == 0 && to.Limit != 0 && d.owner.Automatic() {
		to.Limit = 0
		d.rebase(to, CauseTemplate, reason.New(ClusterDefault, "Nothing gives this container a %s limit any more, so new pods have none.", d.r))
	}
	if to != d.base && !d.owner.InSizing() {
		d.rebase(to, CauseTemplate, reason.New(ClusterDefault, "A LimitRange, a size class or a webhook now fills in this container's %s, which becomes %s.", d.r, d.r.PairText(to)))
	}
}

// takeProfile gives start values to a container that declares nothing and has no history.
func takeProfile(d *draft) {
	start := d.c.Profile.Start[d.r]
	if !d.base.IsZero() || start.IsZero() || !d.c.Admitted.IsZero() || !d.owner.Automatic() || !d.s.Acting() || !d.s.Freeze.IsZero() {
		return
	}
	if _, measured := d.past.Usage.Latest(); measured {
		return
	}
	// Under a percentage, a guessed request would choose the autoscaler's scaling point.
	if !d.c.Profile.Named && d.s.Autoscaler.Tracks(d.c.Name, d.r) {
		return
	}
	if d.r == size.Memory && start.Limit != 0 {
		need := max(d.c.Heap.MinLimit, d.r.Ceil(d.past.Signs.Startup.Need(d.r)*limitMargin))
		start = start.AtLeast(size.Pair{Request: need, Limit: max(need, 1)})
	}
	if most := d.rules.Max[d.r]; most != 0 {
		start = size.Pair{Request: min(start.Request, most), Limit: min(start.Limit, most)}
	}
	d.rebase(start, CauseProfile, reason.New(ProfileStart, "The container declares nothing and has no history, so its %s starts at %s.", d.r, d.r.PairText(start)))
}
