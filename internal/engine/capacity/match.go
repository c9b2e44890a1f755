package capacity

import (
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	resourcehelpers "k8s.io/component-helpers/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Eligible returns a test of whether a pod could ever run on a node: by its selector, its affinity and the node's
// lasting taints. It does not look at room, at health or at other pods.
func Eligible(spec *corev1.PodSpec) func(*corev1.Node) bool {
	selected := selectedBy(spec)
	return func(n *corev1.Node) bool { return selected(n) && tolerates(spec, n, isLasting) }
}

func selectedBy(spec *corev1.PodSpec) func(*corev1.Node) bool {
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}})
	return func(n *corev1.Node) bool {
		matches, _ := affinity.Match(n) // A term that cannot be read matches no node, as in the scheduler.
		return matches
	}
}

// opensTo returns a test of whether a node takes a pod now, whatever else runs there.
func opensTo(spec *corev1.PodSpec) func(*corev1.Node) bool {
	selected := selectedBy(spec)
	cordon := &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	passesCordon := schedulinghelpers.TolerationsTolerateTaint(logr.Discard(), spec.Tolerations, cordon, true)
	return func(n *corev1.Node) bool {
		return (passesCordon || !n.Spec.Unschedulable) && selected(n) && tolerates(spec, n, isHard)
	}
}

func tolerates(spec *corev1.PodSpec, n *corev1.Node, counts func(*corev1.Taint) bool) bool {
	_, tainted := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), n.Spec.Taints, spec.Tolerations, counts, true)
	return !tainted
}

func isHard(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }

// isLasting leaves out the taints that come and go with a node's health, or with a cordon.
func isLasting(taint *corev1.Taint) bool {
	return isHard(taint) && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// Admits returns a test of whether the scheduler would put a pod on a node now, if the node had the CPU and the memory.
// It follows selectors, taints, cordons, affinity and anti-affinity, topology spread, host ports and every other resource, but not volumes.
// The pod's own entry in the cluster, if it has one, does not count. The test holds until the cluster changes.
func (c *Cluster) Admits(pod *Pod) func(*Node) bool {
	open, others, home := opensTo(pod.Spec), otherRequests(pod), c.pods[pod.UID].node
	rules := newCompany(pod, home != nil, c.nodes, func(yield func(*Pod) bool) {
		for _, other := range c.repellers {
			if !yield(other.Pod) {
				return
			}
		}
	})
	counted := c.repellers
	if rules.own {
		counted = c.pods
	}
	for _, t := range rules.tallies() {
		for uid, other := range counted {
			if uid != pod.UID && other.node != nil && other.node.Node != nil && t.counts(other.Pod) {
				t.add(other.node, 1)
			}
		}
	}
	return func(n *Node) bool {
		most, limited := n.Status.Allocatable[corev1.ResourcePods]
		hasSlot := !limited || n == home || int64(len(n.Pods)) < most.Value()
		return hasSlot && open(n.Node) && rules.allows(n) && hasOtherResources(n, pod, others)
	}
}

// otherRequests is whatever a pod asks for apart from CPU and memory.
func otherRequests(pod *Pod) corev1.ResourceList {
	others := resourcehelpers.PodRequests(pod.Object(), resourcehelpers.PodResourcesOptions{})
	for _, r := range size.Resources {
		delete(others, r.Name())
	}
	return others
}

func hasOtherResources(n *Node, pod *Pod, wanted corev1.ResourceList) bool {
	for name, amount := range wanted {
		total := amount.DeepCopy()
		for _, other := range n.Pods {
			if other.UID != pod.UID {
				total.Add(resourcehelpers.PodRequests(other.Object(), resourcehelpers.PodResourcesOptions{})[name])
			}
		}
		if !amount.IsZero() && total.Cmp(n.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return true
}

// Holds reports whether an amount of room is enough for a request.
func Holds(room, request size.Amounts) bool {
	return request[size.CPU] <= room[size.CPU] && request[size.Memory] <= room[size.Memory]
}
