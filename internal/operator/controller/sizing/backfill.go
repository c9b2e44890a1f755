package sizing

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/backfill"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/variant"
)

const (
	resultEmpty = "empty"
	// longestBackfillWait is where the wait after a failure stops doubling. It starts at the policy's interval.
	longestBackfillWait = time.Hour
	// backfillQueue is how many workloads may wait for Prometheus. The others ask again at their next check.
	backfillQueue = 1024
	// backfillWorkers is few, so that an install does not flood Prometheus.
	backfillWorkers = 2
)

var backfills = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "trimtab_backfills_total", Help: "Readings of a workload's history from Prometheus, by result.",
}, []string{"result"})

func init() {
	metrics.Registry.MustRegister(backfills)
	for _, result := range []string{resultDone, resultEmpty, resultFailed} {
		backfills.WithLabelValues(result)
	}
}

// backfillState is how far a workload's history has been asked of Prometheus.
type backfillState struct {
	// asked is true from the request on, and false again after a failure.
	asked    bool
	failedAt time.Time
	wait     time.Duration
}

type backfillRequest struct {
	key      key
	entry    *tracked
	history  backfill.Request
	interval time.Duration
}

// requestBackfill has the history of a workload that is still warming up read in the background, so that no pass waits for it.
func (p *pass) requestBackfill(view *observe.View) {
	progress, strategy := &p.entry.backfill, &view.Snapshot.Rules.Strategy
	cold := func(c decide.Container) bool {
		remembered := p.entry.history.Find(c.Name)
		return remembered == nil || remembered.Usage.Covered() < strategy.WarmUp
	}
	// Prometheus does not tell the sizes of node apart, and the usage on a large one must not size the pods of a small one.
	mixed := variant.ByNode(view.Snapshot.Variant.Name) && len(view.Snapshot.Variants)+len(p.entry.history.Variants) > 0
	if p.Prometheus == nil || mixed || progress.asked || p.now.Sub(progress.failedAt).Abs() < progress.wait ||
		strategy.Type != v1alpha1.StrategyAdaptive || !slices.ContainsFunc(view.Snapshot.Containers, cold) {
		return
	}
	select {
	case p.backfills <- &backfillRequest{p.key, p.entry, backfill.For(view), view.Snapshot.Rules.Timing.Interval}:
		progress.asked = true
	default:
	}
}

// serveBackfills answers requests until ctx ends.
func (r *reconciler) serveBackfills(ctx context.Context) error {
	var workers sync.WaitGroup
	for range backfillWorkers {
		workers.Go(func() {
			serve(ctx, r.backfills, func(request *backfillRequest) {
				if r.backfill(ctx, request) {
					r.enqueue(ctx, request.key)
				}
			})
		})
	}
	workers.Wait()
	return nil
}

// backfill reports whether the workload's history grew.
func (r *reconciler) backfill(ctx context.Context, request *backfillRequest) (grew bool) {
	histories, err := request.history.Read(ctx, r.Prometheus, time.Now())
	entry, log := request.entry, r.logFor(request.key)
	entry.Lock()
	defer entry.Unlock()
	switch progress := &entry.backfill; {
	case ctx.Err() != nil || entry.dropped:
		return false
	case err != nil:
		*progress = backfillState{failedAt: time.Now(), wait: min(max(2*progress.wait, request.interval), longestBackfillWait)}
		backfills.WithLabelValues(resultFailed).Inc()
		log.Error(err, "Cannot read the history from Prometheus; the warm-up goes on without it", "retryIn", progress.wait.String())
		return false
	case entry.history == nil:
		progress.asked = false
		return false
	}
	for name, past := range histories {
		if remembered := entry.history.Find(name); remembered != nil && remembered.Usage.Adopt(past) {
			log.Info("Read the history from Prometheus", "container", name, "covers", past.Covered().String())
			grew, entry.history.unsaved = true, true
		}
	}
	result := resultEmpty
	if grew {
		result = resultDone
	}
	backfills.WithLabelValues(result).Inc()
	return grew
}
