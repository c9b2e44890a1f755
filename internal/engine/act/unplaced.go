package act

import (
	"cmp"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// unplaced reports whether the pod has waited for a node for longer than a new node takes to arrive.
func (a *actor) unplaced(p *decide.Pod) bool {
	return p.Unscheduled && !moment.Within(p.CreatedAt, a.s.Rules.Timing.StuckAfter, a.now) && a.s.Acting()
}

// unraisedRequest is the request that the container would have if Trimtab had never raised it.
func (a *actor) unraisedRequest(container int, r size.Resource) int64 {
	c := &a.s.Containers[container]
	request := c.Admitted[r].Request
	if c.Owner[r].InSizing() {
		request = cmp.Or(c.Owner[r].Values.Request, request)
	}
	return max(request, a.s.Rules.Min[r], r.Unit())
}

// mayYieldCPU reports whether a pod can do with a lower CPU request for a while: it keeps its limit,
// it misleads no autoscaler, and it can get the request back in place. Memory is never given up.
func (a *actor) mayYieldCPU(p *decide.Pod, container int) bool {
	c := &a.s.Containers[container]
	return a.unplaced(p) && a.s.ResizesRunningPods() && !p.Outdated && !guaranteed(p) && !c.Owner[size.CPU].Pinned() &&
		!c.RestartsOnResize[size.CPU] && !a.s.Autoscaler.Tracks(c.Name, size.CPU)
}

// cpuToPlace keeps a raised CPU request from stopping a pod that would run as declared.
func (a *actor) cpuToPlace(p *decide.Pod, container int, to size.Pair) (size.Pair, reason.Reason) {
	// Once the request is lower, the scheduler no longer names CPU as lacking. Raising it again would start the same round anew.
	most := p.Containers[container].Spec[size.CPU].Request
	if p.NoNodeHas[size.CPU] {
		most = 0
	}
	if c := &a.s.Containers[container]; c.Admitted[size.CPU].Request == 0 && !c.Owner[size.CPU].InSizing() {
		most = max(most, c.Profile.Start[size.CPU].Request, c.Profile.Min[size.CPU])
	}
	if most = max(most, a.unraisedRequest(container, size.CPU)); to.Request <= most {
		return to, reason.Reason{}
	}
	return size.Pair{Request: most, Limit: to.Limit}, reason.New(NoNodeRoom, "%s has no node, so it gets its CPU request once it has one.", p.Name)
}

// alertOnRaisedRequest warns of a pod that no node has room for at a request that Trimtab raised.
// resize is what is about to be done to it, or nil.
func (a *actor) alertOnRaisedRequest(p *decide.Pod, resize *fit.Pod) {
	if !a.unplaced(p) || p.Unsized {
		return
	}
	for i := range p.Containers {
		for _, r := range size.Resources {
			c, have, unraised := &a.s.Containers[i], p.Containers[i].Spec[r].Request, a.unraisedRequest(i, r)
			if !p.NoNodeHas[r] || have <= unraised || c.Owner[r].Pinned() {
				continue
			}
			why := reason.New(NoNodeRoom, "No node has room for %s, whose %s request was raised to %s. Add a node, or make room on one.", p.Name, r, r.Text(have))
			if resize != nil && slices.ContainsFunc(resize.Containers, func(each fit.Container) bool { return each.To[r].Request < each.From[r].Request }) {
				why = why.Then(reason.New(NoNodeRoom, "Meanwhile it asks for less, and grows when its node has room."))
			}
			a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why})
			return
		}
	}
}

// roomIsScarce reports whether a pod waited long for its node, was resized, and still lacks its CPU. A successor
// would wait as well, and end up at the same size.
func (a *actor) roomIsScarce() bool {
	return slices.ContainsFunc(a.s.Pods, func(p decide.Pod) bool {
		for i, c := range p.Containers {
			if c.Present && !p.Finished && c.Actual[size.CPU].Request < a.plan.Containers[i].Resources[size.CPU].To.Request {
				return p.WaitedForNode >= a.s.Rules.Timing.StuckAfter && !p.ResizedAt.IsZero()
			}
		}
		return false
	})
}
