package observe

import (
	"cmp"
	"context"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/variant"
)

func templateVariant(template *corev1.PodTemplateSpec) string {
	return variant.Of(variant.Origin{Template: &template.Spec})
}

func isDaemon(pod *corev1.Pod) bool {
	owner, owned := controllerOf(pod)
	return owned && isKind(owner, appsv1.GroupName, "DaemonSet")
}

// nodeNameOf also knows the node of a DaemonSet's pod that has yet to be scheduled, which its controller writes into its affinity.
func nodeNameOf(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// runsSideBySide reports whether an owner may keep pods of an earlier template, and replace them from it, for as long as it likes.
// In an ordinary rolling update they are only outdated.
func runsSideBySide(owner client.Object) bool {
	switch o := owner.(type) {
	case *appsv1.Deployment:
		return o.Spec.Paused || deploymentProgress(o).expired
	case *appsv1.StatefulSet:
		rolling := o.Spec.UpdateStrategy.RollingUpdate
		return rolling != nil && ptr.Deref(rolling.Partition, 0) > 0
	case *unstructured.Unstructured:
		return true
	default:
		return false
	}
}

// earlierTemplate returns the template of a pod that a StatefulSet's partition holds back, or nil for any other pod.
// The earlier revisions are not read, so this is the present template with the sizes that the pod declared.
func earlierTemplate(owner client.Object, pod *corev1.Pod) *corev1.PodTemplateSpec {
	set, ok := owner.(*appsv1.StatefulSet)
	if !ok || !runsSideBySide(set) || pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision {
		return nil
	}
	template, declared := set.Spec.Template.DeepCopy(), DeclaredOf(pod.Annotations)
	for _, list := range [][]corev1.Container{template.Spec.Containers, template.Spec.InitContainers} {
		for i := range list {
			own := fit.Find(&pod.Spec, list[i].Name)
			if own == nil {
				continue
			}
			for _, r := range size.Resources {
				delete(list[i].Resources.Requests, r.Name())
				delete(list[i].Resources.Limits, r.Name())
			}
			size.FromRequirements(declared.of(own)).WriteTo(&list[i].Resources)
			list[i].Image = own.Image
		}
	}
	return template
}

// LikeSibling makes a pod that was built from its owner's template one of the same variant as a sibling.
func LikeSibling(next *corev1.Pod, owner client.Object, sibling *corev1.Pod) {
	if template := earlierTemplate(owner, sibling); template != nil {
		next.Spec.Containers, next.Spec.InitContainers = template.Spec.Containers, template.Spec.InitContainers
	}
	if node := nodeNameOf(sibling); node != "" && isDaemon(sibling) {
		onNode := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
		next.Spec.Affinity = new(ptr.Deref(next.Spec.Affinity, corev1.Affinity{}))
		next.Spec.Affinity.NodeAffinity = new(ptr.Deref(next.Spec.Affinity.NodeAffinity, corev1.NodeAffinity{}))
		next.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{onNode}}},
		}
	}
}

// source is the template of a variant, and the object that makes pods from it.
type source struct {
	name, description string
	object            client.Object
	template          *corev1.PodTemplateSpec
}

// sources finds out what a workload's pods are made from. It looks each controller's revision up once.
type sources struct {
	*Observer
	w     *Workload
	known map[revision]source
}

type revision struct {
	controller types.UID
	hash       string
}

func (sources) ofOwner(object client.Object, template *corev1.PodTemplateSpec) source {
	kind := reflect.TypeOf(object).Elem().Name() // Objects in the cache do not carry their kind.
	if custom, ok := object.(*unstructured.Unstructured); ok {
		kind = custom.GetKind()
	}
	return source{templateVariant(template), "the template of " + kind + " " + object.GetName(), object, template}
}

// of returns the zero source for a pod whose template is unknown.
func (s *sources) of(ctx context.Context, pod *corev1.Pod) source {
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return source{}
	}
	key := revision{controller.UID, pod.Labels[appsv1.StatefulSetRevisionLabel]}
	if _, known := s.known[key]; !known {
		if s.known == nil {
			s.known = map[revision]source{}
		}
		s.known[key] = s.lookUp(ctx, pod)
	}
	return s.known[key]
}

func (s *sources) lookUp(ctx context.Context, pod *corev1.Pod) source {
	// The cache fails for no other reason than a missing object.
	owner := s.w.Object
	if s.w.Ref.Kind == v1alpha1.KindGroup {
		ref, _ := s.ownerOf(ctx, pod)
		owner, _, _ = s.find(ctx, pod.Namespace, ref, cachedOnly)
	}
	if TemplateOf(owner) == nil {
		return source{}
	}
	present := s.ofOwner(owner, TemplateOf(owner))
	earlier := present
	if template := earlierTemplate(owner, pod); template != nil {
		earlier = s.ofOwner(owner, template)
		earlier.description = "the earlier template of StatefulSet " + owner.GetName()
	} else if set, ok := s.controller(ctx, pod).(*appsv1.ReplicaSet); ok && runsSideBySide(owner) && metav1.IsControlledBy(set, owner) {
		earlier = s.ofOwner(set, &set.Spec.Template)
	}
	if earlier.name == present.name || len(earlier.template.Spec.Containers) == 0 { // The cache drops the template of a ReplicaSet that is over.
		return present
	}
	return earlier
}

// controller returns a pod's own controller from the cache, or nil.
func (o *Observer) controller(ctx context.Context, pod *corev1.Pod) client.Object {
	ref, owned := controllerOf(pod)
	if !owned {
		return nil
	}
	object, _, _ := o.find(ctx, pod.Namespace, ref, cachedOnly)
	return object
}

// VariantOf names the variant of any pod, from the cache alone. It returns "" for a DaemonSet's pod on an unknown node.
func (o *Observer) VariantOf(ctx context.Context, pod *corev1.Pod) string {
	return variant.Of(o.originOf(ctx, pod, isDaemon(pod)))
}

func (o *Observer) originOf(ctx context.Context, pod *corev1.Pod, byNode bool) variant.Origin {
	if byNode {
		return variant.Origin{Daemon: true, Node: o.nodes.Named(nodeNameOf(pod)).Allocatable}
	}
	controller := o.controller(ctx, pod)
	template := cmp.Or(earlierTemplate(controller, pod), TemplateOf(controller))
	if template == nil || len(template.Spec.Containers) == 0 {
		template = TemplateOf(pod) // This is second best: a LimitRange or another webhook may have changed its sizes.
	}
	return variant.Origin{Template: &template.Spec}
}

// forArrival returns the Sizing as the variant of a pod that is being created sees it, and the size of its node if that is known.
func (o *Observer) forArrival(ctx context.Context, pod *corev1.Pod, sizing *v1alpha1.Sizing, trial bool) (_ *v1alpha1.Sizing, node size.Amounts) {
	if isDaemon(pod) {
		node = o.nodes.Named(nodeNameOf(pod)).Allocatable
	}
	if sizing == nil || len(sizing.Status.Variants) == 0 {
		return sizing, node
	}
	byNode := variant.ByNode(sizing.Status.Variants[0].Name)
	name := variant.Of(o.originOf(ctx, pod, byNode))
	// A trial brings its sizes, and needs the status only to know who controls them. A DaemonSet's own pods always name their node.
	if (trial && !status.Lists(sizing, name)) || (byNode && nodeNameOf(pod) == "") {
		return sizing, node
	}
	return status.For(sizing, name), node
}
