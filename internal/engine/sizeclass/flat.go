package sizeclass

import (
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// applyPreset gives a flat size to each resource that has neither a request nor a limit.
func applyPreset(a *admission) {
	if a.preset == "" {
		return
	}
	flat, err := ratio.Preset(a.preset)
	if err != nil {
		a.refusal = reason.New(UnknownPreset, "the annotation %s: %v", v1alpha1.AnnotationPreset, err)
		return
	}
	a.each(func(m *member, d dimension, pair *size.Pair) {
		if pair.IsZero() {
			*pair = size.Pair{Request: d.in(flat), Limit: d.in(flat)}
			m.explain(PresetApplied, "gets the %s limit %s from preset %s", d, d.text(pair.Limit), a.preset)
		}
	})
}

// expandFlatSizes divides by the allocation ratio wherever a request equals its limit.
func expandFlatSizes(a *admission) {
	if !a.rules.fromLimits {
		return
	}
	pinned := a.pinnedMember()
	a.each(func(m *member, d dimension, pair *size.Pair) {
		if m.settled || pair.Limit == 0 || pair.Request != pair.Limit {
			return
		}
		if pair.Request = a.ratios.Request(d.name(), pair.Limit); pair.Request != pair.Limit {
			m.explain(RequestFromLimit, "the %s request is %s: its limit of %s over the allocation ratio of %s",
				d, d.text(pair.Request), d.text(pair.Limit), a.ratios.Of(d.name()))
		}
	})
	if pinned != nil && a.pinnedMember() == nil {
		a.warn(pinned, GuaranteedLost, "the pod was Guaranteed with whole CPUs and is now Burstable, so it gets no pinned cores; to keep them, annotate it %s: \"true\"",
			v1alpha1.AnnotationDedicatedCPU)
	}
}

// pinnedMember returns a member that the static CPU manager would give cores of its own, or nil.
func (a *admission) pinnedMember() *member {
	members := slices.DeleteFunc(slices.Clone(a.members), func(m *member) bool { return !a.governs(m, cpu) })
	if slices.ContainsFunc(members, func(m *member) bool { return !size.Size{m.now[cpu], m.now[memory]}.Guaranteed() }) {
		return nil
	}
	for _, m := range members {
		if m.role != roleInit && m.given[cpu].Limit > 0 && m.now[cpu].Request%size.Core == 0 {
			return m
		}
	}
	return nil
}
