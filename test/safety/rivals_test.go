package safety

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// Promise 4: nothing fights.

func resize(ctx context.Context, pod *corev1.Pod, to corev1.ResourceRequirements, manager string) error {
	resized := pod.DeepCopy()
	resized.Spec.Containers[0].Resources = to
	return bed.Client.SubResource("resize").Patch(ctx, resized, client.StrategicMergeFrom(pod), client.FieldOwner(manager))
}

func resume(t *testing.T, ns, sizing string) {
	t.Helper()
	setSpec(t, ns, sizing, fmt.Sprintf(`{"resumedAt": %q}`, time.Now().UTC().Format(time.RFC3339)))
}

// awaitGivingWay fails as soon as a fight has had more rounds than it may.
func awaitGivingWay(t *testing.T, ns string, rounds *atomic.Int32) v1alpha1.JournalEntry {
	t.Helper()
	const most = 5 // Three, and any that were under way.
	short := func() error { return kit.Expect(rounds.Load() <= most, "the fight has had %d rounds", rounds.Load()) }
	kit.Eventually(t, "Trimtab gives way", func() error {
		kit.Must(t, short())
		return kit.Expect(len(bed.Entries(t, ns, "GaveWay")) > 0, "it has not after %d rounds", rounds.Load())
	})
	kit.Consistently(t, 2*severalChecks, "the fight is over", short)
	bed.AwaitPods(t, ns, "db", 1, kit.Ready, kit.HasRequests("1", "1Gi"))
	warnings := bed.Entries(t, ns, "GaveWay")
	if len(warnings) != 1 || warnings[0].Severity != v1alpha1.SeverityWarning || rounds.Load() < 3 {
		t.Fatalf("want one warning after three rounds, got %d rounds and %+v", rounds.Load(), warnings)
	}
	return warnings[0]
}

func TestAnOperatorThatResizesItsPodBackHasItsWayUntilAResume(t *testing.T) {
	ns, _ := start(t)
	var rounds atomic.Int32
	var answered int64
	stop := onEachPod(t, ns, "db", func(ctx context.Context, pod *corev1.Pod) {
		if pod.Spec.Containers[0].Resources.Requests.Cpu().String() != "1" && pod.Generation > answered &&
			resize(ctx, pod, corev1.ResourceRequirements{Requests: kit.Resources("1", "1Gi")}, "db-operator") == nil {
			answered = pod.Generation
			rounds.Add(1)
		}
	})
	bed.Create(t, idle(ns, "db").StatefulSet())
	kit.Must(t, says(awaitGivingWay(t, ns, &rounds).Message, "db-operator", "trimtab resume"))

	stop()
	before := bed.Pods(t, ns, "db")
	resume(t, ns, "statefulset-db")
	bed.AwaitPods(t, ns, "db", 1, shrunk, among(before))
	bed.AwaitSizing(t, ns, "statefulset-db", healthy)
}

func TestAnOperatorThatDeletesSizedPodsHasItsWay(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]func(*kit.Workload) client.Object{
		"Deployment":  func(w *kit.Workload) client.Object { return w.Deployment() },
		"StatefulSet": func(w *kit.Workload) client.Object { return w.StatefulSet() },
	} {
		t.Run(name, func(t *testing.T) {
			// A round counts only if the operator sees the pod within these waits, also on a busy machine.
			ns, _ := start(t, func(spec *v1alpha1.SizingPolicySpec) {
				spec.Timing.StartupGrace, spec.Timing.Interval = seconds(10), seconds(5)
			})
			var rounds atomic.Int32
			var deleted corev1.Pod
			onEachPod(t, ns, "db", func(ctx context.Context, pod *corev1.Pod) {
				// It looks at a pod once that has been ready for a moment, as one does that waits for its database.
				if pod.Spec.Containers[0].Resources.Requests.Cpu().String() == "1" || kit.Ready(pod) != nil || pod.UID == deleted.UID {
					return
				}
				deleted = *pod
				time.AfterFunc(2*time.Second, func() {
					if bed.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}) == nil {
						rounds.Add(1)
					}
				})
			})
			bed.Create(t, kind(idle(ns, "db")))
			kit.Must(t, says(awaitGivingWay(t, ns, &rounds).Message, "deleted"))
		})
	}
}

func TestAResizeThatIsInfeasibleIsRetriedWithAGrowingDelay(t *testing.T) {
	ns, _ := start(t, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.RetryAfter = seconds(2) })
	bed.Create(t, idle(ns, "api").Faults(simnode.Infeasible).Deployment())
	bed.AwaitPods(t, ns, "api", 1, func(pod *corev1.Pod) error { return kit.Expect(pod.Generation > 1, "no resize was tried") })

	// Waits of 2, 4, 8 and 16 s leave room for four tries, each with its withdrawal.
	stays(t, 25*time.Second, ns, "api", 1, hasCPU("1"), func(pod *corev1.Pod) error {
		return kit.Expect(pod.Generation-1 <= 8, "it was patched %d times", pod.Generation-1)
	})
	bed.AwaitSizing(t, ns, "deployment-api", showsCPU("1"), condition(v1alpha1.ConditionApplied, "ResizeInfeasible", "swap"))
	bed.Nodes.SetFaults(target(ns, "api"))
	bed.AwaitPods(t, ns, "api", 1, shrunk)
}

func autoscaler(ns string) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "keda-hpa-web"}, Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, MaxReplicas: 5,
		Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: cpu, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(70))},
		}}},
	}}
}

// cozystack/cozystack#3954
func TestAScalingPointSurvivesTheAbsenceOfItsAutoscaler(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, autoscaler(ns), idle(ns, "web").Uses("100m", "10Mi").Deployment())
	bed.AwaitPods(t, ns, "web", 1, kit.HasRequests("1", "32Mi"))

	kit.Must(t, bed.Client.Delete(t.Context(), autoscaler(ns)))
	bed.Create(t, idle(ns, "plain").Deployment())
	bed.AwaitPods(t, ns, "plain", 1, shrunk)
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "web"), 1, hasCPU("1")))
	bed.Create(t, autoscaler(ns))
	stays(t, severalChecks, ns, "web", 1, hasCPU("1"))

	kit.Must(t, bed.Client.Delete(t.Context(), autoscaler(ns)))
	bed.AwaitSizing(t, ns, "deployment-web", outcome(cpu, "AutoscalerAbsent", "trimtab resume"))
	resume(t, ns, "deployment-web")
	bed.AwaitPods(t, ns, "web", 1, requestIn(cpu, "100m", "200m"))
}

func TestAnAutoscalerThatArrivesLaterFindsTheDeclaredRequest(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, idle(ns, "web").Deployment())
	before := bed.AwaitPods(t, ns, "web", 1, shrunk)
	bed.Create(t, autoscaler(ns))
	bed.AwaitPods(t, ns, "web", 1, kit.HasRequests("1", "32Mi"), among(before))
}

func TestAVPAThatBoostsAtStartIsNotPassive(t *testing.T) {
	ns, _ := start(t)
	const vpa = `
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: %[1]s}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, updatePolicy: {updateMode: "Off"}, %[2]s}
`
	const boost = "startupBoost: {cpu: {type: Factor, factor: 3}}"
	bed.Apply(t, ns, fmt.Sprintf(vpa, "boosted", boost))
	bed.Apply(t, ns, fmt.Sprintf(vpa, "container", "resourcePolicy: {containerPolicies: [{containerName: app, "+boost+"}]}"))
	bed.Apply(t, ns, fmt.Sprintf(vpa, "passive", ""))
	bed.Create(t, idle(ns, "boosted").Deployment(), idle(ns, "container").Deployment(), idle(ns, "passive").Deployment())
	bed.AwaitPods(t, ns, "passive", 1, shrunk)
	for _, app := range []string{"boosted", "container"} {
		stays(t, severalChecks/2, ns, app, 1, neverResized)
		bed.AwaitSizing(t, ns, "deployment-"+app, condition(v1alpha1.ConditionReady, "ManagedByVPA", "startupBoost"))
	}
}
