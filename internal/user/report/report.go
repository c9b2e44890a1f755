// Package report judges a stretch of sizing from the namespaces' daily totals: what was freed, and how the pods fared before and since.
package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/tally"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Report covers whole days in UTC, up to and with today.
type Report struct {
	From string `json:"from"`
	To   string `json:"to"`
	// WatchedHours is how much of those days the operator has totals for.
	WatchedHours float64 `json:"watchedHours"`
	Freed        Freed   `json:"freed"`
	// Before and Since cover the same namespaces: those that have both. Where none is sized yet, Before covers all.
	// Each is null where it is not known.
	Before *Health `json:"before"`
	Since  *Health `json:"since"`
	// SinceWithoutBefore covers the sized namespaces whose time before is not on record.
	SinceWithoutBefore *Health     `json:"sinceWithoutBefore"`
	Namespaces         []Namespace `json:"namespaces"`
	Days               []Day       `json:"days"`
	// Notes say what the figures leave out.
	Notes []string `json:"notes"`

	prices *v1alpha1.Prices
}

// Namespace is one namespace's part of a report.
type Namespace struct {
	Name string `json:"name"`
	// SizedSince is when Trimtab was first seen sizing a workload in it.
	SizedSince time.Time `json:"sizedSince,omitzero"`
	SavedAt    time.Time `json:"savedAt"`
	Freed      Freed     `json:"freed"`
	// Before covers as many days as the report does, up to SizedSince. Each is null where it is not known.
	Before *Health `json:"before"`
	Since  *Health `json:"since"`

	// entries are those that the figures come from.
	entries []tally.Entry
}

// Day is the mean of what all pods declared and reserved on one day.
type Day struct {
	Date     string          `json:"date"`
	Declared summary.Amounts `json:"declared"`
	Reserved summary.Amounts `json:"reserved"`

	day tally.Day
}

// Freed is declared requests less reserved ones, since sizing began. It is net, and negative where more was reserved.
type Freed struct {
	CoreHours float64 `json:"cpuCoreHours"`
	GiBHours  float64 `json:"memoryGiBHours"`
	// Mean is what was free at an average moment, and Declared what was declared then.
	Mean     summary.Amounts `json:"mean"`
	Declared summary.Amounts `json:"declared"`
	// Worth is the price of those hours, at today's prices.
	Worth *summary.Money `json:"worth,omitempty"`
}

// Health is how the pods fared over a stretch of time.
type Health struct {
	// Hours is how long that was, and PodHours adds up the pods' lives in it.
	Hours    float64 `json:"hours"`
	PodHours float64 `json:"podHours"`
	// SizedPercent is the share of PodHours in workloads that Trimtab sizes.
	SizedPercent float64 `json:"sizedPercent"`
	Kills        int64   `json:"kills"`
	Restarts     int64   `json:"restarts"`
	// Evictions are a kubelet's, for lack of room. OtherEvictions are drains, preemptions and Trimtab's own.
	Evictions      int64 `json:"evictions"`
	OtherEvictions int64 `json:"otherEvictions"`
	// These are the shares of the pods' measured time above their request. They are null where there were no readings.
	CPUAbovePercent    *float64 `json:"cpuAboveRequestPercent"`
	MemoryAbovePercent *float64 `json:"memoryAboveRequestPercent"`
}

// Days is how many days a report on a span of time covers.
func Days(span time.Duration) (int, error) {
	const day = 24 * time.Hour
	if span <= 0 || span > tally.KeptDays*day {
		return 0, fmt.Errorf("a report covers from 1 to %d days, which is all that is kept; write it like 30d", tally.KeptDays)
	}
	return int((span + day - 1) / day), nil
}

// List reads the Tallies of a namespace, or of all for "".
func List(ctx context.Context, c client.Reader, namespace string) (tallies []v1alpha1.Tally, err error) {
	err = paging.Each(ctx, c, &v1alpha1.TallyList{}, func(page *v1alpha1.TallyList) error {
		tallies = append(tallies, page.Items...)
		return nil
	}, client.InNamespace(namespace), client.Limit(100))
	if err != nil {
		return nil, fmt.Errorf("reading the daily totals: %w", err)
	}
	return tallies, nil
}

// New reports on the last days. Prices may be nil.
func New(tallies []v1alpha1.Tally, days int, prices *v1alpha1.Prices, now time.Time) *Report {
	today := tally.DayOf(now)
	first := today - tally.Day(days) + 1
	r := &Report{From: first.String(), To: today.String(), Namespaces: []Namespace{}, Days: []Day{}, Notes: []string{}, prices: prices}
	var period, sized, before, since, sinceAlone, neverSized sum
	for i := range tallies {
		stored := &tallies[i]
		book, err := tally.Open(stored)
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The namespace %s is left out, because %v.", stored.Namespace, err))
			continue
		}
		inPeriod := between(book.Entries, first, today)
		if watched := new(sum).add(inPeriod).total(); watched.PodSeconds == 0 {
			continue
		}
		earlier, later := phase(inPeriod, false), phase(inPeriod, true)
		if !book.SizedSince.IsZero() {
			began := tally.DayOf(book.SizedSince)
			earlier = phase(between(book.Entries, began-tally.Day(days), began), false)
		}
		n := Namespace{
			Name: stored.Namespace, SizedSince: book.SizedSince.UTC(), SavedAt: stored.SavedAt.UTC(), entries: slices.Concat(earlier, later),
			Freed: new(sum).add(later).freed(prices), Before: new(sum).add(earlier).health(), Since: new(sum).add(later).health(),
		}
		r.Namespaces = append(r.Namespaces, n)
		period.add(inPeriod)
		sized.add(later)
		switch {
		case n.Since == nil:
			neverSized.add(earlier)
		case n.Before == nil:
			sinceAlone.add(later)
		default:
			before.add(earlier)
			since.add(later)
		}
	}
	slices.SortFunc(r.Namespaces, func(a, b Namespace) int { return cmp.Compare(a.Name, b.Name) })
	r.WatchedHours, r.Freed = rounded(period.total().Seconds/secondsPerHour), sized.freed(prices)
	r.Before, r.Since, r.SinceWithoutBefore = before.health(), since.health(), sinceAlone.health()
	if !r.Sized() {
		r.Before = neverSized.health()
	}
	for _, day := range slices.Sorted(maps.Keys(period.days)) {
		if t := period.days[day]; t.Seconds > 0 {
			r.Days = append(r.Days, Day{day.String(), mean(t.Declared, t.Seconds), mean(t.Reserved, t.Seconds), day})
		}
	}
	r.addNotes(days, now.Sub(first.Start()))
	return r
}

// Sized reports whether any namespace was sized in the report's days.
func (r *Report) Sized() bool { return r.Since != nil || r.SinceWithoutBefore != nil }

func between(entries []tally.Entry, first, last tally.Day) []tally.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e tally.Entry) bool { return e.Day < first || e.Day > last })
}

func phase(entries []tally.Entry, since bool) []tally.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e tally.Entry) bool { return e.Since != since })
}

func mean(amountSeconds size.Usage, seconds float64) summary.Amounts {
	return summary.Amounts{CPU: whole(amountSeconds[size.CPU] / seconds), Memory: whole(amountSeconds[size.Memory]/seconds/float64(size.Mi)) * size.Mi}
}
