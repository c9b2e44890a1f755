// Package history condenses a container's usage into a fixed amount of state,
// in constant time per sample. It has no clock: time comes from the samples.
package history

import (
	"math"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// Span is how far back peaks and hours reach.
	Span = 7 * 24 * time.Hour
	// MaxReadings is how many of the latest samples are kept one by one.
	MaxReadings = 10

	// Silence for longer than minGap, and than gapSteps usual intervals, is a gap.
	minGap   = 10 * time.Minute
	gapSteps = 3
	// maxStep is the longest interval that can still be regular sampling.
	maxStep = time.Hour
	// heldFor is a little under a minute, so that two checks of the usual loop span it.
	heldFor = 45 * time.Second
	// rewindAfter samples in order, all well before the latest, mean that the clock was set back.
	rewindAfter = 5
)

// Times outside this range come from a broken clock, and would overflow nanoseconds.
const (
	earliestSecond = 0
	latestSecond   = 1 << 33
)

// Sample is one reading of a container across the pods of its workload.
type Sample struct {
	Time time.Time
	// Peak is the usage of the busiest eligible pod.
	Peak size.Usage
	// Mean is the mean usage of the eligible pods.
	Mean size.Usage
}

// Usage is the history of one container. The zero value is empty, and a copy is independent.
type Usage struct {
	count   uint64
	covered time.Duration
	// interval is the time between the last two samples, gap or not.
	interval time.Duration
	// unbroken is how many of the readings came after the last gap.
	unbroken uint64
	readings [MaxReadings]reading
	behind   behind
	calendar calendar
	rhythm   rhythm
	learners [len(size.Resources)]learner
}

type reading struct {
	at         int64
	peak, mean size.Usage
}

// behind tracks a run of samples from before the latest one.
type behind struct {
	count uint64
	at    int64
}

// Add records a sample. It ignores one that is not newer than the latest or has
// a value that is negative or not finite. When samples keep arriving in order
// from well before the latest, the clock was set back, and the history follows it.
func (u *Usage) Add(s Sample) {
	if !s.valid() {
		return
	}
	at := s.Time.UnixNano()
	if u.count > 0 && at <= u.latest().at && !u.rewind(at) {
		return
	}
	u.behind = behind{}
	for _, r := range size.Resources {
		s.Mean[r] = math.Abs(s.Mean[r]) // Minus zero is valid, but would sort above every peak.
		s.Peak[r] = max(s.Peak[r], s.Mean[r])
	}
	// After a gap, a reading opens the next slot and stands for all of it.
	standsFor, endedSlots := slotLength, int64(min(u.count, 1)) //nolint:gosec // Zero or one.
	if u.count > 0 && u.elapse(time.Duration(at-u.latest().at)) {
		standsFor, endedSlots = u.interval, at/int64(slotLength)-u.latest().at/int64(slotLength)
	}
	if previous := u.latest().at / int64(slotLength); endedSlots > 0 {
		u.rhythm.finish(previous, size.Usage{u.learners[size.CPU].open.raw, u.learners[size.Memory].open.raw})
	}
	u.rhythm.advance(at / int64(time.Hour))
	for _, r := range size.Resources {
		u.learners[r].add(r, s.Peak[r], u.held(r, s.Peak[r], at), standsFor, endedSlots)
	}
	u.calendar.add(at, s.Peak, s.Mean)
	u.readings[u.count%MaxReadings] = reading{at, s.Peak, s.Mean}
	u.count++
	u.unbroken = min(u.unbroken+1, MaxReadings)
}

// held is the least of a new reading and those that reach heldFor back from it, or of as many as are kept.
func (u *Usage) held(r size.Resource, least float64, at int64) float64 {
	if u.unbroken == 0 {
		return 0
	}
	for n := range u.unbroken {
		earlier := &u.readings[(u.count-1-n)%MaxReadings]
		if least = min(least, earlier.peak[r]); at-earlier.at >= int64(heldFor) {
			break
		}
	}
	return least
}

func (s *Sample) valid() bool {
	if second := s.Time.Unix(); second < earliestSecond || second >= latestSecond {
		return false
	}
	for _, r := range size.Resources {
		if !plausible(s.Peak[r]) || !plausible(s.Mean[r]) {
			return false
		}
	}
	return true
}

func plausible(amount float64) bool { return amount >= 0 && amount <= float64(size.Ceiling) }

// elapse accounts for the time since the previous sample, and reports whether that was regular sampling and not a gap.
func (u *Usage) elapse(interval time.Duration) bool {
	regular := interval <= minGap || (interval <= maxStep && interval <= gapSteps*min(u.interval, maxStep))
	switch {
	case regular:
		u.covered += interval
	case interval >= Span/2:
		// Most of the week's peaks have expired, and what is left cannot justify a decrease.
		u.covered, u.unbroken = 0, 0
	case interval >= 24*time.Hour:
		// The week now lacks those days, so it no longer counts as whole.
		u.covered, u.unbroken = min(u.covered, Span-interval), 0
	default:
		u.unbroken = 0
	}
	u.interval = interval
	return regular
}

// rewind moves the whole history to just before at, once the clock has clearly been set back.
func (u *Usage) rewind(at int64) bool {
	back := time.Duration(u.latest().at - at)
	if back <= minGap || at == u.behind.at {
		return false
	}
	if at < u.behind.at {
		u.behind.count = 0
	}
	u.behind = behind{u.behind.count + 1, at}
	if u.behind.count < rewindAfter {
		return false
	}
	// Whole hours keep every bucket aligned with the clock.
	shift := back.Truncate(time.Hour) + time.Hour
	if u.latest().at < int64(shift) {
		return false
	}
	for i := range u.readings {
		u.readings[i].at = max(u.readings[i].at-int64(shift), 0)
	}
	u.calendar.shiftBack(shift)
	u.rhythm.hour -= int64(shift / time.Hour)
	u.interval = 0
	return true
}

func (u *Usage) latest() *reading { return &u.readings[(u.count+MaxReadings-1)%MaxReadings] }

func (r *reading) sample() Sample {
	return Sample{Time: time.Unix(0, r.at).UTC(), Peak: r.peak, Mean: r.mean}
}

// Latest returns the newest sample, if there is one.
func (u *Usage) Latest() (Sample, bool) { return u.Recent(0) }

// Empty reports whether there is no sample.
func (u *Usage) Empty() bool { return u.count == 0 }

// LatestPeak is the usage of the busiest pod in the newest sample, or zero.
func (u *Usage) LatestPeak(r size.Resource) float64 { return u.latest().peak[r] }

// MeanSince returns the mean usage in the sample that came n before the latest, if that was after a time. It reaches as far as Recent.
func (u *Usage) MeanSince(r size.Resource, n int, since time.Time) (float64, bool) {
	if n < 0 || uint64(n) >= u.unbroken {
		return 0, false
	}
	reading, second := &u.readings[(u.count-1-uint64(n))%MaxReadings], since.Unix()
	return reading.mean[r], second < earliestSecond || (second < latestSecond && reading.at > since.UnixNano())
}

// Recent returns the sample that came n before the latest. It reaches neither
// across a gap nor past MaxReadings.
func (u *Usage) Recent(n int) (Sample, bool) {
	if n < 0 || uint64(n) >= u.unbroken {
		return Sample{}, false
	}
	return u.readings[(u.count-1-uint64(n))%MaxReadings].sample(), true
}

// Covered is the time that was observed. Gaps do not count, and one of half a Span or more starts the count again.
func (u *Usage) Covered() time.Duration { return u.covered }

// Peak is the highest usage in the window that ends at the latest sample, up to
// Span. The window is widened to whole buckets, so the result is never too low.
func (u *Usage) Peak(r size.Resource, window time.Duration) float64 {
	if u.count == 0 {
		return 0
	}
	from := u.latest().at - int64(min(max(window, 0), Span))
	if u.count <= MaxReadings || u.readings[u.count%MaxReadings].at < from {
		peak := 0.0
		for i := range u.readings {
			if u.readings[i].at >= from {
				peak = max(peak, u.readings[i].peak[r])
			}
		}
		return peak
	}
	return u.calendar.peak(r, max(from, 0))
}

// Hour sums up the samples of one hour of the clock. Its peak is at most 0.1% too high, and its mean is off by at most 0.4% of the peak.
type Hour struct {
	Start      time.Time
	Peak, Mean size.Usage
}

// Hours returns the hours of the last 7 days that have samples, oldest first.
func (u *Usage) Hours() []Hour {
	if u.count == 0 {
		return nil
	}
	return u.calendar.list()
}
