package observe

import (
	"slices"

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

// nodeFor is the largest node that a pod of the workload may use.
func (o *Observer) nodeFor(w *Workload) size.Amounts {
	spec := w.Example().Spec
	if w.Template == nil {
		spec.NodeName = ""
	}
	return o.LargestNode(&spec)
}
