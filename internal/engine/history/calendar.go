package history

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	slotLength   = 5 * time.Minute
	slotsPerHour = int64(time.Hour / slotLength)
	// One bucket more than the span, because the newest is only partly filled.
	keptSlots = 2*slotsPerHour + 1
	keptHours = int64(Span/time.Hour) + 1
)

// calendar holds usage by the wall clock: two hours in slots, and a week in hours.
type calendar struct {
	// slot numbers the newest slot from the Unix epoch.
	slot int64
	// slotHead and hourHead are the places of the newest buckets in their rings.
	slotHead, hourHead int64
	slots              [keptSlots]compactPair
	hours              [keptHours]hourBucket
	// sum and samples make up the newest hour's mean.
	sum     size.Usage
	samples uint64
	// closedPeak is the peak of all kept hours but the newest.
	closedPeak compactPair
	// peakAhead is yesterday's peak in the coming hours, if aheadSeen says that they were all observed.
	peakAhead compactPair
	aheadSeen bool
}

type hourBucket struct {
	peak compactPair
	mean [len(size.Resources)]share
}

func (h *hourBucket) seen() bool { return h.mean[size.CPU] != 0 }

func (c *calendar) add(at int64, peak, mean size.Usage) {
	if slot := at / int64(slotLength); slot > c.slot {
		c.advance(slot)
	}
	slot, hour := &c.slots[c.slotHead], &c.hours[c.hourHead]
	c.samples++
	for _, r := range size.Resources {
		narrow := compactOf(peak[r])
		slot[r] = max(slot[r], narrow)
		hour.peak[r] = max(hour.peak[r], narrow)
		c.sum[r] += mean[r]
		hour.mean[r] = shareOf(c.sum[r]/float64(c.samples), hour.peak[r].amount())
	}
}

func (c *calendar) advance(slot int64) {
	for range min(slot-c.slot, keptSlots) {
		c.slotHead = (c.slotHead + 1) % keptSlots
		c.slots[c.slotHead] = compactPair{}
	}
	hours := slot/slotsPerHour - c.slot/slotsPerHour
	c.slot = slot
	if hours == 0 {
		return
	}
	for range min(hours, keptHours) {
		c.hourHead = (c.hourHead + 1) % keptHours
		c.hours[c.hourHead] = hourBucket{}
	}
	c.sum, c.samples = size.Usage{}, 0
	var closed compactPair
	for i := range c.hours {
		for r, peak := range &c.hours[i].peak {
			closed[r] = max(closed[r], peak)
		}
	}
	c.closedPeak = closed
	c.lookAhead()
}

func (c *calendar) lookAhead() {
	const hoursAhead = 4
	c.peakAhead, c.aheadSeen = compactPair{}, true
	for ahead := range int64(hoursAhead + 1) {
		hour := c.hourBefore(24 - ahead)
		c.aheadSeen = c.aheadSeen && hour.seen()
		for _, r := range size.Resources {
			c.peakAhead[r] = max(c.peakAhead[r], hour.peak[r])
		}
	}
}

func (c *calendar) shiftBack(by time.Duration) { c.slot -= int64(by / slotLength) }

// peak covers the buckets from the one that holds the instant from.
func (c *calendar) peak(r size.Resource, from int64) float64 {
	first := from / int64(slotLength)
	var peak compact
	if slots := c.slot - first + 1; slots <= keptSlots {
		for back := range slots {
			peak = max(peak, c.slots[(c.slotHead+keptSlots-back)%keptSlots][r])
		}
		return peak.amount()
	}
	hours := c.slot/slotsPerHour - first/slotsPerHour + 1
	if hours >= keptHours {
		return max(c.closedPeak[r], c.hours[c.hourHead].peak[r]).amount()
	}
	for back := range hours {
		peak = max(peak, c.hourBefore(back).peak[r])
	}
	return peak.amount()
}

func (c *calendar) hourBefore(back int64) *hourBucket {
	place := c.hourHead - back
	if place < 0 {
		place += keptHours
	}
	return &c.hours[place]
}

func (c *calendar) list() []Hour {
	hours := make([]Hour, 0, keptHours)
	for back := keptHours - 1; back >= 0; back-- {
		if bucket := c.hourBefore(back); bucket.seen() {
			start := time.Unix((c.slot/slotsPerHour-back)*int64(time.Hour/time.Second), 0).UTC()
			hour := Hour{Start: start, Peak: bucket.peak.usage()}
			for r, peak := range hour.Peak {
				if hour.Mean[r] = bucket.mean[r].of(peak); back == 0 && c.samples > 0 {
					hour.Mean[r] = c.sum[r] / float64(c.samples)
				}
			}
			hours = append(hours, hour)
		}
	}
	return hours
}

// PeakAtThisTime is the peak of this hour and the next, a day ago and a week ago. Hours that were not observed count as zero.
func (u *Usage) PeakAtThisTime(r size.Resource) float64 {
	var peak compact
	for _, back := range [...]int64{23, 24, keptHours - 2, keptHours - 1} {
		peak = max(peak, u.calendar.hourBefore(back).peak[r])
	}
	return peak.amount()
}
