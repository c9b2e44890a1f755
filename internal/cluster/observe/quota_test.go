package observe

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestSurgeOfOtherKinds(t *testing.T) {
	for strategy, want := range map[string]int{
		`{}`:                        0,
		`Recreate`:                  0,
		`{canary: {}}`:              2,
		`{canary: {maxSurge: 0}}`:   0,
		`{canary: {maxSurge: 50%}}`: 4,
		`{canary: {trafficRouting: {istio: {}}}}`:                           8,
		`{canary: {trafficRouting: {istio: {}}, dynamicStableScale: true}}`: 2,
		`{blueGreen: {activeService: web}}`:                                 8,
		`{rollingUpdate: {maxSurge: 3}}`:                                    3,
	} {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(`spec: {replicas: 8, strategy: `+strategy+`}`), &object.Object); err != nil {
			t.Fatal(err)
		}
		if got := (&Workload{Object: &object}).surge(); got != want {
			t.Errorf("%s: got %d, want %d", strategy, got, want)
		}
	}
}
