package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"trimtab.dev/trimtab/internal/install/version"
)

func operatorImage(t *testing.T, values Values) string {
	t.Helper()
	objects, err := Release{Namespace: DefaultNamespace, Values: values}.Render()
	if err != nil {
		t.Fatal(err)
	}
	containers, _, _ := unstructured.NestedSlice(objects[len(objects)-1].Object, "spec", "template", "spec", "containers")
	return containers[0].(map[string]any)["image"].(string)
}

func TestAnImageIsUsedAsItWasGiven(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("ab", 32)
	for given, want := range map[string]string{
		"localhost/trimtab:dev":             "",
		"registry.example.com:5000/a/b:1.0": "",
		"example.com/trimtab" + digest:      "",
		"example.com/trimtab:1" + digest:    "",
		"registry.example.com:5000/trimtab": "registry.example.com:5000/trimtab:latest",
	} {
		values, err := ImageValues(given)
		if err != nil {
			t.Fatal(err)
		}
		if got := operatorImage(t, values); got != given && got != want {
			t.Errorf("%s became %s", given, got)
		}
	}
	for _, bad := range []string{"https://example.com/trimtab", "Trimtab", "a b", "trimtab:", "trimtab@sha256:12"} {
		if _, err := ImageValues(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestAnUpgradeKeepsTheRegistryAndTakesTheNewTag(t *testing.T) {
	values, _ := ImageValues("example.com/trimtab:old")
	for installed, want := range map[string]string{version.Version: "example.com/trimtab:old", "0.0.1": "example.com/trimtab:" + version.Version} {
		if got := operatorImage(t, Existing{record: record{Version: installed, Values: values}}.Values()); got != want {
			t.Errorf("over %s the image is %s, want %s", installed, got, want)
		}
	}
}

func TestAssignmentsTakeTheTypeThatTheChartWants(t *testing.T) {
	for text, want := range map[string]Values{
		"replicas=2":                      {"replicas": 2.0},
		"image.tag=1.10":                  {"image": map[string]any{"tag": "1.10"}},
		`podLabels.example\.com/on=true`:  {"podLabels": map[string]any{"example.com/on": "true"}},
		"policies.systemNamespaces=[a,b]": {"policies": map[string]any{"systemNamespaces": []any{"a", "b"}}},
		"nodeSelector=null":               {"nodeSelector": nil},
	} {
		got, err := Values{}.Set(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestBadValuesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"replica: 2":                   "replica is not a value of the chart",
		"webhook: {timeoutSeconds: 0}": "webhook.timeoutSeconds should be greater than or equal to 1",
		"prometheus: {url: prom:9090}": "prometheus.url should match",
		"replicas: 1\nreplicas: 2":     "line 2",
		"[replicas]":                   "must be a map",
		"webhook: null":                "webhook is required",
	} {
		values, err := ParseValues([]byte(text))
		if err == nil {
			_, err = Release{Namespace: DefaultNamespace, Values: values}.Render()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{"replicas=2,image.tag=1", `a\.b.c=[1,{d: e}]`, "=", "..=&a [*a]", `a[1][0].b={x,y\,z},a.c=`} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		if values, err := (Values{}).Set(text); err == nil {
			Values{}.With(values) // It panics on anything that is not JSON.
		}
	})
}

func TestAssignmentsAreReadAsInHelm(t *testing.T) {
	const file = "extraArgs: [a, b]"
	for text, want := range map[string]string{
		`extraArgs={x,1},replicas=2`:                           `{extraArgs: [x, "1"], replicas: 2}`,
		`extraArgs[1]=x,extraArgs[2]=y`:                        `extraArgs: [a, x, "y"]`,
		`podAnnotations.a=x\,y,podAnnotations.b=[z`:            file + `\npodAnnotations: {a: "x,y", b: "[z"}`,
		`tolerations[0].key=on,tolerations[0].value=007`:       file + `\ntolerations: [{key: "on", value: "007"}]`,
		`resources.limits.cpu=0.5,hostNetwork=TRUE`:            file + `\nresources: {limits: {cpu: "0.5"}}\nhostNetwork: true`,
		`image.tag=,extraArgs=[c,d],nodeSelector={a: b, c: d}`: `{image: {tag: ""}, extraArgs: [c, d], nodeSelector: {a: b, c: d}}`,
	} {
		earlier, _ := ParseValues([]byte(file))
		wanted, _ := ParseValues([]byte(strings.ReplaceAll(want, `\n`, "\n")))
		got, err := earlier.Set(text)
		if diff := cmp.Diff(wanted, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
	for _, text := range []string{"", "replicas", "=2", "podAnnotations.note=a,b", "extraArgs={a", "extraArgs[-1]=a", "extraArgs[99999999]=a"} {
		if values, err := (Values{}).Set(text); err == nil {
			t.Errorf("%q gave %v", text, values)
		}
	}
}

func TestCredentialsInAnAddressNeverReachTheManifests(t *testing.T) {
	for text, refused := range map[string]bool{
		"prometheus.url=https://ann:s3cret@prom": true, "prometheus.url=https://s3cret@prom/": true, "prometheus.url=https://ann:s3cret/?@prom": true,
		"prometheus.url=http://prom?a=b&authKey=s3cret": true, "extraArgs={--prometheus=https://ann:s3cret@prom}": true,
		"prometheus.url=http://prom:8481/select/0/prometheus?extra_label=owner=ann@example.com": false,
	} {
		values, err := Values{}.Set(text)
		if err == nil {
			_, err = Release{Namespace: DefaultNamespace, Values: values}.Render()
		}
		if got := fmt.Sprint(err); strings.Contains(got, "credentialsSecret") != refused || (err != nil) != refused || strings.Contains(got, "s3cret") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestNoDocumentOfAValuesFileIsIgnored(t *testing.T) {
	for text, refused := range map[string]bool{"---\nreplicas: 2\n---\n": false, "replicas: 2\n---\nreplicas: 3": true, "---\n---\nreplicas: 3": true} {
		if values, err := ParseValues([]byte(text)); (err != nil) != refused {
			t.Errorf("%q gave %v, %v", text, values, err)
		}
	}
}

func TestATemplatesRefusalIsShownAsItIsWritten(t *testing.T) {
	_, err := Release{Namespace: DefaultNamespace, Values: Values{"rbac": map[string]any{"projects": false, "confineOperator": false}}}.Render()
	if err == nil || !strings.HasPrefix(err.Error(), "rbac.projects=false is enforced") {
		t.Errorf("got %v", err)
	}
}

func TestTheChartHasTheProgramsVersion(t *testing.T) {
	chart, err := ParseValues([]byte(chartFiles{}.Get("Chart.yaml")))
	if err != nil || chart["version"] != version.Version || chart["appVersion"] != version.Version {
		t.Errorf("the program is %s, but the chart is %v (%v)", version.Version, chart, err)
	}
}
