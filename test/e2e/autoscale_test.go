//go:build e2e

package e2e

import (
	"errors"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func TestLoadScalesAManagedWorkloadUpAndBackAtAnUnchangedRequest(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	bed.Create(t, &v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-web"},
		Spec: v1alpha1.SizingSpec{
			Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
			Autoscale: &v1alpha1.Autoscale{Enabled: true, MaxReplicas: new(int32(3)), Behavior: &autoscalingv2.HorizontalPodAutoscalerBehavior{
				ScaleDown: &autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(10))},
			}},
		},
	})
	bed.Create(t, bed.App(ns, "web").Requests("40m", "256Mi").Deployment())

	// Every look at the pods, from the first to the last, also checks their request.
	await := func(n int, checks ...func(*corev1.Pod) error) (pods []corev1.Pod) {
		t.Helper()
		start := time.Now()
		kit.Eventually(t, "the pods are as expected", func() error {
			pods = bed.Pods(t, ns, "web")
			for _, pod := range pods {
				if request := pod.Spec.Containers[0].Resources.Requests.Cpu(); request.MilliValue() != 40 {
					t.Fatalf("the tracked request of %s moved to %s", pod.Name, request)
				}
			}
			return kit.CheckPods(pods, n, append(checks, kit.Ready, kit.HasRequests("40m", ""))...)
		})
		t.Logf("%d pods after %s", n, time.Since(start).Round(time.Second))
		return pods
	}
	// Memory shrinks, so sizing is at work, and would move CPU too if it could.
	first := await(1, requestsBetween(kit.Resources("", "32Mi"), kit.Resources("", "64Mi")))

	bed.Use(t, &first[0], 120, 0)
	await(3)
	bed.AwaitSizing(t, ns, "deployment-web", func(s *v1alpha1.Sizing) error {
		cpu := s.Status.Containers[0].CPU
		return errors.Join(kit.Expect(cpu.Reason == "TrackedByAutoscaler", "CPU stays for %s", cpu.Reason),
			kit.Expect(s.Status.Autoscale != nil && s.Status.Autoscale.Replicas == 3, "the status has %+v", s.Status.Autoscale))
	})

	bed.Use(t, &first[0], 0, 0)
	await(1, kit.NeverRestarted, bed.InCgroup(t))
}
