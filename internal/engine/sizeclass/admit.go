package sizeclass

import (
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Note is a reason that concerns one container.
type Note struct {
	Container string
	reason.Reason
}

func (n Note) String() string {
	if n.Container == PodLevel {
		return "pod-level resources: " + n.Message()
	}
	return "container " + n.Container + ": " + n.Message()
}

// Change is one container's resources before and after admission.
type Change struct {
	Container     string
	Before, After corev1.ResourceRequirements
}

// Result is a class's verdict on a pod.
type Result struct {
	// Class is the class that judged.
	Class string
	// Pod is a copy of the pod as admitted, and nil if it is refused.
	Pod *corev1.Pod
	// Refusal says why the pod is refused.
	Refusal reason.Reason
	// Containers lists every container, changed or not. For a refused pod, After is as far as the passes got.
	Containers []Change
	// Adjustments explains each change. It is empty if nothing changed.
	Adjustments []Note
	// Warnings holds what the author should know, though the class changed nothing for it.
	Warnings []Note
}

// admission is the state of one run of the passes.
type admission struct {
	rules   Rules
	ratios  ratio.Ratios
	preset  string
	members []*member
	// own is the pod's spec.resources. Where it is set, the rules of CPU and memory apply to it and not to the containers.
	own *member

	warnings []Note
	refusal  reason.Reason
}

var passes = []func(*admission){
	checkQuantities,
	applyPreset,
	expandFlatSizes,
	fillDefaults,
	raiseToRules,
	fillStorage,
	deriveInitRequests,
	settleLimits,
	checkMaximums,
}

// Admit runs the passes of a valid class on a pod, which it does not change. Admitting the result changes nothing more.
func Admit(class *v1alpha1.SizeClass, pod *corev1.Pod, ratios ratio.Ratios) Result {
	pod = pod.DeepCopy()
	fillRequests(pod)
	a := admission{ratios: ratios, preset: pod.Annotations[v1alpha1.AnnotationPreset], members: membersOf(pod)}
	a.rules, a.refusal = RulesFor(class, pod)
	if n := len(a.members); n > 0 && a.members[n-1].role == rolePod {
		a.own = a.members[n-1]
		a.own.inheritRequests(a.members)
	}
	earlier := recall(pod, class.Name, a.members)
	run := passes
	if a.rules.untouched {
		run = []func(*admission){checkQuantities, checkMaximums}
	}
	for _, pass := range run {
		if a.refusal.IsZero() {
			pass(&a)
		}
	}

	result := Result{Class: class.Name, Refusal: a.refusal, Warnings: a.warnings}
	for _, m := range a.members {
		before := *m.resources.DeepCopy()
		m.write()
		result.Containers = append(result.Containers, Change{Container: m.name, Before: before})
	}
	fillRequests(pod)
	for i, m := range a.members {
		result.Containers[i].After = *m.resources
		// A pass may undo an earlier one, as a minimum does a ratio.
		if m.now != m.given {
			result.Adjustments = append(result.Adjustments, m.notes...)
		}
	}
	if a.refusal.IsZero() {
		result.Pod = pod
		if len(result.Adjustments) > 0 {
			earlier.extend(result).annotate(pod)
		}
	}
	return result
}

func (a *admission) warn(m *member, code reason.Code, format string, args ...any) {
	a.warnings = append(a.warnings, Note{m.name, reason.New(code, format, args...)})
}

// governs reports whether the class's rules of a dimension apply to a member.
func (a *admission) governs(m *member, d dimension) bool {
	if d == storage {
		return m.role != rolePod
	}
	return a.own == nil || m == a.own
}

// each visits every dimension of every member that the class governs.
func (a *admission) each(visit func(m *member, d dimension, pair *size.Pair)) {
	for _, m := range a.members {
		for _, d := range dimensions {
			if a.governs(m, d) {
				visit(m, d, &m.now[d])
			}
		}
	}
}
