package observe

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Declared is what a pod's containers had before Trimtab first sized them, by name.
type Declared map[string]corev1.ResourceRequirements

// DeclaredOf reads a pod's annotation. A damaged one counts as absent.
func DeclaredOf(annotations map[string]string) Declared {
	return SizesIn(annotations, v1alpha1.AnnotationDeclared)
}

// SizesIn reads an annotation that holds resources by container. It never returns nil.
func SizesIn(annotations map[string]string, key string) Declared {
	declared := Declared{}
	if text, ok := annotations[key]; ok && (json.Unmarshal([]byte(text), &declared) != nil || declared == nil) {
		return Declared{}
	}
	return declared
}

// Keep records a container's size unless one is recorded already.
func (d Declared) Keep(container string, s size.Size) {
	if _, ok := d[container]; !ok {
		d[container] = s.Requirements()
	}
}

// Annotation is the value for v1alpha1.AnnotationDeclared.
func (d Declared) Annotation() string {
	text, _ := json.Marshal(d) // Quantities always encode.
	return string(text)
}

// of is what a container of the pod arrived with.
func (d Declared) of(c *corev1.Container) corev1.ResourceRequirements {
	if requirements, ok := d[c.Name]; ok {
		return requirements
	}
	return c.Resources
}

// declaredOf is DeclaredOf for one of the workload's pods, most of which share the annotation.
func (v *View) declaredOf(pod *corev1.Pod) Declared {
	if text := pod.Annotations[v1alpha1.AnnotationDeclared]; text != v.declaredText {
		v.declaredText, v.declared = text, DeclaredOf(pod.Annotations)
	}
	return v.declared
}

// LacksDeclared reports whether Trimtab has left any pod with less than it declared. The one unit
// by which a Burstable pod stays under its limit does not count, since no resize can give it back.
func (w *Workload) LacksDeclared() bool {
	return slices.ContainsFunc(w.Pods, func(pod *corev1.Pod) bool {
		for name, requirements := range DeclaredOf(pod.Annotations) {
			c, declared := fit.Find(&pod.Spec, name), size.Effective(requirements)
			if c == nil || isFinished(pod) {
				continue
			}
			for r, have := range size.Effective(c.Resources) {
				if have.Request+size.Resource(r).Unit() < declared[r].Request || (have.Limit != 0 && have.Limit < declared[r].Limit) {
					return true
				}
			}
		}
		return false
	})
}

// ResizeMark is the value for v1alpha1.AnnotationResizeMark on a pod as a resize will leave it: its generation,
// how many resizes in a row were undone before this one, and a checksum of its sizes for each resource.
func ResizeMark(resized *corev1.Pod, undone int) string {
	return fmt.Sprintf("%d/%d/%x/%x", resized.Generation, undone, checksumOfSizes(resized, size.CPU), checksumOfSizes(resized, size.Memory))
}

func checksumOfSizes(pod *corev1.Pod, r size.Resource) uint32 {
	sum := crc32.NewIEEE()
	for _, c := range sizable(&pod.Spec) {
		pair := size.Effective(c.Resources)[r]
		fmt.Fprintln(sum, pair.Request, pair.Limit)
	}
	return sum.Sum32()
}

// undoneRounds counts the resizes in a row that something else changed again, and marks the resources that it left alone.
// The generation tells that from a resize that was marked and then never made.
func undoneRounds(pod *corev1.Pod) (rounds int, untouched [len(size.Resources)]bool) {
	mark := pod.Annotations[v1alpha1.AnnotationResizeMark]
	generation, rest, _ := strings.Cut(mark, "/")
	if marked, err := strconv.ParseInt(generation, 10, 64); err != nil || pod.Generation <= marked {
		return 0, untouched
	}
	var earlier int
	var checksums [len(size.Resources)]uint32
	if _, err := fmt.Sscanf(rest, "%d/%x/%x", &earlier, &checksums[size.CPU], &checksums[size.Memory]); err != nil {
		return 0, untouched
	}
	for _, r := range size.Resources {
		if untouched[r] = checksums[r] == checksumOfSizes(pod, r); !untouched[r] {
			rounds = earlier + 1
		}
	}
	return rounds, untouched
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

// NoteAddedLimits records on a new pod the limits that a change adds, so that they are never taken for another webhook's.
func NoteAddedLimits(pod *corev1.Pod, c *fit.Container) {
	for _, r := range size.Resources {
		if c.From[r].Limit == 0 && c.To[r].Limit != 0 {
			noted := pod.Annotations[v1alpha1.AnnotationAddedLimits] + "," + limitName(c.Name, r)
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.AnnotationAddedLimits, strings.TrimPrefix(noted, ","))
		}
	}
}

func isAddedLimit(pod *corev1.Pod, container string, r size.Resource) bool {
	return slices.Contains(strings.Split(pod.Annotations[v1alpha1.AnnotationAddedLimits], ","), limitName(container, r))
}

func limitName(container string, r size.Resource) string { return container + "/" + string(r.Name()) }
