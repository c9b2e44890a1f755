package timeline

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Throttling is the share of its CPU periods in which the worst pod was throttled, from a time on.
type Throttling struct {
	Time    time.Time `json:"time"`
	Percent int       `json:"percent"`
}

// throttling gives each saved hour its worst reading, and ends with the status. It is empty for a container that was never throttled.
func (s Sources) throttling(saved *state.Container, status *v1alpha1.ResourceStatus) []Throttling {
	steps := []Throttling{}
	add := func(at time.Time, percent int) {
		steps = append(slices.DeleteFunc(steps, func(step Throttling) bool { return !step.Time.Before(at) }), Throttling{at, percent})
	}
	for _, hour := range saved.Throttled {
		add(hour.Start(), int(hour.Percent))
		if end := hour.Start().Add(time.Hour); end.Before(s.SavedAt) || end.Before(s.DecidedAt) {
			add(end, 0)
		}
	}
	var present int
	if status.Strain != nil {
		present = int(status.Strain.ThrottledPercent)
	}
	if s.DecidedAt.After(s.SavedAt) && (present > 0 || len(steps) > 0) {
		add(s.DecidedAt, present)
	}
	return slices.CompactFunc(steps, func(a, b Throttling) bool { return a.Percent == b.Percent })
}
