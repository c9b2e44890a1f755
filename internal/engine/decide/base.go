package decide

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// findBase works out the size that holds if nothing automatic happens: what
// is in force, replaced by new values of the template or of the owner.
func findBase(d *draft, guaranteed bool) {
	d.From = sizeInForce(d)
	d.base, d.To = d.From, d.From
	d.guard = "template"
	takeTemplate(d)
	d.guard = "owner"
	takeOwner(d, guaranteed)
	d.guard = "profile"
	takeProfile(d)
	d.guard = "limit-range"
	takeLimitRange(d)
}

// tie works out which requests and limits move as one, once every base is known.
func tie(s *Snapshot, drafts []draft, declared corev1.PodQOSClass) {
	var owned, ranged bool
	cause := CauseNone
	for i := range drafts {
		d := &drafts[i]
		owned, ranged, cause = owned || d.owner.inSizing(), ranged || d.owner.bounded(), max(cause, d.baseCause)
	}
	equalRequests := s.Rules.Limits == v1alpha1.LimitsEqualRequests
	guaranteed := (declared != corev1.PodQOSBurstable || owned || equalRequests) &&
		!slices.ContainsFunc(s.Shape.Inits, func(init fit.Init) bool { return !init.Size.Guaranteed() })
	for i := range drafts {
		d := &drafts[i]
		// The template became Guaranteed through another value, or an owner's range has gone.
		if declared == corev1.PodQOSGuaranteed && cause >= CauseTemplate && !ranged && d.owner.automatic() && d.base.Request != d.base.Limit {
			both := max(d.base.Request, d.base.Limit)
			d.guard = "qos"
			d.rebase(size.Pair{Request: both, Limit: both}, cause,
				reason.New(fit.QoSClass, "The template is Guaranteed, so the %s request rises to its limit of %s.", d.r, d.text(both)))
		}
		guaranteed = guaranteed && d.base.Limit != 0 && d.base.Request == d.base.Limit
	}
	for i := range drafts {
		d := &drafts[i]
		d.guaranteed = guaranteed
		d.tied = d.owner.automatic() && d.base.Limit != 0 && d.base.Request == d.base.Limit && (guaranteed || equalRequests)
	}
}

// takeLimitRange brings a size in force under a LimitRange that came after it. No new pod could have more or less.
func takeLimitRange(d *draft) {
	if !d.owner.automatic() || d.base == d.c.Admitted[d.r] || d.baseCause != CauseNone {
		return
	}
	if to, why := d.s.Constraints.LimitRanges.Container[d.r].Clamp(d.r, d.base); to != d.base {
		d.rebase(to, CauseTemplate, why)
	}
}

func sizeInForce(d *draft) size.Pair {
	previous, published := &d.memory.Decisions, &d.c.Published
	if !previous.Sized {
		d.track.Declared = d.c.Declared[d.r]
		if published.Acting {
			d.track.Declared = published.Declared[d.r]
		}
		d.track.Owner = published.Owner[d.r]
	}
	switch {
	case !d.s.acting() && (!d.owner.inSizing() || !previous.Sized):
		return d.c.Admitted[d.r]
	case previous.Sized && (previous.Acting || d.owner.inSizing()):
		return d.track.InForce
	case !previous.Sized && published.Acting:
		return published.InForce[d.r]
	default:
		return largestRunning(d)
	}
}

// largestRunning is where sizing starts when nothing is remembered, so that no pod shrinks for lack of history.
func largestRunning(d *draft) size.Pair {
	var largest size.Pair
	found := false
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		if c := &p.Containers[d.index]; c.Present && !p.Finished && !p.Outdated {
			if !found {
				largest, found = c.Spec[d.r], true
			}
			largest = largest.AtLeast(c.Spec[d.r])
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
		d.decisions.RescuedLimit, d.decisions.StartupLimit, d.decisions.Leak = 0, 0, state.Leak{}
	}
	if !d.owner.inSizing() {
		d.rebase(d.c.Admitted[d.r], CauseTemplate, reason.New(TemplateChanged, "The template's %s changed from %s to %s; nothing lowers it for %s.",
			d.r, d.r.PairText(was), d.r.PairText(declared), reason.Span(d.rules.Timing.Hold)))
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
	if to != d.base && !d.owner.inSizing() {
		d.rebase(to, CauseTemplate, reason.New(ClusterDefault, "A LimitRange or a size class now fills in this container's %s, which becomes %s.", d.r, d.r.PairText(to)))
	}
}

func takeOwner(d *draft, guaranteed bool) {
	admitted := d.c.Admitted[d.r]
	switch {
	case d.owner.automatic():
		if !d.track.Owner.IsZero() && d.s.acting() {
			releaseOwner(d, guaranteed)
		}
		return
	case d.owner.pinned() && !d.owner.inSizing():
		d.Reason = standingReason(d)
		if d.base != admitted {
			d.rebase(admitted, CauseOwner, d.Reason)
		}
		return
	}
	wanted, caveat := ownersSize(d, guaranteed)
	if d.owner.pinned() {
		d.Reason = standingReason(d).Then(caveat)
	}
	if wanted == d.base {
		return
	}
	// A raise of memory may be what a stalled rollout is waiting for.
	healsKill := d.r == size.Memory && !wanted.Below(d.base) && within(d.memory.Signs.Kill.At, incidentLife, d.now)
	if !healsKill && rolloutBlocks(d.s.Rollout.State, wanted.Request > d.base.Request) {
		d.Reason = reason.New(OwnerValuesWaiting, "The owner's %s of %s applies when the rollout (%s) ends.", d.r, d.r.PairText(wanted), d.s.Rollout.State)
		d.step(d.Reason)
		d.owner.Control = v1alpha1.ControlFixed // Nothing automatic happens meanwhile.
		d.owner.Values = d.track.Owner
		return
	}
	d.rebase(wanted, CauseOwner, reason.New(OwnerValues, "The owner set %s to %s.", d.r, d.r.PairText(d.owner.Values)).Then(caveat))
}

// ownersSize is the size that the owner's values call for, within the policy's maximum, and what the owner should know of it.
func ownersSize(d *draft, guaranteed bool) (values size.Pair, caveat reason.Reason) {
	values = d.owner.Values
	if heap := &d.c.Heap; d.r == size.Memory && values.Limit != 0 && values.Limit < heap.MinLimit {
		caveat = reason.New(RuntimeHeap, "That limit is below the %s that %s needs with its overhead.", d.text(heap.MinLimit), heap.Setting)
	}
	if most := d.rules.Max[d.r]; most != 0 && !d.owner.FromTemplate && max(values.Request, values.Limit) > most {
		values = size.Pair{Request: min(values.Request, most), Limit: min(values.Limit, most)}
		caveat = reason.New(PolicyMaximum, "That is above the maximum of %s in the policy %s, which applies instead.", d.text(most), d.rules.Name)
	}
	switch {
	case d.owner.bounded() && (d.owner.FromTemplate || d.owner.Values.Request == d.track.Owner.Request):
		values.Request = min(max(d.base.Request, values.Request), values.Limit)
	case values.Limit != 0:
		values = values.Defaulted()
	case guaranteed:
		values.Limit = values.Request
	case d.c.Admitted[d.r].Limit != 0:
		values.Limit = max(d.base.Limit, d.c.Admitted[d.r].Limit, values.Request)
	}
	return values, caveat
}

// OwnersFirstSize is what an owner's values give a pod that is created before the first decision.
func OwnersFirstSize(values, admitted size.Pair, most int64, guaranteed bool) size.Pair {
	if most != 0 {
		values = size.Pair{Request: min(values.Request, most), Limit: min(values.Limit, most)}
	}
	switch {
	case values.Limit != 0:
		values = values.Defaulted()
	case guaranteed:
		values.Limit = values.Request
	case admitted.Limit != 0:
		values.Limit = max(admitted.Limit, values.Request)
	}
	return values
}

// releaseOwner lets tuning resume from the owner's request, under a limit no tighter than the template's.
func releaseOwner(d *draft, guaranteed bool) {
	to := d.base.AtLeast(size.Pair{Limit: d.c.Admitted[d.r].Limit})
	if guaranteed {
		both := max(d.base.Request, d.base.Limit)
		to = size.Pair{Request: both, Limit: both}
	}
	if to != d.base && d.baseCause == CauseNone {
		d.rebase(to, CauseOwner, reason.New(OwnerReleased, "The owner handed %s back; sizing resumes from %s.", d.r, d.r.PairText(to)))
	}
}

func standingReason(d *draft) reason.Reason {
	switch d.owner.Control {
	case v1alpha1.ControlHeld:
		return reason.New(Held, "The template's %s of %s has no known author, so it is held; keep it with `trimtab set --keep`, or release it with `--tuning auto`.",
			d.r, d.r.PairText(d.owner.Values))
	case v1alpha1.ControlExcluded:
		return reason.New(Excluded, "The policy or the owner leaves this container's %s as declared.", d.r)
	default:
		return reason.New(OwnerValues, "The owner fixed %s at %s.", d.r, d.r.PairText(d.owner.Values))
	}
}

// takeProfile gives start values to a container that declares nothing and has no history.
func takeProfile(d *draft) {
	start := d.c.Profile.Start[d.r]
	if !d.base.IsZero() || start.IsZero() || !d.c.Admitted.IsZero() || !d.owner.automatic() || !d.s.acting() || !d.s.Freeze.IsZero() {
		return
	}
	if _, measured := d.memory.Usage.Latest(); measured {
		return
	}
	// Under a percentage, a guessed request would choose the autoscaler's scaling point.
	if !d.c.Profile.Named && d.s.Autoscaler.tracks(d.c.Name, d.r) {
		return
	}
	if d.r == size.Memory && start.Limit != 0 {
		need := max(d.c.Heap.MinLimit, d.r.Ceil(d.memory.Signs.Startup.Need(d.r)*limitMargin))
		start = start.AtLeast(size.Pair{Request: need, Limit: max(need, 1)})
	}
	if most := d.rules.Max[d.r]; most != 0 {
		start = size.Pair{Request: min(start.Request, most), Limit: min(start.Limit, most)}
	}
	d.rebase(start, CauseProfile, reason.New(ProfileStart, "The container declares nothing and has no history, so its %s starts at %s.", d.r, d.r.PairText(start)))
}
