// Package tally adds up, for each day, what a namespace's pods reserved and what befell them. Like decide, it is pure.
package tally

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// KeptDays is 13 months, so that a month can be held against the same month of the year before.
const KeptDays = 400

const secondsPerDay = 24 * 60 * 60

// Day counts the days since 1970, in UTC.
type Day int32

// DayOf is the day that holds a moment.
func DayOf(t time.Time) Day { return Day(t.Unix() / secondsPerDay) }

// Start is the day's first moment.
func (d Day) Start() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Day) String() string { return d.Start().Format(time.DateOnly) }

// Totals are sums over a stretch of time. They cover only the time in which the operator was watching.
type Totals struct {
	// Seconds is how long the namespace was watched.
	Seconds float64
	// PodSeconds adds up the lives of its pods. SizedSeconds is the part of that in workloads that Trimtab sizes, and
	// MeasuredSeconds the part with readings.
	PodSeconds, SizedSeconds, MeasuredSeconds float64
	// AboveSeconds is the part of MeasuredSeconds in which a pod used more than it requested.
	AboveSeconds size.Usage
	// Declared is what the pods would have reserved without Trimtab, and Reserved what they did, in millicore-seconds and byte-seconds.
	Declared, Reserved size.Usage
	// Kills are those for lack of memory. Evictions are a kubelet's, and Drains are all other evictions, and preemptions.
	Kills, Restarts, Evictions, Drains float64
}

// field is one of the totals, with the unit in which it is stored.
type field struct {
	value *float64
	unit  float64
}

// fields is in the order of the stored format.
func (t *Totals) fields() [14]field {
	const millisecond, mebibyte = 1e-3, float64(size.Mi)
	return [...]field{
		{&t.Seconds, millisecond}, {&t.PodSeconds, millisecond}, {&t.SizedSeconds, millisecond}, {&t.MeasuredSeconds, millisecond},
		{&t.AboveSeconds[size.CPU], millisecond}, {&t.AboveSeconds[size.Memory], millisecond},
		{&t.Declared[size.CPU], 1}, {&t.Declared[size.Memory], mebibyte}, {&t.Reserved[size.CPU], 1}, {&t.Reserved[size.Memory], mebibyte},
		{&t.Kills, 1}, {&t.Restarts, 1}, {&t.Evictions, 1}, {&t.Drains, 1},
	}
}

// Add adds other totals.
func (t *Totals) Add(other *Totals) {
	theirs := other.fields()
	for i, own := range t.fields() {
		*own.value += *theirs[i].value
	}
}

// Incidents counts all that befell the pods.
func (t *Totals) Incidents() float64 { return t.Kills + t.Restarts + t.Evictions + t.Drains }

// Freed is the declared requests less the reserved ones, in millicore-seconds or byte-seconds.
func (t *Totals) Freed(r size.Resource) float64 { return t.Declared[r] - t.Reserved[r] }

// Entry is the totals of one day. The day on which sizing began has two.
type Entry struct {
	Day Day
	// Since is false for the time before Trimtab sized any workload of the namespace.
	Since bool
	Totals
}

// Book is a namespace's entries, oldest first. The zero value is empty.
type Book struct {
	Entries []Entry
	// SizedSince is zero until a workload has been seen being sized.
	SizedSince time.Time
}

func (b *Book) add(day Day, since bool, totals *Totals) {
	order := func(e Entry) int {
		if e.Since {
			return 2*int(e.Day) + 1
		}
		return 2 * int(e.Day)
	}
	wanted := Entry{Day: day, Since: since}
	i, found := slices.BinarySearchFunc(b.Entries, wanted, func(a, b Entry) int { return cmp.Compare(order(a), order(b)) })
	if !found {
		b.Entries = slices.Insert(b.Entries, i, wanted)
	}
	b.Entries[i].Add(totals)
}

// Add records a workload's step, and for how long the namespace has been watched since the last step of any of its workloads.
func (b *Book) Add(step *Step, watched time.Duration, now time.Time) {
	if step.SizedEarlier && b.SizedSince.IsZero() {
		// The namespace's other workloads were only looked at first, so their time was not "before".
		*b = *(&Book{SizedSince: now}).Merge(b)
	}
	totals := step.Totals
	if totals.Seconds = watched.Seconds(); totals != (Totals{}) {
		b.add(DayOf(now), !b.SizedSince.IsZero(), &totals)
	}
	if step.Sized && b.SizedSince.IsZero() {
		b.SizedSince = now
	}
}

// Merge adds a later book, and returns b. Once sizing has begun, nothing more counts as before.
func (b *Book) Merge(later *Book) *Book {
	for i := range later.Entries {
		e := &later.Entries[i]
		b.add(e.Day, e.Since || !b.SizedSince.IsZero(), &e.Totals)
	}
	if b.SizedSince.IsZero() {
		b.SizedSince = later.SizedSince
	}
	// The oldest go by their number and not by their age, so that a clock that jumps ahead erases nothing.
	b.Entries = b.Entries[max(len(b.Entries)-KeptDays-1, 0):]
	return b
}
