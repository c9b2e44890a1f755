package sizeclass_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/classtest"
)

var (
	classes = func() sizeclass.Catalog {
		catalog := sizeclass.Catalog{}
		for _, class := range classtest.Classes() {
			catalog[class.Name] = class
		}
		return catalog
	}()
	columns = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
)

// resources reads "CPU MEMORY STORAGE", each as REQUEST or REQUEST/LIMIT, with - for none.
func resources(text string) corev1.ResourceRequirements {
	result := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for i, field := range strings.Fields(text) {
		request, limit, limited := strings.Cut(field, "/")
		if request != "-" {
			result.Requests[columns[i]] = resource.MustParse(request)
		}
		if limited {
			result.Limits[columns[i]] = resource.MustParse(limit)
		}
	}
	return result
}

// spell is the reverse of resources, for the first n columns.
func spell(r corev1.ResourceRequirements, n int) string {
	fields := make([]string, n)
	for i, name := range columns[:n] {
		fields[i] = "-"
		if request, found := r.Requests[name]; found {
			fields[i] = request.String()
		}
		if limit, found := r.Limits[name]; found {
			fields[i] += "/" + limit.String()
		}
	}
	return strings.Join(fields, " ")
}

// newPod builds a pod from YAML and from containers, separated by commas. One that starts with "init", "sidecar" or "pod" is that.
// The application containers are named a, b, c, and the others by their kind.
func newPod(t testing.TB, manifest, containers string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(manifest), pod); err != nil {
		t.Fatal(err)
	}
	for text := range strings.SplitSeq(containers, ", ") {
		switch kind, rest, _ := strings.Cut(text, " "); kind {
		case "init":
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Name: kind, Resources: resources(rest)})
		case "sidecar":
			pod.Spec.InitContainers = append(pod.Spec.InitContainers,
				corev1.Container{Name: kind, Resources: resources(rest), RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)})
		case "pod":
			pod.Spec.Resources = ptr.To(resources(rest))
		default:
			name := string(rune('a' + len(pod.Spec.Containers)))
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: name, Resources: resources(text)})
		}
	}
	return pod
}

func spellResult(result sizeclass.Result, n int) string {
	var texts []string
	for _, change := range result.Containers {
		prefix := strings.Trim(change.Container, "()") + " "
		if len(change.Container) == 1 {
			prefix = ""
		}
		texts = append(texts, prefix+spell(change.After, n))
	}
	return strings.Join(texts, ", ")
}

func newClass(t testing.TB, spec string) *v1alpha1.SizeClass {
	t.Helper()
	class := &v1alpha1.SizeClass{}
	class.Name = "custom"
	if err := yaml.UnmarshalStrict([]byte(spec), &class.Spec); err != nil {
		t.Fatal(err)
	}
	return class
}
