package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// Labels that users set.
const (
	// LabelMode on a namespace, with the value "auto", selects it for the shipped policy "auto"; "recommend" keeps it out.
	LabelMode = "trimtab.dev/mode"
	// LabelDeclared on a namespace, with the value "bounds", selects it for the policy that "trimtab enable --keep-declared" makes.
	LabelDeclared = "trimtab.dev/declared"
	// LabelRestored on a namespace, with the value "true", holds its workloads at their declared sizes. "trimtab restore" sets it.
	LabelRestored = "trimtab.dev/restored"
	// LabelWorkload makes the pods that share its value one workload.
	LabelWorkload = "trimtab.dev/workload"
	// LabelProfile names the profile of a pod's workload.
	LabelProfile = "trimtab.dev/profile"
)

// Annotations on pods.
const (
	// AnnotationDeclared holds, as JSON by container name, the resources that a pod had before Trimtab first sized it.
	AnnotationDeclared = "trimtab.dev/declared"
	// AnnotationAddedLimits lists, as CONTAINER/RESOURCE with commas between, the limits that the webhook gave a pod which had none.
	AnnotationAddedLimits = "trimtab.dev/added-limits"
	// AnnotationResizedAt is the time of the pod's latest resize.
	AnnotationResizedAt = "trimtab.dev/resized-at"
	// AnnotationRaisedAt is the time of the latest resize that raised a memory limit of the pod.
	AnnotationRaisedAt = "trimtab.dev/raised-at"
	// AnnotationResizeMark lets Trimtab tell whether something else has changed the pod's size since its latest resize.
	AnnotationResizeMark = "trimtab.dev/resize-mark"
	// AnnotationDryRun holds the sizes that a dry run tries. The webhook ignores it on a pod that is really created.
	AnnotationDryRun = "trimtab.dev/dry-run"
	// AnnotationDefaultContainer is kubectl's name for the container that is meant where none is named.
	AnnotationDefaultContainer = "kubectl.kubernetes.io/default-container"
	// AnnotationDoNotDisrupt, as an annotation or a label with any value but a clear no, forbids replacing the pod.
	AnnotationDoNotDisrupt = "trimtab.dev/do-not-disrupt"
)

// ConditionReady is true on an object that is valid and in effect.
const ConditionReady = "Ready"

// Amounts is an amount of CPU and of memory.
type Amounts struct {
	// CPU is in cores, such as 2 or 250m.
	// +optional
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is in bytes, such as 512Mi.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`
}

// Values is the request and the limit of one resource.
type Values struct {
	// Request is what the scheduler reserves.
	// +optional
	Request *resource.Quantity `json:"request,omitempty"`
	// Limit is the most that the container may use.
	// +optional
	Limit *resource.Quantity `json:"limit,omitempty"`
}

// Mode says how much Trimtab does.
// +kubebuilder:validation:Enum=Recommend;OnCreate;Auto
type Mode string

// The modes.
const (
	// ModeRecommend changes nothing but what an owner sets in the Sizing.
	ModeRecommend Mode = "Recommend"
	// ModeOnCreate sizes new pods only.
	ModeOnCreate Mode = "OnCreate"
	// ModeAuto sizes new pods and resizes running ones.
	ModeAuto Mode = "Auto"
)

// ResourceName is a resource that Trimtab can size.
// +kubebuilder:validation:Enum=cpu;memory
type ResourceName string

// Severity ranks a journal entry.
// +kubebuilder:validation:Enum=info;warning;critical
type Severity string

// The severities, from lowest to highest.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityCritical Severity = "critical"
)

// AtLeast reports whether s is as severe as other, or more.
func (s Severity) AtLeast(other Severity) bool {
	return s == other || s == SeverityCritical || other == SeverityInfo
}
