package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// A pod waits so many checks for room to come by itself, or for an autoscaler to add a node.
	waitChecks, autoscalerChecks = 2, 5
	// debtChecks is how long one node is given to make room, and retryChecks how soon one that did not is asked again.
	debtChecks, retryChecks = 4, 30
	// mostDebts bounds the work on a cluster with a long queue of pods.
	mostDebts = 100
)

// debt is a pod with no node, for which the pods of one node give back their raises.
type debt struct {
	pod   *Pod
	node  string
	lacks [len(size.Resources)]bool
	// firm is what the node's pods would not give back when it was chosen.
	firm size.Amounts
	// asked is when each node was chosen. Not every raise can be given back, and the scheduler has rules that are not known here.
	asked map[string]time.Time
}

func isUnschedulable(c corev1.PodCondition) bool {
	return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
}

// Lacking marks what the scheduler finds too little of for a pod. Its message is the only place where it says so.
func Lacking(status *corev1.PodStatus) (lacking [len(size.Resources)]bool) {
	for _, c := range status.Conditions {
		if isUnschedulable(c) {
			for _, r := range size.Resources {
				lacking[r] = strings.Contains(c.Message, "Insufficient "+string(r.Name()))
			}
		}
	}
	return lacking
}

// wantsNode reports whether the scheduler has looked in vain for a pod's node. One with a priority below zero is meant to wait, and does not count.
func wantsNode(pod *Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, isUnschedulable) && pod.DeletionTimestamp == nil && ptr.Deref(pod.Spec.Priority, 0) >= 0
}

// isKeptOut reports whether a pod has waited for room for long enough.
func (l *Ledger) isKeptOut(pod *Pod, interval time.Duration, now time.Time) bool {
	lacking, waited := Lacking(pod.Status), now.Sub(pod.CreationTimestamp.Time)
	ownRaise := slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return lacking[r] && pod.Raised[r] > 0 })
	switch {
	case !slices.Contains(lacking[:], true) || !wantsNode(pod):
		return false
	case !ownRaise && (namesNode(pod.Spec) || moment.Within(l.paidAt, autoscalerChecks*interval, now)):
		return true
	default:
		return waited >= autoscalerChecks*interval || (waited >= waitChecks*interval && !l.addsNodeFor(pod.Spec))
	}
}

// settleDebts finds a node for each pod that only Trimtab's raises keep out, and returns the pods that must give way.
func (l *Ledger) settleDebts(interval time.Duration, now time.Time) (news []*Pod) {
	for uid, d := range l.debts {
		if n := l.cluster.pods[uid].node; n != nil && n.Node != nil && n.Name == d.node {
			known := l.note(n.Name)
			l.paidAt, known.paid, known.paidUntil = now, d.pod.Requests, now.Add(autoscalerChecks*interval)
		}
	}
	waiting := slices.DeleteFunc(slices.Collect(l.cluster.Unbound()), func(p *Pod) bool { return !l.isKeptOut(p, interval, now) })
	slices.SortFunc(waiting, func(a, b *Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.UID, b.UID))
	})
	earlier := l.debts
	l.debts = map[types.UID]*debt{}
	for _, known := range l.notes {
		known.owed = nil
	}
	if len(waiting) == 0 {
		return nil
	}
	raised, searches := l.raisesByNode(), 0
	for _, pod := range waiting {
		if d := earlier[pod.UID]; d != nil {
			if d.pod, l.debts[pod.UID] = pod, d; l.cluster.Node(d.node) != nil && moment.Within(d.asked[d.node], debtChecks*interval, now) && !d.isRefused(raised) {
				l.note(d.node).owed = d
				if d.noteLacks(l.cluster.Node(d.node)) {
					news = append(news, l.cluster.Node(d.node).Pods...)
				}
			} else {
				d.node = ""
			}
		}
	}
	for _, pod := range waiting {
		d := cmp.Or(l.debts[pod.UID], &debt{pod: pod, asked: map[string]time.Time{}})
		if d.node != "" || searches == mostDebts {
			continue
		}
		maps.DeleteFunc(d.asked, func(_ string, at time.Time) bool { return !moment.Within(at, retryChecks*interval, now) })
		candidates := l.debtors(d, raised)
		if len(candidates) == 0 {
			continue
		}
		searches++
		admits := l.cluster.Admits(pod)
		// A pod that only its own raise keeps out gives that up, and takes nobody else's.
		fitsAsDeclared := func(n *Node) bool { return Holds(n.Free(), pod.Requests.Minus(pod.Raised)) && admits(n) }
		if pod.Raised != (size.Amounts{}) && slices.ContainsFunc(l.cluster.nodes, fitsAsDeclared) && !l.isFirm(pod) {
			continue
		}
		if i := slices.IndexFunc(candidates, func(n raises) bool { return admits(n.Node) }); i >= 0 {
			n := candidates[i].Node
			d.firm = candidates[i].firm
			clear(d.lacks[:])
			d.noteLacks(n)
			d.node, d.asked[n.Name], l.debts[pod.UID], l.note(n.Name).owed = n.Name, now, d, d
			news = append(news, n.Pods...)
		}
	}
	return news
}

// isFirm reports whether a pod with no node would keep its raise however long it waited.
func (l *Ledger) isFirm(pod *Pod) bool {
	for _, claims := range l.claims {
		if firm := claims.Firm[pod.UID]; max(firm[size.CPU], firm[size.Memory]) > 0 {
			return true
		}
	}
	return false
}

// noteLacks reports whether the node has run short of a further resource, as when a raise of memory takes room while CPU is given back.
func (d *debt) noteLacks(n *Node) (more bool) {
	for r, request := range d.pod.Requests {
		if request > n.Free()[r] && !d.lacks[r] {
			d.lacks[r], more = true, true
		}
	}
	return more
}

// isRefused reports whether the chosen node's pods turned out to keep so much that it cannot make the room, as when a policy refuses their resizes.
func (d *debt) isRefused(all []raises) bool {
	return slices.ContainsFunc(all, func(n raises) bool {
		return n.Name == d.node && n.firm.Max(d.firm) != d.firm && !n.couldHold(d.pod)
	})
}

// raises is what Trimtab has added to the pods of a node.
type raises struct {
	*Node
	// total can be taken back, and firm cannot.
	total, firm size.Amounts
}

func (n raises) couldHold(pod *Pod) bool {
	return Holds(n.Allocatable.Minus(n.Requested).Plus(n.total), pod.Requests)
}

func (l *Ledger) raisesByNode() (all []raises) {
	firm := map[types.UID]size.Amounts{}
	for _, claims := range l.claims {
		maps.Copy(firm, claims.Firm)
	}
	for _, n := range l.cluster.nodes {
		each, raised := raises{Node: n}, false
		for _, pod := range n.Pods {
			raised = raised || pod.Raised != size.Amounts{}
			each.total = each.total.Plus(pod.Raised.Minus(firm[pod.UID]).Max(size.Amounts{}))
			each.firm = each.firm.Plus(firm[pod.UID])
		}
		if raised || each.total != (size.Amounts{}) {
			all = append(all, each)
		}
	}
	// The node on which the least CPU is taken back goes first.
	slices.SortStableFunc(all, func(a, b raises) int { return cmp.Compare(a.total[size.CPU], b.total[size.CPU]) })
	return all
}

// debtors lists the nodes that lack the room for a pod, and would have it without their raises.
func (l *Ledger) debtors(d *debt, all []raises) (nodes []raises) {
	for _, n := range all {
		_, asked := d.asked[n.Name]
		if !n.couldHold(d.pod) {
			delete(d.asked, n.Name) // That explains why it failed, so it is asked again as soon as it could make the room.
		} else if !asked && !Holds(n.Free(), d.pod.Requests) && l.note(n.Name).owed == nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
