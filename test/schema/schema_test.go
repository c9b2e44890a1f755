// Package schema tries hostile values in every field of every kind, on a real API server with no webhook.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/kit"
)

type (
	schema = apiextensionsv1.JSONSchemaProps
	object = map[string]any
)

const itemOf = "[]"

func leaves(s *schema, path []string, visit func(path []string, leaf *schema)) {
	switch {
	case s.Items != nil:
		leaves(s.Items.Schema, append(slices.Clone(path), itemOf), visit)
	case s.Type == "object":
		for name, property := range s.Properties {
			if len(path) > 0 || !slices.Contains([]string{"apiVersion", "kind", "metadata"}, name) {
				leaves(&property, append(slices.Clone(path), name), visit)
			}
		}
	default:
		visit(path, s)
	}
}

func isTime(s *schema) bool {
	return s.Format == "date-time" || strings.Contains(fmt.Sprint(s.XValidations), "timestamp(self")
}

func isDuration(s *schema) bool { return strings.Contains(fmt.Sprint(s.XValidations), "(ms|s|m|h)") }

// hostile returns the values to try in a leaf. Go decodes any other string, and any boolean.
func hostile(s *schema) []any {
	switch {
	case s.XIntOrString:
		return []any{"1e1.5", "1e-999999999", "1234567890123456789012e99999999", "1e99", strings.Repeat("9", 99), "-1", 0, "512m", 10, 500, "2Gi"}
	case isTime(s):
		return []any{"2027-01-02T10:00:00z", "2027-01-02t10:00:00Z", "2027-02-30T10:00:00Z", "2027-01-02T10:00:00+99:99", "2027-01-02T10:00:00x5Z", "2027-01-02T10:00:00Z"}
	case isDuration(s):
		return []any{"7d", "-1h", "9999999999h", "", "5", "90s"}
	case s.Type == "integer":
		return []any{math.MaxInt32 + 1, math.MinInt32 - 1, 1e19, 1.5}
	case s.Format == "byte":
		return []any{"!", "QQ", "QQ=="}
	}
	return nil
}

// spellings are for the rule that reads an amount in a list by itself. One field of each resource stands for the rest.
func spellings(field string) []any {
	if !strings.HasPrefix(field, "Sizing spec.containers") || !strings.HasSuffix(field, ".limit") {
		return nil
	}
	return []any{"0.0001Gi", "0.5Gi", "1000Ki", "0.5m", "9999Pi", "1,5Gi", "1,5", "512MB", "1.2.3Gi", "Gi", "1+1Gi", ""}
}

// build returns the least that a schema takes, with a value at a path.
func build(s *schema, name string, path []string, value any) any {
	switch {
	case path != nil && len(path) == 0:
		return value
	case s.Items != nil && path != nil:
		return []any{build(s.Items.Schema, name, path[1:], value)}
	case s.Type == "object":
		built, wanted := object{}, s.Required
		if _, isQuota := s.Properties["dedicatedCPU"]; isQuota && len(path) > 0 {
			if wanted = []string{"cpu", "memory"}; strings.HasSuffix(path[0], "Request") || strings.HasSuffix(path[0], "Limit") {
				wanted = []string{"cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit"}
			}
		}
		if _, isEvent := s.Properties["cron"]; isEvent {
			wanted = []string{"workload", "from", "duration", "atLeast"}
		}
		for _, field := range wanted {
			built[field] = build(new(s.Properties[field]), field, nil, nil)
		}
		if name == "namespaces" {
			built["selector"] = object{}
		}
		if len(path) > 0 {
			built[path[0]] = build(new(s.Properties[path[0]]), path[0], path[1:], value)
		}
		return built
	case len(s.Enum) > 0:
		return strings.Trim(string(s.Enum[0].Raw), `"`)
	case s.XIntOrString && strings.HasPrefix(name, "memory"):
		return "1Gi"
	case s.XIntOrString, s.Type == "integer":
		return 1
	case s.Type == "boolean":
		return false
	case isTime(s):
		return "2027-01-02T10:00:00Z"
	case isDuration(s):
		return "90s"
	case name == "atLeast":
		return v1alpha1.AtLeastDeclared
	}
	return "abcd"
}

type bed struct{ *kit.Cluster }

func start(t *testing.T) (bed, []apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Dir: t.TempDir()})
	kit.Must(t, err)
	t.Cleanup(plane.Stop)
	cluster, err := kit.Connect(plane.Kubeconfig)
	kit.Must(t, err)
	files, err := filepath.Glob("../../charts/trimtab/crds/*.yaml")
	kit.Must(t, err)
	definitions := make([]apiextensionsv1.CustomResourceDefinition, len(files))
	for i, file := range files {
		text, err := os.ReadFile(file)
		kit.Must(t, err)
		kit.Must(t, yaml.Unmarshal(text, &definitions[i]))
		if err := cluster.ApplyFile(t.Context(), file); err != nil {
			t.Errorf("%.1500s", err)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	return bed{cluster}, definitions
}

func named(kind string, content any) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: maps.Clone(content.(object))}
	u.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	u.SetName("default")
	u.SetNamespace("default")
	return u
}

// try writes one value as a dry run, and returns the object as it would be stored.
func (b bed) try(t *testing.T, kind string, root *schema, path []string, value any) (*unstructured.Unstructured, error) {
	u := named(kind, build(root, "", path, value))
	data, err := json.Marshal(u.Object)
	kit.Must(t, err)
	if patch := client.RawPatch(types.MergePatchType, data); path[0] == "status" {
		return u, b.Client.Status().Patch(t.Context(), u, patch, client.DryRunAll)
	}
	return u, b.Client.Create(t.Context(), u, client.DryRunAll)
}

// unusable says why a value that users wrote should have been refused.
func unusable(field string, leaf *schema, value any) error {
	text, is := fmt.Sprint(value), func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(field) }
	var err error
	switch {
	case isDuration(leaf):
		_, err = time.ParseDuration(text)
	case !leaf.XIntOrString, text == "0" && is("dedicatedCPU|minChange|recordedOverrides|tolerance"):
	case is("autoscale|allocationRatios"):
		err = kit.Expect(new(resource.MustParse(text)).Sign() > 0, "it is not above zero")
	case is("(?i)memory|storage|rescueCap"):
		_, err = size.Parse(size.Memory, text)
	case text == "2Gi" && is("quota|recordedOverrides|addedPerCheck"):
	case is("quota|recordedOverrides|addedPerCheck"):
		_, err = size.ParseTotal(size.CPU, text)
	default:
		_, err = size.Parse(size.CPU, text)
	}
	return err
}

func TestEveryValueIsRefusedOrUsable(t *testing.T) {
	b, definitions := start(t)
	tried := 0
	for _, definition := range definitions {
		kind, root := definition.Spec.Names.Kind, definition.Spec.Versions[0].Schema.OpenAPIV3Schema
		check := func(path []string, leaf *schema) {
			field, taken := kind+" "+strings.Join(path, "."), false
			for _, value := range append(hostile(leaf), spellings(field)...) {
				tried++
				stored, err := b.try(t, kind, root, path, value)
				if err != nil {
					expectClearRefusal(t, err, field, path, leaf, value)
					continue
				}
				taken = true
				typed, _ := b.Client.Scheme().New(stored.GroupVersionKind())
				data, _ := stored.MarshalJSON()
				if err = json.Unmarshal(data, typed); err == nil {
					err = typed.(interface{ GetFaults() v1alpha1.Faults }).GetFaults().Under("")
				}
				if err == nil && path[0] == "spec" {
					err = unusable(field, leaf, value)
				}
				if err != nil {
					t.Errorf("%s took %v: %v", field, value, err)
				}
			}
			// Otherwise the refusals might all be for another field.
			if !taken && hostile(leaf) != nil && leaf.Type != "integer" {
				t.Errorf("%s takes no value at all", field)
			}
		}
		for _, inStatus := range []bool{false, true} {
			if inStatus {
				kit.Must(t, b.Client.Create(t.Context(), named(kind, build(root, "", nil, nil))))
			}
			leaves(root, nil, func(path []string, leaf *schema) {
				if (path[0] == "status") == inStatus {
					check(path, leaf)
				}
			})
		}
	}
	t.Logf("%d values were tried", tried)
}

// unusableAdvice is the likely meaning that a refusal must name, as the command line does. It is empty if there is none.
func unusableAdvice(field string, leaf *schema, value any) string {
	switch value {
	case "1,5Gi", "1,5":
		return "write decimals with a point"
	case "7d":
		return "did you mean 168h?"
	case "2027-01-02T10:00:00z":
		return "did you mean 2027-01-02T10:00:00Z?"
	case "512m", 10, 500:
		return regexp.MustCompile(`\S+ of (memory|CPU) is .*`).FindString(strings.ReplaceAll(fmt.Sprint(unusable(field, leaf, value)), "of memory is", ofWhat(field)))
	}
	return ""
}

func ofWhat(field string) string {
	if strings.Contains(field, "Storage") {
		return "of storage is"
	}
	return "of memory is"
}

func TestWhatAnEarlierSchemaStoredCanStillBeWrittenAndRepaired(t *testing.T) {
	b, _ := start(t)
	change := func(u client.Object, kind types.PatchType, patch string, options ...client.PatchOption) error {
		return b.Client.Patch(t.Context(), u, client.RawPatch(kind, []byte(patch)), options...)
	}
	definition := &unstructured.Unstructured{}
	definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	definition.SetName("sizings.trimtab.dev")
	kit.Must(t, change(definition, types.JSONPatchType,
		`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`))
	var content object
	kit.Must(t, yaml.Unmarshal([]byte(`spec: {workload: {apiVersion: v1, kind: Pod, name: a}, pausedUntil: "2027-01-02T10:00:00z",
  autoscale: {metrics: [{type: Pods, pods: {metric: {name: a}, target: {type: Value, value: "-1"}}}]},
  containers: [{name: app, cpu: {request: 500, limit: "1e-999999999"}, memory: {request: "1e1.5", limit: 512m}}]}`), &content))
	stored := named("Sizing", content)
	kit.Eventually(t, "it is stored", func() error { return b.Client.Create(t.Context(), stored) })
	kit.Must(t, b.ApplyFile(t.Context(), "../../charts/trimtab/crds/trimtab.dev_sizings.yaml"))
	kit.Eventually(t, "today's schema applies", func() error {
		return kit.Expect(change(stored.DeepCopy(), types.MergePatchType, `{"spec": {"mode": "x"}}`, client.DryRunAll) != nil, "it takes anything")
	})

	var sizings v1alpha1.SizingList
	kit.Must(t, b.Client.List(t.Context(), &sizings))
	sizing := &sizings.Items[0]
	if len(sizing.Faults) != 4 || sizing.Spec.Workload.Name != "a" {
		t.Errorf("it was read with the faults %v", sizing.Faults)
	}
	sizing.Status.Pods = 1
	kit.Must(t, b.Client.Status().Update(t.Context(), sizing))
	kit.Must(t, change(sizing, types.MergePatchType, `{"spec": {"pausedUntil": null}}`))
	before := sizing.DeepCopy()
	sizing.Spec.Containers[0].Memory.Limit, sizing.Spec.Containers[0].CPU.Request = nil, new(resource.MustParse("128000m"))
	kit.Must(t, b.Client.Patch(t.Context(), sizing, client.MergeFrom(before)))
	kit.Must(t, sizing.Faults.Under(""))
}

func expectClearRefusal(t *testing.T, err error, field string, path []string, leaf *schema, value any) {
	t.Helper()
	refusal := err.Error()
	if !apierrors.IsInvalid(err) || (path[0] == "spec" && strings.Contains(refusal, "should match")) {
		t.Errorf("%s = %v: %.300s", field, value, refusal)
	} else if advice := unusableAdvice(field, leaf, value); path[0] == "spec" && !strings.Contains(refusal, advice) {
		t.Errorf("%s = %v: the refusal lacks %q: %.300s", field, value, advice, refusal)
	}
}
