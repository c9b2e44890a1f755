package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SizingPolicy says which workloads are sized, and how.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=trimtab,shortName=szp
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Workloads",type=integer,JSONPath=`.status.workloads`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SizingPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SizingPolicySpec `json:"spec"`
	// +optional
	Status SizingPolicyStatus `json:"status,omitzero"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// SizingPolicyList is a list of SizingPolicy objects.
// +kubebuilder:object:root=true
type SizingPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SizingPolicy `json:"items"`
}

// SizingPolicySpec selects workloads and holds the rules for them.
type SizingPolicySpec struct {
	// Priority picks among the policies that match: the highest wins, then the first by name.
	// +optional
	// +kubebuilder:default=0
	Priority int32 `json:"priority,omitempty"`
	// Namespaces selects namespaces. kube-system and Trimtab's own are never selected.
	Namespaces NamespaceSelection `json:"namespaces"`
	// PodSelector narrows the policy to workloads whose pods match.
	// +optional
	PodSelector *metav1.LabelSelector `json:"podSelector,omitempty"`
	// ExcludeContainers lists containers, by name or glob, that are left as declared.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	ExcludeContainers []string `json:"excludeContainers,omitempty"`
	// Mode is Recommend to change nothing, OnCreate to size new pods, or Auto to resize running pods too.
	// +optional
	// +kubebuilder:default=Recommend
	Mode Mode `json:"mode,omitempty"`
	// Jobs says what is done for Jobs, CronJobs and other pods that run to completion. The default is Recommend.
	// +optional
	Jobs JobsMode `json:"jobs,omitempty"`
	// Resources lists what is sized. The default is both.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=2
	Resources []ResourceName `json:"resources,omitempty"`
	// Strategy proposes sizes.
	// +optional
	Strategy Strategy `json:"strategy,omitzero"`
	// Declared says whether the template's values are only a start (Start), or count as the owner's values (Bounds).
	// +optional
	// +kubebuilder:default=Start
	Declared DeclaredMeaning `json:"declared,omitempty"`
	// FormerAutoSizers lists the field managers of earlier right-sizers. Under declared: Bounds, template values that they wrote stay automatic.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	FormerAutoSizers []string `json:"formerAutoSizers,omitempty"`
	// Limits says how limits follow requests.
	// +optional
	// +kubebuilder:default=Auto
	Limits LimitsMode `json:"limits,omitempty"`
	// Guaranteed says how a pod of that QoS class may be made smaller. The default is Keep, or Shrink under limits: EqualRequests.
	// +optional
	Guaranteed GuaranteedMode `json:"guaranteed,omitempty"`
	// Disruption says which pods may be restarted or replaced.
	// +optional
	// +kubebuilder:default=Rescue
	Disruption Disruption `json:"disruption,omitempty"`
	// Bounds confine each container's size.
	// +optional
	Bounds Bounds `json:"bounds,omitzero"`
	// Timing changes the waits.
	// +optional
	Timing Timing `json:"timing,omitzero"`
	// Thresholds changes the points at which guards act.
	// +optional
	Thresholds Thresholds `json:"thresholds,omitzero"`
	// Budgets cap how much the policy changes at once.
	// +optional
	Budgets Budgets `json:"budgets,omitzero"`
	// DecreaseWindows confines automatic decreases to these times. With none, any time will do.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	DecreaseWindows []TimeWindow `json:"decreaseWindows,omitempty"`
}

// NamespaceSelection picks namespaces by name, by label, or by both together.
// +kubebuilder:validation:XValidation:rule="(has(self.include) && size(self.include) > 0) || has(self.selector)",message="name namespaces in include, or give a selector"
type NamespaceSelection struct {
	// Include lists patterns, of which a namespace's whole name must match one.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	Include []string `json:"include,omitempty"`
	// Exclude lists patterns that rule a namespace out.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	Exclude []string `json:"exclude,omitempty"`
	// Match is the syntax of the patterns.
	// +optional
	// +kubebuilder:default=Glob
	Match PatternSyntax `json:"match,omitempty"`
	// Selector picks namespaces by label.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// PatternSyntax is how name patterns are written.
// +kubebuilder:validation:Enum=Glob;Regexp
type PatternSyntax string

// The pattern syntaxes.
const (
	MatchGlob   PatternSyntax = "Glob"
	MatchRegexp PatternSyntax = "Regexp"
)

// DeclaredMeaning is what the values in a pod template mean.
// +kubebuilder:validation:Enum=Start;Bounds
type DeclaredMeaning string

// The meanings of declared values.
const (
	// DeclaredStart makes them the point where sizing starts.
	DeclaredStart DeclaredMeaning = "Start"
	// DeclaredBounds makes them the owner's values.
	DeclaredBounds DeclaredMeaning = "Bounds"
)

// LimitsMode is how limits follow requests.
// +kubebuilder:validation:Enum=Auto;Unchanged;EqualRequests
type LimitsMode string

// The limits modes.
const (
	// LimitsAuto raises a limit when it is in the way. None goes below the declared one, unless guaranteed is Shrink.
	LimitsAuto LimitsMode = "Auto"
	// LimitsUnchanged never moves a limit.
	LimitsUnchanged LimitsMode = "Unchanged"
	// LimitsEqualRequests makes each limit equal to its request.
	LimitsEqualRequests LimitsMode = "EqualRequests"
)

// GuaranteedMode is how a Guaranteed pod, whose requests equal its limits, may be made smaller.
// +kubebuilder:validation:Enum=Keep;Relax;Shrink
type GuaranteedMode string

// The settings for Guaranteed pods.
const (
	// GuaranteedKeep makes the declared size the floor. The pod still grows and is rescued.
	GuaranteedKeep GuaranteedMode = "Keep"
	// GuaranteedRelax gives new pods the declared limits and sized requests, so they are Burstable. Pods with whole CPUs stay Guaranteed.
	GuaranteedRelax GuaranteedMode = "Relax"
	// GuaranteedShrink lowers request and limit together, unless something in the pod may depend on the limit.
	GuaranteedShrink GuaranteedMode = "Shrink"
)

// Disruption is what Trimtab may restart or replace.
// +kubebuilder:validation:Enum=Never;Rescue;Allowed
type Disruption string

// The disruption settings.
const (
	// DisruptionNever allows nothing.
	DisruptionNever Disruption = "Never"
	// DisruptionRescue allows pods that are already failing, and one at a time to relieve a hot node.
	DisruptionRescue Disruption = "Rescue"
	// DisruptionAllowed also allows healthy pods that cannot be resized in place.
	DisruptionAllowed Disruption = "Allowed"
)

// Bounds confine a container's size.
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || !has(self.min.cpu) || !has(self.max.cpu) || !quantity(string(self.min.cpu)).isGreaterThan(quantity(string(self.max.cpu)))",message="min.cpu is above max.cpu"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || !has(self.min.memory) || !has(self.max.memory) || !quantity(string(self.min.memory)).isGreaterThan(quantity(string(self.max.memory)))",message="min.memory is above max.memory"
type Bounds struct {
	// Min is the least that a decrease may reach.
	// +optional
	Min Amounts `json:"min,omitzero"`
	// Max is the most that a request or a limit is raised to, by Trimtab or by an owner.
	// +optional
	Max Amounts `json:"max,omitzero"`
}

// Timing holds the waits. Durations are written as 90s, 5m or 24h.
type Timing struct {
	// Interval is the time between checks. The default is 60s.
	// +optional
	Interval *Duration `json:"interval,omitempty"`
	// StartupGrace is how long after a start a pod's routine readings are ignored. The default is 5m.
	// +optional
	StartupGrace *Duration `json:"startupGrace,omitempty"`
	// ShortRun is for containers that restart often: a run shorter than this does not begin a new startupGrace. The default is 2m.
	// +optional
	ShortRun *Duration `json:"shortRun,omitempty"`
	// StaleAfter is the age at which a reading no longer counts. The default is 5m, or 3 intervals if that is longer.
	// +optional
	StaleAfter *Duration `json:"staleAfter,omitempty"`
	// SaturationAge is the age from which a pod can count as saturated. The default is 2m.
	// +optional
	SaturationAge *Duration `json:"saturationAge,omitempty"`
	// SaturationHold is how long a stateful workload must stay saturated. The default is 90s.
	// +optional
	SaturationHold *Duration `json:"saturationHold,omitempty"`
	// UndoWindow is how long a decrease is undone if a pod suffers, and how long one pod tries a lower limit before the others. The default is 15m.
	// +optional
	UndoWindow *Duration `json:"undoWindow,omitempty"`
	// Hold is how long nothing is lowered after a rescue, an undo or a change of the template. The default is 24h.
	// +optional
	Hold *Duration `json:"hold,omitempty"`
	// LeakGrowth is how long memory must have grown steadily before a raise counts toward leakRaises. The default is 30m.
	// +optional
	LeakGrowth *Duration `json:"leakGrowth,omitempty"`
	// ResizeTimeout is how long a resize may stay pending before it is withdrawn. The default is 5m.
	// +optional
	ResizeTimeout *Duration `json:"resizeTimeout,omitempty"`
	// RetryAfter is the wait after a refused resize or size. It doubles with each further refusal. The default is 15m.
	// +optional
	RetryAfter *Duration `json:"retryAfter,omitempty"`
	// StuckAfter is how long a pod may fail to be set up before it is replaced,
	// or wait for a node before it gives up a raised request. The default is 5m.
	// +optional
	StuckAfter *Duration `json:"stuckAfter,omitempty"`
	// Retention is how long a Sizing and its history outlive the workload. The default is 168h.
	// +optional
	Retention *Duration `json:"retention,omitempty"`
}

// Duration is a length of time such as 90s, 5m, 24h or 1h30m.
// +kubebuilder:validation:XValidation:rule="self.matches('^(0|([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h)){1,4})$')",message="write a length of time like 90s, 5m or 24h",messageExpression="self.matches('^[0-9]{1,3}[dw]$') ? '%s: the largest unit is h, for hours; did you mean %sh?'.format([self, string(int(self.substring(0, size(self) - 1)) * (self.endsWith('d') ? 24 : 168))]) : 'write a length of time like 90s, 5m or 24h'"
// +kubebuilder:validation:MaxLength=32
type Duration string

// Thresholds holds the points at which guards act.
type Thresholds struct {
	// SaturationPercent is the share of its CPU limit at which a container is saturated. The default is 95.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	SaturationPercent *int32 `json:"saturationPercent,omitempty"`
	// ThrottlingPercent is the share of its CPU periods from which a container counts as throttled. The default is 25.
	// +optional
	// +kubebuilder:validation:Minimum=5
	// +kubebuilder:validation:Maximum=100
	ThrottlingPercent *int32 `json:"throttlingPercent,omitempty"`
	// BusyLoopFactor caps a raised CPU limit at this multiple of the declared one, unless bounds.max allows more. The default is 4.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	BusyLoopFactor *int32 `json:"busyLoopFactor,omitempty"`
	// PreventionPercent is the share of its memory limit above which a rising container gets more. The default is 90.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	PreventionPercent *int32 `json:"preventionPercent,omitempty"`
	// FileCacheFactor caps a raised memory limit at this multiple of the declared one, until there is an OOM kill. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	FileCacheFactor *int32 `json:"fileCacheFactor,omitempty"`
	// LeakRaises is how many memory raises in a day, each after steady growth, count as a leak and stop further raises. The default is 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	LeakRaises *int32 `json:"leakRaises,omitempty"`
	// RescueDoublings is how many doublings in a row, with no pod staying up, stop a rescue. The default is 4.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=30
	RescueDoublings *int32 `json:"rescueDoublings,omitempty"`
	// RescueCap is the most memory that OOM rescue gives. The default is the larger of 8Gi and half of the largest node.
	// +optional
	RescueCap *resource.Quantity `json:"rescueCap,omitempty"`
}

// Budgets cap what one policy changes. Rescues are counted but never refused. An absent cap is no cap.
type Budgets struct {
	// PodsPerCheck is the most pods resized or replaced in one interval.
	// +optional
	// +kubebuilder:validation:Minimum=1
	PodsPerCheck int32 `json:"podsPerCheck,omitempty"`
	// ConcurrentResizes is the most resizes that may be waiting for a kubelet.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ConcurrentResizes int32 `json:"concurrentResizes,omitempty"`
	// AddedPerCheck is the most that requests may grow, over all pods, in one interval.
	// +optional
	AddedPerCheck Amounts `json:"addedPerCheck,omitzero"`
}

// TimeWindow is a span of each listed day. One that ends before it starts runs past midnight.
// +kubebuilder:validation:XValidation:rule="self.start != self.end",message="start and end are the same time"
type TimeWindow struct {
	// Days lists the days on which the window opens. The default is every day.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
	Days []string `json:"days,omitempty"`
	// Start is the time of day, as HH:MM.
	// +kubebuilder:validation:XValidation:rule="self.matches('^([01][0-9]|2[0-3]):[0-5][0-9]$')",message="write a time of day from 00:00 to 23:59"
	// +kubebuilder:validation:MaxLength=5
	Start string `json:"start"`
	// End is the time of day, as HH:MM, up to 24:00.
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')",message="write a time of day from 00:00 to 24:00"
	// +kubebuilder:validation:MaxLength=5
	End string `json:"end"`
	// TimeZone is an IANA name such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self == '' || !self.contains(':') && timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0",message="write a time zone like Europe/Berlin or UTC"
	TimeZone string `json:"timeZone,omitempty"`
}

// SizingPolicyStatus says whether the policy is in effect.
type SizingPolicyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Workloads is how many workloads follow this policy.
	// +optional
	Workloads int32 `json:"workloads"`
	// Conditions holds Ready, which is false with the cause for an invalid policy.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
