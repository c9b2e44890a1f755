package fit

import (
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Direction picks the changes that Retreat takes back.
type Direction int

// The directions.
const (
	Increases Direction = 1 << iota
	Decreases
	// KeepLimits takes back only requests.
	KeepLimits
)

// retreatSteps of bisection reach one Mi in a range of a million Gi.
const retreatSteps = 30

// Retreat takes back as little of a resource's increases or decreases as it must for holds to
// become true, each in the same proportion. If no part will do, it takes them back whole.
func (p *Pod) Retreat(r size.Resource, direction Direction, why reason.Reason, holds func() bool) {
	if holds() {
		return
	}
	wanted := make([]size.Pair, len(p.Containers))
	for i := range p.Containers {
		wanted[i] = p.Containers[i].To[r]
	}
	keep := func(share float64) {
		for i := range p.Containers {
			c := &p.Containers[i]
			c.To[r] = c.partWay(r, wanted[i], direction, share)
		}
	}
	good, bad := 0.0, 1.0
	for range retreatSteps {
		middle := (good + bad) / 2
		if keep(middle); holds() {
			good = middle
		} else {
			bad = middle
		}
	}
	keep(good)
	for i := range p.Containers {
		if c := &p.Containers[i]; c.To[r] != wanted[i] {
			c.Notes[r] = Note{p.pass, why}
		}
	}
}

// partWay is the given share of the way from From to wanted, in whole units.
func (c *Container) partWay(r size.Resource, wanted size.Pair, direction Direction, share float64) size.Pair {
	from := c.From[r]
	between := func(from, to int64) int64 {
		switch {
		case to > from && direction&Increases != 0:
			return max(from, r.Floor(from+int64(share*float64(to-from))))
		case to < from && direction&Decreases != 0:
			return min(from, r.Ceil(float64(from)-share*float64(from-to)))
		default:
			return to
		}
	}
	result := size.Pair{Request: between(from.Request, wanted.Request), Limit: wanted.Limit}
	switch {
	case wanted.Limit == 0, direction&KeepLimits != 0 && from.Limit != 0:
	case from.Limit != 0:
		result.Limit = between(from.Limit, wanted.Limit)
		result.Request = min(result.Request, result.Limit)
	case result.Request != wanted.Request:
		// A new limit is safe only at the size for which it was worked out.
		return from
	}
	crossesRange := c.MinRequest[r] != 0 && (result.Request < c.MinRequest[r] || result.Limit != wanted.Limit)
	if result != wanted && (c.Pinned[r] || crossesRange) {
		return from
	}
	return result
}
