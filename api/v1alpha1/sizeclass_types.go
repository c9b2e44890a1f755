package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Labels and annotations of size classes.
const (
	// LabelSizeClass on a namespace names its SizeClass. On a pod it picks another, among those that class allows.
	LabelSizeClass = "trimtab.dev/size-class"
	// AnnotationPrimaryContainer names the container that gets what a class adds. The default is the first.
	AnnotationPrimaryContainer = "trimtab.dev/primary-container"
	// AnnotationPreset names the preset, such as s1.small, that fills in what a pod's containers lack.
	AnnotationPreset = "trimtab.dev/preset"
	// AnnotationDedicatedCPU, set to "true", keeps a class with requests FromLimits from changing the pod.
	AnnotationDedicatedCPU = "trimtab.dev/dedicated-cpu"
	// AnnotationAdjustment holds, as JSON, what a class changed in a pod: input, output and reasons.
	AnnotationAdjustment = "trimtab.dev/adjustment"
)

// SizeClass makes every new pod fit a platform's rules: it fills in what is missing, raises what is too small
// and refuses what is too large. It applies in the namespaces whose label trimtab.dev/size-class names it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must fit in a label: at most 63 characters"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Namespaces",type=integer,JSONPath=`.status.namespaces`
// +kubebuilder:printcolumn:name="Bursting",type=boolean,JSONPath=`.spec.bursting`
// +kubebuilder:printcolumn:name="Min CPU",type=string,JSONPath=`.status.min.cpu`
// +kubebuilder:printcolumn:name="Min memory",type=string,JSONPath=`.status.min.memory`
// +kubebuilder:printcolumn:name="Max CPU",type=string,JSONPath=`.spec.max.cpu`
// +kubebuilder:printcolumn:name="Max memory",type=string,JSONPath=`.spec.max.memory`
// +kubebuilder:printcolumn:name="Requests",type=string,JSONPath=`.spec.requests`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SizeClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec SizeClassSpec `json:"spec"`
	// +optional
	Status SizeClassStatus `json:"status,omitzero"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// SizeClassList is a list of SizeClass objects.
// +kubebuilder:object:root=true
type SizeClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SizeClass `json:"items"`
}

// RequestSource says where a container's requests come from.
// +kubebuilder:validation:Enum=AsDeclared;FromLimits
type RequestSource string

// The sources of requests.
const (
	// RequestsAsDeclared takes requests as they are written.
	RequestsAsDeclared RequestSource = "AsDeclared"
	// RequestsFromLimits divides the limit by the allocation ratio, wherever a request is missing or equals its limit.
	RequestsFromLimits RequestSource = "FromLimits"
)

// SizeClassSpec holds the rules. Minimums, maximums and ratios are on the total of a pod's requests.
// A rule that is absent does not apply.
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || !has(self.min.cpu) || !has(self.max.cpu) || !quantity(string(self.min.cpu)).isGreaterThan(quantity(string(self.max.cpu)))",message="no pod could satisfy the class: min.cpu is above max.cpu"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || !has(self.min.memory) || !has(self.max.memory) || !quantity(string(self.min.memory)).isGreaterThan(quantity(string(self.max.memory)))",message="no pod could satisfy the class: min.memory is above max.memory"
// +kubebuilder:validation:XValidation:rule="!has(self.bursting) || self.bursting || !has(self.requests) || self.requests != 'FromLimits'",message="requests: FromLimits needs bursting, since it sets requests below their limits"
type SizeClassSpec struct {
	// AllowedClasses lists the other classes that a pod may pick with the label trimtab.dev/size-class.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	AllowedClasses []string `json:"allowedClasses,omitempty"`
	// Requests says where requests come from.
	// +optional
	// +kubebuilder:default=AsDeclared
	Requests RequestSource `json:"requests,omitempty"`
	// Bursting lets limits stay above requests. Without it, every limit is set to its request.
	// +optional
	// +kubebuilder:default=true
	Bursting *bool `json:"bursting,omitempty"`
	// Defaults are the requests of a container that has none.
	// +optional
	Defaults Amounts `json:"defaults,omitzero"`
	// Min is what a smaller pod is raised to.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// Max is the size above which a pod is refused.
	// +optional
	Max Amounts `json:"max,omitzero"`
	// MemoryPerCPU is the range of memory for each core. A pod outside it has the smaller resource raised.
	// +optional
	MemoryPerCPU MemoryPerCPU `json:"memoryPerCPU,omitzero"`
	// WithoutBursting holds the rules that apply, besides, when bursting is false.
	// +optional
	WithoutBursting WithoutBursting `json:"withoutBursting,omitzero"`
	// Architectures replaces Max for the pods that can only run on one architecture.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	Architectures []ArchitectureRules `json:"architectures,omitempty"`
	// DaemonSets replaces the defaults and minimums for DaemonSet pods, which then have no ratio and no CPU step.
	// +optional
	DaemonSets *DaemonSetRules `json:"daemonSets,omitempty"`
	// Separated holds the rules for pods that keep a node from being shared or removed.
	// +optional
	Separated SeparatedRules `json:"separated,omitzero"`
	// Accelerators holds the rules for pods that request accelerators.
	// +optional
	Accelerators *AcceleratorRules `json:"accelerators,omitempty"`
	// EphemeralStorage holds the rules for ephemeral storage.
	// +optional
	EphemeralStorage *EphemeralStorageRules `json:"ephemeralStorage,omitempty"`
}

// MemoryPerCPU is a range of memory for one core.
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || !quantity(string(self.min)).isGreaterThan(quantity(string(self.max)))",message="no pod could satisfy the class: min is above max"
type MemoryPerCPU struct {
	// Min is the least memory for one core, such as 1Gi.
	// +optional
	Min *resource.Quantity `json:"min,omitempty"`
	// Max is the most memory for one core, such as 6.5Gi.
	// +optional
	Max *resource.Quantity `json:"max,omitempty"`
}

// WithoutBursting holds the rules of a class whose limits equal their requests.
type WithoutBursting struct {
	// Min raises the class's minimum.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// CPUStep is what a pod's CPU is rounded up to a multiple of. The default is 250m.
	// +optional
	CPUStep *resource.Quantity `json:"cpuStep,omitempty"`
}

// ArchitectureRules holds the maximum on one architecture.
type ArchitectureRules struct {
	// Name is the value of the node label kubernetes.io/arch, such as arm64.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Max is the size above which such a pod is refused.
	Max Amounts `json:"max"`
}

// DaemonSetRules holds the rules for the pods of DaemonSets.
type DaemonSetRules struct {
	// Defaults are the requests of a container that has none.
	// +optional
	Defaults Amounts `json:"defaults,omitzero"`
	// DefaultEphemeralStorage is the ephemeral storage of a container that has none.
	// +optional
	DefaultEphemeralStorage *resource.Quantity `json:"defaultEphemeralStorage,omitempty"`
	// Min is what a smaller pod is raised to.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// MinWithoutBursting raises Min when bursting is false.
	// +optional
	MinWithoutBursting Amounts `json:"minWithoutBursting,omitzero"`
}

// SeparatedRules holds the rules for a pod that has a toleration with a matching node selector, the annotation
// cluster-autoscaler.kubernetes.io/safe-to-evict: "false", or required pod anti-affinity.
type SeparatedRules struct {
	// Defaults replaces the class's defaults.
	// +optional
	Defaults Amounts `json:"defaults,omitzero"`
	// Min is what a smaller pod is raised to. A smaller pod with required anti-affinity is refused.
	// +optional
	Min Amounts `json:"min,omitzero"`
}

// AcceleratorRules holds the rules for pods that request accelerators. Such pods have no default, minimum or ratio of CPU and memory.
type AcceleratorRules struct {
	// Resource is the extended resource that counts accelerators, such as nvidia.com/gpu.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Resource string `json:"resource"`
	// NodeSelectorKey is the node label by which a pod picks the type. A pod that picks none has the class's maximum.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	NodeSelectorKey string `json:"nodeSelectorKey"`
	// MaxEphemeralStorage replaces the class's maximum of ephemeral storage.
	// +optional
	MaxEphemeralStorage *resource.Quantity `json:"maxEphemeralStorage,omitempty"`
	// Shapes lists the maximums by type and count. A pod that picks a type or a count that is not listed is refused.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +listMapKey=count
	// +kubebuilder:validation:MaxItems=128
	Shapes []AcceleratorShape `json:"shapes,omitempty"`
}

// AcceleratorShape is the maximum of a pod with a number of accelerators of one type.
type AcceleratorShape struct {
	// Type is the value of the node label.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Type string `json:"type"`
	// Count is the number of accelerators in the pod.
	// +kubebuilder:validation:Minimum=1
	Count int32 `json:"count"`
	// Max is the size above which such a pod is refused.
	// +optional
	Max Amounts `json:"max,omitzero"`
	// MaxEphemeralStorage replaces the maximum of ephemeral storage.
	// +optional
	MaxEphemeralStorage *resource.Quantity `json:"maxEphemeralStorage,omitempty"`
}

// EphemeralStorageRules holds the rules for ephemeral storage. Its limit is set to its request, unless requests is FromLimits.
type EphemeralStorageRules struct {
	// Default is the request of a container that has none.
	// +optional
	Default *resource.Quantity `json:"default,omitempty"`
	// Min is what a smaller container is raised to.
	// +optional
	Min *resource.Quantity `json:"min,omitempty"`
	// Max is the pod's total above which it is refused.
	// +optional
	Max *resource.Quantity `json:"max,omitempty"`
}

// SizeClassStatus says whether the class is in effect.
type SizeClassStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Namespaces is how many namespaces name this class.
	// +optional
	Namespaces int32 `json:"namespaces"`
	// Min is the smallest ordinary pod that the class admits, with its ratio, bursting and CPU step counted.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// Conditions holds Ready, which is false with the cause for an invalid class.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
