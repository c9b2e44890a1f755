package capacity

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// kind stands for the pods that the scheduler's rules cannot tell apart, so that the rules are read once for all of them.
type kind struct {
	example *Pod
	// zone is where a volume ties the pods, or is empty.
	zone string
	// countedBy lists the tallies, of any kind, in which these pods count.
	countedBy []*tally
	// repellers are the kinds whose anti-affinity is about this one.
	repellers []*kind
	fixed     bool
	hasNode   bool

	// The rest is set only for pods that may move.
	rules *company
	opens func(*corev1.Node) bool
	// asked and open remember the answers of opens, by the node's index.
	asked, open []bool
}

func (k *kind) allows(b *bin) bool {
	if !k.asked[b.index] {
		k.asked[b.index], k.open[b.index] = true, k.opens(b.Node.Node) && (k.zone == "" || k.zone == b.Zone())
	}
	return k.open[b.index] && k.rules.allows(b.Node)
}

// sortIntoKinds gives each item its kind. The zones are parallel to the items.
func sortIntoKinds(items []*item, zones []string, nodes []*Node) {
	labels, byKey := labelsInRules(items), map[string]*kind{}
	var kinds []*kind
	labelled := map[[2]string][]*kind{}
	for i, it := range items {
		key := kindKey(it, zones[i], labels)
		if byKey[key] == nil {
			k := &kind{example: it.Pod, zone: zones[i], fixed: it.fixed, hasNode: it.origin != nil}
			byKey[key], kinds = k, append(kinds, k)
			for name, value := range it.Labels {
				labelled[[2]string{name, value}] = append(labelled[[2]string{name, value}], k)
			}
		}
		it.kind = byKey[key]
	}
	// Thousands of kinds cannot each be compared with every other, so a selector's rarest label narrows the search.
	narrow := func(selector *metav1.LabelSelector) []*kind {
		fewest := kinds
		if selector != nil {
			for name, value := range selector.MatchLabels {
				if found := labelled[[2]string{name, value}]; len(found) < len(fewest) {
					fewest = found
				}
			}
		}
		return fewest
	}
	for _, k := range kinds {
		for _, term := range antiAffinity(k.example) {
			for _, other := range narrow(term.LabelSelector) {
				if repels(k.example, &term, other.example) && !slices.Contains(other.repellers, k) {
					other.repellers = append(other.repellers, k)
				}
			}
		}
	}
	for _, k := range kinds {
		if !k.fixed {
			k.readRules(nodes, narrow)
		}
	}
}

func (k *kind) readRules(nodes []*Node, narrow func(*metav1.LabelSelector) []*kind) {
	repellers := make([]*Pod, len(k.repellers))
	for i, other := range k.repellers {
		repellers[i] = other.example
	}
	k.rules, k.opens = newCompany(k.example, k.hasNode, nodes, slices.Values(repellers)), opensTo(k.example.Spec)
	k.asked, k.open = make([]bool, len(nodes)), make([]bool, len(nodes))
	for _, t := range k.rules.tallies() {
		others := k.repellers
		if !t.mutual {
			others = narrow(t.among)
		}
		for _, other := range others {
			if t.counts(other.example) {
				other.countedBy = append(other.countedBy, t)
			}
		}
	}
}

// labelsInRules lists the pod labels that any rule reads. Others, such as a StatefulSet's ordinal, do not make a kind.
func labelsInRules(items []*item) map[string]bool {
	read := map[string]bool{}
	add := func(selector *metav1.LabelSelector, lists ...[]string) {
		for _, key := range slices.Concat(lists...) {
			read[key] = true
		}
		if selector == nil {
			return
		}
		for key := range selector.MatchLabels {
			read[key] = true
		}
		for _, e := range selector.MatchExpressions {
			read[e.Key] = true
		}
	}
	for _, it := range items {
		for _, term := range slices.Concat(antiAffinity(it.Pod), podAffinity(it.Pod)) {
			add(term.LabelSelector, term.MatchLabelKeys, term.MismatchLabelKeys)
		}
		for _, constraint := range it.Spec.TopologySpreadConstraints {
			add(constraint.LabelSelector, constraint.MatchLabelKeys)
		}
	}
	return read
}

func kindKey(it *item, zone string, read map[string]bool) string {
	spec := it.Spec
	rules := corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations, TopologySpreadConstraints: spec.TopologySpreadConstraints}
	if it.fixed {
		// Only its effect on others matters. Each pod of a DaemonSet has a node affinity of its own.
		rules = corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: antiAffinity(it.Pod)}}}
	}
	rules.Containers = []corev1.Container{{Ports: hostPorts(it.Pod)}}
	labels := maps.Clone(it.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return !read[key] })
	encoded, _ := (&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: it.Namespace, Labels: labels}, Spec: rules}).Marshal() // These fields always encode.
	return fmt.Sprintf("%t %t %t %q %s", it.fixed, it.origin != nil, it.DeletionTimestamp == nil, zone, encoded)
}
