package state

import (
	"slices"
	"time"
)

// SetBack follows a clock that was set back: whatever lies ahead of now has just happened.
// So a hold is neither lost nor stretched by the size of the jump.
func (w *Workload) SetBack(now time.Time) {
	clamp := func(times ...*time.Time) {
		for _, t := range times {
			if t.After(now) {
				*t = now
			}
		}
	}
	clamped := func(times []time.Time) []time.Time {
		times = slices.Clone(times)
		for i := range times {
			clamp(&times[i])
		}
		return times
	}
	for _, c := range w.Containers {
		signs, decisions := &c.Signs, &c.Decisions
		clamp(&c.SeenAt, &signs.Startup.Since, &signs.Kill.At, &signs.Eviction.At, &decisions.ChangedAt, &decisions.MetKill, &decisions.Leak.GrowingAt)
		signs.Saturation, signs.Growth = Saturation{}, Growth{}
		decisions.Leak.Raises, c.Kills = clamped(decisions.Leak.Raises), clamped(c.Kills)
		for r := range decisions.Resources {
			track := &decisions.Resources[r]
			clamp(&track.DeclaredAt, &track.OwnerAt, &track.LimitRaisedAt, &track.Trial.At, &track.Trial.CanaryAt, &track.Undo.At)
		}
		c.Timeline = NewTimeline(slices.DeleteFunc(c.Timeline.Points(), func(p Point) bool { return p.At.After(now) })...)
	}
	for i := range w.Episodes {
		clamp(&w.Episodes[i].SeenAt)
	}
	for i := range w.Pods {
		note := &w.Pods[i]
		clamp(&note.Sent.At, &note.Raise.At, &note.Failure.At, &note.Refusal.At)
	}
	clamp(&w.Replacements.At, &w.Replacements.Newest, &w.Replacements.UnsizedAt)
	w.Replacements.Stuck = clamped(w.Replacements.Stuck)
}
