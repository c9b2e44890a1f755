package templatesize

import (
	"trimtab.dev/trimtab/internal/engine/size"
)

// grids hold the values that people write: up to each bound, the multiples of its step.
var grids = [len(size.Resources)][]struct{ upTo, step int64 }{
	size.CPU:    {{100, 10}, {250, 25}, {500, 50}, {1000, 100}, {3000, 250}, {8000, 500}, {size.Ceiling, 1000}},
	size.Memory: {{128 * size.Mi, 16 * size.Mi}, {320 * size.Mi, 32 * size.Mi}, {size.Gi, 64 * size.Mi}, {3 * size.Gi, 256 * size.Mi}, {8 * size.Gi, 512 * size.Mi}, {size.Ceiling, size.Gi}},
}

// Round goes up to a value that people write, such as 250m, 1500m, 384Mi or 2Gi.
func Round(r size.Resource, amount int64) int64 {
	for _, grid := range grids[r] {
		if amount <= grid.upTo {
			return size.RoundUp(float64(amount), grid.step)
		}
	}
	return amount
}

const (
	// A request is lowered only to this share of itself or less. It is raised only if Auto asks for more than
	// raiseBeyond times as much, which is about where demand has used up Auto's margin.
	lowerBelow  = 0.8
	raiseBeyond = 1.1
)

// leastSaving is too little to be worth a review.
var leastSaving = size.Amounts{20, 32 * size.Mi}

// isSmall reports whether a change is too small to make. exact is the request that Auto asks for, before rounding.
func isSmall(r size.Resource, from, to size.Pair, exact int64) bool {
	switch {
	case to.Limit > from.Limit || from.Request == 0:
		return false
	case exact > from.Request:
		return float64(exact) <= raiseBeyond*float64(from.Request)
	default:
		return float64(to.Request) > lowerBelow*float64(from.Request) || from.Request-to.Request < leastSaving[r]
	}
}

// rounded rounds the values that change. Rounding passes neither most, unless that is zero, nor the value that is being lowered.
func rounded(r size.Resource, from, to size.Pair, most int64) size.Pair {
	up := func(from, to int64) int64 {
		round := Round(r, to)
		if most != 0 {
			round = min(round, max(most, to))
		}
		if to <= from {
			return min(round, from)
		}
		return round
	}
	result := size.Pair{Request: up(from.Request, to.Request), Limit: up(from.Limit, to.Limit)}
	switch {
	case to.Limit == 0:
	case to.Request == to.Limit:
		result.Request = result.Limit
	case result.Request >= result.Limit: // Equal values could change the pod's QoS class.
		result.Request = to.Request
	}
	return result
}
