package simnode

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	podresource "k8s.io/component-helpers/resource"
)

// resizeProblem is the content of a resize condition.
type resizeProblem struct {
	reason, message string
	generation      int64
}

// allocate grants all of the spec's changes, or none.
func (p *pod) allocate(w world) {
	wanted := false
	for i, c := range p.containers {
		wanted = wanted || !equality.Semantic.DeepEqual(p.spec(i).Resources, c.allocated)
	}
	if !wanted || p.has(NoResize) {
		p.report(&p.pending, "", "")
		return
	}
	size, free := w.room()
	need := requestsOf(p.object)
	switch {
	case p.has(Infeasible):
		p.report(&p.pending, corev1.PodReasonInfeasible, "In-place resize of containers with swap is not supported.")
	case need.Memory > size.Memory:
		p.report(&p.pending, corev1.PodReasonInfeasible, fmt.Sprintf("Node didn't have enough capacity: memory, requested: %d, capacity: %d", need.Memory, size.Memory))
	case need.MilliCPU > size.MilliCPU:
		p.report(&p.pending, corev1.PodReasonInfeasible, fmt.Sprintf("Node didn't have enough capacity: cpu, requested: %d, capacity: %d", need.MilliCPU, size.MilliCPU))
	case need.MilliCPU > free.MilliCPU:
		p.report(&p.pending, corev1.PodReasonDeferred, shortage("cpu", need.MilliCPU, free.MilliCPU, size.MilliCPU))
	case need.Memory > free.Memory:
		p.report(&p.pending, corev1.PodReasonDeferred, shortage("memory", need.Memory, free.Memory, size.Memory))
	default:
		p.report(&p.pending, "", "")
		for i, c := range p.containers {
			if resources := p.spec(i).Resources; !equality.Semantic.DeepEqual(resources, c.allocated) {
				// The kubelet keys its back-off by the container's resources, so a resize clears it.
				c.allocated, c.failures = resources, 0
				if c.exit != nil {
					c.restartAt = c.exit.FinishedAt.Add(time.Second)
				}
			}
		}
		p.changed = true
	}
}

func shortage(name string, need, free, size int64) string {
	return fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d", name, need, size-free, size)
}

// actuate writes what was granted to the cgroups of running containers.
//
// The pod's own cgroup follows only in a resource that changes for a running container. A container that
// was dead during its resize therefore restarts inside the pod's old limit (kubernetes#138760).
func (p *pod) actuate(now time.Time) {
	for _, c := range p.containers {
		limit := c.allocated.Limits.Memory().Value()
		if c.running && limit > 0 && limit != c.actuated.Limits.Memory().Value() && limit <= c.charged() && !p.restartsToResize(c) {
			if p.failed == nil || p.failed.generation != p.object.Generation {
				p.report(&p.failed, corev1.PodReasonError, fmt.Sprintf(
					"cannot decrease memory limits: attempting to set container %q memory limit (%d) below current usage (%d)", c.name, limit, c.charged()))
			}
			return
		}
	}
	p.report(&p.failed, "", "")
	for _, c := range p.containers {
		if !c.running || (!c.differs(corev1.ResourceCPU) && !c.differs(corev1.ResourceMemory)) {
			continue
		}
		restart := p.restartsToResize(c)
		if restart || c.differs(corev1.ResourceMemory) {
			p.limit.Memory = p.allocatedLimit().Memory
		}
		if restart || c.differs(corev1.ResourceCPU) {
			p.limit.MilliCPU = p.allocatedLimit().MilliCPU
		}
		if restart {
			p.stop(c, now, 0, "Completed")
			p.start(c, now)
		}
		c.actuated, p.changed = c.allocated, true
	}
}

func (c *container) differs(name corev1.ResourceName) bool {
	return !c.allocated.Requests[name].Equal(c.actuated.Requests[name]) || !c.allocated.Limits[name].Equal(c.actuated.Limits[name])
}

func (p *pod) restartsToResize(c *container) bool {
	for i, other := range p.containers {
		for _, policy := range p.spec(i).ResizePolicy {
			if other == c && policy.RestartPolicy == corev1.RestartContainer && c.differs(policy.ResourceName) {
				return true
			}
		}
	}
	return false
}

// report sets a resize condition, or clears it if there is no reason.
func (p *pod) report(slot **resizeProblem, reason, message string) {
	problem := resizeProblem{reason, message, p.object.Generation}
	switch {
	case reason == "" && *slot != nil:
		*slot, p.changed = nil, true
	case reason != "" && (*slot == nil || **slot != problem):
		*slot, p.changed = &problem, true
	}
}

// asAllocated is the pod with the resources that the node has granted.
func (p *pod) asAllocated() *corev1.Pod {
	granted := &corev1.Pod{Spec: corev1.PodSpec{Overhead: p.object.Spec.Overhead, Resources: p.object.Spec.Resources}}
	for i, c := range p.containers {
		spec := corev1.Container{Name: c.name, Resources: c.allocated, RestartPolicy: p.spec(i).RestartPolicy}
		if c.role == regular {
			granted.Spec.Containers = append(granted.Spec.Containers, spec)
		} else {
			granted.Spec.InitContainers = append(granted.Spec.InitContainers, spec)
		}
	}
	return granted
}

func requestsOf(pod *corev1.Pod) Usage {
	return usageOf(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
}

func usageOf(list corev1.ResourceList) Usage {
	return Usage{MilliCPU: list.Cpu().MilliValue(), Memory: list.Memory().Value()}
}
