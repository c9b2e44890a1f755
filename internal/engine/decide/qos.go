package decide

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// AdmittedQoS is the class of the pods without Trimtab.
func (s *Snapshot) AdmittedQoS() corev1.PodQOSClass {
	for i := range s.Containers {
		if !s.Containers[i].Admitted.IsZero() && !s.Containers[i].Admitted.Guaranteed() {
			return corev1.PodQOSBurstable
		}
	}
	return s.Template(func(i int) size.Size { return s.Containers[i].Admitted }).QoS(fit.After)
}

// hasWholeCPUs reports whether a container asks for whole CPUs, which in a Guaranteed pod the kubelet may pin to cores.
func (c *Container) hasWholeCPUs() bool {
	return c.Admitted[size.CPU].Request != 0 && c.Admitted[size.CPU].Request%size.Core == 0
}

// relaxes reports whether Guaranteed pods are to become Burstable.
func (s *Snapshot) relaxes() bool {
	return s.GuaranteedMode() == v1alpha1.GuaranteedRelax && s.Rules.Limits != v1alpha1.LimitsEqualRequests &&
		(s.Constraints.Class == nil || !s.Constraints.Class.EqualLimits) && s.AdmittedQoS() == corev1.PodQOSGuaranteed &&
		!slices.ContainsFunc(s.Containers, func(c Container) bool { return c.hasWholeCPUs() })
}

// intendedQoS is the class that the template and the settings call for.
func (s *Snapshot) intendedQoS() corev1.PodQOSClass {
	if s.relaxes() {
		return corev1.PodQOSBurstable
	}
	return s.AdmittedQoS()
}

// pinsCores reports whether the draft is of CPU that must stay a whole number.
func (d *draft) pinsCores() bool {
	return d.r == size.CPU && d.link == tied && d.c.hasWholeCPUs() && d.s.AdmittedQoS() == corev1.PodQOSGuaranteed
}

// proposeWholeCPUs rounds a proposal up to whole CPUs, since a container with a fraction loses its pinned cores.
func proposeWholeCPUs(d *draft) {
	if d.changes() && d.To.Request%size.Core != 0 && d.pinsCores() {
		whole := size.RoundUp(float64(d.To.Request), size.Core)
		d.To, d.blocker = size.Pair{Request: whole, Limit: whole}, wholeCPUsReason(d)
		d.step(d.blocker)
	}
}

// keepWholeCPUs rounds down what a cap or the fit has cut to a fraction.
func keepWholeCPUs(d *draft) {
	if d.changes() && d.To.Request%size.Core != 0 && d.pinsCores() {
		whole := max(d.To.Request-d.To.Request%size.Core, d.base.Request)
		d.guard, d.To = "whole-cpus", size.Pair{Request: whole, Limit: whole}
		d.step(wholeCPUsReason(d))
	}
}

func wholeCPUsReason(d *draft) reason.Reason {
	return reason.New(WholeCPUs, "The pod is Guaranteed with %s CPUs, which the kubelet may pin to cores, so CPU stays a whole number.", d.text(d.c.Admitted[d.r].Request))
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
	guaranteed := (declared != corev1.PodQOSBurstable || (owned && !s.relaxes()) || equalRequests) &&
		!slices.ContainsFunc(s.Shape.Inits, func(init fit.Init) bool { return !init.Size.Guaranteed() })
	for i := range drafts {
		d := &drafts[i]
		// The template became Guaranteed through another value, or an owner's range or guaranteed: Relax has gone.
		if declared == corev1.PodQOSGuaranteed && (cause >= CauseTemplate || (!owned && s.Acting())) && !ranged && d.owner.Automatic() && d.base.Request != d.base.Limit {
			both := max(d.base.Request, d.base.Limit)
			d.guard = "qos"
			d.rebase(size.Pair{Request: both, Limit: both}, max(cause, CauseTemplate),
				reason.New(fit.QoSClass, "The template is Guaranteed, so the %s request rises to its limit of %s.", d.r, d.text(both)))
		}
		// Where only an owner's values made the pods Guaranteed, the request that an autoscaler counts on comes first.
		yields := declared == corev1.PodQOSBurstable && !equalRequests && d.owner.Automatic() && s.Autoscaler.Tracks(d.c.Name, d.r) && d.c.baseline(d.r) < d.base.Request
		guaranteed = guaranteed && d.base.Limit != 0 && d.base.Request == d.base.Limit && !yields
	}
	shared.guaranteed = guaranteed
	for i := range drafts {
		if d := &drafts[i]; d.owner.Automatic() && d.base.Limit != 0 && d.base.Request == d.base.Limit && (guaranteed || equalRequests) {
			d.link = tied
		}
	}
}
