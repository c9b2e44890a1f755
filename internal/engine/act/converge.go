package act

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// converge moves a pod toward the size in force. It reports whether the pod lacks that size.
func (a *actor) converge(p *decide.Pod, progress *state.Progress) bool {
	a.alertOnRaisedRequest(p)
	wanted, wait := a.wantedSizes(p)
	blocked := a.s.ResizesRunningPods() && progress.AwaitsKubelet() && cpuMayHoldMemoryBack(p)
	if wanted == nil && blocked {
		wanted = specs(p)
	}
	if wanted == nil {
		if !wait.IsZero() {
			a.behind(p, passing, wait)
		}
		return !wait.IsZero()
	}
	restartOK := a.s.Rules.Disruption == v1alpha1.DisruptionAllowed && a.s.Replicas > 1 && a.mayDisrupt(p)
	attempt := a.inPlace(p, progress, wanted, restartOK)
	if back := a.onlyTheWayBack(p, wanted); back != nil && !attempt.pod.Changed() {
		if lesser := a.inPlace(p, progress, back, false); lesser.pod.Changed() {
			attempt = lesser
		}
	}
	if attempt.pod.Changed() {
		a.disrupted = a.disrupted || attempt.restarts
		action := Action{Kind: ActionResize, Pod: p, Sizes: attempt.pod.Containers}
		// A resize that only takes CPU back frees one that the budgets have let through already, so it does not wait for them.
		action.Urgent = a.isUrgent(p, wanted) || (blocked && action.Added()[size.CPU] < 0)
		a.add(action)
		return true
	}
	if attempt.refusal.IsZero() {
		return false
	}
	if !a.replaceHealthy(p, progress, wanted, attempt.refusal) {
		a.behind(p, lasting, attempt.refusal.Then(a.restartHint(p, wanted, attempt.refusal)))
	}
	return true
}

// restartHint tells an owner how to get values that only a new pod can have.
func (a *actor) restartHint(p *decide.Pod, wanted []size.Size, refusal reason.Reason) reason.Reason {
	needsNewPod := slices.Contains([]reason.Code{fit.QoSClass, fit.BestEffort, decide.RuntimeHeap, WouldRestart, InPlaceUnsupported}, refusal.Code)
	for i := range wanted {
		for _, r := range size.Resources {
			if needsNewPod && wanted[i][r] != p.Containers[i].Spec[r] && a.s.Containers[i].Owner[r].InSizing() {
				return reason.New(refusal.Code, "`trimtab set --restart` rolls the pods.")
			}
		}
	}
	return reason.Reason{}
}

// wantedSizes returns what each container of a pod should have now, or nil if that
// is what they have. The reason tells of a part of the size in force that must wait.
func (a *actor) wantedSizes(p *decide.Pod) ([]size.Size, reason.Reason) {
	var (
		wanted []size.Size
		wait   reason.Reason
	)
	for i := range p.Containers {
		for _, r := range size.Resources {
			to, why := a.wantedPair(p, i, r)
			if placed, unplaced := a.toPlace(p, i, r, to); !unplaced.IsZero() {
				to, why = placed, unplaced
			}
			if yielded, owed := a.toYield(p, i, r, to); !owed.IsZero() {
				to, why = yielded, owed
			}
			if held, trap := a.outOfCPUTrap(p, i, r, to); !trap.IsZero() {
				to, why = held, trap
			}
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
	if a.s.Acting() && !a.isUrgent(p, wanted) && a.s.Rollout.Blocks(raisesRequest(p, wanted)) && !a.ownerAsked(p, wanted) && !a.makesAmends(p, wanted) {
		return nil, a.s.Rollout.Reason()
	}
	for i := range wanted {
		for _, r := range size.Resources {
			a.canaryChosen = a.canaryChosen || wanted[i][r].LimitBelow(p.Containers[i].Spec[r])
		}
	}
	return wanted, wait
}

func specs(p *decide.Pod) []size.Size {
	sizes := make([]size.Size, len(p.Containers))
	for i := range sizes {
		sizes[i] = p.Containers[i].Spec
	}
	return sizes
}

func raisesRequest(p *decide.Pod, wanted []size.Size) bool {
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
func (a *actor) ownerAsked(p *decide.Pod, wanted []size.Size) bool {
	for i := range wanted {
		for _, r := range size.Resources {
			if owner := a.s.Containers[i].Owner[r]; wanted[i][r] != p.Containers[i].Spec[r] && (!owner.InSizing() || !owner.Pinned()) {
				return false
			}
		}
	}
	return true
}

// makesAmends reports whether the change frees room for pods that a quota or a node keeps out, or brings back a declared limit.
func (a *actor) makesAmends(p *decide.Pod, wanted []size.Size) bool {
	for i := range wanted {
		for _, r := range size.Resources {
			have, to, declared := p.Containers[i].Spec[r], wanted[i][r], a.s.Containers[i].Admitted[r]
			if p.Outdated {
				declared = p.Containers[i].Declared[r]
			}
			if (to.Below(have) && (a.s.RefusingCap(r) != nil || p.Host.OwedTo[r] != "" || p.NoNodeHas[r])) || (!declared.IsZero() && have.LimitBelow(declared) && !to.LimitBelow(declared)) {
				return true
			}
		}
	}
	return false
}

// isUrgent reports whether the pod lacks what a rescue, a prevention or an undo called for.
func (a *actor) isUrgent(p *decide.Pod, wanted []size.Size) bool {
	for i := range wanted {
		for _, r := range size.Resources {
			have, urgent := p.Containers[i].Spec[r], a.plan.Containers[i].Decisions.Resources[r].Urgent
			if !urgent.IsZero() && have.Below(urgent) && have.Below(wanted[i][r]) && !p.Outdated {
				return true
			}
		}
	}
	return false
}

func (a *actor) wantedPair(p *decide.Pod, container int, r size.Resource) (size.Pair, reason.Reason) {
	c, owner := &p.Containers[container], a.s.Containers[container].Owner[r]
	have, to := c.Spec[r], a.plan.Containers[container].Resources[r].To
	if a.s.Containers[container].Init { // It cannot be resized.
		return have, reason.Reason{}
	}
	back, owed := a.owed(p, container, r)
	if yielded, yields := a.withoutRaise(p, container, r, back); owed || yields {
		return yielded, reason.Reason{}
	}
	// Doublings for a new image that have yet to help are not for the pods of the old one.
	if r == size.Memory && p.OtherImage && a.plan.Containers[container].Decisions.Rescue.Doublings > 0 {
		return have, reason.Reason{}
	}
	if why := a.heldBelowDeclared(p, container, r); !why.IsZero() {
		return have, why
	}
	switch {
	case !c.Present || to == have || to.IsZero():
		return have, reason.Reason{}
	case a.waitsForStartUpSize(p, container, r):
		return size.Pair{Request: to.Request, Limit: have.Limit}, reason.Reason{}
	case owner.InSizing():
	case owner.Pinned() && (p.Unsized || p.Outdated):
		return have, reason.Reason{}
	case !a.s.ResizesRunningPods() && !a.misleadsInPause(container, r, have, to):
		return have, a.notResizedReason(p, container, r)
	}
	// The rollout that a changed template begins shows a moment later.
	if p.Outdated && moment.Within(a.plan.Containers[container].Decisions.Resources[r].DeclaredAt, cacheLag, a.now) {
		return have, reason.New(PodOutdated, "%s comes from the earlier template, so it is left to the rollout.", p.Name)
	}
	// A nudge is taken back only once it has shown its effect.
	if r == size.CPU && to.Limit == have.Limit-1 && cpuMayBeTrapped(p, new(a.w.Progress(p.UID))) {
		return have, reason.Reason{}
	}
	// A resize that the node defers would hide whether a raise of memory has reached the pod's cgroup.
	if r == size.CPU && to.Request > have.Request && a.awaitsProof(p) {
		return have, resizingReason(p)
	}
	if !owner.InSizing() {
		to = a.tiedInPlace(p, container, r, to)
		to = a.keepLimitInPlace(p, container, r, have, to)
	}
	if !to.Below(have) {
		return to, reason.Reason{}
	}
	if why := a.decreaseMustWait(p, container, r, to); !why.IsZero() {
		return to.AtLeast(have), why
	}
	return to, reason.Reason{}
}

// notResizedReason says why a pod lacks the size in force, in a mode that leaves running pods alone.
func (a *actor) notResizedReason(p *decide.Pod, container int, r size.Resource) reason.Reason {
	switch {
	case !a.s.Acting() || p.Containers[container].Spec[r] == a.plan.Containers[container].AtCreation[r]:
		return reason.Reason{}
	case a.s.Mode == v1alpha1.ModeOnCreate:
		return reason.New(AwaitsReplacement, "The mode is OnCreate, so %s keeps its size. The pod that replaces it gets the new one.", p.Name)
	default:
		return a.s.Freeze
	}
}

// yieldsQuota reports whether a decrease only gives back a raise for the sake of pods that a quota refuses, which cannot wait.
func (a *actor) yieldsQuota(container int, r size.Resource, to size.Pair) bool {
	return !to.Below(a.s.Containers[container].Admitted[r]) && a.s.RefusingCap(r) != nil
}

// yieldsLimit reports whether a limit goes back to no less than the declared one, for a quota that refuses pods.
func (a *actor) yieldsLimit(container int, r size.Resource, to size.Pair) bool {
	return !to.LimitBelow(a.s.Containers[container].Admitted[r]) && a.s.RefusingCap(r) != nil
}

// tiedInPlace is the size for a Guaranteed pod whose successor will be Burstable. Its request is its limit, so where
// an autoscaler or a quota needs the request back, a raised limit must come down too.
func (a *actor) tiedInPlace(p *decide.Pod, container int, r size.Resource, to size.Pair) size.Pair {
	c := &a.s.Containers[container]
	if needed := a.s.RefusingCap(r) != nil || (r == size.CPU && a.s.Autoscaler.Tracks(c.Name, r)); !needed || to.Request >= to.Limit || c.Admitted[r].Limit == 0 || !guaranteed(p) {
		return to
	}
	both := min(to.Limit, max(to.Request, c.Admitted[r].Limit, decide.LimitInUse(a.w.Find(c.Name), r)))
	return size.Pair{Request: both, Limit: both}
}

// keepLimitInPlace leaves to the next pod the changes of a limit that a running one does not get.
func (a *actor) keepLimitInPlace(p *decide.Pod, container int, r size.Resource, have, to size.Pair) size.Pair {
	if have.Limit == 0 {
		return size.Pair{Request: to.Request}
	}
	if !to.LimitBelow(have) {
		return to
	}
	nudged := have.Limit-to.Limit <= decide.NudgeRoom && a.w.Progress(p.UID).Raise.Proof != ""
	keeps := r == size.Memory && (nudged || (a.s.Replicas < 2 && !a.yieldsLimit(container, r, to)))
	switch guaranteed := guaranteed(p); {
	case keeps && (guaranteed || (nudged && to.Request == to.Limit)):
		return have
	case keeps || (a.s.Rules.Limits == v1alpha1.LimitsEqualRequests && !guaranteed):
		to.Limit = have.Limit
	}
	return to
}

func guaranteed(p *decide.Pod) bool {
	pod := fit.Pod{Shape: p.Shape, Containers: p.Others[:len(p.Others):len(p.Others)]}
	for i := range p.Containers {
		if p.Containers[i].Present {
			pod.Containers = append(pod.Containers, fit.Container{From: p.Containers[i].Spec})
		}
	}
	return pod.QoS(fit.Before) == corev1.PodQOSGuaranteed
}

// decreaseMustWait says why this pod cannot take a decrease yet, or returns the zero Reason.
func (a *actor) decreaseMustWait(p *decide.Pod, container int, r size.Resource, to size.Pair) reason.Reason {
	have := p.Containers[container].Spec[r]
	usage, sampled := a.s.Reading(p, container, a.now)
	track := &a.plan.Containers[container].Decisions.Resources[r]
	owner := a.s.Containers[container].Owner[r]
	var kill state.Kill
	if past := a.w.Find(a.s.Containers[container].Name); past != nil {
		kill = past.Signs.Kill
	}
	outsideOwnersValues := owner.InSizing() && (owner.Pinned() || to.LimitBelow(have))
	switch {
	case r == size.Memory && to.LimitBelow(have) && sampled && usage[r]*decide.UsageMargin > float64(to.Limit):
		return reason.New(MemoryInUse, "%s holds %s, so a memory limit of %s waits until it holds less or is replaced.", p.Name, r.UsageText(usage[r]), r.Text(to.Limit))
	case outsideOwnersValues:
		return reason.Reason{}
	case r == size.Memory && to.LimitBelow(have) && to.Limit <= kill.Memory.Limit && moment.Within(kill.At, a.s.Rules.Timing.Hold, a.now) && !p.Outdated:
		return reason.New(decide.HeldAfterKill, "%s keeps its memory limit until %s, because %s was killed at a limit of %s.",
			p.Name, reason.Moment(kill.At.Add(a.s.Rules.Timing.Hold)), kill.Pod, r.Text(kill.Memory.Limit))
	case p.Outdated:
		return reason.New(PodOutdated, "%s comes from another template, so it is not made smaller.", p.Name)
	case a.yieldsQuota(container, r, to):
		return reason.Reason{}
	case p.Unscheduled && p.NoNodeHas[r]: // A smaller pod may find a node.
		return reason.Reason{}
	case p.Unscheduled || p.InGrace(a.s, a.now):
		return reason.New(decide.StartupGrace, "%s is not made smaller in the first %s after a start.", p.Name, reason.Span(a.s.Rules.Timing.StartupGrace))
	case !a.s.Rules.DecreaseWindows.Open(a.now):
		return a.s.WindowReason()
	case !sampled || !p.Ready:
		return reason.New(decide.MetricsMissing, "%s is not ready or has no fresh reading, so it is not made smaller.", p.Name)
	case r == size.CPU && a.s.Autoscaler.Tracks(a.s.Containers[container].Name, r) && !to.LimitBelow(a.s.Containers[container].Admitted[r]):
		// The autoscaler is misled until every pod is back, and a limit that is not below the declared one needs no trial.
	case to.LimitBelow(have) && track.AwaitsCanary(a.s.Rules.Timing.UndoWindow, a.now):
		if a.canaryChosen || a.s.HasCanary(container, func(c *decide.PodContainer) bool { return !track.InForce.LimitBelow(c.Spec[r]) }) {
			return reason.New(decide.CanaryRunning, "The lower %s limit is on trial in one pod for %s before the others get it.", r, reason.Span(a.s.Rules.Timing.UndoWindow))
		}
	}
	return reason.Reason{}
}
