package state

import (
	"reflect"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
)

// FollowClock notices a clock that was set back, and then treats whatever lies ahead of now as having just happened.
// So a hold is neither lost nor stretched by the size of the jump.
func (w *Workload) FollowClock(now time.Time) {
	if !slices.ContainsFunc(w.Containers, func(c *Container) bool { return c.SeenAt.Sub(now) > moment.Skew }) {
		return
	}
	for _, c := range w.Containers {
		c.Signs.Saturation, c.Signs.Growth = Saturation{}, Growth{}
		c.Timeline = NewTimeline(slices.DeleteFunc(c.Timeline.Points(), func(p Point) bool { return p.At.After(now) })...)
	}
	clampTimes(reflect.ValueOf(w), now)
}

// clampTimes finds every timestamp by reflection, so that a new one cannot be forgotten.
// The tag clock:"identity" exempts those that tell one record from another, and must never change.
func clampTimes(value reflect.Value, now time.Time) {
	switch value.Kind() {
	case reflect.Pointer:
		clampTimes(value.Elem(), now)
	case reflect.Slice, reflect.Array:
		for i := range value.Len() {
			clampTimes(value.Index(i), now)
		}
	case reflect.Struct:
		if t, isTime := value.Addr().Interface().(*time.Time); isTime {
			*t = moment.Earlier(*t, now)
			return
		}
		for field, content := range value.Fields() {
			if field.IsExported() && field.Tag.Get("clock") != "identity" {
				clampTimes(content, now)
			}
		}
	default:
	}
}
