package state

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Point is a container's size and number of pods from a time on.
type Point struct {
	At       time.Time `json:"at"`
	Declared size.Size `json:"declared"`
	InForce  size.Size `json:"inForce"`
	Pods     int       `json:"pods"`
}

// Points are oldest first.
type Points []Point

// At returns the point that holds at a time, and whether there is one.
func (p Points) At(t time.Time) (Point, bool) {
	for _, point := range slices.Backward(p) {
		if !point.At.After(t) {
			return point, true
		}
	}
	return Point{}, false
}

// Timeline is a week of Points, to the second. It is stored as their JSON. In memory each point is its differences
// from the one before, as varints, which takes a sixth of the room: the operator holds thousands and seldom reads one.
type Timeline struct{ packed string }

// numbers is a Point in the order in which it is packed.
type numbers [10]int64

func (p *Point) numbers() numbers {
	d, f := &p.Declared, &p.InForce
	return numbers{p.At.Unix(), int64(p.Pods), d[0].Request, d[0].Limit, d[1].Request, d[1].Limit, f[0].Request, f[0].Limit, f[1].Request, f[1].Limit}
}

func (n *numbers) point() Point {
	sized := func(n []int64) size.Size {
		return size.Size{{Request: n[0], Limit: n[1]}, {Request: n[2], Limit: n[3]}}
	}
	return Point{At: time.Unix(n[0], 0).UTC(), Pods: int(n[1]), Declared: sized(n[2:6]), InForce: sized(n[6:])}
}

// NewTimeline packs points.
func NewTimeline(points ...Point) Timeline {
	var (
		packed   []byte
		previous numbers
	)
	for i := range points {
		current := points[i].numbers()
		for j := range current {
			packed = binary.AppendVarint(packed, current[j]-previous[j])
		}
		previous = current
	}
	return Timeline{string(packed)}
}

func (t Timeline) all() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		var current numbers
		for rest := []byte(t.packed); len(rest) > 0; {
			for j := range current {
				difference, length := binary.Varint(rest)
				current[j], rest = current[j]+difference, rest[length:]
			}
			if !yield(current.point()) {
				return
			}
		}
	}
}

// Points unpacks the timeline.
func (t Timeline) Points() Points { return slices.Collect(t.all()) }

// Equal reports whether two timelines have the same points.
func (t Timeline) Equal(other Timeline) bool { return t == other }

// MarshalJSON writes the points.
func (t Timeline) MarshalJSON() ([]byte, error) { return json.Marshal(t.Points()) }

// UnmarshalJSON reads the points.
func (t *Timeline) UnmarshalJSON(data []byte) error {
	var points Points
	err := json.Unmarshal(data, &points)
	*t = NewTimeline(points...)
	return err
}

// Chart adds a point to the timeline if it differs from the last. An hour keeps only its latest point.
func (c *Container) Chart(point Point) {
	var last Point
	for each := range c.Timeline.all() {
		last = each
	}
	if !last.At.IsZero() && last.Declared == point.Declared && last.InForce == point.InForce && last.Pods == point.Pods {
		return
	}
	points := c.Timeline.Points()
	if len(points) > 1 && !point.At.Truncate(time.Hour).After(last.At) {
		points = points[:len(points)-1]
	}
	points = append(points, point)
	for len(points) > 1 && point.At.Sub(points[1].At) > chartSpan {
		points = points[1:]
	}
	c.Timeline = NewTimeline(points...)
}
