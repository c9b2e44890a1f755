package document

import (
	"fmt"
	"html"
	"html/template"
	"math"
	"strings"
	"time"
	"unicode/utf8"
)

// Shape is how a series is drawn.
type Shape int

// The shapes.
const (
	Line Shape = iota
	Dashed
	Area
	Dots
)

// Series is one set of points. A point whose Y is NaN breaks the line.
type Series struct {
	Name  string
	Shape Shape
	// Color picks from the palette. Zero is grey.
	Color int
	X, Y  []float64
}

// OverTime returns a series for a chart with a TimeAxis.
func OverTime(name string, shape Shape, color int, times []time.Time, values []float64) Series {
	s := Series{Name: name, Shape: shape, Color: color, Y: values}
	for _, at := range times {
		s.X = append(s.X, float64(at.Unix()))
	}
	return s
}

// Chart is series on two axes, with a legend.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// palette reads on light and dark pages, and with the common kinds of colour blindness.
var palette = [...]string{"#8a94a3", "#2f7de1", "#12a37f", "#e08a00", "#c561b5", "#d9532c", "#56b4e9"}

const (
	chartWidth, plotHeight = 560, 200
	left, right, top       = 62, 18, 34
	lineHeight, charWidth  = 20, 7
	longestTitle           = 68
)

type canvas struct {
	strings.Builder
	x, y scale
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *canvas) text(x, y float64, anchor, text string) {
	c.printf(`<text x="%.1f" y="%.1f" text-anchor="%s" opacity=".75">%s</text>`, x, y, anchor, html.EscapeString(text))
}

func (c *canvas) place(x, y float64) (float64, float64) {
	return left + c.x.share(x)*(chartWidth-left-right), top + (1-c.y.share(y))*plotHeight
}

// File is the chart as an SVG file. It brings its own background, since it cannot know that of the page it is shown on.
func (c *Chart) File() string {
	return strings.Replace(string(c.SVG()), "<svg ", `<svg style="background:#fff;color:#1c2330;border:12px solid #fff;box-sizing:border-box" `, 1) + "\n"
}

// SVG draws the chart as a part of a page.
func (c *Chart) SVG() template.HTML {
	var body canvas
	body.x, body.y = c.scales()
	title := []rune(c.Title)
	if len(title) > longestTitle {
		title = append([]rune("…"), title[len(title)-longestTitle:]...)
	}
	body.printf(`<text y="16" font-size="14" font-weight="600">%s</text>`, html.EscapeString(string(title)))
	bottom := body.axes(c.X.Title, c.Y.Title)
	for i := range c.Series {
		body.series(&c.Series[i])
	}
	height := body.legend(c.Series, bottom)
	return template.HTML(fmt.Sprintf(
		`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %.0f" role="img" font-family="system-ui, sans-serif" font-size="12" fill="currentColor"><title>%s</title>%s</svg>`,
		chartWidth, height, html.EscapeString(c.Title), body.String()))
}

func (c *Chart) scales() (x, y scale) {
	low, high := [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	for _, s := range c.Series {
		for i := range s.Y {
			if !math.IsNaN(s.Y[i]) {
				low, high = [2]float64{min(low[0], s.X[i]), min(low[1], s.Y[i])}, [2]float64{max(high[0], s.X[i]), max(high[1], s.Y[i])}
			}
		}
	}
	if low[0] > high[0] {
		low, high = [2]float64{}, [2]float64{}
	}
	return c.X.ticks(low[0], high[0]), c.Y.ticks(low[1], high[1])
}

// axes returns where the space below them begins.
func (c *canvas) axes(xTitle, yTitle string) float64 {
	for _, m := range c.y.marks {
		_, y := c.place(c.x.low, m.value)
		c.printf(`<path d="M%d %.1fH%d" stroke="currentColor" opacity=".15"/>`, left, y, chartWidth-right)
		c.text(left-6, y+4, "end", m.label)
	}
	bottom := float64(top + plotHeight + lineHeight)
	for _, m := range c.x.marks {
		x, _ := c.place(m.value, c.y.low)
		c.text(x, bottom-3, "middle", m.label)
	}
	if yTitle != "" {
		c.printf(`<g transform="rotate(-90)">`)
		c.text(-(top + plotHeight/2), 12, "middle", yTitle)
		c.printf(`</g>`)
	}
	if xTitle != "" {
		bottom += lineHeight
		c.text((left+chartWidth-right)/2, bottom-5, "middle", xTitle)
	}
	return bottom
}

func (s *Series) color() string { return palette[s.Color%len(palette)] }

func (c *canvas) series(s *Series) {
	var path strings.Builder
	for i := range s.Y {
		if math.IsNaN(s.Y[i]) {
			continue
		}
		x, y := c.place(s.X[i], s.Y[i])
		begins, ends := i == 0 || math.IsNaN(s.Y[i-1]), i == len(s.Y)-1 || math.IsNaN(s.Y[i+1])
		switch {
		case s.Shape == Dots:
			c.printf(`<circle cx="%.1f" cy="%.1f" r="6" fill="%s" opacity=".85"><title>%s</title></circle>`, x, y, s.color(), html.EscapeString(s.Name))
			continue
		case begins && s.Shape == Area:
			fmt.Fprintf(&path, "M%.1f %d", x, top+plotHeight)
		case begins:
			fmt.Fprintf(&path, "M%.1f %.1f", x, y)
		}
		fmt.Fprintf(&path, "L%.1f %.1f", x, y)
		if ends && s.Shape == Area {
			fmt.Fprintf(&path, "V%d", top+plotHeight)
		}
	}
	paint := map[Shape]string{
		Line: `fill="none" stroke-width="1.6"`, Dashed: `fill="none" stroke-width="1.4" stroke-dasharray="5 4"`,
		Area: `fill="` + s.color() + `" opacity=".4" stroke-width=".8"`,
	}
	if path.Len() > 0 {
		c.printf(`<path d="%s" stroke="%s" stroke-linejoin="round" stroke-linecap="round" %s/>`, path.String(), s.color(), paint[s.Shape])
	}
}

// legend returns the height of the whole chart.
func (c *canvas) legend(series []Series, y float64) float64 {
	x := float64(left)
	for i := range series {
		s := &series[i]
		width := float64(utf8.RuneCountInString(s.Name)*charWidth + 28)
		if x > left && x+width > chartWidth {
			x, y = left, y+lineHeight
		}
		switch s.Shape {
		case Line:
			c.printf(`<path d="M%.0f %.0fh12" stroke="%s" stroke-width="2"/>`, x, y+11, s.color())
		case Dashed:
			c.printf(`<path d="M%.0f %.0fh4m4 0h4" stroke="%s" stroke-width="2"/>`, x, y+11, s.color())
		default:
			c.printf(`<circle cx="%.0f" cy="%.0f" r="5" fill="%s"/>`, x+6, y+11, s.color())
		}
		c.text(x+16, y+15, "start", s.Name)
		x += width
	}
	return y + lineHeight + 2
}
