package install

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestADeferredResizeIsTakenBackOnlyWhereNoOperatorCanDoThat(t *testing.T) {
	actual, wanted := size.Size{{Request: 100}, {Request: size.Gi, Limit: size.Gi}}, size.Size{{Request: 100}, {Request: 8 * size.Gi, Limit: 8 * size.Gi}}
	operator := func(podName string, status corev1.PodStatus) *corev1.Pod {
		labels := map[string]string{"app.kubernetes.io/name": name, "app.kubernetes.io/component": "operator"}
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: DefaultNamespace, Name: podName, Labels: labels}, Status: status}
	}
	pending := operator("new", corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "1 Insufficient memory."}}})
	running, ours := operator("old", corev1.PodStatus{Phase: corev1.PodRunning}), map[string]string{v1alpha1.AnnotationResizedAt: "2027-01-01T10:00:00Z"}
	for cause, c := range map[string]struct {
		operators   []client.Object
		annotations map[string]string
		want        size.Size
	}{
		"no operator runs":       {[]client.Object{pending}, ours, actual},
		"the earlier one runs":   {[]client.Object{pending, running}, ours, wanted},
		"someone else sent it":   {[]client.Object{pending}, nil, wanted},
		"no operator lacks room": {nil, ours, wanted},
	} {
		got := wanted
		cluster := fake.NewClientBuilder().WithObjects(c.operators...).WithObjects(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "api", Annotations: c.annotations},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: wanted.Requirements()}}},
			Status: corev1.PodStatus{
				Conditions:        []corev1.PodCondition{{Type: corev1.PodResizePending, Reason: corev1.PodReasonDeferred}},
				ContainerStatuses: []corev1.ContainerStatus{{Name: "app", Resources: new(actual.Requirements())}},
			},
		}).WithInterceptorFuncs(interceptor.Funcs{
			SubResourcePatch: func(_ context.Context, _ client.Client, _ string, pod client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
				got = size.FromRequirements(pod.(*corev1.Pod).Spec.Containers[0].Resources)
				return nil
			},
		}).Build()
		Installer{Client: cluster, Progress: t.Logf}.makeWayForOperator(t.Context(), DefaultNamespace)
		if got != c.want {
			t.Errorf("where %s, the pod asks for %s", cause, got)
		}
	}
}
