package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// MakesQuotaRoom means that a decrease which was already safe was made early, because another workload waits for quota.
const MakesQuotaRoom reason.Code = "MakesQuotaRoom"

// leastFunding is the share of a request below which a decrease is not worth a resize, even for a neighbour.
const leastFunding = 0.05

// awaitedCap finds a cap under which another workload waits, and which a change would relieve.
func awaitedCap(s *Snapshot, r size.Resource, from, to size.Pair) (quota.Cap, bool) {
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
	if len(d.s.Quota.Caps) == 0 || d.changes() || d.target == 0 || d.owner.pinned() || d.baseCause != CauseNone ||
		d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || d.memory.Usage.Covered() < d.rules.Strategy.WarmUp {
		return
	}
	to := d.withLimit(max(d.target, d.minimum()))
	c, awaited := awaitedCap(d.s, d.r, d.base, to)
	if !awaited || float64(to.Request) > (1-leastFunding)*float64(d.base.Request) {
		return
	}
	d.To, d.Cause = to, CauseStrategy
	d.Reason = reason.New(MakesQuotaRoom, "%s waits for %s in the quota %s, so %s goes from %s to the %s that its usage calls for.",
		c.AwaitedBy, c.Key, c.Quota, d.r, d.text(d.base.Request), d.text(to.Request))
	d.step(d.Reason)
}

// Funds reports whether an action frees room that another workload waits for.
func (s *Snapshot) Funds(action *Action) bool {
	return slices.ContainsFunc(action.Sizes, func(c fit.Container) bool {
		_, cpu := awaitedCap(s, size.CPU, c.From[size.CPU], c.To[size.CPU])
		_, memory := awaitedCap(s, size.Memory, c.From[size.Memory], c.To[size.Memory])
		return cpu || memory
	})
}

// QuotaClaim is what a plan means for the other workloads under the same quotas.
func QuotaClaim(s *Snapshot, w *state.Workload, plan *Plan, work *Work, now time.Time) quota.Claim {
	if len(s.Quota.Caps) == 0 {
		return quota.Claim{}
	}
	claim := quota.Claim{Caps: s.Quota.Caps, Shortfalls: plan.Shortfalls}
	owned := slices.ContainsFunc(s.Containers, func(c Container) bool { return c.Owner[size.CPU].inSizing() || c.Owner[size.Memory].inSizing() })
	if s.Batch || (!s.acting() && !owned) {
		return claim
	}
	inForce := plan.sizes()
	for i := range s.Pods {
		p := &s.Pods[i]
		pod := s.holding(p, inForce)
		evicted := slices.Contains(w.Replacements.Evicted, p.UID) ||
			slices.ContainsFunc(work.Actions, func(a Action) bool { return a.Kind == ActionReplace && a.Pod == p })
		if granted := pod.Cost(fit.After); !p.Finished && (evicted || !quota.Excess(granted, pod.Cost(fit.Before)).IsZero()) {
			claim.Grants = append(claim.Grants, quota.Grant{Pod: p.Name, Cost: granted})
		}
	}
	for n := range awaitedSuccessors(s, &w.Replacements, now) {
		grant := quota.Grant{Cost: s.Template(func(i int) size.Size { return inForce[i] }).Cost(fit.After)}
		if n < len(s.Terminating) {
			grant.Pod = s.Terminating[n] // What it still holds must not count twice.
		}
		claim.Grants = append(claim.Grants, grant)
	}
	return claim
}

// awaitedSuccessors counts the pods that are missing since an eviction.
func awaitedSuccessors(s *Snapshot, last *state.Replacements, now time.Time) int {
	if !within(last.At, arrivalTime, now) {
		return 0
	}
	missing := min(last.Pods, s.Replicas)
	for i := range s.Pods {
		if !s.Pods[i].Finished {
			missing--
		}
	}
	return max(missing, 0)
}
