package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SettingsName is the name of the cluster's one Settings object.
const SettingsName = "default"

// Settings holds what applies to the whole cluster. Without it, the defaults apply.
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=settings,singular=settings,scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="a cluster has one Settings, named default"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Tuning",type=string,JSONPath=`.spec.tuning`
// +kubebuilder:printcolumn:name="In-place resize",type=string,JSONPath=`.status.conditions[?(@.type=="InPlaceResize")].status`
// +kubebuilder:printcolumn:name="Metrics",type=string,JSONPath=`.status.conditions[?(@.type=="MetricsAvailable")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Settings struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec SettingsSpec `json:"spec"`
	// +optional
	Status SettingsStatus `json:"status,omitzero"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// SettingsList is a list of Settings objects.
// +kubebuilder:object:root=true
type SettingsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Settings `json:"items"`
}

// Tuning is the cluster-wide switch for automatic changes.
// +kubebuilder:validation:Enum=Auto;Expert
type Tuning string

// The positions of the switch.
const (
	// TuningAuto lets policies act.
	TuningAuto Tuning = "Auto"
	// TuningExpert stops every automatic change. Sizes in force and owners' values still apply.
	TuningExpert Tuning = "Expert"
)

// SettingsSpec holds the settings.
type SettingsSpec struct {
	// Tuning switches automatic changes on or off.
	// +optional
	// +kubebuilder:default=Auto
	Tuning Tuning `json:"tuning,omitempty"`
	// Restored holds every workload at its declared size. `trimtab restore -A` sets it, and `trimtab resume -A` clears it.
	// +optional
	Restored bool `json:"restored,omitempty"`

	// AllocationRatios turn flat sizes into requests, in size classes, project quotas and charts.
	// +optional
	AllocationRatios AllocationRatios `json:"allocationRatios,omitzero"`

	// Prices turn savings into money.
	// +optional
	Prices *Prices `json:"prices,omitempty"`

	// Notifications says where alerts are sent.
	// +optional
	Notifications *Notifications `json:"notifications,omitempty"`

	// Profiles adds profiles, or replaces shipped ones of the same name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Profiles []Profile `json:"profiles,omitempty"`

	// Tiers adds tiers of project, or replaces shipped ones of the same name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Tiers []Tier `json:"tiers,omitempty"`
}

// Prices are what reserved resources cost for a month.
type Prices struct {
	// Currency is shown beside amounts of money.
	// +optional
	// +kubebuilder:default=USD
	// +kubebuilder:validation:MaxLength=8
	Currency string `json:"currency,omitempty"`
	// CoreMonth is the price of one CPU core, such as "23.5".
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]{1,9}([.][0-9]{1,6})?$')",message="write a price like 23.5, with a point for decimals and no currency"
	CoreMonth string `json:"coreMonth"`
	// GiBMonth is the price of one GiB of memory, such as "3.1".
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]{1,9}([.][0-9]{1,6})?$')",message="write a price like 23.5, with a point for decimals and no currency"
	GiBMonth string `json:"gibMonth"`
}

// Profile describes a kind of container.
type Profile struct {
	// Name is what a Sizing or the label trimtab.dev/profile refers to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Requests go to a container that declares nothing and has no history.
	// +optional
	Requests Amounts `json:"requests,omitzero"`
	// Limits go with them.
	// +optional
	Limits Amounts `json:"limits,omitzero"`
	// Min is the least that a decrease may reach.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// MinCPULimit is the least that a CPU limit is lowered to.
	// +optional
	MinCPULimit *resource.Quantity `json:"minCPULimit,omitempty"`
	// Stateful makes workloads of this profile need more evidence before they change, as StatefulSets do.
	// +optional
	Stateful bool `json:"stateful,omitempty"`
}

// Conditions of Settings, besides ConditionReady.
const (
	// ConditionInPlaceResize is true if the cluster can resize running pods.
	ConditionInPlaceResize = "InPlaceResize"
	// ConditionMetricsAvailable is true while metrics.k8s.io answers.
	ConditionMetricsAvailable = "MetricsAvailable"
)

// SettingsStatus is what the operator found out about the cluster.
type SettingsStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Notifications is how the delivery of alerts is going.
	// +optional
	Notifications *NotificationsStatus `json:"notifications,omitempty"`
	// Conditions holds Ready, InPlaceResize, MetricsAvailable and StrainAvailable.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
