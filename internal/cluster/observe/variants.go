package observe

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// part is the pods of one variant, as a workload of their own.
type part struct {
	decide.Variant
	*Workload
	// node is the least that the nodes of a DaemonSet's variant can allocate.
	node size.Amounts
}

// Describe gathers everything that a decision on a workload needs. sizing may be nil.
// The view's snapshot is that of the default variant, and lists those of the others.
func (o *Observer) Describe(ctx context.Context, config *Config, rules *policy.Rules, w *Workload, sizing *v1alpha1.Sizing, now time.Time) (*View, error) {
	var whole *View
	var one [1]part
	parts := o.split(ctx, one[:0], w, sizing)
	for _, p := range parts {
		own := sizing
		if whole != nil {
			own = status.Only(sizing, p.Name)
		} else if p.Name != "" {
			own = status.For(sizing, p.Name)
		}
		v, err := o.describe(ctx, config, rules, p.Workload, own, now)
		if err != nil {
			return nil, err
		}
		s := &v.Snapshot
		s.Variant, s.Constraints.Node, s.Surges = p.Variant, cmp.Or(p.node, s.Constraints.Node), s.Surges && len(parts) == 1
		if whole == nil {
			whole = v
		} else {
			whole.Snapshot.Variants = append(whole.Snapshot.Variants, s)
		}
	}
	if parts[0].Workload != w {
		whole.parts = slices.Clone(parts)
	}
	whole.Workload = w
	return whole, nil
}

// WorkloadOf returns the workload with only the pods and the template of one variant.
func (v *View) WorkloadOf(name string) *Workload {
	if i := slices.IndexFunc(v.parts, func(p part) bool { return p.Name == name }); i >= 0 {
		return v.parts[i].Workload
	}
	return v.Workload
}

// split adds the workload's variants to an empty list, the default one first.
func (o *Observer) split(ctx context.Context, parts []part, w *Workload, sizing *v1alpha1.Sizing) []part {
	_, daemons := w.Object.(*appsv1.DaemonSet)
	group := w.Ref.Kind == v1alpha1.KindGroup
	switch {
	case daemons && (!group || !slices.ContainsFunc(w.Pods, func(pod *corev1.Pod) bool { return !isDaemon(pod) })):
		return append(parts, o.splitByNode(w, sizing)...)
	case w.Template == nil:
		return append(parts, part{Workload: w})
	case group || runsSideBySide(w.Object):
		return append(parts, o.splitByTemplate(ctx, w, sizing)...)
	default:
		return append(parts, part{Variant: decide.Variant{Name: templateVariant(w.Template)}, Workload: w})
	}
}

func (o *Observer) splitByNode(w *Workload, sizing *v1alpha1.Sizing) []part {
	var parts []part
	names := map[size.Amounts]string{}
	for _, pod := range w.Pods {
		node := o.nodes.Named(nodeNameOf(pod)).Allocatable
		name, named := names[node]
		if !named {
			name = variant.Of(variant.Origin{Daemon: true, Node: node})
			names[node] = name
		}
		if name == "" {
			continue // Its node is gone, or has yet to reach the cache. No size is known to be right for it.
		}
		i := slices.IndexFunc(parts, func(p part) bool { return p.Name == name })
		if i < 0 {
			i, parts = len(parts), append(parts, w.part(decide.Variant{Name: name, Description: variant.DescribeNode(node), Returns: true}, w.Object, w.Template))
		}
		parts[i].take(node, pod)
	}
	if len(parts) == 0 {
		whole := part{Variant: decide.Variant{Returns: true}, Workload: w}
		if sizing != nil && len(sizing.Status.Variants) > 0 {
			whole = w.part(whole.Variant, w.Object, w.Template)
		}
		return []part{whole}
	}
	placed := func(p part) (pods int) {
		for _, pod := range p.Pods {
			if pod.Spec.NodeName != "" {
				pods++
			}
		}
		return pods
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(placed(b), placed(a)), cmp.Compare(b.node[size.Memory], a.node[size.Memory]), cmp.Compare(a.Name, b.Name))
	})
	keepOrder(parts, sizing)
	if last := w.roomForVariants() - 1; len(parts) > last+1 {
		rest := w.part(decide.Variant{Name: variant.OtherNodes, Description: "nodes of all other sizes", Returns: true}, w.Object, w.Template)
		for _, p := range parts[last:] {
			rest.take(p.node, p.Pods...)
		}
		rest.sortPods()
		parts = append(parts[:last], rest)
	}
	w.shareReplicas(parts)
	return parts
}

func (o *Observer) splitByTemplate(ctx context.Context, w *Workload, sizing *v1alpha1.Sizing) []part {
	group := w.Ref.Kind == v1alpha1.KindGroup
	newPart := func(s source) part {
		return w.part(decide.Variant{Name: s.name, Description: s.description, Returns: group}, s.object, s.template)
	}
	sources := sources{Observer: o, w: w}
	present := sources.ofOwner(w.Object, w.Template)
	parts := []part{newPart(present)}
	// The newest pod of a variant speaks for it.
	for _, pod := range slices.Backward(w.Pods) {
		s := cmp.Or(sources.of(ctx, pod), present)
		i := slices.IndexFunc(parts, func(p part) bool { return p.Name == s.name })
		if i < 0 {
			i, parts = len(parts), append(parts, newPart(s))
		}
		parts[i].Pods = append(parts[i].Pods, pod)
	}
	if len(parts) == 1 {
		return []part{{Variant: parts[0].Variant, Workload: w}}
	}
	if group {
		parts = slices.DeleteFunc(parts, func(p part) bool { return len(p.Pods) == 0 })
		keepOrder(parts, sizing)
	} else {
		keepOrder(parts[1:], sizing)
	}
	// The pods for which there is no room count as outdated ones of the default variant.
	for room := w.roomForVariants(); len(parts) > room; parts = parts[:len(parts)-1] {
		parts[0].Pods = append(parts[0].Pods, parts[len(parts)-1].Pods...)
	}
	for _, p := range parts {
		p.sortPods()
	}
	w.shareReplicas(parts)
	return parts
}

// keepOrder puts the variants that the status lists first, so that the default one stays while it has pods.
func keepOrder(parts []part, sizing *v1alpha1.Sizing) {
	if sizing == nil {
		return
	}
	place := func(p part) int {
		if i := slices.IndexFunc(sizing.Status.Variants, func(v v1alpha1.VariantStatus) bool { return v.Name == p.Name }); i >= 0 {
			return i
		}
		return variant.Most
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(place(a), place(b)) })
}

func (w *Workload) roomForVariants() int { return variant.Room(len(w.ContainerNames())) }

// part starts a variant with no pods.
func (w *Workload) part(v decide.Variant, object client.Object, template *corev1.PodTemplateSpec) part {
	return part{Variant: v, Workload: &Workload{Namespace: w.Namespace, Ref: w.Ref, Object: object, Template: template, children: w.children}}
}

// take adds pods that run on nodes of a size.
func (p *part) take(node size.Amounts, pods ...*corev1.Pod) {
	p.Pods = append(p.Pods, pods...)
	for r, amount := range node {
		p.node[r] = min(cmp.Or(p.node[r], amount), amount)
	}
}

// shareReplicas gives each variant its live pods. Nothing says whose the missing ones are, so they count for all.
func (w *Workload) shareReplicas(parts []part) {
	missing := w.Replicas()
	for _, p := range parts {
		missing -= p.LivePods()
	}
	for _, p := range parts {
		if len(parts) > 1 {
			p.replicas = new(p.LivePods() + max(missing, 0))
		}
	}
}
