package decide

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// JointHeadroom means that in joint mode the CPU request covers the peak that is usual at this time.
const JointHeadroom reason.Code = "JointHeadroom"

// Check any change of these with `make bench-joint`.
const (
	// A request in joint mode is at least jointNeed times the expected peak, and moves to jointTarget times it.
	jointNeed, jointTarget = 1.1, 1.15
	// A request of up to jointBand times that target is not lowered. One above jointExcess times it is lowered at
	// once: Adaptive would wait in case demand comes back, but the expected peak already covers that.
	jointBand, jointExcess = 1.1, 1.2
)

// keepJointHeadroom keeps joint mode from being short of CPU where the plain autoscaler would not be. Adaptive alone follows
// CPU closely and accepts being short while it rises, but the owner's percentage asked for room until more pods are ready.
func keepJointHeadroom(d *draft) {
	if !d.s.Autoscaler.Joint || d.r != size.CPU || d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || d.rebased.cause != CauseNone || !fresh(d.s, d.past, d.now) {
		return
	}
	usage, baseline := &d.past.Usage, d.c.baseline(d.r)
	peak := max(usage.Peak(d.r, time.Hour), usage.PeakAtThisTime(d.r))
	need, target := min(d.r.Ceil(peak*jointNeed), baseline), min(d.r.Ceil(peak*jointTarget), baseline)
	// Adaptive's own room would come on top of this, and is kept only for a rise that this does not cover.
	covers := target < baseline && usage.Ahead(d.r, d.now, 1).High <= float64(target)
	if d.target = max(d.target, target); covers {
		d.target = target
	}
	why := func(request int64) reason.Reason {
		return reason.New(JointHeadroom, "CPU peaks at %s around this time, and pods must carry that until the autoscaler adds more, so the request is %s.",
			d.usageText(peak), d.text(request))
	}
	request, wanted := d.base.Request, max(d.target, d.minimum())
	switch {
	case request < need && d.To.Request < target, d.Reason.Code == strategy.CoolingDown && float64(request) > jointExcess*float64(wanted),
		d.Reason.Code == strategy.DemandFell && covers && float64(request) > jointBand*float64(wanted):
		d.To, d.Cause, d.Reason = d.withLimit(wanted), CauseStrategy, why(wanted)
		d.step(d.Reason)
	case d.To.Request < target && float64(request) <= jointBand*float64(target):
		d.floorRequest(request, func() reason.Reason { return why(request) })
	default:
		d.floorRequest(target, func() reason.Reason { return why(target) })
	}
}
