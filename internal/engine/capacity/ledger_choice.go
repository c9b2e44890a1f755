package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// SetAutoscaled tells the ledger whether something adds nodes for pods that have none.
func (l *Ledger) SetAutoscaled(autoscaled bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.autoscaled = autoscaled
}

// Autoscaled reports whether a node autoscaler may add a node for a pod.
func (l *Ledger) Autoscaled(spec *corev1.PodSpec) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.addsNodeFor(spec)
}

// karpenterLabel is on the nodes that Karpenter made, as EKS Auto Mode and AKS's node provisioning do.
const karpenterLabel = "karpenter.sh/nodepool"

// addsNodeFor trusts an autoscaler only with a kind of node that the cluster has, and never for a pod that is tied to present ones.
func (l *Ledger) addsNodeFor(spec *corev1.PodSpec) bool {
	eligible := Eligible(spec)
	return !namesNode(spec) && !sharesNode(spec) && slices.ContainsFunc(l.cluster.nodes, func(n *Node) bool {
		return (l.autoscaled || n.Labels[karpenterLabel] != "") && eligible(n.Node)
	})
}

// sharesNode reports whether a pod must run on the node of another, which a new node does not have.
func sharesNode(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(podAffinity(&Pod{Spec: spec}), func(term corev1.PodAffinityTerm) bool { return term.TopologyKey == corev1.LabelHostname })
}

// namesNode reports whether a pod is tied to particular nodes, as a DaemonSet's pods are.
func namesNode(spec *corev1.PodSpec) bool {
	if spec.NodeSelector[corev1.LabelHostname] != "" {
		return true
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil || spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return false
	}
	return slices.ContainsFunc(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(slices.Concat(term.MatchFields, term.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator == corev1.NodeSelectorOpIn && (r.Key == corev1.LabelHostname || r.Key == "metadata.name")
		})
	})
}

// Preempts reports whether the scheduler might evict another pod to place this one. A pod with a priority below zero is meant for that.
func (l *Ledger) Preempts(spec *corev1.PodSpec) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.preempts(spec)
}

func (l *Ledger) preempts(spec *corev1.PodSpec) bool {
	priority := ptr.Deref(spec.Priority, 0)
	if priority <= 0 || ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever {
		return false
	}
	eligible := Eligible(spec)
	isBelow := func(p *Pod) bool {
		return ptr.Deref(p.Spec.Priority, 0) >= 0 && ptr.Deref(p.Spec.Priority, 0) < priority
	}
	return slices.ContainsFunc(l.cluster.nodes, func(n *Node) bool { return slices.ContainsFunc(n.Pods, isBelow) && eligible(n.Node) })
}

// runsOnePerNode reports whether a pod keeps its siblings off its node, by anti-affinity or a host port.
func runsOnePerNode(pod *corev1.PodTemplateSpec) bool {
	hasHostPort := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort != 0 })
	}
	affinity := pod.Spec.Affinity
	return slices.ContainsFunc(pod.Spec.Containers, hasHostPort) ||
		(affinity != nil && affinity.PodAntiAffinity != nil && aboutSiblingsOnNode(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution))
}

// aboutSiblingsOnNode reports whether one of the terms selects pods like this one on the same node.
func aboutSiblingsOnNode(pod *corev1.PodTemplateSpec, terms []corev1.PodAffinityTerm) bool {
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return term.TopologyKey == corev1.LabelHostname && err == nil && selector.Matches(labels.Set(pod.Labels))
	})
}

// HasChoice reports whether one of so many pods could run on another node, now or once an autoscaler has added one.
func (l *Ledger) HasChoice(pod *corev1.PodTemplateSpec, replicas int) bool {
	spec, taken := &pod.Spec, 1
	if aboutSiblingsOnNode(pod, podAffinity(&Pod{Spec: spec})) {
		return false
	}
	if runsOnePerNode(pod) {
		taken = replicas
	}
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	eligible, found := Eligible(spec), 0
	for _, n := range l.cluster.nodes {
		if eligible(n.Node) {
			if found++; found > taken {
				return true
			}
		}
	}
	return l.addsNodeFor(spec)
}
