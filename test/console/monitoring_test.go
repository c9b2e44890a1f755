package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/process"
)

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("this test needs %s on PATH", name)
	}
	return path
}

// chart returns the chart's objects by KIND/NAME, with the console and all monitoring on.
func chart(t *testing.T) map[string]*unstructured.Unstructured {
	t.Helper()
	objects, err := kit.Decode([]byte(bed.CLI(t, "install", "--export", "--set", "console.enabled=true", "--set", "metrics.dashboard.enabled=true",
		"--set", "metrics.serviceMonitor.enabled=true", "--set", "metrics.prometheusRule.enabled=true",
		"--set", "metrics.prometheusRule.troubleshootingURL=https://console.example/troubleshooting")))
	kit.Must(t, err)
	byName := map[string]*unstructured.Unstructured{}
	for _, object := range objects {
		byName[object.GetKind()+"/"+object.GetName()] = object
	}
	return byName
}

func TestPromtoolAcceptsTheRulesAndEachFiresForItsFault(t *testing.T) {
	t.Parallel()
	promtool, rules := program(t, "promtool"), filepath.Join(t.TempDir(), "rules.json")
	spec, err := json.Marshal(chart(t)["PrometheusRule/trimtab"].Object["spec"])
	kit.Must(t, errors.Join(err, os.WriteFile(rules, spec, 0o600)))
	if links := strings.Count(string(spec), `"runbook_url":"https://console.example/troubleshooting#`); links != strings.Count(string(spec), `"alert":`) {
		t.Errorf("only %d rules link to the troubleshooting page", links)
	}
	for _, args := range [][]string{{"check", "rules", rules}, {"test", "rules", "testdata/rules_test.yaml"}} {
		if out, err := exec.CommandContext(t.Context(), promtool, args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, out)
		}
	}
}

func TestTheChartFindsTheMetricsAndGivesTheConsoleNoRights(t *testing.T) {
	t.Parallel()
	objects := chart(t)
	selector, _, err := unstructured.NestedStringMap(objects["ServiceMonitor/trimtab"].Object, "spec", "selector", "matchLabels")
	kit.Must(t, err)
	var selected []string
	for name, object := range objects {
		if object.GetKind() == "Service" && labels.SelectorFromSet(selector).Matches(labels.Set(object.GetLabels())) {
			selected = append(selected, name)
		}
		if strings.Contains(fmt.Sprint(object.Object["subjects"]), "trimtab-console") {
			t.Errorf("%s gives the console's account rights", name)
		}
	}
	expectJSON(t, selected, `["Service/trimtab-metrics"]`)
	deployment := objects["Deployment/trimtab-console"]
	account, _, err := unstructured.NestedString(deployment.Object, "spec", "template", "spec", "serviceAccountName")
	kit.Must(t, err)
	expectJSON(t, account, `"trimtab-console"`)
	_, err = bed.Clientset.Discovery().RESTClient().Post().AbsPath("/apis/apps/v1/namespaces", deployment.GetNamespace(), "deployments").
		Param("dryRun", "All").Param("fieldValidation", "Strict").Body(mustJSON(t, deployment)).DoRaw(t.Context())
	kit.Must(t, err)
}

func mustJSON(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	kit.Must(t, err)
	return text
}

// expressions finds the value of every field expr.
func expressions(value any) (found []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, expressions(item)...)
		}
	case map[string]any:
		for key, item := range value {
			if text, ok := item.(string); ok && key == "expr" {
				found = append(found, text)
			}
			found = append(found, expressions(item)...)
		}
	}
	return found
}

// startPrometheus scrapes the operator, and returns a function that counts a query's series.
func startPrometheus(t *testing.T) func(query string) (int, error) {
	t.Helper()
	dir := t.TempDir()
	config := fmt.Sprintf("scrape_configs: [{job_name: trimtab, scrape_interval: 2s, honor_labels: true, static_configs: [{targets: [%q]}]}]",
		strings.TrimPrefix(operator.MetricsURL, "http://"))
	ports, err := process.FreePorts(1)
	kit.Must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600)))
	address := fmt.Sprintf("127.0.0.1:%d", ports[0])
	server, err := process.Start(filepath.Join(dir, "log"), program(t, "prometheus"),
		"--config.file="+filepath.Join(dir, "config.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	kit.Must(t, err)
	t.Cleanup(server.Kill)
	return func(query string) (int, error) {
		response, err := http.PostForm("http://"+address+"/api/v1/query", url.Values{"query": {query}})
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		var reply struct {
			Error string
			Data  struct{ Result []any }
		}
		err = json.NewDecoder(response.Body).Decode(&reply)
		return len(reply.Data.Result), errors.Join(err, kit.Expect(reply.Error == "", "%s", reply.Error))
	}
}

// checkMonitoring has a real Prometheus run every query of the dashboard and the rules. Each metric that
// they or the docs name must exist, with the labels selected. It needs a receiver, an open alert, and a workload that has been resized.
func checkMonitoring(t *testing.T) {
	objects, count := chart(t), startPrometheus(t)
	text, _, err := unstructured.NestedString(objects["ConfigMap/trimtab-dashboard"].Object, "data", "trimtab.json")
	var dashboard any
	kit.Must(t, errors.Join(err, json.Unmarshal([]byte(text), &dashboard)))
	docs, err := os.ReadFile("../../docs/monitoring.md")
	kit.Must(t, err)

	variables := strings.NewReplacer("$namespace", ".*", "$workload", ".*", "$__rate_interval", "5m", "$__interval", "5m")
	queries := slices.Concat(expressions(dashboard), expressions(objects["PrometheusRule/trimtab"].Object))
	if len(queries) < 30 {
		t.Fatalf("only %d queries were found", len(queries))
	}
	for _, query := range queries {
		query = variables.Replace(query)
		selectors := regexp.MustCompile(`\w+\{[^}]*\}`).FindAllString(query, -1)
		if len(selectors) == 0 {
			t.Errorf("%s selects no job", query)
		}
		for _, selector := range selectors {
			kit.Eventually(t, selector+" exists", func() error {
				n, err := count(selector)
				return errors.Join(err, kit.Expect(n > 0, "no series"))
			})
		}
		if _, err := count(query); err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
	for _, name := range regexp.MustCompile(`trimtab_\w+`).FindAllString(string(docs), -1) {
		if n, err := count(`{__name__=~"` + name + `(_count)?"}`); n == 0 {
			t.Errorf("the docs name %s, which has no series (%v)", name, err)
		}
	}
}
