package summary

import "trimtab.dev/trimtab/api/v1alpha1"

// Present is what a container's running pods have of a resource.
func Present(s *v1alpha1.ResourceStatus) v1alpha1.Values {
	if s.Current != (v1alpha1.Values{}) {
		return s.Current
	}
	return s.InForce
}

// Promised is what Auto mode would give a container of a resource, with every guard.
func Promised(s *v1alpha1.ResourceStatus) v1alpha1.Values {
	if s.Reachable != (v1alpha1.Values{}) {
		return s.Reachable
	}
	return s.Recommended
}
