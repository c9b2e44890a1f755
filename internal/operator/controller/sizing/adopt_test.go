package sizing

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

func TestWhoeverDeploysAWorkloadGetsAHeadStartWithItsSizing(t *testing.T) {
	created := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	deployed := func(annotation string) *observe.Workload {
		object := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(created), Annotations: map[string]string{annotation: "shop"}}}
		if _, err := cache.Trim()(object); err != nil {
			t.Fatal(err)
		}
		return &observe.Workload{Object: object}
	}
	for annotation, want := range map[string]time.Duration{cache.HelmRelease: 14 * time.Second, corev1.LastAppliedConfigAnnotation: 2 * time.Second, "other": 0} {
		w := deployed(annotation)
		if got := headStart(w, created.Add(time.Second)); got != want {
			t.Errorf("with %s it waits %s", annotation, got)
		}
		w.Pods = []*corev1.Pod{{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: observe.OOMKilled}},
		}}}}}
		if got := headStart(w, created); got > 0 {
			t.Errorf("with %s a rescue waits %s", annotation, got)
		}
	}

	var own v1alpha1.Sizing
	if !markForHelm(&own, deployed(cache.HelmRelease)) || markForHelm(&own, deployed(cache.HelmRelease)) || hasOwnersWord(&own) {
		t.Errorf("the marks are written again, or keep the Sizing for good: %+v", own.ObjectMeta)
	}
}
