package integration

import (
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func hasMeasuredRuns(count int32) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Runs != nil && s.Status.Runs.Measured == count, "the runs are %+v", s.Status.Runs)
	}
}

func TestJobsWithGeneratedNamesShareOneHistoryAndTheSixthIsSized(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.Jobs = v1alpha1.JobsOnCreate })
	series := v1alpha1.WorkloadReference{APIVersion: "batch/v1", Kind: "Job", Name: "backup-"}
	start := func(length string) {
		job := kit.App(ns, "backup").Requests("2", "1Gi").Uses("200m", "200Mi").Annotate(simnode.RunForAnnotation, length).Job()
		job.Name, job.GenerateName = "", series.Name
		bed.Create(t, job)
	}
	for range 5 {
		start("12s")
	}
	bed.AwaitSizing(t, ns, series.SizingName(), hasMeasuredRuns(5), func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Containers[0].CPU.InForce.Request.MilliValue() < 2000, "nothing has shrunk")
	})
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &batchv1.Job{}, client.InNamespace(ns), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	bed.AwaitSizing(t, ns, series.SizingName(), kit.HasCondition(v1alpha1.ConditionReady, "WorkloadGone"))
	if result := bed.Run(t, "set", "job/backup-", "-n", ns, "--cpu-max", "4"); result.Code != 0 {
		t.Errorf("setting a ceiling between two runs: %+v", result)
	}
	start("1h")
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
	bed.Create(t, kit.App(ns, "web").Replicas(5).Requests("100m", "100Mi").
		Init("migrate").Requests("1", "100Mi").Uses("200m", "50Mi").Annotate(simnode.RunForAnnotation+".migrate", "25s").Deployment())
	bed.AwaitPods(t, ns, "web", 5, kit.Ready)
	next := bed.AwaitPods(t, ns, "web", 5)[0]
	bed.AwaitSizing(t, ns, "deployment-web", func(s *v1alpha1.Sizing) error {
		inits := s.Status.InitContainers
		return kit.Expect(len(inits) == 1 && inits[0].CPU.Reason != "WarmingUp" && inits[0].CPU.InForce.Request.MilliValue() < 1000 && inits[0].CPU.AtCreation.Request == nil, "the init containers are %+v", inits)
	})
	kit.Must(t, bed.Client.Delete(t.Context(), &next))
	kit.Eventually(t, "only the new pod's init container asks for less", func() error {
		var pods corev1.PodList
		kit.Must(t, bed.Client.List(t.Context(), &pods, client.InNamespace(ns)))
		var requests []int64
		for _, pod := range pods.Items {
			requests = append(requests, pod.Spec.InitContainers[0].Resources.Requests.Cpu().MilliValue())
		}
		slices.Sort(requests)
		return kit.Expect(len(requests) == 5 && requests[0] >= 200 && requests[0] <= 300 && requests[1] == 1000, "they ask for %v", requests)
	})
}
