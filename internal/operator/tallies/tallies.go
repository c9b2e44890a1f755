// Package tallies keeps each namespace's daily totals. It holds only what it has yet to save, and adds that to the stored Tally.
package tallies

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/tally"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=tallies,verbs=get;create;update

const (
	// A namespace is saved after usualChecks where there is room, and after mostChecks at the latest.
	usualChecks, mostChecks = 60, 120
	// urgency is how much sooner a namespace is saved that has an incident to tell of, or has begun to be sized.
	urgency       = 30
	keptAdditions = 4
	saveTimeout   = 30 * time.Second
	lastSavers    = 8
)

// Keeper counts for one term of leadership. It is safe for concurrent use.
type Keeper struct {
	live  client.Client
	log   logr.Logger
	start time.Time

	mutex      sync.Mutex
	namespaces map[string]*namespace
	// savedAt is the latest round of saves.
	savedAt time.Time
}

type namespace struct {
	name string
	// interval is the shortest of its workloads' since it was last saved.
	interval                 time.Duration
	firstAt, lastAt, savedAt time.Time
	pending                  tally.Book
	// sending is kept apart until it is known to be stored, under the name of its addition.
	sending  *tally.Book
	addition string
}

// NewKeeper needs a client that does not read from a cache.
func NewKeeper(live client.Client, log logr.Logger) *Keeper {
	return &Keeper{live: live, log: log, start: time.Now(), namespaces: map[string]*namespace{}}
}

// Count adds a look at a workload to its namespace's totals.
func (k *Keeper) Count(name string, cursor *tally.Cursor, decision *status.Decision, pods []*corev1.Pod) {
	step, now, interval := cursor.Advance(decision, pods, k.start), decision.Now, decision.Snapshot.Rules.Timing.Interval
	k.mutex.Lock()
	defer k.mutex.Unlock()
	n := k.namespaces[name]
	if n == nil {
		n = &namespace{name: name, firstAt: now, lastAt: now, savedAt: now}
		k.namespaces[name] = n
	}
	if len(n.pending.Entries) == 0 || interval < n.interval {
		n.interval = interval
	}
	watched, gap := now.Sub(n.lastAt), tally.LongestGap(interval)
	// Passes overlap, so one may end after a later one. Only a clock that was set back is further behind.
	if watched > 0 || watched < -gap {
		n.lastAt = now
	}
	n.pending.Add(&step, min(max(watched, 0), gap), now)
}

// Run saves until ctx ends, and then saves all that is left. It tries that until saving ends.
func (k *Keeper) Run(ctx, saving context.Context) error {
	_ = wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) {
		for _, n := range k.due(time.Now()) {
			if err := k.save(ctx, n); err != nil && ctx.Err() == nil {
				k.log.Error(err, "Cannot save the daily totals; they are kept for the next attempt", "namespace", n.name)
			}
		}
		return false, nil
	})
	var failure error
	_ = wait.PollUntilContextCancel(saving, time.Second, true, func(ctx context.Context) (bool, error) {
		failure = k.saveAll(ctx)
		return failure == nil, nil
	})
	if failure != nil {
		k.log.Error(failure, "Some daily totals were not saved in time; they lose their latest hours")
	}
	return nil
}

// due picks the namespaces to save now. One is saved for each check, and more only where some would wait beyond mostChecks.
func (k *Keeper) due(now time.Time) (due []*namespace) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	pace := time.Duration(1<<63 - 1)
	for name, n := range k.namespaces {
		if n.sending == nil && len(n.pending.Entries) == 0 && now.Sub(n.lastAt).Abs() > mostChecks*n.interval {
			delete(k.namespaces, name)
		} else if n.overdue(now) >= 1 {
			pace = min(pace, n.interval)
		}
	}
	if now.Sub(k.savedAt).Abs() < pace {
		return nil
	}
	for _, n := range k.namespaces {
		if n.overdue(now) >= 1 {
			due = append(due, n)
		}
	}
	slices.SortFunc(due, func(a, b *namespace) int { return cmp.Compare(b.priority(now), a.priority(now)) })
	due, k.savedAt = due[:min(len(due), (len(k.namespaces)+mostChecks-1)/mostChecks)], now
	for _, n := range due {
		n.savedAt = now
	}
	return due
}

// overdue is 1 or more for a namespace that should be saved. One that is new is saved often, so that a first report has figures.
func (n *namespace) overdue(now time.Time) float64 {
	if n.sending == nil && len(n.pending.Entries) == 0 {
		return 0
	}
	patience := min(max(now.Sub(n.firstAt)/4, 2*n.interval), usualChecks*n.interval)
	if n.urgent() {
		patience = min(patience, usualChecks*n.interval/urgency)
	}
	return float64(now.Sub(n.savedAt).Abs()) / float64(patience)
}

// priority gives an urgent namespace a head start, and no more, so that a crash loop cannot take every turn.
func (n *namespace) priority(now time.Time) float64 {
	checks := float64(now.Sub(n.savedAt).Abs()) / float64(n.interval)
	if n.urgent() {
		return checks + usualChecks
	}
	return checks
}

func (n *namespace) urgent() bool {
	return n.pending.SizedSince.After(n.savedAt) || slices.ContainsFunc(n.pending.Entries, func(e tally.Entry) bool { return e.Incidents() > 0 })
}

func (k *Keeper) saveAll(ctx context.Context) error {
	k.mutex.Lock()
	all := slices.Collect(maps.Values(k.namespaces))
	k.mutex.Unlock()
	var saves errgroup.Group
	saves.SetLimit(lastSavers)
	for _, n := range all {
		saves.Go(func() error {
			// Waiting mends none of these, and would hold up the next leader.
			if err := k.save(ctx, n); !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) && !errors.Is(err, tally.ErrTooNew) {
				return err
			}
			return nil
		})
	}
	return saves.Wait()
}

// save sends what an earlier attempt left, and then what is pending.
func (k *Keeper) save(ctx context.Context, n *namespace) error {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	for fresh := false; !fresh; {
		k.mutex.Lock()
		if fresh = n.sending == nil; fresh && len(n.pending.Entries) > 0 {
			n.sending, n.addition = new(n.pending), rand.Text()[:12]
			n.pending = tally.Book{SizedSince: n.pending.SizedSince}
		}
		book, addition := n.sending, n.addition
		k.mutex.Unlock()
		if book == nil {
			return nil
		}
		err := k.add(ctx, n.name, book, addition)
		gone := isNamespaceGone(err)
		if err != nil && !gone {
			return err
		}
		k.mutex.Lock()
		if n.sending = nil; gone {
			delete(k.namespaces, n.name)
		}
		k.mutex.Unlock()
	}
	return nil
}

func isNamespaceGone(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) ||
		(ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces")
}

// add adds a book to the stored one, unless that has been done.
func (k *Keeper) add(ctx context.Context, namespace string, book *tally.Book, addition string) error {
	stored, sum := &v1alpha1.Tally{}, &tally.Book{}
	err := k.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.TallyName}, stored)
	exists := err == nil
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case slices.Contains(stored.Additions, addition):
		return nil
	case exists:
		if sum, err = tally.Open(stored); errors.Is(err, tally.ErrDamaged) {
			k.log.Error(err, "The daily totals start afresh", "namespace", namespace)
		} else if err != nil {
			return err
		}
	}
	sum.Merge(book).Store(stored)
	stored.Namespace, stored.Name, stored.SavedAt = namespace, v1alpha1.TallyName, metav1.Now()
	stored.Additions = append(stored.Additions[max(len(stored.Additions)+1-keptAdditions, 0):], addition)
	if exists {
		return k.live.Update(ctx, stored)
	}
	return k.live.Create(ctx, stored)
}
