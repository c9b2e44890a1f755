package observe

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/hpa"
)

// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch

func scaleTargetOf(object client.Object) (v1alpha1.WorkloadReference, bool) {
	if a, ok := object.(*hpa.Autoscaler); ok {
		return hpa.Workload(a), true
	}
	return v1alpha1.WorkloadReference{}, false
}

// AutoscalersOf returns the autoscalers that set the number of a workload's pods, Trimtab's own last.
func (o *Observer) AutoscalersOf(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference) ([]*hpa.Autoscaler, error) {
	if some, err := cache.List(ctx, o.reader, &hpa.Autoscaler{}, namespace); err != nil || len(some) == 0 {
		return nil, err
	}
	w, err := o.Find(ctx, namespace, ref)
	if err != nil {
		return nil, err
	}
	if w == nil {
		w = &Workload{Namespace: namespace, Ref: ref}
	}
	return o.autoscalers(ctx, w), nil
}

func (o *Observer) autoscalers(ctx context.Context, w *Workload) []*hpa.Autoscaler {
	var found []*hpa.Autoscaler
	for _, target := range o.scaleTargets(ctx, w) {
		found = cache.AppendReferring(found, o.horizontals, w.Namespace, target)
	}
	hpa.Sort(found)
	return found
}

// scaleTargets lists the workload and every owner of its pods: an autoscaler may be on
// one member of a group, or on the custom resource from which an operator makes the workload.
func (o *Observer) scaleTargets(ctx context.Context, w *Workload) []v1alpha1.WorkloadReference {
	targets := []v1alpha1.WorkloadReference{w.Ref}
	climb := func(object client.Object) {
		for object != nil {
			parent, owned := controllerOf(object)
			if !owned || slices.ContainsFunc(targets, parent.Is) {
				return
			}
			targets = append(targets, parent)
			object, _, _ = o.find(ctx, w.Namespace, parent, cachedOnly)
		}
	}
	for _, pod := range w.Pods {
		climb(pod)
	}
	climb(w.Object)
	return targets
}

// describeAutoscalers needs the snapshot's Replicas.
func (o *Observer) describeAutoscalers(ctx context.Context, v *View) {
	found := o.autoscalers(ctx, v.Workload)
	s, settings := &v.Snapshot, v.Sizing.Spec.Autoscale
	enabled := settings != nil && settings.Enabled
	if len(found) == 0 && enabled && !refusedAutoscaler(v.Sizing) {
		// It is about to be made, and must find the requests that its owner chose the targets for.
		s.Autoscaler.Add(v.Sizing.Name, new(hpa.Spec(v.Workload.Ref, settings)))
	}
	indirect, spare := false, 0
	for _, a := range found {
		s.Autoscaler.Add(a.Name, &a.Spec)
		s.Autoscaler.Foreign = s.Autoscaler.Foreign || !hpa.IsManaged(a)
		indirect = indirect || !hpa.Workload(a).Is(v.Workload.Ref)
		spare += int(max(max(a.Status.DesiredReplicas, a.Status.CurrentReplicas)-hpa.MinReplicas(&a.Spec), 0))
	}
	if indirect {
		// Such an autoscaler's count is not the workload's, so only its distance from its minimum carries over.
		s.Autoscaler.MinReplicas = max(s.Replicas-spare, 0)
	}
	if len(found) == 1 && enabled && hpa.IsJoint(found[0]) {
		s.Autoscaler.Joint, s.Autoscaler.LeavingJoint = settings.Joint, !settings.Joint
	}
}

func refusedAutoscaler(sizing *v1alpha1.Sizing) bool {
	condition := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
	return condition != nil && condition.Status == metav1.ConditionFalse && condition.ObservedGeneration == sizing.Generation
}
