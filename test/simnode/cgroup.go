package simnode

import podresource "k8s.io/component-helpers/resource"

// allocatedLimit is the limit that the pod's cgroup should have. It has none for a resource in which any container has none.
func (p *pod) allocatedLimit() Usage {
	limit := usageOf(podresource.PodLimits(p.asAllocated(), podresource.PodResourcesOptions{}))
	for _, c := range p.containers {
		if c.allocated.Limits.Cpu().IsZero() {
			limit.MilliCPU = 0
		}
		if c.allocated.Limits.Memory().IsZero() {
			limit.Memory = 0
		}
	}
	return limit
}

// confine turns needs into usage. CPU is throttled at the container's limit and then at the pod's,
// and file cache gives way at the container's memory limit.
func (p *pod) confine() {
	var total int64
	for _, c := range p.containers {
		c.usage = c.need
		limit := usageOf(c.actuated.Limits)
		if limit.MilliCPU > 0 {
			c.usage.MilliCPU = min(c.need.MilliCPU, limit.MilliCPU)
		}
		if limit.Memory > 0 {
			c.usage.ActiveCache = min(c.need.ActiveCache, max(0, limit.Memory-c.need.Memory))
			c.usage.FileCache = min(c.need.FileCache, max(0, limit.Memory-c.need.Memory-c.usage.ActiveCache))
		}
		total += c.usage.MilliCPU
	}
	if p.limit.MilliCPU > 0 && total > p.limit.MilliCPU {
		for _, c := range p.containers {
			c.usage.MilliCPU = c.usage.MilliCPU * p.limit.MilliCPU / total
		}
	}
}

// charged is the cgroup's memory.current, which the kubelet compares a lower limit with.
func (c *container) charged() int64 { return c.usage.Memory + c.usage.ActiveCache + c.usage.FileCache }

// reported is what the metrics API says of a container.
func (c *container) reported() Usage {
	return Usage{MilliCPU: c.usage.MilliCPU, Memory: c.usage.Memory + c.usage.ActiveCache}
}

// outOfMemory checks the container's cgroup, and then the pod's, where the kernel picks the largest.
func (p *pod) outOfMemory(c *container) bool {
	if limit := c.actuated.Limits.Memory().Value(); limit > 0 && c.usage.Memory > limit {
		return true
	}
	var total, largest int64
	for _, other := range p.containers {
		total += other.usage.Memory
		largest = max(largest, other.usage.Memory)
	}
	return p.limit.Memory > 0 && total > p.limit.Memory && c.usage.Memory == largest
}
