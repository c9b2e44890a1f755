package hpa

import (
	"fmt"
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Bounds gives the minimum and the maximum of a Sizing's settings.
func Bounds(s *v1alpha1.Autoscale) (least, most int32) {
	return ptr.Deref(s.MinReplicas, v1alpha1.DefaultMinReplicas), ptr.Deref(s.MaxReplicas, v1alpha1.DefaultMaxReplicas)
}

// Targets gives the CPU and memory targets of a Sizing's settings, in percent. Zero is off.
func Targets(s *v1alpha1.Autoscale) [len(size.Resources)]int32 {
	return [...]int32{size.CPU: ptr.Deref(s.CPUTarget, v1alpha1.DefaultCPUTarget), size.Memory: ptr.Deref(s.MemoryTarget, 0)}
}

// SettingsError is what is wrong with one field of a Sizing's autoscale settings.
type SettingsError struct{ Field, Message string }

func (e *SettingsError) Error() string { return e.Message }

// Validate says what is wrong with a Sizing's settings. The API server checks the same, but
// objects stored under other rules still have to be read.
func Validate(s *v1alpha1.Autoscale) error {
	least, most := Bounds(s)
	targets := Targets(s)
	switch {
	case most < 1:
		return &SettingsError{"maxReplicas", fmt.Sprintf("the maximum is %d, but an autoscaled workload needs at least 1 replica", most)}
	case least < 1:
		return &SettingsError{"minReplicas", fmt.Sprintf("the minimum is %d, but an autoscaled workload needs at least 1 replica", least)}
	case least > most:
		return &SettingsError{"minReplicas", fmt.Sprintf("the minimum of %d is above the maximum of %d", least, most)}
	case targets[size.CPU] < 0:
		return &SettingsError{"cpuTarget", "the CPU target cannot be negative"}
	case targets[size.Memory] < 0:
		return &SettingsError{"memoryTarget", "the memory target cannot be negative"}
	case s.Enabled && targets[size.CPU] == 0 && targets[size.Memory] == 0 && len(s.Metrics) == 0:
		return &SettingsError{"cpuTarget", "autoscaling needs a target: CPU, memory or another metric"}
	}
	return nil
}

// Spec is the plain autoscaler that a Sizing's settings describe.
func Spec(workload v1alpha1.WorkloadReference, s *v1alpha1.Autoscale) autoscalingv2.HorizontalPodAutoscalerSpec {
	least, most := Bounds(s)
	spec := autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: workload.APIVersion, Kind: workload.Kind, Name: workload.Name},
		MinReplicas:    &least,
		MaxReplicas:    most,
		Behavior:       DefaultedBehavior(s.Behavior),
	}
	for r, percent := range Targets(s) {
		if percent > 0 {
			spec.Metrics = append(spec.Metrics, UtilizationMetric(size.Resource(r), percent))
		}
	}
	for i := range s.Metrics {
		spec.Metrics = append(spec.Metrics, *s.Metrics[i].DeepCopy())
	}
	return spec
}

// StoredReplicas is the count at which a Sizing's stopped workload starts again, or zero if none is stored.
func StoredReplicas(sizing *v1alpha1.Sizing) int32 {
	stored, err := strconv.ParseInt(sizing.Annotations[v1alpha1.AnnotationStoredReplicas], 10, 32)
	if err != nil {
		return 0
	}
	return int32(max(stored, 0))
}

// StoreReplicas sets the count at which a Sizing's stopped workload starts again.
func StoreReplicas(sizing *v1alpha1.Sizing, replicas int32) {
	metav1.SetMetaDataAnnotation(&sizing.ObjectMeta, v1alpha1.AnnotationStoredReplicas, strconv.Itoa(int(replicas)))
}
