package decide

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
)

// conclude picks the outcome's one reason, raises its alerts, and works out what later decisions must know.
func conclude(d *draft) {
	rescuing := d.Cause == CauseRescue
	if rescuing && d.killStands(d.To) && d.To.Limit != 0 && d.owner.automatic() {
		d.To = d.base // A larger request under the same limit rescues nothing.
	}
	ownerRefused := d.baseCause == CauseOwner && d.To == d.From
	if ownerRefused {
		d.base, d.baseCause = d.From, CauseNone
	}
	if d.r == size.Memory {
		followLeak(d)
	}
	followTrial(d)
	if rescuing && d.killStands(d.To) {
		reportKill(d)
	} else if !d.changes() {
		d.Cause = d.baseCause
		switch {
		case d.baseCause != CauseNone:
			d.Reason = d.baseReason
		case !d.blocker.IsZero():
			d.Reason = d.blocker
		}
	}
	if !ownerRefused {
		d.track.Owner = size.Pair{}
		if !d.owner.automatic() {
			d.track.Owner = d.owner.Values
		}
	}
	remember(d)
}

// reportKill explains a kill that nothing was done about.
func reportKill(d *draft) {
	kill := &d.memory.Signs.Kill
	d.Cause = max(d.baseCause, CauseOwner)
	switch {
	case d.blocker.Code == LeakSuspected:
		d.Reason = d.blocker
		return // The leak has its own alert.
	case !d.owner.automatic() && d.owner.Control != v1alpha1.ControlExcluded:
		d.Reason = reason.New(OOMKilledAtYourLimit, "%s was killed at a memory size of %s, which is the owner's and stays; raise it, or hand it back with `trimtab set --tuning auto`.",
			kill.Pod, d.r.PairText(kill.Memory))
	default:
		d.Reason = reason.New(RescueBlocked, "%s was killed at a memory size of %s, which stays. %s", kill.Pod, d.r.PairText(kill.Memory), d.blocker)
	}
	d.alert(v1alpha1.SeverityCritical, d.Reason)
}

func remember(d *draft) {
	d.decisions.Sized, d.decisions.Acting = true, d.s.acting()
	d.track.InForce = d.To
	if d.To == d.From {
		return
	}
	d.decisions.ChangedAt = d.now
	if d.From.Limit == 0 && d.c.Admitted[d.r].Limit == 0 && d.owner.automatic() {
		d.track.FirstLimit = d.To.Limit
	}
	if d.raisesLimit() {
		d.track.LimitRaisedAt = d.now
	}
	if d.Cause == CauseRescue {
		d.decisions.RescuedLimit = d.To.Limit
		if d.memory.Signs.Kill.AtStartup {
			d.decisions.StartupLimit = d.To.Limit
		}
	}
}
