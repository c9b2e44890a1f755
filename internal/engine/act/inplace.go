package act

import (
	"slices"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// attempt is as much of a change as can be made in place.
type attempt struct {
	pod *fit.Pod
	// restarts is true if it restarts a container.
	restarts bool
	// refusal says why the rest cannot be made.
	refusal reason.Reason
}

// inPlace lets memory go first. The kubelet grants a resize whole or not at all, so more CPU than the node has would hold it back.
func (a *actor) inPlace(p *decide.Pod, progress *state.Progress, wanted []size.Size, restartOK bool) attempt {
	whole := a.fitInPlace(p, progress, wanted, restartOK)
	if p.Resize.State == decide.StateDone || !progress.AwaitsKubelet() || !a.awaitsMemory(p, whole) {
		return whole
	}
	if !restartOK && slices.ContainsFunc(a.s.Containers, func(c decide.Container) bool { return slices.Contains(c.RestartsOnResize[:], true) }) {
		return whole
	}
	wanted = slices.Clone(wanted)
	for i := range wanted {
		most := p.Containers[i].Spec[size.CPU]
		if p.Resize.State == decide.StateDeferred {
			most = p.Containers[i].Actual[size.CPU]
		}
		if cpu := wanted[i][size.CPU]; cpu.Request > most.Request || (cpu.Limit > most.Limit && guaranteed(p)) { // There the request follows the limit.
			wanted[i][size.CPU] = most
		}
	}
	first := a.fitInPlace(p, progress, wanted, restartOK)
	// To keep the QoS class, the fit may have cut CPU further.
	cutsCPU := a.anyContainer(first, func(i int, to size.Size) bool {
		return to[size.CPU].Below(wanted[i][size.CPU]) && to[size.CPU].Below(p.Containers[i].Actual[size.CPU])
	})
	if a.awaitsMemory(p, first) && !cutsCPU {
		return first
	}
	return whole
}

// awaitsMemory reports whether the attempt asks for more memory than the kubelet has given so far.
func (a *actor) awaitsMemory(p *decide.Pod, resize attempt) bool {
	return a.anyContainer(resize, func(i int, to size.Size) bool { return p.Containers[i].Actual[size.Memory].Below(to[size.Memory]) })
}

// anyContainer tests the size that an attempt gives each of the workload's containers.
func (a *actor) anyContainer(resize attempt, test func(container int, to size.Size) bool) bool {
	return slices.ContainsFunc(resize.pod.Containers, func(c fit.Container) bool {
		i := a.s.ContainerIndex(c.Name)
		return i >= 0 && test(i, c.To)
	})
}

// cpuMayHoldMemoryBack reports whether the node has deferred a resize that raises both.
func cpuMayHoldMemoryBack(p *decide.Pod) bool {
	return p.Resize.State == decide.StateDeferred &&
		slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Actual[size.CPU].Request < c.Spec[size.CPU].Request }) &&
		slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Actual[size.Memory].Below(c.Spec[size.Memory]) })
}

func (a *actor) fitInPlace(p *decide.Pod, progress *state.Progress, wanted []size.Size, restartOK bool) attempt {
	var result attempt
	result.pod = a.podToFit(p, func(i int) size.Size {
		to := wanted[i]
		for _, r := range size.Resources {
			have := p.Containers[i].Spec[r]
			if to[r] == have {
				continue
			}
			if why := a.refuseInPlace(p, progress, i, r, to[r], restartOK); !why.IsZero() {
				// A higher limit takes no room on the node, so it may pass where the request did not.
				limitOnly := size.Pair{Request: have.Request, Limit: to[r].Limit}
				to[r], result.refusal = have, why
				if (have.Request < have.Limit || !guaranteed(p)) && have.LimitBelow(limitOnly) && !a.s.Containers[i].Owner[r].InSizing() &&
					a.refuseInPlace(p, progress, i, r, limitOnly, restartOK).IsZero() {
					to[r] = limitOnly
				}
			}
			result.restarts = result.restarts || (to[r] != have && a.s.Containers[i].RestartsOnResize[r])
		}
		return to
	})
	constraints := a.s.Constraints
	constraints.Quota, constraints.Room = a.s.Quota.Caps.Unpromised(), a.room(p)
	if p.Node != (size.Amounts{}) {
		constraints.Node = p.Node
	}
	fit.Fit(result.pod, &constraints)
	// The fit can turn a change into one that was refused, as when it raises a request to keep the pod Guaranteed.
	for _, c := range result.pod.Containers {
		for _, r := range size.Resources {
			if i := a.s.ContainerIndex(c.Name); i >= 0 && c.To[r] != c.From[r] {
				if why := a.stillRefused(&p.Containers[i], &progress.Resize, r, c.To[r]); !why.IsZero() {
					result.pod.Revert(r, why)
					fit.Fit(result.pod, &constraints)
				}
			}
		}
	}
	for i := range result.pod.Containers {
		c := &result.pod.Containers[i]
		for _, r := range size.Resources {
			// Staying one unit under the limit is as near as a Burstable pod gets, and no obstacle.
			if why := c.Notes[r].Reason; !why.IsZero() && !c.JustUnderLimit(r) && !c.Notes[r].RaisedByClass() {
				result.refusal = why
			}
		}
	}
	return result
}

// stillRefused says why an earlier refusal rules out a change for now, or returns the zero Reason.
func (a *actor) stillRefused(c *decide.PodContainer, failure *state.Setback, r size.Resource, to size.Pair) reason.Reason {
	remembered := failure.Holds(a.now)
	switch {
	case failure.Scope == state.HigherRequests:
		remembered = remembered && to.Request > c.Spec[r].Request
	case failure.Scope == state.AnyIncrease:
		remembered = remembered && c.Spec[r].Below(to)
	case failure.Scope == state.LowerMemoryLimit:
		remembered = remembered && r == size.Memory && to.LimitBelow(c.Spec[r])
	case r == size.Memory && c.Ended.OOMKilled && c.Ended.FinishedAt.After(failure.At):
		remembered = false // Each new kill is worth another try.
	}
	if !remembered {
		return reason.Reason{}
	}
	return reason.New(failure.Code, "%s It is tried again at %s.", failure.Message, reason.Moment(failure.RetryAt()))
}

func (a *actor) refuseInPlace(p *decide.Pod, progress *state.Progress, container int, r size.Resource, to size.Pair, restartOK bool) reason.Reason {
	c := &p.Containers[container]
	lowersMemoryLimit, remembered := r == size.Memory && to.LimitBelow(c.Spec[r]), a.stillRefused(c, &progress.Resize, r, to)
	switch {
	case a.s.InPlace.Unsupported:
		return reason.New(InPlaceUnsupported, "This cluster cannot resize running pods, so only new pods get the size.")
	case a.s.Containers[container].Init:
		return reason.New(PodNotResizable, "%s cannot be resized: an init container keeps its size.", p.Name)
	case p.NotResizable != "":
		return reason.New(PodNotResizable, "%s cannot be resized: %s.", p.Name, p.NotResizable)
	case !remembered.IsZero():
		return remembered
	case lowersMemoryLimit && a.s.Containers[container].Heap.FollowsLimit && !p.Unscheduled:
		return reason.New(decide.RuntimeHeap, "The heap of %s was sized from its limit at start (%s), so only a new pod gets a lower limit.", p.Name, a.s.Containers[container].Heap.Setting)
	case r == size.Memory && !p.Unscheduled && a.mayHaveRead(container, c.Spec[r], to):
		return reason.New(decide.ReadByPod, "%s may have sized itself from the memory that it has now, so only a new pod gets less.", p.Name)
	case lowersMemoryLimit && a.s.InPlace.NoLowerMemoryLimit:
		return reason.New(PodNotResizable, "%s cannot be resized: Kubernetes 1.33 cannot lower or add a memory limit in place.", p.Name)
	case a.s.Containers[container].RestartsOnResize[r] && !restartOK && !p.Unscheduled:
		return reason.New(WouldRestart, "Resizing the %s of %s would restart it (resizePolicy). Trimtab does that only if the policy has disruption: Allowed and every other pod is ready.", r, p.Name)
	case lowersMemoryLimit && !a.s.Containers[container].RestartsOnResize[r]:
		return a.cacheInTheWay(p, container, to.Limit)
	default:
		return reason.Reason{}
	}
}

// mayHaveRead reports whether a change lowers a memory value that a running container may count on. An owner's values are their call.
func (a *actor) mayHaveRead(container int, have, to size.Pair) bool {
	c, past := &a.s.Containers[container], a.w.Find(a.s.Containers[container].Name)
	readsLimit := c.Reads.Runtime != "" || c.Reads.Limit[size.Memory] != "" || (past != nil && past.Signs.FollowsLimit)
	return !c.Owner[size.Memory].InSizing() && ((readsLimit && to.LimitBelow(have)) || (c.Reads.Request[size.Memory] != "" && to.Request < have.Request))
}
