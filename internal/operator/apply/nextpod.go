package apply

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// controllerLabels are those that Kubernetes' controllers add to the template's.
var controllerLabels = []string{
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel,
	"pod-template-generation", "rollouts-pod-template-hash", batchv1.JobNameLabel,
}

// nextPod builds a pod as the controller of owner would, from the whole template, which the cache does not have.
// sibling is one of its pods. Only where there is no template does it lend more than its owner and the controller's labels:
// a live pod holds much that admission would refuse in a new one. Either may be nil, but not both.
func (a Applier) nextPod(ctx context.Context, owner client.Object, sibling *corev1.Pod) (*corev1.Pod, error) {
	if _, isPod := owner.(*corev1.Pod); owner == nil || isPod {
		return a.likePod(ctx, sibling)
	}
	kind, err := a.Live.GroupVersionKindFor(owner)
	if err != nil {
		return nil, err
	}
	whole := observe.BuiltIn(v1alpha1.WorkloadReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind})
	if whole == nil {
		whole = cache.NewUnstructured(kind)
	}
	if err := a.Live.Get(ctx, client.ObjectKeyFromObject(owner), whole); err != nil {
		return nil, err
	}
	template := observe.TemplateOf(whole)
	if template == nil {
		return a.likePod(ctx, sibling)
	}
	next := newPod(whole.GetNamespace(), whole.GetName(), template, *metav1.NewControllerRef(whole, kind))
	if sibling != nil && metav1.GetControllerOfNoCopy(sibling) != nil {
		next = newPod(whole.GetNamespace(), whole.GetName(), template, sibling.OwnerReferences...)
		observe.LikeSibling(next, whole, sibling)
		for _, label := range controllerLabels {
			if value, ok := sibling.Labels[label]; ok {
				metav1.SetMetaDataLabel(&next.ObjectMeta, label, value)
			}
		}
	}
	if set, ok := whole.(*appsv1.StatefulSet); ok {
		addClaims(next, set)
	}
	return next, nil
}

func newPod(namespace, prefix string, template *corev1.PodTemplateSpec, owners ...metav1.OwnerReference) *corev1.Pod {
	next := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, GenerateName: prefix + "-", Labels: template.Labels, Annotations: template.Annotations, OwnerReferences: slices.Clone(owners),
	}}
	for i := range next.OwnerReferences {
		next.OwnerReferences[i].BlockOwnerDeletion = nil // Setting it takes rights over the owner.
	}
	return next
}

// addClaims gives a pod the volumes of a StatefulSet's first one, without which its mounts would be invalid.
func addClaims(pod *corev1.Pod, set *appsv1.StatefulSet) {
	for _, claim := range set.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + set.Name + "-0"}}
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
	}
}

// likePod takes from a live pod what the cluster and Trimtab have added to it, as far as that is known.
func (a Applier) likePod(ctx context.Context, cached *corev1.Pod) (*corev1.Pod, error) {
	if cached == nil {
		return nil, ErrPodGone
	}
	pod := named(cached)
	if err := a.Live.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
		return nil, err
	}
	next := newPod(pod.Namespace, pod.Name, observe.TemplateOf(pod), pod.OwnerReferences...)
	for name, declared := range observe.DeclaredOf(pod.Annotations) {
		if c := fit.Find(&next.Spec, name); c != nil {
			for _, r := range size.Resources {
				delete(c.Resources.Requests, r.Name())
				delete(c.Resources.Limits, r.Name())
			}
			c.Resources.Requests, c.Resources.Limits = merged(c.Resources.Requests, declared.Requests), merged(c.Resources.Limits, declared.Limits)
		}
	}
	for _, own := range []string{v1alpha1.AnnotationDeclared, v1alpha1.AnnotationResizedAt, v1alpha1.AnnotationResizeMark, v1alpha1.AnnotationRaisedAt, v1alpha1.AnnotationAddedLimits} {
		delete(next.Annotations, own)
	}
	next.Spec.NodeName, next.Spec.EphemeralContainers, next.Spec.Priority, next.Spec.PreemptionPolicy = "", nil, nil, nil
	return next, nil
}

func merged(a, b corev1.ResourceList) corev1.ResourceList {
	both := corev1.ResourceList{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// creatorOf returns the controller that would replace a pod, where that is one of Kubernetes' own, and else the workload.
func creatorOf(pod *corev1.Pod, workload client.Object) client.Object {
	if ref := metav1.GetControllerOfNoCopy(pod); ref != nil {
		if creator := observe.BuiltIn(v1alpha1.WorkloadReference{APIVersion: ref.APIVersion, Kind: ref.Kind}); creator != nil {
			creator.SetNamespace(pod.Namespace)
			creator.SetName(ref.Name)
			return creator
		}
	}
	return workload
}
