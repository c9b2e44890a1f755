package capacity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/size"
)

// yard builds a cluster to be packed.
type yard struct {
	testing.TB
	Cluster
	needs map[types.UID]Need
	// oversized is how many times its need each pod requests now.
	oversized int64
}

func newYard(t testing.TB) *yard { return &yard{TB: t, needs: map[types.UID]Need{}, oversized: 1} }

// node adds one of 4 cores and 4Gi, in the zone that the first letter of its name gives.
func (y *yard) node(name, labels, spec, allocatable string) {
	y.SetNode(fromYAML[corev1.Node](y, fmt.Sprintf(`{metadata: {name: %[1]s, labels: {host: %[1]s, topology.kubernetes.io/zone: %.1[1]s, %[2]s}},
		spec: {%[3]s}, status: {allocatable: {cpu: 4, memory: 4Gi, %[4]s}}}`, name, labels, spec, allocatable)))
}

// pods adds one pod of an app to each of the nodes. A node named "-" is none.
func (y *yard) pods(app, spec string, need Need, nodes ...string) {
	template := fromYAML[corev1.Pod](y, fmt.Sprintf("{metadata: {namespace: shop, labels: {app: %s}}, spec: {%s}}", app, spec))
	for i, node := range nodes {
		pod := *template
		pod.Name = fmt.Sprintf("%s-%d", app, i)
		pod.UID = types.UID(pod.Name)
		y.needs[pod.UID] = need
		y.SetPod(NewPod(&pod).Asking(need.Size.Times(y.oversized)), strings.Trim(node, "-"))
	}
}

func (y *yard) pack() []Pool {
	return y.Pack(func(pod *Pod) Need { return y.needs[pod.UID] }, func(*Node) string { return "" })
}

func cores(n float64) Need { return Need{Size: size.Amounts{int64(n * 1000), size.Mi}} }

func apart(app, key string) string {
	return fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: %s}}, topologyKey: %s}]}}", app, key)
}

func together(app, key string) string {
	return strings.Replace(apart(app, key), "podAntiAffinity", "podAffinity", 1)
}

func TestPackCountsTheNodesThatCanGo(t *testing.T) {
	all := []string{"a1", "a2", "b1", "b2"}
	twice := slices.Repeat(all, 2)
	for name, c := range map[string]struct {
		allocatable string
		fill        func(*yard)
		needed      int
		boundBy     corev1.ResourceName
		hold        string
	}{
		"an empty cluster keeps one node": {fill: func(*yard) {}, needed: 1},
		"equal pods fill nodes exactly":   {fill: func(y *yard) { y.pods("web", "", cores(1), twice...) }, needed: 2, boundBy: "cpu"},
		"memory binds":                    {fill: func(y *yard) { y.pods("web", "", Need{Size: size.Amounts{1, 3 * size.Gi / 2}}, all...) }, needed: 2, boundBy: "memory"},
		"a DaemonSet takes room on each node, and goes with it": {needed: 3, boundBy: "cpu", fill: func(y *yard) {
			y.pods("web", "", cores(1), twice...)
			y.pods("agent", "", Need{Size: cores(1).Size, Daemon: true}, all...)
		}},
		"a node takes only so many pods": {allocatable: "pods: 3", fill: func(y *yard) { y.pods("web", "", cores(0.1), twice...) }, needed: 3, boundBy: "pods"},
		"other resources count": {allocatable: "example.test/gpu: 2", needed: 2, boundBy: "example.test/gpu", fill: func(y *yard) {
			y.pods("train", "containers: [{resources: {requests: {example.test/gpu: 1}}}]", cores(0.1), all...)
		}},
		"anti-affinity keeps pods apart": {needed: 3, boundBy: "cpu", hold: "shop/db-0 may run on no other node", fill: func(y *yard) {
			y.pods("db", apart("db", "host"), cores(0.1), all[:3]...)
		}},
		"a pod that follows only itself stays": {needed: 2, boundBy: "cpu", hold: "may run on no other node", fill: func(y *yard) {
			y.pods("db", together("db", "host"), cores(0.1), "a1")
			y.pods("web", together("web", "host"), cores(0.1), "a2")
		}},
		"a volume ties a pod to its zone": {needed: 2, boundBy: "cpu", hold: "may run on no other node that stays in its volume's zone", fill: func(y *yard) {
			y.pods("db", "", Need{Size: cores(0.1).Size, Zonal: true}, all...)
		}},
		"a held pod holds its node": {needed: 2, boundBy: "cpu", hold: "a budget", fill: func(y *yard) {
			y.pods("db", "", Need{Size: cores(0.1).Size, Hold: "a budget"}, "a1", "b2")
			y.pods("web", "", cores(0.5), all...)
		}},
		"a waiting pod gets its room": {needed: 3, boundBy: "cpu", fill: func(y *yard) {
			y.pods("web", "", cores(1), twice...)
			y.pods("new", "", cores(1), "-")
			y.pods("huge", "", cores(9), "-")
		}},
		"pods that outgrow the pool need more nodes": {fill: func(y *yard) { y.pods("web", "", cores(2.5), twice...) }, needed: 8, boundBy: "cpu", hold: "outgrow"},
		// A packer would put the large pod on one node and the small ones on the other. The scheduler may put a small one on each.
		"the scheduler's order is allowed for": {needed: 3, boundBy: "cpu", fill: func(y *yard) {
			y.pods("db", "", Need{Size: cores(2).Size, Hold: "held"}, "a1", "a2")
			y.pods("large", "", cores(2), "b1")
			y.pods("small", "", cores(1), "b2", "b2")
		}},
	} {
		y := newYard(t)
		for _, node := range all {
			y.node(node, "", "", c.allocatable)
		}
		c.fill(y)
		pool := y.pack()[0]
		needed, holds := pool.Lacking, ""
		for _, n := range pool.Nodes {
			if holds += n.Hold + "; "; !n.Removable {
				needed++
			}
		}
		if needed != c.needed || pool.BoundBy != c.boundBy || !strings.Contains(holds, c.hold) {
			t.Errorf("%s: %d nodes, bound by %q, held by %s", name, needed, pool.BoundBy, holds)
		}
	}
}

func TestPodsLeaveTheirPoolOnlyForNodesThatTakeThem(t *testing.T) {
	y := newYard(t)
	y.node("a1", "karpenter.sh/nodepool: general", "", "")
	y.node("a2", "cloud.google.com/gke-nodepool: gpu", "taints: [{key: gpu, effect: NoSchedule}]", "")
	y.node("a3", "", "unschedulable: true", "")
	y.pods("web", "", cores(0.1), "a1", "a3")
	y.pods("train", "tolerations: [{key: gpu, operator: Exists}], nodeSelector: {cloud.google.com/gke-nodepool: gpu}", cores(1), "a2")
	var got []string
	for _, pool := range y.pack() {
		got = append(got, fmt.Sprint(pool.Name, " ", pool.Nodes[0].Removable))
	}
	if want := "4cpu-4Gi true, general false, gpu false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANodeIsRemovableNowOnlyIfThePresentRequestsFitToo(t *testing.T) {
	y := newYard(t)
	y.oversized = 2
	for _, node := range []string{"a1", "a2", "a3", "a4"} {
		y.node(node, "", "", "")
	}
	y.pods("web", "", cores(1), "a1", "a2", "a3", "a4")
	var got []string
	for _, n := range y.pack()[0].Nodes {
		got = append(got, fmt.Sprint(n.Removable, n.RemovableNow))
	}
	if want := "true true, true true, true false, false false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkPack counts 50,000 pods on 2,000 nodes in three zones. The 4,400 workloads share one namespace, which is the slowest case.
func BenchmarkPack(b *testing.B) {
	const nodes, daemons, pods = 2000, 3, 50_000
	y, random := newYard(b), rand.New(rand.NewPCG(1, 1))
	y.oversized = 2
	var names []string
	for i := range nodes {
		names = append(names, fmt.Sprintf("%c%d", 'a'+i%3, i))
		y.node(names[i], fmt.Sprintf("karpenter.sh/nodepool: pool-%d", i%4), "", "pods: 110")
	}
	for i := range daemons {
		y.pods(fmt.Sprint("agent", i), "", Need{Size: size.Amounts{50, 50 * size.Mi}, Daemon: true}, names...)
	}
	for i := range (pods - nodes*daemons) / 10 {
		app, spec, step := fmt.Sprint("app", i), "", 1
		need := Need{Size: size.Amounts{5 + int64(60*random.ExpFloat64()), int64(5+60*random.ExpFloat64()) * size.Mi}, Zonal: i%10 == 0}
		switch i % 10 {
		case 1, 2:
			spec = apart(app, "host")
		case 3, 4:
			spec = fmt.Sprintf("topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]", app)
		case 5:
			spec, step = "nodeSelector: {karpenter.sh/nodepool: pool-0}", 4
		}
		var homes []string
		for first := random.IntN(nodes/step) * step; len(homes) < 10; first += step {
			homes = append(homes, names[first%nodes])
		}
		y.pods(app, spec, need, homes...)
	}
	for b.Loop() {
		var needed, cpu float64
		for _, pool := range y.pack() {
			for _, n := range pool.Nodes {
				if cpu += float64(n.Needs[size.CPU]); !n.Removable {
					needed++
				}
			}
		}
		b.ReportMetric(needed, "nodes")
		b.ReportMetric(100*(cpu-(nodes-needed)*daemons*50)/(needed*4000), "%full")
	}
}

func TestANodeThatIsCordonedOrDownGoesBeforeAnEmptyOne(t *testing.T) {
	for _, spec := range []string{"unschedulable: true", "taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]"} {
		y := newYard(t)
		y.node("a-bad", "", spec, "")
		y.node("a-good", "", "", "")
		y.node("a-new", "", "", "")
		y.pods("web", "", cores(3), "a-good", "a-bad")
		for _, n := range y.pack()[0].Nodes {
			if n.Removable != (n.Name == "a-bad") {
				t.Errorf("with %s, %s is removable: %t", spec, n.Name, n.Removable)
			}
		}
	}
}

func TestPodsThatWaitForANodeAreCounted(t *testing.T) {
	y := newYard(t)
	for _, name := range []string{"a1", "a2", "a3", "a4"} {
		y.node(name, "", "", "")
		y.pods("web-"+name, "", cores(1.5), name)
	}
	y.pods("db", "", cores(3), "-", "-", "-")
	if pool := y.pack()[0]; pool.Lacking != 3 || slices.ContainsFunc(pool.Nodes, func(n Verdict) bool { return n.Removable }) {
		t.Errorf("want three nodes more and none removable, got %+v", pool)
	}
}
