//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
)

func TestIdlePodsShrinkInPlaceAndANewPodStartsSmall(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	deployment := bed.App(ns, "idle").Replicas(2).Requests("400m", "512Mi").Deployment()
	bed.Create(t, deployment)
	before := bed.AwaitPods(t, ns, "idle", 2, kit.Ready, kit.HasRequests("400m", "512Mi"), bed.InCgroup(t))
	start := time.Now()

	small := requestsBetween(kit.Resources("10m", "32Mi"), kit.Resources("50m", "64Mi"))
	after := bed.AwaitPods(t, ns, "idle", 2, small, samePodAs(before), kit.NeverRestarted, bed.InCgroup(t))
	t.Logf("shrank to %s after %s", requestsOf(&after[0]), time.Since(start).Round(time.Second))
	expectTemplateUntouched(t, deployment)

	// Only a resize raises a pod's generation, so at generation 1 the size is the one it was admitted with.
	bed.Update(t, deployment, func() { deployment.Spec.Replicas = new(int32(3)) })
	for _, pod := range bed.AwaitPods(t, ns, "idle", 3, kit.Ready, small, bed.InCgroup(t)) {
		if samePodAs(before)(&pod) != nil && pod.Generation != 1 {
			t.Errorf("the new pod %s did not start at the size in force: it was resized %d times", pod.Name, pod.Generation-1)
		}
	}
}

func TestAStarvedPodGrowsInPlace(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	deployment := bed.App(ns, "starved", "-cpu=250").Requests("20m", "32Mi").Deployment()
	bed.Create(t, deployment)
	before := bed.AwaitPods(t, ns, "starved", 1, kit.Ready, kit.HasRequests("20m", ""), bed.InCgroup(t))
	start := time.Now()

	enough := requestsBetween(kit.Resources("240m", ""), kit.Resources("500m", ""))
	after := bed.AwaitPods(t, ns, "starved", 1, enough, samePodAs(before), kit.NeverRestarted, bed.InCgroup(t))
	t.Logf("grew to %s after %s", requestsOf(&after[0]), time.Since(start).Round(time.Second))
	expectTemplateUntouched(t, deployment)
}

func TestPodsAreCreatedWithoutTheOperatorAndARestartShrinksNothing(t *testing.T) {
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits)
	deployment := bed.App(ns, "peaky").Requests("10m", "32Mi").Deployment()
	bed.Create(t, deployment)
	pod := &bed.AwaitPods(t, ns, "peaky", 1, kit.Ready)[0]
	// After the peak, only history says that the workload needs this much.
	coversPeak := requestsBetween(kit.Resources("", "200Mi"), kit.Resources("", "400Mi"))
	bed.Use(t, pod, 0, 200)
	bed.AwaitPods(t, ns, "peaky", 1, coversPeak)
	bed.Use(t, pod, 0, 0)

	scaleOperator(t, 0)
	bed.Update(t, deployment, func() { deployment.Spec.Replicas = new(int32(2)) })
	for _, other := range bed.AwaitPods(t, ns, "peaky", 2, kit.Ready) {
		if other.UID != pod.UID {
			kit.Must(t, kit.HasRequests("10m", "32Mi")(&other))
		}
	}

	scaleOperator(t, 1)
	bed.AwaitPods(t, ns, "peaky", 2, coversPeak, kit.NeverRestarted)
	kit.Consistently(t, 40*time.Second, "idle readings for twice the warm-up shrink nothing", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "peaky"), 2, coversPeak)
	})
}

// scaleOperator must be called from a test that is not parallel. The operator runs again after the test.
func scaleOperator(t *testing.T, replicas int32) {
	t.Helper()
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true") // panics in a parallel test
	operator := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: operatorNamespace, Name: "trimtab"}}
	bed.Update(t, operator, func() { operator.Spec.Replicas = &replicas })
	if replicas == 0 {
		t.Cleanup(func() {
			patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"replicas": 1}}`))
			kit.Must(t, bed.Client.Patch(context.WithoutCancel(t.Context()), operator, patch))
		})
	}
	kit.Eventually(t, "the operator has its replicas", func() error {
		var pods corev1.PodList
		err := bed.Client.List(t.Context(), &pods, client.InNamespace(operatorNamespace), client.MatchingLabels(operator.Spec.Selector.MatchLabels))
		return errors.Join(err, kit.CheckPods(pods.Items, int(replicas), kit.Ready))
	})
}

func expectTemplateUntouched(t *testing.T, created *appsv1.Deployment) {
	t.Helper()
	var now appsv1.Deployment
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(created), &now))
	if diff := cmp.Diff(created.Spec, now.Spec); diff != "" {
		t.Errorf("the Deployment changed:\n%s", diff)
	}
}

func samePodAs(earlier []corev1.Pod) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		return kit.Expect(slices.ContainsFunc(earlier, func(p corev1.Pod) bool { return p.UID == pod.UID }), "it is a new pod")
	}
}

// requestsBetween checks the requests that the kubelet reports.
func requestsBetween(least, most corev1.ResourceList) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		for name, low := range least {
			if got, high := kit.Actual(pod, "app").Requests.Name(name, resource.DecimalSI), most[name]; got.Cmp(low) < 0 || got.Cmp(high) > 0 {
				return fmt.Errorf("the %s request of %s is not between %s and %s", name, got, &low, &high)
			}
		}
		return nil
	}
}

func requestsOf(pod *corev1.Pod) string {
	requests := kit.Actual(pod, "app").Requests
	return requests.Cpu().String() + "/" + requests.Memory().String()
}
