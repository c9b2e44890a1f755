package sizeclass

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// Namespace is what decides how the pods of one namespace are admitted.
type Namespace struct {
	// Class is the namespace's own class, which is valid.
	Class *v1alpha1.SizeClass
	// Classes holds those that a pod may pick, and any others.
	Classes Catalog
	// Ratios are the allocation ratios.
	Ratios ratio.Ratios
	// LimitRanges matter only to Preview.
	LimitRanges []corev1.LimitRange
}

// Admit judges a pod that the API server has defaulted, by the class that it picks.
func (n *Namespace) Admit(pod *corev1.Pod) Result {
	class, refusal := n.Classes.ForPod(n.Class, pod.Labels)
	if !refusal.IsZero() {
		return Result{Class: class.Name, Refusal: refusal}
	}
	return Admit(class, pod, n.Ratios)
}

// RulesFor returns the rules that a pod is sized within. One that picks a class it cannot have gets the namespace's.
func (n *Namespace) RulesFor(pod *corev1.Pod) *Rules {
	class, _ := n.Classes.ForPod(n.Class, pod.Labels)
	rules, _ := RulesFor(class, pod)
	return &rules
}

// Preview judges a pod as written, with what the API server does around the webhook: it fills
// in requests and the defaults of LimitRanges before, and checks the LimitRanges after.
func (n *Namespace) Preview(pod *corev1.Pod) Result {
	result := n.Admit(n.WithServerDefaults(pod))
	if result.Pod == nil {
		return result
	}
	for i := range n.LimitRanges {
		if refusal := checkLimitRange(&n.LimitRanges[i], result.Pod); !refusal.IsZero() {
			result.Pod, result.Refusal = nil, refusal
			break
		}
	}
	return result
}

// Limited lists the containers of a pod as written that get a default from a LimitRange.
func (n *Namespace) Limited(pod *corev1.Pod) []string {
	if len(n.LimitRanges) == 0 {
		return nil
	}
	var names []string
	without := containersOf((&Namespace{}).WithServerDefaults(pod))
	for i, c := range containersOf(n.WithServerDefaults(pod)) {
		if plain := without[i].Resources; len(c.Resources.Requests)+len(c.Resources.Limits) > len(plain.Requests)+len(plain.Limits) {
			names = append(names, c.Name)
		}
	}
	return names
}

func containersOf(pod *corev1.Pod) []*corev1.Container {
	var containers []*corev1.Container
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			containers = append(containers, &list[i])
		}
	}
	return containers
}

// fillRequests does what the API server does before and after each webhook: a limit gives a missing request.
func fillRequests(pod *corev1.Pod) {
	for _, c := range containersOf(pod) {
		fillMissing(&c.Resources.Requests, c.Resources.Limits)
		roundToMilli(c.Resources)
	}
	if own := pod.Spec.Resources; own != nil && len(own.Limits) > 0 {
		sum := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
		maps.DeleteFunc(sum, func(name corev1.ResourceName, _ resource.Quantity) bool {
			return name != cpu.name() && name != memory.name()
		})
		fillMissing(&own.Requests, sum)
		fillMissing(&own.Requests, own.Limits)
		roundToMilli(*own)
	}
}

// WithServerDefaults returns a copy of a pod as a webhook would first see it.
func (n *Namespace) WithServerDefaults(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	fillRequests(pod)
	containers := containersOf(pod)
	for i := range n.LimitRanges {
		// Within one LimitRange the last item wins.
		for _, item := range slices.Backward(n.LimitRanges[i].Spec.Limits) {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			for _, c := range containers {
				fillMissing(&c.Resources.Limits, item.Default, item.Max)
				fillMissing(&c.Resources.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			}
		}
	}
	return pod
}

// fillMissing gives a list each entry that it lacks from the first source that has it.
func fillMissing(list *corev1.ResourceList, sources ...corev1.ResourceList) {
	for _, source := range sources {
		for name, q := range source {
			if _, found := (*list)[name]; found {
				continue
			}
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name] = q.DeepCopy()
		}
	}
}

func roundToMilli(resources corev1.ResourceRequirements) {
	for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for name, q := range list {
			q.RoundUp(resource.Milli)
			list[name] = q
		}
	}
}

func checkLimitRange(limitRange *corev1.LimitRange, pod *corev1.Pod) reason.Reason {
	refusal := func(subject, fault string) reason.Reason {
		return reason.New(OutsideLimitRange, "as admitted, %s breaks LimitRange %s: %s", subject, limitRange.Name, fault)
	}
	for _, item := range limitRange.Spec.Limits {
		switch item.Type {
		case corev1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			total := corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)}
			if fault := limitFault(item, total); fault != "" {
				return refusal("the pod", fault)
			}
		case corev1.LimitTypeContainer:
			for _, c := range containersOf(pod) {
				if fault := limitFault(item, c.Resources); fault != "" {
					return refusal("container "+c.Name, fault)
				}
			}
		}
	}
	return reason.Reason{}
}

// limitFault says how resources break one item of a LimitRange, or returns "".
func limitFault(item corev1.LimitRangeItem, resources corev1.ResourceRequirements) string {
	for _, name := range slices.Sorted(maps.Keys(item.Min)) {
		if request, least := resources.Requests[name], item.Min[name]; request.Cmp(least) < 0 {
			return fmt.Sprintf("its %s request of %s is below the minimum of %s", name, &request, &least)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.Max)) {
		request, most := resources.Requests[name], item.Max[name]
		switch limit, limited := resources.Limits[name]; {
		case !limited:
			return fmt.Sprintf("it has no %s limit, and the maximum is %s", name, &most)
		case limit.Cmp(most) > 0:
			return fmt.Sprintf("its %s limit of %s is above the maximum of %s", name, &limit, &most)
		case request.Cmp(most) > 0:
			return fmt.Sprintf("its %s request of %s is above the maximum of %s", name, &request, &most)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.MaxLimitRequestRatio)) {
		request, limit, most := resources.Requests[name], resources.Limits[name], item.MaxLimitRequestRatio[name]
		if request.IsZero() || limit.IsZero() {
			return fmt.Sprintf("maxLimitRequestRatio needs both a %s request and a limit", name)
		}
		if float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(most.MilliValue()) {
			return fmt.Sprintf("its %s limit of %s is more than %g times its request of %s", name, &limit, most.AsApproximateFloat64(), &request)
		}
	}
	return ""
}
