// Package install puts Trimtab into a cluster and takes it out again. Its objects
// come from the embedded Helm chart, so that both ways of installing give the same.
package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/charts"
	"trimtab.dev/trimtab/internal/install/version"
)

const (
	// DefaultNamespace is where Trimtab runs unless told otherwise.
	DefaultNamespace = "trimtab-system"

	// name is shared by the chart, the Deployment and the webhook configurations.
	name = "trimtab"
	// manager is the field manager of an install, and the value of managedByLabel.
	manager        = "trimtab-install"
	managedByLabel = "app.kubernetes.io/managed-by"

	kindNamespace = "Namespace"
	kindCRD       = "CustomResourceDefinition"
)

// Release is what an installation is made from.
type Release struct {
	Namespace string
	// Values override the chart's.
	Values Values
}

// Render returns the release's objects, in the order in which they are applied.
func (r Release) Render() ([]*unstructured.Unstructured, error) {
	values, err := r.Values.complete()
	if err != nil {
		return nil, err
	}
	documents, err := renderTemplates(map[string]any{
		"Values":  values,
		"Release": map[string]any{"Name": name, "Namespace": r.Namespace, "Service": manager},
		"Chart":   map[string]any{"Name": name, "Version": version.Version, "AppVersion": version.Version},
		"Files":   chartFiles{},
	})
	if err != nil {
		return nil, err
	}
	for _, crd := range (chartFiles{}).Glob("crds/*.yaml") {
		documents = append(documents, string(crd))
	}
	namespace := newObject("v1", kindNamespace, "", r.Namespace)
	objects := []*unstructured.Unstructured{namespace}
	for _, document := range documents {
		decoded, err := decode(document)
		if err != nil {
			return nil, fmt.Errorf("the chart gave an invalid manifest with these values: %w", err)
		}
		objects = append(objects, decoded...)
	}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(stage(a), stage(b)), cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects, nil
}

// stage orders kinds so that each object finds what it needs. Trimtab's own objects go in before
// anything could refuse them, and rights are granted only once the policies that confine them hold.
func stage(object *unstructured.Unstructured) int {
	switch kind := object.GetKind(); {
	case kind == kindNamespace:
		return 0
	case kind == kindCRD:
		return 1
	case isOwnKind(object):
		return 2
	case strings.HasPrefix(kind, "ValidatingAdmissionPolicy"):
		return 3
	case strings.HasSuffix(kind, "RoleBinding"), strings.HasSuffix(kind, "WebhookConfiguration"):
		return 5
	case kind == "Deployment":
		return 6
	default:
		return 4
	}
}

func renderTemplates(scope map[string]any) ([]string, error) {
	set := template.New(name).Option("missingkey=zero")
	set.Funcs(sprig.HermeticTxtFuncMap()).Funcs(helmFuncs(set))
	var manifests []string
	err := fs.WalkDir(charts.FS, name+"/templates", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := charts.FS.ReadFile(file)
		if err != nil {
			return err
		}
		if path.Ext(file) == ".yaml" && !strings.HasPrefix(entry.Name(), "_") {
			manifests = append(manifests, file)
		}
		_, err = set.New(file).Parse(string(text))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the chart: %w", err)
	}
	documents := make([]string, len(manifests))
	for i, file := range manifests {
		documents[i], err = execute(set, file, scope)
		if refusal, ok := errors.AsType[valuesError](err); ok {
			return nil, refusal
		} else if err != nil {
			return nil, fmt.Errorf("rendering the chart: %w", err)
		}
	}
	return documents, nil
}

func execute(set *template.Template, name string, scope any) (string, error) {
	var text strings.Builder
	err := set.ExecuteTemplate(&text, name, scope)
	return strings.ReplaceAll(text.String(), "<no value>", ""), err
}

// valuesError is a template's refusal of the values. It is shown without the template's name and line.
type valuesError string

func (e valuesError) Error() string { return string(e) }

// helmFuncs are the few functions that the chart uses beyond sprig's. Helm's own engine would add its
// dependencies to the operator's memory; a test holds the result to that of the helm program.
func helmFuncs(set *template.Template) template.FuncMap {
	return template.FuncMap{
		"include": func(name string, scope any) (string, error) { return execute(set, name, scope) },
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (map[string]any, error) {
			value := map[string]any{}
			return value, yaml.Unmarshal([]byte(text), &value)
		},
		"fail": func(message string) (string, error) { return "", valuesError(message) },
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, valuesError(message)
			}
			return value, nil
		},
	}
}

// chartFiles is a template's .Files.
type chartFiles struct{}

// Get returns a file of the chart, or nothing if there is none.
func (chartFiles) Get(file string) string {
	text, _ := charts.FS.ReadFile(path.Join(name, file))
	return string(text)
}

// Glob returns the files that match, by path.
func (f chartFiles) Glob(pattern string) map[string][]byte {
	matches, _ := fs.Glob(charts.FS, path.Join(name, pattern))
	files := map[string][]byte{}
	for _, match := range matches {
		file := strings.TrimPrefix(match, name+"/")
		files[file] = []byte(f.Get(file))
	}
	return files
}

func decode(documents string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(documents))
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		object := &unstructured.Unstructured{}
		if len(raw) == 0 {
			continue
		}
		if err := utiljson.Unmarshal(raw, &object.Object); err != nil {
			return nil, err
		}
		if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// Export writes objects as YAML documents.
func Export(w io.Writer, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}
