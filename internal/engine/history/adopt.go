package history

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Adopt takes over a history from another source if that covers more time, and reports whether it did.
// No peak is lost: one that the other source missed counts as seen just after its last sample.
func (u *Usage) Adopt(other *Usage) bool {
	end, ok := other.Latest()
	if !ok || other.covered <= u.covered {
		return false
	}
	merged := *other
	if own, ok := u.Latest(); ok {
		known := map[time.Time]Hour{}
		for _, hour := range other.Hours() {
			known[hour.Start] = hour
		}
		// Only memory: the other source's CPU is a mean over a longer time, so its peaks are always lower.
		missed := Sample{Time: end.Time.Add(time.Millisecond), Peak: end.Peak, Mean: end.Mean}
		for _, hour := range u.Hours() {
			if peak := hour.Peak[size.Memory]; peak > known[hour.Start].Peak[size.Memory] {
				missed.Peak[size.Memory] = max(missed.Peak[size.Memory], peak)
			}
		}
		merged.Add(missed)
		merged.Add(own)
		merged.rhythm.fillFrom(u.rhythm)
	}
	// The other source may end so long ago that it has expired.
	if merged.covered <= u.covered {
		return false
	}
	*u = merged
	return true
}
