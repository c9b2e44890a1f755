package chart

// Scatter is dots on two axes of plain numbers.
type Scatter struct {
	X, Y Axis
	Dots []Dot
}

// Axis reaches down to a base, such as zero, and its numbers have a suffix, such as "%".
type Axis struct {
	Title, Suffix string
	Base          float64
}

// Dot is one thing with two values.
type Dot struct {
	Name, Class string
	X, Y        float64
}

// Layout gives each dot as a line of no length, which a round cap makes visible.
func (s Scatter) Layout() Chart {
	left, right, bottom, top := s.X.Base, s.X.Base, s.Y.Base, s.Y.Base
	for _, dot := range s.Dots {
		left, right, bottom, top = min(left, dot.X), max(right, dot.X), min(bottom, dot.Y), max(top, dot.Y)
	}
	var chart Chart
	left, right, chart.XTicks = numberTicks(left, right, s.X.Suffix, false)
	bottom, top, chart.YTicks = numberTicks(bottom, top, s.Y.Suffix, true)
	for _, dot := range s.Dots {
		place := number(100*(dot.X-left)/(right-left)) + " " + number(100*(top-dot.Y)/(top-bottom))
		chart.Lines = append(chart.Lines, Line{Name: dot.Name, Class: dot.Class, Stroke: "M" + place + "h0"})
	}
	return chart
}
