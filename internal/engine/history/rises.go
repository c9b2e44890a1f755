package history

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Lead is how long before its earliest start a rise is due.
const Lead = 10 * time.Minute

// Rise is usage that has come back at the same time of the day, or of the week, at least three times.
type Rise struct {
	// Usual is the level that it has reached three times.
	Usual float64
	// Start is when it usually starts, and Due when to be ready for it.
	Start, Due time.Time
	Weekly     bool
}

// Ahead sums up the rises that are near.
type Ahead struct {
	// Due is the usual level of the rises that are due or under way.
	Due float64
	// High is the most that they will bring, with those that follow without a break.
	High float64
	// Soon is the most that any rise will bring within three hours, or one for a pace that follows no ramp.
	Soon float64
	// Regular is the most that any rise of the coming day will bring.
	Regular float64
}

// slotsFromOpenHour counts from the start of the open hour, and reports whether the forecast is for that time.
func (y *rhythm) slotsFromOpenHour(now time.Time) (int64, bool) {
	slot := now.Unix()/int64(slotLength/time.Second) - y.hour*slotsPerHour
	return slot, slot > -slotsPerHour && slot < 2*slotsPerHour
}

const (
	leadSlots = int64(Lead / slotLength)
	// gentleSteps grades are three times as much.
	gentleSteps = 22
)

// Ahead looks at the rises that are due now. It follows them for so many hours, so that one resize can cover a ramp.
func (u *Usage) Ahead(r size.Resource, now time.Time, hours int) (ahead Ahead) {
	slot, current := u.rhythm.slotsFromOpenHour(now)
	coming, regular := &u.rhythm.coming[r], grade(0)
	for i := range coming {
		regular = max(regular, coming[i].high)
	}
	if !current || regular == 0 {
		return ahead
	}
	ahead.Regular = regular.amount(r)
	// A rise that starts within an hour counts as the beginning of a ramp. So does a gentle one within
	// three, since the foot of a ramp is too close to the quietest hour to count as a rise.
	soon, gentle := slot+int64(min(max(hours, 1), 3))*slotsPerHour, int(u.rhythm.peaks[r][0])+gentleSteps
	reach, horizon := slot+leadSlots+int64(min(hours, 1))*slotsPerHour, slot+leadSlots+int64(hours)*slotsPerHour
	for i, begins := 0, -slotsPerHour; i < hoursPerDay && begins-mostDrift <= max(horizon, soon); i, begins = i+1, begins+slotsPerHour {
		rise := &coming[i]
		from, until, lower := begins+int64(rise.from), begins+int64(rise.until), u.rhythm.lowerToday(r, rise)
		if rise.usual == 0 || until <= slot {
			continue
		}
		usual := rise.usual.amount(r) - lower
		if from <= soon {
			ahead.Soon = max(ahead.Soon, usual)
		}
		if from > horizon || (from > reach && (from > soon || int(rise.usual) > gentle)) {
			continue
		}
		if from <= slot+leadSlots {
			if ahead.Due = max(ahead.Due, usual); rise.sudden() {
				ahead.High = max(ahead.High, rise.high.amount(r)-lower)
			}
		}
		ahead.High, reach = max(ahead.High, usual), max(reach, until)
	}
	return ahead
}

// lowerToday is how far below its usual level a rise is taken to stay, since the last two hours have, as on a holiday.
// Load that takes days off says nothing of a rise that never does.
func (y *rhythm) lowerToday(r size.Resource, of *rise) float64 {
	if of.traits&neverSkips != 0 && y.coming[r][0].traits&neverSkips == 0 {
		return 0
	}
	return float64(min(y.lacked[r][0], y.lacked[r][1]))
}

// NextRise returns the first rise of the coming day that passes an amount, and reports whether there is one.
// It may be under way. Where a ramp goes on rising, Usual is its top.
func (u *Usage) NextRise(r size.Resource, now time.Time, above float64) (next Rise, found bool) {
	slot, current := u.rhythm.slotsFromOpenHour(now)
	timeOf := func(slot int64) time.Time {
		return time.Unix((u.rhythm.hour*slotsPerHour+slot)*int64(slotLength/time.Second), 0).UTC()
	}
	for i, begins := 0, -slotsPerHour; current && i < hoursPerDay; i, begins = i+1, begins+slotsPerHour {
		rise := &u.rhythm.coming[r][i]
		switch passes := rise.usual.amount(r) > above && begins+int64(rise.until) > slot; {
		case passes && !found:
			next, found = Rise{Start: timeOf(begins + int64(max(rise.start, rise.from))), Due: timeOf(begins + int64(rise.from) - leadSlots), Weekly: rise.traits&isWeekly != 0}, true
			fallthrough
		case passes:
			next.Usual = max(next.Usual, rise.usual.amount(r))
		case found:
			return next, true
		}
	}
	return next, found
}
