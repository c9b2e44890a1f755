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
		if got := capacity.Lacking(&corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{refused}}}); got != want {
			t.Errorf("%q is read as %v, want %v", message, got, want)
		}
	}
}
