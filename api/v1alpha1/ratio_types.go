package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// AllocationRatios turn a flat size, which is the limit, into a request: request = limit / ratio.
// A ratio is a number from 1 to 1000, such as 10 or "1.5".
type AllocationRatios struct {
	// CPU is the ratio of CPU. The default is 10.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!quantity(string(self)).isLessThan(quantity('1')) && !quantity(string(self)).isGreaterThan(quantity('1000'))",message="a ratio must be from 1 to 1000, since request = limit / ratio"
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is the ratio of memory. The default is 1.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!quantity(string(self)).isLessThan(quantity('1')) && !quantity(string(self)).isGreaterThan(quantity('1000'))",message="a ratio must be from 1 to 1000, since request = limit / ratio"
	Memory *resource.Quantity `json:"memory,omitempty"`
	// EphemeralStorage is the ratio of ephemeral storage. The default is 40.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!quantity(string(self)).isLessThan(quantity('1')) && !quantity(string(self)).isGreaterThan(quantity('1000'))",message="a ratio must be from 1 to 1000, since request = limit / ratio"
	EphemeralStorage *resource.Quantity `json:"ephemeralStorage,omitempty"`
}
