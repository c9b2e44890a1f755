package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TallyName is the name of each namespace's Tally.
const TallyName = "default"

// Tally holds 13 months of one namespace's daily totals: what its pods declared and reserved, and their kills and other trouble.
// `trimtab report` reads it.
// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="a namespace has one Tally, named default"
// +kubebuilder:printcolumn:name="Sized",type=date,JSONPath=`.sizedSince`
// +kubebuilder:printcolumn:name="Saved",type=date,JSONPath=`.savedAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Tally struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Format is the version of Data's layout. An operator never overwrites a newer format.
	// +kubebuilder:validation:Minimum=1
	Format int32 `json:"format"`
	// SavedAt is when Data was last added to.
	SavedAt metav1.Time `json:"savedAt"`
	// SizedSince is when a workload of the namespace was first seen being sized. It divides "before" from "since".
	// +optional
	SizedSince *metav1.Time `json:"sizedSince,omitempty"`
	// Additions names the latest additions to Data, so that one whose answer was lost is not made twice.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Additions []string `json:"additions,omitempty"`
	// Data is the daily totals, packed.
	Data []byte `json:"data"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// TallyList is a list of Tally objects.
// +kubebuilder:object:root=true
type TallyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tally `json:"items"`
}
