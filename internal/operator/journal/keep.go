package journal

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

const (
	// capacity is the API's bound on a Journal's entries.
	capacity = 3 * v1alpha1.JournalEntriesPerSeverity
	// maxOpen leaves room for 20 other entries of each severity, so that new ones still reach the receivers.
	maxOpen = capacity - 3*20
)

// mayLast reports whether an entry is of the kind that opens an alert.
func mayLast(entry *v1alpha1.JournalEntry) bool {
	return entry.Action == v1alpha1.ActionNotice && entry.Severity != v1alpha1.SeverityInfo
}

// IsOpen reports whether an entry tells of an alert whose cause lasts. It says yes where it cannot know yet,
// since an entry is recorded before the status that lists its alert is written.
func IsOpen(ctx context.Context, cached client.Reader, namespace string, entry *v1alpha1.JournalEntry) bool {
	if !mayLast(entry) {
		return false
	}
	var sizing v1alpha1.Sizing
	if err := cached.Get(ctx, client.ObjectKey{Namespace: namespace, Name: entry.Workload.SizingName()}, &sizing, client.UnsafeDisableDeepCopy); err != nil {
		return !apierrors.IsNotFound(err)
	}
	status := &sizing.Status
	if status.GoneSince != nil {
		return false
	}
	return status.DecidedAt == nil || status.DecidedAt.Unix() <= entry.Time.Unix() ||
		slices.ContainsFunc(status.Alerts, func(alert v1alpha1.OpenAlert) bool { return alert.AnnouncedBy(entry) })
}

// trim cuts entries, which are newest first, to a Journal's capacity. The newest entry of each open alert stays,
// the critical ones first, and the severities share the rest of the room equally.
func trim(entries []v1alpha1.JournalEntry, isOpen func(*v1alpha1.JournalEntry) bool) (kept, dropped []v1alpha1.JournalEntry) {
	type cause struct {
		workload          v1alpha1.WorkloadReference
		container, reason string
		resource          v1alpha1.ResourceName
	}
	open, held := map[cause]bool{}, make([]bool, len(entries))
	for _, severity := range []v1alpha1.Severity{v1alpha1.SeverityCritical, v1alpha1.SeverityWarning} {
		for i := range entries {
			e := &entries[i]
			if key := (cause{e.Workload, e.Container, e.Reason, e.Resource}); e.Severity == severity && len(open) < maxOpen && !open[key] && isOpen(e) {
				open[key], held[i] = true, true
			}
		}
	}
	room, counts := (capacity-len(open))/3, map[v1alpha1.Severity]int{}
	for i, entry := range entries {
		if !held[i] {
			counts[entry.Severity]++
		}
		if held[i] || counts[entry.Severity] <= room {
			kept = append(kept, entry)
		} else {
			dropped = append(dropped, entry)
		}
	}
	return kept, dropped
}

// tally counts entries as a Journal's totals do.
type tally map[v1alpha1.Severity]int64

func (t tally) add(entries []v1alpha1.JournalEntry) {
	for i := range entries {
		if !entries[i].Quiet {
			t[entries[i].Severity]++
		}
	}
}
