package ui

import (
	"slices"

	"trimtab.dev/trimtab/internal/chart"
	"trimtab.dev/trimtab/internal/console/timeline"
	"trimtab.dev/trimtab/internal/engine/size"
)

// throttlingChart goes under a container's CPU chart, on the same times. It is empty if nothing was throttled then.
func (f Frame) throttlingChart(r size.Resource, containers []timeline.Container, name string) chart.Chart {
	i := slices.IndexFunc(containers, func(c timeline.Container) bool { return c.Name == name })
	if i < 0 || r != size.CPU {
		return chart.Chart{}
	}
	c := &containers[i]
	var starts []chart.Series
	if len(c.CPU.Usage) > 0 {
		starts = append(starts, chart.Series{Points: []chart.Point{{Time: c.CPU.Usage[0].Time}}})
	}
	if len(c.CPU.Sizes) > 0 {
		starts = append(starts, chart.Series{Points: []chart.Point{{Time: c.CPU.Sizes[0].Time}}})
	}
	spec := f.chartSpec(r, starts)
	throttled := chart.Series{Name: "Throttled periods, at worst", Class: "warning", Steps: true, Filled: true, Points: []chart.Point{{Time: spec.From}}}
	for _, step := range c.Throttling {
		if point := (chart.Point{Time: step.Time, Value: float64(step.Percent)}); step.Time.After(spec.From) {
			throttled.Points = append(throttled.Points, point)
		} else {
			throttled.Points[0].Value = point.Value
		}
	}
	if !slices.ContainsFunc(throttled.Points, func(p chart.Point) bool { return p.Value > 0 }) {
		return chart.Chart{}
	}
	spec.Percent, spec.Series = true, []chart.Series{throttled}
	return chart.Layout(spec)
}
