package notify

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// routineExpiry is how long an alert below critical waits for its receiver. Critical ones and open ones never expire.
const routineExpiry = 24 * time.Hour

// route is a receiver with the general settings filled in.
type route struct {
	v1alpha1.Receiver
	cluster, troubleshootingURL string
}

func routeOf(settings *v1alpha1.Notifications, receiver v1alpha1.Receiver) route {
	receiver.MinSeverity = cmp.Or(receiver.MinSeverity, settings.MinSeverity, v1alpha1.SeverityWarning)
	return route{receiver, settings.ClusterName, settings.TroubleshootingURL}
}

func (r route) covers(namespace string) bool {
	return len(r.Namespaces) == 0 || slices.ContainsFunc(r.Namespaces, func(pattern string) bool {
		matched, _ := path.Match(pattern, namespace)
		return matched
	})
}

// cursor is how far one receiver has got.
type cursor struct {
	// Since keeps a new receiver from getting the journals' whole past.
	Since time.Time `json:"since"`
	// Delivered holds the newest delivered ID by NAMESPACE/SEVERITY. Each severity
	// has its own mark so that critical alerts can go ahead of older warnings.
	Delivered map[string]string `json:"delivered,omitempty"`
	// Filter is what the receiver took when the cursor last moved. It is nil in a cursor that has just been made.
	Filter *filter `json:"filter,omitempty"`
}

// filter is the part of a route that picks alerts.
type filter struct {
	MinSeverity v1alpha1.Severity `json:"minSeverity"`
	Namespaces  []string          `json:"namespaces,omitempty"`
}

func (f *filter) isOf(r route) bool {
	return f != nil && f.MinSeverity == r.MinSeverity && slices.Equal(f.Namespaces, r.Namespaces)
}

// refilter passes over the entries from before a change of filter that only the new filter takes.
func (c *cursor) refilter(journals []v1alpha1.Journal, r route, changedAt time.Time) {
	old := c.Filter
	if c.Filter = (&filter{r.MinSeverity, r.Namespaces}); old == nil {
		return
	}
	before := route{Receiver: v1alpha1.Receiver{MinSeverity: old.MinSeverity, Namespaces: old.Namespaces}}
	var passed []Alert
	for _, alert := range c.pending(journals, r, func(string, *v1alpha1.JournalEntry) bool { return true }, changedAt) {
		if alert.Time.Time.Before(changedAt) && (!before.covers(alert.Namespace) || !alert.Severity.AtLeast(before.MinSeverity)) {
			passed = append(passed, alert)
		}
	}
	c.advance(passed)
}

func markKey(namespace string, severity v1alpha1.Severity) string {
	return namespace + "/" + string(severity)
}

// rewind undoes what a clock that ran ahead did to Since, which would hide every alert until then.
// It reports whether it had to.
func (c *cursor) rewind(now time.Time) bool {
	ahead := c.Since.After(now)
	if ahead {
		c.Since = now.Add(-newReceiverLookBack)
	}
	return ahead
}

// openCheck reports whether an entry tells of an alert whose cause lasts.
type openCheck func(namespace string, entry *v1alpha1.JournalEntry) bool

// pending lists what the receiver has yet to get: the most severe first, then the oldest.
func (c *cursor) pending(journals []v1alpha1.Journal, r route, isOpen openCheck, now time.Time) []Alert {
	var alerts []Alert
	for _, severity := range severities {
		if !severity.AtLeast(r.MinSeverity) {
			break
		}
		first := len(alerts)
		for i := range journals {
			if r.covers(journals[i].Namespace) {
				alerts = c.appendNew(alerts, &journals[i], severity)
			}
		}
		slices.SortFunc(alerts[first:], func(a, b Alert) int { return cmp.Compare(a.ID, b.ID) })
	}
	return slices.DeleteFunc(alerts, func(a Alert) bool {
		return a.Severity != v1alpha1.SeverityCritical && now.Sub(a.Time.Time) > routineExpiry && !isOpen(a.Namespace, &a.JournalEntry)
	})
}

func (c *cursor) appendNew(alerts []Alert, journal *v1alpha1.Journal, severity v1alpha1.Severity) []Alert {
	mark := c.Delivered[markKey(journal.Namespace, severity)]
	for i := range journal.Entries {
		entry := &journal.Entries[i]
		if entry.Severity == severity && !entry.Quiet && entry.ID > mark && !entry.Time.Time.Before(c.Since) {
			alerts = append(alerts, Alert{Namespace: journal.Namespace, JournalEntry: *entry})
		}
	}
	return alerts
}

// advance records a delivered batch, which is a prefix of pending's result.
func (c *cursor) advance(batch []Alert) {
	if c.Delivered == nil {
		c.Delivered = map[string]string{}
	}
	for _, alert := range batch {
		c.Delivered[markKey(alert.Namespace, alert.Severity)] = alert.ID
	}
}

// compact drops the marks that Since can stand in for, so that the cursor grows
// with recent alerts and not with the cluster's age. Nothing may be pending.
func (c *cursor) compact(journals []v1alpha1.Journal, now time.Time) {
	if floor := now.Add(-routineExpiry); floor.After(c.Since) {
		c.Since = floor
	}
	recent := map[string]bool{}
	for i := range journals {
		recent[journals[i].Namespace] = slices.ContainsFunc(journals[i].Entries, func(entry v1alpha1.JournalEntry) bool {
			return !entry.Time.Time.Before(c.Since)
		})
	}
	for key := range c.Delivered {
		if namespace, _, _ := strings.Cut(key, "/"); !recent[namespace] {
			delete(c.Delivered, key)
		}
	}
}
