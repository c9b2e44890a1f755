package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/charts"
	"trimtab.dev/trimtab/internal/engine/size"
)

// CheckSpec holds the spec of one of Trimtab's kinds against its CRD, as the API server would: choices, ranges, lengths, durations
// and amounts. The fields that are named may be missing. Rules that compare fields are left to the code that uses the object.
func (o *Object) CheckSpec(optional ...string) error {
	schema, err := specSchema(o.Kind)
	n := field(o.root, "spec")
	if err != nil || n.IsZero() {
		return err
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return slices.Contains(optional, name) })
	return o.checkNode(n, schema, "spec")
}

func specSchema(kind string) (*spec.Schema, error) {
	files, _ := fs.Glob(charts.FS, "trimtab/crds/*_"+strings.ToLower(kind[:len(kind)-1])+"*.yaml")
	for _, file := range files {
		var definition struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct{ OpenAPIV3Schema spec.Schema }
				}
			}
		}
		text, err := charts.FS.ReadFile(file)
		if err = cmp.Or(err, sigsyaml.Unmarshal(text, &definition)); err != nil {
			return nil, err
		}
		if definition.Spec.Names.Kind == kind {
			return new(definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]), nil
		}
	}
	return nil, fmt.Errorf("there is no CRD for %s", kind)
}

// checkNode validates one level at a time, so that a fault has the line of its own value.
func (o *Object) checkNode(n *yaml.Node, schema *spec.Schema, path string) error {
	if n.Tag == yaml.NodeTagNull {
		return nil
	}
	if err := checkValue(n, schema, path); err != nil {
		return errorAt(o.File, n.Line, "%v", err)
	}
	for i, child := range n.Content {
		var err error
		if n.Kind == yaml.SequenceNode && schema.Items != nil {
			err = o.checkNode(child, schema.Items.Schema, fmt.Sprintf("%s[%d]", path, i))
		} else if n.Kind == yaml.MappingNode && i%2 == 1 {
			err = o.checkNode(child, new(schema.Properties[n.Content[i-1].Value]), path+"."+n.Content[i-1].Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkValue(n *yaml.Node, schema *spec.Schema, path string) error {
	rules := fmt.Sprint(schema.Extensions["x-kubernetes-validations"])
	if isAmount, _ := schema.Extensions.GetBool("x-kubernetes-int-or-string"); isAmount {
		return checkAmount(n.Value, rules, path)
	}
	if n.Kind == yaml.ScalarNode && strings.Contains(rules, durationUnits) {
		return checkDuration(n.Value, path)
	}
	var value any
	level := *schema
	level.Properties, level.Items, level.AdditionalProperties = nil, nil, nil
	if err := json.Unmarshal(toJSON(n), &value); err != nil {
		return err
	}
	result := validate.NewSchemaValidator(&level, nil, path, strfmt.Default).Validate(value)
	if result.IsValid() {
		return nil
	}
	if fault, ok := errors.AsType[*openapierrors.Validation](result.Errors[0]); ok && fault.Code() == openapierrors.EnumFailCode {
		return fmt.Errorf("%s is %.40q; choose one of %s", path, n.Value, strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", ", "))
	}
	return errors.New(strings.Replace(result.Errors[0].Error(), " in body", "", 1))
}

// checkAmount goes by the generated rule, which says what an amount measures and which counts of cores it doubts.
func checkAmount(text, rule, path string) error {
	r, parse := size.Memory, size.Parse
	switch {
	case text == "0" && strings.Contains(rule, "n == 0.0"), strings.Contains(rule, "is not a number"):
		return nil
	case strings.Contains(rule, "amount of CPU"):
		if r = size.CPU; !strings.Contains(rule, "whole cores") || strings.Contains(path, ".max.") {
			parse = size.ParseTotal
		}
	}
	if _, err := parse(r, text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

const durationUnits = "(ms|s|m|h)"

var (
	duration  = regexp.MustCompile(`^(0|([0-9]{1,5}([.][0-9]{1,9})?` + durationUnits + `){1,4})$`)
	daysWeeks = regexp.MustCompile(`^([0-9]{1,3})([dw])$`)
)

func checkDuration(text, path string) error {
	switch parts := daysWeeks.FindStringSubmatch(text); {
	case duration.MatchString(text):
		return nil
	case parts != nil:
		count, _ := strconv.Atoi(parts[1])
		return fmt.Errorf("%s is %s, but the largest unit is h, for hours; did you mean %dh?", path, text, count*map[string]int{"d": 24, "w": 168}[parts[2]])
	case strings.HasPrefix(text, "-"):
		return fmt.Errorf("%s is %.40s, but a length of time cannot be negative", path, text)
	default:
		return fmt.Errorf("%s is %.40q; write a length of time like 90s, 5m or 24h", path, text)
	}
}
