// Package project keeps the namespaces, quotas and access of each Project as its plan says.
package project

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/project"
)

// The operator has no right to delete a namespace or a pod for a project.
//
// +kubebuilder:rbac:groups=trimtab.dev,resources=projects,verbs=get;list;watch;update;patch;administer
// +kubebuilder:rbac:groups=trimtab.dev,resources=projects/status,verbs=update
// +kubebuilder:rbac:groups=trimtab.dev,resources=settings;sizings,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=resourcequotas;limitranges,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings;clusterroles;clusterrolebindings,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=edit;view;trimtab-namespace-deleter,verbs=bind
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups=apps,resources=deployments;replicasets;statefulsets;daemonsets,verbs=list
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=list
// +kubebuilder:rbac:groups=metrics.k8s.io,resources=pods,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const (
	// recount is how often use is added up again where no quota reports it.
	recount = time.Minute
	// remeasure is how often a first quota looks for the readings that it waits for.
	remeasure = 3 * time.Second
)

type reconciler struct {
	client client.Client
	pods   *cache.Reader
	// live reads the project and its namespaces: who owns a namespace is never decided from a cache.
	live client.Reader
	// made caches the objects that carry a project's label.
	made              client.Reader
	metrics           metricsclient.PodMetricsesGetter
	events            events.EventRecorder
	operatorNamespace string
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var p v1alpha1.Project
	err := r.live.Get(ctx, request.NamespacedName, &p)
	if apierrors.IsNotFound(err) || (err == nil && p.DeletionTimestamp != nil) {
		return ctrl.Result{}, r.leave(ctx, request.Name)
	} else if err != nil {
		return ctrl.Result{}, err
	}
	result, err := r.reconcile(ctx, &p)
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: 200 * time.Millisecond}, nil
	}
	return result, err
}

func (r *reconciler) reconcile(ctx context.Context, p *v1alpha1.Project) (ctrl.Result, error) {
	if held, err := r.holdIfUnreadable(ctx, p); held || err != nil {
		return ctrl.Result{}, err
	}
	in, err := r.gather(ctx, p)
	if err != nil {
		return ctrl.Result{}, err
	}
	plan := in.Plan()
	if err := r.record(ctx, p, plan); err != nil {
		return ctrl.Result{}, err
	}
	failure := r.apply(ctx, in, plan)
	if apierrors.IsConflict(failure) {
		return ctrl.Result{}, failure
	}
	if status := in.Status(plan); !equality.Semantic.DeepEqual(status, p.Status) {
		p.Status = status
		if err := r.client.Status().Update(ctx, p); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, errors.Join(failure, fmt.Errorf("writing the status: %w", err))
		}
	}
	if failure != nil {
		return ctrl.Result{}, failure
	}
	return ctrl.Result{RequeueAfter: nextLook(plan)}, nil
}

// record saves overrides before their quotas are made, so that no quota is ever too small for what runs under it.
func (r *reconciler) record(ctx context.Context, p *v1alpha1.Project, plan project.Plan) error {
	recorded := plan.Recorded()
	if equality.Semantic.DeepEqual(recorded, p.Spec.RecordedOverrides) {
		return nil
	}
	before := p.DeepCopy()
	p.Spec.RecordedOverrides = recorded
	if err := r.client.Patch(ctx, p, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("recording overrides: %w", err)
	}
	for i := range plan {
		if notice := plan[i].Notice; !notice.IsZero() {
			r.events.Eventf(p, nil, corev1.EventTypeNormal, string(notice.Code), "Record", "%s", notice.Message())
		}
	}
	return nil
}

func nextLook(plan project.Plan) time.Duration {
	var wait time.Duration
	for i := range plan {
		switch status := &plan[i].Status; {
		case status.State == v1alpha1.EnvironmentMeasuring:
			return remeasure
		case status.State.HasNamespace() && status.Quota == nil:
			wait = recount
		}
	}
	return wait
}
