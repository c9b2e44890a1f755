package sizing

import (
	"context"
	"time"

	"trimtab.dev/trimtab/internal/engine/status"
)

// nodeReadingTimeout is all that readings of nodes which hang can delay a check by.
const nodeReadingTimeout = 10 * time.Second

func (r *reconciler) measureNodes(ctx context.Context, interval time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, nodeReadingTimeout)
	defer cancel()
	_ = r.Observer.MeasureNodes(ctx, interval/2, time.Now()) // Each workload's reasons tell of a failure that lasts.
}

// claimRoom tells the ledger what the workload's pods need of their nodes.
func (p *pass) claimRoom(decision *status.Decision) {
	claims := decision.Work.Claims
	claims.Until = p.now.Add(claimChecks * decision.Snapshot.Rules.Timing.Interval)
	p.Observer.Capacity().Claim(p.entry.name.String(), claims)
}

// settleNodes has the ledger choose, and spares the workloads that it concerns the wait for their next check.
func (r *reconciler) settleNodes(ctx context.Context, interval time.Duration) {
	told := map[key]bool{}
	for _, pod := range r.Observer.Capacity().Settle(interval, time.Now()) {
		workload, err := r.Observer.WorkloadOf(ctx, pod.Object())
		if k := (key{pod.Namespace, workload}); err == nil && !told[k] {
			told[k] = true
			r.enqueue(ctx, k)
		}
	}
}
