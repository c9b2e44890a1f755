package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/install/version"
)

// Values are chart values, as decoded JSON. As in Helm, null removes a default.
type Values map[string]any

// ParseValues reads a values file.
func ParseValues(text []byte) (Values, error) {
	var document any
	if err := yaml.UnmarshalStrict(text, &document); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "error converting YAML to JSON: "))
	}
	if hasLaterDocument(text) {
		return nil, errors.New("it holds several YAML documents; give each as a file of its own")
	}
	values, isMap := document.(map[string]any)
	if document != nil && !isMap {
		return nil, errors.New("values must be a map, such as 'replicas: 2'")
	}
	return values, nil
}

// hasLaterDocument is true if anything follows the first document, which is the only one that Unmarshal reads.
func hasLaterDocument(text []byte) bool {
	decoder := goyaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var document any
		if err := decoder.Decode(&document); err != nil || (!first && document != nil) {
			return !errors.Is(err, io.EOF)
		}
	}
}

var imageRef = regexp.MustCompile(`^((?:[A-Za-z0-9.-]+(?::[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$`)

// ImageValues returns the values that select an image.
func ImageValues(reference string) (Values, error) {
	parts := imageRef.FindStringSubmatch(reference)
	if parts == nil {
		return nil, fmt.Errorf("%q is not an image, such as registry.example.com/trimtab:%s", reference, version.Version)
	}
	repository, tag, digest := parts[1], parts[2], parts[3]
	if tag == "" && digest == "" {
		tag = "latest"
	}
	return Values{"image": map[string]any{"repository": repository, "tag": tag, "digest": digest}}, nil
}

// AutoValues returns the values that size every namespace, or only the labelled ones.
func AutoValues(allNamespaces bool) Values {
	return Values{"policies": map[string]any{"auto": map[string]any{"allNamespaces": allNamespaces}}}
}

// With returns v overlaid with later values. Maps are merged; anything else is replaced.
func (v Values) With(later Values) Values {
	merged := Values{}
	for key, value := range v {
		merged[key] = runtime.DeepCopyJSONValue(value)
	}
	for key, value := range later {
		below, belowIsMap := merged[key].(map[string]any)
		if above, aboveIsMap := value.(map[string]any); aboveIsMap && belowIsMap {
			merged[key] = map[string]any(Values(below).With(above))
		} else {
			merged[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	return merged
}

// SizesAllNamespaces reports whether the values turn automatic sizing on everywhere.
func (v Values) SizesAllNamespaces() bool {
	all, _, _ := unstructured.NestedBool(v, "policies", "auto", "allNamespaces")
	enabled, stated, _ := unstructured.NestedBool(v, "policies", "auto", "enabled")
	return all && (enabled || !stated)
}

// NoWebhook reports whether the values leave the webhook out, so that Trimtab only recommends.
func (v Values) NoWebhook() bool {
	enabled, stated, _ := unstructured.NestedBool(v, "webhook", "enabled")
	return stated && !enabled
}

// complete lays v over the chart's defaults, and checks the result against the chart's schema.
func (v Values) complete() (map[string]any, error) {
	defaults, err := ParseValues([]byte(chartFiles{}.Get("values.yaml")))
	if err != nil {
		return nil, fmt.Errorf("reading the chart's values: %w", err)
	}
	if version.Image != "" {
		defaults = defaults.With(Values{"image": map[string]any{"repository": version.Image}})
	}
	values := map[string]any(defaults.With(v))
	dropNulls(values)
	schema, err := valuesSchema()
	if err != nil {
		return nil, err
	}
	result := validate.NewSchemaValidator(schema, nil, "", strfmt.Default).Validate(values)
	if result.IsValid() {
		return values, nil
	}
	wording := strings.NewReplacer(" in body is a forbidden property", " is not a value of the chart", " in body", "")
	faults := make([]string, len(result.Errors))
	for i, err := range result.Errors {
		faults[i] = strings.TrimPrefix(wording.Replace(err.Error()), ".")
	}
	slices.Sort(faults)
	return nil, errors.New(strings.Join(faults, "; "))
}

func dropNulls(values map[string]any) {
	for key, value := range values {
		switch value := value.(type) {
		case nil:
			delete(values, key)
		case map[string]any:
			dropNulls(value)
		}
	}
}

func valuesSchema() (*spec.Schema, error) {
	var schema spec.Schema
	if err := json.Unmarshal([]byte(chartFiles{}.Get("values.schema.json")), &schema); err != nil {
		return nil, fmt.Errorf("reading the chart's schema: %w", err)
	}
	return &schema, nil
}
