package summary

import (
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Remarks says what a resource's present usage does not show: what strains it, and what is coming.
func Remarks(r size.Resource, status *v1alpha1.ResourceStatus) []string {
	sentences := DescribeStrain(r, status.Strain)
	if status.NextRise != nil {
		sentences = append(sentences, status.NextRise.Message)
	}
	return sentences
}

// DescribeStrain says what a resource's usage does not show, in a sentence for each figure.
func DescribeStrain(r size.Resource, strain *v1alpha1.Strain) (sentences []string) {
	if strain == nil {
		return nil
	}
	if strain.ThrottledPercent > 0 {
		sentences = append(sentences, fmt.Sprintf("A pod is throttled in %d%% of its CPU periods.", strain.ThrottledPercent))
	}
	if strain.PressurePercent > 0 {
		awaited := [...]string{size.CPU: "a processor", size.Memory: "memory"}[r]
		sentences = append(sentences, fmt.Sprintf("A pod waits for %s %d%% of the time.", awaited, strain.PressurePercent))
	}
	if cache := r.Amount(strain.FileCache); cache > 0 {
		sentences = append(sentences, fmt.Sprintf("Up to %s of a pod's usage is file cache, which the kernel can take back.", r.Text(cache)))
	}
	return sentences
}
