package capacity

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// poolLabels name a node's pool under Karpenter, EKS, GKE and AKS.
var poolLabels = []string{
	"karpenter.sh/nodepool", "karpenter.sh/provisioner-name",
	"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
	"cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool", "agentpool",
}

// Pool names the node's pool. A node without one of the usual labels is pooled by its size, as in "16cpu-63Gi".
func (n *Node) Pool() string {
	for _, key := range poolLabels {
		if name := n.Labels[key]; name != "" {
			return name
		}
	}
	// Machines of one type differ by a few MiB, so the size is rounded.
	whole := func(r size.Resource, unit int64) int {
		return max(1, int(math.Round(float64(n.Allocatable[r])/float64(unit))))
	}
	return fmt.Sprintf("%dcpu-%dGi", whole(size.CPU, size.Core), whole(size.Memory, size.Gi))
}

// Zone is empty for a node that names none.
func (n *Node) Zone() string {
	if zone := n.Labels[corev1.LabelTopologyZone]; zone != "" {
		return zone
	}
	return n.Labels[corev1.LabelFailureDomainBetaZone]
}
