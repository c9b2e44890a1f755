package decide

import (
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
)

// unplaced reports whether the pod has waited for a node for longer than a new node takes to arrive.
func (a *actor) unplaced(p *Pod) bool {
	return p.Unscheduled && !within(p.CreatedAt, a.s.Rules.Timing.StuckAfter, a.now) && a.s.resizesRunningPods() && !p.Outdated
}

// pairToPlace keeps a raised request from stopping a pod that would run as declared. Once it has a node, it grows in place.
// The reason is zero if no raise is at fault.
func (a *actor) pairToPlace(p *Pod, container int, r size.Resource, to size.Pair) (size.Pair, reason.Reason) {
	c, have := &a.s.Containers[container], p.Containers[container].Spec[r]
	declared := max(c.Admitted[r].Request, c.Owner[r].Values.Request, r.Unit())
	if to.Request <= declared {
		return to, reason.Reason{}
	}
	// A lower request ends the scheduler's complaint, so a raise would bring it back without end.
	if to.Request > have.Request {
		to = have
	}
	if !p.NoNodeHas[r] {
		return to, reason.Reason{}
	}
	lowered := size.Pair{Request: declared, Limit: have.Limit}
	if p.guaranteed() {
		lowered = size.Pair{Request: max(declared, c.Admitted[r].Limit), Limit: max(declared, c.Admitted[r].Limit)}
	}
	harmful := lowered.LimitBelow(have) && lowered.LimitBelow(c.Admitted[r])
	if r == size.Memory {
		// Under a lower limit it would be killed, and under a raised one it would take its neighbours' memory.
		harmful = lowered.LimitBelow(have) || c.Admitted[r].LimitBelow(have)
	}
	if harmful || lowered.Request >= to.Request {
		return to, reason.New(NoNodeRoom, "No node has room for the %s of %s that %s asks for. Add a node, or make room on one.", r.Text(have.Request), r, p.Name)
	}
	return lowered, reason.New(NoNodeRoom, "No node has had room for the %s of %s that %s needs in %s, so it asks for %s, and grows once it runs. Add a node, or make room on one.",
		r.Text(have.Request), r, p.Name, reason.Span(a.s.Rules.Timing.StuckAfter), r.Text(lowered.Request))
}
