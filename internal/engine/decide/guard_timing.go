package decide

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// rolloutBlocks reports whether a change must wait for the rollout.
func rolloutBlocks(state v1alpha1.RolloutState, raisesRequest bool) bool {
	switch state {
	case v1alpha1.RolloutInProgress, v1alpha1.RolloutPodsNotStarting, v1alpha1.RolloutNotBecomingReady:
		return true
	case v1alpha1.RolloutUnschedulable, v1alpha1.RolloutQuotaExceeded:
		return raisesRequest
	default:
		return false
	}
}

func rolloutReason(rollout Rollout) reason.Reason {
	if rolloutBlocks(rollout.State, false) {
		return reason.New(RolloutInProgress, "Sizing waits until the rollout (%s) ends or passes its deadline.", rollout.State)
	}
	return reason.New(RolloutInProgress, "New pods have no room (%s), so no request is raised until the rollout ends or passes its deadline.", rollout.State)
}

func guardRollout(d *draft) {
	if !d.Cause.Urgent() && rolloutBlocks(d.s.Rollout.State, d.To.Request > d.base.Request) {
		d.keep(func() reason.Reason { return rolloutReason(d.s.Rollout) })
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
	case !d.s.acting() && !d.s.ModeReason.IsZero():
		d.keep(func() reason.Reason { return d.s.ModeReason })
	case !d.s.acting():
		d.keep(func() reason.Reason {
			return reason.New(RecommendOnly, "The mode is Recommend; in Auto, %s would become %s.", d.r, wanted)
		})
	case !d.s.Freeze.IsZero():
		d.keep(func() reason.Reason { return d.s.Freeze })
	}
}
