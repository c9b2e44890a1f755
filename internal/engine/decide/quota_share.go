package decide

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// MakesQuotaRoom means that a decrease which was already safe was made early, because another workload waits for quota.
const MakesQuotaRoom reason.Code = "MakesQuotaRoom"

// leastFunding is the share of a request below which a decrease is not worth a resize, even for a neighbour.
const leastFunding = 0.05

// AwaitedCap finds a cap under which another workload waits, and which a change would relieve.
func (s *Snapshot) AwaitedCap(r size.Resource, from, to size.Pair) (quota.Cap, bool) {
	for _, c := range s.Quota.Caps {
		if c.AwaitedBy != "" && c.Dimension.Resource == r && amountOf(c.Dimension, to) < amountOf(c.Dimension, from) {
			return c, true
		}
	}
	return quota.Cap{}, false
}

// proposeForQuotaRoom takes Adaptive's recommendation without its dead band and its pace, which
// only spare resizes. The warm-up and every guard still hold. Step and Headroom are exact rules.
func proposeForQuotaRoom(d *draft) {
	if len(d.s.Quota.Caps) == 0 || d.changes() || d.target == 0 || d.owner.Pinned() || d.rebased.cause != CauseNone ||
		d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || d.past.Usage.Covered() < d.rules.Strategy.WarmUp {
		return
	}
	to := d.withLimit(max(d.target, d.minimum()))
	c, awaited := d.s.AwaitedCap(d.r, d.base, to)
	if !awaited || float64(to.Request) > (1-leastFunding)*float64(d.base.Request) {
		return
	}
	d.To, d.Cause = to, CauseStrategy
	d.Reason = reason.New(MakesQuotaRoom, "%s waits for %s in the quota %s, so %s goes from %s to the %s that its usage calls for.",
		c.AwaitedBy, c.Key, c.Quota, d.r, d.text(d.base.Request), d.text(to.Request))
	d.step(d.Reason)
}
