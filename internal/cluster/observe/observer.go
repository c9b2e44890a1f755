// Package observe reads a cluster through a cache and describes each workload as a decide.Snapshot.
//
// Objects that it returns are the cache's own: never change them, and never write them back, since they are trimmed.
package observe

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// +kubebuilder:rbac:groups="",resources=pods;nodes;namespaces;limitranges;replicationcontrollers,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=apps,resources=deployments;replicasets;statefulsets;daemonsets,verbs=get;list;watch
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch
// +kubebuilder:rbac:groups=autoscaling.k8s.io,resources=verticalpodautoscalers,verbs=get;list;watch
// +kubebuilder:rbac:groups=metrics.k8s.io,resources=pods,verbs=list
// +kubebuilder:rbac:groups=trimtab.dev,resources=sizingpolicies;sizings;settings,verbs=get;list;watch

// Observer describes workloads. It is safe for concurrent use.
type Observer struct {
	cache  ctrlcache.Informers
	reader *cache.Reader
	// live answers the few questions that the cache cannot.
	live   client.Client
	meter  *Meter
	custom *cache.CustomKinds
	nodes  cache.Nodes
	config configMemo
	ledger quota.Ledger
	// capacity follows the nodes and all of their pods.
	capacity  capacity.Ledger
	measuring measuring

	// These find objects by their parent, and horizontal autoscalers by what they scale.
	pods, replicaSets, jobs, jobsBySeries, deployments, statefulSets, daemonSets, horizontals cache.Index

	ownNamespace string
	noWebhook    bool
	inPlace      atomic.Pointer[decide.InPlace]
}

// Options is what an Observer reads from.
type Options struct {
	// Cache must have been made with cache.Options, and not yet started.
	Cache ctrlcache.Informers
	// Live must not read from a cache.
	Live  client.Client
	Meter *Meter
	// OwnNamespace is the operator's, which no policy selects.
	OwnNamespace string
	// NoWebhook is true where new pods cannot be given a size, so that no pod may be.
	NoWebhook bool
}

// WorkloadKinds returns one object of each of Kubernetes' own kinds that have a pod template.
func WorkloadKinds() []client.Object {
	return []client.Object{
		&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{},
		&batchv1.CronJob{}, &batchv1.Job{}, &corev1.ReplicationController{},
	}
}

// New registers the informers and indexes for Kubernetes' own kinds.
func New(ctx context.Context, options Options) (*Observer, error) {
	o := &Observer{cache: options.Cache, reader: cache.NewReader(options.Cache), live: options.Live, meter: options.Meter, ownNamespace: options.OwnNamespace, noWebhook: options.NoWebhook}
	o.custom = cache.NewCustomKinds(options.Cache, options.Live)
	o.inPlace.Store(&decide.InPlace{})
	for _, wanted := range []struct {
		index    *cache.Index
		kind     client.Object
		refersTo cache.Referrer
	}{
		{&o.pods, &corev1.Pod{}, parentOf}, {&o.replicaSets, &appsv1.ReplicaSet{}, parentOf}, {&o.jobs, &batchv1.Job{}, parentOf}, {&o.jobsBySeries, &batchv1.Job{}, seriesOf},
		{&o.deployments, &appsv1.Deployment{}, parentOf}, {&o.statefulSets, &appsv1.StatefulSet{}, parentOf},
		{&o.daemonSets, &appsv1.DaemonSet{}, parentOf}, {&o.horizontals, &hpa.Autoscaler{}, scaleTargetOf},
	} {
		var err error
		if *wanted.index, err = cache.NewIndex(ctx, o.cache, wanted.kind, wanted.refersTo); err != nil {
			return nil, err
		}
	}
	for _, kind := range append(WorkloadKinds(), &corev1.Namespace{}, &corev1.LimitRange{}, &corev1.ResourceQuota{}, &policyv1.PodDisruptionBudget{}) {
		if _, err := o.cache.GetInformer(ctx, kind); err != nil {
			return nil, fmt.Errorf("watching %T: %w", kind, err)
		}
	}
	return o, errors.Join(o.nodes.Watch(ctx, o.cache), o.watchCapacity(ctx))
}

// SetInPlace tells the Observer what the cluster cannot do to running pods.
func (o *Observer) SetInPlace(limits decide.InPlace) { o.inPlace.Store(&limits) }

// Reader reads the objects that the Observer does.
func (o *Observer) Reader() *cache.Reader { return o.reader }

// These empty objects name the kinds that every pass reads.
var (
	podKind         = &corev1.Pod{}
	jobKind         = &batchv1.Job{}
	namespaceKind   = &corev1.Namespace{}
	limitRangeKind  = &corev1.LimitRange{}
	quotaKind       = &corev1.ResourceQuota{}
	budgetKind      = &policyv1.PodDisruptionBudget{}
	sizingKind      = &v1alpha1.Sizing{}
	policyKind      = &v1alpha1.SizingPolicy{}
	settingsKind    = &v1alpha1.Settings{}
	expectationKind = &v1alpha1.Expectation{}
)

// values makes shallow copies of objects.
func values[T any](objects []*T) []T {
	copies := make([]T, len(objects))
	for i, object := range objects {
		copies[i] = *object
	}
	return copies
}
