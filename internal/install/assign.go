package install

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"
)

// literal is a value as it was typed, before the chart's schema has given it a type.
type literal string

// Set returns v with the assignments of one --set, which Helm's own parser reads: a=1,b={x,y},c[0].d=x\,y.
// Beyond Helm, a value is text wherever the chart wants text, and may be YAML such as [x, y] where it wants none.
func (v Values) Set(text string) (Values, error) {
	schema, err := valuesSchema()
	if err != nil {
		return nil, err
	}
	values := Values{}.With(v)
	err = strvals.ParseIntoFile(escapeYAML(text, schema), values, func(typed []rune) (any, error) { return literal(typed), nil })
	if err == nil && !assigns.MatchString(text) {
		err = errors.New("nothing is assigned")
	}
	if err != nil {
		// The text is not repeated, since it may hold a password.
		return nil, fmt.Errorf(`%w; write PATH=VALUE, such as replicas=2, and a comma within a value as \,`, err)
	}
	_, err = resolve(map[string]any(values), schema, "")
	return values, err
}

var (
	assigns     = regexp.MustCompile(`^[^=.,\[].*=`)
	pathSegment = regexp.MustCompile(`\[[0-9]+\]|(?:\\.|[^.\[])+`)
	// yamlStart is an assignment of a YAML list or map. Helm's own lists are in braces too, but have no keys.
	yamlStart = regexp.MustCompile(`(?:^|,)([^=,]+)=(\[|\{\s*(?:\}|[^,{}]*(?:: |":)))`)
	special   = regexp.MustCompile(`[\\,{}]`)
)

// escapeYAML hides each YAML value from Helm's parser.
func escapeYAML(text string, root *spec.Schema) string {
	at := yamlStart.FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	schema, start := root, at[4]
	for _, key := range pathSegment.FindAllString(text[at[2]:at[3]], -1) {
		schema = childSchema(schema, strings.ReplaceAll(key, `\`, ""))
	}
	if schema.Type.Contains("string") || (text[start] == '{' && schema.Type.Contains("array")) {
		return text[:at[5]] + escapeYAML(text[at[5]:], root)
	}
	end := start
	for depth := 0; end < len(text) && (depth > 0 || end == start); end++ {
		depth += strings.Count("[{", text[end:end+1]) - strings.Count("]}", text[end:end+1])
	}
	return text[:start] + yamlMark + special.ReplaceAllString(text[start:end], `\$0`) + escapeYAML(text[end:], root)
}

// yamlMark starts a literal that is YAML. No argument of a program can hold it.
const yamlMark = "\x00"

// resolve gives every literal its type, in place.
func resolve(value any, schema *spec.Schema, path string) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		for key := range value {
			if value[key], err = resolve(value[key], childSchema(schema, key), strings.TrimPrefix(path+"."+key, ".")); err != nil {
				return nil, err
			}
		}
	case []any:
		for i := range value {
			if value[i], err = resolve(value[i], childSchema(schema, "[0]"), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return nil, err
			}
		}
	case literal:
		return value.typed(schema, path)
	}
	return value, nil
}

func (l literal) typed(schema *spec.Schema, path string) (value any, err error) {
	text, isYAML := strings.CutPrefix(string(l), yamlMark)
	switch number, notWhole := strconv.ParseInt(text, 10, 64); {
	case isYAML:
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return nil, fmt.Errorf("the value of %s is not YAML: %w", path, err)
		}
		return value, nil
	case strings.EqualFold(text, "null"):
		return nil, nil
	case schema.Type.Contains("string"):
		return text, nil
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true"), nil
	case notWhole == nil && (text == "0" || text[0] != '0'):
		return float64(number), nil
	default:
		return text, nil
	}
}

func childSchema(schema *spec.Schema, key string) *spec.Schema {
	if child, ok := schema.Properties[key]; ok {
		return &child
	}
	if items := schema.Items; items != nil && items.Schema != nil && strings.HasPrefix(key, "[") {
		return items.Schema
	}
	if more := schema.AdditionalProperties; more != nil && more.Schema != nil {
		return more.Schema
	}
	return &spec.Schema{}
}
