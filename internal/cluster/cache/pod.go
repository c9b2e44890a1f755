package cache

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// FoldedPod is a pod as the cache holds it, in a fifth of the room. Without their node and their times,
// the pods of a workload have equal specs and mostly equal statuses, so they share one of each.
type FoldedPod struct {
	foldedMeta
	// Spec names no node, and Status has no times.
	Spec   *corev1.PodSpec
	Status *corev1.PodStatus
	Node   string
	// seconds has the times, in the order of eachTime. The API has no finer ones.
	seconds []int64
}

// DeepCopyObject returns a copy of the unfolded pod.
func (p *FoldedPod) DeepCopyObject() runtime.Object { return p.unfold().DeepCopyObject() }

func (t trimmer) foldPod(pod *corev1.Pod) *FoldedPod {
	spec, status, seconds := pod.Spec, pod.Status, make([]int64, 0, 16)
	spec.NodeName = ""
	eachTime(&status, func(at *metav1.Time) { seconds, *at = append(seconds, at.Unix()), metav1.Time{} })
	return &FoldedPod{
		foldedMeta: foldedMeta{pod.ObjectMeta}, Spec: shareMessage(&t.shared.specs, &spec), Status: shareMessage(&t.shared.statuses, &status),
		Node: pod.Spec.NodeName, seconds: slices.Clone(seconds),
	}
}

func (p *FoldedPod) unfold() client.Object {
	pod, seconds := &corev1.Pod{ObjectMeta: p.ObjectMeta, Spec: *p.Spec, Status: *p.Status}, p.seconds
	pod.Spec.NodeName = p.Node
	eachTime(&pod.Status, func(at *metav1.Time) {
		if own := time.Unix(seconds[0], 0); !own.IsZero() {
			at.Time = own
		}
		seconds = seconds[1:]
	})
	return pod
}

// eachTime lets visit change every time in a status. It first copies the parts that hold one, which others may share.
func eachTime(status *corev1.PodStatus, visit func(*metav1.Time)) {
	if status.StartTime != nil {
		status.StartTime = new(*status.StartTime)
		visit(status.StartTime)
	}
	status.Conditions = slices.Clone(status.Conditions)
	for i := range status.Conditions {
		visit(&status.Conditions[i].LastTransitionTime)
	}
	for _, list := range [...]*[]corev1.ContainerStatus{&status.InitContainerStatuses, &status.ContainerStatuses} {
		*list = slices.Clone(*list)
		for i := range *list {
			for _, state := range [...]*corev1.ContainerState{&(*list)[i].State, &(*list)[i].LastTerminationState} {
				if state.Running != nil {
					state.Running = new(*state.Running)
					visit(&state.Running.StartedAt)
				}
				if state.Terminated != nil {
					state.Terminated = new(*state.Terminated)
					visit(&state.Terminated.StartedAt)
					visit(&state.Terminated.FinishedAt)
				}
			}
		}
	}
}
