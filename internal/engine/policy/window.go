package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The image holds nothing but the binary.

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Windows is a set of times of the week. An empty set is always open.
type Windows []window

type window struct {
	spec       v1alpha1.TimeWindow
	start, end int // minutes since midnight
	zone       *time.Location
}

func compileWindows(specs []v1alpha1.TimeWindow) (Windows, error) {
	var windows Windows
	for _, spec := range specs {
		w := window{spec: spec}
		var err error
		if w.zone, err = time.LoadLocation(spec.TimeZone); err != nil {
			return nil, fmt.Errorf("%w; use an IANA name such as Europe/Berlin", err)
		}
		if w.start, err = minuteOfDay(spec.Start); err != nil {
			return nil, err
		}
		if w.end, err = minuteOfDay(spec.End); err != nil {
			return nil, err
		}
		windows = append(windows, w)
	}
	return windows, nil
}

func minuteOfDay(text string) (int, error) {
	if text == "24:00" {
		return 24 * 60, nil
	}
	t, err := time.Parse("15:04", text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time of day such as 22:30", text)
	}
	return t.Hour()*60 + t.Minute(), nil
}

// Open reports whether now is inside a window.
func (ws Windows) Open(now time.Time) bool {
	return len(ws) == 0 || slices.ContainsFunc(ws, func(w window) bool { return w.contains(now) })
}

func (w window) contains(now time.Time) bool {
	local := now.In(w.zone)
	minute := local.Hour()*60 + local.Minute()
	today, yesterday := local.Weekday(), (local.Weekday()+6)%7
	if w.start < w.end {
		return w.opensOn(today) && w.start <= minute && minute < w.end
	}
	return (w.opensOn(today) && minute >= w.start) || (w.opensOn(yesterday) && minute < w.end)
}

func (w window) opensOn(day time.Weekday) bool {
	return len(w.spec.Days) == 0 || slices.Contains(w.spec.Days, day.String()[:3])
}

func (ws Windows) String() string {
	parts := make([]string, len(ws))
	for i, w := range ws {
		parts[i] = strings.TrimSpace(fmt.Sprintf("%s %s-%s %s", strings.Join(w.spec.Days, ","), w.spec.Start, w.spec.End, w.zone))
	}
	return strings.Join(parts, "; ")
}
