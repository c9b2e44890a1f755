package sizeclass

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
)

const (
	annotationSafeToEvict      = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	annotationAutopilotPrimary = "autopilot.gke.io/primary-container"
	labelKubeVirt              = "kubevirt.io"
	kindDaemonSet              = "DaemonSet"
)

// traits is what picks, among a class's special cases, those of one pod.
type traits struct {
	daemonSet, separated, antiAffinity bool
	architecture                       string
	acceleratorType                    string
	accelerators                       int64
}

func traitsOf(pod *corev1.Pod, class *v1alpha1.SizeClassSpec) traits {
	owner := metav1.GetControllerOfNoCopy(pod)
	affinity := pod.Spec.Affinity
	t := traits{
		daemonSet:    owner != nil && owner.Kind == kindDaemonSet,
		separated:    pod.Annotations[annotationSafeToEvict] == "false" || toleratesItsSelector(&pod.Spec),
		antiAffinity: affinity != nil && affinity.PodAntiAffinity != nil && len(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0,
		architecture: requiredLabel(&pod.Spec, corev1.LabelArchStable),
	}
	if rules := class.Accelerators; rules != nil {
		// An extended resource always has a limit, and its request equals it.
		count := resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})[corev1.ResourceName(rules.Resource)]
		t.accelerators, t.acceleratorType = count.Value(), requiredLabel(&pod.Spec, rules.NodeSelectorKey)
	}
	return t
}

func toleratesItsSelector(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		value, selected := spec.NodeSelector[t.Key]
		return selected && (t.Operator == corev1.TolerationOpExists || t.Value == value)
	})
}

// requiredLabel returns the one value that a node's label must have for the pod to run there, if there is one.
func requiredLabel(spec *corev1.PodSpec, key string) string {
	if value, found := spec.NodeSelector[key]; found {
		return value
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil || spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return ""
	}
	var value string
	for _, term := range spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		i := slices.IndexFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return e.Key == key && e.Operator == corev1.NodeSelectorOpIn && len(e.Values) == 1
		})
		if i < 0 || (value != "" && term.MatchExpressions[i].Values[0] != value) {
			return ""
		}
		value = term.MatchExpressions[i].Values[0]
	}
	return value
}

// pinsCores reports whether a pod's cores may be pinned, and so cannot be shared by a ratio.
func pinsCores(pod *corev1.Pod) bool {
	return HasDedicatedCPU(pod.Annotations) || pod.Labels[labelKubeVirt] == "virt-launcher"
}

// HasDedicatedCPU reports whether a pod's annotations say that its cores are pinned.
func HasDedicatedCPU(annotations map[string]string) bool {
	dedicated, _ := strconv.ParseBool(annotations[v1alpha1.AnnotationDedicatedCPU])
	return dedicated
}

func isSidecar(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// runningNames lists the application containers, then the sidecars.
func runningNames(spec *corev1.PodSpec) []string {
	names := make([]string, 0, len(spec.Containers))
	for i := range spec.Containers {
		names = append(names, spec.Containers[i].Name)
	}
	for i := range spec.InitContainers {
		if isSidecar(&spec.InitContainers[i]) {
			names = append(names, spec.InitContainers[i].Name)
		}
	}
	return names
}
