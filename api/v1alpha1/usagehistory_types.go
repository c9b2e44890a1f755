package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// UsageHistory is the operator's memory of one workload: its usage, and what a
// restart must not forget. It has the same name as the workload's Sizing.
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.workload.kind`
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.workload.name`
// +kubebuilder:printcolumn:name="Format",type=integer,JSONPath=`.format`
// +kubebuilder:printcolumn:name="Saved",type=date,JSONPath=`.savedAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type UsageHistory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Workload is the workload that the history belongs to.
	Workload WorkloadReference `json:"workload"`
	// Format is the version of Data's layout. An operator never overwrites a newer format.
	// +kubebuilder:validation:Minimum=1
	Format int32 `json:"format"`
	// SavedAt is when Data was taken.
	SavedAt metav1.Time `json:"savedAt"`
	// Data is the history, compressed.
	Data []byte `json:"data"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// UsageHistoryList is a list of UsageHistory objects.
// +kubebuilder:object:root=true
type UsageHistoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []UsageHistory `json:"items"`
}
