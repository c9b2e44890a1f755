package kit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Pods lists the pods with the label app=NAME that are not being deleted.
func (c *Cluster) Pods(t testing.TB, namespace, app string) []corev1.Pod {
	t.Helper()
	var list corev1.PodList
	Must(t, c.Client.List(t.Context(), &list, client.InNamespace(namespace), client.MatchingLabels{"app": app}))
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// AwaitPods waits until an app has exactly n pods and each passes every check, and returns them.
func (c *Cluster) AwaitPods(t testing.TB, namespace, app string, n int, checks ...func(*corev1.Pod) error) []corev1.Pod {
	t.Helper()
	var pods []corev1.Pod
	Eventually(t, "the pods of "+app+" are as expected", func() error {
		pods = c.Pods(t, namespace, app)
		return CheckPods(pods, n, checks...)
	})
	return pods
}

// AwaitAdmission waits until the webhook gives a new pod resources that pass a check. The webhook answers from
// a cache, so it lags behind what a test reads, and a pod that it missed keeps its size.
func (c *Cluster) AwaitAdmission(t testing.TB, pod *corev1.Pod, check func(app corev1.ResourceRequirements) bool) {
	t.Helper()
	Eventually(t, "a new pod gets its size", func() error {
		admitted := pod.DeepCopy()
		Must(t, c.Client.Create(t.Context(), admitted, client.DryRunAll))
		resources := admitted.Spec.Containers[0].Resources
		return Expect(check(resources), "it gets %v", resources)
	})
}

// RepeatStart deletes those of an app's pods that have run for longer than the grace. A busy machine can miss a start that lasts only seconds.
func (c *Cluster) RepeatStart(t testing.TB, namespace, app string, grace time.Duration) {
	t.Helper()
	for _, pod := range c.Pods(t, namespace, app) {
		if running := Status(&pod, "app").State.Running; running != nil && time.Since(running.StartedAt.Time) > grace {
			Must(t, client.IgnoreNotFound(c.Client.Delete(t.Context(), &pod)))
		}
	}
}

// CheckPods succeeds if there are exactly n pods and each passes every check.
func CheckPods(pods []corev1.Pod, n int, checks ...func(*corev1.Pod) error) error {
	if len(pods) != n {
		return fmt.Errorf("there are %d pods, not %d", len(pods), n)
	}
	for i := range pods {
		for _, check := range checks {
			if err := check(&pods[i]); err != nil {
				return fmt.Errorf("pod %s: %w", pods[i].Name, err)
			}
		}
	}
	return nil
}

// Ready checks that a pod is ready.
func Ready(pod *corev1.Pod) error {
	return Expect(Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue, "not ready: %s", summary(pod))
}

// NeverRestarted checks that no container of a pod has ended.
func NeverRestarted(pod *corev1.Pod) error {
	ended := slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return s.RestartCount > 0 || s.State.Terminated != nil || s.LastTerminationState.Terminated != nil
	})
	return Expect(!ended, "a container has ended: %s", summary(pod))
}

// OtherThan checks that a pod is not an earlier one.
func OtherThan(earlier corev1.Pod) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error { return Expect(pod.UID != earlier.UID, "it is still the same pod") }
}

// HasRequests checks the requests that the kubelet reports for the container "app". An empty string is not checked.
func HasRequests(cpu, memory string) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		return holds("request", Actual(pod, "app").Requests, Resources(cpu, memory))
	}
}

// HasLimits checks the limits that the kubelet reports for the container "app". An empty string is not checked.
func HasLimits(cpu, memory string) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error { return holds("limit", Actual(pod, "app").Limits, Resources(cpu, memory)) }
}

func holds(what string, got, want corev1.ResourceList) error {
	for name, amount := range want {
		if actual := got[name]; !actual.Equal(amount) {
			return fmt.Errorf("the %s %s is %s, not %s", name, what, &actual, &amount)
		}
	}
	return nil
}

// Condition returns a pod's condition, or an empty one.
func Condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// Status returns the status of a container or a sidecar, or an empty one.
func Status(pod *corev1.Pod, container string) corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == container {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

// Actual returns the resources that the kubelet reports for a container.
func Actual(pod *corev1.Pod, container string) *corev1.ResourceRequirements {
	return cmp.Or(Status(pod, container).Resources, &corev1.ResourceRequirements{})
}

// LastExit returns how a container's latest finished run ended, or nil.
func LastExit(pod *corev1.Pod, container string) *corev1.ContainerStateTerminated {
	status := Status(pod, container)
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

// Events lists the events of a namespace that have a reason, or all of them if it is empty.
func (c *Cluster) Events(t testing.TB, namespace, reason string) []corev1.Event {
	t.Helper()
	var list corev1.EventList
	Must(t, c.Client.List(t.Context(), &list, client.InNamespace(namespace)))
	return slices.DeleteFunc(list.Items, func(e corev1.Event) bool { return reason != "" && e.Reason != reason })
}

func (c *Cluster) describePods(ctx context.Context, out *strings.Builder, namespace string) error {
	const most = 20
	var pods corev1.PodList
	if err := c.Client.List(ctx, &pods, client.InNamespace(namespace), client.Limit(most)); err != nil {
		return err
	}
	for i := range pods.Items {
		fmt.Fprintf(out, "pod %s: %s\n", pods.Items[i].Name, summary(&pods.Items[i]))
	}
	// A preemption is no warning, but it is the only trace of where a pod went.
	for _, fields := range []client.MatchingFields{{"type": corev1.EventTypeWarning}, {"reason": "Preempted"}} {
		var events corev1.EventList
		if err := c.Client.List(ctx, &events, client.InNamespace(namespace), fields, client.Limit(most)); err != nil {
			return err
		}
		for _, e := range events.Items {
			fmt.Fprintf(out, "event on %s: %s: %s\n", e.InvolvedObject.Name, e.Reason, e.Message)
		}
	}
	return nil
}

func summary(pod *corev1.Pod) string {
	parts := []string{string(pod.Status.Phase)}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		r, status := c.Resources, Status(pod, c.Name)
		text := fmt.Sprintf("%s cpu %s/%s memory %s/%s, %d restarts", c.Name, r.Requests.Cpu(), r.Limits.Cpu(), r.Requests.Memory(), r.Limits.Memory(), status.RestartCount)
		if status.State.Waiting != nil {
			text += ", " + status.State.Waiting.Reason
		}
		if exit := LastExit(pod, c.Name); exit != nil {
			text += ", last ended " + exit.Reason
		}
		parts = append(parts, text)
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Message != "" {
			parts = append(parts, fmt.Sprintf("%s: %s", condition.Type, condition.Message))
		}
	}
	return strings.Join(parts, "; ")
}
