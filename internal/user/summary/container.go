package summary

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// Present is what a container's running pods have of a resource.
func Present(s *v1alpha1.ResourceStatus) v1alpha1.Values {
	if s.Current != (v1alpha1.Values{}) {
		return s.Current
	}
	return s.InForce
}

// Lacking says what a container's running pods have yet to get of a resource, or returns "".
func Lacking(r size.Resource, s *v1alpha1.ResourceStatus) string {
	decided := r.FromValues(s.InForce)
	if decided.IsZero() || !status.PodLacksSize(r, s) {
		return ""
	}
	return "The decided size is " + r.PairText(decided).String() + ", which not every running pod has."
}

// Promised is what Auto mode would give a container of a resource, with every guard.
func Promised(s *v1alpha1.ResourceStatus) v1alpha1.Values {
	if s.Reachable != (v1alpha1.Values{}) {
		return s.Reachable
	}
	return s.Recommended
}
