package strategy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/size"
)

const day = tracetest.Day

var (
	allPaces = []v1alpha1.Pace{v1alpha1.PaceCalm, v1alpha1.PaceBalanced, v1alpha1.PaceResponsive}
	allSteps = []time.Duration{15 * time.Second, time.Minute, 5 * time.Minute}
)

func paced(pace v1alpha1.Pace) v1alpha1.Strategy {
	return v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: pace}}
}

// hold reads the same usage at each step for a time, and returns the request.
func (l *loop) hold(length, step time.Duration, usage float64) (request int64) {
	for range length / step {
		request = l.read(step, usage)
	}
	return request
}

func everyWay(t *testing.T, test func(t *testing.T, start func(request int64) *loop, step time.Duration)) {
	t.Helper()
	for _, pace := range allPaces {
		for _, r := range size.Resources {
			for _, step := range allSteps {
				t.Run(fmt.Sprint(pace, "/", r, "/", step), func(t *testing.T) {
					test(t, func(request int64) *loop { return newLoop(paced(pace), r, request) }, step)
				})
			}
		}
	}
}

func TestAdaptiveShrinksOnlyAfterTheWarmUpAndThenRests(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(int64) *loop, step time.Duration) {
		l := start(2000)
		if got := l.hold(day, step, 400); got != 2000 || l.last.Reason.Code != WarmingUp || l.last.Target >= l.in.Request/4 {
			t.Fatalf("within the warm-up: %d, %+v", got, l.last)
		}
		if got := l.read(step, 400); got <= 400 || got > 500 || l.last.Reason.Code != DemandFell {
			t.Fatalf("after it: %d, %s", got, l.last.Reason)
		}
		if l.hold(day, step, 400); l.resizes != 1 {
			t.Errorf("steady usage made %d resizes", l.resizes)
		}
	})
}

func TestAdaptiveGrowsAtOnce(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(int64) *loop, step time.Duration) {
		l := start(40)
		if got := l.read(step, 100); got <= 100 || l.last.Reason.Code != DemandRose {
			t.Fatalf("on the first reading: %d, %s", got, l.last.Reason)
		}
		l.hold(2*time.Hour+2*time.Minute, step, 100)
		if got := l.hold(max(step, 2*time.Minute), step, 1000); got <= 1000 || got > 1600 {
			t.Errorf("two minutes after a step to 1000: %d", got)
		}
		if l.hold(time.Hour, step, 1000); l.resizes-1 > 5 {
			t.Errorf("it took %d resizes", l.resizes-1)
		}
	})
}

func TestAnIdleContainerComesToRestAtTheFloor(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(int64) *loop, step time.Duration) {
		l, random := start(500), rand.New(rand.NewPCG(1, 1))
		for range 2 * day / step {
			l.read(step, 3*random.Float64())
		}
		if l.in.Request != Floor(l.in.Resource) || l.resizes != 1 {
			t.Errorf("it ends at %d after %d resizes", l.in.Request, l.resizes)
		}
	})
}

func TestAGapIsNoWarmUp(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(int64) *loop, step time.Duration) {
		l := start(2000)
		l.hold(time.Hour, step, 400)
		l.read(3*day, 400)
		if got := l.hold(time.Hour, step, 400); got != 2000 {
			t.Errorf("two hours of history lowered the request to %d", got)
		}
	})
}

func TestAShortWarmUpShortensTheWaitForADecrease(t *testing.T) {
	l := newLoop(paced(v1alpha1.PaceCalm), size.CPU, 300)
	l.config.WarmUp, l.in.ChangedAt = 10*time.Second, l.in.Now
	if got := l.hold(12*time.Second, time.Second, 100); got > 130 {
		t.Errorf("the request is %d: %s", got, l.last.Reason)
	}
}

func TestMemoryCoversThePeakOfEachNight(t *testing.T) {
	for _, pace := range allPaces {
		l := newLoop(paced(pace), size.Memory, 4000)
		for night := range 10 {
			if got := l.hold(23*time.Hour, 5*time.Minute, 300); got < 2000 {
				t.Fatalf("%s: before night %d the request is %dMi", pace, night, got)
			}
			l.hold(time.Hour, 5*time.Minute, 2000)
		}
	}
}

func TestMemoryRidesAlongWithAnotherResize(t *testing.T) {
	l := newLoop(paced(v1alpha1.PaceCalm), size.Memory, 1240)
	alone := l.hold(2*day, 5*time.Minute, 1000)
	l.in.Resizing = true
	if along := l.read(5*time.Minute, 1000); alone != 1240 || along >= alone {
		t.Errorf("the request is %d alone, and %d with another resize", alone, along)
	}
}

func TestCPUIsNotResizedForBurstsThatAreOverAtOnce(t *testing.T) {
	for _, pace := range allPaces {
		l := newLoop(paced(pace), size.CPU, 100)
		for hour := range 72 {
			if hour == 48 {
				l.resizes = 0
			}
			l.hold(55*time.Minute, 5*time.Minute, 20)
			l.read(5*time.Minute, 800)
		}
		if l.resizes > 1 || l.in.Request > 40 {
			t.Errorf("%s made %d resizes in a day, and ends at %dm", pace, l.resizes, l.in.Request)
		}
		if got := l.hold(10*time.Minute, 5*time.Minute, 800); got < 800 {
			t.Errorf("%s answers a burst that lasts with %dm", pace, got)
		}
	}
}

// The same load is read as a mean over each step, as the metrics API and Prometheus give it.
func TestAdaptiveBehavesAlikeAtEverySamplingInterval(t *testing.T) {
	const tick, days = 15 * time.Second, 5
	random, wander := rand.New(rand.NewPCG(2, 2)), 0.0
	load := make([]float64, days*day/tick)
	for i := range load {
		wander = 0.99*wander + 0.008*random.NormFloat64()
		load[i] = 600 * (1 + 0.5*math.Sin(2*math.Pi*float64(i)/float64(day/tick))) * math.Exp(wander+0.04*random.NormFloat64())
	}
	for _, pace := range allPaces {
		for _, r := range size.Resources {
			var reserved, resizes []float64
			for _, step := range allSteps {
				l, ticks, sum := newLoop(paced(pace), r, 1200), int(step/tick), 0.0
				for i := 0; i < len(load); i += ticks {
					mean := 0.0
					for _, usage := range load[i : i+ticks] {
						mean += usage / float64(ticks)
					}
					sum += float64(l.read(step, mean) * int64(ticks))
				}
				reserved, resizes = append(reserved, sum/float64(len(load))), append(resizes, float64(l.resizes)/(days-1))
			}
			for i := range allSteps {
				if math.Abs(reserved[i]/reserved[1]-1) > 0.08 || math.Abs(resizes[i]-resizes[1]) > 1+0.2*resizes[1] {
					t.Errorf("%s %s at %v: mean requests %.0f, resizes a day %.1f", pace, r, allSteps, reserved, resizes)
				}
			}
		}
	}
}

func TestAdaptiveAlwaysProposesAWholeSizeThatCoversDemandAndStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rapid.SampledFrom(size.Resources[:]).Draw(t, "resource")
		l := newLoop(paced(rapid.SampledFrom(allPaces).Draw(t, "pace")), r, rapid.Int64Range(0, 5000).Draw(t, "request"))
		l.config.WarmUp = rapid.SampledFrom([]time.Duration{0, time.Hour, day}).Draw(t, "warm-up")
		for range rapid.IntRange(1, 12).Draw(t, "runs") {
			step := rapid.SampledFrom(append(allSteps[:3:3], time.Second, time.Hour, 2*day)).Draw(t, "step")
			usage := rapid.Float64Range(0, 1e5).Draw(t, "usage")
			for range rapid.IntRange(1, 40).Draw(t, "readings") {
				before := l.in.Request
				l.read(step, usage)
				switch after, again := l.in.Request, Next(&l.config, &l.in); {
				case after != before && (after < Floor(r) || after%r.Unit() != 0):
					t.Fatalf("it went from %d to %d", before, after)
				case after < before && l.in.Usage.Covered() < l.config.WarmUp:
					t.Fatal("it shrank within the warm-up")
				case r == size.Memory && float64(after) < usage*float64(size.Mi), float64(after) < l.in.Usage.Demand(r).Sustained:
					t.Fatalf("%d does not cover %v", after, usage)
				case again.Request != after:
					t.Fatalf("with no new reading it goes on from %d to %d", after, again.Request)
				case strings.Contains(l.last.Reason.Message(), "%!"):
					t.Fatal(l.last.Reason)
				}
			}
		}
	})
}
