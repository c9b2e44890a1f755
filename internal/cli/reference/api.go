package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensionsv1.JSONSchemaProps

func writeAPI(p *page, checkout fs.FS) error {
	files, err := fs.Glob(checkout, "charts/trimtab/crds/*.yaml")
	if err != nil {
		return err
	}
	kinds := make([]apiextensionsv1.CustomResourceDefinitionSpec, len(files))
	for i, file := range files {
		var definition apiextensionsv1.CustomResourceDefinition
		text, err := fs.ReadFile(checkout, file)
		if err == nil {
			err = yaml.Unmarshal(text, &definition)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		kinds[i] = definition.Spec
	}
	p.paragraph("# API reference")
	p.paragraph("Every kind is in `trimtab.dev/v1alpha1`. `kubectl explain sizing.spec` shows the same text. A quantity is written as in a pod, such as `250m` or `1.5Gi`. The API server [refuses one that no pod could use](../safety.md#7-one-fault-harms-only-itself).")
	p.table("Kind", "Scope", "Names for kubectl")
	for _, kind := range kinds {
		p.row(link(kind.Names.Kind), string(kind.Scope), code(strings.Join(append([]string{kind.Names.Plural}, kind.Names.ShortNames...), "`, `")))
	}
	for _, kind := range kinds {
		root := kind.Versions[0].Schema.OpenAPIV3Schema
		p.paragraph("## " + kind.Names.Kind)
		p.paragraph(prose(oneLine(root.Description)) + rules(root))
		for _, standard := range []string{"apiVersion", "kind", "metadata"} {
			delete(root.Properties, standard)
		}
		p.table("Field", "Type", "Description")
		(&fieldTable{page: p}).add("", root)
	}
	return nil
}

// fieldTable lists a kind's fields by path, and the fields of a type only once.
type fieldTable struct {
	*page
	paths  []string
	listed []map[string]schema
}

func (t *fieldTable) add(prefix string, object *schema) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		path, inner := prefix+name, &field
		if field.Items != nil {
			path, inner = path+"[]", field.Items.Schema
		}
		text := predicate(name, field.Description) + limits(&field, inner) + rules(&field)
		if slices.Contains(object.Required, name) {
			text = "**Required.** " + text
		}
		earlier := slices.IndexFunc(t.listed, func(fields map[string]schema) bool { return reflect.DeepEqual(fields, inner.Properties) })
		if earlier >= 0 {
			text += " It has the fields of " + code(t.paths[earlier]) + "."
		}
		t.row(code(path), typeName(inner), text)
		if earlier < 0 && typeName(inner) == "object" && len(inner.Properties) > 0 {
			t.paths, t.listed = append(t.paths, path), append(t.listed, inner.Properties)
			t.add(path+".", inner)
		}
	}
}

func typeName(s *schema) string {
	has := func(field string) bool { _, found := s.Properties[field]; return found }
	switch {
	case s.XIntOrString:
		return "quantity"
	case s.Format == "date-time", len(s.XValidations) > 0 && strings.Contains(s.XValidations[0].Rule, "timestamp(self)"):
		return "time"
	case s.Format == "byte":
		return "base64"
	case has("lastTransitionTime"):
		return "condition"
	case has("matchExpressions"):
		return "label selector"
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return "map of " + typeName(s.AdditionalProperties.Schema)
	}
	return s.Type
}

// limits describes what a field accepts. For a list, value is its item.
func limits(field, value *schema) string {
	literal := func(v apiextensionsv1.JSON) string { return code(strings.Trim(string(v.Raw), `"`)) }
	var text string
	if len(value.Enum) > 0 {
		choices := make([]string, len(value.Enum))
		for i, choice := range value.Enum {
			choices[i] = literal(choice)
		}
		text += " One of " + strings.Join(choices, ", ") + "."
	}
	// The bounds of the type itself go without saying.
	hasMinimum, hasMaximum := value.Minimum != nil && *value.Minimum > math.MinInt32, value.Maximum != nil && *value.Maximum < math.MaxInt32
	switch {
	case hasMinimum && hasMaximum:
		text += fmt.Sprintf(" From %.f to %.f.", *value.Minimum, *value.Maximum)
	case hasMinimum:
		text += fmt.Sprintf(" At least %.f.", *value.Minimum)
	case hasMaximum:
		text += fmt.Sprintf(" At most %.f.", *value.Maximum)
	}
	if field.MaxItems != nil {
		text += fmt.Sprintf(" Up to %d items.", *field.MaxItems)
	}
	if field.Default != nil {
		text += " Default: " + literal(*field.Default) + "."
	}
	return text
}

func rules(s *schema) string {
	validations := s.XValidations
	if s.Items != nil {
		validations = slices.Concat(validations, s.Items.Schema.XValidations)
	}
	var messages []string
	for _, rule := range validations {
		// The rules that every amount and every time has are described once, at the top.
		if rule.Message != "" && rule.OptionalOldSelf == nil {
			messages = append(messages, prose(rule.Message))
		}
	}
	if len(messages) == 0 {
		return ""
	}
	return " Checked: " + strings.Join(messages, "; ") + "."
}
