package nodes

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

const stepsPerWeek = int(7 * 24 * time.Hour / Step)

// world is one run: the scheduler, the node autoscaler and the workloads' controllers.
type world struct {
	*Options
	now  time.Time
	step int
	// ledger is the operator's own, and cluster the nodes in it. One goroutine uses both.
	ledger    capacity.Ledger
	cluster   *capacity.Cluster
	workloads []*workload
	pods      map[types.UID]*pod
	// born counts the pods and nodes so far, to name them.
	born  int
	tally tally
}

type workload struct {
	*load
	sizer sizer
	pods  []*pod
	// rolloutStep is its step in each week, and revision counts the rollouts.
	rolloutStep, revision int
	// drained lists the pods that the autoscaler has evicted since the last check.
	drained []string
}

type pod struct {
	*capacity.Pod
	of         *workload
	node       string
	createdAt  time.Time
	generation int64
	sizes      []size.Size
}

func newWorld(loads []*load, options *Options, contender Contender, seed uint64, from time.Time) *world {
	w := &world{Options: options, now: from.Add(-Step), pods: map[types.UID]*pod{}}
	w.ledger.Update(func(c *capacity.Cluster) { w.cluster = c })
	w.ledger.SetAutoscaled(true)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, i := range random.Perm(len(loads)) {
		each := &workload{load: loads[i], rolloutStep: random.IntN(stepsPerWeek)}
		each.sizer = contender.new(w, each)
		w.workloads = append(w.workloads, each)
	}
	return w
}

// play scores each step with the sizes and the places that were chosen before it.
func (w *world) play(ctx context.Context, to time.Time) (tally, error) {
	scoredFrom := w.now.Add(Step + w.Settle)
	for ; w.now.Before(to.Add(-Step+1)) && ctx.Err() == nil; w.step++ {
		w.runControllers()
		w.now = w.now.Add(Step)
		earlier := w.tally
		w.measure()
		w.check()
		w.drain()
		if w.now.Before(scoredFrom) {
			w.tally = earlier
		}
	}
	return w.tally, ctx.Err()
}

func (w *world) runControllers() {
	for _, each := range w.workloads {
		switch {
		case w.step < each.first || w.step > each.last+1:
		case w.step == each.last+1:
			w.scale(each, 0)
			w.ledger.Claim(each.key(), capacity.Claims{})
		case w.step%stepsPerWeek == each.rolloutStep:
			each.revision++
			for _, p := range slices.Clone(each.pods) {
				w.create(each, "")
				w.remove(p)
			}
			fallthrough
		default:
			w.scale(each, each.replicas[w.step-each.first])
		}
	}
}

func (w *world) scale(of *workload, replicas int) {
	for len(of.pods) < replicas {
		w.create(of, "")
	}
	for len(of.pods) > replicas {
		w.remove(of.pods[len(of.pods)-1])
	}
}

func (l *workload) key() string { return l.containers[0].series.String() }

// usage is what a container uses in this step, and whether the trace has a reading of it.
func (w *world) usage(p *pod, container int) (size.Usage, bool) {
	latest := &p.of.containers[container].steps[w.step-p.of.first]
	return latest.of(slices.Index(p.of.pods, p), len(p.of.pods)), latest.measured
}

func (w *world) measure() {
	readings := make(map[string]capacity.Reading, len(w.cluster.Nodes()))
	for _, n := range w.cluster.Nodes() {
		var used size.Usage
		for _, counted := range n.Pods {
			p := w.pods[counted.UID]
			for i := range p.sizes {
				usage, _ := w.usage(p, i)
				used = size.Usage{used[size.CPU] + usage[size.CPU], used[size.Memory] + usage[size.Memory]}
			}
			if !capacity.Holds(p.Requests, w.atMostANode(p.of.sizer.wanted())) {
				w.tally.blocked++
			}
		}
		if w.tally.pods += len(n.Pods); used[size.CPU] > float64(n.Allocatable[size.CPU]) {
			w.tally.saturated += len(n.Pods)
		}
		if used[size.Memory] > float64(n.Allocatable[size.Memory]) {
			w.tally.outOfMemory += len(n.Pods)
		}
		readings[n.Name] = capacity.Reading{Usage: used, At: w.now, Window: Step}
	}
	w.tally.steps, w.tally.nodes = w.tally.steps+1, w.tally.nodes+len(readings)
	w.ledger.Measure(readings, w.now)
}

// checksPerStep lets a decrease make room, a raise take it, and a pod move if that was not enough.
// The operator has five checks in the time of a step, and more for events.
const checksPerStep = 3

func (w *world) check() {
	for _, each := range w.workloads {
		if len(each.pods) > 0 {
			each.sizer.check(true)
		}
	}
	for range checksPerStep {
		var told []*workload
		for _, news := range w.ledger.Settle(time.Minute, w.now) {
			if of := w.pods[news.UID].of; !slices.Contains(told, of) {
				told = append(told, of)
			}
		}
		for _, each := range told {
			each.sizer.check(false)
		}
	}
}

func (w *world) atMostANode(requests size.Amounts) size.Amounts {
	return size.Amounts{min(requests[size.CPU], w.Node[size.CPU]), min(requests[size.Memory], w.Node[size.Memory])}
}

func (w *world) requestsOf(sizes []size.Size) (requests size.Amounts) {
	for _, s := range sizes {
		requests = requests.Plus(s.Requests())
	}
	return w.atMostANode(requests)
}

func (w *world) name(prefix string) string {
	w.born++
	return prefix + "-" + strconv.Itoa(w.born)
}

// fullness is the mean of a node's two shares that are requested.
func (w *world) fullness(requested size.Amounts) float64 {
	return float64(requested[size.CPU])/float64(w.Node[size.CPU]) + float64(requested[size.Memory])/float64(w.Node[size.Memory])
}

// fullest returns the fullest node that holds a request once it has the extra ones as well, or nil.
func (w *world) fullest(requests size.Amounts, extra map[*capacity.Node]size.Amounts) (best *capacity.Node) {
	for _, n := range w.cluster.Nodes() {
		if capacity.Holds(n.Free().Minus(extra[n]), requests) && (best == nil || w.fullness(n.Requested.Plus(extra[n])) > w.fullness(best.Requested.Plus(extra[best]))) {
			best = n
		}
	}
	return best
}

// create makes a pod on the named node, or with "" on the one that the scheduler picks.
func (w *world) create(of *workload, node string) {
	name := w.name(of.name)
	p := &pod{of: of, node: node, createdAt: w.now, Pod: capacity.NewPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}})}
	sizes := of.sizer.newPod()
	if node == "" {
		if n := w.fullest(w.requestsOf(sizes), nil); n != nil {
			p.node = n.Name
		} else {
			p.node = w.name("node")
			allocatable := size.Size{{Request: w.Node[size.CPU]}, {Request: w.Node[size.Memory]}}.Requirements().Requests
			w.cluster.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: p.node}, Status: corev1.NodeStatus{Allocatable: allocatable}})
		}
	}
	w.setSizes(p, sizes)
	of.pods, w.pods[p.UID] = append(of.pods, p), p
}

func (w *world) setSizes(p *pod, sizes []size.Size) {
	p.sizes, p.generation, p.Pod = sizes, p.generation+1, p.Asking(w.requestsOf(sizes))
	w.cluster.SetPod(p.Pod, p.node)
}

// resize is the kubelet's answer: it reports whether the node has the room.
func (w *world) resize(p *pod, sizes []size.Size) bool {
	if !capacity.Holds(w.cluster.Node(p.node).Free().Plus(p.Requests), w.requestsOf(sizes)) {
		return false
	}
	w.setSizes(p, sizes)
	w.tally.resizes++
	return true
}

func (w *world) remove(p *pod) {
	p.of.pods = slices.DeleteFunc(p.of.pods, func(other *pod) bool { return other == p })
	delete(w.pods, p.UID)
	if w.cluster.RemovePod(p.UID); len(w.cluster.Node(p.node).Pods) == 0 {
		w.cluster.RemoveNode(p.node)
	}
}

// evict replaces a pod. Its successor is scheduled while it still holds its own room, as it does until it has shut down.
func (w *world) evict(p *pod, successorsNode string) {
	w.create(p.of, successorsNode)
	// The successor takes over the pod's share of the load.
	pods := p.of.pods
	place, last := slices.Index(pods, p), len(pods)-1
	pods[place], pods[last] = pods[last], p
	w.remove(p)
	w.tally.evictions++
}

// drain removes the emptiest node, if the successors of all its pods fit on the others.
func (w *world) drain() {
	nodes := w.cluster.Nodes()
	if len(nodes) < 2 {
		return
	}
	emptiest := nodes[0]
	for _, n := range nodes {
		if w.fullness(n.Requested) < w.fullness(emptiest.Requested) {
			emptiest = n
		}
	}
	extra := map[*capacity.Node]size.Amounts{emptiest: w.Node.Times(2)}
	leaving, places := slices.Clone(emptiest.Pods), make([]string, len(emptiest.Pods))
	for i, counted := range leaving {
		requests := w.requestsOf(w.pods[counted.UID].of.sizer.newPod())
		n := w.fullest(requests, extra)
		if n == nil {
			return
		}
		places[i], extra[n] = n.Name, extra[n].Plus(requests)
	}
	for i, counted := range leaving {
		p := w.pods[counted.UID]
		p.of.drained = append(p.of.drained, string(p.UID))
		w.evict(p, places[i])
	}
}
