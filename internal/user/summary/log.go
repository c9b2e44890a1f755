package summary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Entry is a journal entry with its namespace.
type Entry struct {
	Namespace string `json:"namespace"`
	v1alpha1.JournalEntry
}

// LogFilter picks entries. The zero value picks all.
type LogFilter struct {
	// Workload, if set, is the only workload wanted.
	Workload *v1alpha1.WorkloadReference
	// Severity is the least severity wanted.
	Severity v1alpha1.Severity
	// AlertsOnly leaves out quiet entries.
	AlertsOnly bool
	// Since is the earliest time wanted.
	Since time.Time
	// Limit, unless zero, keeps only so many of the newest.
	Limit int
}

func (f LogFilter) matches(entry *v1alpha1.JournalEntry) bool {
	return (f.Workload == nil || f.Workload.String() == entry.Workload.String()) && !entry.Time.Time.Before(f.Since) &&
		entry.Severity.AtLeast(cmp.Or(f.Severity, v1alpha1.SeverityInfo)) && (!f.AlertsOnly || !entry.Quiet)
}

// Entries merges journals, newest first.
func Entries(journals []v1alpha1.Journal, filter LogFilter) []Entry {
	entries := []Entry{}
	for i := range journals {
		for j := range journals[i].Entries {
			if entry := &journals[i].Entries[j]; filter.matches(entry) {
				entries = append(entries, Entry{journals[i].Namespace, *entry})
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Time.Compare(a.Time.Time), cmp.Compare(b.ID, a.ID)) })
	if filter.Limit > 0 {
		entries = entries[:min(len(entries), filter.Limit)]
	}
	return entries
}

// Log reads the entries of a namespace, or of all for "", newest first.
func Log(ctx context.Context, c client.Reader, namespace string, filter LogFilter) ([]Entry, error) {
	var journals v1alpha1.JournalList
	if err := c.List(ctx, &journals, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	return Entries(journals.Items, filter), nil
}
