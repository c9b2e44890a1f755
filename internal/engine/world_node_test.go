package engine_test

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// simPod is a pod, and what only its kubelet knows.
type simPod struct {
	decide.Pod
	// cgroupLimit is the memory limit of the pod's own cgroup; zero for none.
	cgroupLimit int64
	restartAt   []time.Time
	backOff     []time.Duration
	unready     bool
	// fileCache is true if memory fills the limit and kills nothing.
	fileCache bool
}

func (w *world) find(uid string) *simPod {
	for _, p := range w.pods {
		if p.UID == uid {
			return p
		}
	}
	return nil
}

func (w *world) live() []*simPod {
	return slices.DeleteFunc(slices.Clone(w.pods), func(p *simPod) bool { return p.Finished })
}

func (w *world) createPod() {
	w.born++
	name, n := fmt.Sprintf("pod-%d", w.born), len(w.Containers)
	p := &simPod{restartAt: make([]time.Time, n), backOff: make([]time.Duration, n)}
	p.Pod = decide.Pod{
		Name: name, UID: name, CreatedAt: w.now, Generation: 1, Node: w.Constraints.Node, Shape: w.Shape,
		Unsized: w.webhookDown || w.atCreation == nil, Containers: make([]decide.PodContainer, n),
	}
	for i, c := range engine.NewPod(&w.Snapshot, w.now) {
		s := c.To
		if p.Unsized {
			s = c.From
		}
		p.Containers[i], p.restartAt[i] = decide.PodContainer{Present: true, Spec: s, Actual: s, Declared: c.From, Sized: s != c.From}, w.now.Add(time.Second)
	}
	if w.newPodsStick {
		p.CreatingSince = w.now
	}
	p.cgroupLimit = p.memoryLimit()
	w.pods = append(w.pods, p)
}

func (p *simPod) memoryLimit() (total int64) {
	for _, c := range p.Containers {
		if c.Spec[size.Memory].Limit == 0 {
			return 0
		}
		total += c.Spec[size.Memory].Limit
	}
	return total
}

// nextEvent is how long nothing happens.
func (w *world) nextEvent() time.Duration {
	next := max(w.sampledAt.Add(w.Rules.Timing.Interval).Sub(w.now), time.Second)
	if w.work.Soon {
		next = min(next, 5*time.Second)
	}
	if len(w.work.Actions) > 0 || len(w.live()) != w.Replicas {
		return time.Second
	}
	for _, p := range w.live() {
		for i, c := range p.Containers {
			switch {
			case !p.CreatingSince.IsZero() || p.Unscheduled:
			case !c.Running:
				next = min(next, max(p.restartAt[i].Sub(w.now), time.Second))
			case c.StartedAt.Equal(w.now):
				return time.Second
			}
		}
	}
	return next
}

// runNode is the workload's controller, the kubelet and metrics-server at one moment.
func (w *world) runNode() {
	for len(w.live()) < w.Replicas {
		w.createPod()
	}
	if live := w.live(); len(live) > w.Replicas {
		w.pods = live[:w.Replicas]
	}
	sample := w.now.Sub(w.sampledAt).Abs() >= w.Rules.Timing.Interval
	if sample {
		w.sampledAt = w.now
	}
	for _, p := range w.live() {
		p.CgroupTrap = !w.trapFixed && p.memoryLimit() != 0
		w.kill(p)
		w.actuate(p)
		if p.CreatingSince.IsZero() && !p.Unscheduled {
			w.runContainers(p, sample)
		}
	}
}

// kill comes before the kubelet acts, so a container that dies at once is never resized while it runs.
func (w *world) kill(p *simPod) {
	var held float64
	for i := range p.Containers {
		held += w.usage(p, i)[size.Memory]
	}
	beyond := func(used float64, limit int64) bool { return limit != 0 && used > float64(limit) }
	for i := range p.Containers {
		c, used := &p.Containers[i], w.usage(p, i)[size.Memory]
		if c.Running && !c.StartedAt.Equal(w.now) && (beyond(used, c.Actual[size.Memory].Limit) || (beyond(held, p.cgroupLimit) && w.isFullest(p, i))) {
			w.stop(p, i, true)
			held -= used
		}
	}
}

func (w *world) runContainers(p *simPod, sample bool) {
	wasReady := p.Ready
	p.Ready = !p.unready
	for i := range p.Containers {
		c := &p.Containers[i]
		if !c.Running && !p.Finished && !w.now.Before(p.restartAt[i]) {
			if c.Running, c.StartedAt = true, w.now; !c.Ended.FinishedAt.IsZero() {
				c.Restarts++
			}
		}
		p.Ready = p.Ready && c.Running && !c.StartedAt.Equal(w.now)
	}
	if p.Ready {
		p.UnreadyAt = time.Time{}
	} else if wasReady && p.unready {
		p.UnreadyAt = w.now
	}
	whole := !w.metricsDown && !slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return !c.Running || w.now.Sub(c.StartedAt).Abs() < 10*time.Second })
	for i := range p.Containers {
		if c := &p.Containers[i]; !whole {
			c.Sampled = false
		} else if sample {
			c.Sampled, c.Usage, p.SampledAt = true, w.usage(p, i), w.now
		}
	}
}

func (w *world) isFullest(p *simPod, container int) bool {
	for i := range p.Containers {
		if w.usage(p, i)[size.Memory] > w.usage(p, container)[size.Memory] {
			return false
		}
	}
	return true
}

func (w *world) usage(p *simPod, container int) size.Usage {
	c := &p.Containers[container]
	if !c.Running {
		return size.Usage{}
	}
	usage := w.loads[container](w.now.Sub(c.StartedAt).Abs())
	for _, r := range size.Resources {
		if limit := c.Actual[r].Limit; limit != 0 && (r == size.CPU || p.fileCache) {
			usage[r] = min(usage[r], float64(limit))
		}
	}
	return usage
}

// stop ends a container's run. The kubelet restarts it at once the first time, and then backs off.
func (w *world) stop(p *simPod, container int, oomKilled bool) {
	c := &p.Containers[container]
	c.Running, c.Sampled, p.Ready = false, false, false
	c.Ended = decide.Run{StartedAt: c.StartedAt, FinishedAt: w.now, OOMKilled: oomKilled}
	if oomKilled {
		w.kills++
	}
	if w.now.Sub(c.StartedAt) > 10*time.Minute {
		p.backOff[container] = 0
	}
	p.restartAt[container] = w.now.Add(max(p.backOff[container], time.Second))
	p.backOff[container] = min(max(2*p.backOff[container], 10*time.Second), 5*time.Minute)
	p.Finished = w.Batch
}

// evict is the kubelet's eviction of a pod from a node that ran out of memory.
func (w *world) evict(p *simPod) {
	for i := range p.Containers {
		c := &p.Containers[i]
		c.Usage, c.Running, c.Sampled = w.usage(p, i), false, false
	}
	p.Finished, p.Ready, p.EvictedAt = true, false, w.now
}

// actuate makes all of a pod's changes or none. With the trap, the pod's cgroup follows only when a running container's memory changes.
func (w *world) actuate(p *simPod) {
	if p.ResizedAt.Equal(w.now) {
		return
	}
	p.Resize = decide.Resize{}
	for i, c := range p.Containers {
		limit := c.Spec[size.Memory].Limit
		switch {
		case c.Spec == c.Actual || p.Unscheduled:
		case (w.nodeFull || w.cpuFull) && c.Spec[size.CPU].Request > c.Actual[size.CPU].Request,
			w.nodeFull && c.Spec[size.Memory].Request > c.Actual[size.Memory].Request:
			p.Resize = decide.Resize{State: decide.StateDeferred, Message: "Node didn't have enough resource"}
		case w.kubeletFails:
			p.Resize = decide.Resize{State: decide.StateError, Message: "the runtime timed out"}
		case c.Spec[size.Memory].LimitBelow(c.Actual[size.Memory]) && w.usage(p, i)[size.Memory] > float64(limit):
			p.Resize = decide.Resize{State: decide.StateError, Message: "cannot decrease memory limits"}
		}
	}
	if p.Resize.State != decide.StateDone {
		return
	}
	for i := range p.Containers {
		c := &p.Containers[i]
		for _, r := range size.Resources {
			if c.Spec[r] == c.Actual[r] {
				continue
			}
			if r == size.Memory && (c.Running || w.trapFixed || c.StartedAt.IsZero()) {
				p.cgroupLimit = p.memoryLimit()
			}
			if c.Running && w.Containers[i].RestartsOnResize[r] {
				w.stop(p, i, false)
			}
			p.restartAt[i], p.backOff[i] = w.now.Add(time.Second), 0
		}
		c.Actual = c.Spec
	}
}

func (w *world) carryOut(s *decide.Snapshot, action *act.Action) {
	if w.refuse != nil {
		if why, forRoom := w.refuse(action); !why.IsZero() {
			action.Refused(s, w.state, &act.Refusal{Reason: why, ForRoom: forRoom}, w.now)
			return
		}
	}
	p := w.find(action.Pod.UID)
	switch action.Kind {
	case act.ActionResize, act.ActionWithdraw:
		w.admitResize(p, action.Sizes)
		for i := range p.Containers {
			c := &p.Containers[i]
			c.Spec, c.Sized = action.Sizes[i].To, c.Sized || c.Spec != action.Sizes[i].To
		}
		if action.UndoesRaise {
			p.RaisedAt = time.Time{}
		} else if action.RaisesLimit(size.Memory) {
			p.RaisedAt = w.now
		}
		p.Generation++
		p.ResizedAt, p.Unsized, p.Resize = w.now, false, decide.Resize{State: decide.StateInProgress}
	default:
		if w.webhookDown && !w.webhookAnswersDryRuns && action.Kind != act.ActionReplaceStuck { // The dry run of the successor shows that.
			action.Refused(s, w.state, &act.Refusal{Reason: reason.New(act.ReplacementBlocked, "the new pod would not get the size; check the webhook.")}, w.now)
			return
		}
		if w.evictionBlocked {
			action.Refused(s, w.state, &act.Refusal{Reason: reason.New("DisruptionBudget", "the PodDisruptionBudget web allows no disruption.")}, w.now)
			return
		}
		w.pods = slices.DeleteFunc(w.pods, func(other *simPod) bool { return other == p })
	}
	action.Done(s, w.state, p.Generation, w.now)
	w.actions = append(w.actions, *action)
}

// admitResize is the API server's validation of pods/resize.
func (w *world) admitResize(p *simPod, sizes []fit.Container) {
	w.t.Helper()
	var from, to []size.Size
	for i, c := range sizes {
		from, to = append(from, p.Containers[i].Spec), append(to, c.To)
		for _, r := range size.Resources {
			was, is, rule := from[i][r], c.To[r], w.Constraints.LimitRanges.Container[r]
			switch {
			case is.Limit != 0 && is.Request > is.Limit:
				w.fail("%s: the request passes the limit: %s", p.Name, c.To)
			case (was.Limit != 0 && is.Limit == 0) || (was.Request != 0 && is.Request == 0):
				w.fail("%s: a value is removed: %s to %s", p.Name, from[i], c.To)
			case is.Request < rule.Min || (rule.Max != 0 && (is.Limit == 0 || is.Limit > rule.Max)):
				w.fail("%s: the LimitRange refuses %s", p.Name, c.To)
			case r == size.Memory && w.InPlace.NoLowerMemoryLimit && is.LimitBelow(was):
				w.fail("%s: this release cannot lower a memory limit", p.Name)
			}
		}
	}
	if before, after := w.classOf(from), w.classOf(to); w.InPlace.Unsupported || before != after || before == corev1.PodQOSBestEffort {
		w.fail("%s cannot be resized from %s (%s) to %s (%s)", p.Name, from, before, to, after)
	}
}

func (w *world) classOf(sizes []size.Size) corev1.PodQOSClass {
	for _, init := range w.Shape.Inits {
		sizes = append(sizes, init.Size)
	}
	switch {
	case !slices.ContainsFunc(sizes, func(s size.Size) bool { return !s.IsZero() }):
		return corev1.PodQOSBestEffort
	case !slices.ContainsFunc(sizes, func(s size.Size) bool { return !s.Guaranteed() }):
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}
