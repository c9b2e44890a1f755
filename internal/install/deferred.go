package install

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/engine/capacity"
)

// makeWayForOperator takes back Trimtab's resizes that wait for room, if the operator has no node and none of its pods runs.
// Such a resize keeps new pods off its node, and only an operator would withdraw it. Running containers stay as they are.
// It reports whether it had cause to look, which reads every pod.
func (in Installer) makeWayForOperator(ctx context.Context, namespace string) (looked bool) {
	own, err := theOperator.pods(ctx, in.Client, namespace)
	lacksRoom := slices.ContainsFunc(own, func(pod corev1.Pod) bool {
		lacking := capacity.Lacking(&pod.Status)
		return slices.Contains(lacking[:], true)
	})
	runs := slices.ContainsFunc(own, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning })
	if err != nil || !lacksRoom {
		return false
	}
	err = paging.Each(ctx, in.Client, &corev1.PodList{}, func(page *corev1.PodList) error {
		for i := range page.Items {
			pod := &page.Items[i]
			switch {
			case !capacity.IsDeferred(&pod.Status) || pod.Annotations[v1alpha1.AnnotationResizedAt] == "":
			case runs: // It would only send the resize again.
				in.Progress("  a resize of pod %s/%s waits for room, and keeps new pods off %s; the running operator takes it back within 5 minutes", pod.Namespace, pod.Name, pod.Spec.NodeName)
			default:
				if err := in.writer().SubResource("resize").Patch(ctx, capacity.WithoutResize(pod), client.StrategicMergeFrom(pod)); client.IgnoreNotFound(err) != nil {
					return fmt.Errorf("pod %s/%s: %w", pod.Namespace, pod.Name, err)
				}
				in.Progress("  took back a resize of pod %s/%s, which waited for room and kept new pods off %s", pod.Namespace, pod.Name, pod.Spec.NodeName)
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		in.Progress("  could not take back the resizes that may keep the operator off its node: %v", err)
	}
	return true
}
