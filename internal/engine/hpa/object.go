package hpa

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Autoscaler is the API's HorizontalPodAutoscaler.
type Autoscaler = autoscalingv2.HorizontalPodAutoscaler

// Marks on the autoscalers that Trimtab keeps.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	ManagerName    = "trimtab"
	// AnnotationJoint is present while the targets are written as amounts in place of percentages.
	AnnotationJoint = "trimtab.dev/joint"
)

// KindScaledObject is the kind from which KEDA makes an autoscaler.
const KindScaledObject = "ScaledObject"

// SwitchedOff is the target of Trimtab's autoscaler just before that is deleted. No workload has a name with capitals.
const SwitchedOff = "SwitchedOff"

// Workload is the workload that an autoscaler scales.
func Workload(a *Autoscaler) v1alpha1.WorkloadReference {
	target := a.Spec.ScaleTargetRef
	return v1alpha1.WorkloadReference{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name}
}

// On picks the autoscalers of one workload from those of its namespace, sorted.
func On(workload v1alpha1.WorkloadReference, all []Autoscaler) []*Autoscaler {
	var found []*Autoscaler
	name := workload.SizingName()
	for i := range all {
		if a := &all[i]; a.Spec.ScaleTargetRef.Name == workload.Name && Workload(a).SizingName() == name {
			found = append(found, a)
		}
	}
	Sort(found)
	return found
}

// Sort puts Trimtab's own autoscaler last, and the rest in order of name.
func Sort(autoscalers []*Autoscaler) {
	slices.SortFunc(autoscalers, func(a, b *Autoscaler) int {
		switch {
		case IsManaged(a) == IsManaged(b):
			return cmp.Compare(a.Name, b.Name)
		case IsManaged(a):
			return 1
		default:
			return -1
		}
	})
}

// IsManaged reports whether Trimtab made an autoscaler. It goes by label and name, because a
// restore from a backup drops owner references, and a copy that someone adapted keeps the label.
func IsManaged(a *Autoscaler) bool {
	if owner := metav1.GetControllerOf(a); owner != nil {
		return owner.Kind == "Sizing" && owner.APIVersion == v1alpha1.GroupVersion.String()
	}
	return a.Labels[LabelManagedBy] == ManagerName && a.Name == Workload(a).SizingName()
}

// IsOrphan reports whether Trimtab made an autoscaler that no Sizing owns any more, as after
// an uninstall or a restore. The workload still relies on it, until new settings take it over.
func IsOrphan(a *Autoscaler) bool { return IsManaged(a) && metav1.GetControllerOf(a) == nil }

// IsJoint reports whether Trimtab wrote the autoscaler's targets as amounts.
func IsJoint(a *Autoscaler) bool { return IsManaged(a) && a.Annotations[AnnotationJoint] != "" }

// Owner names the object that made someone else's autoscaler, as in ScaledObject/api. It is empty if none did.
func Owner(a *Autoscaler) string {
	if owner := metav1.GetControllerOf(a); owner != nil && !IsManaged(a) {
		return owner.Kind + "/" + owner.Name
	}
	return ""
}

// Describe names an autoscaler in a sentence, with the object that made it.
func Describe(a *Autoscaler) string {
	if owner := Owner(a); owner != "" {
		return a.Name + " (from " + owner + ")"
	}
	return a.Name
}

// ScaledObject names the KEDA ScaledObject that an autoscaler was made from, if it was.
func ScaledObject(a *Autoscaler) string {
	if owner := metav1.GetControllerOf(a); owner != nil && owner.Kind == KindScaledObject {
		return owner.Name
	}
	return a.Labels["scaledobject.keda.sh/name"]
}

// Condition finds one of an autoscaler's conditions. An absent one is empty.
func Condition(a *Autoscaler, kind autoscalingv2.HorizontalPodAutoscalerConditionType) autoscalingv2.HorizontalPodAutoscalerCondition {
	for _, c := range a.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return autoscalingv2.HorizontalPodAutoscalerCondition{}
}

// IsStopped reports whether the controller found the workload at zero replicas.
func IsStopped(a *Autoscaler) bool {
	return Condition(a, autoscalingv2.ScalingActive).Reason == "ScalingDisabled"
}

// Failure is the condition in which the controller says that it cannot scale, if there is one.
func Failure(a *Autoscaler) (autoscalingv2.HorizontalPodAutoscalerCondition, bool) {
	if c := Condition(a, autoscalingv2.AbleToScale); c.Status == corev1.ConditionFalse {
		return c, true
	}
	c := Condition(a, autoscalingv2.ScalingActive)
	return c, c.Status == corev1.ConditionFalse && !IsStopped(a)
}

// IsPinned reports whether an autoscaler is at its maximum and wants more. One whose
// minimum is its maximum was told not to move, and does not count.
func IsPinned(a *Autoscaler) bool {
	limited := Condition(a, autoscalingv2.ScalingLimited)
	return limited.Status == corev1.ConditionTrue && limited.Reason == "TooManyReplicas" &&
		a.Status.DesiredReplicas >= a.Spec.MaxReplicas && MinReplicas(&a.Spec) < a.Spec.MaxReplicas
}

// Readings recovers the values of custom and external metrics from an autoscaler's status,
// so that its arithmetic can be shown without the right to ask an adapter.
func Readings(a *Autoscaler, pods []Pod) map[int]Reading {
	readings := map[int]Reading{}
	for i, m := range Metrics(&a.Spec) {
		if i >= len(a.Status.CurrentMetrics) {
			break
		}
		switch status := a.Status.CurrentMetrics[i]; {
		case status.Type != m.Source:
		case status.Pods != nil && status.Pods.Metric.Name == m.Name:
			byPod := make(map[string]int64, len(pods))
			for j := range pods {
				byPod[pods[j].Name] = m.Amount(status.Pods.Current.AverageValue)
			}
			readings[i] = Reading{ByPod: byPod}
		case status.Object != nil && status.Object.Metric.Name == m.Name:
			readings[i] = total(m, status.Object.Current, a.Status.CurrentReplicas)
		case status.External != nil && status.External.Metric.Name == m.Name:
			readings[i] = total(m, status.External.Current, a.Status.CurrentReplicas)
		}
	}
	return readings
}

func total(m Metric, current autoscalingv2.MetricValueStatus, replicas int32) Reading {
	if m.Type != autoscalingv2.AverageValueMetricType {
		return Reading{Value: m.Amount(current.Value)}
	}
	pods := int64(max(replicas, 1))
	value := m.Amount(current.AverageValue) * pods
	// The status rounds the average up. A whole number within that error is taken to be the real value.
	if excess := value % 1000; excess < pods {
		value -= excess
	}
	return Reading{Value: value}
}
