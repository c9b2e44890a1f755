// Package chart lays out the charts of the console and of reports for drawing as SVG.
// Positions are percentages of the plot, so a chart fits any width with no script.
package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Point is one value. NaN breaks the line.
type Point struct {
	Time  time.Time
	Value float64
}

// Series is one line, with its points in order of time.
type Series struct {
	Name string
	// Class picks the line's colour and pattern in the style sheet.
	Class  string
	Points []Point
	// Steps holds each value until the next point, as a size does.
	Steps bool
	// Filled shades the area below the line.
	Filled bool
}

// Mark is an event.
type Mark struct {
	Time  time.Time
	Class string
	Label string
}

// Spec is what to draw.
type Spec struct {
	Resource size.Resource
	// Counts is true for whole numbers of things, in place of amounts of the resource.
	Counts bool
	// Percent is true for shares from 0 to 100.
	Percent  bool
	From, To time.Time
	Zone     *time.Location
	// Months names a day by its month in place of its weekday, for times that need not be recent.
	Months bool
	Series []Series
	Marks  []Mark
	// MaxGap is the longest time between two measurements that a line bridges.
	MaxGap time.Duration
}

// Chart is a Spec laid out.
type Chart struct {
	Lines  []Line
	Marks  []Label
	XTicks []Label
	YTicks []Label
	// Columns holds what to show under the pointer.
	Columns []Column
}

// Line is a Series as path data in a box of 100 by 100.
type Line struct {
	Name, Class  string
	Stroke, Fill string
}

// Label is text at a position along one axis.
type Label struct {
	At    string
	Text  string
	Class string
}

// Column is each line's value at one time.
type Column struct {
	X      float64  `json:"x"`
	Title  string   `json:"title"`
	Values []string `json:"values"`
}

// Layout places the series, the marks and the axes. A series with nothing in the window is left out.
func Layout(spec Spec) Chart {
	var highest float64
	var series []Series
	for _, s := range spec.Series {
		s.Points = spec.clip(s)
		if slices.ContainsFunc(s.Points, func(p Point) bool { return !math.IsNaN(p.Value) }) {
			series = append(series, s)
		}
		for _, p := range s.Points {
			if p.Value > highest {
				highest = p.Value
			}
		}
	}
	top, yTicks := valueTicks(spec.Resource, highest)
	if spec.Counts {
		top, yTicks = countTicks(highest)
	}
	if spec.Percent {
		top, yTicks = 100, []Label{{At: "100%", Text: "0"}, {At: "50%", Text: "50%"}, {At: "0%", Text: "100%"}}
	}
	chart := Chart{XTicks: spec.timeTicks(), YTicks: yTicks, Columns: spec.columns(series)}
	for _, s := range series {
		chart.Lines = append(chart.Lines, spec.line(s, top))
	}
	for _, mark := range spec.Marks {
		if !mark.Time.Before(spec.From) && !mark.Time.After(spec.To) {
			chart.Marks = append(chart.Marks, Label{percent(spec.x(mark.Time)), spec.moment(mark.Time) + ": " + mark.Label, mark.Class})
		}
	}
	return chart
}

// clip keeps the window's points. Steps are carried to both of its edges.
func (spec Spec) clip(s Series) []Point {
	var points []Point
	for _, p := range s.Points {
		switch {
		case p.Time.After(spec.To):
		case p.Time.After(spec.From):
			points = append(points, p)
		case s.Steps || p.Time.Equal(spec.From):
			points = append(points[:0], Point{spec.From, p.Value})
		}
	}
	if s.Steps && len(points) > 0 {
		points = append(points, Point{spec.To, points[len(points)-1].Value})
	}
	return points
}

func (spec Spec) x(t time.Time) float64 {
	return 100 * float64(t.Sub(spec.From)) / float64(max(spec.To.Sub(spec.From), 1))
}

func (spec Spec) moment(t time.Time) string { return t.In(spec.Zone).Format("Mon 2 Jan 15:04") }

func (spec Spec) line(s Series, top float64) Line {
	var stroke, fill, run strings.Builder
	var start string
	finish := func() {
		if run.Len() > 0 {
			// The closing "h0" lets a lone point show as a dot.
			stroke.WriteString(run.String() + "h0")
			if s.Filled {
				fill.WriteString(run.String() + "V100H" + start + "Z")
			}
			run.Reset()
		}
	}
	for i, p := range s.Points {
		x := number(spec.x(p.Time))
		if s.Steps && run.Len() > 0 {
			run.WriteString("H" + x)
		}
		if math.IsNaN(p.Value) || (!s.Steps && i > 0 && p.Time.Sub(s.Points[i-1].Time) > spec.MaxGap) {
			finish()
		}
		switch y := number(100 - 100*p.Value/top); {
		case math.IsNaN(p.Value):
		case run.Len() == 0:
			start = x
			run.WriteString("M" + x + " " + y)
		default:
			run.WriteString("L" + x + " " + y)
		}
	}
	finish()
	return Line{s.Name, s.Class, stroke.String(), fill.String()}
}

func (spec Spec) columns(series []Series) []Column {
	var times []time.Time
	for _, s := range series {
		for _, p := range s.Points {
			times = append(times, p.Time)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	var columns []Column
	for _, t := range slices.CompactFunc(times, time.Time.Equal) {
		column := Column{X: math.Round(100*spec.x(t)) / 100, Title: spec.moment(t)}
		for _, s := range series {
			column.Values = append(column.Values, spec.text(spec.valueAt(s, t)))
		}
		columns = append(columns, column)
	}
	return columns
}

func (spec Spec) text(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case spec.Percent:
		return percent(value)
	case spec.Counts:
		return number(value)
	default:
		return spec.Resource.UsageText(value).String()
	}
}

func (spec Spec) valueAt(s Series, t time.Time) float64 {
	after, _ := slices.BinarySearchFunc(s.Points, t.Add(1), func(p Point, t time.Time) int { return p.Time.Compare(t) })
	if after == 0 || (!s.Steps && t.Sub(s.Points[after-1].Time) > spec.MaxGap) {
		return math.NaN()
	}
	return s.Points[after-1].Value
}

func number(value float64) string { return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) }

func percent(value float64) string { return number(value) + "%" }
