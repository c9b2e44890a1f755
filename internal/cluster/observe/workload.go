package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
)

// Workload is a workload as the cache has it.
type Workload struct {
	Namespace string
	Ref       v1alpha1.WorkloadReference
	// Object is the workload; for a group, that of its newest pod, and for a series its newest Job. It is nil if its kind cannot be read.
	Object client.Object
	// Template is nil where the workload has none, and its pods must speak for it.
	Template *corev1.PodTemplateSpec
	// Pods is oldest first, and has those being deleted too.
	Pods []*corev1.Pod
	// children are the objects between the workload and its pods.
	children []client.Object
	// replicas is set where Pods are only those of one variant.
	replicas *int
}

// Find returns a workload, or nil if there is no such thing or it is only a part of another workload.
func (o *Observer) Find(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference) (*Workload, error) {
	w := &Workload{Namespace: namespace, Ref: ref}
	if err := o.gather(ctx, w, ref, 0); err != nil {
		return nil, err
	}
	w.sortPods()
	if isKind(ref, v1alpha1.GroupVersion.Group, v1alpha1.KindGroup) {
		return o.describeGroup(ctx, w)
	}
	if ref.IsJobSeries() {
		if len(w.children) == 0 {
			return nil, nil
		}
		w.Object = w.children[len(w.children)-1]
		w.Template = TemplateOf(w.Object)
		return w, nil
	}
	object, known, err := o.find(ctx, namespace, ref, watchNewKinds)
	if err != nil || (object == nil && (known || len(w.Pods) == 0)) {
		return nil, err
	}
	if object == nil {
		return w, nil
	}
	owner, err := o.WorkloadOf(ctx, object)
	if errors.Is(err, ErrOwnerNotCached) || (err == nil && owner.String() != ref.String()) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	w.Object = object
	if pod, ok := object.(*corev1.Pod); ok {
		w.Pods = []*corev1.Pod{pod}
	} else {
		w.Template = TemplateOf(object)
	}
	if w.Template == nil && len(w.Pods) == 0 {
		return nil, nil
	}
	return w, nil
}

func (w *Workload) sortPods() { slices.SortFunc(w.Pods, byAge) }

func byAge[T client.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

func (o *Observer) describeGroup(ctx context.Context, w *Workload) (*Workload, error) {
	if len(w.Pods) == 0 {
		return nil, nil
	}
	owner, err := o.ownerOf(ctx, w.Newest())
	if err == nil && !isKind(owner, "", "Pod") {
		w.Object, _, err = o.find(ctx, w.Namespace, owner, watchNewKinds)
		w.Template = TemplateOf(w.Object)
	}
	if errors.Is(err, ErrOwnerNotCached) {
		err = nil
	}
	return w, err
}

// gather adds the pods below parent.
func (o *Observer) gather(ctx context.Context, w *Workload, parent v1alpha1.WorkloadReference, depth int) error {
	w.Pods = cache.AppendReferring(w.Pods, o.pods, w.Namespace, parent)
	if depth == maxOwnerDepth {
		return nil
	}
	children, err := o.childrenOf(ctx, w.Namespace, parent)
	if err != nil {
		return err
	}
	for _, child := range children {
		kind, err := o.live.GroupVersionKindFor(child)
		if err != nil {
			return err
		}
		w.children = append(w.children, child)
		if err := o.gather(ctx, w, reference(kind.GroupVersion().String(), kind.Kind, child.GetName()), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// childrenOf returns the objects below parent whose pods are its pods.
func (o *Observer) childrenOf(ctx context.Context, namespace string, parent v1alpha1.WorkloadReference) ([]client.Object, error) {
	switch {
	case isKind(parent, appsv1.GroupName, "Deployment"):
		return cache.AppendReferring[client.Object](nil, o.replicaSets, namespace, parent), nil
	case parent.IsJobSeries():
		return o.jobsOf(ctx, namespace, parent), nil
	case isKind(parent, batchv1.GroupName, "CronJob"):
		return cache.AppendReferring[client.Object](nil, o.jobs, namespace, parent), nil
	case IsBuiltIn(parent):
		return nil, nil
	}
	object, _, err := o.find(ctx, namespace, parent, cachedOnly)
	if err != nil || !hasTemplate(parent, object) {
		return nil, err
	}
	var children []client.Object
	for _, kind := range []cache.Index{o.replicaSets, o.deployments, o.statefulSets, o.daemonSets, o.jobs} {
		children = cache.AppendReferring(children, kind, namespace, parent)
	}
	for _, kind := range o.custom.Kinds() {
		objects, err := cache.List(ctx, o.reader, cache.NewUnstructured(kind), namespace)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if owner, owned := controllerOf(object); owned && owner.String() == parent.String() {
				children = append(children, object)
			}
		}
	}
	return children, nil
}

// TemplateOf returns an object's pod template, or nil. A pod is its own.
func TemplateOf(object client.Object) *corev1.PodTemplateSpec {
	switch o := object.(type) {
	case *corev1.Pod:
		return &corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.ReplicaSet:
		return &o.Spec.Template
	case *appsv1.StatefulSet:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	case *batchv1.Job:
		return &o.Spec.Template
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template
	case *corev1.ReplicationController:
		return o.Spec.Template
	case *unstructured.Unstructured:
		return cache.CustomTemplate(o)
	default:
		return nil
	}
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Newest returns the newest pod, or nil.
func (w *Workload) Newest() *corev1.Pod {
	if len(w.Pods) == 0 {
		return nil
	}
	return w.Pods[len(w.Pods)-1]
}

// Example is the best picture of a new pod: the template, else the newest pod.
func (w *Workload) Example() *corev1.PodTemplateSpec {
	if w.Template != nil {
		return w.Template
	}
	return TemplateOf(w.Newest())
}

// ContainerNames lists the containers that can be sized, injected ones included.
func (w *Workload) ContainerNames() []string {
	containers := sizable(&w.Example().Spec)
	if pod := w.Newest(); pod != nil {
		containers = append(containers, sizable(&pod.Spec)...)
	}
	var names []string
	for _, c := range containers {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// LivePods counts the pods that have not finished and are not being deleted.
func (w *Workload) LivePods() int {
	live := 0
	for _, pod := range w.Pods {
		if pod.DeletionTimestamp == nil && !isFinished(pod) {
			live++
		}
	}
	return live
}

// isBatch reports whether the workload's pods run to completion.
func (w *Workload) isBatch() bool {
	policy := w.Example().Spec.RestartPolicy
	return policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
}

func (w *Workload) isStateful() bool {
	isSet := func(object client.Object) bool { _, ok := object.(*appsv1.StatefulSet); return ok }
	return isSet(w.Object) || slices.ContainsFunc(w.children, isSet)
}

// Replicas is the desired number of pods, or the live number where the workload states none.
func (w *Workload) Replicas() int {
	if w.replicas != nil {
		return *w.replicas
	}
	if replicas, stated := w.statedReplicas(); stated {
		return replicas
	}
	return w.LivePods()
}

func (w *Workload) statedReplicas() (int, bool) {
	if w.Ref.Kind == v1alpha1.KindGroup {
		return 0, false
	}
	switch o := w.Object.(type) {
	case *appsv1.Deployment:
		return int(ptr.Deref(o.Spec.Replicas, 1)), true
	case *appsv1.ReplicaSet:
		return int(ptr.Deref(o.Spec.Replicas, 1)), true
	case *appsv1.StatefulSet:
		return int(ptr.Deref(o.Spec.Replicas, 1)), true
	case *corev1.ReplicationController:
		return int(ptr.Deref(o.Spec.Replicas, 1)), true
	case *appsv1.DaemonSet:
		return int(o.Status.DesiredNumberScheduled), true
	case *unstructured.Unstructured:
		if replicas, found, _ := unstructured.NestedInt64(o.Object, "spec", "replicas"); found {
			return int(replicas), true
		}
	}
	return 0, false
}

// maker names the custom resource behind the workload, or returns "".
func (w *Workload) maker() string {
	ref := w.Ref
	if w.Object != nil {
		if parent, owned := controllerOf(w.Object); owned {
			ref = parent
		}
	}
	if IsBuiltIn(ref) || ref.Kind == v1alpha1.KindGroup || ref.Kind == argoRolloutKind {
		return ""
	}
	return "The operator of " + ref.String()
}
