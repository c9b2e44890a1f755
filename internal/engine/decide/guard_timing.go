package decide

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// Blocks reports whether a change must wait for the rollout.
func (r Rollout) Blocks(raisesRequest bool) bool {
	switch r.State {
	case v1alpha1.RolloutInProgress, v1alpha1.RolloutPodsNotStarting, v1alpha1.RolloutNotBecomingReady:
		return true
	case v1alpha1.RolloutUnschedulable, v1alpha1.RolloutQuotaExceeded:
		return raisesRequest
	default:
		return false
	}
}

// Reason says why a change waits for the rollout.
func (r Rollout) Reason() reason.Reason {
	if r.Blocks(false) {
		return reason.New(RolloutInProgress, "Sizing waits until the rollout (%s) ends or passes its deadline.", r.State)
	}
	return reason.New(RolloutInProgress, "New pods have no room (%s), so no request is raised until the rollout ends or passes its deadline.", r.State)
}

func guardRollout(d *draft) {
	if !d.Cause.Urgent() && d.s.Rollout.Blocks(d.To.Request > d.base.Request) {
		d.keep(func() reason.Reason { return d.s.Rollout.Reason() })
	}
}

func alertOnRollout(s *Snapshot, plan *Plan) {
	switch s.Rollout.State {
	case v1alpha1.RolloutUnschedulable, v1alpha1.RolloutQuotaExceeded, v1alpha1.RolloutPodsRefused, v1alpha1.RolloutDeadlineExceeded:
		plan.Alerts = append(plan.Alerts, Alert{
			Severity: v1alpha1.SeverityWarning,
			Reason:   reason.New(RolloutStalled, "The rollout is stalled (%s): %s", s.Rollout.State, s.Rollout.Detail),
		})
	default:
	}
}

// guardMode comes last, so that the steps before it show what would happen.
func guardMode(d *draft) {
	wanted := d.r.PairText(d.To)
	switch {
	case !d.s.Acting() && !d.s.ModeReason.IsZero():
		d.keep(func() reason.Reason { return d.s.ModeReason })
	case !d.s.Acting():
		d.keep(func() reason.Reason {
			return reason.New(RecommendOnly, "The mode is Recommend; in Auto, %s would become %s.", d.r, wanted)
		})
	case !d.s.Freeze.IsZero():
		d.keep(func() reason.Reason { return d.s.Freeze })
	}
}
