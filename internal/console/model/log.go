package model

import (
	"cmp"
	"context"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/summary"
)

// LogQuery picks journal entries.
type LogQuery struct {
	Search    string
	Namespace string
	// Workload is the name of a Sizing.
	Workload string
	// Severity is the least severity wanted.
	Severity v1alpha1.Severity
	// Shown, if set, is what a page adds to an entry's own text, so that a search finds that too.
	Shown func(*v1alpha1.JournalEntry) string
	Paging
}

// Log is a page of journal entries, newest first.
type Log struct {
	Entries []summary.Entry `json:"entries"`
	Paging
	// Namespaces lists those that have a journal.
	Namespaces []string `json:"namespaces"`
}

// located points at an entry, so that thousands can be sorted without being copied.
type located struct {
	namespace string
	entry     *v1alpha1.JournalEntry
}

func newestFirst(found []located) []located {
	slices.SortFunc(found, func(a, b located) int {
		if order := b.entry.Time.Compare(a.entry.Time.Time); order != 0 {
			return order
		}
		return cmp.Compare(b.entry.ID, a.entry.ID)
	})
	return found
}

func copied(found []located) []summary.Entry {
	entries := make([]summary.Entry, len(found))
	for i, f := range found {
		entries[i] = summary.Entry{Namespace: f.namespace, JournalEntry: *f.entry}
	}
	return entries
}

// Log reads the journals that the user may list.
func (r *Reader) Log(ctx context.Context, query LogQuery) (Log, error) {
	all, err := r.Viewer.Journals(ctx, "")
	if err != nil {
		return Log{}, err
	}
	journals, err := r.Viewer.Journals(ctx, query.Namespace)
	if err != nil {
		return Log{}, err
	}
	words, least := newSearch(query.Search), cmp.Or(query.Severity, v1alpha1.SeverityInfo)
	matches := func(namespace string, e *v1alpha1.JournalEntry) bool {
		var shown string
		if len(words) > 0 && query.Shown != nil {
			shown = query.Shown(e)
		}
		return words.matches(namespace, e.Workload.Kind, e.Workload.Name, e.Container, e.Pod, string(e.Action), e.Reason, e.Message, shown)
	}
	var found []located
	for _, journal := range journals {
		for i := range journal.Entries {
			e := &journal.Entries[i]
			if e.Severity.AtLeast(least) && (query.Workload == "" || query.Workload == e.Workload.SizingName()) && matches(journal.Namespace, e) {
				found = append(found, located{journal.Namespace, e})
			}
		}
	}
	found, paging := cut(newestFirst(found), query.Paging)
	return Log{copied(found), paging, distinct(slices.Concat(all, journals), (*v1alpha1.Journal).GetNamespace)}, nil
}

// Alerts is what the bell shows: the open alerts, and the unread entries of warning and above, but for those of the restart hold.
type Alerts struct {
	Critical int `json:"critical"`
	Warning  int `json:"warning"`
	// Newest holds a few of them, the critical ones first.
	Newest []summary.Entry `json:"newest"`
	// LatestID is what to mark as read to clear the bell. It stands for the newest alert of each namespace.
	LatestID string `json:"latestID,omitempty"`
	// Open holds the first 20 alerts whose cause lasts, read or not, and OpenTotal counts them all.
	Open      []summary.OpenAlert `json:"open"`
	OpenTotal int                 `json:"openTotal"`
	// Loading is true while only the open alerts are known.
	Loading bool `json:"-"`
	// Badges counts, by severity, the alerts that are unread or open. One that is both counts once.
	Badges map[v1alpha1.Severity]int `json:"-"`
}

func (a *Alerts) addOpen(open []summary.OpenAlert, unread map[v1alpha1.Severity][]located) {
	const shown = 20
	a.Open, a.OpenTotal, a.Badges = open[:min(len(open), shown)], len(open), map[v1alpha1.Severity]int{}
	byWorkload := map[[2]string][]*v1alpha1.JournalEntry{}
	for severity, found := range unread {
		a.Badges[severity] = len(found)
		for _, f := range found {
			if f.entry.Action == v1alpha1.ActionNotice {
				key := [2]string{f.namespace, f.entry.Workload.String()}
				byWorkload[key] = append(byWorkload[key], f.entry)
			}
		}
	}
	for i := range open {
		if alert := &open[i]; !slices.ContainsFunc(byWorkload[[2]string{alert.Namespace, alert.Workload.String()}], alert.AnnouncedBy) {
			a.Badges[alert.Severity]++
		}
	}
}

// Alerts returns the open alerts, and those that came after the LatestID that was last read.
func (r *Reader) Alerts(ctx context.Context, lastRead string) (Alerts, error) {
	const shown = 8
	sizings, err := r.Viewer.Sizings(ctx, "")
	if err != nil {
		return Alerts{}, err
	}
	var journals []*v1alpha1.Journal
	if r.journalsLater = r.Refreshes && len(sizings) > manyWorkloads && !r.Viewer.JournalsAtHand(); !r.journalsLater {
		if journals, err = r.Viewer.Journals(ctx, ""); err != nil {
			return Alerts{}, err
		}
	}
	alerts := Alerts{Loading: r.journalsLater}
	unread, read, newestIDs := map[v1alpha1.Severity][]located{}, parseReadMark(lastRead), map[string]string{}
	for _, journal := range journals {
		readUpTo, newestID := read.of(journal.Namespace), ""
		for i := range journal.Entries {
			if e := &journal.Entries[i]; e.Severity != v1alpha1.SeverityInfo && !e.Quiet {
				if newestID = max(newestID, e.ID); e.ID > readUpTo {
					unread[e.Severity] = append(unread[e.Severity], located{journal.Namespace, e})
				}
			}
		}
		newestIDs[journal.Namespace] = newestID
	}
	if len(unread) > 0 {
		alerts.LatestID = formatReadMark(newestIDs)
	}
	alerts.addOpen(summary.OpenAlerts(sizings), unread)
	critical, warning := unread[v1alpha1.SeverityCritical], unread[v1alpha1.SeverityWarning]
	alerts.Critical, alerts.Warning = len(critical), len(warning)
	newest := newestFirst(critical)
	if len(newest) < shown {
		newest = append(newest, newestFirst(warning)...)
	}
	alerts.Newest = copied(newest[:min(len(newest), shown)])
	return alerts, nil
}
