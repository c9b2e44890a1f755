package safety

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

// Promise 1: the settings for Guaranteed pods.

func TestAnUnknownValueOfGuaranteedIsRefused(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	policy := kit.ShortPolicy(ns)
	policy.Spec.Guaranteed = "shrink"
	sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-api"}, Spec: v1alpha1.SizingSpec{
		Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}, Guaranteed: "Lower",
	}}
	for _, object := range []client.Object{policy, sizing} {
		kit.Must(t, says(fmt.Sprint(bed.Client.Create(t.Context(), object, client.DryRunAll)), "spec.guaranteed", `"Keep", "Relax", "Shrink"`))
	}
}

func TestRelaxKeepsTheLimitsAndSizesTheRequestsOfNewPods(t *testing.T) {
	ns, policy := start(t)
	app := guaranteed(ns, "api", "1900m", "4Gi")
	bed.Create(t, app.Deployment(), guaranteed(ns, "pinned", "2", "4Gi").Deployment())
	before := bed.AwaitPods(t, ns, "api", 2, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-api", outcome(cpu, "GuaranteedKept", "Relax"), func(s *v1alpha1.Sizing) error {
		relaxed := s.Status.PodRequests.Relaxed.CPU
		return kit.Expect(relaxed != nil && relaxed.MilliValue() < 200, "Relax is said to give %v", relaxed)
	})

	bed.Update(t, policy, func() { policy.Spec.Guaranteed = v1alpha1.GuaranteedRelax })
	// A running pod cannot change its class, so it waits, and nothing is shown as saved.
	decided := bed.AwaitSizing(t, ns, "deployment-api", showsCPU("1900m"), func(s *v1alpha1.Sizing) error {
		target := s.Status.PodRequests.Target
		return kit.Expect(s.Status.PodsWaiting == 2 && target.CPU.MilliValue() < 200 && target.Memory.Value() < 1<<30, "%d pods wait for %v", s.Status.PodsWaiting, target)
	}).Status.PodRequests.Target.CPU.String()
	awaitNewPodCPU(t, app, &before[0], decided)
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "api"), 2, among(before), neverResized))

	drain(t, ns, "api", hasClass(corev1.PodQOSBurstable), kit.HasLimits("1900m", "4Gi"), hasCPU(decided), requestIn(memory, "300Mi", "1Gi"))
	bed.AwaitSizing(t, ns, "deployment-api", showsCPU(decided))
	drain(t, ns, "pinned", hasClass(corev1.PodQOSGuaranteed), kit.HasLimits("2", "4Gi"))
}

func TestALoweredLimitComesBackWhenShrinkEnds(t *testing.T) {
	ns, _ := start(t)
	awaitALoweredLimit(t, ns)
	before := bed.Pods(t, ns, "plain")
	setSpec(t, ns, "deployment-plain", `{"guaranteed": null}`)
	bed.AwaitPods(t, ns, "plain", 2, kit.HasLimits("1900m", "4Gi"), among(before), kit.NeverRestarted)
	kit.Must(t, kit.CheckPods(drain(t, ns, "plain"), 2, kit.HasLimits("1900m", "4Gi")))
}

func TestPodsThatAnEarlierReleaseLeftBelowALimitGetItBack(t *testing.T) {
	t.Parallel()
	for _, mode := range []v1alpha1.Mode{v1alpha1.ModeAuto, v1alpha1.ModeRecommend} {
		t.Run(string(mode), func(t *testing.T) {
			ns, _ := start(t, onlyGrows, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = mode })
			bed.Create(t, guaranteed(ns, "api", "2", "4Gi").Deployment())
			before := bed.AwaitPods(t, ns, "api", 2, kit.Ready)
			for i := range before {
				pod := before[i].DeepCopy()
				bed.Update(t, pod, func() {
					pod.Annotations[v1alpha1.AnnotationDeclared] = `{"app":{"limits":{"cpu":"2","memory":"4Gi"},"requests":{"cpu":"2","memory":"4Gi"}}}`
				})
				small := kit.Resources("279m", "439Mi")
				kit.Must(t, resize(t.Context(), pod, corev1.ResourceRequirements{Requests: small, Limits: small}, "trimtab"))
			}
			bed.AwaitPods(t, ns, "api", 2, kit.HasLimits("2", "4Gi"), among(before), kit.NeverRestarted, func(pod *corev1.Pod) error {
				return kit.Expect(pod.Generation > 2 && pod.Status.ObservedGeneration == pod.Generation, "it was not resized back")
			})
		})
	}
}
