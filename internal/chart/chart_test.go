package chart

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/internal/engine/size"
)

var start = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func at(hour int, value float64) Point {
	return Point{start.Add(time.Duration(hour) * time.Hour), value}
}

func tenHours(series ...Series) Spec {
	return Spec{Resource: size.CPU, From: start, To: start.Add(10 * time.Hour), Zone: time.UTC, MaxGap: time.Hour, Series: series}
}

func TestLines(t *testing.T) {
	for name, c := range map[string]struct {
		series Series
		want   string
	}{
		"a gap in measurements is not bridged": {
			Series{Points: []Point{at(-1, 900), at(0, 20), at(1, 40), at(5, 90)}}, "M0 80L10 60h0M50 10h0"},
		"a size set before the window spans it": {
			Series{Steps: true, Points: []Point{at(-9, 900), at(-5, 90), at(4, 50)}}, "M0 10H40L40 50H100L100 50h0"},
		"a limit that is removed ends": {
			Series{Steps: true, Points: []Point{at(0, 90), at(4, math.NaN())}}, "M0 10H40h0"},
	} {
		if got := Layout(tenHours(c.series)).Lines[0].Stroke; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestColumnsLeaveOutWhatIsUnknown(t *testing.T) {
	got := Layout(tenHours(
		Series{Points: []Point{at(1, 20)}},
		Series{Steps: true, Points: []Point{at(0, math.NaN())}},
		Series{Steps: true, Points: []Point{at(5, 50)}},
	)).Columns
	want := []Column{
		{10, "Mon 2 Mar 01:00", []string{"20m", ""}},
		{50, "Mon 2 Mar 05:00", []string{"", "50m"}},
		{100, "Mon 2 Mar 10:00", []string{"", "50m"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheValueAxisHoldsEveryValueInDistinctSteps(t *testing.T) {
	for _, r := range size.Resources {
		for highest := 0.0; highest < 1e15; highest = highest*1.3 + 0.4 {
			top, ticks := valueTicks(r, highest)
			if top < highest || len(ticks) < 3 || len(ticks) > 6 || ticks[1].Text == ticks[2].Text {
				t.Fatalf("%s up to %g: top %g, ticks %v", r, highest, top, ticks)
			}
		}
	}
}

func TestDaysStartAtTheViewersMidnight(t *testing.T) {
	spec := Spec{From: start, To: start.Add(100 * time.Hour), Zone: time.FixedZone("", -5*3600)}
	if got, want := spec.timeTicks()[0], (Label{At: "5%", Text: "Mon 2"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDotsLieOnRoundAxesThatReachTheirBase(t *testing.T) {
	got := Scatter{X: Axis{Suffix: "x", Base: 1}, Y: Axis{Suffix: "%"}, Dots: []Dot{{Name: "a", X: 2.2, Y: 0.003}}}.Layout()
	want := Chart{
		Lines:  []Line{{Name: "a", Stroke: "M80 25h0"}},
		XTicks: []Label{{"0%", "1.0x", ""}, {"33.33%", "1.5x", ""}, {"66.67%", "2.0x", ""}, {"100%", "2.5x", ""}},
		YTicks: []Label{{"100%", "0.000%", ""}, {"75%", "0.001%", ""}, {"50%", "0.002%", ""}, {"25%", "0.003%", ""}, {"0%", "0.004%", ""}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
