package decide

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// takeOwner makes the owner's values the base. It is the one place that turns them into a size, for new pods too.
func takeOwner(d *draft, guaranteed bool) {
	admitted := d.c.Admitted[d.r]
	switch {
	case d.owner.Automatic():
		if !d.track.Owner.IsZero() {
			releaseOwner(d, guaranteed)
		}
		return
	case d.owner.Pinned() && !d.owner.InSizing():
		d.Reason = standingReason(d)
		if d.base != admitted {
			d.rebase(admitted, CauseOwner, d.Reason)
		}
		return
	}
	wanted, caveat := ownersSize(d, guaranteed)
	if d.owner.Pinned() {
		d.Reason = standingReason(d).Then(caveat)
	}
	if wanted == d.base {
		return
	}
	// A raise of memory may be what a stalled rollout is waiting for.
	healsKill := d.r == size.Memory && !wanted.Below(d.base) && moment.Within(d.past.Signs.Kill.At, incidentLife, d.now)
	if !healsKill && d.s.Rollout.Blocks(wanted.Request > d.base.Request) {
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

// releaseOwner lets tuning resume from the owner's request, under a limit no tighter than the template's.
func releaseOwner(d *draft, guaranteed bool) {
	if !d.s.Acting() {
		d.alert(v1alpha1.SeverityInfo, reason.New(OwnerReleased, "The owner's %s of %s no longer applies, so pods get back the declared %s.", d.r, d.r.PairText(d.track.Owner), d.r.PairText(d.base)))
		return
	}
	to := d.base.AtLeast(size.Pair{Limit: d.c.Admitted[d.r].Limit})
	if d.past.Usage.Empty() { // Nothing shows that less than the declared request is enough.
		to = over(to, size.Pair{Request: d.c.Admitted[d.r].Request})
	}
	if guaranteed {
		both := max(d.base.Request, d.base.Limit)
		to = size.Pair{Request: both, Limit: both}
	}
	if to != d.base && d.rebased.cause == CauseNone {
		d.rebase(to, CauseOwner, reason.New(OwnerReleased, "The owner handed %s back; sizing resumes from %s.", d.r, d.r.PairText(to)))
	}
}

func standingReason(d *draft) reason.Reason {
	switch d.owner.Control {
	case v1alpha1.ControlHeld:
		return reason.New(Held, "The template's %s of %s may have been set by a person or by a tool, so it is held; keep it with `trimtab set --keep`, or release it with `--tuning auto`.",
			d.r, d.r.PairText(d.owner.Values))
	case v1alpha1.ControlExcluded:
		return reason.New(Excluded, "The policy or the owner leaves this container's %s as declared.", d.r)
	default:
		return reason.New(OwnerValues, "The owner fixed %s at %s.", d.r, d.r.PairText(d.owner.Values))
	}
}
