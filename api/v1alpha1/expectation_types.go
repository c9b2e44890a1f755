package v1alpha1

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AtLeastDeclared is the floor of an Expectation that gives pods their declared requests.
const AtLeastDeclared = "declared"

// Expectation announces a time of high load. Requests have a floor for that time, and pods get it before it starts.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=trimtab
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.spec.workload.name`
// +kubebuilder:printcolumn:name="From",type=string,JSONPath=`.spec.from`
// +kubebuilder:printcolumn:name="Cron",type=string,JSONPath=`.spec.cron`
// +kubebuilder:printcolumn:name="Duration",type=string,JSONPath=`.spec.duration`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Expectation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ExpectationSpec `json:"spec"`

	// Faults is set by decoding, and is never stored.
	Faults Faults `json:"-"`
}

// ExpectationList is a list of Expectation objects.
// +kubebuilder:object:root=true
type ExpectationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Expectation `json:"items"`
}

// ExpectationSpec says who expects load, when, and how much.
// +kubebuilder:validation:XValidation:rule="has(self.from) != has(self.cron)",message="give from for a single event, or cron for one that repeats"
// +kubebuilder:validation:XValidation:rule="has(self.atLeast) || has(self.cpu) || has(self.memory)",message="give a floor: atLeast, cpu or memory"
// +kubebuilder:validation:XValidation:rule="has(self.workload) || !(has(self.cpu) || has(self.memory) || has(self.container))",message="cpu, memory and container need a workload; a whole namespace takes atLeast"
type ExpectationSpec struct {
	// Workload is the workload that expects the load. Without it, every workload in the namespace does.
	// +optional
	Workload *WorkloadReference `json:"workload,omitempty"`
	// Container is the one container that gets the floor. Without it, all get AtLeast, and the pod's default container gets the amounts.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Container string `json:"container,omitempty"`
	// From is when a single event starts. Its usage does not set later sizes.
	// +optional
	From *metav1.Time `json:"from,omitempty"`
	// Cron gives the starts of an event that repeats, in five fields as for a CronJob.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	Cron string `json:"cron,omitempty"`
	// TimeZone is the IANA name of the zone in which Cron is read, such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self == '' || !self.contains(':') && timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0",message="write a time zone like Europe/Berlin or UTC"
	TimeZone string `json:"timeZone,omitempty"`
	// Duration is how long each event lasts, up to 31 days.
	Duration Duration `json:"duration"`
	// AtLeast is a floor for both requests: declared, or a multiple of the declared requests such as 1.5x.
	// +optional
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="self.matches('^(declared|[0-9]{1,2}([.][0-9]{1,2})?x)$')",message="write declared, or a multiple below 100 such as 1.5x"
	AtLeast string `json:"atLeast,omitempty"`
	// CPU is a floor for the CPU request.
	// +optional
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is a floor for the memory request.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`
}

// MarshalJSON keeps a large amount of CPU in millicores.
func (s ExpectationSpec) MarshalJSON() ([]byte, error) {
	type plain ExpectationSpec
	return json.Marshal(struct {
		plain
		CPU string `json:"cpu,omitempty"`
	}{plain(s), spellCPU(s.CPU)})
}

// Covers reports whether the event is for a workload of its namespace.
func (s *ExpectationSpec) Covers(workload WorkloadReference) bool {
	return s.Workload == nil || s.Workload.Is(workload)
}
