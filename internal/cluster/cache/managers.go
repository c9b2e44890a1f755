package cache

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// managersAnnotation exists only in the cache, where it stands for the bulky managedFields.
const managersAnnotation = "cache.trimtab.dev/managers"

// Managers lists who wrote each template value, by "container/requests/cpu". A list that is managed whole is under "*".
type Managers map[string][]string

type fieldSet map[string]fieldSet

// withManagers returns the annotations plus a digest of who manages the template's resources.
func withManagers(annotations map[string]string, entries []metav1.ManagedFieldsEntry) map[string]string {
	found := Managers{}
	for _, entry := range entries {
		// The API server gives these names to fields whose author it does not know.
		if entry.FieldsV1 == nil || entry.Manager == "before-first-apply" || entry.Manager == "unknown" {
			continue
		}
		var fields fieldSet
		if raw := entry.FieldsV1.GetRawBytes(); bytes.Contains(raw, []byte("ontainers\"")) && json.Unmarshal(raw, &fields) == nil {
			found.add(entry.Manager, fields)
		}
	}
	if len(found) == 0 {
		return annotations
	}
	digest, _ := json.Marshal(found) // Strings always encode.
	result := map[string]string{}
	maps.Copy(result, annotations)
	result[managersAnnotation] = string(digest)
	return result
}

func (m Managers) add(manager string, fields fieldSet) {
	spec := fields["f:spec"]
	if job, ok := spec["f:jobTemplate"]; ok {
		spec = job["f:spec"]
	}
	for _, listName := range []string{"f:containers", "f:initContainers"} {
		list, managed := spec["f:template"]["f:spec"][listName]
		if managed && len(list) == 0 {
			m["*"] = append(m["*"], manager)
		}
		for key, container := range list {
			var id struct{ Name string }
			if json.Unmarshal([]byte(strings.TrimPrefix(key, "k:")), &id) != nil {
				continue
			}
			for _, part := range []string{"requests", "limits"} {
				for _, r := range size.Resources {
					if _, ok := container["f:resources"]["f:"+part]["f:"+string(r.Name())]; ok {
						path := valuePath(id.Name, part, r)
						m[path] = append(m[path], manager)
					}
				}
			}
		}
	}
}

func valuePath(container, part string, r size.Resource) string {
	return container + "/" + part + "/" + string(r.Name())
}

// ManagersOf reads the digest that the cache made of a workload's managedFields.
func ManagersOf(object metav1.Object) Managers {
	var m Managers
	if object != nil {
		_ = json.Unmarshal([]byte(object.GetAnnotations()[managersAnnotation]), &m) // With no digest, nobody is known.
	}
	return m
}

// Of lists who wrote the request or the limit of a container.
func (m Managers) Of(container, part string, r size.Resource) []string {
	if found, ok := m[valuePath(container, part, r)]; ok {
		return found
	}
	return m["*"]
}

// resizerAnnotation exists only in the cache too.
const resizerAnnotation = "cache.trimtab.dev/resizer"

// withResizer returns a pod's annotations plus the name of whoever resized it, apart from Trimtab.
func withResizer(annotations map[string]string, entries []metav1.ManagedFieldsEntry) map[string]string {
	for _, entry := range entries {
		if entry.Subresource == "resize" && !strings.HasPrefix(entry.Manager, "trimtab") && annotations != nil {
			annotations[resizerAnnotation] = entry.Manager
		}
	}
	return annotations
}

// ResizerOf names another party that has resized a pod, or returns "".
func ResizerOf(pod metav1.Object) string { return pod.GetAnnotations()[resizerAnnotation] }
