package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// byVariant narrows a case to each variant that it may be about. A workload with one variant gives the case as it is.
func (c *Case) byVariant() []*Case {
	if c.Sizing == nil || len(c.Sizing.Status.Variants) < 2 {
		return []*Case{c}
	}
	var all []*Case
	for _, v := range c.Sizing.Status.Variants {
		own := *c
		own.variant = v
		own.Journal = slices.DeleteFunc(slices.Clone(c.Journal), func(e v1alpha1.JournalEntry) bool {
			return e.Variant != "" && e.Variant != v.Name && (e.Pod == "" || e.Pod != c.PodName)
		})
		all = append(all, &own)
	}
	if c.Pod == nil {
		return all
	}
	// A pod does not name its variant. Its node, its declared size and its present size each narrow the choice.
	for _, fits := range []func(*Case) bool{(*Case).fitsNode, (*Case).fitsTemplate, (*Case).fitsSize} {
		if fitting := slices.DeleteFunc(slices.Clone(all), func(own *Case) bool { return !fits(own) }); len(fitting) > 0 {
			all = fitting
		}
	}
	return all
}

// containers lists the Sizing's entries for the case's variant.
func (c *Case) containers() []v1alpha1.ContainerStatus {
	if c.Sizing == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(c.Sizing.Status.Containers, c.Sizing.Status.InitContainers), func(entry v1alpha1.ContainerStatus) bool {
		return status.VariantOf(c.Sizing, &entry).Name != c.variant.Name
	})
}

func (c *Case) fitsNode() bool {
	return c.variant.Name == variant.Of(variant.Origin{Daemon: true, Node: c.Node})
}

func (c *Case) fitsTemplate() bool {
	recorded := observe.DeclaredOf(c.Pod.Annotations)
	return c.everyValue(func(container *corev1.Container, r size.Resource, entry *v1alpha1.ResourceStatus) bool {
		return declaredOf(recorded, container)[r] == declaredIn(r, entry)
	})
}

func (c *Case) fitsSize() bool {
	return c.everyValue(func(container *corev1.Container, r size.Resource, entry *v1alpha1.ResourceStatus) bool {
		v := value{container: container.Name, r: r, had: size.Effective(container.Resources)[r]}
		return c.inForce(&v) || v.had == r.FromValues(entry.InForce)
	})
}

// everyValue passes over the containers for which the variant has no entry, unless it has none for any.
func (c *Case) everyValue(holds func(*corev1.Container, size.Resource, *v1alpha1.ResourceStatus) bool) (all bool) {
	for _, container := range c.podContainers() {
		for _, r := range size.Resources {
			if entry := c.status(container.Name, r); entry != nil {
				if all = holds(&container, r, entry); !all {
					return false
				}
			}
		}
	}
	return all
}

func (c *Case) describeVariant() string { return cmp.Or(c.variant.Description, c.variant.Name) }
