package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/engine/size"
)

// IsDeferred reports whether a pod's resize waits for room. The scheduler already counts its new size,
// which is more than the node has, so no other pod that asks for that resource gets onto the node.
func IsDeferred(status *corev1.PodStatus) bool {
	return slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodResizePending && c.Reason == corev1.PodReasonDeferred
	})
}

// WithoutResize is a copy of a pod whose spec has the sizes that its containers run with.
func WithoutResize(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name }); i >= 0 && status.Resources != nil {
				lowerTo(&containers[i].Resources, status.Resources)
			}
		}
	}
	return pod
}

// lowerTo takes back only increases. A decrease takes no room, and a value that the status leaves out cannot be removed.
func lowerTo(spec, actual *corev1.ResourceRequirements) {
	lowered, has := size.FromRequirements(*spec), size.FromRequirements(*actual)
	for r, pair := range has {
		if pair.Request != 0 && pair.Request < lowered[r].Request {
			lowered[r].Request = pair.Request
			if pair.Limit != 0 {
				lowered[r].Limit = min(lowered[r].Limit, pair.Limit)
			}
		}
	}
	lowered.WriteTo(spec)
}

// keptOutByDeferrals names a pod with no node that would fit beside what the node's pods really have, or returns "".
func (l *Ledger) keptOutByDeferrals(n *Node) (name string) {
	free := n.Allocatable.Minus(n.Requested)
	for _, pod := range n.Pods {
		if IsDeferred(pod.Status) {
			free = free.Plus(pod.Requests).Minus(NewPod(WithoutResize(pod.Object())).Requests)
		}
	}
	for pod := range l.cluster.Unbound() {
		lacking := Lacking(pod.Status)
		waits := slices.Contains(lacking[:], true) && pod.DeletionTimestamp == nil && ptr.Deref(pod.Spec.Priority, 0) >= 0
		if waits && (name == "" || nameOf(pod) < name) && Holds(free, pod.Requests) && l.cluster.Admits(pod)(n) {
			name = nameOf(pod)
		}
	}
	return name
}
