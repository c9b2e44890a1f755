package sizing

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// metricsReaders is how many namespaces are read from the metrics API at a time.
	metricsReaders = 8
	// readHeadStart and passHeadStart are longer than a namespace and a pass take when nothing has to wait.
	readHeadStart, passHeadStart = 20 * time.Millisecond, 2 * time.Millisecond
	// scheduleLag is how soon a new interval is noticed.
	scheduleLag = time.Second
	// lastSave must end before the kubelet's 30 s of grace do.
	lastSave = 20 * time.Second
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
			r.saveAll(context.WithoutCancel(ctx))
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
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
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
		start := time.Now()
		r.check(ctx, due)
		loopDuration.Observe(time.Since(start).Seconds())
		for _, k := range r.budgets.settle(interval) {
			r.enqueue(ctx, k)
		}
	}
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

func (r *reconciler) saveAll(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastSave)
	defer cancel()
	var saves errgroup.Group
	saves.SetLimit(workers)
	for _, entry := range r.tracker.all() {
		saves.Go(func() error {
			entry.Lock()
			defer entry.Unlock()
			if entry.dropped || entry.history == nil {
				return nil
			}
			return r.histories.save(ctx, entry.history, time.Now())
		})
	}
	if err := saves.Wait(); err != nil {
		r.log.Error(err, "Some histories were not saved before the stop; they lose their latest readings")
	}
}
