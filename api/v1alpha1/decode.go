package v1alpha1

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Fault is a stored value that cannot be used.
type Fault struct {
	// Path is the field, such as spec.containers[0].memory.limit, and Value is the start of its JSON.
	Path, Value string
}

// Faults lists what is wrong with a stored object. Each kind decodes without the values that it cannot read, and notes
// them here, since an error would fail the whole list or watch that the object came in.
type Faults []Fault

// Under describes the faults in the fields that start with one of the paths. It is nil if there are none.
func (f Faults) Under(paths ...string) error {
	var found []string
	for _, fault := range f {
		if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(fault.Path, path) }) {
			found = append(found, fault.Path+" is "+fault.Value)
		}
	}
	if len(found) == 0 {
		return nil
	}
	const shown = 3
	return fmt.Errorf("%s, which Trimtab cannot use", strings.Join(found[:min(len(found), shown)], " and "))
}

// decode reads all of an object that can be read. T must not have the kind's UnmarshalJSON.
func decode[T any](data []byte, into *T, faults *Faults) error {
	if !hasSlowNumber(data) && utiljson.Unmarshal(data, into) == nil {
		*faults = nil
		return nil
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return err
	}
	var found Faults
	found.pruneFields(object, reflect.TypeFor[T](), "")
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	*into = *new(T)
	*faults = found
	return utiljson.Unmarshal(data, into)
}

// hasSlowNumber reports whether JSON may hold a quantity that takes minutes to parse or to compare:
// one with more than three characters of exponent, or with a great many digits.
func hasSlowNumber(data []byte) bool {
	const longest = 64
	for text := range bytes.SplitSeq(data, []byte{'"'}) {
		text = bytes.TrimSpace(text)
		rest := bytes.TrimLeft(text, "+-.0123456789")
		if len(text)-len(rest) > longest || (len(rest) > 4 && (rest[0] == 'e' || rest[0] == 'E') && len(bytes.TrimLeft(rest[1:], "+-0123456789")) == 0) {
			return true
		}
	}
	return false
}

// prune removes from a JSON value what its Go type cannot hold. It reports false if the value itself must go.
func (f *Faults) prune(value any, t reflect.Type, path string) (pruned any, ok bool) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	decodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	if object, is := value.(map[string]any); is && t.Kind() == reflect.Struct && !decodesItself {
		return object, f.pruneFields(object, t, path+".")
	}
	if items, is := value.([]any); is && t.Kind() == reflect.Slice {
		kept := make([]any, 0, len(items))
		for i, item := range items {
			if item, ok := f.prune(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i)); ok {
				kept = append(kept, item)
			}
		}
		return kept, true
	}
	data, err := json.Marshal(value)
	if slow := t == reflect.TypeFor[resource.Quantity]() && hasSlowNumber(data); err != nil || slow || utiljson.Unmarshal(data, reflect.New(t).Interface()) != nil {
		*f = append(*f, Fault{path, fmt.Sprintf("%.40s", data)})
		return nil, false
	}
	return value, true
}

// pruneFields reports false if it removed a required field, without which the object could not be written back.
func (f *Faults) pruneFields(object map[string]any, t reflect.Type, prefix string) (whole bool) {
	whole = true
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			whole = f.pruneFields(object, field.Type, prefix) && whole
		} else if value, present := object[name]; present {
			var ok bool
			if object[name], ok = f.prune(value, field.Type, prefix+name); !ok {
				delete(object, name)
				whole = whole && strings.Contains(options, "omit")
			}
		}
	}
	return whole
}
