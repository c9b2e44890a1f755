package v1alpha1

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationStoredReplicas on a Sizing is the count at which its stopped workload starts again.
// It is an annotation so that it outlives a restore without status.
const AnnotationStoredReplicas = "trimtab.dev/stored-replicas"

// ConditionAutoscalingReady is true on a Sizing while an autoscaler can scale its workload as asked.
const ConditionAutoscalingReady = "AutoscalingReady"

// The defaults of Autoscale.
const (
	DefaultMinReplicas = 1
	DefaultMaxReplicas = 5
	DefaultCPUTarget   = 70
)

// Autoscale describes the HorizontalPodAutoscaler that Trimtab keeps for a workload.
// +kubebuilder:validation:XValidation:rule="self.minReplicas <= self.maxReplicas",message="minReplicas is above maxReplicas, which is 5 unless it is set"
// +kubebuilder:validation:XValidation:rule="!self.enabled || self.cpuTarget > 0 || (has(self.memoryTarget) && self.memoryTarget > 0) || (has(self.metrics) && size(self.metrics) > 0)",message="autoscaling needs a target: set cpuTarget, memoryTarget or metrics"
type Autoscale struct {
	// Enabled makes Trimtab keep the HorizontalPodAutoscaler. Switching it off keeps the
	// workload's count, clamped to the bounds.
	// +optional
	// +kubebuilder:default=false
	Enabled bool `json:"enabled"`
	// MinReplicas is the least number of pods. With 2 or more, one pod's failure is no outage.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// MaxReplicas is the greatest number of pods.
	// +optional
	// +kubebuilder:default=5
	// +kubebuilder:validation:Minimum=1
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	// CPUTarget is the CPU utilisation to hold, in percent of the request. It may be over 100; 0 is off.
	// +optional
	// +kubebuilder:default=70
	// +kubebuilder:validation:Minimum=0
	CPUTarget *int32 `json:"cpuTarget,omitempty"`
	// MemoryTarget is the memory utilisation to hold, in percent of the request. 0, the default, is off.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MemoryTarget *int32 `json:"memoryTarget,omitempty"`
	// Joint writes each utilisation target as the amount that it means at the declared
	// request, so that the request can be sized without moving the scaling point.
	// +optional
	Joint bool `json:"joint,omitempty"`
	// Metrics are further metrics for the HorizontalPodAutoscaler: custom, external or per container.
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
	// Managed is true if Trimtab made it.
	// +optional
	Managed bool `json:"managed,omitempty"`
	// Owner is the object that made it, if another did, such as ScaledObject/api.
	// +optional
	Owner string `json:"owner,omitempty"`
	// MinReplicas is its minimum.
	// +optional
	MinReplicas int32 `json:"minReplicas,omitempty"`
	// MaxReplicas is its maximum.
	// +optional
	MaxReplicas int32 `json:"maxReplicas,omitempty"`
	// Replicas is the latest count above zero that it asked for.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// AtMaximumSince is when it first wanted more pods than its maximum, until it leaves the maximum.
	// +optional
	AtMaximumSince *metav1.Time `json:"atMaximumSince,omitempty"`
}
