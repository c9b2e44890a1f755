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

// unplaced reports whether the pod has waited for a node for longer than a new node takes to arrive, or a sibling has just done so in vain.
// Otherwise a rollout would wait that long for each of its pods.
func (a *actor) unplaced(p *decide.Pod) bool {
	timing := &a.s.Rules.Timing
	return p.Unscheduled && (!moment.Within(p.CreatedAt, timing.StuckAfter, a.now) || moment.Within(a.w.UnplacedAt, timing.Hold, a.now))
}

// waitsForStartUpSize reports whether no node has room for a request that the pod was given only for its start.
// That is not worth a wait in any mode: the pod gives it up at once, and has nothing running that could be harmed.
func (a *actor) waitsForStartUpSize(p *decide.Pod, container int, r size.Resource) bool {
	plan := &a.plan.Containers[container]
	return p.Unscheduled && p.NoNodeHas[r] && !p.Outdated && !p.Unsized && a.s.Acting() && !a.s.InPlace.Unsupported &&
		plan.OnlyWithRoom[r] && p.Containers[container].Spec[r].Request > plan.Resources[r].To.Request
}

// waitedInVain reports whether a pod got its node only after a long wait and a resize.
func (a *actor) waitedInVain(p *decide.Pod) bool {
	return p.WaitedForNode >= a.s.Rules.Timing.StuckAfter && !p.ResizedAt.IsZero()
}

// unraisedRequest is the request that the container would have if Trimtab had never raised it.
func (a *actor) unraisedRequest(container int, r size.Resource) int64 {
	c := &a.s.Containers[container]
	request := c.Admitted[r].Request
	if c.Owner[r].InSizing() {
		request = cmp.Or(c.Owner[r].Values.Request, request)
	}
	return max(request, a.s.Rules.Min[r], c.Range[r].Min, r.Unit())
}

// toPlace keeps a raised request from stopping a pod that would run as declared. A Burstable pod keeps its limit.
// A Guaranteed one cannot, so it keeps the memory that a kill showed it to need. The pod grows again once it has a node.
func (a *actor) toPlace(p *decide.Pod, container int, r size.Resource, to size.Pair) (size.Pair, reason.Reason) {
	if !a.unplaced(p) || (!a.s.Acting() && !a.mayTakeBack(p, container, r)) {
		return to, reason.Reason{}
	}
	return a.placement(p, container, r, to)
}

func (a *actor) placement(p *decide.Pod, container int, r size.Resource, to size.Pair) (size.Pair, reason.Reason) {
	if p.Outdated || !p.Containers[container].Present || a.s.Containers[container].Owner[r].Pinned() {
		return to, reason.Reason{}
	}
	if r == size.Memory && a.outgrewTodaysNodes(container) {
		return to, reason.Reason{}
	}
	// Once the request is lower, the scheduler no longer names it as lacking. Raising it again would start the same round anew.
	most := p.Containers[container].Spec[r].Request
	if p.NoNodeHas[r] {
		most = 0
	}
	least := a.unraisedRequest(container, r)
	if had := a.w.Moves.Had[a.s.Containers[container].Name][r]; had != 0 && a.followsMove(p) && a.s.Containers[container].Owner[r].Automatic() {
		least = min(least, had) // That fits in the room which the moved pod left.
	}
	placed := size.Pair{Request: max(most, least), Limit: to.Limit}
	if p.Containers[container].Spec[r].Request == 0 {
		placed.Request = 0
	}
	if guaranteed(p) {
		if r == size.Memory {
			placed.Request = max(placed.Request, a.plan.Containers[container].Decisions.RescuedLimit)
		}
		if c := &a.s.Containers[container]; c.Owner[r].Automatic() {
			placed.Request = max(placed.Request, min(c.Admitted[r].Limit, to.Limit))
		}
		placed.Limit = placed.Request
	}
	if requestIn(p, container, r, to) <= placed.Request {
		return to, reason.Reason{}
	}
	return placed, reason.New(NoNodeRoom, "%s is not scheduled yet, so its %s request is raised once it has a node.", p.Name, r)
}

// requestIn is what a pod would request at a size. One that is Guaranteed stays so, whatever its successor will be, and none loses a request.
func requestIn(p *decide.Pod, container int, r size.Resource, to size.Pair) int64 {
	if guaranteed(p) {
		return max(to.Request, to.Limit)
	}
	return cmp.Or(to.Request, p.Containers[container].Spec[r].Request)
}

// outgrewTodaysNodes reports whether a container was killed with as much memory as any node has now.
// It would only be killed again there, and a pending pod is how a larger node is asked for.
func (a *actor) outgrewTodaysNodes(container int) bool {
	today := fit.Constraints{Node: a.s.LargestNodeToday()}
	room, killedAt := today.NodeRoom(size.Memory), a.plan.Containers[container].Decisions.RescuedLimit/2
	return room != 0 && killedAt >= room
}

// alertOnRaisedRequest warns of a pod that no node has room for at a request that Trimtab raised.
func (a *actor) alertOnRaisedRequest(p *decide.Pod) {
	if p.Unscheduled && a.followsMove(p) && slices.Contains(p.NoNodeHas[:], true) {
		a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: reason.New(NoNodeRoom,
			"%s replaces a pod that was moved off a hot node, and waits for a new node. If it still has no node at %s, its request falls to what that pod had.",
			p.Name, reason.Moment(p.CreatedAt.Add(a.s.Rules.Timing.StuckAfter)))})
		return
	}
	if !p.Unscheduled || p.Unsized {
		return
	}
	for i := range p.Containers {
		for _, r := range size.Resources {
			c, have, unraised := &a.s.Containers[i], p.Containers[i].Spec[r].Request, a.unraisedRequest(i, r)
			if p.NoNodeHas[r] && c.Owner[r].InSizing() && have > c.Admitted[r].Request && (have <= unraised || c.Owner[r].Pinned()) {
				a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: reason.New(NoNodeRoom,
					"No node has room for %s, whose owner set its %s request to %s. Add a node, or lower that with `trimtab set`.", p.Name, r, r.Text(have))})
				return
			}
			if !p.NoNodeHas[r] || have <= unraised || c.Owner[r].Pinned() || a.waitsForStartUpSize(p, i, r) {
				continue
			}
			why := reason.New(NoNodeRoom, "No node has room for %s, whose %s request was raised to %s. Add a node, or make room on one.", p.Name, r, r.Text(have))
			if placed, _ := a.placement(p, i, r, p.Containers[i].Spec[r]); placed.Request < have && !a.s.InPlace.Unsupported && !c.Init {
				why = why.Then(reason.New(NoNodeRoom, "If it still has no node at %s, it asks for less, and grows when its node has room.", reason.Moment(p.CreatedAt.Add(a.s.Rules.Timing.StuckAfter))))
			}
			a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why})
			return
		}
	}
}

// roomIsScarce reports whether a pod waited long for its node, was resized, and still lacks a request. A successor
// would wait as well, and end up at the same size.
func (a *actor) roomIsScarce() bool {
	return slices.ContainsFunc(a.s.Pods, func(p decide.Pod) bool {
		for i, c := range p.Containers {
			lacks := func(r size.Resource) bool { return c.Actual[r].Request < a.plan.Containers[i].Resources[r].To.Request }
			if c.Present && !p.Finished && slices.ContainsFunc(size.Resources[:], lacks) {
				return a.waitedInVain(&p)
			}
		}
		return false
	})
}

// successorFindsNode keeps a healthy pod from being exchanged for one that would be pending.
func (a *actor) successorFindsNode(p *decide.Pod) bool {
	takes := a.s.Nodes.TakesSuccessor
	return takes == nil || takes(p.UID, a.podToFit(p, func(i int) size.Size { return a.plan.Containers[i].Size() }).Requests(fit.After), a.now)
}
