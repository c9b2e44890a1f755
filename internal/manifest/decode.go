package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Decode stores the object, or the part of it at a path, in a Go value. It returns the fields that the value's
// type does not have, for the caller to refuse or to warn of: they are typing errors, or newer than this program.
func (o *Object) Decode(into any, path ...string) (unknown []*Error, err error) {
	n := field(o.root, path...)
	if n.IsZero() {
		return nil, nil
	}
	c := checker{file: o.File}
	if err := c.check(n, reflect.TypeOf(into), strings.Join(path, ".")); err != nil {
		return nil, err
	}
	if err := utiljson.Unmarshal(toJSON(n), into); err != nil {
		return nil, errorAt(o.File, n.Line, "%v", err)
	}
	return c.unknown, nil
}

// checker holds a node against a Go type, because a JSON decoder's errors have no line and its quantity errors no field.
type checker struct {
	file    string
	unknown []*Error
}

var (
	quantityType = reflect.TypeFor[resource.Quantity]()
	// Trimtab's kinds decode themselves and skip what they cannot read, so their fields are checked one by one.
	kindType        = reflect.TypeFor[interface{ GetFaults() v1alpha1.Faults }]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

func (c *checker) check(n *yaml.Node, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case n.Tag == yaml.NodeTagNull || t.Kind() == reflect.Interface:
		return nil
	case t == quantityType:
		return c.checkQuantity(n, path)
	case (reflect.PointerTo(t).Implements(unmarshalerType) && !reflect.PointerTo(t).Implements(kindType)) || (t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8):
		if err := json.Unmarshal(toJSON(n), reflect.New(t).Interface()); err != nil {
			return errorAt(c.file, n.Line, "%s cannot be %s: %v", path, describe(n), err)
		}
		return nil
	}
	if wanted, ok := fits(n, t); !ok {
		return errorAt(c.file, n.Line, "%s must be %s, not %s", path, wanted, describe(n))
	}
	for i, item := range n.Content {
		var itemType reflect.Type
		var itemPath string
		if n.Kind == yaml.SequenceNode {
			itemType, itemPath = t.Elem(), fmt.Sprintf("%s[%d]", path, i)
		} else if i%2 == 0 {
			continue
		} else if itemPath = strings.TrimPrefix(path+"."+n.Content[i-1].Value, "."); t.Kind() == reflect.Map {
			itemType = t.Elem()
		} else if itemType = fieldsOf(t)[n.Content[i-1].Value]; itemType == nil {
			c.unknown = append(c.unknown, errorAt(c.file, item.Line, "unknown field %s", itemPath))
			continue
		}
		if err := c.check(item, itemType, itemPath); err != nil {
			return err
		}
	}
	return nil
}

// fits says what a type asks of a node, and whether the node is that.
func fits(n *yaml.Node, t reflect.Type) (wanted string, ok bool) {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a map", n.Tag == yaml.NodeTagMap
	case reflect.Slice:
		return "a list", n.Tag == yaml.NodeTagSeq
	case reflect.String:
		return "text, in quotes if it looks like anything else", n.Tag == yaml.NodeTagString
	case reflect.Bool:
		return "true or false", n.Tag == yaml.NodeTagBool
	case reflect.Int, reflect.Int32, reflect.Int64:
		_, err := strconv.ParseInt(n.Value, 10, t.Bits())
		return fmt.Sprintf("a whole number of at most %d bits", t.Bits()), err == nil && isNumber(n)
	default:
		return "a number", isNumber(n)
	}
}

// quantityShape keeps ParseQuantity away from exponents that take it minutes.
var quantityShape = regexp.MustCompile(`^[-+]?[0-9.]{1,40}([eE][-+]?[0-9]{1,2}|[A-Za-z]{0,2})$`)

func (c *checker) checkQuantity(n *yaml.Node, path string) error {
	if n.Tag != yaml.NodeTagString && !isNumber(n) {
		return errorAt(c.file, n.Line, "%s must be a quantity such as 250m or 512Mi, not %s", path, describe(n))
	}
	text := strings.Trim(n.Value, " ")
	if quantityShape.MatchString(text) {
		if _, err := resource.ParseQuantity(text); err == nil {
			return nil
		}
	}
	r := size.Memory
	if field := path[strings.LastIndex(path, ".")+1:]; strings.HasPrefix(field, "cpu") {
		r = size.CPU
	}
	if _, err := size.ParseAny(r, text); err != nil {
		return errorAt(c.file, n.Line, "%s: %v", path, err)
	}
	return errorAt(c.file, n.Line, "%s: Kubernetes takes no spaces in a quantity; write %q as %s", path, n.Value, strings.Join(strings.Fields(text), ""))
}

var fieldCache sync.Map

// fieldsOf maps a struct's JSON names to their types.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if cached, found := fieldCache.Load(t); found {
		fields, _ := cached.(map[string]reflect.Type)
		return fields
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
