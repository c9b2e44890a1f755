package decide

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
	"trimtab.dev/trimtab/internal/state"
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
	// looping is true if it keeps being killed, so that the pod is failing anyway.
	looping  bool
	repeated bool
	// trapped is true if a raise may not have reached the pod's cgroup.
	trapped bool
	// steady is true if some container will be running when the kubelet acts.
	steady bool
}

func (a *actor) distressOf(p *Pod, raise state.Raise) distress {
	d := distress{trapped: p.CgroupTrap && !raise.At.IsZero() && !raise.Proven}
	for i := range p.Containers {
		c := &p.Containers[i]
		young := !c.Running || a.now.Sub(c.StartedAt) < instantDeath
		diesAtOnce := c.killedLately(a.now) && c.Ended.length() < instantDeath && young
		d.steady = d.steady || (c.Running && !diesAtOnce)
		mayAct := (a.s.acting() && a.s.Freeze.IsZero()) || a.s.Containers[i].Owner[size.Memory].inSizing()
		short := c.Actual[size.Memory].LimitBelow(a.plan.Containers[i].Resources[size.Memory].To)
		if !mayAct || !c.killedLately(a.now) || (!short && (!d.trapped || !c.Ended.FinishedAt.After(raise.At))) {
			continue
		}
		d.killed, d.repeated = true, c.Restarts > 1
		d.looping = d.looping || diesAtOnce || (!c.Running && a.now.Sub(c.Ended.FinishedAt) > backingOff)
	}
	return d
}

// rescue gives a killed pod its memory by the gentlest way that works. It reports whether the pod needed that.
func (a *actor) rescue(p *Pod, note *state.PodNote) bool {
	d := a.distressOf(p, note.Raise)
	if !d.killed {
		return d.trapped && d.steady && a.nudge(p, note)
	}
	a.Soon = true
	restartOK := a.s.Rules.Disruption != v1alpha1.DisruptionNever
	resize := a.inPlace(p, note, a.withMemoryInForce(p), restartOK)
	canResize := resize.pod.Changes(size.Memory)
	reliable := !p.CgroupTrap || d.steady
	switch {
	case canResize && reliable:
	case d.trapped && d.steady && a.nudge(p, note):
		return true
	case p.Resize.State == StateInProgress && within(p.ResizedAt, backingOff, a.now):
		a.Resizing++
		a.behind(passing, pendingReason(p))
		return true
	case d.looping || (!canResize && d.repeated):
		refusal := a.replaceFailing(p, note)
		if refusal.IsZero() {
			return true
		}
		a.behind(failing, reason.New(ReplacementBlocked, "%s keeps being killed for memory and should be replaced, but %s", p.Name, refusal))
		if !canResize {
			return true
		}
		a.Behind--
	case canResize:
		a.behind(passing, reason.New(Resizing, "%s gets its memory as soon as it runs again.", p.Name))
		return true
	default:
		a.Soon = false
		return false
	}
	a.add(Action{Kind: ActionResize, Pod: p, Sizes: resize.pod.Containers, Urgent: true})
	return true
}

// withMemoryInForce raises memory alone, so that no other change can hold the rescue back.
func (a *actor) withMemoryInForce(p *Pod) []size.Size {
	sizes := specs(p)
	for i := range sizes {
		if a.s.resizesRunningPods() || a.s.Containers[i].Owner[size.Memory].inSizing() {
			sizes[i][size.Memory] = sizes[i][size.Memory].AtLeast(a.plan.Containers[i].Resources[size.Memory].To)
		}
	}
	return sizes
}

// nudge raises a memory limit by one Mi while the pod runs, which makes the kubelet write the pod's cgroup.
func (a *actor) nudge(p *Pod, note *state.PodNote) bool {
	if within(note.Raise.At, 2*proofTime, a.now) {
		a.Soon = true
		return false
	}
	if !a.s.resizesRunningPods() || p.Resize.State != StateDone {
		return false
	}
	sizes := a.withMemoryInForce(p)
	for i := range sizes {
		memory := &sizes[i][size.Memory]
		if !a.s.Containers[i].Owner[size.Memory].automatic() || memory.Limit == 0 || a.s.Containers[i].RestartsOnResize[size.Memory] {
			continue
		}
		if memory.Request == memory.Limit {
			memory.Request += size.Mi
		}
		memory.Limit += size.Mi
		break
	}
	resize := a.inPlace(p, note, sizes, false)
	if resize.pod.Changes(size.Memory) {
		a.add(Action{Kind: ActionResize, Pod: p, Sizes: resize.pod.Containers, Urgent: true})
	}
	return resize.pod.Changes(size.Memory)
}
