package integration

import (
	"fmt"
	"regexp"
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
	web := kit.App(ns, "web").Replicas(0).Requests("100m", "100Mi").OnNode("sim-1").
		Init("migrate").Requests("1", "100Mi").Uses("20m", "50Mi").Annotate(simnode.RunForAnnotation+".migrate", "1h").Deployment()
	bed.Create(t, web)
	migrate := simnode.Target{Namespace: ns, Container: "migrate"}
	// Under these short waits, pods that are created in different seconds count as different rollouts.
	migrates := func(pod *corev1.Pod) error {
		return kit.Expect(kit.Status(pod, "migrate").State.Running != nil && time.Since(pod.CreationTimestamp.Time) > time.Second, "it has only just started")
	}
	addPod := func() []corev1.Pod {
		bed.Update(t, web, func() { *web.Spec.Replicas++ })
		return bed.AwaitPods(t, ns, "web", int(*web.Spec.Replicas), migrates)
	}
	awaitInit := func(check func(cpu v1alpha1.ResourceStatus) bool) {
		bed.AwaitSizing(t, ns, "deployment-web", func(s *v1alpha1.Sizing) error {
			inits := s.Status.InitContainers
			return kit.Expect(len(inits) == 1 && check(inits[0].CPU), "the init containers are %+v", inits)
		})
	}
	var earlier []corev1.Pod
	for range 4 {
		earlier = addPod()
	}
	// Only the last uses much. Once that shows, their kubelet has reported on all five, and they may end.
	bed.Nodes.SetLoad(migrate, func(at simnode.Moment) simnode.Usage {
		if slices.ContainsFunc(earlier, func(pod corev1.Pod) bool { return pod.UID == at.Pod.UID }) {
			return simnode.Use("20m", "50Mi")
		}
		return simnode.Use("200m", "50Mi")
	})
	pods := addPod()
	awaitInit(func(cpu v1alpha1.ResourceStatus) bool {
		return regexp.MustCompile(`from 1 to 2\d\dm`).MatchString(cpu.Message)
	})
	kit.Must(t, bed.Nodes.Terminate(migrate, 0, "Completed"))
	awaitInit(func(cpu v1alpha1.ResourceStatus) bool {
		return cpu.InForce.Request.MilliValue() < 1000 && cpu.AtCreation.Request == nil
	})

	asks := func(pod *corev1.Pod) int64 { return pod.Spec.InitContainers[0].Resources.Requests.Cpu().MilliValue() }
	kit.Eventually(t, "a new pod's init container asks for less", func() error {
		next := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "web-next", Labels: pods[0].Labels, OwnerReferences: pods[0].OwnerReferences},
			Spec:       *web.Spec.Template.Spec.DeepCopy(),
		}
		kit.Must(t, bed.Client.Create(t.Context(), next, client.DryRunAll))
		return kit.Expect(asks(next) >= 200 && asks(next) <= 300, "it asks for %dm", asks(next))
	})
	bed.AwaitPods(t, ns, "web", 5, kit.Ready, func(pod *corev1.Pod) error { return kit.Expect(asks(pod) == 1000, "it was replaced") })
}
