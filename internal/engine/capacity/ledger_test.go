package capacity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

// books is a ledger of nodes with 8 CPUs, in which only CPU matters and each pod is a workload of its own.
type books struct {
	capacity.Ledger
	t      *testing.T
	now    time.Time
	used   map[string]float64
	claims map[string]capacity.Claims
	pods   []string
}

func newBooks(t *testing.T, nodes ...string) *books {
	b := &books{t: t, now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC), used: map[string]float64{}, claims: map[string]capacity.Claims{}}
	for _, name := range nodes {
		b.addNode(name)
	}
	return b
}

func (b *books) addNode(name string) {
	allocatable := size.Size{{Request: 8 * size.Core}, {Request: 32 * size.Gi}}.Requirements().Requests
	b.used[name] = 0
	b.Update(func(c *capacity.Cluster) {
		c.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Allocatable: allocatable}})
	})
}

func (b *books) put(name, node string, cpu, raised int64) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(b.now)}}
	if b.pods = append(b.pods, name); node == "" {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "2 Insufficient cpu."}}
	}
	b.Update(func(c *capacity.Cluster) {
		counted := capacity.NewPod(pod).Asking(size.Amounts{cpu})
		counted.Raised = size.Amounts{raised}
		c.SetPod(counted, node)
	})
	return pod
}

// offer puts a pod on a node, with its claim.
func (b *books) offer(name, node string, cpu, lacks int64, stays string) {
	b.put(name, node, cpu, 0)
	b.claims[name] = capacity.Claims{Pods: []capacity.Claim{{
		Pod: types.UID(name), Lacks: size.Amounts{lacks}, Starves: [2]bool{lacks > 0}, Usage: size.Usage{float64(cpu + lacks)}, Successor: size.Amounts{cpu + lacks}, Stays: stays,
	}}}
}

// heat fills a node around a starving pod of that name.
func (b *books) heat(node, starving, stays string) {
	b.offer(starving, node, 100, 2000, stays)
	b.put(node+"-ballast", node, 7900, 0)
	b.used[node] = 7900
}

func (b *books) checks(n int) {
	for range n {
		b.now = b.now.Add(time.Minute)
		readings := map[string]capacity.Reading{}
		for node, used := range b.used {
			readings[node] = capacity.Reading{Usage: size.Usage{used}, At: b.now, Window: 15 * time.Second}
		}
		b.Measure(readings, b.now)
		for workload, claims := range b.claims {
			claims.Until = b.now
			b.Claim(workload, claims)
		}
		b.Settle(time.Minute, b.now)
	}
}

func (b *books) host(pod string) capacity.Host { return b.Host(types.UID(pod), b.now) }

func (b *books) expectMovers(want ...string) {
	b.t.Helper()
	if got := slices.DeleteFunc(slices.Clone(b.pods), func(pod string) bool { return !b.host(pod).Move }); !slices.Equal(got, want) {
		b.t.Errorf("the pods %v move, want %v", got, want)
	}
}

func (b *books) expectUnrelieved(pod, phrase string) {
	b.t.Helper()
	if got := b.host(pod).Unrelieved; !strings.Contains(got, phrase) || (phrase == "") != (got == "") {
		b.t.Errorf("the node is unrelieved because %q, want %q", got, phrase)
	}
}

func TestOneHotReadingMovesNobody(t *testing.T) {
	b := newBooks(t, "a", "b")
	b.heat("a", "api", "")
	b.checks(1)
	b.expectMovers()
	b.used["a"] = 7500
	b.checks(1)
	b.used["a"] = 7900
	b.checks(1)
	b.expectMovers()
	b.checks(1)
	b.expectMovers("api")
}

func TestNobodyMovesOnReadingsThatHaveStopped(t *testing.T) {
	b := newBooks(t, "a", "b")
	b.heat("a", "api", "")
	b.checks(2)
	clear(b.used)
	b.checks(6)
	b.expectMovers()
	if b.Blind(b.now) {
		t.Error("a short outage counts as having no readings")
	}
	if b.checks(5); !b.Blind(b.now) {
		t.Error("a long outage does not")
	}
}

func TestAPodMovesOnlyToANodeThatItWouldNotMakeHot(t *testing.T) {
	b := newBooks(t, "a", "b")
	b.heat("a", "api", "")
	b.used["b"] = 5700
	b.checks(2)
	b.expectMovers()
	b.expectUnrelieved("api", "no other node has room")
	b.SetAutoscaled(true)
	b.checks(1)
	b.expectMovers("api")
}

func TestTheSmallestNeighbourThatFreesEnoughMoves(t *testing.T) {
	b := newBooks(t, "a", "b")
	b.offer("db", "a", 100, 2000, "the workload is stateful")
	b.offer("tiny", "a", 100, 0, "")
	b.offer("large", "a", 4000, 0, "")
	b.offer("enough", "a", 2500, 0, "")
	b.offer("short", "a", 1300, 0, "")
	b.used["a"] = 8000
	b.checks(2)
	b.expectMovers("enough")
	for _, pod := range []string{"large", "enough", "short"} {
		b.claims[pod].Pods[0].Stays = "the workload has no second replica"
	}
	b.checks(1)
	b.expectMovers()
	b.expectUnrelieved("db", "db cannot because the workload is stateful")
}

func TestMovesArePaced(t *testing.T) {
	b := newBooks(t, "x", "y")
	for i := range 5 {
		b.addNode(fmt.Sprint("hot", i))
		b.heat(fmt.Sprint("hot", i), fmt.Sprint("api", i), "")
	}
	b.checks(2)
	b.expectMovers("api0", "api1", "api2")
	for i := range 3 {
		b.Moved(fmt.Sprint("hot", i), b.now)
	}
	b.checks(capacity.PauseChecks - 1)
	b.expectMovers()
	b.expectUnrelieved("api4", "")
	b.checks(1)
	if !slices.ContainsFunc(b.pods, func(pod string) bool { return b.host(pod).Move }) {
		t.Error("no pod moves after the pause")
	}
}

func TestTwoPodsAreNotPromisedTheSameRoom(t *testing.T) {
	b := newBooks(t, "a", "b", "spare")
	b.heat("a", "api", "")
	b.heat("b", "web", "")
	b.put("other", "spare", 5000, 0)
	b.checks(2)
	b.expectMovers("api")

	b.now = b.now.Add(time.Minute)
	arrival := capacity.NewPod(&corev1.Pod{}).Asking(size.Amounts{2000})
	if !b.Reserve(arrival, b.now) || b.Reserve(arrival, b.now) || !b.Reserve(arrival, b.now.Add(time.Minute)) {
		t.Error("3 free CPUs should hold one new pod of 2 at a time")
	}
}

func TestNoMoveFollowsOneThatLeftAPodPending(t *testing.T) {
	b := newBooks(t, "a", "b")
	b.heat("a", "api", "")
	b.claims["earlier"] = capacity.Claims{Stranded: true}
	b.checks(5)
	b.expectMovers()
	b.checks(30)
	b.expectUnrelieved("api", "has found no node")
	delete(b.claims, "earlier")
	b.checks(1)
	b.expectMovers("api")
}

func TestRaisesAreOwedOnOneNodeAtATime(t *testing.T) {
	b := newBooks(t, "a", "b", "c")
	b.put("declared", "a", 7000, 0)
	b.put("much", "b", 7000, 5000)
	b.put("little", "c", 7000, 1500)
	b.put("new", "", 2000, 0)
	expectOwing := func(want ...string) {
		t.Helper()
		if got := slices.DeleteFunc(slices.Clone(b.pods), func(pod string) bool { return b.host(pod).OwedTo[size.CPU] != "shop/new" }); !slices.Equal(got, want) {
			t.Errorf("the pods %v give way, want %v", got, want)
		}
	}
	b.checks(1)
	expectOwing()
	b.checks(1)
	expectOwing("little")
	b.checks(4) // It has made no room.
	expectOwing("much")
	b.put("new", "b", 2000, 0)
	expectOwing()
}

func TestNoRaiseIsOwedToAPodThatIsMeantToWait(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*books)
		checks  int
	}{
		"a placeholder":           {func(b *books) { b.put("new", "", 2000, 0).Spec.Priority = new(int32(-1)) }, 10},
		"too large in any case":   {func(b *books) { b.put("new", "", 7000, 0) }, 10},
		"while a node may come":   {func(b *books) { b.put("new", "", 2000, 0); b.SetAutoscaled(true) }, 4},
		"for a node it can't use": {func(b *books) { b.put("new", "", 2000, 0).Spec.NodeSelector = map[string]string{"gpu": "yes"} }, 10},
	} {
		b := newBooks(t, "a")
		b.put("raised", "a", 7000, 5000)
		c.arrange(b)
		for range c.checks {
			if b.checks(1); b.host("raised").OwedTo[size.CPU] != "" {
				t.Fatalf("%s: a raise is owed", name)
			}
		}
	}
}

func TestNoPodIsMovedForANodeThatWouldNotBeAdded(t *testing.T) {
	for name, arrange := range map[string]func(*books){
		"it would preempt": func(b *books) { b.put("api", "a", 100, 0).Spec.Priority = new(int32(1000)) },
		"no new node holds it": func(b *books) {
			b.put("a-ballast", "a", 7900, 0).OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Controller: new(true)}}
		},
		"it must share a node with another pod": func(b *books) {
			terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}}}}
			b.put("api", "a", 100, 0).Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
		},
		"another pod waits for such a node": func(b *books) { b.put("queued", "", 100, 0) },
		"a pod waits that only its leaving would let in": func(b *books) {
			avoided := map[string]string{"app": "api"}
			b.put("api", "a", 100, 0).Labels = avoided
			terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: avoided}}}
			queued := b.put("queued", "", 100, 0)
			queued.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
			queued.Status.Conditions[0].Message = "1 node(s) didn't match pod anti-affinity rules."
		},
		"a busy node has the room": func(b *books) { b.addNode("b"); b.used["b"] = 7000 },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBooks(t, "a")
			b.SetAutoscaled(true)
			b.heat("a", "api", "")
			arrange(b)
			b.checks(3)
			b.expectMovers()
		})
	}
}

func TestNoRaiseIsTakenForAnother(t *testing.T) {
	b := newBooks(t, "a")
	b.put("db", "a", 7000, 5000)
	b.put("api", "", 4000, 3500)
	for range 10 {
		if b.checks(1); b.host("db").OwedTo[size.CPU] != "" {
			t.Fatal("a raise is owed to a pod that fits as declared")
		}
	}
}

func TestPodsThatRunOnePerNodeHaveNoChoiceUntilThereIsASpareNode(t *testing.T) {
	b := newBooks(t, "a", "b")
	pod := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{HostPort: 80}}}}}}
	if b.HasChoice(pod, 2) || !b.HasChoice(pod, 1) || !b.HasChoice(&corev1.PodTemplateSpec{}, 2) {
		t.Error("two nodes leave a choice to one such pod, and to any number of others")
	}
}

func TestPodsThatMustShareANodeHaveNoChoice(t *testing.T) {
	b, pod := newBooks(t, "a", "b"), &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "api"}}}
	terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels}}}
	pod.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	if b.HasChoice(pod, 2) {
		t.Error("a pod that is tied to its siblings' node counts as movable")
	}
}

func TestNoSuccessorIsLeftToAnAutoscalerWhileAnotherPodWaits(t *testing.T) {
	b := newBooks(t, "a")
	b.SetAutoscaled(true)
	b.heat("a", "api", "")
	takes := func() bool { return b.TakesSuccessor("api", size.Amounts{2100}, b.now) }
	if !takes() {
		t.Error("no node is expected, though no pod waits")
	}
	if b.put("queued", "", 100, 0); takes() {
		t.Error("a node is expected, though the pod that waits would take the old place")
	}
}
