package sizing

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// metricsReaders is how many namespaces are read from the metrics API at a time.
	metricsReaders = 8
	// readHeadStart and passHeadStart are longer than a namespace and a pass take when nothing has to wait.
	readHeadStart, passHeadStart = 20 * time.Millisecond, 2 * time.Millisecond
	// scheduleLag is how soon a new interval is noticed.
	scheduleLag = time.Second
	// saveRetry is the wait before histories that could not be saved at the end are tried again.
	saveRetry = time.Second
	// releasePause keeps a short interval from costing a garbage collection at each check.
	releasePause = 30 * time.Second
)

// sample keeps a loop running for each interval that a workload has, and saves every history at the end.
func (r *reconciler) sample(ctx context.Context) error {
	var (
		loops   sync.WaitGroup
		running sync.Map
	)
	ticker := time.NewTicker(scheduleLag)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			loops.Wait()
			r.handOver(r.Saving) //nolint:contextcheck // The saves come after ctx.
			return nil
		case <-ticker.C:
		}
		for _, interval := range r.tracker.intervals() {
			if _, found := running.LoadOrStore(interval, true); !found {
				loops.Go(func() {
					defer running.Delete(interval)
					r.loop(ctx, interval)
				})
			}
		}
	}
}

// loop checks the workloads of one interval until there are none. A check that overruns delays the next.
func (r *reconciler) loop(ctx context.Context, interval time.Duration) {
	ticker, release := time.NewTicker(interval), rate.Sometimes{Interval: releasePause}
	defer ticker.Stop()
	routine := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		due := r.tracker.due(interval)
		if len(due) == 0 {
			return
		}
		took := r.checkAll(ctx, due, interval, routine)
		loopDuration.Observe(took.Seconds())
		// A slow check is loading or writing, as after a start. What it keeps would lie scattered over a larger heap for good.
		routine = took < interval/4
		// The operator is idle until the next check, and the runtime would keep the pages that this one used.
		release.Do(debug.FreeOSMemory)
	}
}

// checkAll checks the nodes and the workloads, and returns how long that took.
func (r *reconciler) checkAll(ctx context.Context, due map[string][]key, interval time.Duration, routine bool) time.Duration {
	if routine {
		r.gcPace.relax()
		defer r.gcPace.restore()
	}
	start := time.Now()
	r.measureNodes(ctx, interval)
	r.check(ctx, due)
	r.settleNodes(ctx, interval)
	r.Signals.Checked()
	for _, k := range r.budgets.settle(interval) {
		r.enqueue(ctx, k)
	}
	return time.Since(start)
}

// check reads each namespace's usage, and makes a pass over its workloads.
func (r *reconciler) check(ctx context.Context, due map[string][]key) {
	readers, passes := newStagger(metricsReaders, readHeadStart), newStagger(workers, passHeadStart)
	for namespace, keys := range due {
		readers.start(func() {
			_ = r.Meter.Refresh(ctx, namespace) // Each workload's status tells of a failure.
			for _, k := range keys {
				passes.start(func() {
					// The queue retries, with its back-off and its log.
					if again, err := r.run(ctx, k); err != nil || again != 0 {
						r.enqueue(ctx, k)
					}
				})
			}
		})
	}
	readers.wait()
	passes.wait()
}

// handOver saves every history for the next leader, and lets go of it. It outwaits an API server that is away.
func (r *reconciler) handOver(ctx context.Context) {
	var failure error
	_ = wait.PollUntilContextCancel(ctx, saveRetry, true, func(ctx context.Context) (bool, error) {
		failure = r.saveAll(ctx)
		return failure == nil, nil
	})
	if failure != nil {
		r.log.Error(failure, "Some histories were not saved in time; they lose their latest readings")
	}
}

func (r *reconciler) saveAll(ctx context.Context) error {
	var saves errgroup.Group
	saves.SetLimit(workers)
	for _, entry := range r.tracker.all() {
		saves.Go(func() error {
			entry.Lock()
			defer entry.Unlock()
			if entry.dropped {
				return nil
			}
			if entry.history != nil {
				limited, cancel := context.WithTimeout(ctx, passTimeout)
				defer cancel()
				// A history whose namespace is going has nowhere to be saved.
				err := r.histories.saveOrMerge(limited, entry.history, time.Now())
				if client.IgnoreNotFound(err) != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
					return err
				}
			}
			r.Observer.Ledger().Drop(entry.name.Namespace, entry.name.Name)
			if r.tracker.drop(entry) {
				r.Meter.Forget(entry.name.Namespace)
			}
			return nil
		})
	}
	return saves.Wait()
}
