package ui

import (
	"math"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/chart"
	"trimtab.dev/trimtab/internal/console/timeline"
	"trimtab.dev/trimtab/internal/engine/size"
)

// chartSpec starts at the first data, so that a young history fills the width.
func (f Frame) chartSpec(r size.Resource, series []chart.Series) chart.Spec {
	to := f.Now.Truncate(time.Minute).Add(time.Minute)
	from := to.Add(-time.Hour)
	for _, s := range series {
		if len(s.Points) > 0 && s.Points[0].Time.Before(from) {
			from = s.Points[0].Time
		}
	}
	if earliest := to.Add(-Window(f.param("range"))); from.Before(earliest) {
		from = earliest
	}
	return chart.Spec{Resource: r, From: from, To: to, Zone: f.Zone, Series: series, MaxGap: timeline.SaveInterval + time.Hour}
}

func (f Frame) trendChart(r size.Resource, trend []timeline.Total) chart.Chart {
	series := []chart.Series{
		{Name: "Declared", Class: "declared"}, {Name: "In force", Class: "request", Filled: true}, {Name: "Used", Class: "used", Filled: true},
	}
	for _, total := range trend {
		for i, amounts := range []size.Amounts{total.Declared.Size(), total.InForce.Size(), total.Used.Size()} {
			series[i].Points = append(series[i].Points, chart.Point{Time: total.Time, Value: float64(amounts[r])})
		}
	}
	return chart.Layout(f.chartSpec(r, series))
}

func (f Frame) containerChart(r size.Resource, containers []timeline.Container, name string) chart.Chart {
	i := slices.IndexFunc(containers, func(c timeline.Container) bool { return c.Name == name })
	if i < 0 {
		return chart.Chart{}
	}
	track := containers[i].Of(r)
	mean, peak := chart.Series{Name: "Mean usage", Class: "used", Filled: true}, chart.Series{Name: "Peak", Class: "peak"}
	for _, reading := range track.Usage {
		peak.Points = append(peak.Points, chart.Point{Time: reading.Time, Value: reading.Peak})
		if reading.Mean != nil {
			mean.Points = append(mean.Points, chart.Point{Time: reading.Time, Value: *reading.Mean})
		}
	}
	request, limit := chart.Series{Name: "Request", Class: "request", Steps: true}, chart.Series{Name: "Limit", Class: "limit", Steps: true}
	var marks []chart.Mark
	for j, s := range track.Sizes {
		request.Points = append(request.Points, chart.Point{Time: s.Time, Value: unsetAsGap(s.Request)})
		limit.Points = append(limit.Points, chart.Point{Time: s.Time, Value: unsetAsGap(s.Limit)})
		if j > 0 {
			marks = append(marks, chart.Mark{Time: s.Time, Class: markResize, Label: "resized, " + pairChange(r, track.Sizes[j-1].Pair, s.Pair)})
		}
	}
	if r == size.Memory {
		for _, kill := range containers[i].Kills {
			marks = append(marks, chart.Mark{Time: kill, Class: markKill, Label: "killed for lack of memory"})
		}
	}
	spec := f.chartSpec(r, []chart.Series{mean, peak, request, limit})
	spec.Marks = marks
	return chart.Layout(spec)
}

func (f Frame) podChart(counts []timeline.Count) chart.Chart {
	pods := chart.Series{Name: "Pods", Class: "request", Steps: true, Filled: true}
	for _, count := range counts {
		pods.Points = append(pods.Points, chart.Point{Time: count.Time, Value: float64(count.Pods)})
	}
	spec := f.chartSpec(size.CPU, []chart.Series{pods})
	spec.Counts = true
	return chart.Layout(spec)
}

const (
	markResize = "request"
	markKill   = "critical"
)

func hasMark(c chart.Chart, class string) bool {
	return slices.ContainsFunc(c.Marks, func(mark chart.Label) bool { return mark.Class == class })
}

func unsetAsGap(amount int64) float64 {
	if amount == 0 {
		return math.NaN()
	}
	return float64(amount)
}
