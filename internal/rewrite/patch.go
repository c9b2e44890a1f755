package rewrite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/rewrite/yamledit"
	"trimtab.dev/trimtab/internal/text"
)

// MergesByName reports whether Kustomize and kubectl know that a group's lists of containers merge by name.
func MergesByName(group string) bool { return group == "" || group == "apps" || group == "batch" }

// MergePatch adds a value to a strategic merge patch of an object, whose fields are given.
// Kustomize moves the containers that a patch names to the front, so the patch also names those before them.
func MergePatch(patch, fields any, path Path, value string) any {
	for i, step := range path {
		if _, named := step.(yamledit.Named); named {
			list := listAt(fields, path[:i]...)
			for _, item := range list[:indexOf(list, step)+1] {
				name := textAt(item, "name")
				patch = with(patch, path[:i].Then(yamledit.Named(name), "name"), name)
			}
		}
	}
	return with(patch, path, value)
}

var namespaceWord = regexp.MustCompile(`[nN]amespace`)

// namespacesBefore tells in which namespaces the overlay's patches find each kind and name. They run before
// the overlay's own namespace and transformers, so it builds once without those. It is empty if that fails.
func (o *overlay) namespacesBefore(objects []*object) map[string][]string {
	fields := maps.Clone(o.fields)
	for _, later := range []string{"namespace", "transformers", "replacements", "vars"} {
		delete(fields, later)
	}
	data, _ := yaml.Marshal(fields) // It was read from YAML.
	// Most bases name no namespace at all, which spares the build.
	named := namespaceWord.Match(data)
	for _, f := range o.read {
		named = named || (f != o.file && namespaceWord.Match(text.Decode(f.data)))
	}
	if named && len(fields) < len(o.fields) {
		objects, _ = o.render(map[*file][]byte{o.file: data})
	}
	namespaces := map[string][]string{}
	for _, each := range objects {
		key, namespace := each.Kind+"/"+each.Name, ""
		if named {
			namespace = each.Namespace
		}
		namespaces[key] = append(namespaces[key], namespace)
	}
	return namespaces
}

// patch returns the entry of a kustomization's patches that makes some changes to an object.
// It has a target only if it must: 300 patches with one take Kustomize several times as long to build.
func (o *overlay) patch(rendered *object, namespaces []string, changes []*change) ([]yamledit.Field, error) {
	name := o.nameBefore(rendered)
	if slices.Contains(namespaces, rendered.Namespace) {
		namespaces = []string{rendered.Namespace}
	}
	metadata := map[string]any{"name": name}
	if len(namespaces) == 1 && namespaces[0] != "" {
		metadata["namespace"] = namespaces[0]
	}
	var patch any = map[string]any{"apiVersion": rendered.GroupVersion().String(), "kind": rendered.Kind, "metadata": metadata}
	for _, c := range changes {
		if slices.Contains(c.path, any(yamledit.Inside)) {
			return nil, fmt.Errorf("the values of %s are a text in a base, which a patch cannot change in part; use valuesObject", rendered.Reference())
		}
		patch = MergePatch(patch, rendered.fields, c.path, c.value.Text)
	}
	var fields []yamledit.Field
	add := func(value string, path ...any) {
		fields = append(fields, yamledit.Field{Path: path, Value: yamledit.Value{Text: value, String: true}})
	}
	merges := MergesByName(rendered.Group) || mergesAsMaps(rendered.fields, changes)
	if len(namespaces) != 1 || !merges {
		add(rendered.Kind, "target", "kind")
		add(regexp.QuoteMeta(name), "target", "name")
		if namespace := textAt(metadata, "namespace"); namespace != "" {
			add(namespace, "target", "namespace")
		}
	}
	if !merges {
		patch = jsonPatch(rendered.fields, changes)
	}
	data, err := yaml.Marshal(patch)
	add(string(data), "patch")
	return fields, err
}

// mergesAsMaps reports whether a merge can make the changes to a custom kind. That is better than a JSON patch, which adds a whole
// map and so hides what the base puts there later. But a merge replaces lists, and may drop a null, which to Helm is a value.
func mergesAsMaps(fields any, changes []*change) bool {
	inList := func(step any) bool { _, isKey := step.(string); return !isKey }
	return !hasNull(fields) && !slices.ContainsFunc(changes, func(c *change) bool { return slices.ContainsFunc(c.path, inList) })
}

func hasNull(tree any) bool {
	fields, _ := tree.(map[string]any)
	return tree == nil || slices.ContainsFunc(slices.AppendSeq(slices.Clip(listAt(tree)), maps.Values(fields)), hasNull)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// jsonPatch is for a custom kind, whose lists a merge would replace. It tests each container's name, so a base that moves one fails to build.
func jsonPatch(fields any, changes []*change) (operations []map[string]any) {
	tested := map[string]bool{}
	for _, c := range changes {
		pointer := ""
		for i, step := range c.path {
			if key, isKey := step.(string); isKey {
				pointer += "/" + pointerEscapes.Replace(key)
			} else {
				pointer += "/" + strconv.Itoa(indexOf(listAt(fields, c.path[:i]...), step))
			}
			if name, named := step.(yamledit.Named); named && !tested[pointer] {
				tested[pointer], operations = true, append(operations, map[string]any{"op": "test", "path": pointer + "/name", "value": string(name)})
			}
			if i == len(c.path)-1 || get(fields, c.path[:i+1]...) == nil {
				operations = append(operations, map[string]any{"op": "add", "path": pointer, "value": with(nil, c.path[i+1:], c.value.Text)})
				break
			}
		}
		fields = with(fields, c.path, c.value.Text)
	}
	return operations
}
