package observe

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Declared is what a pod's containers had before Trimtab first sized them, by name.
type Declared map[string]corev1.ResourceRequirements

// DeclaredOf reads a pod's annotation. A damaged one counts as absent.
func DeclaredOf(annotations map[string]string) Declared {
	declared := Declared{}
	if text, ok := annotations[v1alpha1.AnnotationDeclared]; ok && (json.Unmarshal([]byte(text), &declared) != nil || declared == nil) {
		return Declared{}
	}
	return declared
}

// Keep records a container's size unless one is recorded already.
func (d Declared) Keep(container string, s size.Size) {
	if _, ok := d[container]; !ok {
		var requirements corev1.ResourceRequirements
		s.WriteTo(&requirements)
		d[container] = requirements
	}
}

// Annotation is the value for v1alpha1.AnnotationDeclared.
func (d Declared) Annotation() string {
	text, _ := json.Marshal(d) // Quantities always encode.
	return string(text)
}

// sizeOf is what a container of the pod arrived with.
func (d Declared) sizeOf(c *corev1.Container) size.Size {
	if requirements, ok := d[c.Name]; ok {
		return size.FromRequirements(requirements)
	}
	return size.FromRequirements(c.Resources)
}

// sizable lists a pod's regular containers, then its native sidecars.
func sizable(spec *corev1.PodSpec) []*corev1.Container {
	containers := make([]*corev1.Container, 0, len(spec.Containers)+len(spec.InitContainers))
	for i := range spec.Containers {
		containers = append(containers, &spec.Containers[i])
	}
	for i := range spec.InitContainers {
		containers = append(containers, &spec.InitContainers[i])
	}
	return slices.DeleteFunc(containers, func(c *corev1.Container) bool { return isInit(spec, c) && !fit.IsSidecar(c) })
}

func isInit(spec *corev1.PodSpec, c *corev1.Container) bool {
	return slices.ContainsFunc(spec.InitContainers, func(init corev1.Container) bool { return init.Name == c.Name })
}
