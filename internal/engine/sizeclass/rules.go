package sizeclass

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

const defaultCPUStep = 250

// Rules is what a class asks of one pod, with its special cases resolved. An amount of zero is no rule.
type Rules struct {
	// Class is the class's name.
	Class string
	// Defaults are per container. Min and Max are on the pod's total.
	Defaults, Min, Max size.Amounts
	// MinMemoryPerCPU and MaxMemoryPerCPU are in bytes for one core.
	MinMemoryPerCPU, MaxMemoryPerCPU int64
	// CPUStep is what the pod's CPU is a multiple of.
	CPUStep int64
	// EqualLimits sets every limit to its request.
	EqualLimits bool
	// Primary is the container that gets what is added.
	Primary string

	// minFor and maxFor name the special case behind Min and Max, as " for DaemonSet pods".
	minFor, maxFor string
	refuseBelow    size.Amounts
	storage        storageRules
	fromLimits     bool
	// untouched pods are only checked against the maximums.
	untouched bool
}

type storageRules struct {
	apply              bool
	fallback, min, max int64
	maxFor             string
}

// RulesFor resolves a valid class for a pod. With a refusal it still returns the nearest rules,
// because a pod that already runs has to be sized whatever it says.
func RulesFor(class *v1alpha1.SizeClass, pod *corev1.Pod) (Rules, reason.Reason) {
	rules, refusal := resolve(class, traitsOf(pod, &class.Spec))
	if rules.fromLimits && pinsCores(pod) {
		rules = Rules{Class: rules.Class, Max: rules.Max, maxFor: rules.maxFor, storage: rules.storage, untouched: true}
	}
	running := runningNames(&pod.Spec)
	if len(running) > 0 {
		rules.Primary = running[0]
	}
	for _, key := range []string{v1alpha1.AnnotationPrimaryContainer, annotationAutopilotPrimary} {
		name := pod.Annotations[key]
		if name == "" {
			continue
		}
		if !slices.Contains(running, name) {
			return rules, reason.New(UnknownPrimaryContainer, "the annotation %s names the container %q, but the pod's running containers are %s",
				key, name, listOrNone(running))
		}
		rules.Primary = name
		break
	}
	return rules, refusal
}

func resolve(class *v1alpha1.SizeClass, t traits) (Rules, reason.Reason) {
	spec := &class.Spec
	rules := ordinaryRules(class)
	for _, architecture := range spec.Architectures {
		if architecture.Name == t.architecture {
			rules.Max, rules.maxFor = override(rules.Max, architecture.Max), " on "+t.architecture
		}
	}
	switch {
	case t.daemonSet && spec.DaemonSets != nil:
		rules.useDaemonSets(spec.DaemonSets)
	case t.accelerators > 0:
		rules.Defaults, rules.Min, rules.MinMemoryPerCPU, rules.MaxMemoryPerCPU = size.Amounts{}, size.Amounts{}, 0, 0
	case t.separated || t.antiAffinity:
		rules.useSeparated(spec.Separated, t.antiAffinity)
	}
	var refusal reason.Reason
	if t.accelerators > 0 {
		refusal = rules.useAccelerators(spec.Accelerators, t)
	}
	return rules, refusal
}

func ordinaryRules(class *v1alpha1.SizeClass) Rules {
	spec := &class.Spec
	rules := Rules{
		Class:           class.Name,
		Defaults:        size.FromAmounts(spec.Defaults),
		Min:             size.FromAmounts(spec.Min),
		Max:             size.FromAmounts(spec.Max),
		MinMemoryPerCPU: size.Memory.Amount(spec.MemoryPerCPU.Min),
		MaxMemoryPerCPU: size.Memory.Amount(spec.MemoryPerCPU.Max),
		EqualLimits:     spec.Bursting != nil && !*spec.Bursting,
		fromLimits:      spec.Requests == v1alpha1.RequestsFromLimits,
	}
	if rules.EqualLimits {
		rules.Min = rules.Min.Max(size.FromAmounts(spec.WithoutBursting.Min))
		rules.CPUStep = cmp.Or(size.CPU.Amount(spec.WithoutBursting.CPUStep), defaultCPUStep)
	}
	if storage := spec.EphemeralStorage; storage != nil {
		bytes := size.Memory.Amount
		rules.storage = storageRules{apply: true, fallback: bytes(storage.Default), min: bytes(storage.Min), max: bytes(storage.Max)}
	}
	return rules
}

func (r *Rules) useDaemonSets(spec *v1alpha1.DaemonSetRules) {
	r.Defaults, r.Min, r.minFor = size.FromAmounts(spec.Defaults), size.FromAmounts(spec.Min), " for DaemonSet pods"
	if r.EqualLimits {
		r.Min = r.Min.Max(size.FromAmounts(spec.MinWithoutBursting))
	}
	r.MinMemoryPerCPU, r.MaxMemoryPerCPU, r.CPUStep = 0, 0, 0
	if spec.DefaultEphemeralStorage != nil {
		r.storage.apply, r.storage.fallback = true, size.Memory.Amount(spec.DefaultEphemeralStorage)
	}
}

func (r *Rules) useSeparated(spec v1alpha1.SeparatedRules, antiAffinity bool) {
	least := size.FromAmounts(spec.Min)
	r.Defaults, r.Min, r.minFor = override(r.Defaults, spec.Defaults), r.Min.Max(least), " for separated pods"
	if antiAffinity {
		r.refuseBelow, r.minFor = least, " for pods with required anti-affinity"
	}
}

func (r *Rules) useAccelerators(spec *v1alpha1.AcceleratorRules, t traits) reason.Reason {
	if spec.MaxEphemeralStorage != nil {
		r.storage.max, r.storage.maxFor = size.Memory.Amount(spec.MaxEphemeralStorage), " for accelerator pods"
	}
	if t.acceleratorType == "" || len(spec.Shapes) == 0 {
		return reason.Reason{}
	}
	var types, counts []string
	for _, shape := range spec.Shapes {
		if !slices.Contains(types, shape.Type) {
			types = append(types, shape.Type)
		}
		if shape.Type != t.acceleratorType {
			continue
		}
		if int64(shape.Count) == t.accelerators {
			r.Max, r.maxFor = override(r.Max, shape.Max), fmt.Sprintf(" for %d x %s", shape.Count, shape.Type)
			if shape.MaxEphemeralStorage != nil {
				r.storage.max, r.storage.maxFor = size.Memory.Amount(shape.MaxEphemeralStorage), r.maxFor
			}
			return reason.Reason{}
		}
		counts = append(counts, strconv.Itoa(int(shape.Count)))
	}
	if len(counts) == 0 {
		return reason.New(UnknownAccelerator, "size class %s has no accelerator type %q; its types are %s", r.Class, t.acceleratorType, listOrNone(types))
	}
	return reason.New(UnknownAccelerator, "size class %s has no pod with %d x %s; the counts of that type are %s",
		r.Class, t.accelerators, t.acceleratorType, listOrNone(counts))
}

func override(base size.Amounts, with v1alpha1.Amounts) size.Amounts {
	given := size.FromAmounts(with)
	return size.Amounts{cmp.Or(given[size.CPU], base[size.CPU]), cmp.Or(given[size.Memory], base[size.Memory])}
}
