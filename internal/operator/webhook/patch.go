package webhook

import (
	"fmt"
	"maps"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// snapshot is the part of a pod that admission changes. Patches name nothing else,
// so fields that this build does not know of pass through.
type snapshot struct {
	annotations       map[string]string
	containers, inits []corev1.ResourceRequirements
}

func snapshotOf(pod *corev1.Pod) snapshot {
	resources := func(containers []corev1.Container) []corev1.ResourceRequirements {
		copies := make([]corev1.ResourceRequirements, len(containers))
		for i := range containers {
			containers[i].Resources.DeepCopyInto(&copies[i])
		}
		return copies
	}
	return snapshot{maps.Clone(pod.Annotations), resources(pod.Spec.Containers), resources(pod.Spec.InitContainers)}
}

func (s snapshot) patchesTo(pod *corev1.Pod) []jsonpatch.Operation {
	patches := append(resourcePatches("containers", s.containers, pod.Spec.Containers), resourcePatches("initContainers", s.inits, pod.Spec.InitContainers)...)
	if !maps.Equal(s.annotations, pod.Annotations) {
		patches = append(patches, jsonpatch.NewOperation("add", "/metadata/annotations", pod.Annotations))
	}
	return patches
}

func resourcePatches(field string, before []corev1.ResourceRequirements, after []corev1.Container) (patches []jsonpatch.Operation) {
	for i := range before {
		add := func(part string, was, is corev1.ResourceList) {
			if maps.EqualFunc(was, is, resource.Quantity.Equal) {
				return
			}
			// The API server always sends a container's resources, if only as an empty object.
			patches = append(patches, jsonpatch.NewOperation("add", fmt.Sprintf("/spec/%s/%d/resources/%s", field, i, part), is))
		}
		add("requests", before[i].Requests, after[i].Resources.Requests)
		add("limits", before[i].Limits, after[i].Resources.Limits)
	}
	return patches
}
