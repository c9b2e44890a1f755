package observe

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// refusalLife is how long a failure to create a pod describes the present: controllers retry less and less often.
const refusalLife = 20 * time.Minute

// events asks the API server for an object's events, oldest first. They are too many to cache and rarely needed.
func (o *Observer) events(ctx context.Context, object client.Object) ([]corev1.Event, error) {
	var list corev1.EventList
	err := o.live.List(ctx, &list, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return list.Items, err
}

// failedCreate returns why a workload's controller was last refused a pod, if no pod was created since.
func (o *Observer) failedCreate(ctx context.Context, workload client.Object, now time.Time) string {
	events, _ := o.events(ctx, workload) // Without events the rollout counts as in progress, which holds sizes.
	for _, event := range slices.Backward(events) {
		switch event.Reason {
		case "SuccessfulCreate":
			return ""
		case "FailedCreate":
			if now.Sub(event.LastTimestamp.Time) < refusalLife {
				return event.Message
			}
		}
	}
	return ""
}

// failingSince is since when the kubelet's only word on a pod has been that it cannot make its sandbox or its cgroup, or the zero time.
// Time alone shows nothing: a hook, an image pull or a volume's set-up can be slow and silent. A new pod would not mend a volume.
func (o *Observer) failingSince(ctx context.Context, pod *corev1.Pod, now time.Time) (since time.Time) {
	events, _ := o.events(ctx, pod) // Without events there is no evidence.
	for _, event := range slices.Backward(events) {
		switch event.Reason {
		case "FailedCreatePodSandBox", "FailedCreatePodContainer", "FailedPodSandBoxStatus":
			if since.IsZero() && now.Sub(event.LastTimestamp.Time) >= refusalLife {
				return since
			}
			if first := cmp.Or(event.FirstTimestamp, event.LastTimestamp).Time; since.IsZero() || first.Before(since) {
				since = first
			}
		case "Pulling", "Pulled", "Created", "Started", "FailedMount", "FailedAttachVolume", "FailedMapVolume", "VolumePermissionChangeInProgress":
			return since
		}
	}
	return since
}

// podsRefused returns what the API server told the workload's controller, while the workload lacks the pods that it refused.
func (o *Observer) podsRefused(ctx context.Context, w *Workload, now time.Time) string {
	for i := range len(w.children) + 1 {
		creator := w.Object
		if i > 0 {
			creator = w.children[i-1]
		}
		if refusal := o.refusalOf(ctx, w, creator, now); refusal != "" {
			return refusal
		}
	}
	return ""
}

func (o *Observer) refusalOf(ctx context.Context, w *Workload, creator client.Object, now time.Time) string {
	lacksPods := false
	switch c := creator.(type) {
	case *appsv1.ReplicaSet:
		for _, condition := range c.Status.Conditions {
			if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Reason == "FailedCreate" && c.Status.Replicas < ptr.Deref(c.Spec.Replicas, 1) {
				return condition.Message
			}
		}
	case *batchv1.Job:
		lacksPods = c.Status.Active < wantedPods(c) && c.Status.CompletionTime == nil && len(c.Status.Conditions) == 0 && !ptr.Deref(c.Spec.Suspend, false)
	case *appsv1.StatefulSet, *appsv1.DaemonSet, *corev1.ReplicationController, *unstructured.Unstructured:
		lacksPods = w.LivePods() < w.Replicas()
	}
	if !lacksPods {
		return ""
	}
	return o.failedCreate(ctx, creator, now)
}

// wantedPods is how many pods a Job's controller wants to run now.
func wantedPods(job *batchv1.Job) int32 {
	parallelism := ptr.Deref(job.Spec.Parallelism, 1)
	switch {
	case job.Spec.Completions != nil:
		return min(parallelism, *job.Spec.Completions-job.Status.Succeeded)
	case job.Status.Succeeded > 0: // The first success ends a work queue.
		return 0
	default:
		return parallelism
	}
}
