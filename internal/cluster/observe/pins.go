package observe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/cluster/cache"
)

// GoesWithItsNode reports whether a pod belongs to a DaemonSet or is a static one, so that a drain leaves it.
func GoesWithItsNode(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOfNoCopy(pod)
	return static || owner != nil && owner.Kind == "DaemonSet"
}

// Pinned says why a pod keeps its node from being drained, in words that follow its name, or returns "".
func (w *Workload) Pinned(pod *corev1.Pod) string {
	daemon := GoesWithItsNode(pod)
	for _, mark := range cache.DisruptionMarks {
		for _, marks := range []map[string]string{pod.Annotations, pod.Labels} {
			// The cluster autoscaler does not read its mark on a DaemonSet's pods.
			if value, marked := marks[mark.Key]; marked && !says(value, mark.Allows) && (!daemon || mark.Key != cache.SafeToEvict) {
				return "is marked " + mark.Key
			}
		}
	}
	_, owned := controllerOf(pod)
	safe := says(cmp.Or(pod.Annotations[cache.SafeToEvict], pod.Labels[cache.SafeToEvict]), true)
	switch volume := w.localData(pod); {
	case daemon:
		return ""
	case !owned:
		return "has no controller"
	case w.Template != nil && w.Template.Spec.NodeName != "":
		return "names its node in its template"
	case volume != "":
		return "has data in its " + volume
	case !safe && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }):
		return "has a hostPath volume"
	case len(pod.Spec.ResourceClaims) > 0:
		return "claims devices, which are not counted"
	case cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName && pod.Spec.SchedulerName != gkeScheduler:
		return "has a scheduler of its own"
	default:
		return ""
	}
}

// gkeScheduler is the default scheduler with other preferences. GKE gives it to every pod under one of its autoscaling profiles.
const gkeScheduler = "gke.io/optimize-utilization-scheduler"

// NodeMark returns the annotation by which a node must be kept, or "".
func NodeMark(node *corev1.Node) string {
	for _, key := range cache.NodeMarks {
		if value, marked := node.Annotations[key]; marked && !says(value, false) {
			return key
		}
	}
	return ""
}
