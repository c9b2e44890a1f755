package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// PauseChecks pass between two moves off one node, or of one workload: the readings must first show the effect.
	PauseChecks = 5
	// patientChecks is how long a node may stay hot while moves only wait for their turn, before that needs a person.
	patientChecks = 30
	// In one pause, at most one node in nodesPerMove loses a pod, but fewestMoves always may.
	nodesPerMove, fewestMoves = 10, 3
	// A neighbour is worth moving if it frees this share of what a starving pod lacks.
	leastHelp = 0.25
)

// Claims is what one workload's pods need of their nodes, and what they can offer.
type Claims struct {
	Pods []Claim
	// Firm is the part of each pod's raise that it would not give back, such as an owner's values. It is below zero
	// for a pod that would give back more than its record shows, because a webhook after Trimtab's lowers the declared request.
	Firm map[types.UID]size.Amounts
	// Stranded is true if the successor of a pod that was moved has found no node. No other move follows meanwhile.
	Stranded bool
	// Until is when the claims lapse, unless a later decision renews them.
	Until time.Time
}

// Claim is a pod that has no room for a raise, or that runs on a hot node.
type Claim struct {
	Pod types.UID
	// Lacks is the raise that its node has no room for. Starves marks where it uses all that it has.
	Lacks   size.Amounts
	Starves [len(size.Resources)]bool
	Usage   size.Usage
	// Unresizable is true if room on its node would not help it, so that only its own move does.
	Unresizable bool
	// MustNotWait is true if its successor may not be left to an autoscaler: none added a node for
	// the pod itself, or an owner's values would keep the successor from asking for less.
	MustNotWait bool
	// Successor is what a new pod in its place would request.
	Successor size.Amounts
	// Stays says why it cannot move, as the end of a sentence. Later is true if that will pass by itself.
	Stays string
	Later bool
}

// Claim replaces a workload's claims.
func (l *Ledger) Claim(workload string, claims Claims) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(claims.Pods) == 0 && len(claims.Firm) == 0 && !claims.Stranded {
		delete(l.claims, workload)
		return
	}
	if l.claims == nil {
		l.claims = map[string]Claims{}
	}
	l.claims[workload] = claims
}

// Moved tells the ledger that a pod was evicted to relieve the node.
func (l *Ledger) Moved(node string, now time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.note(node)
	known.mover, known.movedAt, known.kept = "", now, known.toKeep
}

// offer is a claim with its pod and its workload.
type offer struct {
	*Claim
	pod      *Pod
	workload string
}

// round is one choice of pods to move.
type round struct {
	*Ledger
	interval time.Duration
	now      time.Time
	// allowance is how many more pods may move, and moving holds the workloads of those that do.
	allowance int
	moving    map[string]bool
	stranded  bool
	// awaitsNode is true once a pod moves for which a node must first be added.
	awaitsNode bool
}

func (l *Ledger) settleClaims(interval time.Duration, now time.Time) (news []*Pod) {
	r := round{Ledger: l, interval: interval, now: now, allowance: max(fewestMoves, len(l.cluster.nodes)/nodesPerMove), moving: map[string]bool{}}
	maps.DeleteFunc(l.claims, func(_ string, claims Claims) bool { return now.After(claims.Until) })
	offers := map[*Node][]offer{}
	for _, workload := range slices.Sorted(maps.Keys(l.claims)) {
		claims := l.claims[workload]
		r.stranded = r.stranded || claims.Stranded
		for i := range claims.Pods {
			if known := l.cluster.pods[claims.Pods[i].Pod]; known.node != nil && known.DeletionTimestamp == nil {
				offers[known.node] = append(offers[known.node], offer{Claim: &claims.Pods[i], pod: known.Pod, workload: workload})
			}
		}
	}
	for _, known := range l.notes {
		if r.pauses(known) {
			r.allowance--
		}
		if known.toKeep = (size.Amounts{}); !moment.Within(known.movedAt, interval/2, now) && (!r.stranded || len(l.cluster.unbound) == 0) {
			known.kept = size.Amounts{}
		}
	}
	// Where not all can be relieved at once, the busiest nodes go first.
	busy := func(n *Node) float64 {
		return l.note(n.Name).reading.Usage[size.CPU] / float64(max(n.Allocatable[size.CPU], 1))
	}
	for _, n := range slices.SortedStableFunc(slices.Values(l.cluster.nodes), func(a, b *Node) int { return cmp.Compare(busy(b), busy(a)) }) {
		news = append(news, r.settle(n, offers[n])...)
	}
	return news
}

func (r *round) pauses(known *note) bool {
	return moment.Within(known.movedAt, PauseChecks*r.interval, r.now)
}

// settle works out what a node's pods are told, and returns those for which that is news.
func (r *round) settle(n *Node, offers []offer) (news []*Pod) {
	known := r.note(n.Name)
	before := *known
	known.awaitedBy, known.mover, known.unrelieved = [len(size.Resources)]string{}, "", ""
	for _, each := range size.Resources {
		if i := slices.IndexFunc(offers, func(o offer) bool { return o.Lacks[each] > 0 }); i >= 0 {
			if known.awaitedBy[each] = nameOf(offers[i].pod); before.awaitedBy[each] == "" {
				news = n.Pods // Any of them may have a decrease that only waits.
			}
		}
	}
	for _, each := range []size.Resource{size.Memory, size.CPU} { // Too little memory does more harm.
		starving := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool { return !o.Starves[each] })
		if len(starving) == 0 || known.mover != "" || !known.hasBeenHot(each, r.interval, r.now) {
			continue
		}
		slices.SortStableFunc(starving, func(a, b offer) int { return cmp.Compare(b.Lacks[each], a.Lacks[each]) })
		helped, neighbours := starving[0], []offer(nil)
		if i := slices.IndexFunc(starving, func(o offer) bool { return !o.Unresizable }); i >= 0 {
			helped, neighbours = starving[i], helpers(n, each, starving[i].Lacks[each], offers)
		}
		mover, why := r.relieve(n, each, starving, neighbours)
		if known.unrelieved = why; mover != nil {
			known.mover, known.awaitedBy[each] = mover.UID, nameOf(helped.pod)
			return append(slices.Clip(news), mover)
		}
	}
	return news
}

// helpers lists the neighbours that are worth moving: first the smallest that frees enough, and then the largest.
func helpers(n *Node, r size.Resource, lacks int64, offers []offer) []offer {
	needed := lacks - n.Free()[r]
	neighbours := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool { return o.Starves[r] || float64(o.pod.Requests[r]) < leastHelp*float64(needed) })
	slices.SortStableFunc(neighbours, func(a, b offer) int {
		x, y := a.pod.Requests[r], b.pod.Requests[r]
		if x >= needed && y >= needed {
			return cmp.Compare(x, y)
		}
		return cmp.Compare(y, x)
	})
	return neighbours
}

// relieve chooses the pod to move off a hot node, or says why there is none. It does neither while a move only has to wait.
func (r *round) relieve(n *Node, hot size.Resource, starving, neighbours []offer) (mover *Pod, why string) {
	known := r.note(n.Name)
	wait := func(why string) (*Pod, string) {
		if known.hasBeenHot(hot, patientChecks*r.interval, r.now) {
			return nil, why
		}
		return nil, ""
	}
	switch {
	case r.stranded:
		return wait("a pod that was moved earlier has found no node")
	case r.pauses(known) || r.allowance <= 0:
		return wait("the moves so far have not been enough")
	}
	later := false
	// A node that exists is quicker and surer than one that an autoscaler may add.
	for _, takes := range []func(*Node, offer) bool{r.findsNode, r.getsNode} {
		for _, o := range slices.Concat(starving, neighbours) {
			if later = later || o.Later || r.moving[o.workload]; o.Stays == "" && !r.moving[o.workload] && takes(n, o) {
				r.allowance, r.moving[o.workload] = r.allowance-1, true
				return o.pod, ""
			}
		}
	}
	why = "no neighbour can move, and " + starving[0].pod.Name + " cannot because " + cmp.Or(starving[0].Stays, "no other node has room for it")
	if later || r.awaitsNode {
		return wait(why)
	}
	return nil, why
}

// findsNode reserves room for a pod's successor on another node, which it would not make hot.
func (r *round) findsNode(from *Node, o offer) bool {
	return r.reserve(o.pod.Asking(o.Successor), true, r.now, func(n *Node) bool {
		known := r.note(n.Name)
		return n != from && known.owed == nil && known.isFresh(r.now) && known.pressure(n, known.reading) == 0 && !slices.ContainsFunc(size.Resources[:], func(each size.Resource) bool {
			return n.IsHot(each, known.reading.Usage[each]+o.Usage[each])
		})
	})
}

// getsNode lets one pod at a time wait for an autoscaler, since only its arrival shows that the autoscaler can still add a node.
// No node is added for a pod that the scheduler can place: in the room that it leaves, on another node, or by preempting a pod.
func (r *round) getsNode(from *Node, o offer) bool {
	if r.awaitsNode || o.MustNotWait || !r.mayAwaitNode(from, o.pod, o.Successor) || Holds(from.Free().Plus(o.pod.Requests), o.Successor) || r.preempts(o.pod.Spec) {
		return false
	}
	admits, eligible, fitsANewNode := r.cluster.Admits(o.pod), Eligible(o.pod.Spec), false
	for _, n := range r.cluster.nodes {
		if n != from && Holds(n.Free(), o.Successor) && admits(n) && r.note(n.Name).wouldSaturate(n, o.Usage) {
			return false
		}
		fitsANewNode = fitsANewNode || (eligible(n.Node) && Holds(n.roomWhenNew(), o.Successor))
	}
	if r.awaitsNode = fitsANewNode; fitsANewNode {
		r.note(from.Name).toKeep = fallback(o.pod, o.Successor)
	}
	return fitsANewNode
}

// mayAwaitNode reports whether a pod's successor may be left to an autoscaler. If no node comes, it must be able to return
// to its old place, which a pod that already waits for such a node would take.
func (l *Ledger) mayAwaitNode(from *Node, pod *Pod, successor size.Amounts) bool {
	if !l.addsNodeFor(pod.Spec) || !Holds(from.Free().Plus(pod.Requests), fallback(pod, successor)) {
		return false
	}
	room := from.roomWhenNew()
	for waiting := range l.cluster.Unbound() {
		if wantsNode(waiting) && Holds(room, waiting.Requests.Minus(waiting.Raised)) && opensTo(waiting.Spec)(from.Node) {
			return false
		}
	}
	return true
}

// fallback is the least that a pod's successor can ask for. A request cannot be taken away, so one that the pod lacks falls only to one unit.
func fallback(pod *Pod, successor size.Amounts) size.Amounts {
	least := pod.Requests
	for _, r := range size.Resources {
		least[r] = max(least[r], min(successor[r], r.Unit()))
	}
	return least
}

func (n *note) wouldSaturate(node *Node, more size.Usage) bool {
	return n.pressure(node, n.reading) > 0 ||
		slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return n.reading.Usage[r]+more[r] > float64(node.Allocatable[r]) })
}

// roomWhenNew is what another node like this one would have left once its DaemonSets' pods run.
func (n *Node) roomWhenNew() size.Amounts {
	room := n.Allocatable
	for _, pod := range n.Pods {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
			room = room.Minus(pod.Requests)
		}
	}
	return room
}
