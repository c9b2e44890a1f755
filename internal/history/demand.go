package history

import (
	"math"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/size"
)

// Demand describes how the busiest pod uses one resource.
//
// It is learned from one level for every 5 minutes, so it hardly depends on how
// often samples come. Its windows count observed time: a gap makes nothing expire.
type Demand struct {
	// Level is the current level, less any burst that is not expected to last.
	Level float64
	// Sustained is what the last two levels both reached.
	Sustained float64

	// Moving means of Level.
	QuarterMean, HalfHourMean, HourMean, DayMean float64
	// Peaks of Level.
	HourPeak, DayPeak, WeekPeak float64

	// Jitter is the mean change from one level to the next, over a day.
	Jitter float64
	// Surge is how far Level passes the previous hour's peak, summed over a mean hour of the week.
	Surge float64
	// LargestJump is the most by which Level passed the previous hour's peak. It fades over a week.
	LargestJump float64

	// PeakAhead is yesterday's peak in the coming hours, or DayPeak if they were not observed.
	PeakAhead float64
	// RiseAhead is how far the hourly mean rose in those hours yesterday.
	RiseAhead float64
}

const (
	slotsPerDay  = 24 * slotsPerHour
	slotsPerWeek = 7 * slotsPerDay
	hoursPerWeek = int64(Span / time.Hour)

	// Jumps count for nothing while less than briefShare of the earlier ones was
	// still there one level later, and count in full from lastingShare on.
	briefShare, lastingShare = 0.2, 0.4
	burstMemory              = 3 * slotsPerDay
)

// learner keeps the Demand of one resource.
type learner struct {
	// slots is how many levels are final. The level of the open slot still moves.
	slots int64
	// closed ends at the last final level, and open takes the open slot as if it were final too.
	closed, open trend
	readings     slotReadings

	// levels and hourPeaks are rings of final levels, and of the peaks of whole hours.
	levels    [slotsPerHour]float32
	hourPeaks [hoursPerWeek]float32
	// Peaks of final levels: the latest 11 and 12, those of the unfinished hour, and the whole hours of a day and a week.
	peak11, peak12, thisHour, day, week float32
}

// trend is the part of a learner that each level updates.
type trend struct {
	raw, previousRaw, level      float64
	quarter, halfHour, hour, day float64
	jitter, surge, largestJump   float64
	// jumped sums the rises from one level to the next, and lasted what was left of them a level later.
	jumped, lasted float64
}

// slotReadings sums up the samples of the open slot.
type slotReadings struct {
	count, sum, squares, peak float64
	// share is how much of the slot they stand for.
	share float64
}

// add takes a reading that stands for the given time. Before it, the given number of slots have ended.
func (l *learner) add(r size.Resource, value float64, interval time.Duration, ended int64) {
	for i := range ended {
		if i > 0 {
			l.open = l.next(r, l.closed.raw) // Sampling is slower than the slots.
		}
		l.close()
	}
	s := &l.readings
	s.count, s.sum, s.squares, s.peak = s.count+1, s.sum+value, s.squares+value*value, max(s.peak, value)
	s.share = min(s.share+float64(interval)/float64(slotLength), 1)
	l.open = l.next(r, l.rawLevel(r))
}

// rawLevel is the peak of the open slot for memory. CPU is noisy over seconds
// and only slows down when short, so its level is one deviation above the mean.
func (l *learner) rawLevel(r size.Resource) float64 {
	s := &l.readings
	if r == size.Memory {
		return s.peak
	}
	level := s.peak
	if s.count > 1 {
		mean := s.sum / s.count
		level = min(level, mean+math.Sqrt(max(s.squares/s.count-mean*mean, 0)))
	}
	if l.slots == 0 {
		return level
	}
	return level*s.share + l.closed.raw*(1-s.share)
}

// next is the trend after one more level.
func (l *learner) next(r size.Resource, raw float64) trend {
	t := l.closed
	if l.slots == 0 {
		return trend{raw: raw, previousRaw: raw, level: raw, quarter: raw, halfHour: raw, hour: raw, day: raw}
	}
	level := raw
	if r == size.CPU {
		jump := max(t.raw-t.previousRaw, 0)
		t.jumped = t.jumped*(1-1/float64(burstMemory)) + jump
		t.lasted = t.lasted*(1-1/float64(burstMemory)) + min(jump, max(raw-t.previousRaw, 0))
		if raw > t.raw && l.slots >= slotsPerHour && t.lasted < lastingShare*t.jumped {
			level = t.raw + (raw-t.raw)*max(t.lasted/t.jumped-briefShare, 0)/(lastingShare-briefShare)
		}
	}
	// Until a window has filled, its mean is the plain mean of what there is.
	young := 1 / float64(l.slots+1)
	follow := func(mean *float64, value float64, slots int64) { *mean += (value - *mean) * max(young, 1/float64(slots)) }
	follow(&t.quarter, level, slotsPerHour/4)
	follow(&t.halfHour, level, slotsPerHour/2)
	follow(&t.hour, level, slotsPerHour)
	follow(&t.day, level, slotsPerDay)
	follow(&t.jitter, math.Abs(level-t.level), slotsPerDay)
	jump := max(level-float64(l.peak12), 0)
	follow(&t.surge, jump*float64(slotsPerHour), slotsPerWeek)
	t.largestJump = max(jump, t.largestJump*(1-1/float64(slotsPerWeek)))
	t.previousRaw, t.raw, t.level = t.raw, raw, level
	return t
}

// close makes the open slot final.
func (l *learner) close() {
	l.closed, l.readings = l.open, slotReadings{}
	level := ceil32(l.open.level)
	l.levels[l.slots%slotsPerHour] = level
	l.slots++

	oldest := &l.levels[l.slots%slotsPerHour]
	leaving := *oldest
	*oldest = 0
	l.peak11 = highest(l.levels[:])
	l.peak12, l.thisHour = max(l.peak11, leaving), max(l.thisHour, level)
	if l.slots%slotsPerHour != 0 {
		return
	}
	hours := l.slots / slotsPerHour
	l.hourPeaks[(hours-1)%hoursPerWeek] = l.thisHour
	l.thisHour, l.day, l.week = 0, 0, highest(l.hourPeaks[:])
	for hour := max(hours-24, 0); hour < hours; hour++ {
		l.day = max(l.day, l.hourPeaks[hour%hoursPerWeek])
	}
}

// highest compares bits, which for values that are never negative gives the same order, and is faster.
func highest(values []float32) float32 {
	var bits uint32
	for _, value := range values {
		bits = max(bits, math.Float32bits(value))
	}
	return math.Float32frombits(bits)
}

// Demand returns what has been learned about a resource. It is zero for an empty history.
func (u *Usage) Demand(r size.Resource) Demand {
	l := &u.learners[r]
	t := &l.open
	d := Demand{
		Level: t.level, Sustained: min(t.raw, t.previousRaw),
		QuarterMean: t.quarter, HalfHourMean: t.halfHour, HourMean: t.hour, DayMean: t.day,
		HourPeak: max(t.level, float64(l.peak11)),
		DayPeak:  max(t.level, float64(max(l.thisHour, l.day))),
		WeekPeak: max(t.level, float64(max(l.thisHour, l.week))),
		Jitter:   t.jitter, Surge: t.surge, LargestJump: t.largestJump,
	}
	d.PeakAhead = d.DayPeak
	if ahead := &u.calendar.ahead; ahead.seen {
		d.PeakAhead, d.RiseAhead = float64(ahead.peak[r]), float64(ahead.mean[r])
	}
	return d
}

// BusyHour is the hourly peak of Demand.Level that the given share of the last week's observed hours did not pass.
func (u *Usage) BusyHour(r size.Resource, share float64) float64 {
	l := &u.learners[r]
	var buffer [hoursPerWeek + 1]float32
	peaks := append(buffer[:0], l.hourPeaks[:min(l.slots/slotsPerHour, hoursPerWeek)]...)
	peaks = append(peaks, max(l.thisHour, ceil32(l.open.level)))
	slices.Sort(peaks)
	rank := int(math.Ceil(share * float64(len(peaks))))
	return float64(peaks[min(max(rank, 1), len(peaks))-1])
}
