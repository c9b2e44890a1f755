package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// StrategyType names a rule that proposes sizes.
// +kubebuilder:validation:Enum=Adaptive;Step;Headroom
type StrategyType string

// The strategies.
const (
	StrategyAdaptive StrategyType = "Adaptive"
	StrategyStep     StrategyType = "Step"
	StrategyHeadroom StrategyType = "Headroom"
)

// Pace is how closely Adaptive follows demand.
// +kubebuilder:validation:Enum=Calm;Balanced;Responsive
type Pace string

// The paces.
const (
	// PaceCalm makes about 4 resizes a day.
	PaceCalm Pace = "Calm"
	// PaceBalanced makes about 7, and runs short of CPU least often.
	PaceBalanced Pace = "Balanced"
	// PaceResponsive makes up to 24, as a mean over workloads.
	PaceResponsive Pace = "Responsive"
)

// Strategy picks the rule that proposes sizes, and holds its settings.
type Strategy struct {
	// Type is the rule. The default is Adaptive.
	// +optional
	Type StrategyType `json:"type,omitempty"`
	// Adaptive learns each container's needs from its history.
	// +optional
	Adaptive AdaptiveStrategy `json:"adaptive,omitzero"`
	// Step grows by half or halves, by a fixed rule.
	// +optional
	Step StepStrategy `json:"step,omitzero"`
	// Headroom keeps a fixed margin over current usage.
	// +optional
	Headroom HeadroomStrategy `json:"headroom,omitzero"`
}

// AdaptiveStrategy holds the settings of Adaptive.
type AdaptiveStrategy struct {
	// Pace is how closely sizes follow demand. The default is Calm.
	// +optional
	Pace Pace `json:"pace,omitempty"`
	// WarmUp is how much history a request needs before it shrinks. A limit needs 7 times as much. The default is 24h.
	// +optional
	WarmUp *Duration `json:"warmUp,omitempty"`
}

// StepStrategy holds the settings of Step.
// +kubebuilder:validation:XValidation:rule="(has(self.downPercent) ? self.downPercent : 20) < (has(self.upPercent) ? self.upPercent : 80)",message="downPercent must be below upPercent"
type StepStrategy struct {
	// UpPercent is the share of the request above which it grows. The default is 80.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	UpPercent *int32 `json:"upPercent,omitempty"`
	// DownPercent is the share of the request below which it halves. The default is 20.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	DownPercent *int32 `json:"downPercent,omitempty"`
	// Readings is the size of the window. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=10
	Readings *int32 `json:"readings,omitempty"`
}

// HeadroomStrategy holds the settings of Headroom.
type HeadroomStrategy struct {
	// HeadroomPercent is the margin over usage. The default is 20.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	HeadroomPercent *int32 `json:"headroomPercent,omitempty"`
	// UpPercent is the smallest increase worth making, as a share of the request. The default is 20.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	UpPercent *int32 `json:"upPercent,omitempty"`
	// DownPercent is the smallest decrease worth making, as a share of the request. The default is 20.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	DownPercent *int32 `json:"downPercent,omitempty"`
	// MinChangeCPU is the smallest change of CPU worth making. The default is 50m.
	// +optional
	MinChangeCPU *resource.Quantity `json:"minChangeCPU,omitempty"`
	// MinChangeMemory is the smallest change of memory worth making. The default is 64Mi.
	// +optional
	MinChangeMemory *resource.Quantity `json:"minChangeMemory,omitempty"`
	// StabilizationWindow is how long the target must stay the same. The default is 5m.
	// +optional
	StabilizationWindow *Duration `json:"stabilizationWindow,omitempty"`
	// Cooldown is the least time between resizes. The default is 10m.
	// +optional
	Cooldown *Duration `json:"cooldown,omitempty"`
	// AllowDownscale, when false, makes sizes only grow. The default is true.
	// +optional
	AllowDownscale *bool `json:"allowDownscale,omitempty"`
}
