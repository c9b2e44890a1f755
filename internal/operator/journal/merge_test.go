package journal

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func entryAt(at time.Time, severity v1alpha1.Severity, message string) v1alpha1.JournalEntry {
	return v1alpha1.JournalEntry{Time: metav1.Time{Time: at}, Severity: severity, Message: message}
}

func routine(n int) []v1alpha1.JournalEntry {
	entries := make([]v1alpha1.JournalEntry, n)
	for i := range entries {
		entries[i] = entryAt(noon.Add(time.Duration(i)*time.Second), v1alpha1.SeverityInfo, fmt.Sprint("routine ", i))
	}
	return entries
}

func TestRoutineEntriesCannotPushOutACriticalOne(t *testing.T) {
	entries := append([]v1alpha1.JournalEntry{entryAt(noon, v1alpha1.SeverityCritical, "killed")}, routine(1000)...)
	merged, _ := merge(nil, entries)
	merged, _ = trim(merged, mayLast)
	if len(merged) != 101 || merged[0].Message != "routine 999" || merged[99].Message != "routine 900" || merged[100].Message != "killed" {
		t.Errorf("kept %d entries, from %q to %q", len(merged), merged[0].Message, merged[len(merged)-1].Message)
	}
}

func TestIDsRiseWhenTheClockIsSetBack(t *testing.T) {
	stored, _ := merge(nil, routine(2))
	merged, _ := merge(stored, []v1alpha1.JournalEntry{
		entryAt(noon.AddDate(-1, 0, 0), v1alpha1.SeverityInfo, "a"), entryAt(noon.AddDate(-1, 0, 0), v1alpha1.SeverityInfo, "b"),
	})
	for i := range merged[1:] {
		if merged[i].ID <= merged[i+1].ID {
			t.Errorf("%q has the ID %s, and the older %q has %s", merged[i].Message, merged[i].ID, merged[i+1].Message, merged[i+1].ID)
		}
	}
}

func TestAnEntryOfferedAgainIsKeptOnce(t *testing.T) {
	long := entryAt(noon.Add(300*time.Millisecond), v1alpha1.SeverityCritical, strings.Repeat("é", 5000))
	stored, _ := merge(nil, []v1alpha1.JournalEntry{long})
	if message := stored[0].Message; len(message) > maxMessage || !utf8.ValidString(message) {
		t.Errorf("the message has %d bytes, valid: %v", len(message), utf8.ValidString(message))
	}
	long.Time.Time = noon // Stored times have whole seconds.
	merged, added := merge(slices.Clone(stored), append(routine(1), long))
	if len(merged) != 2 || len(added) != 1 {
		t.Errorf("%d entries were added, which makes %d", len(added), len(merged))
	}
}

func TestOpenAlertsBeyondCountLeaveAJournalBoundedAndRoomForNews(t *testing.T) {
	entries := routine(500)
	for i := range 1000 {
		alert := entryAt(noon, v1alpha1.SeverityWarning, "open")
		if alert.Action, alert.Container = v1alpha1.ActionNotice, fmt.Sprint(i); i >= 850 {
			alert.Severity = v1alpha1.SeverityCritical
		}
		entries = append(entries, alert)
	}
	kept, _ := trim(entries, mayLast)
	counts := tally{}
	counts.add(kept)
	if len(kept) > capacity || counts[v1alpha1.SeverityCritical] != 150 || counts[v1alpha1.SeverityInfo] != 20 {
		t.Errorf("kept %v", counts)
	}
}
