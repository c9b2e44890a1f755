package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/engine/size"
)

// absurdFactor times a container's memory limit or its node is more than it can have used, as for live readings.
const absurdFactor = 2

// largestMachine stands in where no node is known. It is more than any cloud rents out.
var largestMachine = size.Usage{size.CPU: 1024 * float64(size.Core), size.Memory: float64(32 << 10 * size.Gi)}

// perUnit is the millicores or bytes in one unit of a metric.
var perUnit = size.Usage{size.CPU: float64(size.Core), size.Memory: 1}

// dropImpossible takes out the readings that cannot be true.
func (c *Client) dropImpossible(ctx context.Context, q *Query, u *Usage) error {
	// The window holds the scrapes on both sides of a step back, and the one at which a counter returns from a dip.
	stepsBack := c.overTime("resets", CPUMetric, q, q.Step+2*slowestScrape) + " > 0"
	if err := c.collect(ctx, u, stepsBack, q.Window, func(c *container) *[]model.SamplePair { return &c.stepsBack }); err != nil {
		return err
	}
	hourly := q.coarse()
	limit := c.selector("kube_pod_container_resource_limits", append(q.matchers(), `resource="memory"`)...)
	limits := byContainer(fmt.Sprintf("max_over_time(%s[%s])", limit, model.Duration(hourly.Step+q.Step+slowestScrape)))
	if err := c.collect(ctx, u, limits, hourly, func(c *container) *[]model.SamplePair { return &c.limits }); err != nil {
		return err
	}
	for _, r := range size.Resources {
		largest, err := c.largestNode(ctx, q, u, r)
		if err != nil {
			return err
		}
		for _, each := range u.containers {
			each.dropAbove(r, absurdFactor*largest/perUnit[r], q, hourly.Step)
		}
	}
	return nil
}

// largestNode also counts nodes that are gone, as far as the store knows them. It asks only if the answer could matter.
func (c *Client) largestNode(ctx context.Context, q *Query, u *Usage, r size.Resource) (float64, error) {
	largest, exceeded := float64(q.Largest[r]), false
	for _, each := range u.containers {
		exceeded = exceeded || slices.ContainsFunc(each.usage[r], func(p model.SamplePair) bool { return float64(p.Value)*perUnit[r] > absurdFactor*largest })
	}
	if exceeded {
		metric, hourly := [...]string{size.CPU: "machine_cpu_cores", size.Memory: "machine_memory_bytes"}[r], q.coarse()
		expression := fmt.Sprintf("max(max_over_time(%s[%s]))", c.selector(metric), model.Duration(hourly.Step))
		err := c.over(ctx, expression, hourly, func(stream *model.SampleStream) {
			for _, point := range stream.Values {
				if amount := float64(point.Value) * perUnit[r]; amount > largest && amount <= absurdFactor*largestMachine[r] {
					largest = amount
				}
			}
		})
		if err != nil {
			return 0, err
		}
	}
	if largest == 0 {
		return largestMachine[r], nil
	}
	return largest, nil
}

// dropAbove removes impossible peaks of memory. A step with an impossible CPU rate keeps its place, for the sake of its memory peak.
func (c *container) dropAbove(r size.Resource, most float64, q *Query, limitStep time.Duration) {
	impossible := func(p model.SamplePair) bool { return !(p.Value >= 0 && float64(p.Value) <= most) }
	if r == size.Memory {
		c.usage[r] = slices.DeleteFunc(c.usage[r], func(p model.SamplePair) bool {
			limit, known := firstWithin(c.limits, p.Timestamp, limitStep-time.Millisecond)
			return impossible(p) || (known && limit > 0 && p.Value > absurdFactor*limit)
		})
		return
	}
	// A counter that steps back passes for a restart, so its whole value counts as the usage of one step. The rate of a
	// counter that reads too high once is wrong a scrape earlier. A true restart looks the same, so these rates are only capped.
	c.usage[r] = capByNeighbours(c.usage[r], impossible, func(p model.SamplePair) bool {
		_, near := firstWithin(c.stepsBack, p.Timestamp, max(q.Step, slowestScrape))
		return near
	})
}

// firstWithin returns the value of the first point that is at a time, or at most a span after it.
func firstWithin(points []model.SamplePair, from model.Time, span time.Duration) (model.SampleValue, bool) {
	i, _ := slices.BinarySearchFunc(points, from, func(p model.SamplePair, at model.Time) int { return int(p.Timestamp - at) })
	if i == len(points) || points[i].Timestamp.Sub(from) > span {
		return 0, false
	}
	return points[i].Value, true
}

// capByNeighbours holds each run of impossible or doubtful points to the higher of the two sound points around it.
// Where no point is sound, the cap is the median of the possible ones.
func capByNeighbours(points []model.SamplePair, impossible, doubtful func(model.SamplePair) bool) []model.SamplePair {
	for start := 0; start < len(points); start++ {
		end := start
		for end < len(points) && (impossible(points[end]) || doubtful(points[end])) {
			end++
		}
		if end == start {
			continue
		}
		limit := model.SampleValue(math.Inf(-1))
		if start > 0 {
			limit = points[start-1].Value
		}
		if end < len(points) {
			limit = max(limit, points[end].Value)
		}
		if end-start == len(points) {
			possible := slices.DeleteFunc(slices.Clone(points), impossible)
			if len(possible) == 0 {
				return nil
			}
			slices.SortFunc(possible, func(a, b model.SamplePair) int { return cmp.Compare(a.Value, b.Value) })
			limit = possible[(len(possible)-1)/2].Value
		}
		for i := start; i < end; i++ {
			if impossible(points[i]) || points[i].Value > limit {
				points[i].Value = limit
			}
		}
		start = end
	}
	return points
}
