package document

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"trimtab.dev/trimtab/internal/chart"
	"trimtab.dev/trimtab/internal/engine/size"
)

// The shapes of a series, which are classes in chart.html.
const (
	Line   = "line"
	Dashed = "dashed"
	Area   = "area"
	Dot    = "dot"
)

// Class gives a shape one of the colours of chart.html. Zero is grey.
func Class(shape string, color int) string {
	const colors = 7
	return fmt.Sprintf("%s c%d", shape, color%colors)
}

// OverTime returns a series. A value that is NaN breaks its line.
func OverTime(name, shape string, color int, times []time.Time, values []float64) chart.Series {
	s := chart.Series{Name: name, Class: Class(shape, color), Filled: shape == Area}
	for i, at := range times {
		s.Points = append(s.Points, chart.Point{Time: at, Value: values[i]})
	}
	return s
}

// Chart draws a layout of package chart with a title and a legend, and needs no style sheet.
type Chart struct {
	Title string
	// Series are amounts of the resource over time, or else counts.
	Series   []chart.Series
	Resource size.Resource
	Counts   bool
	// Scatter is drawn in place of the series, if it has dots.
	Scatter chart.Scatter
}

func (c *Chart) layout() chart.Chart {
	if len(c.Scatter.Dots) > 0 {
		return c.Scatter.Layout()
	}
	var times []time.Time
	for _, s := range c.Series {
		for _, p := range s.Points {
			if !math.IsNaN(p.Value) {
				times = append(times, p.Time)
			}
		}
	}
	if len(times) == 0 {
		return chart.Chart{}
	}
	return chart.Layout(chart.Spec{
		Resource: c.Resource, Counts: c.Counts, Series: c.Series, MaxGap: math.MaxInt64,
		From: slices.MinFunc(times, time.Time.Compare), To: slices.MaxFunc(times, time.Time.Compare), Zone: time.UTC, Months: true,
	})
}

// File is the chart as an SVG file. It brings its own background, since it cannot know that of the page it is shown on.
func (c *Chart) File() (string, error) {
	svg, err := c.SVG()
	return strings.Replace(string(svg), "<svg ", `<svg style="background:#fff;color:#1c2330;border:12px solid #fff;box-sizing:border-box" `, 1), err
}

// SVG draws the chart as a part of a page.
func (c *Chart) SVG() (template.HTML, error) {
	// These go with the numbers in chart.html.
	const width, left, lineHeight, charWidth, longestTitle = 560, 62, 20, 7, 68
	type key struct {
		chart.Line
		X, Y int
	}
	layout, x, y := c.layout(), left, 265
	if c.Scatter.X.Title != "" {
		y += lineHeight
	}
	var legend []key
	for _, line := range layout.Lines {
		length := utf8.RuneCountInString(line.Name)*charWidth + 28
		if x > left && x+length > width {
			x, y = left, y+lineHeight
		}
		legend, x = append(legend, key{line, x, y}), x+length
	}
	heading := []rune(c.Title)
	if len(heading) > longestTitle {
		heading = append([]rune("…"), heading[len(heading)-longestTitle:]...)
	}
	var svg strings.Builder
	err := templates.ExecuteTemplate(&svg, "chart.html", map[string]any{
		"Chart": c, "Heading": string(heading), "Layout": layout, "Legend": legend, "Height": y + 11,
	})
	return template.HTML(svg.String()), err
}
