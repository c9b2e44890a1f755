package simnode

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// podGroups holds pods by a group's name and then by namespace/name.
type podGroups map[string]map[string]*pod

func (g podGroups) add(group, key string, p *pod) {
	if g[group] == nil {
		g[group] = map[string]*pod{}
	}
	g[group][key] = p
}

func (g podGroups) remove(group, key string) {
	if delete(g[group], key); len(g[group]) == 0 {
		delete(g, group)
	}
}

func (s *Simulator) keep(key string, p *pod) {
	s.forget(key)
	s.pods[key] = p
	s.byNamespace.add(p.object.Namespace, key, p)
	s.byNode.add(p.object.Spec.NodeName, key, p)
}

func (s *Simulator) forget(key string) {
	if p := s.pods[key]; p != nil {
		delete(s.pods, key)
		s.byNamespace.remove(p.object.Namespace, key)
		s.byNode.remove(p.object.Spec.NodeName, key)
	}
}

func (s *Simulator) podsIn(namespace string) map[string]*pod {
	if namespace == metav1.NamespaceAll {
		return s.pods
	}
	return s.byNamespace[namespace]
}
