package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func antiAffinity(pod *Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func podAffinity(pod *Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// repels reports whether a pod's anti-affinity term is about another pod. The labels of namespaces are not known here,
// so a term that selects namespaces by label is taken to cover them all. That can only refuse a node too many.
func repels(owner *Pod, term *corev1.PodAffinityTerm, other *Pod) bool {
	return (term.NamespaceSelector != nil || namesNamespace(owner, term, other)) && termSelects(owner, term, other)
}

// attracts is the same for an affinity term. Here the careful reading is that a selector of namespaces covers none, unless it is empty.
func attracts(owner *Pod, term *corev1.PodAffinityTerm, other *Pod) bool {
	everywhere := term.NamespaceSelector != nil && isEmpty(term.NamespaceSelector)
	return (everywhere || namesNamespace(owner, term, other)) && termSelects(owner, term, other)
}

func namesNamespace(owner *Pod, term *corev1.PodAffinityTerm, other *Pod) bool {
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		return owner.Namespace == other.Namespace
	}
	return slices.Contains(term.Namespaces, other.Namespace)
}

func termSelects(owner *Pod, term *corev1.PodAffinityTerm, other *Pod) bool {
	return selects(term.LabelSelector, other.Labels) && compares(owner, other, term.MatchLabelKeys, true) && compares(owner, other, term.MismatchLabelKeys, false)
}

// compares reports whether the other pod has the same value as the owner, or a different one, for each of these labels that the owner has.
func compares(owner, other *Pod, keys []string, same bool) bool {
	for _, key := range keys {
		own, labelled := owner.Labels[key]
		if value, found := other.Labels[key]; labelled && (found && value == own) != same {
			return false
		}
	}
	return true
}

func isEmpty(selector *metav1.LabelSelector) bool {
	return len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// selects matches labels without compiling the selector. The API server has validated it, and doing so again costs far more than the match.
func selects(selector *metav1.LabelSelector, labels map[string]string) bool {
	if selector == nil {
		return false
	}
	for key, want := range selector.MatchLabels {
		if value, found := labels[key]; !found || value != want {
			return false
		}
	}
	for _, e := range selector.MatchExpressions {
		value, found := labels[e.Key]
		if e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpNotIn {
			found = found && slices.Contains(e.Values, value)
		}
		if found != (e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists) {
			return false
		}
	}
	return true
}

// hostPorts lists the ports that a pod takes on its node for as long as it runs.
func hostPorts(pod *Pod) (ports []corev1.ContainerPort) {
	add := func(c *corev1.Container) {
		for _, port := range c.Ports {
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	for i := range pod.Spec.Containers {
		add(&pod.Spec.Containers[i])
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add(c)
		}
	}
	return ports
}

func portsClash(ours, theirs []corev1.ContainerPort) bool {
	const anyAddress = "0.0.0.0"
	for _, a := range ours {
		for _, b := range theirs {
			here, there := cmp.Or(a.HostIP, anyAddress), cmp.Or(b.HostIP, anyAddress)
			if a.HostPort == b.HostPort && cmp.Or(a.Protocol, corev1.ProtocolTCP) == cmp.Or(b.Protocol, corev1.ProtocolTCP) &&
				(here == there || here == anyAddress || there == anyAddress) {
				return true
			}
		}
	}
	return false
}
