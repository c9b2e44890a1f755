package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

const clean = `apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    note: café
spec:
  hostNetwork: true
  containers:
  - name: app
    ports:
    - containerPort: 8080
    resources:
      requests:
        cpu: 500m
        memory: 1Gi
      limits:
        cpu: 500m
        memory: 2Gi
`

const cleanJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "annotations": {"note": "caf\u00e9"}},
	"spec": {"hostNetwork": true, "containers": [{"name": "app", "ports": [{"containerPort": 8080.0}],
		"resources": {"requests": {"cpu": 0.5, "memory": "1Gi"}, "limits": {"cpu": "500m", "memory": "2Gi"}}}]}}`

// pods parses a file and decodes every pod in it.
func pods(text string) ([]*corev1.Pod, []*Error, error) {
	objects, err := Parse("in.yaml", []byte(text))
	var all []*corev1.Pod
	var unknown []*Error
	for _, object := range objects {
		pod, more, err := object.Pod()
		if err != nil {
			return nil, nil, err
		}
		if unknown = append(unknown, more...); pod != nil {
			all = append(all, pod)
		}
	}
	return all, unknown, err
}

func saved(t testing.TB) map[string]string {
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}}\n"
	return map[string]string{
		"BOM":                encode(unicode.UTF8BOM),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":           encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"Windows-1252":       encode(charmap.Windows1252),
		"Ctrl-Z":             clean + "\x1a",
		"joined, with marks": "\ufeff" + service + "\ufeff---\n\ufeff" + clean,
		"empty documents":    "%YAML 1.2\n---\n# nothing\n---\n\n" + clean + "...\n---\n",
		"YAML 1.1":           strings.NewReplacer("true", "yes", "8080", "017620").Replace(clean),
		"anchors": strings.NewReplacer("requests:", "requests: &small", "limits:\n        cpu: 500m\n        memory: 2Gi",
			"limits: {memory: 2Gi, <<: [*small]}").Replace(clean),
		"JSON":          cleanJSON,
		"JSON stream":   `{"apiVersion":"v1","kind":"Secret","data":{"a":"\ud83d\ude00"}}` + cleanJSON,
		"JSON array":    "[" + cleanJSON + "]",
		"JSON and YAML": cleanJSON + "\n---\n" + service,
		"List":          `{"apiVersion": "v1", "kind": "List", "items": [` + cleanJSON + `]}`,
		"PodList":       `{"apiVersion": "v1", "kind": "PodList", "items": [` + strings.Replace(cleanJSON, `"apiVersion": "v1", "kind": "Pod",`, "", 1) + `]}`,
	}
}

func TestFilesAsPeopleSaveThemReadLikeTheCleanOne(t *testing.T) {
	var want corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(clean), &want); err != nil {
		t.Fatal(err)
	}
	for name, text := range saved(t) {
		got, unknown, err := pods(text)
		if diff := cmp.Diff([]*corev1.Pod{&want}, got); diff != "" || err != nil || len(unknown) > 0 {
			t.Errorf("%s: %v %v\n%s", name, err, unknown, diff)
		}
	}
}

func TestFaultsHaveTheirLineAndCause(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{edit("1Gi", "512MB"), `in.yaml:16: spec.containers[0].resources.requests.memory: "512MB": MB is not a unit of memory; did you mean 512Mi?`},
		{edit("500m", "0,5"), `in.yaml:15: spec.containers[0].resources.requests.cpu: "0,5" has a comma`},
		{edit("1Gi", "1 Gi"), `write "1 Gi" as 1Gi`},
		{edit("1Gi", `"1e-999999999"`), "in.yaml:16: "},
		{edit("1Gi", "[1]"), "must be a quantity"},
		{edit("8080", "http"), `in.yaml:12: spec.containers[0].ports[0].containerPort must be a whole number of at most 32 bits, not the text "http"`},
		{edit("café", "no"), "in.yaml:6: metadata.annotations.note must be text"},
		{edit("  - name: app", "  - image: app"), "in.yaml:10: a container of pod/web has no name"},
		{clean + "  - name: app\n", `in.yaml:20: pod/web has two containers named "app"`},
		{"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}", "in.yaml:1: deployment/a has no containers at spec.template.spec.containers"},
		{clean + clean, `in.yaml:20: the key "apiVersion" is already on line 1; is a --- missing`},
		{`{"kind": "Pod",` + "\n" + `"a": 1, "a": 2}`, `in.yaml:2: the key "a" is already on line 2`},
		{edit("  name: web", "\tname: web"), "in.yaml:4: the line is indented with a tab"},
		{edit("  name: web", "\u00a0\u00a0name: web"), "in.yaml:4: the line is indented with no-break spaces"},
		{edit("web", "{{ .Release.Name }}"), "in.yaml:4: a key is a map; if this is a template"},
		{"{{- if .Values.web }}\n" + clean, "template"},
		{edit("kind: Pod", "kind: pod"), `in.yaml:2: unknown kind "pod"; did you mean Pod?`},
		{edit("kind: Pod", "kind: Ｐｏｄ."), "did you mean Pod?"},
		{edit("apiVersion: v1", "apiVersion:\u00a0v1"), "in.yaml:1: a no-break space follows the colon"},
		{"```yaml\n" + clean + "```\n", "in.yaml:1: the line is a Markdown code fence"},
		{edit("kind: Pod\n", ""), "in.yaml:1: the document has no kind"},
		{edit("apiVersion: v1\n", ""), "the Pod has no apiVersion"},
		{clean + "---\nhello\n", `in.yaml:21: expected a Kubernetes object, and found the text "hello"`},
		{cleanJSON[:len(cleanJSON)-1], "in.yaml:3: this is not valid JSON: the file ends too early"},
		{"a: &a [*a]", "the alias *a is inside its own anchor"},
		{bomb, "in.yaml:7: the aliases of the file stand for more than 32 MiB"},
		{strings.Repeat("[", 1e6), "nest more than 200 deep"},
		{"a: " + strings.Repeat("[", 1e6), "nest more than 200 deep"},
		{"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nest more than 200 deep"},
		{"\x7fELF\x02\x01\x00\x00\x01", "in.yaml: the file is not text"},
		{"k\x00i\x00n\x00d\x00", "in.yaml: the file is not text; save it as UTF-8"},
		{"a: &a " + strings.Repeat("[", 150) + strings.Repeat("]", 150) + "\nb: " + strings.Repeat("[", 60) + "*a" + strings.Repeat("]", 60), "in.yaml:2: lists and maps nest"},
		{"\x1f\x8b\x08", "compressed"},
		{"[" + strings.Repeat("1,", MaxValues) + "1]", "more than 3 million keys and values"},
		{strings.Repeat("-\n", MaxValues+1), "more than 3 million keys and values"},
		{strings.Repeat("---\n"+clean, 100_000), "more than 3 million keys and values"},
		{"{apiVersion: v1, kind: Pod, spec: {volumes: [" + strings.Repeat("{},", MaxPodValues) + "]}}", "which no cluster stores"},
		{strings.Repeat("#", MaxFileBytes+1), "larger than 64 MiB"},
	} {
		if _, _, err := pods(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestUnknownFieldsAreReported(t *testing.T) {
	_, unknown, err := pods(strings.Replace(clean, "requests", "Requests", 1))
	if got := fmt.Sprint(unknown, err); got != "[in.yaml:15: unknown field spec.containers[0].resources.Requests] <nil>" {
		t.Error(got)
	}
}

func TestEachWorkloadGivesOnePod(t *testing.T) {
	const template = "template: {metadata: {name: ignored, labels: {app: a}}, spec: {containers: [{name: app}]}}"
	for _, c := range []struct{ apiVersion, kind, spec, want string }{
		{"apps/v1", "Deployment", template, "shop/x map[app:a] 0 0"},
		{"apps/v1", "DaemonSet", template, "shop/x map[app:a] 1 0"},
		{"apps/v1", "StatefulSet", template + ", volumeClaimTemplates: [{metadata: {name: data}}]", "shop/x map[app:a] 0 1"},
		{"batch/v1", "CronJob", "jobTemplate: {spec: {" + template + "}}", "shop/x map[app:a] 0 0"},
		{"argoproj.io/v1alpha1", "Rollout", template, "shop/x map[app:a] 0 0"},
		{"argoproj.io/v1alpha1", "Rollout", "workloadRef: {name: x}", ""},
		{"example.com/v1", "Report", "template: text", ""},
	} {
		all, _, err := pods(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x, namespace: shop}, spec: {%s}}", c.apiVersion, c.kind, c.spec))
		got := ""
		for _, pod := range all {
			got += fmt.Sprint(pod.Namespace, "/", pod.Name, " ", pod.Labels, len(pod.OwnerReferences), len(pod.Spec.Volumes))
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.kind, got, err, c.want)
		}
	}
}

func TestFoldersAreReadInOrderWithoutWhatIsNoManifest(t *testing.T) {
	folder := t.TempDir()
	for path, text := range map[string]string{
		"b.YML": clean, "a/pod.json": cleanJSON, "values.yaml": "replicas: 1", "README.md": "# hello", ".git/x.yaml": "{", "empty/.keep": "",
	} {
		path = filepath.Join(folder, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
	set, err := ReadPaths([]string{".", Stdin}, strings.NewReader("\n"+clean))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, object := range set.Objects {
		got = append(got, object.Position.String())
	}
	if text := filepath.ToSlash(fmt.Sprint(got, set.Skipped)); text != "[a/pod.json:1 b.YML:1 stdin:2] [values.yaml:1]" {
		t.Error(text)
	}
	for path, want := range map[string]string{"empty": "the folder has no", "values.yaml": "has no kind", "gone.yaml": "gone.yaml: "} {
		if _, err := ReadPaths([]string{path}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	for _, text := range saved(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, _, err := pods(text)
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.File != "in.yaml" {
				t.Fatalf("an error without its file: %v", err)
			}
			return
		}
		for _, pod := range first {
			encoded, err := json.Marshal(pod)
			if err != nil {
				t.Fatal(err)
			}
			if again, _, err := pods(string(encoded)); err != nil || len(again) != 1 {
				t.Fatalf("a pod that was read cannot be read again: %v\n%s", err, encoded)
			}
		}
	})
}
