// Package journal records changes and alerts: in the namespace's Journal, as Kubernetes events, and in the log.
package journal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=journals,verbs=get;create;update
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch

const (
	// gather is how long a namespace's entries collect into one write.
	gather    = 300 * time.Millisecond
	lastFlush = 5 * time.Second
	writers   = 4
)

var entriesTotal = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "trimtab_journal_entries_total",
	Help: "Journal entries, by severity, action and reason.",
}, []string{"severity", "action", "reason"})

var entriesLost = prometheus.NewCounter(prometheus.CounterOpts{
	Name: "trimtab_journal_entries_lost_total",
	Help: "Entries that the API server refused, or that were dropped because too many waited to be stored.",
})

func init() { metrics.Registry.MustRegister(entriesTotal, entriesLost) }

// Writer stores entries in the background, so that sizing never waits for it.
type Writer struct {
	live   client.Client
	cached client.Reader
	events record.EventRecorder
	log    logr.Logger
	queue  workqueue.TypedRateLimitingInterface[string]

	mutex sync.Mutex
	// pending holds each namespace's entries, oldest first.
	pending map[string][]v1alpha1.JournalEntry
	// lost holds what each namespace's totals have yet to count of the entries that were never stored.
	lost map[string]tally
}

// NewWriter returns a Writer, which stores nothing until it is started. live must not read from a cache.
// cached is for the Sizings, which say which alerts are open.
func NewWriter(live client.Client, cached client.Reader, events record.EventRecorder, log logr.Logger) *Writer {
	return &Writer{
		live: live, cached: cached, lost: map[string]tally{}, events: events, log: log, pending: map[string][]v1alpha1.JournalEntry{},
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](gather, 10*time.Second)),
	}
}

// Record announces entries about a Sizing's workload.
func (w *Writer) Record(sizing *v1alpha1.Sizing, entries ...v1alpha1.JournalEntry) {
	for i := range entries {
		entry := &entries[i]
		entriesTotal.WithLabelValues(string(entry.Severity), string(entry.Action), entry.Reason).Inc()
		w.log.Info(entry.Message, "severity", entry.Severity, "namespace", sizing.Namespace, "workload", entry.Workload.String(),
			"container", entry.Container, "resource", entry.Resource, "action", entry.Action, "reason", entry.Reason)
		kind, message := corev1.EventTypeWarning, entry.Message
		if entry.Severity == v1alpha1.SeverityInfo {
			kind = corev1.EventTypeNormal
		}
		if entry.Container != "" {
			message = entry.Container + ": " + message
		}
		w.events.Event(sizing, kind, entry.Reason, shorten(message))
	}
	w.Restore(sizing.Namespace, entries...)
}

// Restore stores entries that may have been announced before a crash. Those that the Journal has are dropped.
func (w *Writer) Restore(namespace string, entries ...v1alpha1.JournalEntry) {
	if len(entries) == 0 {
		return
	}
	w.mutex.Lock()
	w.hold(namespace, append(w.pending[namespace], entries...))
	w.mutex.Unlock()
	w.queue.AddAfter(namespace, gather)
}

// hold makes entries a namespace's pending ones, less what a Journal would not keep anyway, so that an outage cannot
// fill the memory. No status can be written in an outage, so every alert counts as open. The caller has the mutex.
func (w *Writer) hold(namespace string, oldestFirst []v1alpha1.JournalEntry) {
	if len(oldestFirst) > capacity+v1alpha1.JournalEntriesPerSeverity {
		slices.Reverse(oldestFirst)
		kept, dropped := trim(oldestFirst, mayLast)
		w.lose(namespace, dropped)
		slices.Reverse(kept)
		oldestFirst = kept
	}
	w.pending[namespace] = oldestFirst
}

// lose counts entries that will never be stored. The caller has the mutex.
func (w *Writer) lose(namespace string, entries []v1alpha1.JournalEntry) {
	entriesLost.Add(float64(len(entries)))
	if w.lost[namespace] == nil {
		w.lost[namespace] = tally{}
	}
	w.lost[namespace].add(entries)
}

// Start stores entries until ctx ends, and then those that are left.
func (w *Writer) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			for w.flushNext(ctx) {
			}
		})
	}
	<-ctx.Done()
	w.queue.ShutDown()
	running.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastFlush)
	defer cancel()
	w.mutex.Lock()
	namespaces := slices.Collect(maps.Keys(w.pending))
	w.mutex.Unlock()
	var failures error
	for _, namespace := range namespaces {
		failures = errors.Join(failures, w.flush(ctx, namespace))
	}
	if failures != nil {
		w.log.Error(failures, "Some entries were not stored before the stop")
	}
	return nil
}

func (w *Writer) flushNext(ctx context.Context) bool {
	namespace, stopped := w.queue.Get()
	if stopped {
		return false
	}
	defer w.queue.Done(namespace)
	if err := w.flush(ctx, namespace); err != nil && ctx.Err() == nil {
		w.log.Error(err, "Storing entries failed, and is tried again")
		w.queue.AddRateLimited(namespace)
	} else {
		w.queue.Forget(namespace)
	}
	return true
}

func (w *Writer) flush(ctx context.Context, namespace string) error {
	w.mutex.Lock()
	entries, lost := w.pending[namespace], maps.Clone(w.lost[namespace])
	delete(w.pending, namespace)
	w.mutex.Unlock()
	if len(entries) == 0 {
		return nil
	}
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultRetry, lostRace, func() error { return w.store(ctx, namespace, entries, lost) })
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err == nil || namespaceIsGone(err) {
		for severity, count := range lost {
			w.lost[namespace][severity] -= count
		}
		return nil
	}
	if apierrors.IsInvalid(err) {
		// Trying again would hold up every later entry. These are still in the log and the events.
		w.log.Error(err, "The API server refused entries", "namespace", namespace)
		w.lose(namespace, entries)
		return nil
	}
	w.hold(namespace, append(entries, w.pending[namespace]...))
	return fmt.Errorf("writing the Journal of %s: %w", namespace, err)
}

// namespaceIsGone is false where only the Journal or its kind is missing, which a later try can mend.
func namespaceIsGone(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsNotFound(err) {
		details := status.Status().Details
		return details != nil && details.Kind == "namespaces"
	}
	return apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

func (w *Writer) store(ctx context.Context, namespace string, entries []v1alpha1.JournalEntry, lost tally) error {
	journal := &v1alpha1.Journal{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.JournalName}}
	if err := w.live.Get(ctx, client.ObjectKeyFromObject(journal), journal); client.IgnoreNotFound(err) != nil {
		return err
	}
	merged, added := merge(journal.Entries, entries)
	journal.Entries, _ = trim(merged, func(entry *v1alpha1.JournalEntry) bool { return IsOpen(ctx, w.cached, namespace, entry) })
	totals := tally{}
	maps.Copy(totals, journal.Totals)
	totals.add(added)
	for severity, count := range lost {
		totals[severity] += count
	}
	unchanged := len(added) == 0 && maps.Equal(totals, journal.Totals)
	journal.Totals, journal.ManagedFields = totals, nil
	switch {
	case unchanged:
		return nil
	case journal.ResourceVersion == "":
		return w.live.Create(ctx, journal)
	default:
		return w.live.Update(ctx, journal)
	}
}
