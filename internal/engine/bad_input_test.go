package engine_test

import (
	"math"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

func TestImpossibleReadingsAreMissingOnes(t *testing.T) {
	const mi = float64(size.Mi)
	for name, usage := range map[string]size.Usage{
		"not a number":               {math.NaN(), 100 * mi},
		"infinite":                   {100, math.Inf(1)},
		"negative":                   {-5, 100 * mi},
		"a counter that wrapped":     {math.MaxInt64, 100 * mi},
		"more CPU than the node has": {1e6, 100 * mi},
		"memory far above its limit": {100, 20000 * mi},
	} {
		t.Run(name, func(t *testing.T) {
			w := oversized(t)
			w.run(warmUp - 5*time.Minute)
			w.tamper = eachReading(func(_ *decide.Pod, c *decide.PodContainer) { c.Usage = usage })
			w.run(3 * time.Hour)
			w.expectNothingHappened()
			w.expectReason(cpu, decide.MetricsMissing)

			w.tamper = nil
			w.run(3 * time.Hour)
			w.expectSize(cpu, "100m..150m/2")
			w.expectSize(memory, "100Mi..150Mi/2Gi")
		})
	}
}

func TestASampleThatComesAgainCountsOnce(t *testing.T) {
	w := newWorld(t, 2, declares("1", "128Mi"), uses("10m", "64Mi"), byStrategy(v1alpha1.StrategyStep))
	w.run(6*time.Minute + 30*time.Second)
	first := w.sampledAt
	w.tamper = eachReading(func(p *decide.Pod, _ *decide.PodContainer) { p.SampledAt = first })
	w.run(time.Hour)
	w.expectNothingHappened()
}

func TestTheLargestSizesDoNotOverflow(t *testing.T) {
	huge := size.Pair{Request: size.Ceiling, Limit: size.Ceiling}
	w := newWorld(t, 2, size.Size{huge, huge}, func(time.Duration) size.Usage { return size.Usage{float64(size.Ceiling), float64(size.Ceiling)} })
	w.Constraints.Node = size.Amounts{}
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(time.Hour)
	for _, r := range size.Resources {
		w.expect(w.inForce(r).Request >= size.Ceiling && w.inForce(r).Limit <= size.Ceiling+size.Mi, "%s to stay at the ceiling", r)
	}
}

func TestASnapshotWithNoContainersOrPodsDecidesNothing(t *testing.T) {
	if d := engine.Step(&decide.Snapshot{Rules: oversized(t).Rules}, &state.Workload{}, monday); d.Plan.Changed() || len(d.Work.Actions) > 0 {
		t.Errorf("got %+v", d)
	}
}

var jumps = map[string]time.Duration{
	"back 5 minutes": -5 * time.Minute, "back 3 days": -3 * day, "back 10 years": -3650 * day,
	"ahead 3 hours": 3 * time.Hour, "ahead 10 years": 3650 * day,
}

func TestAClockJumpEndsNoWarmUp(t *testing.T) {
	for name, jump := range jumps {
		t.Run(name, func(t *testing.T) {
			w := oversized(t)
			w.run(warmUp / 2)
			w.now = w.now.Add(jump)
			w.run(warmUp / 3)
			w.expectNothingHappened()
			w.run(4 * warmUp)
			w.expectSize(cpu, "100m..150m/2")
		})
	}
}

func TestAfterAClockJumpSaturationAndKillsAreStillAnswered(t *testing.T) {
	for name, jump := range jumps {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m/200m", "100Mi/200Mi"), uses("50m", "80Mi"), byStrategy(v1alpha1.StrategyStep))
			w.run(20 * time.Minute)
			w.stop(w.pods[0], 0, true)
			w.run(20 * time.Minute)
			w.now = w.now.Add(jump)
			w.run(10 * time.Minute)
			w.expectSize(memory, "*/400Mi")

			w.loads[0] = uses("250m", "80Mi")
			w.run(10 * time.Minute)
			w.expectSize(cpu, "*/300m..450m")
			w.stop(w.pods[0], 0, true)
			w.run(time.Minute)
			w.expectSize(memory, "*/800Mi")
		})
	}
}

func TestAClockSetBackNeitherEndsNorStretchesAHold(t *testing.T) {
	w := oversized(t)
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(time.Hour)
	w.now = w.now.Add(-365 * day)
	w.run(day - time.Hour)
	w.expectReason(cpu, decide.HeldAfterKill)
	w.run(4 * time.Hour)
	w.expectSize(cpu, "100m..150m/2")
}
