package chart

import (
	"math"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

const mostSteps = 5

// decimalStep is the least of 1, 2 and 5 times a power of ten that crosses a span in mostSteps.
func decimalStep(span float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(span/mostSteps)))
	for _, multiple := range []float64{1, 2, 5} {
		if step := multiple * magnitude; step*mostSteps >= span {
			return step
		}
	}
	return 10 * magnitude
}

// valueTicks picks round steps from zero to just above the highest value: decimal for CPU, binary for memory.
func valueTicks(r size.Resource, highest float64) (top float64, ticks []Label) {
	highest = max(highest*1.04, float64(4*r.Unit()))
	step := math.Exp2(math.Ceil(math.Log2(highest / mostSteps)))
	if r == size.CPU {
		step = decimalStep(highest)
	}
	count := math.Ceil(highest / step)
	top = count * step
	for i := range int(count) + 1 {
		value := float64(i) * step
		ticks = append(ticks, Label{At: percent(100 - 100*value/top), Text: tickText(r, value, top)})
	}
	return top, ticks
}

func countTicks(highest float64) (top float64, ticks []Label) {
	const steps = 4
	step := math.Floor(highest/steps) + 1
	for i := range steps + 1 {
		ticks = append(ticks, Label{At: percent(100 - 100*float64(i)/steps), Text: number(float64(i) * step)})
	}
	return steps * step, ticks
}

// numberTicks widens a range to round steps.
func numberTicks(low, high float64, suffix string, upward bool) (from, to float64, ticks []Label) {
	if high-low < 1e-6 {
		high = low + 1
	}
	step := decimalStep(high - low)
	first, last := math.Floor(low/step), math.Floor(high/step)+1
	decimals := max(0, -int(math.Floor(math.Log10(step))))
	for i := range int(last-first) + 1 {
		at := 100 * float64(i) / (last - first)
		if upward {
			at = 100 - at
		}
		ticks = append(ticks, Label{At: percent(at), Text: strconv.FormatFloat((first+float64(i))*step, 'f', decimals, 64) + suffix})
	}
	return first * step, last * step, ticks
}

// tickText keeps one unit along the axis.
func tickText(r size.Resource, value, top float64) string {
	switch {
	case value == 0:
		return "0"
	case r == size.CPU && top > float64(size.Core):
		return number(value / float64(size.Core))
	case r == size.CPU:
		return number(value) + "m"
	case top >= float64(2048*size.Gi):
		return number(value/float64(1024*size.Gi)) + "Ti"
	case top > float64(size.Gi):
		return number(value/float64(size.Gi)) + "Gi"
	default:
		return number(value/float64(size.Mi)) + "Mi"
	}
}

// timeTicks marks round times of the viewer's day. Every other one is minor, and a narrow chart hides those.
func (spec Spec) timeTicks() []Label {
	const mostTicks = 8
	const day = 24 * time.Hour
	span := spec.To.Sub(spec.From)
	step := (span / mostTicks).Truncate(day) + day
	for _, minutes := range []int{1, 5, 10, 30, 60, 120, 180, 240, 360, 720} {
		if round := time.Duration(minutes) * time.Minute; span <= mostTicks*round {
			step = round
			break
		}
	}
	from, dayFormat := spec.From.In(spec.Zone), "Mon 2"
	if spec.Months {
		dayFormat = "Jan 2"
	}
	var ticks []Label
	for t := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, spec.Zone); t.Before(spec.To); t = t.Add(step) {
		x := spec.x(t)
		if x < 2 || x > 97 {
			continue
		}
		tick := Label{At: percent(x), Text: t.Format("15:04")}
		if t.Hour() == 0 && t.Minute() == 0 {
			tick.Text = t.Format(dayFormat)
		}
		if len(ticks)%2 == 1 {
			tick.Class = "minor"
		}
		ticks = append(ticks, tick)
	}
	return ticks
}
