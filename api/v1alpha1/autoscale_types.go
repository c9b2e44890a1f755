package v1alpha1

import autoscalingv2 "k8s.io/api/autoscaling/v2"

// Autoscale describes the HorizontalPodAutoscaler that Trimtab keeps for a workload.
type Autoscale struct {
	// Enabled makes Trimtab keep the HorizontalPodAutoscaler.
	// +optional
	Enabled bool `json:"enabled,omitempty"`
	// MinReplicas is the least number of pods.
	// +optional
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// MaxReplicas is the greatest number of pods.
	// +optional
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	// CPUTarget is the CPU utilisation to hold, in percent of the request.
	// +optional
	CPUTarget *int32 `json:"cpuTarget,omitempty"`
	// MemoryTarget is the memory utilisation to hold, in percent of the request.
	// +optional
	MemoryTarget *int32 `json:"memoryTarget,omitempty"`
	// Joint writes the targets as absolute values, so that requests can be sized too.
	// +optional
	Joint bool `json:"joint,omitempty"`
	// Metrics are passed to the HorizontalPodAutoscaler as they are.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Metrics []autoscalingv2.MetricSpec `json:"metrics,omitempty"`
	// Behavior is passed to the HorizontalPodAutoscaler as it is.
	// +optional
	Behavior *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
}

// AutoscaleStatus describes the workload's horizontal autoscaling.
type AutoscaleStatus struct {
	// Name is the HorizontalPodAutoscaler that scales the workload, whoever made it.
	// +optional
	Name string `json:"name,omitempty"`
}
