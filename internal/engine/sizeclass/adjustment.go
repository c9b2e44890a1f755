package sizeclass

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Adjustment is the content of the annotation trimtab.dev/adjustment.
type Adjustment struct {
	// Class is the size class.
	Class string `json:"class"`
	// Input and Output hold the resources of each container before and after.
	Input  map[string]corev1.ResourceRequirements `json:"input"`
	Output map[string]corev1.ResourceRequirements `json:"output"`
	// Reasons explains each change.
	Reasons []AdjustmentReason `json:"reasons"`
}

// AdjustmentReason explains one change.
type AdjustmentReason struct {
	Container string      `json:"container"`
	Code      reason.Code `json:"code"`
	Message   string      `json:"message"`
}

// recall reads what an earlier admission left on the pod. The API server asks again when a later webhook, such as
// sizing, has changed the pod: then a size must not be divided twice, and derived init requests must follow the change.
// Anyone can write the annotation, so it exempts nothing from the minimums, the ratio or the maximums.
func recall(pod *corev1.Pod, class string, members []*member) Adjustment {
	stored := adjustmentOf(pod)
	if stored.Class != class {
		stored = Adjustment{}
	}
	var sized map[string]json.RawMessage
	if json.Unmarshal([]byte(pod.Annotations[v1alpha1.AnnotationDeclared]), &sized) != nil {
		sized = nil
	}
	earlier := Adjustment{Class: class, Input: map[string]corev1.ResourceRequirements{}, Output: map[string]corev1.ResourceRequirements{}}
	for _, m := range members {
		input, output := stored.Input[m.name], stored.Output[m.name]
		_, recorded := stored.Output[m.name]
		_, wasSized := sized[m.name]
		intact := recorded && readPairs(&output) == m.given
		if m.settled = intact || wasSized; !m.settled || !recorded {
			continue
		}
		earlier.Input[m.name], earlier.Output[m.name] = input, output
		if intact && m.role == roleInit {
			m.forgetDerived(readPairs(&input), stored.Reasons)
		}
	}
	earlier.Reasons = slices.DeleteFunc(stored.Reasons, func(r AdjustmentReason) bool {
		_, kept := earlier.Output[r.Container]
		return !kept
	})
	return earlier
}

// adjustmentOf reads a pod's annotation. A damaged one counts as absent.
func adjustmentOf(pod *corev1.Pod) Adjustment {
	var stored Adjustment
	if text, found := pod.Annotations[v1alpha1.AnnotationAdjustment]; !found || json.Unmarshal([]byte(text), &stored) != nil {
		return Adjustment{}
	}
	return stored
}

// Inputs returns, by container, the sizes with which a pod reached its class. It is empty if no class adjusted the pod.
func Inputs(pod *corev1.Pod) map[string]size.Size {
	inputs := map[string]size.Size{}
	for name, resources := range adjustmentOf(pod).Input {
		inputs[name] = size.Effective(resources)
	}
	return inputs
}

// DerivedRequests tells, by init container of an admitted pod, which requests are the sum of the application containers'.
func DerivedRequests(pod *corev1.Pod) map[string][len(size.Resources)]bool {
	stored := adjustmentOf(pod)
	derived := map[string][len(size.Resources)]bool{}
	for _, r := range stored.Reasons {
		if r.Code == InitRequestDerived {
			input := size.FromList(stored.Input[r.Container].Requests)
			derived[r.Container] = [...]bool{input[size.CPU] == 0, input[size.Memory] == 0}
		}
	}
	return derived
}

// forgetDerived starts an init container afresh if it got requests from the application containers.
func (m *member) forgetDerived(input pairs, reasons []AdjustmentReason) {
	if slices.ContainsFunc(reasons, func(r AdjustmentReason) bool { return r.Container == m.name && r.Code == InitRequestDerived }) {
		m.now, m.settled = input, false
	}
}

// extend adds an admission's changes to the record.
func (a Adjustment) extend(result Result) Adjustment {
	for _, change := range result.Containers {
		if _, known := a.Input[change.Container]; !known {
			a.Input[change.Container] = change.Before
		}
		a.Output[change.Container] = change.After
	}
	a.Reasons = slices.DeleteFunc(a.Reasons, func(r AdjustmentReason) bool {
		return slices.ContainsFunc(result.Adjustments, func(n Note) bool { return n.Container == r.Container && n.Code == InitRequestDerived })
	})
	for _, note := range result.Adjustments {
		a.Reasons = append(a.Reasons, AdjustmentReason{note.Container, note.Code, note.Message()})
	}
	return a
}

func (a Adjustment) annotate(pod *corev1.Pod) {
	text, err := json.Marshal(a)
	utilruntime.Must(err)
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.AnnotationAdjustment, string(text))
}
