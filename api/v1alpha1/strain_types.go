package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// ConditionStrainAvailable is a condition of Settings. It is true while throttling, pressure and file cache can be read.
const ConditionStrainAvailable = "StrainAvailable"

// Strain is what the kernel says of one resource beyond its usage. Each figure is that of the pod in which it is highest.
type Strain struct {
	// ThrottledPercent is the share of its CPU periods in which the container reached its limit.
	// +optional
	ThrottledPercent int32 `json:"throttledPercent,omitempty"`
	// PressurePercent is the share of the time in which it waited for the resource, with no throttling.
	// +optional
	PressurePercent int32 `json:"pressurePercent,omitempty"`
	// FileCache is the part of its memory usage that the kernel can take back.
	// +optional
	FileCache *resource.Quantity `json:"fileCache,omitempty"`
}
