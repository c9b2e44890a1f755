package simnode

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/test/cadvisor"
)

type role int

const (
	regular role = iota
	sidecar
	initStep
)

const (
	reasonOOM  = "OOMKilled"
	exitKilled = 137
)

// container is the kubelet's record of one container.
type container struct {
	name string
	role role
	// allocated is what the node has granted, and actuated what the container's cgroup holds.
	allocated, actuated corev1.ResourceRequirements

	runs      int32
	running   bool
	finished  bool // it will not run again
	startedAt time.Time
	// need is what it asks for, and usage what its cgroups let it have.
	need, usage Usage
	// counters are those of its present run, up to countedAt.
	counters  cadvisor.Counters
	countedAt time.Time
	// hookBegan is when its postStart hook began, if it has one.
	hookBegan time.Time
	// exit ends the latest run, if that is over; previous ends the one before.
	exit, previous *corev1.ContainerStateTerminated
	failures       int
	restartAt      time.Time
	backingOff     bool
}

// pod is the kubelet's record of one pod. It has no client and no clock.
type pod struct {
	object     *corev1.Pod
	containers []*container // in starting order
	admittedAt time.Time
	address    string
	faults     []Fault
	// limit is that of the pod's own cgroup, which holds all its containers; 0 is none.
	limit           Usage
	throttled       float64 // periods in which that limit was reached
	pending, failed *resizeProblem
	eviction        string
	// changed is set when the status may differ from the one last written.
	changed bool
	events  []event
}

type event struct{ kind, reason, message string }

// world is what a pod's step may know beyond the pod.
type world struct {
	now      time.Time
	script   script
	replicas int
	backOff  time.Duration
	// room returns the node's size and what other pods leave free of it.
	room func() (size, free Usage)
}

func admit(object *corev1.Pod, now time.Time) *pod {
	p := &pod{object: object, admittedAt: now, changed: true}
	for _, spec := range object.Spec.InitContainers {
		c := &container{name: spec.Name, role: initStep, allocated: spec.Resources}
		if spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			c.role = sidecar
		}
		p.containers = append(p.containers, c)
	}
	for _, spec := range object.Spec.Containers {
		p.containers = append(p.containers, &container{name: spec.Name, allocated: spec.Resources})
	}
	p.limit = p.allocatedLimit()
	return p
}

// spec returns what the API server holds for the i-th container.
func (p *pod) spec(i int) *corev1.Container {
	inits := p.object.Spec.InitContainers
	if i < len(inits) {
		return &inits[i]
	}
	return &p.object.Spec.Containers[i-len(inits)]
}

func (p *pod) has(fault Fault) bool { return slices.Contains(p.faults, fault) }

func (p *pod) started() bool { return p.containers[0].runs > 0 }

func (p *pod) over() bool {
	return !slices.ContainsFunc(p.containers, func(c *container) bool { return !c.finished })
}

// step advances the pod to the present. An error names a malformed annotation.
func (p *pod) step(w world) error {
	if p.over() {
		return nil
	}
	if p.object.DeletionTimestamp != nil {
		p.finish(w.now, 0, "Completed")
		return nil
	}
	faults, err := w.script.faultsOf(p.object)
	p.setFaults(faults)
	p.allocate(w)
	if !p.started() {
		p.limit = p.allocatedLimit()
		if p.has(Stuck) || p.has(Pulling) || p.has(Mounting) || p.has(PullBackOff) {
			return err
		}
	}
	p.actuate(w.now)
	for i, c := range p.containers {
		if p.inHook(i, w.now) {
			break
		}
		err = errors.Join(err, p.run(c, w))
		if (c.role == initStep && !c.succeeded()) || (c.role == sidecar && !c.running && !p.initialised()) {
			break
		}
	}
	if p.workDone() {
		p.finish(w.now, 0, "Completed")
	}
	return err
}

func (p *pod) setFaults(faults []Fault) {
	if slices.Equal(faults, p.faults) {
		return
	}
	p.faults, p.changed = faults, true
	if p.has(Pulling) {
		p.events = append(p.events, event{corev1.EventTypeNormal, "Pulling", fmt.Sprintf("Pulling image %q", p.spec(0).Image)})
	}
	if p.has(Stuck) {
		p.events = append(p.events, event{corev1.EventTypeWarning, "FailedCreatePodSandBox", "Failed to create pod sandbox: rpc error: code = DeadlineExceeded"})
	}
	if p.has(Mounting) {
		p.events = append(p.events, event{corev1.EventTypeWarning, "FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition"})
	}
}

// run starts a container that is due, and ends it if it fails or is done.
func (p *pod) run(c *container, w world) error {
	if c.finished {
		return nil
	}
	if !c.running {
		if w.now.Before(c.restartAt) {
			if c.failures > 1 && !c.backingOff && w.now.Sub(c.exit.FinishedAt.Time) >= time.Second {
				c.backingOff, p.changed = true, true
			}
			return nil
		}
		p.start(c, w.now)
	}
	age := w.now.Sub(c.startedAt)
	need, needErr := w.script.need(c, Moment{
		Now: w.now, Age: age, Pod: p.object, Container: c.name, Restarts: c.runs - 1, Replicas: max(1, w.replicas),
	})
	c.need = need
	p.confine()
	p.count(c, w.now)
	length, finite, lengthErr := runTime(p.object, c)
	switch {
	case p.outOfMemory(c):
		p.exited(c, w, exitKilled, reasonOOM)
	case p.has(Crashing) && c.role == regular:
		p.exited(c, w, 1, "Error")
	case finite && age >= length:
		p.exited(c, w, 0, "Completed")
	}
	return errors.Join(needErr, lengthErr)
}

func (p *pod) start(c *container, now time.Time) {
	c.runs++
	c.running, c.backingOff, c.startedAt = true, false, now
	if c.runs == 1 && !c.hookBegan.IsZero() {
		c.startedAt = c.hookBegan
	}
	c.previous, c.exit = c.exit, nil
	c.actuated, c.counters, c.countedAt = c.allocated, cadvisor.Counters{}, now
	p.changed = true
}

// exited ends a run and schedules the next: soon after the first failure, then with a doubling back-off.
func (p *pod) exited(c *container, w world, code int32, reason string) {
	p.stop(c, w.now, code, reason)
	policy := p.object.Spec.RestartPolicy
	if c.role != sidecar && (policy == corev1.RestartPolicyNever || (code == 0 && (c.role == initStep || policy == corev1.RestartPolicyOnFailure))) {
		c.finished = true
		return
	}
	const doublings = 5
	if w.now.Sub(c.startedAt) > w.backOff<<(doublings+1) {
		c.failures = 0
	}
	// Times in the API are whole seconds, so two kills need a second between them to be told apart.
	wait := time.Second
	if c.failures > 0 {
		wait = max(wait, w.backOff<<min(c.failures-1, doublings))
	}
	c.failures++
	c.restartAt = w.now.Add(wait)
}

func (p *pod) stop(c *container, now time.Time, code int32, reason string) {
	c.running, c.need, c.usage = false, Usage{}, Usage{}
	c.exit = &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, ContainerID: p.containerID(c),
		StartedAt: stamp(c.startedAt), FinishedAt: stamp(now),
	}
	p.changed = true
}

// finish ends the pod for good.
func (p *pod) finish(now time.Time, code int32, reason string) {
	for _, c := range p.containers {
		if c.running {
			p.stop(c, now, code, reason)
		}
		c.finished, c.backingOff = true, false
	}
	p.pending, p.failed, p.changed = nil, nil, true
}

func (p *pod) evict(now time.Time) {
	p.eviction = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 64Mi. "
	for _, c := range p.containers {
		if request := c.allocated.Requests.Memory(); c.usage.Memory > request.Value() {
			p.eviction += fmt.Sprintf("Container %s was using %dKi, request is %s, has larger consumption of memory. ", c.name, c.usage.Memory>>10, request)
		}
	}
	p.events = append(p.events, event{corev1.EventTypeWarning, "Evicted", p.eviction})
	p.finish(now, exitKilled, "Error")
}

// workDone is true once every regular container has ended for good, or an init container has failed for good.
func (p *pod) workDone() bool {
	done := true
	for _, c := range p.containers {
		if c.role == initStep && c.finished && !c.succeeded() {
			return true
		}
		done = done && (c.role != regular || c.finished)
	}
	return done
}

func (p *pod) initialised() bool { return p.containers[len(p.containers)-1].runs > 0 }

func (c *container) succeeded() bool { return c.finished && c.exit != nil && c.exit.ExitCode == 0 }

func (p *pod) containerID(c *container) string {
	return fmt.Sprintf("sim://%s-%s-%d", p.object.UID, c.name, c.runs)
}

// stamp rounds as the API does, so that a status read back equals the one written.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
