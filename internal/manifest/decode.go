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

	"trimtab.dev/trimtab/internal/engine/size"
)

// Decode stores the object, or the part of it at a path, in a Go value. It returns the fields that the value's
// type does not have, for the caller to refuse or to warn of: they are typing errors, or newer than this program.
func (o *Object) Decode(into any, path ...string) (unknown []*Error, err error) {
	n := o.root.field(path...)
	if n == nil {
		return nil, nil
	}
	c := checker{file: o.File}
	if err := c.check(n, reflect.TypeOf(into), strings.Join(path, ".")); err != nil {
		return nil, err
	}
	if err := utiljson.Unmarshal(n.appendJSON(nil), into); err != nil {
		return nil, errorAt(o.File, n.line, "%v", err)
	}
	return c.unknown, nil
}

// checker holds a node against a Go type, because a JSON decoder's errors have no line and its quantity errors no field.
type checker struct {
	file    string
	unknown []*Error
}

var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

func (c *checker) check(n *node, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case n.kind == kindNull || t.Kind() == reflect.Interface:
		return nil
	case t == quantityType:
		return c.checkQuantity(n, path)
	case reflect.PointerTo(t).Implements(unmarshalerType) || (t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8):
		if err := json.Unmarshal(n.appendJSON(nil), reflect.New(t).Interface()); err != nil {
			return errorAt(c.file, n.line, "%s cannot be %s: %v", path, n.describe(), err)
		}
		return nil
	}
	if wanted := mismatch(n, t); wanted != "" {
		return errorAt(c.file, n.line, "%s must be %s, not %s", path, wanted, n.describe())
	}
	for i, item := range n.items {
		var itemType reflect.Type
		var itemPath string
		if n.kind == kindList {
			itemType, itemPath = t.Elem(), fmt.Sprintf("%s[%d]", path, i)
		} else if itemPath = strings.TrimPrefix(path+"."+n.keys[i], "."); t.Kind() == reflect.Map {
			itemType = t.Elem()
		} else if itemType = fieldsOf(t)[n.keys[i]]; itemType == nil {
			c.unknown = append(c.unknown, errorAt(c.file, item.line, "unknown field %s", itemPath))
			continue
		}
		if err := c.check(item, itemType, itemPath); err != nil {
			return err
		}
	}
	return nil
}

// mismatch says what a node should have been, or returns "".
func mismatch(n *node, t reflect.Type) string {
	expect := func(kind nodeKind, wanted string) string {
		if n.kind == kind {
			return ""
		}
		return wanted
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return expect(kindMap, "a map")
	case reflect.Slice:
		return expect(kindList, "a list")
	case reflect.String:
		return expect(kindString, "text, in quotes if it looks like anything else")
	case reflect.Bool:
		return expect(kindBool, "true or false")
	case reflect.Int, reflect.Int32, reflect.Int64:
		if _, err := strconv.ParseInt(n.text, 10, t.Bits()); err != nil || n.kind != kindNumber {
			return fmt.Sprintf("a whole number of at most %d bits", t.Bits())
		}
		return ""
	default:
		return expect(kindNumber, "a number")
	}
}

// quantityShape keeps ParseQuantity away from exponents that take it minutes.
var quantityShape = regexp.MustCompile(`^[-+]?[0-9.]{1,40}([eE][-+]?[0-9]{1,2}|[A-Za-z]{0,2})$`)

func (c *checker) checkQuantity(n *node, path string) error {
	if n.kind != kindString && n.kind != kindNumber {
		return errorAt(c.file, n.line, "%s must be a quantity such as 250m or 512Mi, not %s", path, n.describe())
	}
	text := strings.Trim(n.text, " ")
	if quantityShape.MatchString(text) {
		if _, err := resource.ParseQuantity(text); err == nil {
			return nil
		}
	}
	r := size.Memory
	if field := path[strings.LastIndex(path, ".")+1:]; strings.HasPrefix(field, "cpu") {
		r = size.CPU
	}
	if _, _, err := size.Parse(r, text); err != nil {
		return errorAt(c.file, n.line, "%s: %v", path, err)
	}
	return errorAt(c.file, n.line, "%s: Kubernetes takes no spaces in a quantity; write %q as %s", path, n.text, strings.Join(strings.Fields(text), ""))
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
