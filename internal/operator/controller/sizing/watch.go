package sizing

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

const (
	// ownerLag is the wait for an owner that its pod beat to the cache.
	ownerLag = 2 * time.Second
	// killPriority puts a workload with a killed container ahead of all others.
	killPriority = 100
)

type queue = workqueue.TypedRateLimitingInterface[key]

func (r *reconciler) watch(b *builder.TypedBuilder[key]) *builder.TypedBuilder[key] {
	for _, kind := range append(observe.WorkloadKinds(), &corev1.Pod{}) {
		b = b.Watches(kind, handler.TypedFuncs[client.Object, key]{
			CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { r.addOwner(ctx, e.Object, q) },
			DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { r.addOwner(ctx, e.Object, q) },
			UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
				if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
					r.addOwner(ctx, e.ObjectNew, q)
				}
			},
		})
	}
	everywhere := handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []key { return r.workloadsIn(ctx, "") })
	inItsNamespace := handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []key {
		return r.workloadsIn(ctx, object.GetNamespace())
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{}, afterStart)
	return b.
		Watches(&v1alpha1.Sizing{}, handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []key {
			return []key{keyOf(object.(*v1alpha1.Sizing))} //nolint:forcetypeassert // The watch is of this kind.
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.SizingPolicy{}, everywhere, specChanged).
		Watches(&v1alpha1.Settings{}, everywhere, specChanged).
		Watches(&corev1.Namespace{}, handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []key {
			return r.workloadsIn(ctx, object.GetName())
		}), builder.WithPredicates(afterStart)).
		Watches(&corev1.LimitRange{}, inItsNamespace, builder.WithPredicates(afterStart)).
		Watches(&v1alpha1.Expectation{}, inItsNamespace, specChanged).
		Watches(&corev1.ResourceQuota{}, handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []key {
			return r.claimantsIn(ctx, object.GetNamespace())
		})).
		Watches(&v1alpha1.Journal{}, r.onRefusedPods(), builder.WithPredicates(afterStart)).
		WatchesRawSource(source.TypedChannel(r.wake, handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, k key) []key { return []key{k} })))
}

// afterStart drops the events of the first list, when every workload is queued anyway.
var afterStart = predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}

func keyOf(sizing *v1alpha1.Sizing) key { return key{sizing.Namespace, sizing.Spec.Workload} }

func (r *reconciler) addOwner(ctx context.Context, object client.Object, q queue) {
	object = cache.Unfold(object)
	workload, err := r.Observer.WorkloadOf(ctx, object)
	pod, isPod := object.(*corev1.Pod)
	if err != nil && !errors.Is(err, observe.ErrOwnerNotCached) {
		r.log.Error(err, "Finding a workload failed", "namespace", object.GetNamespace(), "name", object.GetName())
	}
	if err != nil && isPod {
		for _, candidate := range r.Observer.Candidates(ctx, pod.Namespace, pod) {
			q.AddAfter(key{pod.Namespace, candidate}, ownerLag)
		}
	}
	if workload.Name == "" {
		return
	}
	k := key{object.GetNamespace(), workload}
	if urgent, ok := q.(priorityqueue.PriorityQueue[key]); ok && isPod && wasKilled(pod) {
		urgent.AddWithOpts(priorityqueue.AddOpts{Priority: new(killPriority)}, k)
	} else {
		q.Add(k)
	}
}

func wasKilled(pod *corev1.Pod) bool {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			for _, ended := range []*corev1.ContainerStateTerminated{statuses[i].State.Terminated, statuses[i].LastTerminationState.Terminated} {
				if ended != nil && ended.Reason == observe.OOMKilled {
					return true
				}
			}
		}
	}
	return false
}

// workloadsIn lists the workloads of a namespace, or of all for "", whether or not a policy selects them.
func (r *reconciler) workloadsIn(ctx context.Context, namespace string) []key {
	found := map[key]bool{}
	for _, kind := range append(observe.WorkloadKinds(), &corev1.Pod{}, &v1alpha1.Sizing{}) {
		objects, err := cache.List(ctx, r.Observer.Reader(), kind, namespace)
		for _, object := range objects {
			if sizing, ok := object.(*v1alpha1.Sizing); ok {
				found[keyOf(sizing)] = true
			} else if workload, err := r.Observer.WorkloadOf(ctx, object); err == nil {
				found[key{object.GetNamespace(), workload}] = true
			}
		}
		if err != nil && ctx.Err() == nil {
			r.log.Error(err, "Listing workloads failed")
		}
	}
	keys := make([]key, 0, len(found))
	for k := range found {
		keys = append(keys, k)
	}
	return keys
}
