package history

import (
	"math"
	"slices"

	"trimtab.dev/trimtab/internal/engine/size"
)

// rise is what an hour is expected to bring. The zero value is no rise.
type rise struct {
	// usual has been reached three times. high is the most that was seen, but for an outlier.
	usual, high grade
	// It mostly starts in the slot start, and may be under way from the slot from until the slot until. Slot 0 begins the hour.
	start, from, until int8
	traits             trait
}

type trait uint8

const (
	isWeekly trait = 1 << iota
	// neverSkips marks a rise that came in each turn that was observed.
	neverSkips
)

// sudden reports whether it mostly starts in this hour or just before, and is not merely going on.
func (r *rise) sudden() bool { return int64(r.start) > -slotsPerHour/2 }

// cycle is a way in which rises repeat.
type cycle struct {
	// It looks at so many turns, of so many hours each.
	turns, hours int
}

var daily, weekly = cycle{7, hoursPerDay}, cycle{weeksKept, int(hoursPerWeek)}

const (
	// sightings is how often a rise must have come. After that many turns in a row without it, it is forgotten.
	sightings = 3
	// A rise is at least leastSteps grades, or 16%, above the quietest hour before it. One more outlierSteps above the usual height is an outlier.
	leastSteps, outlierSteps = 3, 4
	// A rise is also this many times the median difference between an hour and the same hour a turn earlier.
	timesTheNoise = 5
	// An hour had the rise if it came this share of the way up from the quietest hour.
	nearShare = 0.7
	// byChance is the highest chance that noise would look as regular.
	byChance = 1e-4
	// With fewer quiet hours than this, nothing shows that usage is ever reliably below the rise.
	leastQuiet = 8
	// A start may drift by as much again as it has so far, up to this many slots.
	mostDrift = 6
)

// forecast works out the rise in the hour that is so many ahead of the open one.
func (y *rhythm) forecast(r size.Resource, ahead int) rise {
	f := forecaster{rhythm: y, r: r, ahead: ahead, cycle: daily}
	f.turns = f.daysBack()
	found := f.find(0)
	f.cycle = weekly
	if higher := f.find(found.usual); higher.usual != 0 {
		return higher
	}
	return found
}

// forecaster looks at what one hour brought in earlier turns of a cycle. Starts drift, so it also looks an hour to each side.
type forecaster struct {
	*rhythm
	cycle
	r     size.Resource
	ahead int
	// near is the least peak that counts as the rise.
	near grade
}

// place is where the hour lies in the peaks, so many hours before its time.
func (f *forecaster) place(hoursBefore int) int { return hoursBefore - f.ahead - 1 }

func (f *forecaster) peak(place int) grade {
	if place < 0 || place >= rhythmHours {
		return 0
	}
	return f.peaks[f.r][place]
}

func (f *forecaster) around(place int) grade {
	return max(f.peak(place-1), f.peak(place), f.peak(place+1))
}

// quietBefore is the lowest hour in the turn that leads up to a place.
func (f *forecaster) quietBefore(place int) grade {
	return lowest(f.peaks[f.r][min(max(place, 0), rhythmHours):min(place+f.hours, rhythmHours)])
}

// daysBack is how many days hold the last seven on which the hour was observed. So a pattern outlasts an outage, or an event whose usage was dropped.
func (f *forecaster) daysBack() (days int) {
	for observed := 0; observed < daily.turns && days < 3*daily.turns; {
		if days++; f.peak(f.place(days*hoursPerDay)) != 0 {
			observed++
		}
	}
	return days
}

// topThree holds the highest values so far, in falling order.
type topThree [sightings]grade

func (t *topThree) add(g grade) {
	for i := range t {
		t[i], g = max(t[i], g), min(t[i], g)
	}
}

// find returns the cycle's rise if that is clearly above a known one.
func (f *forecaster) find(known grade) rise {
	var within, around topThree
	for turn := 1; turn <= f.turns; turn++ {
		within.add(f.peak(f.place(turn * f.hours)))
		around.add(f.around(f.place(turn * f.hours)))
	}
	// The hour itself has had this at least once, and it or its neighbours three times.
	usual := min(within[0], around[sightings-1])
	if int(usual) < int(known)+leastSteps {
		return rise{}
	}
	quiet, rose := f.quietest(usual)
	if !rose {
		return rise{}
	}
	f.near = gradeOf(f.r, quiet.amount(f.r)+nearShare*(usual.amount(f.r)-quiet.amount(f.r)))
	if within[sightings-1] >= f.near {
		usual = within[sightings-1]
	}
	if !f.standsOut(usual-quiet) || !f.recurs() {
		return rise{}
	}
	found := f.timing()
	found.usual, found.high = usual, grade(min(int(within[0]), int(usual)+outlierSteps)) //nolint:gosec // No more than within[0].
	if f.hours == weekly.hours {
		found.traits |= isWeekly
	}
	if f.count(1, f.turns, f.hours, f.stayedAway) == 0 {
		found.traits |= neverSkips
	}
	return found
}

// quietest is the level from which usage rose to a height, if it did so three times. Usage that was
// that high all day has not risen, and must not be expected back once it has fallen for good.
func (f *forecaster) quietest(height grade) (quiet grade, rose bool) {
	var depths topThree
	for turn := 1; turn <= f.turns; turn++ {
		if place := f.place(turn * f.hours); f.around(place) >= height {
			if low := f.quietBefore(place); low != 0 && low < height {
				depths.add(height - low)
			}
		}
	}
	return height - depths[sightings-1], depths[sightings-1] >= leastSteps
}

// standsOut reports whether a rise of so many grades is far more than most hours differ from one turn to the next.
func (f *forecaster) standsOut(steps grade) bool {
	var alike, all int
	peaks := &f.peaks[f.r]
	for place := range min(f.turns*f.hours, rhythmHours-f.hours) {
		if this, earlier := peaks[place], peaks[place+f.hours]; this != 0 && earlier != 0 {
			if all++; int(max(this, earlier)-min(this, earlier))*timesTheNoise <= int(steps) {
				alike++
			}
		}
	}
	return 2*alike > all
}

func (f *forecaster) came(hoursBefore int) bool { return f.around(f.place(hoursBefore)) >= f.near }

func (f *forecaster) stayedAway(hoursBefore int) bool {
	return f.peak(f.place(hoursBefore)) != 0 && !f.came(hoursBefore)
}

// count is how many of the turns from one to another, of so many hours each, pass a test.
func (f *forecaster) count(from, to, hours int, test func(hoursBefore int) bool) (turns int) {
	for turn := from; turn <= to; turn++ {
		if test(turn * hours) {
			turns++
		}
	}
	return turns
}

// recurs reports whether the rise is still going on, is due on this day of the week, and is too regular to be chance.
func (f *forecaster) recurs() bool {
	// A weekend, on which a daily rise also kept away a week earlier, is no sign that it has stopped.
	knowsDaysOff := f.hours == daily.hours && f.count(8, 14, hoursPerDay, f.came) >= sightings
	var came, missed int
	for turn := 1; turn <= f.turns; turn++ {
		switch {
		case f.came(turn * f.hours):
			came++
		case f.stayedAway(turn*f.hours) && (!knowsDaysOff || !f.stayedAway(turn*f.hours+weekly.hours)):
			if missed++; came == 0 && missed == sightings {
				return false
			}
		}
	}
	if chance, known := f.strayChance(1); known {
		return f.fitsTheWeek() && chanceOfAtLeast(came, came+missed, chance) <= byChance
	}
	// Rises that come every few hours leave no three quiet hours in a row. Those count only if they keep to their hour.
	chance, known := f.strayChance(0)
	onTime := f.count(1, f.turns, f.hours, func(hoursBefore int) bool { return f.peak(f.place(hoursBefore)) >= f.near })
	return known && f.fitsTheWeek() && chanceOfAtLeast(onTime, came+missed, chance) <= byChance
}

func (f *forecaster) fitsTheWeek() bool {
	daysInTheThirdWeek := f.count(15, 21, hoursPerDay, f.came)
	if f.hours == weekly.hours {
		// What came on most days is a daily rise, and is forgotten as soon as one.
		return daysInTheThirdWeek <= sightings
	}
	// A rise of working days has kept away from this day of the week twice.
	return !f.stayedAway(weekly.hours) || !f.stayedAway(2*weekly.hours) || daysInTheThirdWeek == 0
}

// strayChance is how likely noise alone is to put such a rise into an hour, give or take some. It counts the rises that nothing announced
// one turn earlier. Among 50 quiet hours, give or take one, none gives 0.6% and 5 give 27%. It reports whether there were enough quiet hours to tell.
func (f *forecaster) strayChance(giveOrTake int) (float64, bool) {
	// Few quiet hours without a stray are no proof that there are none.
	strays, quiet := 0.1, 1.0
	peaks, own, width := &f.peaks[f.r], f.place(f.hours), 2*giveOrTake+1
	for place := range min(own+f.turns*f.hours, rhythmHours-f.hours-1) {
		turnBefore := peaks[place+f.hours-giveOrTake:][:width]
		if peaks[place] == 0 || turnBefore[giveOrTake] == 0 || slices.Max(turnBefore) >= f.near || (giveOrTake > 0 && peaks[place+1] >= f.near) {
			continue
		}
		if quiet++; peaks[place] >= f.near && (place-own+giveOrTake+f.hours)%f.hours >= width {
			strays++
		}
	}
	return 1 - math.Pow(1-strays/quiet, float64(width)), quiet >= leastQuiet
}

// chanceOfAtLeast is the upper tail of the binomial distribution.
func chanceOfAtLeast(hits, tries int, each float64) (chance float64) {
	ways := 1.0
	for n := tries; n >= hits; n-- {
		chance += ways * math.Pow(each, float64(n)) * math.Pow(1-each, float64(tries-n))
		ways *= float64(n) / float64(tries-n+1)
	}
	return chance
}

// timing finds when in the hour the rise is to be expected.
func (f *forecaster) timing() rise {
	const hour = int8(slotsPerHour)
	var buffer [7]int8
	starts, until := buffer[:0], int8(0)
	for turn := 1; turn <= f.turns; turn++ {
		place := f.place(turn * f.hours)
		for offset := -1; offset <= 1; offset++ {
			if f.peak(place-offset) >= f.near {
				starts = append(starts, int8(offset)*hour+int8(f.onsets[place-offset]>>(4*f.r)&0xf)) //nolint:gosec // Both are small.
				break
			}
		}
		if f.peak(place) >= f.near {
			until = hour
		}
	}
	slices.Sort(starts)
	earliest, latest := starts[0], starts[len(starts)-1]
	drift := min(latest-earliest, mostDrift)
	if len(starts) <= weeksKept { // So few starts are likely to show only half of the drift.
		drift = min(2*drift, mostDrift)
	}
	return rise{start: starts[len(starts)/2], from: max(earliest-drift, -mostDrift), until: max(until, min(latest+drift+1, hour+mostDrift))}
}
