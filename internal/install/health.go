package install

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/reason"
)

// component is one of the chart's Deployments.
type component struct {
	label, deployment string
	optional          bool
}

var (
	theOperator = component{label: "operator", deployment: name}
	theConsole  = component{label: "console", deployment: name + "-console", optional: true}
)

func (of component) pods(ctx context.Context, c client.Reader, namespace string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := c.List(ctx, &pods, client.InNamespace(namespace),
		client.MatchingLabels{"app.kubernetes.io/name": name, "app.kubernetes.io/component": of.label})
	return pods.Items, err
}

// AwaitHealthy waits until every replica of the operator, and of the console if there is one, is of the new version and ready.
// It reports what holds them up, whenever that changes.
func (in Installer) AwaitHealthy(ctx context.Context, namespace string, timeout time.Duration) error {
	const unexplained = "it has not passed its readiness probe"
	awaited, obstacle := theOperator, unexplained
	var lookedAt time.Time
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		for _, part := range []component{theOperator, theConsole} {
			ready, found := part.health(ctx, in.Client, namespace)
			if ready {
				continue
			}
			if ctx.Err() != nil { // Time ran out in the middle of this look, so it tells nothing.
				return false, ctx.Err()
			}
			if part != awaited {
				awaited, obstacle = part, unexplained
			}
			if found != "" && found != obstacle {
				obstacle = found
				in.Progress("  %s", obstacle)
			}
			if part == theOperator && time.Since(lookedAt) > time.Minute && in.makeWayForOperator(ctx, namespace) {
				lookedAt = time.Now()
			}
			return false, nil
		}
		return true, nil
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the %s is not ready after %s: %s", awaited.label, reason.Span(timeout), obstacle)
	}
	return err
}

// Obstacle says what keeps the operator from being ready, if its Deployment or its pods tell.
func Obstacle(ctx context.Context, c client.Client, namespace string) string {
	_, obstacle := theOperator.health(ctx, c, namespace)
	return obstacle
}

func (of component) health(ctx context.Context, c client.Reader, namespace string) (ready bool, obstacle string) {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: of.deployment}, &deployment); err != nil {
		return of.optional && apierrors.IsNotFound(err), err.Error()
	}
	wanted, status := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status
	if status.ObservedGeneration >= deployment.Generation && status.UpdatedReplicas == wanted && status.Replicas == wanted && status.AvailableReplicas == wanted {
		return true, ""
	}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return false, condition.Message
		}
	}
	pods, err := of.pods(ctx, c, namespace)
	if err != nil {
		return false, err.Error()
	}
	for i := range pods {
		if obstacle := podObstacle(ctx, c, &pods[i]); obstacle != "" && pods[i].DeletionTimestamp == nil {
			return false, "pod " + pods[i].Name + " " + obstacle
		}
	}
	return false, ""
}

func podObstacle(ctx context.Context, c client.Reader, pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "cannot be scheduled: " + condition.Message
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		waiting, ended := container.State.Waiting, container.LastTerminationState.Terminated
		switch {
		case waiting == nil:
		case waiting.Reason == "ContainerCreating":
			return setUpFailure(ctx, c, pod)
		case strings.Contains(waiting.Reason, "Image"):
			// Between two tries, the kubelet puts a few words before the same cause.
			cause := strings.TrimPrefix(waiting.Message, fmt.Sprintf("Back-off pulling image %q: ErrImagePull: ", container.Image))
			return fmt.Sprintf("cannot get the image %s; --image names another, and the chart value imagePullSecrets gives a login: %s", container.Image, cause)
		case ended != nil:
			log := strings.TrimSpace(ended.Message)
			return fmt.Sprintf("ended with %s, exit code %d: %s", ended.Reason, ended.ExitCode, log[strings.LastIndex(log, "\n")+1:])
		default:
			return fmt.Sprintf("is waiting with %s: %s", waiting.Reason, waiting.Message)
		}
	}
	return ""
}

// setUpFailure exists because a pod's status does not tell of a missing Secret or a broken network. Only its events do.
func setUpFailure(ctx context.Context, c client.Reader, pod *corev1.Pod) string {
	var events corev1.EventList
	if err := c.List(ctx, &events, client.InNamespace(pod.Namespace), client.MatchingFields{"involvedObject.uid": string(pod.UID)}); err != nil {
		return ""
	}
	failures := slices.DeleteFunc(events.Items, func(e corev1.Event) bool { return e.Reason != "FailedMount" && e.Reason != "FailedCreatePodSandBox" })
	if len(failures) == 0 {
		return ""
	}
	return "cannot start: " + slices.MaxFunc(failures, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message
}
