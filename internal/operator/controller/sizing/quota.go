package sizing

import (
	"context"
	"hash/crc32"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/status"
)

// claimChecks is how many checks a claim on a quota outlives the decision that made it.
const claimChecks = 3

// quotaLocks let one workload of a namespace at a time read the room in its quotas and claim it.
// No API call is made under one, so namespaces can share them.
type quotaLocks [64]sync.Mutex

func (l *quotaLocks) of(namespace string) *sync.Mutex {
	return &l[int(crc32.ChecksumIEEE([]byte(namespace)))%len(l)]
}

// decideWithinQuota decides, and tells the workload's neighbours what it was granted and what it waits for.
func (p *pass) decideWithinQuota(ctx context.Context, view *observe.View) (*status.Decision, error) {
	if len(view.Snapshot.Quota.Caps) == 0 {
		p.dropClaim(ctx)
		return p.step(view), nil
	}
	decision, news, err := p.claimQuota(ctx, view)
	p.tellNeighbours(ctx, news)
	return decision, err
}

func (p *pass) dropClaim(ctx context.Context) {
	p.tellNeighbours(ctx, p.Observer.Ledger().Drop(p.key.Namespace, p.entry.name.Name))
}

// tellNeighbours spares them the wait for their next check.
func (p *pass) tellNeighbours(ctx context.Context, news quota.News) {
	var neighbours []key
	switch {
	case news.BeginsWaiting: // Any of them may have a decrease that is already safe.
		neighbours = p.workloadsIn(ctx, p.key.Namespace)
	case news.Releases:
		neighbours = p.claimantsIn(ctx, p.key.Namespace)
	}
	for _, neighbour := range neighbours {
		if neighbour != p.key {
			p.enqueue(ctx, neighbour)
		}
	}
}

func (p *pass) claimQuota(ctx context.Context, view *observe.View) (decision *status.Decision, news quota.News, err error) {
	lock, s := p.quotaLocks.of(p.key.Namespace), &view.Snapshot
	lock.Lock()
	defer lock.Unlock()
	// A neighbour may have claimed room since the view was made.
	if s.Quota, err = p.Observer.Quota(ctx, view.Workload, p.now); err != nil {
		return nil, news, err
	}
	decision = p.step(view)
	claim := decision.QuotaClaim()
	claim.Until = p.now.Add(claimChecks * s.Rules.Timing.Interval)
	return decision, p.Observer.Ledger().Set(p.key.Namespace, p.entry.name.Name, claim), nil
}

// claimantsIn lists the workloads that a change of a quota, or of its use, may let grow.
func (r *reconciler) claimantsIn(ctx context.Context, namespace string) []key {
	// A decision that has read the quota as it was must first make its claim.
	lock := r.quotaLocks.of(namespace)
	lock.Lock()
	names := r.Observer.Ledger().Claimants(namespace)
	lock.Unlock()
	var keys []key
	for _, name := range names {
		if sizing, _ := r.Observer.Sizing(ctx, namespace, name); sizing != nil { // A new Sizing brings an event of its own.
			keys = append(keys, keyOf(sizing))
		}
	}
	return keys
}

// +kubebuilder:rbac:groups=trimtab.dev,resources=journals,verbs=list;watch

// onRefusedPods takes up what the replicas' webhooks note on a Journal, and wakes the workloads that are to make room.
func (r *reconciler) onRefusedPods() handler.TypedFuncs[client.Object, key] {
	take := func(ctx context.Context, journal client.Object, q queue) {
		begins := false
		for _, refusal := range observe.RefusedPodsOf(journal.GetAnnotations()).Pods {
			begins = r.Observer.Ledger().Refuse(journal.GetNamespace(), refusal, time.Now()) || begins
		}
		if begins {
			for _, k := range r.workloadsIn(ctx, journal.GetNamespace()) {
				q.Add(k)
			}
		}
	}
	return handler.TypedFuncs[client.Object, key]{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { take(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetAnnotations()[v1alpha1.AnnotationRefusedPods] != e.ObjectNew.GetAnnotations()[v1alpha1.AnnotationRefusedPods] {
				take(ctx, e.ObjectNew, q)
			}
		},
	}
}
