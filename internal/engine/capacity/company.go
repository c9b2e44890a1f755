package capacity

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// tally counts certain pods in each domain of a topology: in each zone, say, or on each node.
type tally struct {
	// key is the node label whose values are the domains. If it is empty, each node is a domain.
	key    string
	counts func(*Pod) bool
	// among, if set, selects every pod that counts, and perhaps more. It spares a search through all pods.
	among *metav1.LabelSelector
	// mutual is true if the pods that count are those whose anti-affinity is about this one.
	mutual bool
	// covers is nil if pods count on every node.
	covers   func(*Node) bool
	byDomain map[string]int
	// domainsWith[n] is the number of domains with more than n pods. It gives the emptiest domain's count without a search.
	domainsWith []int
}

func (t *tally) domain(n *Node) (string, bool) {
	if t.key == "" {
		return n.Name, true
	}
	value, found := n.Labels[t.key]
	return value, found
}

// add notes that a pod which counts has come to a node (1), or has left it (-1).
func (t *tally) add(n *Node, change int) {
	domain, found := t.domain(n)
	if !found || t.covers != nil && !t.covers(n) {
		return
	}
	if t.byDomain == nil {
		t.byDomain = map[string]int{}
	}
	before := t.byDomain[domain]
	t.byDomain[domain] = before + change
	level := min(before, before+change)
	if level == len(t.domainsWith) {
		t.domainsWith = append(t.domainsWith, 0)
	}
	t.domainsWith[level] += change
}

func (t *tally) isZero() bool { return len(t.domainsWith) == 0 || t.domainsWith[0] == 0 }

// spread is a topology spread constraint that the scheduler enforces.
type spread struct {
	*tally
	domains, minDomains int
	// lead is by how many pods a domain may be ahead of the emptiest one before this pod comes.
	lead int
}

func (s *spread) allows(n *Node) bool {
	domain, found := s.domain(n)
	least := 0
	for s.domains >= s.minDomains && least < len(s.domainsWith) && s.domainsWith[least] == s.domains {
		least++
	}
	return found && s.byDomain[domain]-least <= s.lead
}

// company holds the scheduler's hard rules on which pods one pod may run beside. Its tallies start empty.
type company struct {
	apart, together []*tally
	// founds is true if the pod matches its own affinity, so that it may be the first of its group. The successor of an evicted
	// pod may not: the scheduler counts the old pod while it stops, and tries again only about 5 minutes after it has gone.
	founds  bool
	spreads []spread
	// own is true if the pod has rules itself. Otherwise only pods with anti-affinity count.
	own bool
}

// newCompany reads a pod's rules, and those that the pods with anti-affinity have against it.
func newCompany(pod *Pod, hasNode bool, nodes []*Node, repellers iter.Seq[*Pod]) *company {
	c := &company{}
	if ports := hostPorts(pod); len(ports) > 0 {
		c.apart = append(c.apart, &tally{counts: func(other *Pod) bool { return portsClash(ports, hostPorts(other)) }})
	}
	for _, term := range antiAffinity(pod) {
		c.apart = append(c.apart, &tally{key: term.TopologyKey, among: term.LabelSelector, counts: func(other *Pod) bool { return repels(pod, &term, other) }})
	}
	wanted := podAffinity(pod)
	matchesAll := func(other *Pod) bool {
		return !slices.ContainsFunc(wanted, func(term corev1.PodAffinityTerm) bool { return !attracts(pod, &term, other) })
	}
	for i := range wanted {
		c.together = append(c.together, &tally{key: wanted[i].TopologyKey, among: wanted[i].LabelSelector, counts: matchesAll})
	}
	c.founds, c.spreads = !hasNode && matchesAll(pod), spreadsOf(pod, nodes)
	c.own = len(c.apart)+len(c.together)+len(c.spreads) > 0

	var keys []string
	for other := range repellers {
		terms := antiAffinity(other)
		for i := range terms {
			if repels(other, &terms[i], pod) && !slices.Contains(keys, terms[i].TopologyKey) {
				keys = append(keys, terms[i].TopologyKey)
			}
		}
	}
	for _, key := range keys {
		c.apart = append(c.apart, &tally{key: key, mutual: true, counts: func(other *Pod) bool {
			return slices.ContainsFunc(antiAffinity(other), func(term corev1.PodAffinityTerm) bool { return term.TopologyKey == key && repels(other, &term, pod) })
		}})
	}
	return c
}

func spreadsOf(pod *Pod, nodes []*Node) (spreads []spread) {
	hard := slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.DoNotSchedule
	})
	for _, constraint := range hard {
		matches := func(other *Pod) bool {
			return selects(constraint.LabelSelector, other.Labels) && compares(pod, other, constraint.MatchLabelKeys, true)
		}
		s := spread{minDomains: int(ptr.Deref(constraint.MinDomains, 1)), lead: int(constraint.MaxSkew)}
		s.tally = &tally{key: constraint.TopologyKey, among: constraint.LabelSelector, covers: spreadsOver(pod, &constraint, hard), counts: func(other *Pod) bool {
			// The scheduler counts no pod for an empty selector.
			return other.Namespace == pod.Namespace && other.DeletionTimestamp == nil && matches(other) &&
				(!isEmpty(constraint.LabelSelector) || len(constraint.MatchLabelKeys) > 0)
		}}
		if matches(pod) {
			s.lead--
		}
		domains := map[string]bool{}
		for _, n := range nodes {
			if domain := n.Labels[s.key]; !domains[domain] && s.covers(n) {
				domains[domain] = true
			}
		}
		s.domains = len(domains)
		spreads = append(spreads, s)
	}
	return spreads
}

// spreadsOver returns a test of whether a node takes part in a constraint. By default even a cordoned one does.
func spreadsOver(pod *Pod, constraint *corev1.TopologySpreadConstraint, all []corev1.TopologySpreadConstraint) func(*Node) bool {
	selected := selectedBy(pod.Spec)
	anyLabels := ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyIgnore
	anyTaints := ptr.Deref(constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyIgnore
	return func(n *Node) bool {
		for i := range all {
			if _, found := n.Labels[all[i].TopologyKey]; !found {
				return false
			}
		}
		return (anyLabels || selected(n.Node)) && (anyTaints || tolerates(pod.Spec, n.Node, isHard))
	}
}

func (c *company) tallies() []*tally {
	all := slices.Concat(c.apart, c.together)
	for _, s := range c.spreads {
		all = append(all, s.tally)
	}
	return all
}

func (c *company) allows(n *Node) bool {
	for _, t := range c.apart {
		if domain, found := t.domain(n); found && t.byDomain[domain] > 0 {
			return false
		}
	}
	first := c.founds && !slices.ContainsFunc(c.together, func(t *tally) bool { return !t.isZero() })
	for _, t := range c.together {
		if domain, found := t.domain(n); !found || t.byDomain[domain] == 0 && !first {
			return false
		}
	}
	for i := range c.spreads {
		if !c.spreads[i].allows(n) {
			return false
		}
	}
	return true
}
