package capacity

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Ledger is a Cluster for several goroutines, with the nodes' readings and with what their pods ask of one another.
// Each decision renews its claims, so a restart loses nothing for long. The zero value is ready for use.
type Ledger struct {
	mutex   sync.RWMutex
	cluster Cluster
	// notes are by node, and claims by workload.
	notes  map[string]*note
	claims map[string]Claims
	// debts are by the pod that has no node.
	debts map[types.UID]*debt
	// paidAt is when a pod last got a node only because raises were given back. The next one does not wait for room to come by itself.
	paidAt time.Time
	holds  []hold

	measuredAt, blindSince time.Time
	autoscaled             bool
}

// note is what the ledger knows of a node apart from its pods.
type note struct {
	reading  Reading
	hotSince [len(size.Resources)]time.Time
	// wait is the longest of its pods' waits for a processor.
	wait Wait
	// awaitedBy names a pod that waits for a raise here.
	awaitedBy [len(size.Resources)]string
	owed      *debt
	// paid is what the last pod requested for which raises were given back here. In a rollout the next is like it, so until paidUntil no raise takes that room from a pod with no node.
	paid      size.Amounts
	paidUntil time.Time
	// mover is the pod that may move now, and unrelieved why none may.
	mover      types.UID
	unrelieved string
	movedAt    time.Time
	// kept is the room of a pod that was moved, while its successor waits for a new node. It can come back to that if none arrives.
	// toKeep is the same for the mover, until it has moved.
	kept, toKeep size.Amounts
}

func (l *Ledger) note(node string) *note {
	if l.notes == nil {
		l.notes = map[string]*note{}
	}
	if l.notes[node] == nil {
		l.notes[node] = &note{}
	}
	return l.notes[node]
}

// Update changes the nodes or the pods.
func (l *Ledger) Update(change func(*Cluster)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	change(&l.cluster)
}

// Host is a pod's node as a decision sees it. The zero value is a node of which nothing is known.
type Host struct {
	Name string
	Free size.Amounts
	// Used is the latest reading, and HotSince when each resource became hot, if it is.
	Used     size.Usage
	HotSince [len(size.Resources)]time.Time
	// Pressure is the longest share of the time that a pod waits for a processor, if the node is crowded.
	Pressure float64
	// AwaitedBy names a pod on the node that has no room for a raise.
	AwaitedBy [len(size.Resources)]string
	// OwedTo names a pod with no node, which would fit on this one without Trimtab's raises of a resource.
	OwedTo [len(size.Resources)]string
	// KeepsOut names a pod with no node, which would fit on this one if no resize were deferred here. It is set for the pods that have one.
	KeepsOut string
	// Move is true if this is the pod to move off the node. Unrelieved says why none can, as the end of a sentence.
	Move       bool
	Unrelieved string
}

// Host describes the node of a pod.
func (l *Ledger) Host(pod types.UID, now time.Time) Host {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	n := l.cluster.pods[pod].node
	if n == nil || n.Node == nil {
		return Host{}
	}
	host, known := Host{Name: n.Name, Free: n.Free()}, l.notes[n.Name]
	if IsDeferred(l.cluster.pods[pod].Status) {
		host.KeepsOut = l.keptOutByDeferrals(n)
	}
	for _, h := range l.holds {
		if h.successor && h.node == n.Name && moment.Within(h.at, holdTime, now) {
			host.Free = host.Free.Minus(h.requests).Max(size.Amounts{})
		}
	}
	if known == nil {
		return host
	}
	host.Free = host.Free.Minus(known.kept).Max(size.Amounts{})
	host.AwaitedBy, host.Move, host.Unrelieved = known.awaitedBy, known.mover == pod, known.unrelieved
	if known.isFresh(now) {
		host.Used, host.HotSince, host.Pressure = known.reading.Usage, known.hotSince, known.pressure(n, known.reading)
	}
	if owed := known.owed; owed == nil || l.cluster.unbound[owed.pod.UID] == nil {
		if len(l.cluster.unbound) > 0 && now.Before(known.paidUntil) {
			host.Free = host.Free.Minus(known.paid).Max(size.Amounts{})
		}
	} else {
		for r, lacks := range owed.lacks {
			if lacks {
				host.OwedTo[r] = nameOf(owed.pod)
			} else { // A raise of this resource would keep the pod out in its turn.
				host.Free[r] = max(host.Free[r]-owed.pod.Requests[r], 0)
			}
		}
	}
	return host
}

func nameOf(pod *Pod) string { return pod.Namespace + "/" + pod.Name }

// hold is room that a pod is about to take, and that the cluster does not show yet.
type hold struct {
	node     string
	requests size.Amounts
	at       time.Time
	// successor is true if a running pod is given up for it. No raise may then take the room either.
	successor bool
}

// holdTime is longer than a new pod takes to be bound and to reach the cache.
const holdTime = 10 * time.Second

// Reserve reports whether some node has room for a pod that is being created. It keeps
// that room for a moment, so that the pods of a burst are not all promised the same.
func (l *Ledger) Reserve(pod *Pod, now time.Time) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.reserve(pod, false, now, func(n *Node) bool { return pod.Spec.NodeName == "" || pod.Spec.NodeName == n.Name })
}

func (l *Ledger) reserve(pod *Pod, successor bool, now time.Time, suits func(*Node) bool) bool {
	l.holds = slices.DeleteFunc(l.holds, func(h hold) bool { return !moment.Within(h.at, holdTime, now) })
	held := map[string]size.Amounts{}
	for _, h := range l.holds {
		held[h.node] = held[h.node].Plus(h.requests)
	}
	admits := l.cluster.Admits(pod)
	for _, n := range l.cluster.nodes {
		if Holds(n.Free().Minus(held[n.Name]), pod.Requests) && suits(n) && admits(n) {
			l.holds = append(l.holds, hold{n.Name, pod.Requests, now, successor})
			return true
		}
	}
	return false
}

// TakesSuccessor reports whether a pod with these requests would get a node in place of the one with this UID. It keeps another node's room for a moment.
func (l *Ledger) TakesSuccessor(uid string, requests size.Amounts, now time.Time) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.cluster.pods[types.UID(uid)]
	return known.node == nil || l.reserve(known.Asking(requests), true, now, func(n *Node) bool { return n != known.node }) ||
		Holds(known.node.Free().Plus(known.Requests), requests) || (known.node.Node != nil && l.mayAwaitNode(known.node, known.Pod, requests))
}

// Settle follows each check, once every workload has made its claims. It chooses the pods to move and the nodes on
// which raises are given back, and returns the pods that have news. interval is the time between checks.
func (l *Ledger) Settle(interval time.Duration, now time.Time) (news []*Pod) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for name := range l.notes {
		if l.cluster.Node(name) == nil {
			delete(l.notes, name)
		}
	}
	return append(l.settleDebts(interval, now), l.settleClaims(interval, now)...)
}
