package kit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"
)

// Cgroup is what holds a container or a pod. A limit of 0 is none.
type Cgroup struct {
	Version     int
	CPULimit    int64 // millicores
	MemoryLimit int64 // bytes
}

// LimitsPod checks that a pod's own cgroup has the limits that its spec calls for: the containers' total,
// or none for a resource in which any container has none.
func (g Cgroup) LimitsPod(pod *corev1.Pod) error {
	total := podresource.PodLimits(pod, podresource.PodResourcesOptions{})
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for name := range total {
			if _, limited := c.Resources.Limits[name]; !limited {
				delete(total, name)
			}
		}
	}
	return Expect(g.CPULimit == total.Cpu().MilliValue() && g.MemoryLimit == total.Memory().Value(),
		"the pod's cgroup holds %+v, but the spec calls for limits of %s and %s", g, total.Cpu(), total.Memory())
}
