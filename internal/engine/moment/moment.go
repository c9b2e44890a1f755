// Package moment compares times that come from clocks which may disagree or jump.
package moment

import "time"

// Skew is how far ahead of the operator's clock a node's may be.
const Skew = time.Minute

// Within reports whether t is set and less than span ago. A time ahead of now
// counts for as long, so that a clock set back cannot stretch a hold without end.
func Within(t time.Time, span time.Duration, now time.Time) bool {
	return !t.IsZero() && now.Sub(t).Abs() < span
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
