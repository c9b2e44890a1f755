package history

import (
	"math"
	"slices"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	hoursPerDay = 24
	// weeksKept lets a weekly rise miss one week, such as a holiday, and still have come three times.
	weeksKept   = 4
	rhythmHours = weeksKept * int(hoursPerWeek)
)

// grade is an amount in 8 bits, in steps of 5%. Its order is that of the amounts, and zero means that nothing was observed.
type grade uint8

const gradeStep = 1.05

// gradeAmounts reach from 1m to 240 cores, and from 4Mi to almost 1Ti.
var gradeAmounts = func() (amounts [len(size.Resources)][math.MaxUint8 + 1]float64) {
	for r, lowest := range (size.Usage{1, 4 * float64(size.Mi)}) {
		for g := 1; g <= math.MaxUint8; g++ {
			amounts[r][g] = lowest * math.Pow(gradeStep, float64(g-1))
		}
	}
	return amounts
}()

// gradeOf rounds to the nearest step.
func gradeOf(r size.Resource, amount float64) grade {
	steps := math.Log(max(amount/gradeAmounts[r][1], 1)) / math.Log(gradeStep)
	return grade(min(1+math.Round(steps), math.MaxUint8))
}

func (g grade) amount(r size.Resource) float64 { return gradeAmounts[r][g] }

// rhythm holds four weeks of hourly peaks by the wall clock, and the rises that they predict.
type rhythm struct {
	// hour numbers the open hour from the Unix epoch.
	hour int64
	// levels are those of the open hour's finished slots.
	levels [len(size.Resources)][slotsPerHour]grade
	// peaks has the finished hours, newest first. onsets has the slot in which each came near its peak, in 4 bits for each resource.
	peaks  [len(size.Resources)][rhythmHours]grade
	onsets [rhythmHours]uint8
	// coming is what is expected of each hour, starting with the one before the open hour.
	coming [len(size.Resources)][hoursPerDay]rise
	// lacked is how far each of the last two hours stayed below the rise that was expected of it.
	lacked [len(size.Resources)][2]float32
}

// finish takes the levels of a slot that has ended.
func (y *rhythm) finish(slot int64, levels size.Usage) {
	for _, r := range size.Resources {
		y.levels[r][slot%slotsPerHour] = gradeOf(r, levels[r])
	}
}

// advance makes a later hour the open one.
func (y *rhythm) advance(hour int64) {
	if hour <= y.hour {
		return
	}
	passed := int(min(hour-y.hour, int64(rhythmHours)+1))
	y.hour = hour
	var onsets uint8
	for _, r := range size.Resources {
		peak := slices.Max(y.levels[r][:])
		onsets |= onsetOf(r, &y.levels[r], lowest([]grade{lowest(y.levels[r][:]), y.peaks[r][0]}), peak) << (4 * r)
		push(y.peaks[r][:], peak, passed)
		push(y.lacked[r][:], float32(max(y.coming[r][1].usual.amount(r)-peak.amount(r), 0)), passed)
		y.levels[r] = [slotsPerHour]grade{}
	}
	push(y.onsets[:], onsets, passed)
	y.forecastFrom(max(hoursPerDay-passed, 0))
}

// push ages a list by so many hours, of which the first had this value and the others none.
func push[T any](newestFirst []T, value T, hours int) {
	copy(newestFirst[min(hours, len(newestFirst)):], newestFirst)
	clear(newestFirst[:min(hours, len(newestFirst))])
	if hours <= len(newestFirst) {
		newestFirst[hours-1] = value
	}
}

// forecastFrom keeps the last so many hours of the forecast, as its first, and works out the others.
func (y *rhythm) forecastFrom(kept int) {
	for _, r := range size.Resources {
		coming := &y.coming[r]
		copy(coming[:], coming[hoursPerDay-kept:])
		for i := kept; i < hoursPerDay; i++ {
			coming[i] = y.forecast(r, i-1)
		}
	}
}

// onsetOf is the slot after the last one that was still well below the hour's peak: under a third of the way up to it.
// The way up may start in the hour before, or else noise would pick the onset of a rise that came on the hour.
func onsetOf(r size.Resource, levels *[slotsPerHour]grade, from, peak grade) (onset uint8) {
	low := from.amount(r)
	for slot, level := range levels {
		switch {
		case level == 0:
		case level.amount(r) >= low+(peak.amount(r)-low)/3:
			return onset
		default:
			onset = uint8(slot + 1) //nolint:gosec // An hour has 12 slots.
		}
	}
	return 0
}

// lowest leaves out what was not observed. It is zero if nothing was.
func lowest(grades []grade) grade {
	least := grade(math.MaxUint8)
	for _, g := range grades {
		least = min(least, g-1) // Zero wraps around to the top.
	}
	return least + 1
}

// takePeaks raises each finished hour to the calendar's peak where the rhythm has none. The calendar knows no onsets,
// so such a rise is met from the start of its hour.
func (y *rhythm) takePeaks(c *calendar) {
	y.hour = c.slot / slotsPerHour
	for back := range keptHours - 1 {
		for _, r := range size.Resources {
			if hour := c.hourBefore(back + 1); hour.seen() && y.peaks[r][back] == 0 {
				y.peaks[r][back] = gradeOf(r, hour.peak[r].amount())
			}
		}
	}
	y.forecastFrom(0)
}

// fillFrom takes the hours that only another rhythm has observed.
func (y *rhythm) fillFrom(other rhythm) {
	other.advance(y.hour)
	lead := int(min(other.hour-y.hour, int64(rhythmHours)))
	for back := range rhythmHours - lead {
		if y.peaks[size.CPU][back] == 0 {
			y.onsets[back] = other.onsets[back+lead]
			for _, r := range size.Resources {
				y.peaks[r][back] = other.peaks[r][back+lead]
			}
		}
	}
	y.forecastFrom(0)
}
