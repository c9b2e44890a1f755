// Package settings keeps the cluster's one Settings object, and reports in it what the cluster can do.
package settings

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/operator/signals"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=settings,verbs=create
// +kubebuilder:rbac:groups=trimtab.dev,resources=settings/status,verbs=patch

const (
	// SettingsApplied means that the operator has taken up the settings.
	SettingsApplied reason.Code = "SettingsApplied"
	// InPlaceSupported means that the cluster can resize running pods.
	InPlaceSupported reason.Code = "InPlaceSupported"
	// MetricsAnswer means that the metrics API answers.
	MetricsAnswer reason.Code = "MetricsAnswer"
)

const (
	// recheck is how soon an upgrade of the cluster, or an outage of the metrics API, shows.
	recheck      = 15 * time.Second
	probeTimeout = 10 * time.Second
)

// The gauges have no labels, and are vectors so that a standby replica has no series.
var (
	inPlaceGauge = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "trimtab_in_place_resize_supported", Help: "1 if the cluster can resize running pods."}, nil)
	metricsGauge = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "trimtab_metrics_api_up", Help: "1 while metrics.k8s.io answers."}, nil)
	expertGauge  = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "trimtab_expert_mode", Help: "1 while expert mode stops automatic changes."}, nil)
)

func init() { metrics.Registry.MustRegister(inPlaceGauge, metricsGauge, expertGauge) }

// Options is what the controller works with.
type Options struct {
	Observer  *observe.Observer
	Meter     *observe.Meter
	Signals   *signals.Reader
	Discovery discovery.DiscoveryInterface
	// Namespace is the operator's, whose usage is read to see whether the metrics API answers.
	Namespace string
}

type reconciler struct {
	Options
	client client.Client
}

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager, options Options) error {
	r := reconciler{options, mgr.GetClient()}
	if err := mgr.Add(manager.RunnableFunc(dropGauges)); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).Named("settings").
		For(&v1alpha1.Settings{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			q.Add(ctrl.Request{NamespacedName: client.ObjectKey{Name: v1alpha1.SettingsName}})
			return nil
		})).
		Complete(r)
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	stored := &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}
	err := r.client.Get(ctx, request.NamespacedName, stored)
	if apierrors.IsNotFound(err) {
		err = r.client.Create(ctx, stored)
	}
	if err == nil {
		err = r.report(ctx, stored)
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: time.Second}, nil
	} else if err != nil && !errors.Is(err, context.Canceled) {
		// The queue's back-off would grow to minutes over an outage of the API server.
		ctrl.LoggerFrom(ctx).Error(err, "Reporting on the cluster failed")
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

func (r reconciler) report(ctx context.Context, stored *v1alpha1.Settings) error {
	inPlace, err := Probe(r.Discovery)
	if err != nil {
		return err
	}
	r.Observer.SetInPlace(inPlace)
	probing, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	metricsErr := r.Meter.Refresh(probing, r.Namespace)

	next := stored.DeepCopy()
	next.Status.ObservedGeneration = stored.Generation
	set := func(kind string, holds bool, yes, no reason.Reason) {
		if holds {
			no = yes
		}
		status.SetCondition(&next.Status.Conditions, kind, holds, no, stored.Generation, time.Now())
	}
	fault := stored.Faults.Under("spec")
	set(v1alpha1.ConditionReady, fault == nil, reason.New(SettingsApplied, "The settings are in effect."),
		reason.New(observe.ObjectUnreadable, "%v. The other settings are in effect.", fault))
	set(v1alpha1.ConditionInPlaceResize, !inPlace.Unsupported, reason.New(InPlaceSupported, "The cluster can resize running pods."),
		reason.New(act.InPlaceUnsupported, "The API server has no pods/resize, which needs Kubernetes 1.33, so pods are sized at creation only."))
	set(v1alpha1.ConditionMetricsAvailable, metricsErr == nil, reason.New(MetricsAnswer, "The metrics API answers."),
		reason.New(status.MetricsUnavailable, "Sizes hold, because the metrics API does not answer: %v.", metricsErr))
	if strain := r.Signals.Standing(); !strain.Reason.IsZero() {
		set(v1alpha1.ConditionStrainAvailable, strain.Available, strain.Reason, strain.Reason)
	}
	setGauge(inPlaceGauge, !inPlace.Unsupported)
	setGauge(metricsGauge, metricsErr == nil)
	setGauge(expertGauge, stored.Spec.Tuning == v1alpha1.TuningExpert)
	if equality.Semantic.DeepEqual(&stored.Status, &next.Status) {
		return nil
	}
	return r.client.Status().Patch(ctx, next, client.MergeFrom(stored))
}

// dropGauges leaves a replica that no longer leads without series.
func dropGauges(ctx context.Context) error {
	<-ctx.Done()
	for _, gauge := range []*prometheus.GaugeVec{inPlaceGauge, metricsGauge, expertGauge} {
		gauge.Reset()
	}
	return nil
}

func setGauge(gauge *prometheus.GaugeVec, on bool) {
	value := 0.0
	if on {
		value = 1
	}
	gauge.WithLabelValues().Set(value)
}
