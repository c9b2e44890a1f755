package status

import (
	"cmp"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Of returns a container's entry in a Sizing's status, or nil.
func Of(sizing *v1alpha1.Sizing, container string) *v1alpha1.ContainerStatus {
	for _, list := range [][]v1alpha1.ContainerStatus{sizing.Status.Containers, sizing.Status.InitContainers} {
		for i := range list {
			if c := &list[i]; c.Name == container && c.Variant == v1alpha1.DefaultVariant {
				return c
			}
		}
	}
	return nil
}

// Published reads back what a status says of a container.
func Published(sizing *v1alpha1.Sizing, container string) decide.Published {
	entry := Of(sizing, container)
	if entry == nil {
		return decide.Published{}
	}
	p := decide.Published{Decided: true, Acting: sizing.Status.Mode != v1alpha1.ModeRecommend}
	for _, r := range size.Resources {
		stored := r.Status(entry)
		p.Declared[r], p.InForce[r], p.Owner[r] = r.FromValues(stored.Declared), r.FromValues(stored.InForce), r.FromValues(stored.Owner)
		p.OnlyWithRoom[r] = stored.OnlyWithRoom
		p.Admitted[r] = cmp.Or(r.FromValues(stored.Admitted), p.Declared[r].Defaulted())
		if p.AtCreation[r] = cmp.Or(r.FromValues(stored.AtCreation), p.InForce[r]); stored.AsDeclared {
			p.AtCreation[r] = p.Admitted[r]
		}
	}
	return p
}
