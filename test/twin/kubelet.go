package twin

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// kubeletFault is why a workload's kubelets refuse resizes.
type kubeletFault string

const (
	// infeasible is the answer, to a decrease too, under a static CPU or memory manager, or with swap.
	infeasible   kubeletFault = "Infeasible"
	runtimeError kubeletFault = "Error"
)

type kubeletState struct {
	node        *node
	scheduledAt time.Time
	// lacks marks what the scheduler finds too little of.
	lacks  [len(size.Resources)]bool
	resize decide.Resize
	// cgroup is the memory limit of the pod's own cgroup. Zero is none.
	cgroup    int64
	runs      [2]run
	ready     bool
	sampledAt time.Time
	kills     int
	wasReady  bool
	// downAt is its first kill since it was last ready.
	downAt time.Time
}

type run struct {
	running            bool
	startedAt, startAt time.Time
	// found is the size that the process found when it started.
	found    size.Size
	restarts int
	backOff  time.Duration
	ended    decide.Run
	usage    size.Usage
}

// runKubelet kills before it resizes, so a container that dies at once is never resized while it runs.
func (c *cluster) runKubelet(d *deployment, p *pod) {
	if p.scheduledAt.IsZero() && !c.schedule(d, p) {
		return
	}
	c.kill(d, p)
	if p.resize.State != decide.StateDone && c.now.After(p.specAt) {
		c.actuate(d, p)
	}
	ready, measurable := true, c.atCheck()
	for i := range d.containers {
		r := &p.runs[i]
		if !r.running && c.due(r.startAt) {
			if r.running, r.startedAt, r.found = true, c.now, p.actual[i]; r.ended.OOMKilled {
				r.restarts++
			}
			c.touch(d)
		}
		ready = r.running && c.due(r.startedAt.Add(d.containers[i].boot)) && ready
		measurable = measurable && r.running && c.now.Sub(r.startedAt) >= 10*time.Second
	}
	if ready != p.ready {
		if p.ready = ready; ready {
			p.wasReady, p.downAt = true, time.Time{}
		}
		c.touch(d)
	}
	if measurable {
		p.sampledAt = c.now
		for i := range d.containers {
			for r, used := range c.usage(d, p, i) {
				p.runs[i].usage[r] = min(used, float64(p.node.allocatable[r]))
			}
			declared := float64(p.declared[i][size.Memory].Limit)
			d.outgrown = d.outgrown || (declared != 0 && p.runs[i].usage[size.Memory] > 0.9*declared)
		}
	}
}

// podLimit is zero unless every container has a memory limit.
func (app *workload) podLimit(s sizes) int64 {
	if s[0][size.Memory].Limit == 0 || s[len(app.containers)-1][size.Memory].Limit == 0 {
		return 0
	}
	return s.total()[size.Memory].Limit
}

func (c *cluster) usage(d *deployment, p *pod, i int) size.Usage {
	r, own := &p.runs[i], &d.containers[i]
	if !r.running {
		return size.Usage{}
	}
	usage, age := own.demand, c.now.Sub(r.startedAt)
	switch own.nature {
	case jvm:
		usage[size.Memory] = max(usage[size.Memory], 0.8*float64(r.found[size.Memory].Limit))
	case readsRequest:
		usage[size.Memory] = max(usage[size.Memory], 0.8*float64(r.found[size.Memory].Request))
	default:
	}
	switch limit := float64(p.actual[i][size.Memory].Limit); {
	case i != 0 || limit == 0: // Without a limit a leak ends in the node's eviction, which is not modelled.
	case p.set.template.leak == endless:
		usage[size.Memory] = 2 * limit
	case p.set.template.leak == slow:
		usage[size.Memory] += 40 * float64(size.Mi) * age.Minutes()
	}
	if age < own.boot {
		usage[size.Memory] = min(usage[size.Memory], 20*float64(size.Mi))
	}
	if age < time.Minute {
		usage[size.CPU] = max(usage[size.CPU], own.bootCPU)
	}
	if limit := p.actual[i][size.CPU].Limit; limit != 0 {
		usage[size.CPU] = min(usage[size.CPU], float64(limit))
	}
	return usage
}

func (c *cluster) kill(d *deployment, p *pod) {
	var used [2]float64
	for i := range d.containers {
		used[i] = c.usage(d, p, i)[size.Memory]
	}
	beyond := func(used float64, limit int64) bool { return limit != 0 && used > float64(limit) }
	own := [2]bool{beyond(used[0], p.actual[0][size.Memory].Limit), beyond(used[1], p.actual[1][size.Memory].Limit)}
	for i := range d.containers {
		// A container is killed at its own limit before it can fill the pod's.
		if !own[i] && (own[1-i] || !beyond(used[0]+used[1], p.cgroup) || used[i] < used[1-i]) {
			continue
		}
		r := &p.runs[i]
		d.killedNeeding[i] = max(d.killedNeeding[i], used[i])
		if p.downAt.IsZero() {
			p.downAt = c.now
		}
		if c.now.Sub(r.startedAt) > 10*time.Minute {
			r.backOff = 0
		}
		r.running, r.ended, r.startAt = false, decide.Run{StartedAt: r.startedAt, FinishedAt: c.now, OOMKilled: true}, c.now.Add(max(r.backOff, tick))
		r.backOff, used[i] = min(max(2*r.backOff, 10*time.Second), 5*time.Minute), 0
		p.kills++
		d.outgrown = d.outgrown || !p.actual[i][size.Memory].LimitBelow(p.declared[i][size.Memory])
		c.log(d, "%s of %s is killed", d.containers[i].name, p.name)
		c.touch(d)
	}
}

// actuate makes all of a pod's changes or none.
func (c *cluster) actuate(d *deployment, p *pod) {
	if p.resize.State == decide.StateInfeasible {
		return // It is never retried.
	}
	answer := c.answer(d, p)
	if answer == p.resize {
		return
	}
	c.touch(d)
	if answer.State != decide.StateDone {
		if p.resize.State == decide.StateInProgress {
			p.refused(c.now)
		}
		p.resize = answer
		return
	}
	for i := range d.containers {
		r := &p.runs[i]
		// In the trap, the pod's cgroup follows only when the memory of a running container changes.
		if p.spec[i][size.Memory] != p.actual[i][size.Memory] && (r.running || !d.cgroupTrap) {
			p.cgroup = d.podLimit(p.spec)
		}
		if p.spec[i] != p.actual[i] { // The key of the back-off has the resources in it.
			r.startAt, r.backOff = c.now.Add(tick), 0
		}
	}
	p.actual, p.resize = p.spec, answer
}

func (c *cluster) answer(d *deployment, p *pod) decide.Resize {
	lacks := c.lacking(p.node, (*pod).granted, p.spec.total().Requests().Minus(p.actual.total().Requests()))
	switch {
	case p.spec == p.actual:
		return decide.Resize{}
	case d.kubelet == infeasible:
		return decide.Resize{State: decide.StateInfeasible, Message: "resize is infeasible under the static policy"}
	case lacks[size.CPU] || lacks[size.Memory]:
		return decide.Resize{State: decide.StateDeferred, Message: "Node didn't have enough resource"}
	case d.kubelet == runtimeError:
		return decide.Resize{State: decide.StateError, Message: "the runtime timed out"}
	}
	for i := range d.containers {
		if to := p.spec[i][size.Memory]; to.LimitBelow(p.actual[i][size.Memory]) && c.usage(d, p, i)[size.Memory] > float64(to.Limit) {
			return decide.Resize{State: decide.StateError, Message: "cannot decrease memory limits"}
		}
	}
	return decide.Resize{}
}
