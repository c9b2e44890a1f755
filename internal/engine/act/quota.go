package act

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Funds reports whether an action frees room that another workload waits for.
func (a *Action) Funds(s *decide.Snapshot) bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool {
		_, cpu := s.AwaitedCap(size.CPU, c.From[size.CPU], c.To[size.CPU])
		_, memory := s.AwaitedCap(size.Memory, c.From[size.Memory], c.To[size.Memory])
		neighbour := slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool {
			return c.To[r].Request < c.From[r].Request && (a.Pod.Host.AwaitedBy[r] != "" || a.Pod.Host.OwedTo[r] != "")
		})
		return cpu || memory || neighbour
	})
}

// QuotaClaim is what a plan means for the other workloads under the same quotas.
func QuotaClaim(s *decide.Snapshot, w *state.Workload, plan *decide.Plan, work *Work, now time.Time) quota.Claim {
	if len(s.Quota.Caps) == 0 {
		return quota.Claim{}
	}
	claim := quota.Claim{Caps: s.Quota.Caps, Shortfalls: plan.Shortfalls}
	claim.Refusing = append(quota.Blamed(s.PodsRefused), work.Refusing...)
	if s.Batch {
		return claim
	}
	claim.Raises = (&actor{s: s, w: w, plan: plan, now: now}).raises()
	if !s.Acting() && !s.HasOwnersValues() {
		return claim
	}
	inForce := plan.Sizes()
	for i := range s.Pods {
		p := &s.Pods[i]
		pod := s.Holding(p, inForce)
		evicted := w.Progress(p.UID).Phase == state.Evicted ||
			slices.ContainsFunc(work.Actions, func(a Action) bool { return (a.Kind == ActionReplace || a.Kind == ActionMove) && a.Pod == p })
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
func awaitedSuccessors(s *decide.Snapshot, last *state.Replacements, now time.Time) int {
	if !moment.Within(last.At, arrivalTime, now) {
		return 0
	}
	return max(min(last.Pods, s.Replicas)-s.LivePods(), 0)
}

// successorRefusal keeps a pod whose successor the quota would refuse, even with the pod's own share given back.
func (a *actor) successorRefusal(p *decide.Pod) reason.Reason {
	if len(a.s.Quota.Caps) == 0 {
		return reason.Reason{}
	}
	held := a.s.Holding(p, a.plan.StartSizes()).Cost(fit.Before)
	caps := slices.Clone(a.s.Quota.Caps.Unpromised())
	for i := range caps {
		caps[i].Used = max(caps[i].Used-caps[i].Dimension.Of(held), 0)
	}
	successor := a.s.Template(func(i int) size.Size {
		least, c := a.plan.Containers[i].AtCreation, &a.s.Containers[i]
		// The webhook cuts a raise down to the room that there is, and a failing pod can do without its raise of CPU.
		if !p.Ready && c.Admitted[size.CPU].Below(least[size.CPU]) {
			least[size.CPU] = c.Admitted[size.CPU]
		}
		return least
	}).Cost(fit.After)
	if shortfalls := caps.Short(successor); len(shortfalls) > 0 {
		if !p.Ready && a.Refusing == nil { // It is as good as missing, so the neighbours give their raises back.
			for _, shortfall := range shortfalls {
				a.Refusing = append(a.Refusing, shortfall.Cap)
			}
		}
		return reason.New(ReplacementBlocked, "its successor would not be admitted. %s", shortfalls[0].Reason())
	}
	return reason.Reason{}
}

// withoutRaise takes back what Trimtab added to a pod that the size in force does not answer for: one of an earlier template,
// or in a pause or a mode that leaves running pods alone. It reports whether that applies, which is only while a quota refuses pods.
func (a *actor) withoutRaise(p *decide.Pod, container int, r size.Resource, have size.Pair) (size.Pair, bool) {
	refusing := a.s.RefusingCap(r)
	if refusing == nil || !a.mayTakeBack(p, container, r) || (a.s.ResizesRunningPods() && !p.Outdated) {
		return have, false
	}
	return a.unraised(p, container, r, have, refusing.Dimension.Limit), true
}

func (a *actor) mayTakeBack(p *decide.Pod, container int, r size.Resource) bool {
	return p.Containers[container].Sized && p.Undone == 0 && a.s.MayUndoHarm() && !a.s.Containers[container].Owner[r].InSizing()
}

// raises is what the pods would give back in place to a quota that refuses pods.
func (a *actor) raises() (total size.Size) {
	for i := range a.s.Pods {
		p := &a.s.Pods[i]
		if p.Finished || p.Unsized {
			continue
		}
		progress, least := a.w.Progress(p.UID), specs(p)
		for c := range least {
			for _, r := range size.Resources {
				have := least[c][r]
				if !a.mayTakeBack(p, c, r) {
					continue
				}
				// A limit may have to stay where its request can come down.
				for _, limitToo := range []bool{false, true} {
					if to := a.unraised(p, c, r, have, limitToo); to != have && a.refuseInPlace(p, &progress, c, r, to, false).IsZero() {
						least[c][r] = to
					}
				}
			}
		}
		pod := a.s.Holding(p, least)
		total = quota.Sum(total, quota.Excess(pod.Cost(fit.Before), pod.Cost(fit.After)))
	}
	return total
}
