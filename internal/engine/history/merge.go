package history

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Merge joins two copies of a history that each took readings of their own, as an old and a new leader do.
// The copy that covers more time is kept whole. The other adds its later readings and its hourly peaks, and a peak of
// memory that is news also counts as seen just now, so that no size falls below it.
func (u *Usage) Merge(other *Usage) {
	shorter := *other
	if shorter.covered > u.covered || u.Empty() {
		*u, shorter = shorter, *u
	}
	for n := MaxReadings - 1; n >= 0; n-- {
		if sample, ok := shorter.Recent(n); ok && sample.Time.UnixNano() > u.latest().at {
			u.Add(sample)
		}
	}
	if shorter.Empty() {
		return
	}
	u.rhythm.fillFrom(shorter.rhythm)
	if missed := u.calendar.takePeaks(&shorter.calendar); missed > 0 {
		sample := u.latest().sample()
		sample.Time, sample.Peak[size.Memory] = sample.Time.Add(time.Millisecond), missed
		latest := u.latest().sample()
		latest.Time = sample.Time.Add(time.Millisecond)
		u.Add(sample)
		u.Add(latest)
	}
}

// takePeaks raises each hour to the peaks of a calendar that ends no later. It returns the highest peak of memory that was news.
func (c *calendar) takePeaks(other *calendar) (missed float64) {
	lag := max(c.slot/slotsPerHour-other.slot/slotsPerHour, 0)
	for back := lag; back < keptHours; back++ {
		own, theirs := c.hourBefore(back), other.hourBefore(back-lag)
		if theirs.peak[size.Memory] > own.peak[size.Memory] {
			missed = max(missed, theirs.peak[size.Memory].amount())
		}
		if !own.seen() {
			*own = *theirs
		}
		for r, peak := range theirs.peak {
			if peak > own.peak[r] {
				own.peak[r], own.mean[r] = peak, shareOf(own.mean[r].of(own.peak[r].amount()), peak.amount())
			}
			if back > 0 {
				c.closedPeak[r] = max(c.closedPeak[r], peak)
			}
		}
	}
	return missed
}
