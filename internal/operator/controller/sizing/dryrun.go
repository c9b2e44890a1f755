package sizing

import (
	"context"
	"sync"
	"time"

	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
)

const (
	// dryRunQueue is how many workloads may wait for a dry run. The others ask again shortly.
	dryRunQueue = 1024
	// dryRunWorkers serve the routine dry runs, and as many again those that a rescue waits for.
	dryRunWorkers = 8
	// dryRunPatience is how long the status waits for a dry run, so that one change takes one write.
	dryRunPatience = 2 * time.Second
)

// dryRunState is how far a workload's dry run has come.
type dryRunState struct {
	// askedAt is zero while none is under way.
	askedAt time.Time
	urgent  bool
	// verdict waits for the next pass.
	verdict *decide.Verdict
}

type dryRunRequest struct {
	key      key
	entry    *tracked
	question *decide.DryRun
	workload *observe.Workload
}

// requestDryRun has the plan's dry run made in the background: a slow webhook must not hold up a pass, which may
// be needed for a rescue. It reports whether the verdict is expected any moment.
func (p *pass) requestDryRun(view *observe.View, plan *decide.Plan) (expected bool) {
	progress := &p.entry.dryRun
	if plan.DryRun == nil {
		return false
	}
	// An urgent one does not wait for a routine one that is still queued.
	if urgent := plan.Urgent(); progress.askedAt.IsZero() || (urgent && !progress.urgent) {
		queue := p.dryRuns
		if urgent {
			queue = p.urgentDryRuns
		}
		select {
		case queue <- dryRunRequest{p.key, p.entry, plan.DryRun, view.WorkloadOf(plan.DryRun.Variant)}:
			progress.askedAt, progress.urgent = p.now, urgent
		default:
			p.lookAgainIn(soon)
		}
	}
	if expected = moment.Within(progress.askedAt, dryRunPatience, p.now); expected {
		p.lookAgainIn(dryRunPatience)
	}
	return expected
}

// serveDryRuns answers requests until ctx ends.
func (r *reconciler) serveDryRuns(ctx context.Context) error {
	var workers sync.WaitGroup
	for _, queue := range []chan dryRunRequest{r.dryRuns, r.urgentDryRuns} {
		for range dryRunWorkers {
			workers.Go(func() {
				serve(ctx, queue, func(request dryRunRequest) {
					r.dryRun(ctx, request)
					r.enqueue(ctx, request.key)
				})
			})
		}
	}
	workers.Wait()
	return nil
}

func (r *reconciler) dryRun(ctx context.Context, request dryRunRequest) {
	verdict := r.applier.DryRun(ctx, request.question, request.workload)
	request.entry.Lock()
	defer request.entry.Unlock()
	request.entry.dryRun = dryRunState{verdict: verdict}
}

// serve handles each request of a queue until ctx ends.
func serve[Request any](ctx context.Context, queue <-chan Request, handle func(Request)) {
	for {
		select {
		case request := <-queue:
			handle(request)
		case <-ctx.Done():
			return
		}
	}
}
