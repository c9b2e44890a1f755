package strategy

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	week = 7 * day
	slot = 5 * time.Minute
)

// follow reads a function of the time since the start until a given time. seen gets the request that was in force at each reading.
func (l *loop) follow(until, step time.Duration, usage func(at time.Duration) float64, seen func(at time.Duration, request int64)) {
	for at := l.in.Now.Sub(tracetest.Start) + step; at <= until; at += step {
		if seen != nil {
			seen(at, l.in.Request/l.in.Resource.Unit())
		}
		l.read(step, usage(at))
	}
}

// nightly is 1800 from 02:00 to 03:00 on the days given, and else 150.
func nightly(on func(day int) bool) func(time.Duration) float64 {
	return func(at time.Duration) float64 {
		if on(int(at/day)) && at%day >= 2*time.Hour && at%day < 3*time.Hour {
			return 1800
		}
		return 150
	}
}

func always(int) bool { return true }

func TestANightlyRiseIsMetTenMinutesEarly(t *testing.T) {
	for _, pace := range allPaces {
		for _, step := range allSteps {
			l := newLoop(paced(pace), size.CPU, 2000)
			l.follow(3*day+105*time.Minute, step, nightly(always), nil)
			rise, words := Forecast(l.in.Usage, size.CPU, l.in.Request, l.in.Now)
			if l.in.Request > 400 || rise.Due.UTC().Format("15:04") != "01:50" || words.Message() != "CPU usually rises to 1.8 cores at 02:00 UTC" {
				t.Errorf("%s at %s: at 01:45 the request is %dm, and the forecast %q is due at %s", pace, step, l.in.Request, words, rise.Due)
			}
			l.follow(3*day+110*time.Minute, step, nightly(always), nil)
			if l.in.Request < 1800 || l.in.Request > 2100 || l.last.Reason.Code != RiseExpected || !strings.HasPrefix(l.last.Reason.Message(), words.Message()) {
				t.Errorf("%s at %s: at 01:50 the request is %dm: %s", pace, step, l.in.Request, l.last.Reason)
			}
		}
	}
}

// madeUpRise has a random time, height and length. Its start drifts, its height varies, and all readings are noisy.
func madeUpRise(random *rand.Rand, period time.Duration, turns int) (usage func(time.Duration) float64, starts []time.Duration, heights []float64) {
	within := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	base, noise, drift := within(50, 500), within(0.02, 0.15), within(0, 20)*float64(time.Minute)
	height, length := base*within(3, 12), time.Duration(within(15, 240))*time.Minute
	first := time.Duration(within(0.1, 0.8) * float64(period))
	for turn := range turns {
		starts = append(starts, time.Duration(turn)*period+first+time.Duration(within(-drift, drift)))
		heights = append(heights, height*within(0.95, 1.05))
	}
	return func(at time.Duration) float64 {
		level := base
		if turn := min(int(at/period), turns-1); at >= starts[turn] && at < starts[turn]+length {
			level = heights[turn]
		}
		return level * math.Exp(noise*random.NormFloat64())
	}, starts, heights
}

func TestRisesAreMetOnTimeAfterTheThird(t *testing.T) {
	for period, turns := range map[time.Duration]int{day: 10, week: 6} {
		for _, r := range size.Resources {
			var met, all float64
			for seed := range uint64(60) {
				usage, starts, heights := madeUpRise(rand.New(rand.NewPCG(seed, uint64(period))), period, turns)
				l, missed := newLoop(paced(allPaces[seed%3]), r, 1000), make([]bool, turns)
				l.follow(time.Duration(turns)*period-slot, slot, usage, func(at time.Duration, request int64) {
					// On time is from the reading before its start to its first one.
					if turn := at / period; (at-starts[turn]).Abs() < slot && float64(request) < heights[turn] {
						missed[turn] = true
					}
				})
				for _, late := range missed[3:] {
					if all++; !late {
						met++
					}
				}
			}
			if t.Logf("every %s, %s: %.0f of %.0f", period, r, met, all); met < 0.95*all {
				t.Error("fewer than 95% were met")
			}
		}
	}
}

func TestNoiseAloneRaisesNothing(t *testing.T) {
	for seed := range uint64(36) {
		random := rand.New(rand.NewPCG(seed, 3))
		// Each reading keeps so much of the last one's deviation.
		keeps, spread, deviation := []float64{0, 0, 0.9, 0.997}[seed%4], 0.05+0.35*random.Float64(), 0.0
		l := newLoop(paced(allPaces[seed%3]), size.Resources[seed/4%2], 500)
		l.follow(30*day, slot, func(time.Duration) float64 {
			deviation = keeps*deviation + spread*math.Sqrt(1-keeps*keeps)*random.NormFloat64()
			return 300 * math.Exp(deviation)
		}, func(at time.Duration, _ int64) {
			if l.last.Reason.Code == RiseExpected {
				t.Fatalf("seed %d, after %s: %s", seed, at, l.last.Reason)
			}
		})
	}
}

// readyOn lists the days on which the request covered the nightly rise as it began.
func readyOn(days int, on func(day int) bool) (ready []int) {
	newLoop(paced(v1alpha1.PaceCalm), size.CPU, 200).follow(time.Duration(days)*day, slot, nightly(on), func(at time.Duration, request int64) {
		if at%day == 2*time.Hour && request >= 1800 {
			ready = append(ready, int(at/day))
		}
	})
	return ready
}

func TestARiseThatStopsIsForgotten(t *testing.T) {
	if ready := readyOn(50, func(day int) bool { return day < 30 }); ready[0] != 3 || slices.Max(ready) != 32 {
		t.Errorf("a daily rise on the first 30 days was expected on the days %v", ready)
	}
	if ready := readyOn(70, func(day int) bool { return day%7 == 2 && day < 28 }); !slices.Equal(ready, []int{23, 30, 37}) {
		t.Errorf("a weekly rise in the first four weeks was expected on the days %v", ready)
	}
}

func TestARiseOfWorkingDaysSparesTheWeekendAndNotMonday(t *testing.T) {
	ready := readyOn(35, func(day int) bool { return day%7 < 5 })
	if want := []int{21, 22, 23, 24, 25, 28, 29, 30, 31, 32}; !slices.Contains(ready, 7) || !slices.Equal(ready[slices.Index(ready, 21):], want) {
		t.Errorf("it was expected on the days %v", ready)
	}
}

func TestUsageThatFellForGoodIsNotExpectedBack(t *testing.T) {
	l := newLoop(paced(v1alpha1.PaceCalm), size.CPU, 2000)
	l.hold(30*day, slot, 1800)
	l.hold(day, slot, 150)
	l.follow(45*day, slot, func(time.Duration) float64 { return 150 }, func(at time.Duration, request int64) {
		if request > 300 {
			t.Fatalf("after %s the request is %dm: %s", at, request, l.last.Reason)
		}
	})
}

func TestADailyRampTakesOneOrTwoRaises(t *testing.T) {
	for _, swing := range []float64{0.3, 0.5, 0.8} {
		for _, step := range allSteps[1:] {
			random := rand.New(rand.NewPCG(4, 4))
			curve := func(at time.Duration) float64 {
				return 1000 * (1 - swing*math.Cos(2*math.Pi*float64(at)/float64(day))) * math.Exp(0.01*random.NormFloat64())
			}
			l, raises, last := newLoop(paced(v1alpha1.PaceCalm), size.CPU, 2000), map[time.Duration]int{}, int64(0)
			l.follow(8*day, step, curve, func(at time.Duration, request int64) {
				if request > last && at > 4*day {
					raises[at/day]++
				}
				last = request
			})
			for day, count := range raises {
				if count > 2 {
					t.Errorf("a swing of %g, read every %s, took %d raises on day %d", swing, step, count, day)
				}
			}
		}
	}
}

func TestNoDecisionReadsALaterSample(t *testing.T) {
	requests := func(usage func(time.Duration) float64) (all []int64) {
		newLoop(paced(v1alpha1.PaceCalm), size.CPU, 200).follow(6*day, slot, usage, func(_ time.Duration, request int64) { all = append(all, request) })
		return all
	}
	// The two differ from the sixth night's first reading on.
	goesOn, stops, shared := requests(nightly(always)), requests(nightly(func(day int) bool { return day < 5 })), (5*day+2*time.Hour)/slot
	if !slices.Equal(goesOn[:shared], stops[:shared]) || slices.Equal(goesOn, stops) {
		t.Error("requests differ before the usage does, or never")
	}
}

// missedStarts counts the days from the fifth on, on which the request did not cover 1800 at a time of day.
func missedStarts(days int, timeOfDay time.Duration, usage func(at time.Duration) float64) (missed, resizes int) {
	l := newLoop(paced(v1alpha1.PaceCalm), size.CPU, 200)
	l.follow(time.Duration(days)*day, slot, usage, func(at time.Duration, request int64) {
		if at == 4*day {
			l.resizes = 0
		}
		if at > 4*day && at%day == timeOfDay && usage(at) >= 1800 && request < 1800 {
			missed++
		}
	})
	return missed, l.resizes
}

func between(at, from, to time.Duration) bool { return at%day >= from && at%day < to }

func TestRisesOfEveryShapeAreMet(t *testing.T) {
	const hour = time.Hour
	office := func(at time.Duration) bool { return at%week < 5*day && between(at, 9*hour, 17*hour) }
	for name, c := range map[string]struct {
		days      int
		timeOfDay time.Duration
		busy      func(at time.Duration) bool
	}{
		"every 2 hours":   {12, 6 * hour, func(at time.Duration) bool { return at%(2*hour) < 20*time.Minute }},
		"every 3 hours":   {12, 6 * hour, func(at time.Duration) bool { return at%(3*hour) < 20*time.Minute }},
		"after a holiday": {25, 9 * hour, func(at time.Duration) bool { return office(at) && at/day != 21 }},
		// On the first day off, nothing tells the two apart yet. So this week starts on a Friday.
		"after the office too": {22, 17 * hour, func(at time.Duration) bool { return office(at+4*day) || between(at, 17*hour, 18*hour) }},
	} {
		missed, resizes := missedStarts(c.days, c.timeOfDay, func(at time.Duration) float64 {
			if c.busy(at) {
				return 1800
			}
			return 150
		})
		if missed > 0 || resizes > 4*(c.days-4) {
			t.Errorf("%s: %d starts were missed, with %d resizes in %d days", name, missed, resizes, c.days-4)
		}
	}
}

func TestARiseOutlastsAWeekWithNoReadings(t *testing.T) {
	l := newLoop(paced(v1alpha1.PaceCalm), size.CPU, 200)
	l.follow(10*day, slot, nightly(always), nil)
	l.read(6*day+12*time.Hour, 150)
	if l.in.Request = 200 * size.CPU.Unit(); l.hold(13*time.Hour+55*time.Minute, slot, 150) < 1800 {
		t.Error(l.last.Reason)
	}
}

func TestNoiseDoesNotMoveTheTimeOfARise(t *testing.T) {
	for seed := range uint64(16) {
		random, l := rand.New(rand.NewPCG(seed, 5)), newLoop(paced(v1alpha1.PaceCalm), size.CPU, 200)
		l.follow(7*day, time.Minute, func(at time.Duration) float64 { return nightly(always)(at) * (0.95 + 0.1*random.Float64()) }, nil)
		if rise, words := Forecast(l.in.Usage, size.CPU, l.in.Request, l.in.Now); rise.Due.UTC().Format("15:04") != "01:50" || !strings.HasSuffix(words.Message(), "at 02:00 UTC") {
			t.Errorf("seed %d: %s; due at %s", seed, words, rise.Due)
		}
	}
}
