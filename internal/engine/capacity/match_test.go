package capacity

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

func fromYAML[T any](t testing.TB, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return object
}

func TestAdmitsFollowsTheSchedulersHardRules(t *testing.T) {
	rule := func(kind, app, key, more string) string {
		return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: %s}}, topologyKey: %s, %s}]}}", kind, app, key, more)
	}
	spread := func(more string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, " +
			"labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}, " + more + "}]"
	}
	port := func(more string) string { return "containers: [{ports: [{hostPort: 80, " + more + "}]}]" }
	type other struct{ node, namespace, app, spec string }
	for name, c := range map[string]struct {
		spec   string
		others []other
		want   string
	}{
		"a cordon keeps a pod out":        {want: "a1 a2 b1 bare"},
		"a pod may tolerate a cordon":     {spec: "tolerations: [{operator: Exists}]", want: "a1 a2 b1 b2 bare"},
		"its own entry does not count":    {spec: rule("podAntiAffinity", "web", "zone", ""), want: "a1 a2 b1 bare"},
		"it avoids a zone":                {rule("podAntiAffinity", "db", "zone", ""), []other{{"a2", "shop", "db", ""}, {"b1", "blog", "db", ""}}, "b1 bare"},
		"it avoids selected namespaces":   {rule("podAntiAffinity", "db", "host", "namespaceSelector: {matchLabels: {a: b}}"), []other{{"b1", "blog", "db", ""}}, "a1 a2 bare"},
		"it avoids only its own revision": {rule("podAntiAffinity", "web", "host", "matchLabelKeys: [revision]"), []other{{"b1", "shop", "web", ""}}, "a1 a2 b1 bare"},
		"another pod avoids it":           {"", []other{{"a2", "shop", "db", rule("podAntiAffinity", "web", "host", "")}}, "a1 b1 bare"},
		"it follows another pod":          {rule("podAffinity", "db", "zone", ""), []other{{"b2", "shop", "db", ""}}, "b1"},
		"it has nobody to follow":         {spec: rule("podAffinity", "db", "zone", "")},
		"it is the last of its group":     {spec: rule("podAffinity", "web", "zone", "")},
		"it goes to the emptier zone":     {spread(""), []other{{"a2", "shop", "web", ""}, {"b1", "blog", "web", ""}}, "b1"},
		"zones are level":                 {spread(""), []other{{"a2", "shop", "web", ""}, {"b2", "shop", "web", ""}}, "a1 a2 b1"},
		"there are too few zones":         {spread("minDomains: 3"), []other{{"a2", "shop", "web", ""}, {"b2", "shop", "web", ""}}, ""},
		"it spreads over its own nodes":   {"nodeSelector: {zone: a}, " + spread(""), []other{{"a2", "shop", "web", ""}}, "a1 a2"},
		"a host port is taken":            {port("hostIP: 10.0.0.1"), []other{{"a2", "blog", "db", port("")}, {"b1", "blog", "db", port("protocol: UDP")}}, "a1 b1 bare"},
		"a node has its most pods":        {"", []other{{"a1", "shop", "db", ""}, {"a2", "shop", "db", ""}, {"a2", "shop", "db", ""}}, "a1 b1 bare"},
	} {
		var cluster Cluster
		for _, node := range []string{"a1", "a2", "b1", "b2"} {
			cluster.SetNode(fromYAML[corev1.Node](t, fmt.Sprintf("{metadata: {name: %[1]s, labels: {host: %[1]s, zone: %.1[1]s}}, spec: {unschedulable: %[2]t}, status: {allocatable: {pods: 2}}}", node, node == "b2")))
		}
		cluster.SetNode(fromYAML[corev1.Node](t, "metadata: {name: bare}"))
		for i, o := range c.others {
			pod := fromYAML[corev1.Pod](t, fmt.Sprintf("{metadata: {namespace: %s, labels: {app: %s}}, spec: {%s}}", o.namespace, o.app, o.spec))
			pod.UID = types.UID(fmt.Sprint(i))
			cluster.SetPod(NewPod(pod), o.node)
		}
		pod := NewPod(fromYAML[corev1.Pod](t, "{metadata: {uid: own, namespace: shop, labels: {app: web, revision: new}}, spec: {"+c.spec+"}}"))
		cluster.SetPod(pod, "a1")
		var got []string
		admits := cluster.Admits(pod)
		for _, n := range cluster.Nodes() {
			if admits(n) {
				got = append(got, n.Name)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: admitted to %q, want %q", name, got, c.want)
		}
	}
}

func TestAPodWithNoNodeMayBeTheFirstOfItsGroup(t *testing.T) {
	y := newYard(t)
	y.node("a1", "", "", "")
	y.pods("web", together("web", "host"), cores(1), "-")
	for pod := range y.Unbound() {
		if y.Admits(pod)(y.Nodes()[0]) {
			return
		}
	}
	t.Error("it is not admitted")
}
