package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnnotationRefusedPods on a Journal holds, as JSON, the latest pods that the webhook saw exceed a quota, and the room that each lacked.
const AnnotationRefusedPods = "trimtab.dev/refused-pods"

// JournalName is the name of each namespace's Journal.
const JournalName = "default"

// JournalEntriesPerSeverity is the most entries of each severity that a Journal keeps, apart from those of open alerts.
const JournalEntriesPerSeverity = 100

// Journal holds the recent changes and alerts of one namespace.
// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="a namespace has one Journal, named default"
// +kubebuilder:printcolumn:name="Latest",type=date,JSONPath=`.entries[0].time`
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.entries[0].workload.name`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.entries[0].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Journal struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Entries holds the newest 100 entries of each severity, and those of alerts that are still open, newest first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=300
	Entries []JournalEntry `json:"entries,omitempty"`
	// Totals counts all entries so far by severity, except quiet ones. It tells how many alerts a receiver missed.
	// +optional
	Totals map[Severity]int64 `json:"totals,omitempty"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// JournalList is a list of Journal objects.
// +kubebuilder:object:root=true
type JournalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Journal `json:"items"`
}

// Action is what a journal entry records.
type Action string

// The actions.
const (
	ActionIncrease Action = "Increase"
	ActionDecrease Action = "Decrease"
	ActionRescue   Action = "Rescue"
	ActionUndo     Action = "Undo"
	ActionReplace  Action = "Replace"
	ActionWithdraw Action = "Withdraw"
	ActionScale    Action = "Scale"
	// ActionNotice changes nothing: it reports a kill, or a condition that needs attention.
	ActionNotice Action = "Notice"
)

// JournalEntry is one change or alert.
type JournalEntry struct {
	// ID is unique, and sorts entries by age.
	ID string `json:"id"`
	// Time is when it happened.
	Time metav1.Time `json:"time"`
	// Severity ranks it.
	Severity Severity `json:"severity"`
	// Workload is the workload concerned.
	Workload WorkloadReference `json:"workload"`
	// Pod is the pod concerned, if only one is.
	// +optional
	Pod string `json:"pod,omitempty"`
	// Container is the container concerned, if only one is.
	// +optional
	Container string `json:"container,omitempty"`
	// Variant names the pods whose size changed, where the workload has several variants.
	// +optional
	Variant string `json:"variant,omitempty"`
	// Resource is the resource concerned, if only one is.
	// +optional
	Resource ResourceName `json:"resource,omitempty"`
	// Action is what was done.
	Action Action `json:"action"`
	// From is the size before.
	// +optional
	From Values `json:"from,omitzero"`
	// To is the size after.
	// +optional
	To Values `json:"to,omitzero"`
	// Reason is the stable code of the cause.
	Reason string `json:"reason"`
	// Message is the cause in one sentence.
	Message string `json:"message"`
	// Quiet keeps the entry from being sent as an alert. Scaling entries soon after a container's restart are quiet.
	// +optional
	Quiet bool `json:"quiet,omitempty"`
}

// OpenAlert is an alert whose cause lasts.
type OpenAlert struct {
	// Severity is warning or critical.
	Severity Severity `json:"severity"`
	// Container is the container concerned, if only one is.
	// +optional
	Container string `json:"container,omitempty"`
	// Resource is the resource concerned, if only one is.
	// +optional
	Resource ResourceName `json:"resource,omitempty"`
	// Reason is the stable code of the cause.
	Reason string `json:"reason"`
	// Message is the cause in one sentence, as of the status's decidedAt.
	Message string `json:"message"`
	// Since is when the alert opened.
	Since metav1.Time `json:"since"`
}

// AnnouncedBy reports whether an entry of the alert's workload tells of this cause.
func (a *OpenAlert) AnnouncedBy(entry *JournalEntry) bool {
	return entry.Action == ActionNotice && entry.Reason == a.Reason && entry.Container == a.Container && entry.Resource == a.Resource
}
