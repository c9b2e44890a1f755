package observe

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// refusalLife is how long a failure to create a pod describes the present: controllers retry less and less often.
const refusalLife = 20 * time.Minute

// eventLife is how long an event can be relied on to be kept. The default is an hour, and a pull that lasts longer leaves no trace.
const eventLife = 30 * time.Minute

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

// isSettingUp reports whether an image pull or a volume explains a pod's wait. In doubt it does.
func (o *Observer) isSettingUp(ctx context.Context, pod *corev1.Pod, waited time.Duration) bool {
	events, err := o.events(ctx, pod)
	if err != nil || (len(events) == 0 && waited >= eventLife) {
		return true
	}
	pulls := map[string]int32{}
	for _, event := range events {
		switch event.Reason {
		case "FailedMount", "FailedAttachVolume", "FailedMapVolume", "VolumePermissionChangeInProgress":
			return true
		case "Pulling":
			pulls[event.InvolvedObject.FieldPath] += max(event.Count, 1)
		case "Pulled":
			pulls[event.InvolvedObject.FieldPath] -= max(event.Count, 1)
		}
	}
	for _, unfinished := range pulls {
		if unfinished > 0 {
			return true
		}
	}
	return false
}
