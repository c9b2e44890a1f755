package ratio

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Heap is the initial and the greatest size of a JVM's heap, in Mi.
type Heap struct {
	InitialMi int64 `json:"initialMi"`
	MaxMi     int64 `json:"maxMi"`
}

// String gives the JVM's flags.
func (h Heap) String() string { return fmt.Sprintf("-Xms%dm -Xmx%dm", h.InitialMi, h.MaxMi) }

// Heap sizes a JVM's heap for a flat size: at most 75% of the memory limit, starting at the lesser of the request and 25%.
func (r Ratios) Heap(flat corev1.ResourceList) (Heap, error) {
	expanded, err := r.Resources(flat)
	if err != nil {
		return Heap{}, err
	}
	memory := size.FromRequirements(expanded)[size.Memory]
	if memory.Limit == 0 {
		return Heap{}, errors.New("a heap needs memory; give memory or a preset")
	}
	heap := Heap{InitialMi: min(memory.Request, memory.Limit/4) / size.Mi, MaxMi: memory.Limit * 3 / 4 / size.Mi}
	if heap.MaxMi == 0 {
		return Heap{}, fmt.Errorf("memory: %s leaves less than 1Mi for a heap", expanded.Limits.Memory())
	}
	return heap, nil
}

// VPABounds is the range in a VerticalPodAutoscaler's container policy.
type VPABounds struct {
	MinAllowed corev1.ResourceList `json:"minAllowed,omitempty"`
	MaxAllowed corev1.ResourceList `json:"maxAllowed,omitempty"`
}

// VPABounds gives the CPU and memory requests of two flat sizes, the only resources that a VPA controls.
func (r Ratios) VPABounds(smallest, greatest corev1.ResourceList) (VPABounds, error) {
	low, err := r.Resources(smallest)
	if err != nil {
		return VPABounds{}, fmt.Errorf("min: %w", err)
	}
	high, err := r.Resources(greatest)
	if err != nil {
		return VPABounds{}, fmt.Errorf("max: %w", err)
	}
	bounds := VPABounds{MinAllowed: corev1.ResourceList{}, MaxAllowed: corev1.ResourceList{}}
	for _, resource := range size.Resources {
		name := resource.Name()
		least, hasLeast := smallest[name]
		most, hasMost := greatest[name]
		if hasLeast && hasMost && least.Cmp(most) > 0 {
			return VPABounds{}, fmt.Errorf("%s: min %s is above max %s", name, least.String(), most.String())
		}
		if hasLeast {
			bounds.MinAllowed[name] = low.Requests[name]
		}
		if hasMost {
			bounds.MaxAllowed[name] = high.Requests[name]
		}
	}
	return bounds, nil
}
