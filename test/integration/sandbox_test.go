package integration

import (
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestSandboxRunsInitContainersSidecarsAndJobs(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	web := kit.App(ns, "web").Init("migrate").Sidecar("proxy").Deployment()
	job := kit.App(ns, "report").Sidecar("proxy").Job()
	bed.Create(t, web, job)

	pod := &bed.AwaitPods(t, ns, "web", 1, kit.Ready)[0]
	if kit.Status(pod, "migrate").State.Terminated == nil || kit.Status(pod, "proxy").State.Running == nil {
		t.Errorf("the init container must have ended and the sidecar must run: %+v", pod.Status.InitContainerStatuses)
	}
	kit.Eventually(t, "the Job succeeds", func() error {
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(job), job))
		return kit.Expect(job.Status.Succeeded == 1, "status %+v", job.Status)
	})
	kit.Must(t, bed.Client.Delete(t.Context(), web))
	kit.Eventually(t, "the deleted pod is gone", func() error {
		err := bed.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod)
		return kit.Expect(apierrors.IsNotFound(err), "got %v", err)
	})
}

func TestSandboxServesMetricsThatLimitsCapAndFaultsHide(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Create(t,
		kit.App(ns, "busy").Limits("100m", "").Uses("900m", "50Mi").Pod(),
		kit.App(ns, "hidden").Faults(simnode.NoMetrics).Pod())
	bed.AwaitPods(t, ns, "hidden", 1, kit.Ready)
	api := metricsclient.NewForConfigOrDie(bed.Config).PodMetricses(ns)
	awaitUsage := func(cpu, memory string) {
		kit.Eventually(t, "only busy is reported, at "+cpu+" and "+memory, func() error {
			list, err := api.List(t.Context(), metav1.ListOptions{})
			if err != nil {
				return err
			}
			matches := func(m metricsv1beta1.ContainerMetrics) bool {
				return m.Usage.Cpu().String() == cpu && m.Usage.Memory().String() == memory
			}
			return kit.Expect(len(list.Items) == 1 && matches(list.Items[0].Containers[0]), "got %v", list.Items)
		})
	}
	awaitUsage("100m", "50Mi")
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns, Pod: "busy"}, simnode.Use("30m", "70Mi"))
	awaitUsage("30m", "70Mi")

	bed.Nodes.SetMetricsDown(ns, true)
	if _, err := api.List(t.Context(), metav1.ListOptions{}); !apierrors.IsServiceUnavailable(err) {
		t.Errorf("with metrics down, got %v", err)
	}
}

func TestSandboxFeedsTheRealHPA(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Nodes.SetLoad(simnode.Target{Namespace: ns, Workload: "web"}, func(at simnode.Moment) simnode.Usage {
		return simnode.Usage{MilliCPU: 150 / int64(at.Replicas), Memory: 10 << 20}
	})
	bed.Create(t, kit.App(ns, "web").Requests("100m", "").Deployment(), &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "web"},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{ // the default target is 80% of the CPU request
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
			MaxReplicas:    10,
		},
	})
	bed.AwaitPods(t, ns, "web", 2, kit.Ready)
}

func TestSandboxFaultsComeAndGo(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	target := simnode.Target{Namespace: ns, Workload: "web"}
	bed.Create(t, kit.App(ns, "web").Requests("", "10Mi").Uses("1m", "50Mi").Faults(simnode.Stuck).OnNode(privateNode(t, "1", "1Gi")).Pod())
	bed.AwaitPods(t, ns, "web", 1, func(pod *corev1.Pod) error {
		waiting := kit.Status(pod, "app").State.Waiting
		return kit.Expect(waiting != nil && waiting.Reason == "ContainerCreating", "waiting: %v", waiting)
	})
	bed.Nodes.SetFaults(target, simnode.Unready)
	bed.AwaitPods(t, ns, "web", 1, func(pod *corev1.Pod) error {
		return kit.Expect(pod.Status.Phase == corev1.PodRunning && kit.Ready(pod) != nil, "not running and unready")
	})
	bed.Nodes.SetFaults(target)
	bed.AwaitPods(t, ns, "web", 1, kit.Ready)
	kit.Must(t, bed.Nodes.Evict(target))
	bed.AwaitPods(t, ns, "web", 1, func(pod *corev1.Pod) error {
		s := pod.Status
		return kit.Expect(s.Phase == corev1.PodFailed && s.Reason == "Evicted" && strings.Contains(s.Message, "Container app was using 51200Ki"), "status %v", s)
	})
}

func TestSandboxEnforcesRBAC(t *testing.T) {
	t.Parallel()
	err := bed.As(t, "stranger").Client.List(t.Context(), &corev1.PodList{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("a user with no role listed pods: %v", err)
	}
}
