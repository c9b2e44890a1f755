package rewrite

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// Path leads to a value in an object.
type Path = yamledit.Path

// PathOf makes a path of keys.
func PathOf(keys ...string) (path Path) {
	for _, key := range keys {
		path = append(path, key)
	}
	return path
}

// object is a rendered object, or a file of Helm values.
type object struct {
	*manifest.Object
	// id is the same in every rendering.
	id     string
	fields any
}

func objectsOf(parsed []*manifest.Object) ([]*object, error) {
	objects, seen := make([]*object, len(parsed)), map[string]int{}
	for i, each := range parsed {
		o := &object{Object: each, id: each.Group + "/" + each.Kind + "/" + each.Namespace + "/" + each.Name}
		seen[o.id]++
		o.id += "/" + strconv.Itoa(seen[o.id])
		if _, err := each.Decode(&o.fields); err != nil {
			return nil, err
		}
		for _, source := range argoSources(o) {
			// Values in a text are compared as values.
			var values map[string]any
			if path := source.Then("helm", "values"); yaml.Unmarshal([]byte(textAt(o.fields, path...)), &values) == nil && values != nil {
				o.fields = with(o.fields, path, map[string]any{yamledit.Inside: values})
			}
		}
		objects[i] = o
	}
	return objects, nil
}

func byID(objects []*object) map[string]*object {
	index := make(map[string]*object, len(objects))
	for _, o := range objects {
		index[o.id] = o
	}
	return index
}

// indexOf finds a step's item in a list, or returns -1.
func indexOf(list []any, step any) int {
	if i, isIndex := step.(int); isIndex && i < len(list) {
		return i
	}
	return slices.IndexFunc(list, func(item any) bool { return step == yamledit.Named(textAt(item, "name")) })
}

// get returns nil for a value that is not there.
func get(tree any, path ...any) any {
	for _, step := range path {
		key, _ := step.(string)
		switch node := tree.(type) {
		case map[string]any:
			tree = node[key]
		case []any:
			if tree = nil; indexOf(node, step) >= 0 {
				tree = node[indexOf(node, step)]
			}
		default:
			return nil
		}
	}
	return tree
}

// textAt is a scalar's text, and empty for anything else.
func textAt(tree any, path ...any) string {
	switch value := get(tree, path...).(type) {
	case nil, map[string]any, []any:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

func listAt(tree any, path ...any) []any {
	list, _ := get(tree, path...).([]any)
	return list
}

// with returns the tree with a value at a path. It copies what lies on the path, and shares the rest.
func with(tree any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if key, isKey := path[0].(string); isKey {
		known, _ := tree.(map[string]any)
		node := make(map[string]any, len(known)+1)
		maps.Copy(node, known)
		node[key] = with(known[key], path[1:], value)
		return node
	}
	list := slices.Clone(listAt(tree))
	if i := indexOf(list, path[0]); i >= 0 {
		list[i] = with(list[i], path[1:], value)
	} else if name, named := path[0].(yamledit.Named); named {
		list = append(list, with(map[string]any{"name": string(name)}, path[1:], value))
	}
	return list
}

// difference is a value that two renderings of an object do not share.
type difference struct {
	object    *object
	path      Path
	want, got any
}

func (d *difference) key() string { return d.object.id + " " + d.path.String() }

// differences compares two renderings. An object that only one of them has differs at the empty path.
func differences(want, got []*object) (found []difference) {
	others := byID(got)
	for _, o := range want {
		if other := others[o.id]; other == nil {
			found = append(found, difference{object: o})
		} else {
			compare(o.fields, other.fields, nil, func(path Path, want, got any) { found = append(found, difference{o, slices.Clone(path), want, got}) })
		}
		delete(others, o.id)
	}
	for _, o := range got {
		if others[o.id] != nil {
			found = append(found, difference{object: o})
		}
	}
	return found
}

// compare visits the leaves that differ. A null and an empty map are the same as nothing.
func compare(want, got any, path Path, visit func(path Path, want, got any)) {
	if reflect.DeepEqual(want, got) {
		return
	}
	wantMap, wantsMap := want.(map[string]any)
	gotMap, hasMap := got.(map[string]any)
	wantList, gotList := listAt(want), listAt(got)
	switch {
	case (wantsMap || want == nil) && (hasMap || got == nil):
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wantMap)), maps.Keys(gotMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			compare(wantMap[key], gotMap[key], append(path, key), visit)
		}
	case len(wantList) > 0 && len(wantList) == len(gotList):
		for i := range wantList {
			var step any = i
			if name := textAt(wantList[i], "name"); name != "" {
				step = yamledit.Named(name)
			}
			compare(wantList[i], gotList[i], append(path, step), visit)
		}
	default:
		visit(path, want, got)
	}
}

// sameAmount reports whether two scalars are the same text or the same quantity, as 1 and "1000m" are.
func sameAmount(a, b any) bool {
	one, other := textAt(a), textAt(b)
	if one == other || !amountShape.MatchString(one) || !amountShape.MatchString(other) {
		return one == other && one != ""
	}
	x, errX := resource.ParseQuantity(one)
	y, errY := resource.ParseQuantity(other)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
