package act

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// longestLag is more than a pod's status lags behind the pod, on the busiest node.
const longestLag = time.Minute

// proveRaises finds the pods in which a container ran through a change of its own limit,
// which is when the kubelet writes the pod's cgroup too.
func proveRaises(s *decide.Snapshot, w *state.Workload, now time.Time) {
	for i := range s.Pods {
		p := &s.Pods[i]
		if p.ResizedAt.IsZero() && len(w.Pods) == 0 {
			continue
		}
		before := w.Progress(p.UID)
		progress := before
		// The pod's own record survives a crash of the operator, and a resize whose answer was lost.
		if p.RaisedAt.After(moment.Later(progress.Raise.At, progress.Sent.At)) && p.RaisedAt.Sub(now) < moment.Skew {
			progress.Raise = recalledRaise(s, p)
		}
		for _, raise := range []*state.Raise{&progress.Raise, &progress.CPURaise} {
			if made := p.Resize.State == decide.StateDone && p.Generation >= progress.Sent.Generation; made || !raise.SeenAt.IsZero() {
				prove(s, p, raise, now)
			}
		}
		if progress.CPURaise.Proof == state.Proven {
			progress.CPURaise = state.Raise{}
		}
		if progress != before {
			w.SetProgress(progress)
		}
	}
}

func prove(s *decide.Snapshot, p *decide.Pod, raise *state.Raise, now time.Time) {
	if raise.Proof != state.Unproven && raise.Proof != state.Likely {
		return
	}
	firstSeen := raise.SeenAt.IsZero()
	if firstSeen {
		raise.SeenAt = now
	}
	// A kubelet that gets the pod after the raise makes its cgroup from the new size. That the pod had no node when
	// the resize was sent shows nothing, since the cache may lag.
	if p.Unscheduled || (p.WaitedForNode > 0 && p.CreatedAt.Add(p.WaitedForNode).Sub(raise.At) > state.ProofTime) {
		raise.Proof, raise.SeenAt = state.Proven, raise.At
		return
	}
	for i, c := range p.Containers {
		// A witness that ended before the resize was seen may have ended before the kubelet acted, unless it lasted long.
		if lasted := c.Ended.FinishedAt.Sub(raise.At); isWitness(raise, s.Containers[i].Name, c.Ended.StartedAt) &&
			(lasted >= longestLag || (lasted >= state.ProofTime && c.Ended.FinishedAt.After(raise.SeenAt))) {
			// On a full node the kubelet may have deferred the raise until after the kill, which then says nothing about the new limit.
			if raise.Proof = state.Proven; !firstSeen || !raise.NeededRoom {
				raise.SeenAt = moment.Earlier(raise.SeenAt, c.Ended.FinishedAt)
			}
			return
		}
	}
	switch since := now.Sub(raise.At); {
	case !witnessRuns(p, s, raise):
		raise.Proof = state.Unproven
	case since >= longestLag:
		raise.Proof = state.Proven
	case since >= state.ProofTime:
		raise.Proof = state.Likely
	}
}

// recalledRaise is a raise that only the pod remembers. Its witnesses are the raised containers' runs that began before it.
func recalledRaise(s *decide.Snapshot, p *decide.Pod) state.Raise {
	var names []string
	for i, c := range p.Containers {
		for _, started := range []time.Time{c.StartedAt, c.Ended.StartedAt} {
			if !started.IsZero() && started.Before(p.RaisedAt.Truncate(time.Second)) && c.Sized && c.Spec[size.Memory].Limit != c.Declared[size.Memory].Limit {
				names = append(names, runID(s.Containers[i].Name, started))
			}
		}
	}
	return state.Raise{Proof: state.Unproven, At: p.RaisedAt, Witnesses: strings.Join(names, ",")}
}

// cpuMayBeTrapped reports whether a raised CPU limit has yet to be shown in the pod's cgroup. Without a limit on every container it has none.
func cpuMayBeTrapped(p *decide.Pod, progress *state.Progress) bool {
	return p.CPUTrap && progress.CPURaise.Proof == state.Unproven
}

// outOfCPUTrap holds back a higher CPU limit from a container that does not run. The pod's cgroup
// would keep the old one, and on cgroup v1 a container with more than its pod never starts again.
func (a *actor) outOfCPUTrap(p *decide.Pod, container int, r size.Resource, to size.Pair) (size.Pair, reason.Reason) {
	c := &p.Containers[container]
	if r != size.CPU || !p.CPUTrap || p.Unscheduled || !c.Spec[r].LimitBelow(to) || (c.Running && !diesAtOnce(c, a.now)) {
		return to, reason.Reason{}
	}
	return size.Pair{Request: min(to.Request, c.Spec[r].Limit), Limit: c.Spec[r].Limit},
		reason.New(Resizing, "%s gets its higher CPU limit as soon as %s runs.", p.Name, a.s.Containers[container].Name)
}

// cannotStartInCPUTrap reports whether the kernel refuses a container the CPU limit that a resize gave it.
func cannotStartInCPUTrap(p *decide.Pod) bool {
	return !p.ResizedAt.IsZero() && slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return !c.Running && c.Ended.CPULimitRefused })
}

// replaceTrapped replaces a pod that can never start again, unless freeCPU can still mend it. It reports whether the pod is such a one.
func (a *actor) replaceTrapped(p *decide.Pod, progress *state.Progress) bool {
	if !cannotStartInCPUTrap(p) || p.Resize.State != decide.StateDone || (cpuMayBeTrapped(p, progress) && slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Running })) {
		return false
	}
	const cause = "%s cannot start, because it stopped just as its CPU limit was raised and its node kept the old one."
	if refusal := a.replacementRefusal(p, progress); !refusal.IsZero() {
		a.behind(p, failing, reason.New(ReplacementBlocked, cause+" It should be replaced, but %s", p.Name, refusal))
		return true
	}
	a.add(Action{Kind: ActionReplace, Pod: p, Sizes: a.successor(p), Urgent: true, Reason: reason.New(PodReplaced, cause+" So it is replaced.", p.Name)})
	return true
}

// freeCPU gets a raised CPU limit into the pod's cgroup, by adding 1m to the limit of a running container.
// The next resize takes that off again. It reports whether the pod waits for this.
func (a *actor) freeCPU(p *decide.Pod, progress *state.Progress) bool {
	if !cpuMayBeTrapped(p, progress) || p.Resize.State != decide.StateDone {
		return false
	}
	a.Soon = a.Soon || moment.Within(progress.CPURaise.At, longestLag, a.now)
	if witnessRuns(p, a.s, &progress.CPURaise) {
		return false
	}
	for i := range p.Containers {
		if c := &p.Containers[i]; !c.Running || diesAtOnce(c, a.now) || a.s.Containers[i].RestartsOnResize[size.CPU] {
			continue
		}
		nudged := specs(p)
		if nudged[i][size.CPU].Limit++; guaranteed(p) {
			nudged[i][size.CPU].Request++
		}
		if resize := a.inPlace(p, progress, nudged, false); changesLimit(resize.pod.Containers, a.s.Containers[i].Name, size.CPU) {
			a.add(Action{Kind: ActionResize, Pod: p, Sizes: resize.pod.Containers, Urgent: true})
			return true
		}
	}
	a.behind(p, passing, reason.New(Resizing, "%s was not running when its CPU limit was raised, and gets it as soon as it runs again.", p.Name))
	return true
}

// runID names one run of a container. It is compared and never read as a time, since the node's clock wrote it.
func runID(container string, startedAt time.Time) string {
	return container + "@" + strconv.FormatInt(startedAt.Unix(), 10)
}

func isWitness(raise *state.Raise, container string, startedAt time.Time) bool {
	return slices.Contains(strings.Split(raise.Witnesses, ","), runID(container, startedAt))
}

// witnessRuns reports whether a container that was running at a raise still is.
func witnessRuns(p *decide.Pod, s *decide.Snapshot, raise *state.Raise) bool {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Running && isWitness(raise, s.Containers[i].Name, c.StartedAt) {
			return true
		}
	}
	return false
}

// witnesses names the runs of the containers whose limit changes.
func (a *Action) witnesses(s *decide.Snapshot, r size.Resource) string {
	var names []string
	for i := range s.Containers {
		if name, c := s.Containers[i].Name, &a.Pod.Containers[i]; c.Running && changesLimit(a.Sizes, name, r) {
			names = append(names, runID(name, c.StartedAt))
		}
	}
	return strings.Join(names, ",")
}
