package policy

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Set is the cluster's policies, in order of precedence.
type Set struct {
	valid []*Policy
	// meant also has the invalid policies of which it is clear what they select.
	meant     []*Policy
	invalid   map[string]error
	protected []string
}

// NewSet compiles the policies. An invalid one is set aside and stops no other.
// Neither kube-system nor ownNamespace is ever selected.
func NewSet(objects []v1alpha1.SizingPolicy, ownNamespace string) *Set {
	set := &Set{invalid: map[string]error{}, protected: []string{"kube-system", ownNamespace}}
	for i := range objects {
		p, err := Compile(&objects[i])
		if err != nil {
			set.invalid[objects[i].Name] = err
			p, err = compileSelection(&objects[i])
		}
		if err == nil {
			set.meant = append(set.meant, p)
		}
	}
	slices.SortFunc(set.meant, func(a, b *Policy) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.Name, b.Name))
	})
	set.valid = slices.DeleteFunc(slices.Clone(set.meant), func(p *Policy) bool { return set.invalid[p.Name] != nil })
	return set
}

// Select returns the rules for pods with these labels in a namespace, or nil if no policy matches.
func (s *Set) Select(namespace string, namespaceLabels, podLabels map[string]string) *Rules {
	return s.first(s.valid, namespace, namespaceLabels, podLabels)
}

// Meant names the policy that Select would give if the invalid ones were corrected, or returns "".
func (s *Set) Meant(namespace string, namespaceLabels, podLabels map[string]string) string {
	if rules := s.first(s.meant, namespace, namespaceLabels, podLabels); rules != nil {
		return rules.Name
	}
	return ""
}

func (s *Set) first(policies []*Policy, namespace string, namespaceLabels, podLabels map[string]string) *Rules {
	if s.Protects(namespace) {
		return nil
	}
	for _, p := range policies {
		if p.selects(namespace, namespaceLabels) && p.pods.Matches(labels.Set(podLabels)) {
			return p.Rules
		}
	}
	return nil
}

// Protects reports whether a namespace is one that Trimtab never touches.
func (s *Set) Protects(namespace string) bool { return slices.Contains(s.protected, namespace) }

// Named returns the rules of a valid policy, or nil.
func (s *Set) Named(name string) *Rules {
	for _, p := range s.valid {
		if p.Name == name {
			return p.Rules
		}
	}
	return nil
}

// Invalid returns why the named policy was set aside, or nil.
func (s *Set) Invalid(name string) error { return s.invalid[name] }

func (p *Policy) selects(namespace string, namespaceLabels map[string]string) bool {
	matches := func(m matcher) bool { return m(namespace) }
	return (len(p.include) == 0 || slices.ContainsFunc(p.include, matches)) &&
		!slices.ContainsFunc(p.exclude, matches) &&
		p.namespaces.Matches(labels.Set(namespaceLabels))
}
