package capacity_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestTheSchedulersMessageTellsWhatNoNodeHas(t *testing.T) {
	for message, want := range map[string][len(size.Resources)]bool{
		"0/4 nodes are available: 1 Insufficient cpu, 3 node(s) didn't match Pod's node affinity/selector.": {size.CPU: true},
		"0/2 nodes are available: 1 Insufficient cpu, 2 Insufficient memory.":                               {true, true},
		"0/2 nodes are available: 2 Insufficient nvidia.com/gpu.":                                           {},
	} {
		refused := corev1.PodCondition{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: message}
		if got := capacity.Lacking(&corev1.PodStatus{Conditions: []corev1.PodCondition{refused}}); got != want {
			t.Errorf("%q is read as %v, want %v", message, got, want)
		}
	}
}

func TestADeferredResizeKeepsOutOnlyAPodThatWouldFitWithoutIt(t *testing.T) {
	cores := func(n int64) corev1.ResourceRequirements { return size.Size{{Request: n * size.Core}}.Requirements() }
	for wanted, keptOut := range map[int64]string{2: "shop/new", 3: ""} {
		b := newBooks(t, "only")
		b.put("neighbour", "only", 5*size.Core, 0)
		deferred := b.put("api", "only", 4*size.Core, 0)
		deferred.Spec.Containers = []corev1.Container{{Name: "app", Resources: cores(4)}}
		deferred.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", Resources: new(cores(1))}}
		deferred.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Reason: corev1.PodReasonDeferred}}
		b.put("new", "", wanted*size.Core, 0)
		if got := b.Host("api", b.now).KeepsOut; got != keptOut || b.Host("neighbour", b.now).KeepsOut != "" {
			t.Errorf("with a pod of %d CPUs waiting, the resize keeps out %q", wanted, got)
		}
	}
}
