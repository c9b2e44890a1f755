// Package sizing runs the loop: it observes each workload, decides, publishes the result in its Sizing, and brings its pods there.
//
// Routine checks are driven by the sampler. Events have a queue and workers of their own, so that a rescue never waits for a check.
package sizing

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/operator/apply"
	"trimtab.dev/trimtab/internal/operator/journal"
	"trimtab.dev/trimtab/internal/operator/signals"
	"trimtab.dev/trimtab/internal/operator/tallies"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=sizings,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=trimtab.dev,resources=sizings/status,verbs=update
// +kubebuilder:rbac:groups=trimtab.dev,resources=usagehistories,verbs=get;list;create;update;delete

const (
	// workers is the number for events, and again for checks. They mostly wait for the API server.
	workers = 16
	// passTimeout frees a worker from an API server that hangs.
	passTimeout = 2 * time.Minute
)

// Options is what the controller works with.
type Options struct {
	Observer *observe.Observer
	Meter    *observe.Meter
	Signals  *signals.Reader
	Journal  *journal.Writer
	Events   record.EventRecorder
	// Live must not read from a cache.
	Live client.Client
	// Prometheus, if set, has the history of workloads that are new to Trimtab.
	Prometheus *prometheus.Client
	// Saving outlasts the controller. Until it ends, the controller tries to save the histories that it holds.
	Saving context.Context
}

// key names a workload.
type key struct {
	Namespace string
	Workload  v1alpha1.WorkloadReference
}

type reconciler struct {
	Options
	cached      client.Reader
	applier     apply.Applier
	histories   historyStore
	tracker     tracker
	budgets     budgets
	quotaLocks  quotaLocks
	gcPace      gcPace
	retiredJobs *lru.Cache
	tallies     *tallies.Keeper
	log         logr.Logger
	// wake passes workloads from the checks to the queue.
	wake                   chan event.TypedGenericEvent[key]
	backfills              chan *backfillRequest
	dryRuns, urgentDryRuns chan dryRunRequest
}

func newReconciler(options Options, cached client.Reader, log logr.Logger) *reconciler {
	return &reconciler{
		Options: options, cached: cached, applier: apply.Applier{Live: options.Live}, histories: historyStore{options.Live},
		tallies: tallies.NewKeeper(options.Live, log), retiredJobs: lru.New(retiredJobsKept),
		log: log, wake: make(chan event.TypedGenericEvent[key]), backfills: make(chan *backfillRequest, backfillQueue),
		dryRuns: make(chan dryRunRequest, dryRunQueue), urgentDryRuns: make(chan dryRunRequest, dryRunQueue),
	}
}

// Setup adds the controller, its sampler and its janitor to a manager.
func Setup(mgr ctrl.Manager, options Options) error {
	r := newReconciler(options, mgr.GetCache(), mgr.GetLogger().WithName("sizing"))
	keepTallies := func(ctx context.Context) error { return r.tallies.Run(ctx, r.Saving) }
	for _, task := range []manager.RunnableFunc{workloadCollector{r.cached}.serve, r.sample, r.sweepHistories, r.serveBackfills, r.serveDryRuns, keepTallies} {
		if err := mgr.Add(task); err != nil {
			return err
		}
	}
	b := builder.TypedControllerManagedBy[key](mgr).Named("sizing").
		WithLogConstructor(func(k *key) logr.Logger {
			if k == nil {
				return r.log
			}
			return r.logFor(*k)
		}).
		WithOptions(controller.TypedOptions[key]{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[key](100*time.Millisecond, 30*time.Second),
			// Listing 150,000 pods takes longer than the default allows.
			CacheSyncTimeout: 15 * time.Minute,
		})
	return r.watch(b).Complete(r)
}

func (r *reconciler) logFor(k key) logr.Logger {
	return r.log.WithValues("namespace", k.Namespace, "workload", k.Workload.String())
}

// Reconcile answers an event.
func (r *reconciler) Reconcile(ctx context.Context, k key) (ctrl.Result, error) {
	again, err := r.run(ctx, k)
	switch {
	case err == nil:
		return ctrl.Result{RequeueAfter: again}, nil
	case again == soon:
		// The queue's back-off grows to longer than a rescue can wait.
		r.logFor(k).Error(err, "A pass failed, and is tried again")
		return ctrl.Result{RequeueAfter: soon}, nil
	default:
		return ctrl.Result{}, err
	}
}

// enqueue has the queue look at a workload.
func (r *reconciler) enqueue(ctx context.Context, k key) {
	select {
	case r.wake <- event.TypedGenericEvent[key]{Object: k}:
	case <-ctx.Done():
	}
}
