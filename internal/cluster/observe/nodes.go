package observe

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

// LargestNode is the most allocatable of each resource among the nodes that a pod may use. Where
// there is none yet, as with a node pool scaled to zero, it is that of all nodes.
func (o *Observer) LargestNode(spec *corev1.PodSpec) size.Amounts {
	if spec.NodeName != "" {
		return o.nodes.Named(spec.NodeName).Allocatable
	}
	matches := capacity.Eligible(spec)
	eligible := func(n *cache.Node) bool { return matches(n.Node) }
	var largest size.Amounts
	for r, nodes := range o.nodes.LargestFirst() {
		if len(nodes) > 0 {
			largest[r] = nodes[max(slices.IndexFunc(nodes, eligible), 0)].Allocatable[r]
		}
	}
	return largest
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
