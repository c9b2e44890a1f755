package main

import (
	"context"
	"fmt"
	"math"

	"trimtab.dev/trimtab/bench/internal/peer"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// sample is the part of a trace that the fit may see.
type sample struct {
	name string
	// madeUp usage only keeps the weights honest for idle containers, which the public traces lack.
	madeUp bool
	trace  *trace.Trace
	series []*series
	vpa    replay.Score
	// vpaCloseCalls counts VPA's close calls on memory, and vpaOnNodes is nil until the closed loop has run.
	vpaCloseCalls float64
	vpaOnNodes    *nodes.Result
}

func newSample(ctx context.Context, name string, t *trace.Trace) (*sample, error) {
	closeCalls, wasClose := make([]float64, len(t.Series)), make([]bool, len(t.Series))
	watch := func(_, series int, rows []trace.Row, requests size.Amounts) {
		isClose := rows[0].Usage[size.Memory] > closeShare*float64(requests[size.Memory])
		if isClose && !wasClose[series] && rows[0].Time().Sub(t.Series[series].Rows[0].Time()) >= settle {
			closeCalls[series]++
		}
		wasClose[series] = isClose
	}
	outcomes, err := replay.Run(ctx, t, []replay.Contender{peer.Default.Activate()}, replay.Options{Settle: settle, Watch: watch})
	if err != nil {
		return nil, err
	}
	s := &sample{name: name, trace: t, vpa: replay.Sum(outcomes[0].Tallies...)}
	for i, each := range t.Series {
		if vpa := replay.Sum(outcomes[0].Tallies[i]); vpa.Series > 0 {
			s.series = append(s.series, learn(each, vpa))
		}
		s.vpaCloseCalls += closeCalls[i]
	}
	if len(s.series) == 0 {
		return nil, fmt.Errorf("%s has no series longer than the first day, which is not scored", name)
	}
	return s, nil
}

// score is how one resource fared on a sample. All but the last two are ratios to VPA's figure.
type score struct {
	reserved, short, overruns, closeCalls float64
	// worseOff is the share of the series that were short more often than under VPA. A near tie counts in part.
	worseOff, resizesPerDay float64
}

func (s *sample) score(pace *strategy.Pace, r size.Resource) (sum score) {
	var used float64
	for _, each := range s.series {
		t := each.play(pace, r, false)
		mean := t.used / t.readings
		used, sum.reserved, sum.short = used+mean, sum.reserved+t.requested/t.readings, sum.short+mean*t.short/t.readings
		sum.overruns, sum.closeCalls = sum.overruns+t.overruns, sum.closeCalls+t.closeCalls
		sum.resizesPerDay += t.resizes / ((each.steps[len(each.steps)-1].hour - settle.Hours()) / 24)
		theirs := each.vpa.Of(r).ShortPercent / 100 * t.readings
		sum.worseOff += 1 / (1 + math.Exp((theirs+0.5-t.short)/(0.2*math.Sqrt(1+theirs+t.short))))
	}
	vpa, count, overruns := s.vpa.Of(r), float64(len(s.series)), float64(max(s.vpa.Overruns, 1))
	return score{
		reserved: sum.reserved / used / vpa.Reserved, short: 100 * sum.short / used / vpa.ShortPercent,
		overruns: sum.overruns / overruns, closeCalls: sum.closeCalls / max(s.vpaCloseCalls, 1), worseOff: sum.worseOff / count, resizesPerDay: sum.resizesPerDay / count,
	}
}

// noteChanges records where a pace resizes, since a change of one resource holds back a decrease of the other.
func (s *sample) noteChanges(pace *strategy.Pace) {
	for _, each := range s.series {
		for i := range each.steps {
			each.steps[i].changed = [len(size.Resources)]bool{}
		}
		// Each pass sees the other's changes, and a few bring the two close to agreeing.
		for _, r := range [...]size.Resource{size.CPU, size.Memory, size.CPU, size.Memory} {
			each.play(pace, r, true)
		}
	}
}

func (s *sample) print(pace *strategy.Pace) {
	s.noteChanges(pace)
	cpu, memory := s.score(pace, size.CPU), s.score(pace, size.Memory)
	fmt.Printf("  %s, as ratios to VPA: CPU %.3f, short %.2f, memory %.3f, overruns %.2f; %.0f%% short more often, %.1f resizes a day\n",
		s.name, cpu.reserved, cpu.short, memory.reserved, memory.overruns, 100*cpu.worseOff, cpu.resizesPerDay)
}
