package main

import (
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// series is one container's history after each reading. No weight has a say in that, so it is worked out only once.
type series struct {
	start  size.Amounts
	steps  []step
	points [len(size.Resources)][]point
	// vpa is how default VPA fared.
	vpa replay.Score
}

// step is what the two resources share of one reading.
type step struct {
	hour         float64
	warm, scored bool
	// changed says where the best weights so far changed a resource after this reading.
	changed [len(size.Resources)]bool
}

type point struct {
	usage  float64
	demand history.Demand
	// ahead is for a pace that covers a ramp in one raise, and near for one that follows it.
	ahead, near history.Ahead
}

func learn(s *trace.Series, vpa replay.Score) *series {
	learned := &series{start: replay.Start(s), vpa: vpa}
	var sweep replay.Sweep
	for rows := range s.Sweeps() {
		sweep.Advance(rows)
		since := sweep.At.Sub(s.Rows[0].Time())
		learned.steps = append(learned.steps, step{hour: since.Hours(), warm: sweep.History.Covered() >= settle, scored: since >= settle})
		for _, r := range size.Resources {
			ahead := func(follows bool) history.Ahead {
				return sweep.History.Ahead(r, sweep.At, (&strategy.Pace{Follows: follows}).RampHours(r))
			}
			learned.points[r] = append(learned.points[r], point{
				sweep.History.LatestPeak(r), sweep.History.Demand(r), ahead(false), ahead(true),
			})
		}
	}
	return learned
}
