package install

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func operatorPods(ctx context.Context, c client.Reader, namespace string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := c.List(ctx, &pods, client.InNamespace(namespace),
		client.MatchingLabels{"app.kubernetes.io/name": name, "app.kubernetes.io/component": "operator"})
	return pods.Items, err
}

// AwaitHealthy waits until every replica of the operator is of the new version and ready.
// It reports what holds the operator up, whenever that changes.
func (in Installer) AwaitHealthy(ctx context.Context, namespace string, timeout time.Duration) error {
	obstacle := "it has not passed its readiness probe"
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		ready, found := in.health(ctx, namespace)
		if found != "" && found != obstacle && ctx.Err() == nil {
			obstacle = found
			in.Progress("  %s", obstacle)
		}
		return ready, nil
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the operator is not ready after %s: %s", timeout, obstacle)
	}
	return err
}

// Obstacle says what keeps the operator from being ready, if its Deployment or its pods tell.
func Obstacle(ctx context.Context, c client.Client, namespace string) string {
	_, obstacle := Installer{Client: c}.health(ctx, namespace)
	return obstacle
}

func (in Installer) health(ctx context.Context, namespace string) (ready bool, obstacle string) {
	var operator appsv1.Deployment
	if err := in.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &operator); err != nil {
		return false, err.Error()
	}
	wanted, status := ptr.Deref(operator.Spec.Replicas, 1), operator.Status
	if status.ObservedGeneration >= operator.Generation && status.UpdatedReplicas == wanted && status.Replicas == wanted && status.AvailableReplicas == wanted {
		return true, ""
	}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return false, condition.Message
		}
	}
	pods, err := operatorPods(ctx, in.Client, namespace)
	if err != nil {
		return false, err.Error()
	}
	for i := range pods {
		if obstacle := podObstacle(&pods[i]); obstacle != "" && pods[i].DeletionTimestamp == nil {
			return false, "pod " + pods[i].Name + " " + obstacle
		}
	}
	return false, ""
}

func podObstacle(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "cannot be scheduled: " + condition.Message
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		waiting, ended := container.State.Waiting, container.LastTerminationState.Terminated
		switch {
		case waiting == nil || waiting.Reason == "ContainerCreating":
		case strings.Contains(waiting.Reason, "Image"):
			return fmt.Sprintf("cannot get the image %s; --image names another", container.Image)
		case ended != nil:
			log := strings.TrimSpace(ended.Message)
			return fmt.Sprintf("ended with %s, exit code %d: %s", ended.Reason, ended.ExitCode, log[strings.LastIndex(log, "\n")+1:])
		default:
			return fmt.Sprintf("is waiting with %s: %s", waiting.Reason, waiting.Message)
		}
	}
	return ""
}
