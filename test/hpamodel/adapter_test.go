package hpamodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

var metricsAPIs = map[string]string{"metrics.k8s.io": "v1beta1", "custom.metrics.k8s.io": "v1beta2", "external.metrics.k8s.io": "v1beta1"}

type object = map[string]any

// adapter serves the scenarios' readings through all three metrics APIs, and counts the questions.
type adapter struct {
	scenarios map[string]*scenario
	mu        sync.Mutex
	asked     map[string]int
}

func serveMetrics(t *testing.T, cluster *kit.Cluster, scenarios map[string]*scenario) *adapter {
	a := &adapter{scenarios: scenarios, asked: map[string]int{}}
	mux := http.NewServeMux()
	handle := func(group, path, kind string, answer func(*http.Request) object) {
		api := group + "/" + metricsAPIs[group]
		mux.HandleFunc("GET /apis/"+api+path, func(w http.ResponseWriter, r *http.Request) {
			body := answer(r)
			body["apiVersion"], body["kind"] = api, kind
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(body) // the caller may have gone
		})
	}
	handle("metrics.k8s.io", "/namespaces/default/pods", "PodMetricsList", a.usage)
	handle("custom.metrics.k8s.io", "/namespaces/default/{resource}/{name}/{metric}", "MetricValueList", a.values)
	handle("external.metrics.k8s.io", "/namespaces/default/{metric}", "ExternalMetricValueList", a.values)
	server := httptest.NewUnstartedServer(mux)
	server.EnableHTTP2 = true
	for group, version := range metricsAPIs {
		handle(group, "", "APIResourceList", func(*http.Request) object {
			return object{"groupVersion": group + "/" + version, "resources": []object{{"name": "all", "kind": "List", "namespaced": true, "verbs": []string{"get"}}}}
		})
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	for group, version := range metricsAPIs {
		kit.Must(t, sandbox.RegisterAPI(t.Context(), cluster, schema.GroupVersion{Group: group, Version: version}, server.Listener))
		kit.Eventually(t, group+" is served", func() error {
			_, err := cluster.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: "List"}, version)
			return err
		})
	}
	return a
}

func (a *adapter) ask(name string) *scenario {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.asked[name]++
	return a.scenarios[name]
}

// passes is how many times the controller has read all of a scenario's metrics.
func (a *adapter) passes(s *scenario) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.asked[s.name] / len(s.spec.Metrics)
}

func (a *adapter) usage(r *http.Request) object {
	items := []any{}
	if s := a.ask(strings.TrimPrefix(r.URL.Query().Get("labelSelector"), "app=")); s != nil {
		for _, sample := range s.samples {
			items = append(items, sample)
		}
	}
	return object{"items": items}
}

func (a *adapter) values(r *http.Request) object {
	name, number, _ := strings.Cut(r.PathValue("metric"), ".")
	index, _ := strconv.Atoi(number) // the scenarios name their metrics
	reading, found := a.ask(name).readings[index]
	if r.PathValue("resource") != "pods" && found {
		reading = hpa.Reading{ByPod: map[string]int64{"front": reading.Value}}
	}
	items := []object{}
	for described, value := range reading.ByPod {
		items = append(items, object{"describedObject": object{"name": described}, "value": fmt.Sprintf("%dm", value)})
	}
	return object{"items": items}
}
