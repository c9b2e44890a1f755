package observe

import (
	"slices"
	"strings"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/size"
)

// LargestNode is the most allocatable of each resource among the nodes that a pod may use. Where
// there is none yet, as with a node pool scaled to zero, it is that of all nodes.
func (o *Observer) LargestNode(spec *corev1.PodSpec) size.Amounts {
	if spec.NodeName != "" {
		return o.nodes.Named(spec.NodeName).Allocatable
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}})
	eligible := func(n *cache.Node) bool {
		matches, _ := affinity.Match(n.Node)
		_, tainted := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), n.Spec.Taints, spec.Tolerations, isLastingTaint, true)
		return matches && !tainted
	}
	var largest size.Amounts
	for r, nodes := range o.nodes.LargestFirst() {
		if len(nodes) > 0 {
			largest[r] = nodes[max(slices.IndexFunc(nodes, eligible), 0)].Allocatable[r]
		}
	}
	return largest
}

// isLastingTaint leaves out the taints that come and go with a node's health.
func isLastingTaint(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// nodeFor is the node that every pod of the workload must fit: the smallest that a DaemonSet runs on, else the largest it may use.
func (o *Observer) nodeFor(w *Workload) size.Amounts {
	spec := w.Example().Spec
	if w.Template == nil {
		spec.NodeName = ""
	}
	limit := o.LargestNode(&spec)
	if _, everywhere := w.Object.(*appsv1.DaemonSet); everywhere {
		for _, pod := range w.Pods {
			for r, amount := range o.nodes.Named(pod.Spec.NodeName).Allocatable {
				if amount != 0 {
					limit[r] = min(limit[r], amount)
				}
			}
		}
	}
	return limit
}
