// Command crdrules completes the CustomResourceDefinitions that controller-gen wrote. It gives every amount, time and
// number the rules of its type, so that a new field needs no marker and cannot be forgotten.
//
// Kubernetes 1.30 estimates the cost of string(), type(), == and matches() on an amount for a value of 3 MB, which no
// list can afford. So the rules use format(), "in" and charAt() in their place.
package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// schema is a node of an OpenAPI schema.
type schema = map[string]any

// What only the operator writes gets a pattern, which is cheaper to check than a rule and refuses only what Go cannot decode.
const (
	amountPattern = `^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+0-9]?[0-9]{1,2})?$`
	timePattern   = `^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$`
)

func main() {
	for _, file := range os.Args[1:] {
		if err := complete(file); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", file, err)
			os.Exit(1)
		}
	}
}

func complete(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var definition schema
	if err := yaml.Unmarshal(text, &definition); err != nil {
		return err
	}
	versions, _ := child(definition, "spec")["versions"].([]any)
	for _, each := range versions {
		version, _ := each.(schema)
		if err := visit(child(child(version, "schema"), "openAPIV3Schema"), place{}); err != nil {
			return err
		}
	}
	if text, err = yaml.Marshal(definition); err != nil {
		return err
	}
	return os.WriteFile(file, append([]byte("---\n"), text...), 0o600)
}

func child(s schema, name string) schema {
	found, _ := s[name].(schema)
	return found
}

// place is where a node is in its kind.
type place struct {
	path []string
	// list is the enclosing list whose items have no key, if there is one, and depth is the length of its path.
	list  schema
	depth int
	// repeated is true inside any list.
	repeated bool
}

func visit(s schema, at place) error {
	guardComparisons(s)
	byUsers := len(at.path) > 0 && at.path[0] == "spec"
	switch isAmount := s["x-kubernetes-int-or-string"] == true; {
	case isAmount && byUsers:
		return addAmountRule(s, at)
	case isAmount:
		s["pattern"], s["maxLength"] = amountPattern, 2*longestAmount
	case s["format"] == "date-time" && byUsers:
		// With the format, a stored time that does not parse would fail every rule that reads it.
		delete(s, "format")
		s["maxLength"] = 40
		addRule(s, unchanged+" || self.matches('"+timePattern+"') && timestamp(self) >= timestamp('1970-01-01T00:00:00Z')",
			"write a time from 1970 on like 2027-01-02T10:00:00Z, with a capital T and Z",
			`self.endsWith('z') ? '%s is not a time; did you mean %s?'.format([self, self.upperAscii()]) : ''`)
	case s["format"] == "date-time":
		s["pattern"] = timePattern
	case byUsers && slices.Equal(at.path[max(len(at.path)-2, 0):], []string{"matchExpressions", "operator"}):
		s["enum"] = []any{"In", "NotIn", "Exists", "DoesNotExist"}
	case s["format"] == "int32":
		for bound, value := range map[string]int{"minimum": math.MinInt32, "maximum": math.MaxInt32} {
			if s[bound] == nil {
				s[bound] = value
			}
		}
	}
	if items := child(s, "items"); items != nil {
		if at.list == nil && s["x-kubernetes-list-type"] != "map" {
			at.list, at.depth = s, len(at.path)
		}
		at.repeated = true
		return visit(items, at)
	}
	properties := child(s, "properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if err := visit(child(properties, name), place{append(slices.Clone(at.path), name), at.list, at.depth, at.repeated}); err != nil {
			return err
		}
	}
	return nil
}

// unchanged lets a stored value stay. Before 1.33, Kubernetes makes no such allowance when a status is written.
const unchanged = "oldSelf.hasValue() && '%s'.format([self]) in ['%s'.format([oldSelf.value()])]"

// addRule adds a rule that may read oldSelf. An advice that comes out empty gives way to the message.
func addRule(s schema, rule, message, advice string) {
	added := schema{"rule": rule, "message": message, "optionalOldSelf": true}
	if advice != "" {
		added["messageExpression"] = advice
	}
	rules, _ := s["x-kubernetes-validations"].([]any)
	s["x-kubernetes-validations"] = append(rules, added)
}

var compared = regexp.MustCompile(`quantity\(string\((self[.\w]*)\)\)`)

// guardComparisons keeps the markers' rules away from amounts that cannot be read. Those have a rule of their own.
func guardComparisons(s schema) {
	rules, _ := s["x-kubernetes-validations"].([]any)
	for _, each := range rules {
		rule, _ := each.(schema)
		text, _ := rule["rule"].(string)
		for _, found := range compared.FindAllStringSubmatch(text, -1) {
			if guard := "!" + readable(found[1]) + " || "; !strings.Contains(text, guard) {
				text = guard + text
			}
		}
		rule["rule"] = text
	}
}
