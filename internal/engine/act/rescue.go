package act

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	// instantDeath is a run too short to resize the container in.
	instantDeath = 10 * time.Second
	// backingOff is longer than the kubelet takes to restart a container that is not in a loop.
	backingOff = 15 * time.Second
)

// distress is how a pod that lacks its memory is doing.
type distress struct {
	// killed is true if a container was killed under less memory than is in force.
	killed bool
	// looping is true if it dies at once or is backing off, and repeated if it has just been killed, not for the first time.
	looping, repeated bool
	// trapped is true if a raise may not have reached the pod's cgroup.
	trapped bool
}

// diesAtOnce reports whether the container's runs are too short for a resize to find it running.
func diesAtOnce(c *decide.PodContainer, now time.Time) bool {
	return c.KilledLately(now) && c.Ended.Length() < instantDeath && (!c.Running || moment.Within(c.StartedAt, instantDeath, now))
}

func mayBeTrapped(p *decide.Pod, raise state.Raise) bool {
	return p.CgroupTrap && raise.Proof == state.Unproven
}

// awaitsProof reports whether a recent raise of memory may yet be shown to have reached the pod's cgroup.
func (a *actor) awaitsProof(p *decide.Pod) bool {
	raise := a.w.Progress(p.UID).Raise
	return mayBeTrapped(p, raise) && moment.Within(raise.At, 2*state.ProofTime, a.now)
}

// memoryFor is the memory that a killed container should have, and whether it may be given that in place.
func (a *actor) memoryFor(p *decide.Pod, container int) (wanted size.Pair, inPlace bool) {
	if back, owed := a.owed(p, container, size.Memory); owed && (!a.s.Acting() || p.Containers[container].Actual[size.Memory].LimitBelow(back)) {
		return back, true
	}
	return a.plan.Containers[container].Resources[size.Memory].To,
		!a.s.Containers[container].Init && (a.s.ResizesRunningPods() || a.s.Containers[container].Owner[size.Memory].InSizing())
}

func (a *actor) distressOf(p *decide.Pod, raise state.Raise) distress {
	d := distress{trapped: mayBeTrapped(p, raise)}
	for i := range p.Containers {
		c := &p.Containers[i]
		if !c.KilledLately(a.now) {
			continue
		}
		_, owed := a.owed(p, i, size.Memory)
		// A limit that has just been given back may have missed the pod's cgroup, whatever the mode.
		// The kubelet may also have refused to give it back.
		owed = owed || (c.Sized && a.s.Mode != v1alpha1.ModeAuto && c.Actual[size.Memory].LimitBelow(c.Spec[size.Memory]))
		mayAct := (a.s.Acting() && a.s.Freeze.IsZero()) || a.s.Containers[i].Owner[size.Memory].InSizing() || owed || d.trapped
		wanted, _ := a.memoryFor(p, i)
		short := c.Actual[size.Memory].LimitBelow(wanted)
		if short && !mayAct {
			a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityCritical, Reason: reason.New(decide.RescueBlocked,
				"%s was killed at a memory limit of %s, and Trimtab may not change it now. Delete the pod: its successor gets %s.",
				p.Name, size.Memory.Text(c.Actual[size.Memory].Limit), size.Memory.PairText(a.plan.Containers[i].AtCreation[size.Memory]))})
		}
		if !mayAct || (!short && (!d.trapped || !c.Ended.FinishedAt.After(raise.At))) {
			continue
		}
		d.killed = true
		d.repeated = d.repeated || (c.Restarts > 1 && (!p.Ready || moment.Within(c.Ended.FinishedAt, time.Minute, a.now)))
		d.looping = d.looping || diesAtOnce(c, a.now) || (!c.Running && a.now.Sub(c.Ended.FinishedAt) > backingOff)
	}
	return d
}

// noteDown tells of a pod that a kill has left down, whatever is done about it. One that lost its readiness while it ran is down for another cause.
func (a *actor) noteDown(p *decide.Pod) {
	for i := range p.Containers {
		c, past := &p.Containers[i], a.w.Find(a.s.Containers[i].Name)
		if !c.KilledLately(a.now) {
			continue
		}
		if !p.Ready && p.UnreadyAt.IsZero() {
			a.Down = reason.New(decide.OOMKilled, "%s was killed for memory, and is not running again yet.", p.Name)
		}
		// Such kills count for nothing, which does no harm while the rollout soon ends them.
		if past != nil && decide.Abandoned(a.s, p, past, a.now) && (!p.Ready || c.Ended.FinishedAt.After(past.Decisions.Rescue.AbandonedAt)) &&
			!moment.Within(past.Decisions.Rescue.AbandonedAt, a.s.Rules.Timing.StuckAfter, a.now) {
			a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityCritical, Reason: reason.New(decide.RescueBlocked,
				"%s keeps being killed for memory, and runs an earlier image, for which more did not help. Finish the rollout.", p.Name)})
		}
	}
}

// alertOnUnansweredKill is the last resort for a pod that loops while nothing is done for it, and no other alert says why.
func (a *actor) alertOnUnansweredKill() {
	critical := func(alert decide.Alert) bool { return alert.Severity == v1alpha1.SeverityCritical }
	if a.Down.IsZero() || a.Soon || slices.ContainsFunc(a.Alerts, critical) {
		return
	}
	// Once it is open it stays so, whatever other alerts come and go.
	alert := decide.Alert{Severity: v1alpha1.SeverityCritical, Reason: reason.Reason{Code: decide.RescueBlocked}}
	if (a.plan.Changed() || slices.ContainsFunc(a.plan.Alerts, critical)) && !moment.Within(alert.LastSeen(a.w), 2*a.s.Rules.Timing.Interval, a.now) {
		return
	}
	for i := range a.s.Pods {
		p := &a.s.Pods[i]
		if p.Finished || p.Ready || !p.UnreadyAt.IsZero() || a.w.Progress(p.UID).Phase == state.Evicted {
			continue
		}
		for j, c := range p.Containers {
			lastTry := a.lastTry(p, j)
			if c.KilledLately(a.now) && c.Restarts > 1 && c.Ended.FinishedAt.After(lastTry) && !moment.Within(lastTry, a.s.Rules.Timing.StuckAfter, a.now) {
				alert.Reason = reason.New(decide.RescueBlocked,
					"%s keeps being killed %s, and Trimtab has no further step to take. Give it more memory, or delete the pod.", p.Name, decide.KilledAt(c.Actual[size.Memory]))
				a.Alerts = append(a.Alerts, alert)
				return
			}
		}
	}
}

// lastTry is when a container last got a size that may end its kills. Resizes that are refused, and leave it at the limit of its kill, do not count.
func (a *actor) lastTry(p *decide.Pod, container int) time.Time {
	refusal, past := a.w.Progress(p.UID).Resize, a.w.Find(a.s.Containers[container].Name)
	if refusal.Holds(a.now) && past != nil && past.Signs.Kill.Pod == p.Name && past.Signs.Kill.Memory.Limit == p.Containers[container].Spec[size.Memory].Limit {
		return p.CreatedAt
	}
	return moment.Later(p.CreatedAt, p.LastResize(a.now))
}

// noteLoopingRun alerts on a pod that runs to completion and is restarted in place, where more memory reaches only the next pod.
func (a *actor) noteLoopingRun(p *decide.Pod) {
	a.noteDown(p)
	for i := range p.Containers {
		if c, next := &p.Containers[i], a.plan.Containers[i].AtCreation[size.Memory]; c.KilledLately(a.now) && c.Actual[size.Memory].LimitBelow(next) {
			a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityCritical, Reason: reason.New(decide.RescueBlocked,
				"%s was killed at a memory limit of %s, and a Job's pod is never resized or evicted. Delete the pod: its successor gets %s.",
				p.Name, size.Memory.Text(c.Actual[size.Memory].Limit), size.Memory.PairText(next))})
		}
	}
}

// rescue gives a killed pod its memory by the gentlest way that works. It reports whether the pod needed that.
func (a *actor) rescue(p *decide.Pod, progress *state.Progress) bool {
	d := a.distressOf(p, progress.Raise)
	if !d.killed && !d.trapped {
		return false
	}
	steady := func(c *decide.PodContainer) bool { return c.Running && !diesAtOnce(c, a.now) }
	resize, reaches := a.memoryResize(p, progress, d, steady)
	canResize := resize.pod.Changes(size.Memory)
	send := func() { a.add(Action{Kind: ActionResize, Pod: p, Sizes: resize.pod.Containers, Urgent: true}) }
	if !d.killed {
		if canResize && reaches {
			send()
		}
		a.Soon = a.Soon || moment.Within(progress.Raise.At, 2*state.ProofTime, a.now)
		return canResize && reaches
	}
	blocked := func(why reason.Reason) {
		a.behind(p, failing, reason.New(ReplacementBlocked, "%s keeps being killed for memory and should be replaced, but %s", p.Name, why))
	}
	switch {
	case canResize && reaches:
		send()
	case a.awaitsKubelet(p, progress):
		a.Resizing++
		a.behind(p, passing, pendingReason(p))
	case (d.looping || (!canResize && d.repeated)) && a.plan.DryRun != nil && a.w.Creation.DryRun.Code == "" && !a.successorHasMore(p):
		a.behind(p, passing, reason.New(Resizing, "%s is replaced as soon as a dry run shows that its successor is admitted.", p.Name))
	case d.looping || (!canResize && d.repeated):
		refusal := a.replaceFailing(p, progress)
		if refusal.IsZero() {
			break
		}
		// All that is left is to catch the container while it runs.
		if resize, _ = a.memoryResize(p, progress, d, func(c *decide.PodContainer) bool { return c.Running }); resize.pod.Changes(size.Memory) {
			send()
		}
		blocked(refusal)
	case canResize && (&Action{Sizes: resize.pod.Containers}).RaisesLimit(size.Memory):
		a.behind(p, passing, reason.New(Resizing, "%s gets its memory as soon as it runs again.", p.Name))
	default:
		return false
	}
	// The alert stays open while the eviction is asked for again.
	if !p.Ready && moment.Within(progress.Eviction.At, arrivalTime, a.now) {
		blocked(progress.Eviction.Reason())
	}
	a.Soon = true
	return true
}

// awaitsKubelet reports whether a resize that was just sent may yet heal the pod.
func (a *actor) awaitsKubelet(p *decide.Pod, progress *state.Progress) bool {
	if p.Resize.State == decide.StateInProgress {
		return moment.Within(moment.Later(progress.Sent.At, p.ResizedAt), backingOff, a.now)
	}
	return a.awaitsProof(p) && witnessRuns(p, a.s, &progress.Raise)
}

// memoryResize raises memory alone, so that no other change can hold a rescue back. It reports whether
// that reaches the pod's cgroup, which some kubelets write only when a running container's memory changes.
// Where none would, it nudges the limit of one by a Mi.
func (a *actor) memoryResize(p *decide.Pod, progress *state.Progress, d distress, runs func(*decide.PodContainer) bool) (attempt, bool) {
	sizes := specs(p)
	for i := range sizes {
		if back, owed := a.owed(p, i, size.Memory); d.killed && owed {
			back.Limit = cmp.Or(back.Limit, sizes[i][size.Memory].Limit)
			sizes[i][size.Memory], _ = a.toYield(p, i, size.Memory, back)
		}
		if wanted, inPlace := a.memoryFor(p, i); d.killed && inPlace && sizes[i][size.Memory].Limit != 0 {
			sizes[i][size.Memory] = sizes[i][size.Memory].AtLeast(a.asLimit(p, i, wanted))
			if p.Containers[i].Sized { // A killed container gives up only its request.
				sizes[i][size.Memory], _ = a.toYield(p, i, size.Memory, sizes[i][size.Memory])
			}
		}
	}
	restartOK := d.killed && a.s.Rules.Disruption != v1alpha1.DisruptionNever
	reaches := func(resize attempt) bool {
		for i := range p.Containers {
			if runs(&p.Containers[i]) && changesLimit(resize.pod.Containers, a.s.Containers[i].Name, size.Memory) {
				return true
			}
		}
		return !p.CgroupTrap
	}
	plain := a.inPlace(p, progress, sizes, restartOK)
	needsNudge := plain.pod.Changes(size.Memory) || (d.trapped && p.Resize.State == decide.StateDone && !moment.Within(progress.Raise.At, 2*state.ProofTime, a.now))
	if reached := reaches(plain); reached || !needsNudge {
		return plain, reached
	}
	for i := range sizes {
		if !runs(&p.Containers[i]) || !a.mayNudge(i, sizes[i][size.Memory]) {
			continue
		}
		nudged := slices.Clone(sizes)
		memory := &nudged[i][size.Memory]
		if memory.Request == memory.Limit {
			memory.Request += size.Mi
		}
		memory.Limit += size.Mi
		if resize := a.inPlace(p, progress, nudged, restartOK); reaches(resize) {
			return resize, true
		}
	}
	return plain, false
}

// asLimit is for a killed container that should have no limit and cannot lose the one that it has. The node's memory is as good as none.
func (a *actor) asLimit(p *decide.Pod, container int, wanted size.Pair) size.Pair {
	if wanted.Limit == 0 && p.Containers[container].KilledLately(a.now) && !guaranteed(p) {
		wanted.Limit = size.Memory.Floor(min(p.Node[size.Memory], cmp.Or(a.s.Rules.Max[size.Memory], p.Node[size.Memory])))
	}
	return wanted
}

func (a *actor) mayNudge(container int, memory size.Pair) bool {
	c, rules, nudged := &a.s.Containers[container], a.s.Rules, memory.Limit+size.Mi
	return a.s.ResizesRunningPods() && !c.Init && c.Owner[size.Memory].Automatic() && !c.RestartsOnResize[size.Memory] &&
		rules.Limits != v1alpha1.LimitsUnchanged && (rules.Max[size.Memory] == 0 || nudged <= rules.Max[size.Memory]) &&
		memory.Limit != 0 && nudged <= a.plan.Containers[container].Resources[size.Memory].To.Limit+decide.NudgeRoom
}
