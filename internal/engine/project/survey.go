package project

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// StandardDefaults is what an environment's LimitRange gives a container that sets no request or no limit.
func StandardDefaults() size.Size {
	return size.Size{size.CPU: {Request: 25, Limit: 100}, size.Memory: {Request: 32 * size.Mi, Limit: 128 * size.Mi}}
}

// usageHeadroom is a default limit over the use that it must fit. One reading misses the peaks.
const usageHeadroom = 2

// assumedUsage stands in for a reading that never came.
func assumedUsage() size.Amounts { return size.Amounts{size.CPU: 500, size.Memory: 512 * size.Mi} }

// Survey is what runs in a namespace that is about to get its first quota.
type Survey struct {
	// Pods are those that a quota counts.
	Pods []corev1.Pod
	// Usage holds the latest readings, by pod and container.
	Usage map[string]map[string]size.Amounts
	// Workloads includes those with no pod at present.
	Workloads []Workload
	// LimitRanges are those that the namespace already has.
	LimitRanges []corev1.LimitRange
}

// Workload is something that creates pods.
type Workload struct {
	Template *corev1.PodTemplateSpec
	// Sized is what sizing gives the containers of its new pods, by name.
	Sized map[string]size.Size
	// Missing is how many pods it has yet to create, and Surge how many more its rollout needs.
	Missing, Surge int
}

// makes reports whether a pod has the labels of the workload's pods.
func (w Workload) makes(pod *corev1.Pod) bool {
	return len(w.Template.Labels) > 0 && labels.ValidatedSetSelector(w.Template.Labels).Matches(labels.Set(pod.Labels))
}

// declared is what a pod's container has in its template, which sizing or a webhook may have
// changed since. Without a template it is what the pod has.
func (s *Survey) declared(pod *corev1.Pod, container string) size.Size {
	for _, workload := range s.Workloads {
		if c := fit.Find(&workload.Template.Spec, container); c != nil && workload.makes(pod) {
			return size.FromRequirements(c.Resources)
		}
	}
	return size.FromRequirements(fit.Find(&pod.Spec, container).Resources)
}

// Unmeasured lists, as POD/CONTAINER, the running containers that lack a limit and have no reading.
func (s *Survey) Unmeasured() []string {
	var names []string
	for i := range s.Pods {
		pod := &s.Pods[i]
		for _, c := range containers(&pod.Spec) {
			if _, measured := s.Usage[pod.Name][c.Name]; !measured && running(pod, c.Name) && lacksLimit(c) {
				names = append(names, pod.Name+"/"+c.Name)
			}
		}
	}
	return names
}

// Defaults returns defaults under which every container of the namespace can start again: no
// default limit is below the request of a container that would get it, nor close to its use.
func (s *Survey) Defaults() size.Size {
	defaults := StandardDefaults()
	cover := func(declared, present size.Size, usage size.Amounts) {
		for _, r := range size.Resources {
			switch {
			case present[r].Limit == 0:
				defaults[r].Limit = max(defaults[r].Limit, present[r].Request, r.Ceil(float64(usageHeadroom*usage[r])))
			case declared[r].Limit == 0:
				// A default comes before any webhook, so it takes the place of the limit that one gave.
				defaults[r].Limit = max(defaults[r].Limit, present[r].Limit)
			}
		}
	}
	for i := range s.Pods {
		pod := &s.Pods[i]
		for _, c := range containers(&pod.Spec) {
			present := size.FromRequirements(c.Resources)
			usage, measured := s.Usage[pod.Name][c.Name]
			if !measured && running(pod, c.Name) {
				usage = assumedUsage().Max(present.Requests())
			}
			cover(s.declared(pod, c.Name), present, usage)
		}
	}
	for _, workload := range s.Workloads {
		for _, c := range containers(&workload.Template.Spec) {
			declared := size.FromRequirements(c.Resources)
			cover(declared, declared, size.Amounts{})
		}
	}
	return s.agreeWithLimitRanges(defaults)
}

// agreeWithLimitRanges repeats the defaults that are already in force, since the API server takes
// a default from any one LimitRange that has it.
func (s *Survey) agreeWithLimitRanges(defaults size.Size) size.Size {
	var existing size.Size
	for i := range s.LimitRanges {
		for _, item := range s.LimitRanges[i].Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			given := size.FromRequirements(corev1.ResourceRequirements{Requests: item.DefaultRequest, Limits: item.Default})
			existing = quota.Max(existing, given)
		}
	}
	for _, r := range size.Resources {
		defaults[r].Request = cmp.Or(existing[r].Request, defaults[r].Request)
		defaults[r].Limit = max(cmp.Or(existing[r].Limit, defaults[r].Limit), defaults[r].Request)
	}
	return defaults
}

// Caps returns the tier's caps if use and the largest rollout surge fit in them. Otherwise it raises
// them to use plus a quarter, or plus that surge if it is more. Use counts the defaults that each
// pod gets when it is next created.
func (s *Survey) Caps(tier, defaults size.Size) size.Size {
	use, surge := s.demand(defaults)
	if quota.Excess(quota.Sum(use, surge), tier).IsZero() {
		return tier
	}
	caps := tier
	for _, d := range quota.Dimensions {
		needed := d.Of(use) + max((d.Of(use)+3)/4, d.Of(surge))
		*d.In(&caps) = max(d.Of(tier), d.Resource.Ceil(float64(needed)))
	}
	for _, r := range size.Resources {
		caps[r].Limit = max(caps[r].Limit, caps[r].Request)
	}
	return caps
}

// demand adds up what the pods count once each has been created again, and finds the largest surge.
func (s *Survey) demand(defaults size.Size) (use, surge size.Size) {
	withDefaults := func(_ string, declared size.Size) size.Size {
		for _, d := range quota.Dimensions {
			*d.In(&declared) = cmp.Or(d.Of(declared), d.Of(defaults))
		}
		return declared
	}
	next := func(w Workload) quota.Resize {
		return func(name string, present size.Size) size.Size {
			to := quota.Max(withDefaults(name, present), w.Sized[name])
			for _, r := range size.Resources {
				to[r].Limit = max(to[r].Limit, to[r].Request)
			}
			return to
		}
	}
	costs := make([]size.Size, len(s.Pods))
	for _, workload := range s.Workloads {
		cost := quota.Cost(&workload.Template.Spec, next(workload))
		for i := range s.Pods {
			if workload.makes(&s.Pods[i]) {
				costs[i] = quota.Max(costs[i], quota.Held(&s.Pods[i], next(workload)))
				cost = quota.Max(cost, costs[i])
			}
		}
		use = quota.Sum(use, quota.Times(cost, workload.Missing))
		surge = quota.Max(surge, quota.Times(cost, workload.Surge))
	}
	for i := range s.Pods {
		use = quota.Sum(use, quota.Max(costs[i], quota.Held(&s.Pods[i], withDefaults)))
	}
	return use, surge
}

func containers(spec *corev1.PodSpec) []corev1.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

func lacksLimit(c corev1.Container) bool {
	limits := size.FromList(c.Resources.Limits)
	return limits[size.CPU] == 0 || limits[size.Memory] == 0
}

func running(pod *corev1.Pod, container string) bool {
	is := func(s corev1.ContainerStatus) bool { return s.Name == container && s.State.Running != nil }
	return slices.ContainsFunc(pod.Status.ContainerStatuses, is) || slices.ContainsFunc(pod.Status.InitContainerStatuses, is)
}
