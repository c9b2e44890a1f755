package integration

import (
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestJobsWithGeneratedNamesShareOneHistoryAndTheSixthIsSized(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.Jobs = v1alpha1.JobsOnCreate })
	series := v1alpha1.WorkloadReference{APIVersion: "batch/v1", Kind: "Job", Name: "backup-"}
	start := func() {
		job := kit.App(ns, "backup").Requests("2", "1Gi").Uses("200m", "200Mi").Annotate(simnode.RunForAnnotation, "1h").Job()
		job.Name, job.GenerateName = "", series.Name
		bed.Create(t, job)
	}
	for n := range int32(5) {
		start()
		bed.FinishRun(t, ns, series.SizingName(), n+1)
	}
	bed.AwaitSizing(t, ns, series.SizingName(), func(s *v1alpha1.Sizing) error {
		cpu := s.Status.Containers[0].CPU
		return kit.Expect(cpu.InForce.Request.MilliValue() < 2000 && cpu.AtCreation.Request == nil, "new pods have not shrunk")
	})
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &batchv1.Job{}, client.InNamespace(ns), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	bed.AwaitSizing(t, ns, series.SizingName(), kit.HasCondition(v1alpha1.ConditionReady, "WorkloadGone"))
	if result := bed.Run(t, "set", "job/backup-", "-n", ns, "--cpu-max", "4"); result.Code != 0 {
		t.Errorf("setting a ceiling between two runs: %+v", result)
	}
	start()
	bed.AwaitPods(t, ns, "backup", 1, kit.HasRequests("220m", "250Mi"), func(pod *corev1.Pod) error { return kit.Expect(pod.Generation == 1, "it was resized") })
	explains(t, ns, "job/backup-", "5 of the last 6 runs measured")
	var sizings v1alpha1.SizingList
	if kit.Must(t, bed.Client.List(t.Context(), &sizings, client.InNamespace(ns))); len(sizings.Items) != 1 {
		t.Errorf("six Jobs have %d Sizings", len(sizings.Items))
	}
}

func TestASizingForOneJobKeepsItOutOfItsSeries(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	own := v1alpha1.WorkloadReference{APIVersion: "batch/v1", Kind: "Job", Name: "report-2"}
	bed.Create(t, &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: own.SizingName()}, Spec: v1alpha1.SizingSpec{Workload: own, Mode: v1alpha1.ModeOnCreate}})
	bed.AwaitSizing(t, ns, own.SizingName(), kit.HasCondition(v1alpha1.ConditionReady, "WorkloadGone"))
	for n := range 3 {
		bed.Create(t, kit.App(ns, fmt.Sprint("report-", n)).Annotate(simnode.RunForAnnotation, "1h").Job())
	}
	own.Name = "report-"
	for name, pods := range map[string]int32{"job-report-2": 1, own.SizingName(): 2} {
		bed.AwaitSizing(t, ns, name, func(s *v1alpha1.Sizing) error {
			return kit.Expect(s.Status.Pods == pods, "it has %d pods", s.Status.Pods)
		})
	}
}

func TestAnInitContainerIsMeasuredThroughTheKubelet(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	web := kit.App(ns, "web").Requests("100m", "100Mi").
		Init("migrate").Requests("1", "100Mi").Uses("200m", "50Mi").Annotate(simnode.RunForAnnotation+".migrate", "25s").Deployment()
	bed.Create(t, web)
	// A run can end with no reading, so pods are added until five have been measured. Each starts in a second of its own, as a rollout of its own.
	var requests []int64
	kit.Eventually(t, "a new pod's init container asks for less", func() error {
		pods, starting := bed.Pods(t, ns, "web"), 0
		slices.SortFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		requests = nil
		for _, pod := range pods {
			if requests = append(requests, pod.Spec.InitContainers[0].Resources.Requests.Cpu().MilliValue()); kit.Ready(&pod) != nil {
				starting++
			}
		}
		if len(pods) > 0 && requests[len(pods)-1] < 1000 {
			return nil
		}
		if len(pods) == int(*web.Spec.Replicas) && starting < 5 && time.Since(pods[len(pods)-1].CreationTimestamp.Time) > time.Second {
			bed.Update(t, web, func() { *web.Spec.Replicas++ })
		}
		return fmt.Errorf("they ask for %v", requests)
	})
	if last := len(requests) - 1; last < 5 || requests[last] < 200 || requests[last] > 300 || slices.Min(requests[:last]) != 1000 {
		t.Errorf("the pods' init containers ask for %v", requests)
	}
}
