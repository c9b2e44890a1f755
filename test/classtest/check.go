package classtest

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// Check says how a pod's CPU and memory break its class. It counts with Kubernetes' own helper
// and in floating point, so that it shares no arithmetic with the passes.
func Check(class *v1alpha1.SizeClass, pod *corev1.Pod) error {
	rules, _ := sizeclass.RulesFor(class, pod)
	effective := size.FromList(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{ExcludeOverhead: true}))
	running := pod.DeepCopy()
	for i, c := range running.Spec.InitContainers {
		if c.RestartPolicy == nil {
			running.Spec.InitContainers[i].Resources = corev1.ResourceRequirements{}
		}
	}
	total := size.FromList(resourcehelper.PodRequests(running, resourcehelper.PodResourcesOptions{ExcludeOverhead: true}))
	// The passes count a fraction of a byte, as in 1.2Gi, as a whole one for each container.
	slack := size.Amounts{0, int64(len(pod.Spec.Containers) + len(pod.Spec.InitContainers))}
	for _, r := range size.Resources {
		if total[r]+slack[r] < rules.Min[r] || (rules.Max[r] > 0 && effective[r] > rules.Max[r]) {
			return fmt.Errorf("%s of %d (%d effective) is outside %d to %d", r, total[r], effective[r], rules.Min[r], rules.Max[r])
		}
	}
	cores, bytes, unit := float64(total[size.CPU])/1000, float64(total[size.Memory]), float64(size.Mi+slack[size.Memory])
	most := float64(rules.MaxMemoryPerCPU)
	switch {
	case bytes+unit < cores*float64(rules.MinMemoryPerCPU):
		return fmt.Errorf("%v has too little memory per CPU", total)
	case most > 0 && bytes > (cores+0.001)*most && bytes-unit > cores*most:
		return fmt.Errorf("%v has too much memory per CPU", total)
	case rules.CPUStep > 0 && total[size.CPU]%rules.CPUStep != 0:
		return fmt.Errorf("%dm is not a multiple of %dm", total[size.CPU], rules.CPUStep)
	}
	return checkLimits(pod, rules.EqualLimits)
}

func checkLimits(pod *corev1.Pod, equal bool) error {
	var all []corev1.ResourceRequirements
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		all = append(all, *pod.Spec.Resources)
	} else {
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			all = append(all, c.Resources)
		}
	}
	for _, resources := range all {
		for name, limit := range resources.Limits {
			if request := resources.Requests[name]; request.Cmp(limit) > 0 {
				return fmt.Errorf("the %s request of %s is above its limit of %s", name, &request, &limit)
			}
		}
		for _, pair := range size.FromRequirements(resources) {
			if equal && pair.Request > 0 && pair.Limit != pair.Request {
				return fmt.Errorf("without bursting, a request of %d has a limit of %d", pair.Request, pair.Limit)
			}
		}
	}
	return nil
}
