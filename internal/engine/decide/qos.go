package decide

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

func (s *Snapshot) admittedQoS() corev1.PodQOSClass {
	for i := range s.Containers {
		if !s.Containers[i].Admitted.IsZero() && !s.Containers[i].Admitted.Guaranteed() {
			return corev1.PodQOSBurstable
		}
	}
	return s.Template(func(i int) size.Size { return s.Containers[i].Admitted }).QoS(fit.After)
}

// choosesQoS reports whether a setting, or an owner's values, may give new pods another QoS class.
// Nothing else does, and a running pod never changes its class.
func (s *Snapshot) choosesQoS(ownersValues bool) bool {
	return ownersValues || s.Rules.Limits == v1alpha1.LimitsEqualRequests || (s.Constraints.Class != nil && s.Constraints.Class.EqualLimits)
}

// keepsQoS reports whether a decision must leave new pods in the class that they had before it.
func keepsQoS(s *Snapshot, drafts []draft, before corev1.PodQOSClass) bool {
	// An owner's values choose the class when they come or go. The automatic changes after that keep it.
	byOwner := slices.ContainsFunc(drafts, func(d draft) bool { return d.base != d.From && (d.rebased.cause == CauseOwner || s.HasOwnersValues()) })
	// A Burstable template gets its class back once nothing asks for Guaranteed.
	return !s.choosesQoS(byOwner) && (drafts[0].guaranteed || before != corev1.PodQOSGuaranteed)
}

// tie works out which requests and limits move as one, once every base is known.
func tie(shared *round, drafts []draft, declared corev1.PodQOSClass) {
	s := shared.s
	var owned, ranged bool
	cause := CauseNone
	for i := range drafts {
		d := &drafts[i]
		owned, ranged, cause = owned || d.owner.InSizing(), ranged || d.owner.bounded(), max(cause, d.rebased.cause)
	}
	equalRequests := s.Rules.Limits == v1alpha1.LimitsEqualRequests
	guaranteed := (declared != corev1.PodQOSBurstable || owned || equalRequests) &&
		!slices.ContainsFunc(s.Shape.Inits, func(init fit.Init) bool { return !init.Size.Guaranteed() })
	for i := range drafts {
		d := &drafts[i]
		// The template became Guaranteed through another value, or an owner's range has gone.
		if declared == corev1.PodQOSGuaranteed && cause >= CauseTemplate && !ranged && d.owner.Automatic() && d.base.Request != d.base.Limit {
			both := max(d.base.Request, d.base.Limit)
			d.guard = "qos"
			d.rebase(size.Pair{Request: both, Limit: both}, cause,
				reason.New(fit.QoSClass, "The template is Guaranteed, so the %s request rises to its limit of %s.", d.r, d.text(both)))
		}
		guaranteed = guaranteed && d.base.Limit != 0 && d.base.Request == d.base.Limit
	}
	shared.guaranteed = guaranteed
	for i := range drafts {
		if d := &drafts[i]; d.owner.Automatic() && d.base.Limit != 0 && d.base.Request == d.base.Limit && (guaranteed || equalRequests) {
			d.link = tied
		}
	}
}
