package act

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	stuckTriesPerHour = 3
	// refusalPause is the wait before an eviction or a withdrawal that was refused is asked for again.
	refusalPause = 30 * time.Second
	// arrivalTime is how long after an eviction a new pod counts as its replacement.
	arrivalTime = 10 * time.Minute
)

// noticeUnsized notes a new pod that the webhook seems to have missed, which stops the replacement of healthy pods.
// It is only a guess, so it never stops a rescue. The dry run before each eviction does, while the webhook really fails.
func noticeUnsized(s *decide.Snapshot, w *state.Workload, now time.Time) {
	replacements := &w.Replacements
	if !moment.Within(replacements.At, arrivalTime, now) || replacements.UnsizedAt.After(replacements.At) {
		return
	}
	for i := range s.Containers {
		past := w.Find(s.Containers[i].Name)
		// The webhook leaves no mark on a pod whose declared size is the one in force.
		if past != nil && slices.ContainsFunc(s.Pods, func(p decide.Pod) bool {
			return p.Unsized && p.CreatedAt.After(replacements.Newest) && p.Containers[i].Present && p.Containers[i].Spec != past.Decisions.InForce() &&
				s.Containers[i].Published.AtCreation != s.Containers[i].Published.Admitted
		}) {
			replacements.UnsizedAt = now
		}
	}
}

// replacementRefusal says why a pod may not be replaced now, as the end of a sentence, or returns the zero Reason.
func (a *actor) replacementRefusal(p *decide.Pod, progress *state.Progress) reason.Reason {
	switch {
	case a.s.Rules.Disruption == v1alpha1.DisruptionNever:
		return reason.New(ReplacementBlocked, "the policy %s has disruption: Never; delete the pod yourself.", a.s.Rules.Name)
	case p.NotReplaceable != "":
		return reason.New(ReplacementBlocked, "%s.", p.NotReplaceable)
	case progress.Eviction.Holds(a.now):
		return reason.New(ReplacementBlocked, "%s", progress.Eviction.Message)
	default:
		return a.successorRefusal(p)
	}
}

// successor takes each container from its size in this pod to the size that a new pod gets.
func (a *actor) successor(p *decide.Pod) []fit.Container {
	return a.podToFit(p, func(i int) size.Size { return a.plan.Containers[i].AtCreation }).Containers
}

// successorHasMore reports whether a new pod would get more memory than a killed container of this one really had.
func (a *actor) successorHasMore(p *decide.Pod) bool {
	for i := range p.Containers {
		c, plan := &p.Containers[i], &a.plan.Containers[i]
		// In the trap a pod's status shows the size in force, and its cgroup has less.
		next := plan.AtCreation[size.Memory]
		if c.KilledLately(a.now) && (c.Actual[size.Memory].LimitBelow(next) || !next.LimitBelow(plan.Resources[size.Memory].To) || a.outlastsKill(p, i, next)) {
			return true
		}
	}
	return false
}

// outlastsKill reports whether a successor would have more than the limit at which the rescue began, where this pod's cgroup may still be.
// That successor is younger than the kill, so it is not replaced for the same cause.
func (a *actor) outlastsKill(p *decide.Pod, container int, next size.Pair) bool {
	past := a.w.Find(a.s.Containers[container].Name)
	if past == nil || !mayBeTrapped(p, a.w.Progress(p.UID).Raise) || !p.CreatedAt.Before(past.Signs.Kill.At) {
		return false
	}
	// A container that sizes itself from memory which its cgroup lacks is better off even at the old limit.
	killedAt := past.Signs.Kill.Memory
	return killedAt.LimitBelow(next) || (!next.LimitBelow(killedAt) && a.mayHaveRead(container, p.Containers[container].Actual[size.Memory], next))
}

func (a *actor) replaceFailing(p *decide.Pod, progress *state.Progress) reason.Reason {
	refusal := a.replacementRefusal(p, progress)
	if refusal.IsZero() && !a.successorHasMore(p) {
		refusal = reason.New(ReplacementBlocked, "its successor would get no more memory.").Then(decide.WhyUnpublished(a.w, a.now))
	}
	if refusal.IsZero() {
		a.add(Action{
			Kind: ActionReplace, Pod: p, Sizes: a.successor(p), Urgent: true,
			Reason: reason.New(OOMLoopReplaced, "%s keeps being killed for memory, and a resize would not reach it, so it is replaced at the new size.", p.Name),
		})
	}
	return refusal
}

// mayDisrupt reports whether the workload can spare a healthy pod: nothing else is missing, unready or changing.
func (a *actor) mayDisrupt(p *decide.Pod) bool {
	if a.disrupted || a.s.Variant.OthersBusy || a.s.Rollout.State != "" || a.w.Replacements.Restarted != "" || p.NotReplaceable != "" ||
		moment.Within(a.w.Replacements.At, a.s.Rules.Timing.Interval, a.now) {
		return false
	}
	ready := 0
	for i := range a.s.Pods {
		other := &a.s.Pods[i]
		if other.Finished {
			continue
		}
		if !other.Ready || other.Resize.State != decide.StateDone || a.w.Progress(other.UID).Phase != state.Settled {
			return false
		}
		ready++
	}
	return ready >= a.s.Replicas && !a.awaitsSuccessor(ready)
}

// awaitsSuccessor reports whether the pod that was last evicted has yet to be made up for.
// It cannot go by Replicas: for a workload that states no number, that is the live count and falls with each eviction.
func (a *actor) awaitsSuccessor(pods int) bool {
	last := &a.w.Replacements
	return pods < last.Pods && moment.Within(last.At, a.s.Rules.Timing.Hold, a.now) &&
		!slices.ContainsFunc(a.s.Pods, func(p decide.Pod) bool { return p.CreatedAt.After(last.Newest) })
}

// replaceHealthy replaces a pod that cannot be resized in place, where the policy allows that. It reports whether it did.
func (a *actor) replaceHealthy(p *decide.Pod, progress *state.Progress, wanted []size.Size, cause reason.Reason) bool {
	// A successor that lacked the size as well would be replaced in its turn, without end.
	if a.s.Rules.Disruption != v1alpha1.DisruptionAllowed || !a.s.ResizesRunningPods() || p.Outdated || a.plan.Withheld ||
		moment.Within(a.w.Replacements.UnsizedAt, a.s.Rules.Timing.RetryAfter, a.now) ||
		p.InGrace(a.s, a.now) || !a.mayDisrupt(p) || !a.replacementRefusal(p, progress).IsZero() {
		return false
	}
	helps, grows := false, false
	for i := range wanted {
		for _, r := range size.Resources {
			have, next := p.Containers[i].Spec[r], a.plan.Containers[i].AtCreation[r]
			if wanted[i][r] != have && next != have && have.Below(next) == have.Below(wanted[i][r]) {
				helps, grows = true, grows || have.Below(next)
			}
		}
	}
	if grows && (a.roomIsScarce() || !a.successorFindsNode(p)) {
		return false
	}
	action := Action{Kind: ActionReplace, Pod: p, Sizes: a.successor(p), Reason: reason.New(PodReplaced, "%s is replaced to get its size. %s", p.Name, cause)}
	if a.s.Replicas < 2 {
		action.Kind, helps = ActionRollingRestart, grows && a.s.Surges
	}
	if helps {
		a.disrupted = true
		a.add(action)
	}
	return helps
}

// replaceStuck evicts a pod whose kubelet keeps failing to set it up. It reports whether it did.
func (a *actor) replaceStuck(p *decide.Pod, progress *state.Progress) bool {
	if p.CreatingSince.IsZero() || a.now.Sub(p.CreatingSince) < a.s.Rules.Timing.StuckAfter ||
		!a.s.Acting() || !a.s.Freeze.IsZero() || a.disrupted || !a.replacementRefusal(p, progress).IsZero() {
		return false
	}
	tries := 0
	for _, at := range a.w.Replacements.Stuck {
		if moment.Within(at, time.Hour, a.now) {
			tries++
		}
	}
	if tries >= stuckTriesPerHour {
		a.behind(p, lasting, reason.New(StuckPodKept, "%s is stuck in ContainerCreating, and %d replacements in an hour have not helped; see its events.", p.Name, tries))
		return true
	}
	a.disrupted = true
	a.add(Action{
		Kind: ActionReplaceStuck, Pod: p, Sizes: a.successor(p), Urgent: true,
		Reason: reason.New(StuckPodReplaced, "%s could not be set up for %s, so it is replaced.", p.Name, reason.Span(a.now.Sub(p.CreatingSince))),
	})
	return true
}
