package strategy

import (
	"slices"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// loop puts every proposal for one resource in force.
type loop struct {
	config  Config
	in      Input
	last    Proposal
	resizes int
}

func newLoop(s v1alpha1.Strategy, r size.Resource, request int64) *loop {
	return &loop{config: NewConfig(s), in: Input{Now: tracetest.Start, Resource: r, Usage: &history.Usage{}, Request: request * r.Unit(), Replicas: 2}}
}

// read lets time pass, takes a reading in millicores or Mi, and returns the request in the same unit.
func (l *loop) read(after time.Duration, usage float64) int64 {
	unit := l.in.Resource.Unit()
	l.in.Now = l.in.Now.Add(after)
	sample := history.Sample{Time: l.in.Now}
	sample.Mean[l.in.Resource] = usage * float64(unit)
	l.in.Usage.Add(sample)
	l.last = Propose(l.config, l.in)
	if l.in.Memo = l.last.Memo; l.last.Request != l.in.Request {
		l.in.Request, l.in.ChangedAt = l.last.Request, l.in.Now
		l.resizes++
	}
	return l.in.Request / unit
}

type exactCase struct {
	resource size.Resource
	request  int64
	setUp    func(*loop)
	// usage is read once a minute, and want is the request after each reading.
	usage []float64
	want  []int64
	code  reason.Code
}

func runExact(t *testing.T, strategy v1alpha1.StrategyType, cases map[string]exactCase) {
	t.Helper()
	for name, c := range cases {
		l := newLoop(v1alpha1.Strategy{Type: strategy}, c.resource, c.request)
		if c.setUp != nil {
			c.setUp(l)
		}
		var got []int64
		for _, usage := range c.usage {
			got = append(got, l.read(time.Minute, usage))
		}
		if why := l.last.Reason; !slices.Equal(got, c.want) || why.Code != c.code || !strings.HasSuffix(why.Message(), ".") || strings.Contains(why.Message(), "%!") {
			t.Errorf("%s: got %v (%s: %s), want %v (%s)", name, got, why.Code, why, c.want, c.code)
		}
	}
}

func TestStep(t *testing.T) {
	stateful, alone := func(l *loop) { l.in.Stateful = true }, func(l *loop) { l.in.Replicas = 1 }
	runExact(t, v1alpha1.StrategyStep, map[string]exactCase{
		"one high reading is enough on a fresh window": {request: 100, usage: []float64{81, 149, 249}, want: []int64{150, 250, 400}, code: StepUp},
		"a stateful workload needs two":                {request: 100, setUp: stateful, usage: []float64{90, 90, 140}, want: []int64{100, 150, 150}, code: AwaitingReadings},
		"exactly 80% is not above it":                  {request: 100, usage: []float64{80}, want: []int64{100}, code: WithinBand},
		"a normal reading must leave the window":       {request: 100, usage: []float64{50, 90, 90, 90}, want: []int64{100, 100, 100, 150}, code: StepUp},
		"three low readings halve, rounding up":        {request: 250, usage: []float64{9, 9, 9, 9, 9, 9}, want: []int64{250, 250, 150, 150, 150, 100}, code: StepDown},
		"exactly 20% is not below it":                  {request: 500, usage: []float64{9, 100, 9, 9}, want: []int64{500, 500, 500, 500}, code: WithinBand},
		"one replica only ever grows":                  {request: 500, setUp: alone, usage: []float64{9, 9, 9}, want: []int64{500, 500, 500}, code: SingleReplica},
		"an unchanged result is no change":             {request: 50, usage: []float64{1, 1, 1}, want: []int64{50, 50, 50}, code: WithinBand},
		"halving never rounds up past the request":     {request: 30, usage: []float64{1, 1, 1}, want: []int64{30, 30, 30}, code: WithinBand},
		"memory rounds up to 64Mi":                     {resource: size.Memory, request: 128, usage: []float64{120, 190}, want: []int64{192, 320}, code: StepUp},
		"a missing request starts below 80%":           {usage: []float64{90}, want: []int64{150}, code: FirstRequest},
	})
}

func TestStepReadsTheMeanAndHeadroomTheBusiestPod(t *testing.T) {
	in := Input{Now: tracetest.Start, Usage: &history.Usage{}, Request: 1000, Replicas: 2}
	in.Usage.Add(history.Sample{Time: in.Now, Peak: size.Usage{1500}, Mean: size.Usage{790}})
	for strategy, want := range map[v1alpha1.StrategyType]int64{v1alpha1.StrategyStep: 1000, v1alpha1.StrategyHeadroom: 1800} {
		if got := Propose(NewConfig(v1alpha1.Strategy{Type: strategy}), in).Target; got != want {
			t.Errorf("%s aims at %d, want %d", strategy, got, want)
		}
	}
}

func times[T any](n int, value T, then ...T) []T {
	return append(slices.Repeat([]T{value}, n), then...)
}

func TestHeadroom(t *testing.T) {
	atOnce := func(l *loop) { l.config.Headroom.Stabilization = 0 }
	growOnly := func(l *loop) { l.config.Headroom.AllowDownscale = false }
	runExact(t, v1alpha1.StrategyHeadroom, map[string]exactCase{
		"the target must stand for 5 minutes":  {request: 100, usage: times(6, 300.0), want: times[int64](5, 100, 400), code: HeadroomLow},
		"another target starts the wait again": {request: 100, usage: times(3, 300.0, 400, 400, 400), want: times[int64](6, 100), code: Stabilizing},
		"250m plus 20% is exactly 300m":        {request: 1000, setUp: atOnce, usage: []float64{250}, want: []int64{300}, code: HeadroomHigh},
		"no resize within the cooldown":        {request: 100, setUp: atOnce, usage: times(1, 250, times(10, 500.0)...), want: times[int64](10, 300, 600), code: HeadroomLow},
		"the cooldown is named":                {request: 100, setUp: atOnce, usage: []float64{250, 500}, want: []int64{300, 300}, code: CoolingDown},
		"less than 20% is skipped":             {request: 1000, setUp: atOnce, usage: []float64{950, 700}, want: []int64{1000, 1000}, code: WithinBand},
		"exactly 20% is not":                   {request: 1000, setUp: atOnce, usage: []float64{1000}, want: []int64{1200}, code: HeadroomLow},
		"less than 50m is skipped":             {request: 70, setUp: atOnce, usage: []float64{80}, want: []int64{70}, code: WithinBand},
		"memory rounds up to 64Mi":             {resource: size.Memory, request: 64, setUp: atOnce, usage: []float64{110}, want: []int64{192}, code: HeadroomLow},
		"allowDownscale: false only grows":     {request: 1000, setUp: growOnly, usage: times(7, 10.0), want: times[int64](7, 1000), code: DownscaleDisabled},
		"a missing request is set":             {setUp: atOnce, usage: []float64{10}, want: []int64{50}, code: FirstRequest},
	})
}

func TestAGapEmptiesStepsWindowAndRestartsHeadroomsWait(t *testing.T) {
	for _, strategy := range []v1alpha1.StrategyType{v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom} {
		l := newLoop(v1alpha1.Strategy{Type: strategy}, size.CPU, 1000)
		l.read(time.Minute, 10)
		l.read(time.Minute, 10)
		if got := l.read(3*time.Hour, 10); got != 1000 {
			t.Errorf("%s went to %d on the first reading after a gap", strategy, got)
		}
	}
}

func TestNextAllocatesNothing(t *testing.T) {
	for _, strategy := range []v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom} {
		l := newLoop(v1alpha1.Strategy{Type: strategy}, size.CPU, 1000)
		l.read(time.Minute, 10)
		if allocations := testing.AllocsPerRun(10, func() { in := l.in; Next(&l.config, &in) }); allocations != 0 {
			t.Errorf("%s allocates %v times", strategy, allocations)
		}
	}
}

func TestNoStrategyMovesWithoutUsage(t *testing.T) {
	for _, strategy := range []v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom} {
		if p := Propose(NewConfig(v1alpha1.Strategy{Type: strategy}), Input{Usage: &history.Usage{}, Request: 70}); p.Request != 70 || p.Target != 0 || p.Reason.Code != NoUsage {
			t.Errorf("%s proposes %+v", strategy, p)
		}
	}
}
