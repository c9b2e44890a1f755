package document

import (
	"math"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

const wantedTicks = 5

// Axis says what the values along one side of a chart are.
type Axis struct {
	Title string
	// ticks returns the range to draw and its marks, for values from low to high.
	ticks func(low, high float64) scale
}

type scale struct {
	low, high float64
	marks     []mark
}

type mark struct {
	value float64
	label string
}

func (s *scale) share(value float64) float64 { return (value - s.low) / (s.high - s.low) }

// NumberAxis holds plain numbers from a base such as zero, with a suffix such as "%".
func NumberAxis(title, suffix string, base float64) Axis {
	return Axis{title, func(low, high float64) scale { return linear(min(low, base), high, 1, suffix) }}
}

// AmountAxis holds millicores or bytes.
func AmountAxis(r size.Resource) Axis {
	return Axis{ticks: func(_, high float64) scale {
		switch {
		case r == size.CPU && high < float64(size.Core):
			return linear(0, high, 1, "m")
		case r == size.CPU:
			return linear(0, high, float64(size.Core), "")
		case high < float64(size.Gi):
			return linear(0, high, float64(size.Mi), "Mi")
		default:
			return linear(0, high, float64(size.Gi), "Gi")
		}
	}}
}

func linear(low, high, unit float64, suffix string) scale {
	low, high = low/unit, high/unit
	if high-low < 1e-6 {
		high = low + 1
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/wantedTicks)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= wantedTicks+1 {
			step *= factor
			break
		}
	}
	first, last := math.Floor(low/step), math.Floor(high/step)+1
	s := scale{low: first * step * unit, high: last * step * unit}
	decimals := max(0, -int(math.Floor(math.Log10(step))))
	for i := range int(last-first) + 1 {
		value := (first + float64(i)) * step
		s.marks = append(s.marks, mark{value * unit, strconv.FormatFloat(value, 'f', decimals, 64) + suffix})
	}
	return s
}

// TimeAxis holds Unix seconds, and prints them in UTC.
func TimeAxis() Axis {
	return Axis{ticks: func(low, high float64) scale {
		const day = 24 * time.Hour
		s := scale{low: low, high: max(high, low+1)}
		least, step := time.Duration((s.high-low)/(wantedTicks+1)*float64(time.Second)), time.Duration(0)
		for _, step = range []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, least.Truncate(day) + day} {
			if step >= least {
				break
			}
		}
		for at := math.Ceil(low/step.Seconds()) * step.Seconds(); at <= s.high; at += step.Seconds() {
			moment, layout := time.Unix(int64(at), 0).UTC(), "15:04"
			if moment.Truncate(day).Equal(moment) {
				layout = "Jan 2"
			}
			s.marks = append(s.marks, mark{at, moment.Format(layout)})
		}
		return s
	}}
}
