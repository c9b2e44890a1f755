package observe

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// RefusedPods is what a replica's webhook tells the leader.
type RefusedPods struct {
	// At makes each report a change, which a watch shows.
	At   time.Time       `json:"at"`
	Pods []quota.Refusal `json:"pods"`
}

// RefusedPodsOf reads a Journal's annotation. A damaged one counts as absent.
func RefusedPodsOf(annotations map[string]string) (report RefusedPods) {
	if json.Unmarshal([]byte(annotations[v1alpha1.AnnotationRefusedPods]), &report) != nil {
		return RefusedPods{}
	}
	return report
}

// Annotation is the value for v1alpha1.AnnotationRefusedPods.
func (r RefusedPods) Annotation() string {
	text, _ := json.Marshal(r) // Only a year beyond 9999 fails.
	return string(text)
}

// ReportsRefusals is true for a pod whose controller is one of Kubernetes' own, which record that they were refused a pod.
func ReportsRefusals(pod *corev1.Pod) bool {
	controller, owned := controllerOf(pod)
	return owned && controller.Kind != "Pod" && IsBuiltIn(controller)
}
