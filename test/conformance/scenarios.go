package conformance

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"trimtab.dev/trimtab/test/kit"
)

func inPlace(s scenario) {
	pod := s.start(s.app(0, 16).Limits("200m", "128Mi"), kit.Ready, s.node.InCgroup(s.t))
	s.resize(pod, kit.Resources("60m", "96Mi"), kit.Resources("300m", "256Mi"))
	s.await(settled, kit.HasRequests("60m", "96Mi"), kit.HasLimits("300m", "256Mi"), s.node.InCgroup(s.t))
	s.resize(pod, kit.Resources("20m", "48Mi"), kit.Resources("100m", "96Mi"))
	pod = s.await(settled, kit.HasRequests("20m", "48Mi"), kit.HasLimits("100m", "96Mi"), s.node.InCgroup(s.t), kit.NeverRestarted)
	if got := kit.Status(pod, "app").AllocatedResources; got.Cpu().String() != "20m" {
		s.t.Errorf("allocatedResources is %v", got)
	}
}

func infeasible(s scenario) {
	pod := s.start(s.app(0, 0), kit.Ready)
	s.needsKubeletBefore(pod, "1.36", "the API server refuses it")
	s.resize(pod, kit.Resources("1000", "48Mi"), nil)
	s.await(reports(corev1.PodResizePending, corev1.PodReasonInfeasible), kit.HasRequests("10m", "32Mi"))
	s.resize(pod, kit.Resources("10m", "48Mi"), nil)
	s.await(settled, kit.HasRequests("10m", "48Mi"), kit.NeverRestarted)
}

func deferred(s scenario) {
	pod := s.start(s.app(0, 0), kit.Ready)
	overHalf := strconv.FormatInt(s.nodeOf(pod).Status.Allocatable.Memory().Value()*51/100>>20, 10) + "Mi"
	neighbour := s.node.App(s.namespace, "neighbour", 0, 0).Requests("", overHalf).OnNode(pod.Spec.NodeName).Pod()
	s.cluster.Create(s.t, neighbour)
	s.cluster.AwaitPods(s.t, s.namespace, "neighbour", 1, kit.Ready)

	s.resize(pod, kit.Resources("", overHalf), nil)
	s.await(reports(corev1.PodResizePending, corev1.PodReasonDeferred), kit.HasRequests("", "32Mi"))
	kit.Must(s.t, s.cluster.Client.Delete(s.t.Context(), neighbour))
	s.await(settled, kit.HasRequests("", overHalf), kit.NeverRestarted)
	kit.Must(s.t, s.cluster.Client.Delete(s.t.Context(), pod)) // other tests need the room
}

func belowUse(s scenario) {
	pod := s.start(s.app(0, 100).Limits("200m", "256Mi"), kit.Ready)
	s.awaitUsage("the kubelet has measured the pod", func(usage corev1.ResourceList) bool { return usage.Memory().Value() >= 100<<20 })
	s.resize(pod, nil, kit.Resources("300m", "64Mi"))
	s.await(reports(corev1.PodResizeInProgress, corev1.PodReasonError), kit.HasLimits("200m", "256Mi"))
	s.resize(pod, nil, kit.Resources("", "256Mi"))
	s.await(settled, kit.HasLimits("300m", "256Mi"), s.node.InCgroup(s.t), kit.NeverRestarted)
}

func restartContainer(s scenario) {
	pod := s.start(s.app(0, 0).Limits("", "64Mi").Edit(func(c *corev1.Container) {
		c.ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer}}
	}), kit.Ready)
	s.resize(pod, kit.Resources("20m", ""), nil)
	s.await(settled, kit.HasRequests("20m", ""), kit.NeverRestarted)
	s.resize(pod, nil, kit.Resources("", "96Mi"))
	s.await(settled, kit.HasLimits("", "96Mi"), restarted(1), kit.Ready, s.node.InCgroup(s.t))
}

// On cgroup v1 and v2 alike, the kubelet compares a lower limit with all that the cgroup is charged for.
func belowFileCache(s scenario) {
	var pod *corev1.Pod
	// A host may reclaim the cache just before the kubelet looks, and then there is nothing to block the limit.
	s.withNewPodsUntil("kept its limit", func() bool {
		pod = s.start(s.node.AddFileCache(s.app(0, 16), 150).Limits("", "256Mi"), kit.Ready)
		s.awaitUsage("the working set is well below 64Mi", func(usage corev1.ResourceList) bool { return usage.Memory().Value() < 48<<20 })
		s.resize(pod, nil, kit.Resources("", "64Mi"))
		lowered := kit.HasLimits("", "64Mi")
		pod = s.await(func(pod *corev1.Pod) error {
			if lowered(pod) == nil {
				return nil
			}
			return errors.Join(refusedAsBelowUse(pod), kit.HasLimits("", "256Mi")(pod))
		})
		return lowered(pod) != nil
	})
	s.resize(pod, nil, kit.Resources("", "224Mi"))
	s.await(settled, kit.HasLimits("", "224Mi"), s.node.InCgroup(s.t), kit.NeverRestarted)
}

func refusedAsBelowUse(pod *corev1.Pod) error {
	message := kit.Condition(pod, corev1.PodResizeInProgress).Message
	return errors.Join(reports(corev1.PodResizeInProgress, corev1.PodReasonError)(pod),
		kit.Expect(strings.Contains(message, "below current usage"), "the kubelet says %q", message))
}

func throttled(s scenario) {
	s.start(s.app(500, 0).Requests("50m", "32Mi").Limits("50m", ""), kit.Ready)
	s.awaitUsage("the pod uses about its limit of 50m", func(usage corev1.ResourceList) bool {
		return usage.Cpu().MilliValue() >= 45 && usage.Cpu().MilliValue() <= 55
	})
}

func (s scenario) awaitUsage(what string, holds func(corev1.ResourceList) bool) {
	s.t.Helper()
	api := metricsclient.NewForConfigOrDie(s.cluster.Config).PodMetricses(s.namespace)
	kit.Eventually(s.t, what, func() error {
		sample, err := api.Get(s.t.Context(), subject, metav1.GetOptions{})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(sample.Containers, func(c metricsv1beta1.ContainerMetrics) bool { return c.Name == "app" })
		if i < 0 {
			return errors.New("the sample lacks the container")
		}
		usage := sample.Containers[i].Usage
		return kit.Expect(holds(usage), "it uses %s and %s", usage.Cpu(), usage.Memory())
	})
}

func (s scenario) needsKubeletBefore(pod *corev1.Pod, release, otherwise string) {
	s.t.Helper()
	kubelet := s.nodeOf(pod).Status.NodeInfo.KubeletVersion
	if version.MustParseGeneric(kubelet).AtLeast(version.MustParseGeneric(release)) {
		s.t.Skipf("from %s on %s, and this kubelet is %s", release, otherwise, strings.TrimPrefix(kubelet, "v"))
	}
}
