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
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}})
	return func(n *corev1.Node) bool {
		matches, _ := affinity.Match(n) // A term that cannot be read matches no node, as in the scheduler.
		return matches && tolerates(spec, n, isLasting)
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
// The pod's own entry in the cluster, if it has one, does not count. The test holds until the cluster changes.
func (c *Cluster) Admits(pod *Pod) func(*Node) bool {
	eligible := Eligible(&pod.Spec)
	others := resourcehelpers.PodRequests(pod.Pod, resourcehelpers.PodResourcesOptions{})
	for _, r := range size.Resources {
		delete(others, r.Name())
	}
	return func(n *Node) bool {
		return eligible(n.Node) && tolerates(&pod.Spec, n.Node, isHard) && hasOtherResources(n, pod, others)
	}
}

// hasOtherResources looks at the number of pods, and at whatever a pod asks for apart from CPU and memory.
func hasOtherResources(n *Node, pod *Pod, wanted corev1.ResourceList) bool {
	if most, limited := n.Status.Allocatable[corev1.ResourcePods]; limited && int64(len(n.Pods)) >= most.Value() {
		return false
	}
	for name, amount := range wanted {
		total := amount.DeepCopy()
		for _, other := range n.Pods {
			if other.UID != pod.UID {
				total.Add(resourcehelpers.PodRequests(other.Pod, resourcehelpers.PodResourcesOptions{})[name])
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
