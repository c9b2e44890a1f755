package reason

import (
	"fmt"
	"time"
)

const day = 24 * time.Hour

// Span is a duration that prints in words, such as "90 seconds", "24 hours" or "6 days 23 hours", because "120m" also
// reads as millicores. It rounds down, so that no sentence claims more history than there is.
type Span time.Duration

func (s Span) String() string {
	switch d := max(time.Duration(s), 0); {
	case d >= 2*day:
		return twoUnits(d/day, "day", d%day/time.Hour, "hour")
	case d >= 2*time.Hour || d.Truncate(time.Minute) == time.Hour:
		return twoUnits(d/time.Hour, "hour", d%time.Hour/time.Minute, "minute")
	case d >= 2*time.Minute || d.Truncate(time.Second) == time.Minute:
		return twoUnits(d/time.Minute, "minute", d%time.Minute/time.Second, "second")
	case d > 0 && d < time.Second:
		return "under a second"
	default:
		return count(d/time.Second, "second")
	}
}

// twoUnits leaves out the smaller unit once it is less than a tenth of the whole.
func twoUnits(large time.Duration, largeUnit string, small time.Duration, smallUnit string) string {
	if small == 0 || large >= 10 {
		return count(large, largeUnit)
	}
	return count(large, largeUnit) + " " + count(small, smallUnit)
}

func count(n time.Duration, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", int64(n), unit)
}
