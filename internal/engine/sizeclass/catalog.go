// Package sizeclass holds the rules of size classes, and the passes that make a pod satisfy them. It has no
// client and no clock: the webhooks, the fit of automatic sizing and `trimtab admit` all run this code.
package sizeclass

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
)

//go:embed shipped.yaml
var shippedYAML []byte

// Catalog holds classes by name. Nothing in this package changes one.
type Catalog map[string]*v1alpha1.SizeClass

// NewCatalog indexes a list of classes.
func NewCatalog(classes []v1alpha1.SizeClass) Catalog {
	catalog := make(Catalog, len(classes))
	for i := range classes {
		catalog[classes[i].Name] = &classes[i]
	}
	return catalog
}

// Shipped returns a new copy of the classes that the chart installs.
func Shipped() Catalog {
	var specs map[string]v1alpha1.SizeClassSpec
	utilruntime.Must(yaml.UnmarshalStrict(shippedYAML, &specs))
	catalog := make(Catalog, len(specs))
	for name, spec := range specs {
		class := &v1alpha1.SizeClass{Spec: spec}
		class.Name = name
		catalog[name] = class
	}
	return catalog
}

// Names lists the classes in order.
func (c Catalog) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Get returns a class that is fit for use, or the reason why there is none.
func (c Catalog) Get(name string) (*v1alpha1.SizeClass, reason.Reason) {
	class, found := c[name]
	if !found {
		return nil, reason.New(UnknownSizeClass, "unknown size class %q; the classes are %s", name, listOrNone(c.Names()))
	}
	if err := Validate(class); err != nil {
		return nil, reason.New(InvalidSizeClass, "size class %s is invalid: %v", name, err)
	}
	return class, reason.Reason{}
}

// ForPod returns the class of a pod with these labels in a namespace whose class is home.
// If the pod picks a class that it cannot have, it returns home and the refusal.
func (c Catalog) ForPod(home *v1alpha1.SizeClass, labels map[string]string) (*v1alpha1.SizeClass, reason.Reason) {
	name := labels[v1alpha1.LabelSizeClass]
	if name == "" || name == home.Name {
		return home, reason.Reason{}
	}
	picked, refusal := c.Get(name)
	switch {
	case picked == nil:
		return home, refusal
	case !slices.Contains(home.Spec.AllowedClasses, name):
		return home, reason.New(SizeClassNotAllowed, "the label %s picks size class %s, which the namespace's class %s does not allow; it allows %s",
			v1alpha1.LabelSizeClass, name, home.Name, listOrNone(home.Spec.AllowedClasses))
	default:
		return picked, reason.Reason{}
	}
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
