// Package classtest generates pods and size classes for property tests, and checks a pod against its class.
package classtest

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// Classes returns the shipped classes, each also without bursting, and some that an admin might write.
func Classes() []*v1alpha1.SizeClass {
	var classes []*v1alpha1.SizeClass
	shipped := sizeclass.Shipped()
	variant := func(base, suffix string, change func(*v1alpha1.SizeClassSpec)) {
		class := shipped[base].DeepCopy()
		class.Name += suffix
		change(&class.Spec)
		classes = append(classes, class)
	}
	for _, name := range shipped.Names() {
		variant(name, "", func(*v1alpha1.SizeClassSpec) {})
		variant(name, "-fixed", func(spec *v1alpha1.SizeClassSpec) { spec.Bursting = ptr.To(false) })
	}
	variant("general-purpose", "-flat", func(spec *v1alpha1.SizeClassSpec) { spec.Requests = v1alpha1.RequestsFromLimits })
	variant("performance", "-flat", func(spec *v1alpha1.SizeClassSpec) {
		*spec = v1alpha1.SizeClassSpec{Requests: v1alpha1.RequestsFromLimits}
	})
	// An exact ratio with less than 1Mi to the millicore rounds the other way from the shipped ones.
	variant("balanced", "-lean", func(spec *v1alpha1.SizeClassSpec) {
		exact := resource.MustParse("301Mi")
		spec.Bursting, spec.MemoryPerCPU = ptr.To(false), v1alpha1.MemoryPerCPU{Min: &exact, Max: &exact}
	})
	return classes
}

var spellings = map[corev1.ResourceName][]string{
	corev1.ResourceCPU:              {"0", "1m", "10m", "0.0333", "100m", "333m", "1", "2", "7500m"},
	corev1.ResourceMemory:           {"0", "512m", "1Mi", "100M", "100Mi", "1.2Gi", "1Gi", "3000Mi", "9G", "40Gi"},
	corev1.ResourceEphemeralStorage: {"0", "1Mi", "100M", "1.2Gi", "4Gi"},
}

func drawList(t *rapid.T, names ...corev1.ResourceName) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, name := range names {
		switch rapid.IntRange(0, 3).Draw(t, "form") {
		case 1:
			list[name] = resource.MustParse(rapid.SampledFrom(spellings[name]).Draw(t, string(name)))
		case 2:
			unit := "Mi"
			if name == corev1.ResourceCPU {
				unit = "m"
			}
			list[name] = resource.MustParse(fmt.Sprint(rapid.IntRange(1, 3000).Draw(t, string(name)), unit))
		}
	}
	return list
}

// drawResources draws resources that the API server accepts.
func drawResources(t *rapid.T, names ...corev1.ResourceName) corev1.ResourceRequirements {
	resources := corev1.ResourceRequirements{Requests: drawList(t, names...), Limits: drawList(t, names...)}
	for name, limit := range resources.Limits {
		if request := resources.Requests[name]; request.Cmp(limit) > 0 {
			resources.Requests[name], resources.Limits[name] = limit, request
		}
	}
	return resources
}

// Pod generates valid pods with every special case of a class.
func Pod() *rapid.Generator[*corev1.Pod] {
	return rapid.Custom(func(t *rapid.T) *corev1.Pod {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "generated", Annotations: map[string]string{}}}
		container := func(name string) corev1.Container {
			return corev1.Container{Name: name, Image: "app", Resources: drawResources(t, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage)}
		}
		for i := range rapid.IntRange(1, 3).Draw(t, "containers") {
			pod.Spec.Containers = append(pod.Spec.Containers, container(fmt.Sprint("app", i)))
		}
		for i := range rapid.IntRange(0, 3).Draw(t, "inits") {
			c := container(fmt.Sprint("init", i))
			if rapid.Bool().Draw(t, "sidecar") {
				c.RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
			}
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
		}
		for _, special := range rapid.SliceOfN(rapid.SampledFrom(specialCases), 0, 2).Draw(t, "special cases") {
			special(pod)
		}
		if rapid.IntRange(0, 7).Draw(t, "pod-level") == 7 {
			usePodLevel(t, pod)
		}
		return pod
	})
}

// usePodLevel leaves one container a limit of its own, no larger than the pod's request.
func usePodLevel(t *rapid.T, pod *corev1.Pod) {
	own := drawResources(t, corev1.ResourceCPU, corev1.ResourceMemory)
	pod.Spec.Resources = &own
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			delete(c.Resources.Requests, name)
			delete(c.Resources.Limits, name)
		}
	}
	if request := own.Requests.Cpu(); !request.IsZero() {
		pod.Spec.Containers[0].Resources.Limits[corev1.ResourceCPU] = *request
	}
}

var specialCases = []func(*corev1.Pod){
	func(pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: "agent", UID: "1", Controller: ptr.To(true)}}
	},
	func(pod *corev1.Pod) { pod.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "false" },
	func(pod *corev1.Pod) { pod.Annotations[v1alpha1.AnnotationPreset] = "t1.nano" },
	func(pod *corev1.Pod) { pod.Annotations[v1alpha1.AnnotationDedicatedCPU] = "true" },
	func(pod *corev1.Pod) {
		pod.Annotations[v1alpha1.AnnotationPrimaryContainer] = pod.Spec.Containers[len(pod.Spec.Containers)-1].Name
	},
	func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{corev1.LabelArchStable: "arm64"} },
	func(pod *corev1.Pod) {
		pod.Spec.NodeSelector = map[string]string{"cloud.google.com/gke-accelerator": "nvidia-l4"}
		pod.Spec.Containers[0].Resources.Limits["nvidia.com/gpu"] = resource.MustParse("1")
	},
	func(pod *corev1.Pod) {
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname}},
		}}
	},
}
