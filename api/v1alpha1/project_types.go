package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Marks on the namespaces of a project. Only project admins can change them.
const (
	// LabelProject names the project that a namespace, or an object made for it, belongs to.
	LabelProject = "trimtab.dev/project"
	// LabelEnvironment names the environment that a namespace holds.
	LabelEnvironment = "trimtab.dev/environment"
	// LabelAdopted is "true" on a namespace that existed before its project took it.
	LabelAdopted = "trimtab.dev/adopted"
)

// VerbAdminister is the RBAC verb on projects that makes a user a project admin.
const VerbAdminister = "administer"

// TierNone is the tier of a project that names none.
const TierNone = "none"

// Project is a team's share of the cluster: one namespace for each environment, with a quota from its tier.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 61 && !self.metadata.name.contains('.')",message="a project's name starts the names of its namespaces, so it has no dots and at most 61 characters"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.environments) || self.spec.environments.all(e, size(self.metadata.name) + size(e.name) < 63)",message="a namespace's name, PROJECT-ENVIRONMENT, has at most 63 characters: shorten the environment's name"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Tier",type=string,JSONPath=`.status.tier`
// +kubebuilder:printcolumn:name="Environments",type=integer,JSONPath=`.status.usedEnvironments`
// +kubebuilder:printcolumn:name="Max",type=integer,JSONPath=`.status.maxEnvironments`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Project struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec ProjectSpec `json:"spec"`
	// +optional
	Status ProjectStatus `json:"status,omitzero"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// ProjectList is a list of Project objects.
// +kubebuilder:object:root=true
type ProjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Project `json:"items"`
}

// ProjectSpec holds the environments, their quotas, and who has access.
// Owners may change displayName, members and the names in environments. The rest is for admins.
type ProjectSpec struct {
	// DisplayName is the project's name for people.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	DisplayName string `json:"displayName,omitempty"`
	// Tier gives each environment its own quota. It is none, small, medium, large, or a tier in Settings.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Tier string `json:"tier,omitempty"`
	// MaxEnvironments overrides the tier's count of environments.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MaxEnvironments *int32 `json:"maxEnvironments,omitempty"`
	// Owners add and remove environments, and have the edit role in them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Owners []Subject `json:"owners,omitempty"`
	// Members read the project, and have the view role in its environments.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Members []Subject `json:"members,omitempty"`
	// Environments each get the namespace PROJECT-NAME. Removing one leaves its namespace as it is.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	Environments []Environment `json:"environments,omitempty"`
	// RecordedOverrides is written by the operator when a busy namespace gets its first quota, and
	// admins may lower it. Leave it out of manifests, so that applying one keeps it.
	// +optional
	// +listType=map
	// +listMapKey=environment
	// +kubebuilder:validation:MaxItems=200
	RecordedOverrides []RecordedOverride `json:"recordedOverrides,omitempty"`
}

// Subject is a user, a group or a service account.
// +kubebuilder:validation:XValidation:rule="(self.kind == 'ServiceAccount') == has(self.__namespace__)",message="a ServiceAccount needs a namespace, and a User or Group takes none"
type Subject struct {
	// Kind is User, Group or ServiceAccount.
	// +kubebuilder:validation:Enum=User;Group;ServiceAccount
	Kind string `json:"kind"`
	// Name is the subject's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace is a service account's namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
}

// Environment is one namespace of a project.
type Environment struct {
	// Name ends the namespace's name.
	// +kubebuilder:validation:MaxLength=61
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="use lower-case letters, digits and dashes, with no dash at either end"
	Name string `json:"name"`
	// Adopt takes the namespace if it already exists and belongs to no project.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
	// Quota replaces the tier's, here only.
	// +optional
	Quota *QuotaOverride `json:"quota,omitempty"`
}

// QuotaOverride is either four caps, or a flat size that the allocation ratios expand.
// +kubebuilder:validation:XValidation:rule="has(self.cpu) || has(self.memory) || has(self.dedicatedCPU) ? has(self.cpu) && has(self.memory) && !has(self.cpuRequest) && !has(self.cpuLimit) && !has(self.memoryRequest) && !has(self.memoryLimit) : has(self.cpuRequest) && has(self.cpuLimit) && has(self.memoryRequest) && has(self.memoryLimit)",message="give all of cpuRequest, cpuLimit, memoryRequest and memoryLimit, or else a flat size: cpu, memory and optionally dedicatedCPU"
type QuotaOverride struct {
	// CPURequest caps the sum of CPU requests.
	// +optional
	CPURequest *resource.Quantity `json:"cpuRequest,omitempty"`
	// CPULimit caps the sum of CPU limits.
	// +optional
	CPULimit *resource.Quantity `json:"cpuLimit,omitempty"`
	// MemoryRequest caps the sum of memory requests.
	// +optional
	MemoryRequest *resource.Quantity `json:"memoryRequest,omitempty"`
	// MemoryLimit caps the sum of memory limits.
	// +optional
	MemoryLimit *resource.Quantity `json:"memoryLimit,omitempty"`
	// CPU is a flat size: the cap on limits, which the CPU ratio divides for the cap on requests.
	// +optional
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is a flat size, as CPU is.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`
	// DedicatedCPU is added undivided to both CPU caps of a flat size.
	// +optional
	DedicatedCPU *resource.Quantity `json:"dedicatedCPU,omitempty"`
}

// QuotaAmounts is one amount for each of a quota's four dimensions.
type QuotaAmounts struct {
	// CPURequest is for CPU requests.
	CPURequest resource.Quantity `json:"cpuRequest"`
	// CPULimit is for CPU limits.
	CPULimit resource.Quantity `json:"cpuLimit"`
	// MemoryRequest is for memory requests.
	MemoryRequest resource.Quantity `json:"memoryRequest"`
	// MemoryLimit is for memory limits.
	MemoryLimit resource.Quantity `json:"memoryLimit"`
}

// RecordedOverride makes room for what ran in a namespace before it had a quota.
type RecordedOverride struct {
	// Environment names the environment.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=61
	Environment string `json:"environment"`
	// Quota raises the tier's caps, unless the environment has an override of its own.
	// +optional
	Quota *QuotaAmounts `json:"quota,omitempty"`
	// Defaults replaces what the LimitRange gives a container that sets no request or no limit.
	// +optional
	Defaults *QuotaAmounts `json:"defaults,omitempty"`
}

// Tier is a size of project.
type Tier struct {
	// Name is what a Project refers to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Quota is what each environment gets. Without it there is no quota.
	// +optional
	Quota *QuotaAmounts `json:"quota,omitempty"`
	// MaxEnvironments is how many environments a project may have.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MaxEnvironments int32 `json:"maxEnvironments"`
}

// ConditionEnvironmentLimitExceeded is true on a Project that has more environments than its cap.
const ConditionEnvironmentLimitExceeded = "EnvironmentLimitExceeded"

// ProjectStatus is the state of the project's namespaces.
type ProjectStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Tier is the tier in effect.
	// +optional
	Tier string `json:"tier,omitempty"`
	// TierEnvironments is that tier's count of environments.
	// +optional
	TierEnvironments int32 `json:"tierEnvironments"`
	// MaxEnvironments is the cap in effect.
	// +optional
	MaxEnvironments int32 `json:"maxEnvironments"`
	// UsedEnvironments counts against the cap: the listed environments and the namespaces left behind.
	// +optional
	UsedEnvironments int32 `json:"usedEnvironments"`
	// Environments holds the listed environments, then those left behind.
	// +optional
	// +listType=map
	// +listMapKey=name
	Environments []EnvironmentStatus `json:"environments,omitempty"`
	// Conditions holds Ready and EnvironmentLimitExceeded.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// EnvironmentState says where an environment stands.
// +kubebuilder:validation:Enum=Active;Measuring;LeftBehind;Terminating;Refused
type EnvironmentState string

// The states of an environment.
const (
	// EnvironmentActive has its namespace.
	EnvironmentActive EnvironmentState = "Active"
	// EnvironmentMeasuring has its namespace, and waits for usage readings before it gets its first quota.
	EnvironmentMeasuring EnvironmentState = "Measuring"
	// EnvironmentLeftBehind is no longer listed. Its namespace keeps its quota and its slot.
	EnvironmentLeftBehind EnvironmentState = "LeftBehind"
	// EnvironmentTerminating gets a new namespace once the old one is gone.
	EnvironmentTerminating EnvironmentState = "Terminating"
	// EnvironmentRefused has no namespace, for the reason given.
	EnvironmentRefused EnvironmentState = "Refused"
)

// HasNamespace reports whether an environment in this state holds a live namespace.
func (s EnvironmentState) HasNamespace() bool {
	return s == EnvironmentActive || s == EnvironmentMeasuring || s == EnvironmentLeftBehind
}

// EnvironmentStatus is the state of one environment.
type EnvironmentStatus struct {
	// Name is the environment's name.
	Name string `json:"name"`
	// Namespace is its namespace's name.
	Namespace string `json:"namespace"`
	// State says where it stands.
	State EnvironmentState `json:"state"`
	// Reason is the stable code of what needs attention, if anything does.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says the same in one sentence.
	// +optional
	Message string `json:"message,omitempty"`
	// MeasuringSince is when the wait for usage readings began.
	// +optional
	MeasuringSince *metav1.Time `json:"measuringSince,omitempty"`
	// Adopted is true if the namespace existed before the project took it.
	// +optional
	Adopted bool `json:"adopted,omitempty"`
	// Quota holds the four caps. It is absent where there is no quota.
	// +optional
	Quota *QuotaAmounts `json:"quota,omitempty"`
	// Overridden is true if the quota is not the tier's.
	// +optional
	Overridden bool `json:"overridden"`
	// Used is what the namespace's pods count against a quota. It is absent while that is unknown.
	// +optional
	Used *QuotaAmounts `json:"used,omitempty"`
	// OverQuota is true if use is above any cap. It is absent while use is unknown.
	// +optional
	OverQuota *bool `json:"overQuota"`
}
