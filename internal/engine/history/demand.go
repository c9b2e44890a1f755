package history

import (
	"math"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Demand describes how the busiest pod uses one resource.
//
// Time is cut into slots of 5 minutes, and the samples of a slot are summed up in one number, its level.
// So Demand hardly depends on how often samples come. Its windows count observed time: a gap makes nothing expire.
type Demand struct {
	// Level is the current level, less any burst that is not expected to last.
	Level float64
	// Sustained is what the last two levels both reached, or a clear step up that has held for a minute.
	Sustained float64

	// Moving means of Level.
	QuarterMean, HourMean, DayMean float64
	// Peaks of Level.
	HalfHourPeak, HourPeak, SixHourPeak, DayPeak, WeekPeak float64
	// UsualHourPeak, which only CPU has, and UsualDayPeak are the medians of the week's hourly and daily peaks. They are zero in the first hour.
	UsualHourPeak, UsualDayPeak float64
	// PeakAhead is yesterday's peak in the coming hours, or DayPeak if they were not observed.
	PeakAhead float64

	// Jitter is the mean change from one level to the next, over a day.
	Jitter float64
	// LargestJump is the most by which Level passed the previous hour's peak. It fades over a week.
	LargestJump float64
}

const (
	slotsPerDay  = 24 * slotsPerHour
	slotsPerWeek = 7 * slotsPerDay
	hoursPerWeek = int64(Span / time.Hour)

	// A rise of CPU is believed as far as earlier rises lasted. If under 20% of them was still there 5 minutes
	// later, the container only has brief bursts, and a new rise is ignored for its first 5 minutes. From 40% on
	// it counts in full, and at 30% by half.
	briefShare, lastingShare = 0.2, 0.4
	burstMemory              = 3 * slotsPerDay

	// Usage that holds at clearStep times the last level counts at once, and not only as the slot fills.
	clearStep = 1.5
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
	hourPeaks [hoursPerWeek]compact
	// These are the peaks of the latest 5, 11 and 12 final levels, and of the unfinished hour.
	// With the open slot, 5 levels make half an hour and 11 an hour.
	peak5, peak11, peak12, thisHour float32
	// These peaks and medians of hourPeaks are worked out once an hour.
	sixHours, day, week, usualHour, usualDay compact
}

// trend is the part of a learner that each level updates.
type trend struct {
	raw, previousRaw, level float64
	quarter, hour, day      float64
	jitter, largestJump     float64
	// jumped sums the rises from one level to the next, and lasted what was left of them a level later.
	jumped, lasted float64
}

// slotReadings sums up the samples of the open slot.
type slotReadings struct {
	count, sum, squares, peak float64
	// step is the highest usage that was far above the last level, and held.
	step float64
	// share is how much of the slot they stand for.
	share float64
}

// add takes one reading. held is the lowest usage of the last minute, interval is the time since the
// previous reading, and ended is how many 5-minute slots have ended since then.
func (l *learner) add(r size.Resource, value, held float64, interval time.Duration, ended int64) {
	for i := range ended {
		if i > 0 {
			l.open = l.next(r, l.closed.raw) // Sampling is slower than the slots.
		}
		l.close(r)
	}
	s := &l.readings
	s.count, s.sum, s.squares, s.peak = s.count+1, s.sum+value, s.squares+value*value, max(s.peak, value)
	s.share = min(s.share+float64(interval)/float64(slotLength), 1)
	if held > clearStep*l.closed.raw {
		s.step = max(s.step, held)
	}
	l.open = l.next(r, max(l.rawLevel(r), s.step))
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
		return trend{raw: raw, previousRaw: raw, level: raw, quarter: raw, hour: raw, day: raw}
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
	follow := func(mean *float64, value float64, slots int64) {
		*mean += (value - *mean) * max(young, 1/float64(slots))
	}
	follow(&t.quarter, level, slotsPerHour/4)
	follow(&t.hour, level, slotsPerHour)
	follow(&t.day, level, slotsPerDay)
	follow(&t.jitter, math.Abs(level-t.level), slotsPerDay)
	t.largestJump = max(level-float64(l.peak12), t.largestJump*(1-1/float64(slotsPerWeek)))
	t.previousRaw, t.raw, t.level = t.raw, raw, level
	return t
}

// close makes the open slot final.
func (l *learner) close(r size.Resource) {
	l.closed, l.readings = l.open, slotReadings{}
	level := ceil32(l.open.level)
	l.levels[l.slots%slotsPerHour] = level
	l.slots++

	oldest := &l.levels[l.slots%slotsPerHour]
	leaving := *oldest
	*oldest = 0
	l.peak5, l.peak11 = 0, highest(l.levels[:])
	for back := range min(l.slots, slotsPerHour/2-1) {
		if level := l.levels[(l.slots-1-back)%slotsPerHour]; level > l.peak5 {
			l.peak5 = level
		}
	}
	l.peak12, l.thisHour = max(l.peak11, leaving), max(l.thisHour, level)
	if l.slots%slotsPerHour == 0 {
		l.closeHour(r)
	}
}

func (l *learner) closeHour(r size.Resource) {
	hours := l.slots / slotsPerHour
	next := int(hours % hoursPerWeek)
	l.hourPeaks[(hours-1)%hoursPerWeek], l.thisHour = compactOf(float64(l.thisHour)), 0

	var inOrder [hoursPerWeek]compact
	copy(inOrder[copy(inOrder[:], l.hourPeaks[next:]):], l.hourPeaks[:next])
	last := func(n int64) []compact { return inOrder[hoursPerWeek-min(n, hours, hoursPerWeek):] }
	peaks := last(hoursPerWeek)
	l.sixHours, l.day = slices.Max(last(6)), slices.Max(last(24))

	var buffer [hoursPerWeek / 24]compact
	days := buffer[:0]
	// Hours that make no whole day count with the oldest day.
	for rest := peaks; len(rest) > 0; {
		from := len(rest) - 24
		if from < 24 {
			from = 0
		}
		days, rest = append(days, slices.Max(rest[from:])), rest[:from]
	}
	slices.Sort(days)
	l.week, l.usualDay = days[len(days)-1], days[len(days)/2]
	if r == size.CPU {
		l.usualHour = median(peaks, l.usualHour)
	}
}

// median is the lower one. It walks there from a guess,
// which takes a step or two from the median of an hour ago, and is much faster than sorting.
func median(values []compact, guess compact) compact {
	const sign = 63
	rank, at := int64(len(values)-1)/2, int64(guess)
	for {
		// A difference with the wrong sign turns into a huge unsigned one, which no minimum picks.
		var below, above int64
		down, up := uint64(math.MaxUint64), uint64(math.MaxUint64)
		for _, value := range values {
			gap := int64(value) - at
			below, above = below-gap>>sign, above-(-gap)>>sign
			down, up = min(down, uint64(-gap-1)), min(up, uint64(gap-1))
		}
		switch {
		case below > rank:
			at -= int64(down) + 1
		case int64(len(values))-above <= rank:
			at += int64(up) + 1
		default:
			return compact(at)
		}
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
	hours := func(peak compact) float64 { return max(t.level, float64(l.thisHour), peak.amount()) }
	d := Demand{
		Level: t.level, Sustained: max(min(t.raw, t.previousRaw), min(l.readings.step, t.level)),
		QuarterMean: t.quarter, HourMean: t.hour, DayMean: t.day,
		HalfHourPeak: max(t.level, float64(l.peak5)), HourPeak: max(t.level, float64(l.peak11)),
		SixHourPeak: hours(l.sixHours), DayPeak: hours(l.day), WeekPeak: hours(l.week),
		UsualHourPeak: l.usualHour.amount(), UsualDayPeak: l.usualDay.amount(),
		Jitter: t.jitter, LargestJump: t.largestJump,
	}
	d.PeakAhead = d.DayPeak
	if u.calendar.aheadSeen {
		d.PeakAhead = u.calendar.peakAhead[r].amount()
	}
	return d
}
