package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=sizeclasses,verbs=get;list;watch

// SizeClasses returns the shared copies of the classes, by name.
func (o *Observer) SizeClasses(ctx context.Context) (sizeclass.Catalog, error) {
	classes, err := cache.List(ctx, o.reader, &v1alpha1.SizeClass{}, "")
	if err != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("listing size classes: %w", err)
	}
	return sizeclass.NewCatalog(values(classes)), nil
}

// Admission returns what decides how a namespace's pods are admitted. It is nil if the namespace
// names no size class, and nil with a reason if it names one that is unknown or invalid.
func (o *Observer) Admission(ctx context.Context, name string) (*sizeclass.Namespace, reason.Reason, error) {
	namespace, err := cache.Get(ctx, o.reader, namespaceKind, "", name)
	if err != nil {
		return nil, reason.Reason{}, fmt.Errorf("reading namespace %s: %w", name, err)
	}
	className := cmp.Or(namespace, namespaceKind).Labels[v1alpha1.LabelSizeClass]
	if className == "" || name == metav1.NamespaceSystem || name == o.ownNamespace {
		return nil, reason.Reason{}, nil
	}
	classes, err := o.SizeClasses(ctx)
	if err != nil {
		return nil, reason.Reason{}, err
	}
	class, problem := classes.Get(className)
	if class == nil {
		return nil, problem, nil
	}
	settings, err := o.settings(ctx)
	if err != nil {
		return nil, reason.Reason{}, err
	}
	ranges, err := o.limitRanges(ctx, name)
	return &sizeclass.Namespace{Class: class, Classes: classes, Ratios: ratio.FromSettings(settings), LimitRanges: ranges}, reason.Reason{}, err
}

// classRules returns what a pod's size class asks of it, or nil if it has none.
func (o *Observer) classRules(ctx context.Context, namespace string, pod *corev1.PodTemplateSpec) (*sizeclass.Rules, error) {
	admission, _, err := o.Admission(ctx, namespace)
	if admission == nil {
		return nil, err
	}
	return admission.RulesFor(&corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}), nil
}

// NextPod is a copy of the workload's next pod as it will reach admission: the template, with the
// containers that other webhooks gave the newest pod.
func (w *Workload) NextPod() *corev1.Pod {
	example := w.Example().DeepCopy()
	next := &corev1.Pod{ObjectMeta: example.ObjectMeta, Spec: example.Spec}
	if w.Ref.Kind == "DaemonSet" {
		next.OwnerReferences = []metav1.OwnerReference{{Kind: w.Ref.Kind, Controller: new(true)}}
	}
	pod := w.Newest()
	if pod == nil || (w.Template != nil && !w.isCurrent(pod) && !w.hasTemplateContainers(pod)) {
		return next
	}
	next.OwnerReferences = pod.OwnerReferences
	declared := DeclaredOf(pod.Annotations)
	for _, c := range sizable(&pod.Spec) {
		own := fit.Find(&next.Spec, c.Name)
		if own != nil && w.Template != nil {
			continue
		}
		if own == nil {
			list := &next.Spec.Containers
			if isInit(&pod.Spec, c) {
				list = &next.Spec.InitContainers
			}
			*list = append(*list, *c.DeepCopy())
			own = &(*list)[len(*list)-1]
		}
		size.FromRequirements(declared.of(c)).WriteTo(&own.Resources)
	}
	return next
}

// describeClass makes the sizes that a pod gets without sizing those that its size class gives it.
func (o *Observer) describeClass(ctx context.Context, v *View) error {
	admission, _, err := o.Admission(ctx, v.Workload.Namespace)
	if admission == nil {
		return err
	}
	s, next := &v.Snapshot, v.Workload.NextPod()
	s.Constraints.Class = admission.RulesFor(next)
	result := admission.Admit(admission.WithServerDefaults(next))
	if result.Pod == nil {
		if s.Problem.IsZero() {
			s.Problem = reason.New(result.Refusal.Code, "New pods are refused: %s.", result.Refusal)
		}
		return nil
	}
	for i := range s.Containers {
		if c := fit.Find(&result.Pod.Spec, s.Containers[i].Name); c != nil {
			s.Containers[i].Admitted = size.FromRequirements(c.Resources)
		}
	}
	// Init containers that other webhooks add are in the newest pod's shape alone.
	inits := fit.FromSpec(&result.Pod.Spec).Inits
	if pod := v.Workload.Newest(); pod != nil && len(s.Shape.Inits) > len(inits) {
		s.Shape.Inits = slices.Clone(s.Shape.Inits)
		markDerived(s.Shape.Inits, pod)
		return nil
	}
	s.Shape.Inits = inits
	markDerived(inits, result.Pod)
	return nil
}

// markDerived marks the requests that a class works out afresh for each pod. The inits are the pod's, in order.
func markDerived(inits []fit.Init, pod *corev1.Pod) {
	derived := sizeclass.DerivedRequests(pod)
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; !fit.IsSidecar(c) && len(inits) > 0 {
			inits[0].Derived, inits = derived[c.Name], inits[1:]
		}
	}
}
