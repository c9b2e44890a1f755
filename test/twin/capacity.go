package twin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// This file follows observe/capacity.go and the sizing controller's nodes.go.

// anyPod may run on every node.
var anyPod = &corev1.Pod{}

// followNodes tells the ledger of new nodes, and of the pods that other namespaces have on the first.
func (o *operator) followNodes() {
	others := o.here.others(o.here.nodes[0])
	o.capacity.Update(func(c *capacity.Cluster) {
		for _, n := range o.here.nodes[len(c.Nodes()):] {
			allocatable := corev1.ResourceList{}
			for _, r := range size.Resources {
				allocatable[r.Name()] = *r.Optional(n.allocatable[r])
			}
			c.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.name}, Status: corev1.NodeStatus{Allocatable: allocatable}})
		}
		if known := c.Pod("others"); known == nil || known.Requests != others {
			c.SetPod(capacity.NewPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "others", UID: "others"}}).Asking(others), o.here.nodes[0].name)
		}
	})
}

// followPods gives the ledger a workload's pods as the cache now has them.
func (o *operator) followPods(t *tracked) {
	o.capacity.Update(func(c *capacity.Cluster) {
		for _, uid := range t.counted {
			c.RemovePod(uid)
		}
		t.counted = t.counted[:0]
		for _, pods := range [][]pod{t.cache.pods, t.cache.terminating} {
			for i := range pods {
				p, node := &pods[i], ""
				if p.node != nil {
					node = p.node.name
				}
				c.SetPod(counted(t, p), node)
				t.counted = append(t.counted, types.UID(p.name))
			}
		}
	})
}

func counted(t *tracked, p *pod) *capacity.Pod {
	object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: p.name, UID: types.UID(p.name), CreationTimestamp: metav1.Time{Time: p.createdAt}}}
	if !p.deletedAt.IsZero() {
		object.DeletionTimestamp = &metav1.Time{Time: p.deletedAt}
	}
	if t.placeholder {
		object.Spec.Priority = new(int32(-1))
	}
	result := capacity.NewPod(object).Asking(p.held().Requests())
	for _, r := range size.Resources {
		if p.lacks[r] {
			object.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: p.shortage()}}
		}
		for i := range t.containers {
			result.Raised[r] += max(p.spec[i][r].Request-max(p.arrived(i)[r].Request, r.Unit()), 0)
		}
	}
	return result
}

// shortage is the scheduler's message.
func (p *pod) shortage() (message string) {
	for _, r := range size.Resources {
		if p.lacks[r] {
			message += "Insufficient " + string(r.Name()) + ". "
		}
	}
	return message
}

func (o *operator) measureNodes() {
	readings := map[string]capacity.Reading{}
	for _, n := range o.here.nodes {
		if !o.unmeasured {
			readings[n.name] = capacity.Reading{Usage: o.here.used(n), At: o.now, Window: check / 4}
		}
	}
	o.capacity.Measure(readings, o.now)
	o.capacity.SetAutoscaled(o.autoscaler != "")
}

func (o *operator) settleNodes() {
	for _, news := range o.capacity.Settle(check, o.now) {
		for _, t := range o.tracked {
			if slices.Contains(t.counted, news.UID) {
				o.lookIn(t, 0)
			}
		}
	}
}

func (o *operator) describeNodes(t *tracked) decide.Nodes {
	nodes := decide.Nodes{TakesSuccessor: o.capacity.TakesSuccessor}
	switch {
	case o.capacity.Blind(o.now):
		nodes.Anchor = "the metrics API has no readings of nodes"
	case !o.capacity.HasChoice(&corev1.PodTemplateSpec{Spec: anyPod.Spec}, 1):
		nodes.Anchor = "there is no other node that it may use"
	case t.budget == allowsNone:
		nodes.Anchor = "the disruption budget never allows an eviction"
	case t.budget == allowsOne && t.readyPods() < t.replicas:
		nodes.Budget = "the disruption budget allows no eviction now"
	}
	return nodes
}

// describeRoom says what the nodes allow a pod that is being created.
func (o *operator) describeRoom(s *decide.Snapshot) {
	if !o.tryingPod {
		s.Nodes.HasRoom = func(requests size.Amounts) bool {
			return o.capacity.Reserve(capacity.NewPod(anyPod).Asking(requests), o.now)
		}
	}
	if s.Constraints.Node[size.Memory] = 0; o.capacity.Autoscaled(&anyPod.Spec) {
		s.Constraints.Node[size.CPU] = 0
	}
}
