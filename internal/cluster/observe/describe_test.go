package observe

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestADeploymentsConditionsGiveTheStateOfItsRollout(t *testing.T) {
	progressing := func(why string) appsv1.DeploymentCondition {
		return appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Reason: why}
	}
	overQuota := appsv1.DeploymentCondition{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: `pods "api-1" is forbidden: exceeded quota: team`}
	for want, conditions := range map[v1alpha1.RolloutState][]appsv1.DeploymentCondition{
		"":                               {progressing("NewReplicaSetAvailable"), overQuota},
		v1alpha1.RolloutInProgress:       {progressing("ReplicaSetUpdated")},
		v1alpha1.RolloutQuotaExceeded:    {progressing("ReplicaSetUpdated"), overQuota},
		v1alpha1.RolloutDeadlineExceeded: {progressing("ProgressDeadlineExceeded"), overQuota},
	} {
		w := &Workload{Object: &appsv1.Deployment{Status: appsv1.DeploymentStatus{Conditions: conditions}}}
		if got := new(Observer).rollout(t.Context(), w, time.Now()).State; got != want {
			t.Errorf("the state is %q, want %q", got, want)
		}
	}
}

func TestAPodThatRunsUnreadyForLongIsNotBecomingReady(t *testing.T) {
	now := time.Now()
	for age, want := range map[time.Duration]v1alpha1.RolloutState{time.Second: v1alpha1.RolloutInProgress, 2 * time.Minute: v1alpha1.RolloutNotBecomingReady} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now.Add(-age))}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		if got := podTrouble([]*corev1.Pod{pod}, now).State; got != want {
			t.Errorf("after %s the state is %q, want %q", age, got, want)
		}
	}
}

func TestAnnotationsForbidAReplacementOnlyWithTheirValue(t *testing.T) {
	annotated := func(key, value string) *corev1.Pod {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Annotations: map[string]string{key: value}, OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Controller: new(true)}},
		}}
		_, _ = cache.Trim()(pod) // The annotation must outlive the trimming.
		return pod
	}
	for _, test := range []struct{ key, forbids, allows string }{
		{v1alpha1.AnnotationDoNotDisrupt, "true", "false"},
		{"karpenter.sh/do-not-disrupt", "true", "false"},
		{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false", "true"},
	} {
		forbidden, allowed := new(Workload).notReplaceable(annotated(test.key, test.forbids)), new(Workload).notReplaceable(annotated(test.key, test.allows))
		if !strings.Contains(forbidden, test.key) || allowed != "" {
			t.Errorf("%s: the refusals are %q and %q", test.key, forbidden, allowed)
		}
	}
	if new(Workload).notReplaceable(&corev1.Pod{}) == "" {
		t.Error("a pod with no controller may be replaced")
	}
}

func TestOnlyAnEvictionForMemoryIsReadAsNeed(t *testing.T) {
	s := &decide.Snapshot{Containers: []decide.Container{{Name: "app"}}}
	for resource, want := range map[string]int64{"memory": 600 * size.Mi, "ephemeral-storage": 0} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Now()}, Status: corev1.PodStatus{
			Reason: "Evicted", Conditions: []corev1.PodCondition{{Type: corev1.DisruptionTarget, LastTransitionTime: metav1.Now()}},
			Message: "The node was low on resource: " + resource + ". Container app was using 614400Ki, request is 256Mi, has larger consumption of " + resource + ". ",
		}}
		p := &decide.Pod{Containers: make([]decide.PodContainer, 1)}
		describeEviction(s, pod, p)
		if got := p.Containers[0].Usage[size.Memory]; got != float64(want) || p.EvictedAt.IsZero() != (want == 0) {
			t.Errorf("%s: the usage is %v, and the eviction at %v", resource, got, p.EvictedAt)
		}
	}
}

func TestOnlyAnotherWebhooksLimitCountsAsDeclared(t *testing.T) {
	declared, limited := size.Size{size.Memory: {Request: size.Mi}}, size.Size{size.Memory: {Request: size.Mi, Limit: size.Gi}}
	for given, want := range map[size.Size]size.Size{limited: declared, {size.Memory: {Request: 2 * size.Mi}}: limited} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: limited.Requirements()}}}}
		pod.Annotations = map[string]string{v1alpha1.AnnotationDeclared: Declared{"app": declared.Requirements()}.Annotation()}
		NoteAddedLimits(pod, &fit.Container{Name: "app", From: declared, To: given})
		// The owner has handed the limit back, so the status no longer has it.
		v := &View{Snapshot: decide.Snapshot{Containers: []decide.Container{{Name: "app", Declared: declared, Admitted: declared}}}}
		if v.learnFromPod(pod); v.Snapshot.Containers[0].Admitted != want {
			t.Errorf("after Trimtab gave %s, %s counts as declared", given, v.Snapshot.Containers[0].Admitted)
		}
	}
}

func TestAFirstRequestThatTheKubeletRefusedIsNotShownAsGranted(t *testing.T) {
	spec, status := size.Size{size.Memory: {Request: size.Gi}}, &corev1.ContainerStatus{Resources: &corev1.ResourceRequirements{}}
	for pending, want := range map[corev1.ConditionStatus]int64{corev1.ConditionTrue: 0, corev1.ConditionFalse: size.Gi} {
		pod := &corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodResizePending, Status: pending}}}}
		if got := actualSize(spec, status, isResizeRefused(pod))[size.Memory].Request; got != want {
			t.Errorf("with a pending resize (%s), the request is %d", pending, got)
		}
	}
}

func TestAPodIsNotEvictedIntoAnotherBuildOfItsTag(t *testing.T) {
	running := func(imageID string) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Controller: new(true)}}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "shop:latest"}}},
			Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "app", ImageID: imageID}}},
		}
	}
	w := &Workload{Pods: []*corev1.Pod{running("shop@sha256:1"), running("mirror/shop@sha256:2"), running("shop@sha256:2"), running("")}}
	for i, pod := range w.Pods {
		if why := w.notReplaceable(pod); (why != "") != (i == 0) {
			t.Errorf("pod %d: %q", i, why)
		}
	}
}

func TestAnImageFloatsUnlessATagOrADigestNamesItsBuild(t *testing.T) {
	for image, floats := range map[string]bool{
		"shop": true, "shop:latest": true, "registry:5000/team/shop": true,
		"shop:1.2": false, "registry:5000/shop:1.2": false, "shop@sha256:1": false, "shop:latest@sha256:1": false,
	} {
		for _, spec := range []corev1.PodSpec{{Containers: []corev1.Container{{Image: image}}}, {InitContainers: []corev1.Container{{Image: image}}}} {
			if got := floatingImage(&spec); (got == image) != floats {
				t.Errorf("%s: got %q", image, got)
			}
		}
	}
}
