package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sizing holds what the owner of one workload asks for, and what Trimtab decided.
// The operator creates one for each workload that a policy selects.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=trimtab,shortName=sz
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.pods`
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=`.status.podRequests.inForce.cpu`
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=`.status.podRequests.inForce.memory`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.status.policy`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Sizing struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SizingSpec `json:"spec"`
	// +optional
	Status SizingStatus `json:"status,omitzero"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// SizingList is a list of Sizing objects.
// +kubebuilder:object:root=true
type SizingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Sizing `json:"items"`
}

// SizingSpec is what the workload's owner asks for.
// +kubebuilder:validation:XValidation:rule="has(self.autoscale) || !has(oldSelf.autoscale) || !oldSelf.autoscale.enabled",message="autoscale can be removed only while it is off: set autoscale.enabled to false first"
type SizingSpec struct {
	// Workload is the workload. The Sizing's name must follow from it.
	// +kubebuilder:validation:XValidation:rule="self.kind == oldSelf.kind && self.name == oldSelf.name",message="the workload cannot be changed"
	Workload WorkloadReference `json:"workload"`
	// Mode overrides the policy's mode.
	// +optional
	Mode Mode `json:"mode,omitempty"`
	// Guaranteed overrides the policy's setting for Guaranteed pods.
	// +optional
	Guaranteed GuaranteedMode `json:"guaranteed,omitempty"`
	// Profile names a shipped profile, or one in Settings.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Profile string `json:"profile,omitempty"`
	// PausedUntil stops automatic changes until this time.
	// +optional
	PausedUntil *metav1.Time `json:"pausedUntil,omitempty"`
	// Restored holds the workload at its declared size, and gives running pods back what Trimtab took. The owner's values still apply.
	// +optional
	Restored bool `json:"restored,omitempty"`
	// RestoredAt is set by a repeated `trimtab restore`. Each new value has Trimtab try refused resizes again at once.
	// +optional
	RestoredAt *metav1.Time `json:"restoredAt,omitempty"`
	// ResumedAt ends the waits that began before this time: after another tool kept undoing a size, or after an autoscaler was deleted.
	// +optional
	ResumedAt *metav1.Time `json:"resumedAt,omitempty"`
	// Containers holds the owner's values. They apply in every mode.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Containers []ContainerSpec `json:"containers,omitempty"`
	// Autoscale sets up horizontal autoscaling.
	// +optional
	Autoscale *Autoscale `json:"autoscale,omitempty"`
}

// ContainerSpec is what an owner asks for one container.
type ContainerSpec struct {
	// Name is the container's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Exclude leaves the container as declared, except for the values given here.
	// +optional
	Exclude bool `json:"exclude,omitempty"`
	// CPU holds the owner's CPU values.
	// +optional
	CPU OwnerValues `json:"cpu,omitzero"`
	// Memory holds the owner's memory values.
	// +optional
	Memory OwnerValues `json:"memory,omitzero"`
}

// OwnerValues fixes or bounds one resource. One value, or a request equal to the limit, is fixed.
// With a request below the limit, the limit is fixed and the request moves between the two.
// +kubebuilder:validation:XValidation:rule="!has(self.automatic) || !self.automatic || (!has(self.request) && !has(self.limit))",message="an automatic resource takes no request or limit"
// +kubebuilder:validation:XValidation:rule="!(has(self.min) || has(self.max)) || !(has(self.request) || has(self.limit))",message="min and max bound automatic sizing, so they go without a request or a limit"
type OwnerValues struct {
	Values `json:",inline"`
	// Min is the least request that automatic sizing gives. A pod below it is raised. It adds no limit.
	// +optional
	Min *resource.Quantity `json:"min,omitempty"`
	// Max is the most request that automatic sizing gives, except to rescue a pod. It adds no limit.
	// +optional
	Max *resource.Quantity `json:"max,omitempty"`
	// Automatic hands the resource to Trimtab even where the policy reads the template's values as bounds.
	// +optional
	Automatic bool `json:"automatic,omitempty"`
}

// Conditions of a Sizing, besides ConditionReady.
const (
	// ConditionUsageAvailable is true while the workload has fresh readings.
	ConditionUsageAvailable = "UsageAvailable"
	// ConditionApplied is true when the running pods have the size that they should have.
	ConditionApplied = "Applied"
	// ConditionHealthy is false while a lasting problem needs a person: a blocked rescue, a leak, a full quota.
	ConditionHealthy = "Healthy"
)

// SizingStatus is the latest decision. It is written when a size or a reason changes, and hourly otherwise.
type SizingStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// DecidedAt is when the numbers in this status were taken.
	// +optional
	DecidedAt *metav1.Time `json:"decidedAt,omitempty"`
	// Policy is the SizingPolicy that the workload follows.
	// +optional
	Policy string `json:"policy,omitempty"`
	// Mode is the mode in effect.
	// +optional
	Mode Mode `json:"mode,omitempty"`
	// Strategy is the strategy in effect.
	// +optional
	Strategy StrategyType `json:"strategy,omitempty"`
	// Guaranteed is the setting in effect, if the workload's pods are declared Guaranteed.
	// +optional
	Guaranteed GuaranteedMode `json:"guaranteed,omitempty"`
	// Pods is the number of live pods.
	// +optional
	Pods int32 `json:"pods"`
	// Runs is set for pods that run to completion.
	// +optional
	Runs *RunsStatus `json:"runs,omitempty"`
	// PodsWaiting is how many of them lack the size that they should have.
	// +optional
	PodsWaiting int32 `json:"podsWaiting,omitempty"`
	// Waiting lists the first 20 of those pods, each with its reason.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Waiting []WaitingPod `json:"waiting,omitempty"`
	// Alerts lists the warnings and critical alerts whose cause lasts: up to 32, the critical ones first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Alerts []OpenAlert `json:"alerts,omitempty"`
	// Rollout is the state of an unfinished rollout.
	// +optional
	Rollout RolloutState `json:"rollout,omitempty"`
	// GoneSince is when the workload was first found missing.
	// +optional
	GoneSince *metav1.Time `json:"goneSince,omitempty"`
	// PodRequests is what one pod reserves, with its init containers and overhead.
	// +optional
	PodRequests PodRequests `json:"podRequests,omitzero"`
	// Variants lists the sets of pods that have sizes of their own: a DaemonSet's on each size of node, or those of templates
	// that run side by side. The entries of the first one have the variant default.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Variants []VariantStatus `json:"variants,omitempty"`
	// Containers holds the sizes, by container and variant.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +listMapKey=variant
	// +kubebuilder:validation:MaxItems=256
	Containers []ContainerStatus `json:"containers,omitempty"`
	// InitContainers holds the sizes of the init containers that were killed for memory, or whose CPU request sets their pod's. Only new pods get them.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +listMapKey=variant
	// +kubebuilder:validation:MaxItems=64
	InitContainers []ContainerStatus `json:"initContainers,omitempty"`
	// Autoscale describes horizontal autoscaling.
	// +optional
	Autoscale *AutoscaleStatus `json:"autoscale,omitempty"`
	// Conditions holds Ready, UsageAvailable, Applied, Healthy and AutoscalingReady.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// WaitingPod is a pod that lacks the size that it should have.
type WaitingPod struct {
	// Name is the pod's name.
	Name string `json:"name"`
	// Reason is the stable code of what it waits for.
	Reason string `json:"reason"`
	// Message says that in one sentence.
	Message string `json:"message"`
}

// RolloutState is how an unfinished rollout is going.
// +kubebuilder:validation:Enum=InProgress;Unschedulable;QuotaExceeded;PodsRefused;PodsNotStarting;NotBecomingReady;DeadlineExceeded
type RolloutState string

// The states of an unfinished rollout.
const (
	RolloutInProgress       RolloutState = "InProgress"
	RolloutUnschedulable    RolloutState = "Unschedulable"
	RolloutQuotaExceeded    RolloutState = "QuotaExceeded"
	RolloutPodsRefused      RolloutState = "PodsRefused"
	RolloutPodsNotStarting  RolloutState = "PodsNotStarting"
	RolloutNotBecomingReady RolloutState = "NotBecomingReady"
	RolloutDeadlineExceeded RolloutState = "DeadlineExceeded"
)

// PodRequests is one pod's effective request, at each of its sizes.
type PodRequests struct {
	// Declared is what the pods would reserve without Trimtab, on average.
	// +optional
	Declared Amounts `json:"declared,omitzero"`
	// InForce is what the pods reserve now, on average. With no pods it is Target.
	// +optional
	InForce Amounts `json:"inForce,omitzero"`
	// Target is at the size that has been decided. It differs from InForce while pods wait for that size.
	// +optional
	Target Amounts `json:"target,omitzero"`
	// Recommended is what Auto mode would deliver at today's usage, once every wait is over.
	// +optional
	Recommended Amounts `json:"recommended,omitzero"`
	// Relaxed is what Auto mode would deliver with guaranteed: Relax, where that is less.
	// +optional
	Relaxed Amounts `json:"relaxed,omitzero"`
	// Used is the mean usage of a pod.
	// +optional
	Used Amounts `json:"used,omitzero"`
	// Peak adds up each container's highest usage in the last day, in its busiest pod. Nodes are counted with it.
	// +optional
	Peak Amounts `json:"peak,omitzero"`
}

// VariantStatus is a set of a workload's pods that has sizes of its own.
type VariantStatus struct {
	// Name is the variant of its entries, unless it is listed first.
	Name string `json:"name"`
	// Description says which pods it holds.
	// +optional
	Description string `json:"description,omitempty"`
	// Pods is the number of its live pods. A variant with none keeps its sizes for their return.
	Pods int32 `json:"pods"`
	// Recommended is podRequests.recommended for one of these pods, where there are several variants.
	// +optional
	Recommended Amounts `json:"recommended,omitzero"`
	// Peak is podRequests.peak for one of these pods, where there are several variants.
	// +optional
	Peak Amounts `json:"peak,omitzero"`
}

// DefaultVariant marks the entries of a workload that has no variants, and else those of its first one.
const DefaultVariant = "default"

// ContainerStatus is the decision for one container.
type ContainerStatus struct {
	// Name is the container's name.
	Name string `json:"name"`
	// Variant names the pods that this size is for.
	// +kubebuilder:default=default
	Variant string `json:"variant"`
	// Sidecar is true for a native sidecar.
	// +optional
	Sidecar bool `json:"sidecar,omitempty"`
	// Profile is the profile in effect, named or detected.
	// +optional
	Profile string `json:"profile,omitempty"`
	// OnlyForImage is set while memory has been doubled and no pod has stayed up with it. A pod with another image does not get that memory.
	// +optional
	OnlyForImage string `json:"onlyForImage,omitempty"`
	// RunsOf is the last part of the image name whose runs were measured, for a container that is sized by its runs. For an init container it includes the tag. A pod with another image starts as declared.
	// +optional
	RunsOf string `json:"runsOf,omitempty"`
	// CPU is the decision for CPU.
	CPU ResourceStatus `json:"cpu"`
	// Memory is the decision for memory.
	Memory ResourceStatus `json:"memory"`
}

// Control says who decides a resource's size.
// +kubebuilder:validation:Enum=Automatic;Bounded;Fixed;Held;Excluded
type Control string

// The kinds of control.
const (
	// ControlAutomatic leaves it to Trimtab.
	ControlAutomatic Control = "Automatic"
	// ControlBounded fixes the limit, and moves the request within the owner's range.
	ControlBounded Control = "Bounded"
	// ControlFixed keeps the owner's value.
	ControlFixed Control = "Fixed"
	// ControlHeld keeps a template's value of unknown origin until the owner keeps or releases it.
	ControlHeld Control = "Held"
	// ControlExcluded keeps the declared value, because the policy or the owner leaves it out.
	ControlExcluded Control = "Excluded"
)

// ResourceStatus is the decision for one resource of one container.
type ResourceStatus struct {
	// Control says who decides.
	Control Control `json:"control"`
	// Owner holds the fixed, bounding or held values.
	// +optional
	Owner Values `json:"owner,omitzero"`
	// Declared is what the template says.
	// +optional
	Declared Values `json:"declared,omitzero"`
	// Admitted is what a pod gets without Trimtab, where the cluster's admission makes that differ from Declared.
	// +optional
	Admitted Values `json:"admitted,omitzero"`
	// Current is what running pods have, where that differs from InForce. Of several such sizes it is the oldest pod's. A request of 0 is none.
	// +optional
	Current Values `json:"current,omitzero"`
	// InForce is what pods are given.
	// +optional
	InForce Values `json:"inForce,omitzero"`
	// AtCreation is what new pods are given, where that differs from InForce.
	// +optional
	AtCreation Values `json:"atCreation,omitzero"`
	// OnlyWithRoom is true if the request in AtCreation depends on a node having room for it. Without room, a new pod gets the request in InForce.
	// +optional
	OnlyWithRoom bool `json:"onlyWithRoom,omitempty"`
	// AsDeclared is true while new pods are left as declared, although another size is in force.
	// +optional
	AsDeclared bool `json:"asDeclared,omitempty"`
	// Reachable is what Auto mode would deliver. It is set when an autoscaler, an owner or a quota makes that differ from Recommended.
	// +optional
	Reachable Values `json:"reachable,omitzero"`
	// Recommended is what usage calls for, whether or not it can be applied now.
	// +optional
	Recommended Values `json:"recommended,omitzero"`
	// Usage is the latest reading of the busiest pod.
	// +optional
	Usage *resource.Quantity `json:"usage,omitempty"`
	// NextRise is the next daily or weekly rise, within a day, that the request in force does not cover.
	// +optional
	NextRise *Rise `json:"nextRise,omitempty"`
	// Strain is set while a pod is throttled, waits for the resource, or holds much file cache.
	// +optional
	Strain *Strain `json:"strain,omitempty"`
	// Reason is the stable code of the outcome.
	Reason string `json:"reason"`
	// Message is the outcome in one sentence.
	Message string `json:"message"`
	// Steps lists, in order, the strategy and each guard that had an effect.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Steps []Step `json:"steps,omitempty"`
}

// Step is the effect of the strategy or of one guard.
type Step struct {
	// Name is the guard's name, or "strategy".
	Name string `json:"name"`
	// Reason is the stable code of its effect.
	Reason string `json:"reason"`
	// Message gives the numbers, and what would lift a block.
	Message string `json:"message"`
	// Result is the size after this step.
	// +optional
	Result Values `json:"result,omitzero"`
}
