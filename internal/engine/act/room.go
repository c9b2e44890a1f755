package act

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// free is the room on a pod's node that this round has not given away yet.
func (a *actor) free(p *decide.Pod) size.Amounts {
	return p.Host.Free.Minus(a.taken[p.Host.Name]).Max(size.Amounts{})
}

// room is the most that a pod can request on its node now, or nil if that is unknown.
func (a *actor) room(p *decide.Pod) *size.Amounts {
	if p.Host.Name == "" {
		return nil
	}
	return new(a.s.Holding(p, specs(p)).Requests(fit.Before).Plus(a.free(p)))
}

// takeRoom keeps two pods of the workload from being given the same room. A decrease frees its own only once the kubelet has made it.
func (a *actor) takeRoom(action *Action) {
	node := action.Pod.Host.Name
	if action.Kind != ActionResize || node == "" {
		return
	}
	if a.taken == nil {
		a.taken = map[string]size.Amounts{}
	}
	a.taken[node] = a.taken[node].Plus(action.Added().Max(size.Amounts{}))
}

// toYield gives a raise back while a pod with no node would fit without it, in every mode. A pod that is missing
// does more harm than one of the declared size. Afterwards the pod gets the part of its raise that still fits.
func (a *actor) toYield(p *decide.Pod, container int, r size.Resource, to size.Pair) (size.Pair, reason.Reason) {
	c, waiting := &p.Containers[container], p.Host.OwedTo[r]
	if waiting == "" || !a.mayYield(p, container, r) {
		return to, reason.Reason{}
	}
	yielded := c.Spec[r]
	if c.Sized {
		// A newer template may have no limit, but this pod cannot lose its own.
		yielded = a.unraised(p, container, r, size.Pair{Request: requestIn(p, container, r, to), Limit: cmp.Or(to.Limit, yielded.Limit)}, false)
	}
	if yielded.Request >= requestIn(p, container, r, to) {
		return to, reason.Reason{}
	}
	why := reason.New(YieldsNode, "%s has no node and would fit on %s, so %s goes back to its declared %s request for now.", waiting, p.Host.Name, p.Name, r)
	a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why})
	return yielded, why
}

// yieldWhileFailing gives raises back from a pod that a rescue may keep from every other resize. It reports whether it did.
func (a *actor) yieldWhileFailing(p *decide.Pod, progress *state.Progress) bool {
	asked := slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return p.Host.OwedTo[r] != "" || a.s.RefusingCap(r) != nil })
	if !asked || !a.distressOf(p, progress.Raise).killed {
		return false
	}
	sizes := specs(p)
	for i := range sizes {
		for _, r := range size.Resources {
			sizes[i][r], _ = a.toYield(p, i, r, sizes[i][r])
			// Of its memory, a failing pod gives a quota only the request.
			if refusing := a.s.RefusingCap(r); refusing != nil && a.mayYield(p, i, r) && a.mayTakeBack(p, i, r) && (r == size.CPU || !guaranteed(p)) {
				sizes[i][r] = a.unraised(p, i, r, sizes[i][r], refusing.Dimension.Limit && r == size.CPU)
			}
		}
	}
	resize := a.inPlace(p, progress, sizes, false)
	if resize.pod.Changed() {
		a.add(Action{Kind: ActionResize, Pod: p, Sizes: resize.pod.Containers, Urgent: true})
	}
	return resize.pod.Changed()
}

func (a *actor) mayYield(p *decide.Pod, container int, r size.Resource) bool {
	return !a.s.Batch && p.Containers[container].Present && p.Undone == 0 && !a.s.Containers[container].Init && !a.s.Containers[container].Owner[r].InSizing()
}

// claimFirmRaises keeps the ledger from asking a node in vain, which would take the other pods' raises and then leave the node alone for long.
func (a *actor) claimFirmRaises(p *decide.Pod, progress *state.Progress) {
	var firm size.Amounts
	for i := range p.Containers {
		for _, r := range size.Resources {
			c := &p.Containers[i]
			has, recorded := c.Spec[r], max(c.Declared[r].Request, r.Unit())
			if !c.Sized || has.Request <= min(recorded, cmp.Or(a.s.Containers[i].Admitted[r].Request, recorded)) || (p.Host.Name == "" && !p.Unscheduled) {
				continue
			}
			firm[r] += max(has.Request-recorded, 0)
			if to := a.unraised(p, i, r, has, false); a.mayYield(p, i, r) && a.refuseInPlace(p, progress, i, r, to, false).IsZero() {
				firm[r] -= has.Request - to.Request
			}
		}
	}
	if firm == (size.Amounts{}) {
		return
	}
	if a.Claims.Firm == nil {
		a.Claims.Firm = map[types.UID]size.Amounts{}
	}
	a.Claims.Firm[types.UID(p.UID)] = firm
}

// unraised takes from a size what Trimtab added to the request, and to the limit if that is asked for or tied to it.
func (a *actor) unraised(p *decide.Pod, container int, r size.Resource, have size.Pair, limitToo bool) size.Pair {
	declared, tied := a.declared(p, container, r), guaranteed(p)
	if admitted := a.s.Containers[container].Admitted[r].Request; !p.Outdated && admitted != 0 {
		declared.Request = min(declared.Request, admitted) // A webhook after Trimtab's may have lowered it.
	}
	to := size.Pair{Request: min(have.Request, max(declared.Request, r.Unit())), Limit: have.Limit}
	killed := r == size.Memory && p.Containers[container].KilledLately(a.now) && (!p.Ready || p.Outdated) // A rescue would raise it again at once.
	if (limitToo || tied) && declared.Limit != 0 && !killed {
		to.Limit = min(have.Limit, max(declared.Limit, decide.LimitInUse(a.w.Find(a.s.Containers[container].Name), r)))
	}
	if tied {
		to.Request = to.Limit
	}
	return to
}
