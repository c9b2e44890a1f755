package decide

import (
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/fit"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
	"trimtab.dev/trimtab/internal/state"
)

// converge moves a pod toward the size in force. It reports whether the pod lacks that size.
func (a *actor) converge(p *Pod, note *state.PodNote) bool {
	wanted, wait := a.wantedSizes(p)
	if wanted == nil {
		if !wait.IsZero() {
			a.behind(passing, wait)
		}
		return !wait.IsZero()
	}
	restartOK := a.s.Rules.Disruption == v1alpha1.DisruptionAllowed && a.s.Replicas > 1 && a.mayDisrupt(p)
	attempt := a.inPlace(p, note, wanted, restartOK)
	if attempt.pod.Changed() {
		a.disrupted = a.disrupted || attempt.restarts
		a.add(Action{Kind: ActionResize, Pod: p, Sizes: attempt.pod.Containers, Urgent: a.isUrgent(p, wanted)})
		return true
	}
	if attempt.refusal.IsZero() {
		return false
	}
	if !a.replaceHealthy(p, note, wanted, attempt.refusal) {
		a.behind(lasting, attempt.refusal)
	}
	return true
}

// wantedSizes returns what each container of a pod should have now, or nil if that
// is what they have. The reason tells of a part of the size in force that must wait.
func (a *actor) wantedSizes(p *Pod) ([]size.Size, reason.Reason) {
	var (
		wanted []size.Size
		wait   reason.Reason
	)
	for i := range p.Containers {
		for _, r := range size.Resources {
			to, why := a.wantedPair(p, i, r)
			if !why.IsZero() {
				wait = why
			}
			if to == p.Containers[i].Spec[r] {
				continue
			}
			if wanted == nil {
				wanted = specs(p)
			}
			wanted[i][r] = to
		}
	}
	if wanted == nil {
		return nil, wait
	}
	if !a.isUrgent(p, wanted) && rolloutBlocks(a.s.Rollout.State, raisesRequest(p, wanted)) && !a.ownerAsked(p, wanted) {
		return nil, rolloutReason(a.s.Rollout)
	}
	for i := range wanted {
		for _, r := range size.Resources {
			a.canaryChosen = a.canaryChosen || wanted[i][r].LimitBelow(p.Containers[i].Spec[r])
		}
	}
	return wanted, wait
}

func specs(p *Pod) []size.Size {
	sizes := make([]size.Size, len(p.Containers))
	for i := range sizes {
		sizes[i] = p.Containers[i].Spec
	}
	return sizes
}

func raisesRequest(p *Pod, wanted []size.Size) bool {
	for i := range wanted {
		for _, r := range size.Resources {
			if wanted[i][r].Request > p.Containers[i].Spec[r].Request {
				return true
			}
		}
	}
	return false
}

// ownerAsked reports whether the change is to an owner's fixed values, which have had their own wait for the rollout.
func (a *actor) ownerAsked(p *Pod, wanted []size.Size) bool {
	for i := range wanted {
		for _, r := range size.Resources {
			if owner := a.s.Containers[i].Owner[r]; wanted[i][r] != p.Containers[i].Spec[r] && (!owner.inSizing() || !owner.pinned()) {
				return false
			}
		}
	}
	return true
}

// isUrgent reports whether the pod is to get a higher memory limit, or a size that an undo restored.
func (a *actor) isUrgent(p *Pod, wanted []size.Size) bool {
	for i := range wanted {
		spec := p.Containers[i].Spec
		for _, r := range size.Resources {
			undone := within(a.plan.Containers[i].decisions.Resources[r].Undo.At, a.s.Rules.Timing.UndoWindow, a.now)
			if (undone && spec[r].Below(wanted[i][r])) || (r == size.Memory && spec[r].LimitBelow(wanted[i][r]) && !p.Outdated) {
				return true
			}
		}
	}
	return false
}

func (a *actor) wantedPair(p *Pod, container int, r size.Resource) (size.Pair, reason.Reason) {
	c, owner := &p.Containers[container], a.s.Containers[container].Owner[r]
	have, to := c.Spec[r], a.plan.Containers[container].Resources[r].To
	leftAlone := !a.s.resizesRunningPods() || (owner.pinned() && (p.Unsized || p.Outdated))
	if !c.Present || to == have || to.IsZero() || (leftAlone && !owner.inSizing()) {
		return have, reason.Reason{}
	}
	if !owner.inSizing() {
		to = keepLimitInPlace(a.s, p, have, to)
	}
	if !to.Below(have) {
		return to, reason.Reason{}
	}
	if why := a.decreaseMustWait(p, container, r, to); !why.IsZero() {
		return to.AtLeast(have), why
	}
	return to, reason.Reason{}
}

// keepLimitInPlace adds no limit to a running pod, and leaves limits: EqualRequests to the creation of pods that are not Guaranteed.
func keepLimitInPlace(s *Snapshot, p *Pod, have, to size.Pair) size.Pair {
	if have.IsZero() {
		return size.Pair{Request: to.Request}
	}
	if have.Limit == 0 {
		to.Limit = 0
	} else if s.Rules.Limits == v1alpha1.LimitsEqualRequests && to.Limit != 0 && !p.guaranteed() {
		to.Limit = max(to.Limit, have.Limit)
	}
	return to
}

func (p *Pod) guaranteed() bool {
	pod := fit.Pod{Shape: p.Shape, Containers: p.Others[:len(p.Others):len(p.Others)]}
	for i := range p.Containers {
		if p.Containers[i].Present {
			pod.Containers = append(pod.Containers, fit.Container{From: p.Containers[i].Spec})
		}
	}
	return pod.QoS(fit.Before) == corev1.PodQOSGuaranteed
}

// decreaseMustWait says why this pod cannot take a decrease yet, or returns the zero Reason.
func (a *actor) decreaseMustWait(p *Pod, container int, r size.Resource, to size.Pair) reason.Reason {
	have := p.Containers[container].Spec[r]
	usage, sampled := p.reading(a.s, container, a.now)
	track := &a.plan.Containers[container].decisions.Resources[r]
	owner := a.s.Containers[container].Owner[r]
	outsideOwnersValues := owner.inSizing() && (owner.pinned() || to.LimitBelow(have))
	switch {
	case r == size.Memory && to.LimitBelow(have) && sampled && usage[r]*usageMargin > float64(to.Limit):
		return reason.New(MemoryInUse, "%s holds %s, so a memory limit of %s waits until it holds less or is replaced.", p.Name, r.UsageText(usage[r]), r.Text(to.Limit))
	case outsideOwnersValues:
		return reason.Reason{}
	case p.Outdated:
		return reason.New(PodOutdated, "%s comes from another template, so it is not made smaller.", p.Name)
	case p.Unscheduled:
		return reason.Reason{}
	case p.inGrace(a.s, a.now):
		return reason.New(StartupGrace, "%s keeps its size for %s after a start.", p.Name, reason.Span(a.s.Rules.Timing.StartupGrace))
	case !sampled || !p.Ready:
		return reason.New(MetricsMissing, "%s is not ready or has no fresh reading, so it is not made smaller.", p.Name)
	case to.LimitBelow(have) && awaitsCanary(track, a.s.Rules.Timing.UndoWindow, a.now):
		canary := findCanary(a.s, container, r, track.InForce)
		if canary != nil || a.canaryChosen {
			return reason.New(CanaryRunning, "The lower %s limit is on trial in one pod for %s.", r, reason.Span(a.s.Rules.Timing.UndoWindow))
		}
	}
	return reason.Reason{}
}

// attempt is as much of a change as can be made in place.
type attempt struct {
	pod *fit.Pod
	// restarts is true if it restarts a container.
	restarts bool
	// refusal says why the rest cannot be made.
	refusal reason.Reason
}

func (a *actor) inPlace(p *Pod, note *state.PodNote, wanted []size.Size, restartOK bool) attempt {
	var result attempt
	result.pod = a.podToFit(p, func(i int) size.Size {
		to := wanted[i]
		for _, r := range size.Resources {
			have := p.Containers[i].Spec[r]
			if to[r] == have {
				continue
			}
			if why := a.refuseInPlace(p, note, i, r, to[r], restartOK); !why.IsZero() {
				to[r], result.refusal = have, why
			} else if a.s.Containers[i].RestartsOnResize[r] {
				result.restarts = true
			}
		}
		return to
	})
	constraints := a.s.Constraints
	constraints.Quota = a.s.Quota.Caps.Unpromised()
	if p.Node != (size.Amounts{}) {
		constraints.Node = p.Node
	}
	fit.Fit(result.pod, &constraints)
	for i := range result.pod.Containers {
		c := &result.pod.Containers[i]
		for _, r := range size.Resources {
			// Staying one unit under the limit is as near as a Burstable pod gets, and no obstacle.
			shaved := c.Notes[r].Reason.Code == fit.QoSClass && !c.Pinned[r] && c.To[r].Limit-c.To[r].Request <= r.Unit() && c.To[r].Request != c.To[r].Limit
			if why := c.Notes[r].Reason; !why.IsZero() && !shaved && !c.Notes[r].RaisedByClass() {
				result.refusal = why
			}
		}
	}
	return result
}

func (a *actor) refuseInPlace(p *Pod, note *state.PodNote, container int, r size.Resource, to size.Pair, restartOK bool) reason.Reason {
	c, failure := &p.Containers[container], &note.Failure
	killedSince := r == size.Memory && c.Ended.OOMKilled && c.Ended.FinishedAt.After(failure.At) && !failure.ForRoom
	remembered := within(failure.At, a.s.Rules.Timing.RetryAfter, a.now) && !killedSince && (!failure.ForRoom || to.Request > c.Spec[r].Request)
	switch {
	case a.s.InPlace.Unsupported:
		return reason.New(InPlaceUnsupported, "This cluster cannot resize running pods, so only new pods get the size.")
	case p.NotResizable != "":
		return reason.New(PodNotResizable, "%s cannot be resized: %s.", p.Name, p.NotResizable)
	case remembered:
		return reason.New(reason.Code(failure.Code), "%s It is tried again at %s.", failure.Message, reason.Moment(failure.At.Add(a.s.Rules.Timing.RetryAfter)))
	case r == size.Memory && a.s.InPlace.NoLowerMemoryLimit && to.LimitBelow(c.Spec[r]):
		return reason.New(PodNotResizable, "%s cannot be resized: Kubernetes 1.33 cannot lower or add a memory limit in place.", p.Name)
	case a.s.Containers[container].RestartsOnResize[r] && !restartOK && !p.Unscheduled:
		return reason.New(WouldRestart, "Resizing the %s of %s would restart it (resizePolicy), which needs disruption: Allowed and every other pod ready.", r, p.Name)
	default:
		return reason.Reason{}
	}
}
