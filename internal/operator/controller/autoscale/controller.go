// Package autoscale keeps the HorizontalPodAutoscaler that a Sizing describes, and reports on
// whichever autoscaler a workload has. It owns status.autoscale and the AutoscalingReady condition.
package autoscale

import (
	"cmp"
	"context"
	"errors"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
)

// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=*,resources=*/scale,verbs=get;patch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list
// +kubebuilder:rbac:groups=trimtab.dev,resources=sizings,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=trimtab.dev,resources=sizings/status,verbs=patch

const (
	// recheck is the wait for what no watch reports: a workload that appears, or pods that get their requests back.
	recheck = 5 * time.Second
	// raceRetry is the wait for the cache after a write has lost a race.
	raceRetry = 200 * time.Millisecond
	workers   = 4
)

// Journal takes the entries of a Sizing's workload.
type Journal interface {
	Record(sizing *v1alpha1.Sizing, entries ...v1alpha1.JournalEntry)
}

// Finder finds the autoscalers of a workload in the cache, Trimtab's own last.
type Finder interface {
	AutoscalersOf(ctx context.Context, namespace string, workload v1alpha1.WorkloadReference) ([]*hpa.Autoscaler, error)
}

type reconciler struct {
	client client.Client
	// live reads past the cache.
	live    client.Reader
	finder  Finder
	journal Journal
}

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager, finder Finder, journal Journal) error {
	r := &reconciler{client: mgr.GetClient(), live: mgr.GetAPIReader(), finder: finder, journal: journal}
	return ctrl.NewControllerManagedBy(mgr).
		Named("autoscale").
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		For(&v1alpha1.Sizing{}).
		Watches(&autoscalingv2.HorizontalPodAutoscaler{}, handler.EnqueueRequestsFromMapFunc(sizingsOf),
			builder.WithPredicates(predicate.Funcs{UpdateFunc: changesMoreThanReadings})).
		Complete(r)
}

// sizingsOf includes the Sizing that has the autoscaler's name, which wants it back if someone points it elsewhere.
func sizingsOf(_ context.Context, object client.Object) []ctrl.Request {
	a := object.(*hpa.Autoscaler)
	return []ctrl.Request{
		{NamespacedName: client.ObjectKey{Namespace: a.Namespace, Name: hpa.Workload(a).SizingName()}},
		{NamespacedName: client.ObjectKeyFromObject(a)},
	}
}

// changesMoreThanReadings drops the updates that every autoscaler gets four times a minute.
func changesMoreThanReadings(e event.UpdateEvent) bool {
	before, after := *e.ObjectOld.(*hpa.Autoscaler), *e.ObjectNew.(*hpa.Autoscaler)
	before.Status.CurrentMetrics, before.ResourceVersion, before.ManagedFields = after.Status.CurrentMetrics, after.ResourceVersion, after.ManagedFields
	return !equality.Semantic.DeepEqual(&before, &after)
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	sizing := &v1alpha1.Sizing{}
	if err := r.client.Get(ctx, request.NamespacedName, sizing); err != nil || sizing.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if sizing.Faults.Under("spec.autoscale") != nil {
		return ctrl.Result{}, nil //nolint:nilerr // The autoscaler stays as it is, and the Sizing's Ready condition says why.
	}
	p := &pass{reconciler: r, sizing: sizing}
	err := p.run(ctx)
	switch {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, errStale):
		return ctrl.Result{RequeueAfter: raceRetry}, nil
	case err != nil:
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: p.wait}, nil
}

// errStale means that the cache is behind the cluster.
var errStale = errors.New("the cache is stale")

// pass is one reconciliation of one Sizing.
type pass struct {
	*reconciler
	sizing *v1alpha1.Sizing
	// own is Trimtab's autoscaler and foreign someone else's. Either may be nil.
	own, foreign *hpa.Autoscaler
	// nameTaken is true if another workload's autoscaler has the name that Trimtab's would get.
	nameTaken bool
	wait      time.Duration
}

func (p *pass) run(ctx context.Context) error {
	if err := p.find(ctx); err != nil {
		return err
	}
	settings := p.sizing.Spec.Autoscale
	var state verdict
	var err error
	switch enabled := settings != nil && settings.Enabled; {
	case p.foreign != nil:
		// Kubernetes runs neither of two autoscalers on one workload, so Trimtab's gives way.
		state, err = underForeign(p.foreign, settings), p.deleteOwn(ctx)
	case enabled:
		state, err = p.keep(ctx, settings)
	case p.own != nil && settings == nil && hpa.IsOrphan(p.own):
		state = ready(hpa.ForeignAutoscaler, "The Sizing that made the autoscaler %s was deleted, so the autoscaler is left as it is; `trimtab autoscale` takes it over.", p.own.Name)
	case p.own != nil:
		state, err = p.switchOff(ctx, settings)
	default:
		state = off(settings)
	}
	if err != nil {
		return err
	}
	return p.publish(ctx, state)
}

func (p *pass) find(ctx context.Context) error {
	found, err := p.finder.AutoscalersOf(ctx, p.sizing.Namespace, p.sizing.Spec.Workload)
	if err != nil {
		return err
	}
	if len(found) > 0 && !hpa.IsManaged(found[0]) {
		p.foreign = found[0]
	}
	named := &hpa.Autoscaler{}
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(p.sizing), named); err != nil {
		return client.IgnoreNotFound(err)
	}
	if p.nameTaken = !hpa.IsManaged(named); !p.nameTaken {
		p.own = named
	}
	return nil
}

// publish writes this controller's part of the status. The lock keeps it from overwriting the rest of the conditions.
func (p *pass) publish(ctx context.Context, state verdict) error {
	before := p.sizing.DeepCopy()
	status := &p.sizing.Status
	acting := cmp.Or(p.foreign, p.own)
	var entries []v1alpha1.JournalEntry
	status.Autoscale, entries = observe(status.Autoscale, acting, metav1.Now())
	if state.why.IsZero() {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionAutoscalingReady)
	} else {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: v1alpha1.ConditionAutoscalingReady, Status: state.status, ObservedGeneration: p.sizing.Generation,
			Reason: string(state.why.Code), Message: state.why.Message(),
		})
	}
	if equality.Semantic.DeepEqual(&before.Status, status) {
		return nil
	}
	if err := p.client.Status().Patch(ctx, p.sizing, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	p.record(entries...)
	return nil
}

func (p *pass) record(entries ...v1alpha1.JournalEntry) {
	for i := range entries {
		entries[i].Workload = p.sizing.Spec.Workload
	}
	if len(entries) > 0 {
		p.journal.Record(p.sizing, entries...)
	}
}
