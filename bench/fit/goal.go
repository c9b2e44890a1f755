package main

import (
	"math"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// goal is what a pace must keep to on every trace. Within that it reserves as little as it can.
// The limits are well inside what the pace promises, since workloads that the fit has not seen fare worse.
type goal struct {
	pace v1alpha1.Pace
	// short and overruns are ratios to VPA's figures, and worseOff is a share of the workloads. A pace
	// with no limit on overruns takes over the weights for memory from the one before it.
	short, worseOff, overruns float64
	// saturatedPercent and evictions, for each pod and day, hold in the closed loop.
	saturatedPercent, evictions float64
	// start is where the search for the weights of CPU begins: near what earlier searches found.
	start strategy.CPUWeights
}

var goals = []goal{
	{
		pace: v1alpha1.PaceCalm, short: 0.65, worseOff: 0.19, overruns: 0.6, saturatedPercent: 0.3, evictions: 0.2,
		start: strategy.CPUWeights{Sustained: 1.03, Spike: 0.52, Noise: 0.05, Margin: 1.04, HourPeak: 0.98, Usual: 1.15, Cheap: 1.35, Burst: 0.8, Root: 1, Patience: 0.12, Worth: 20, Restless: 50},
	},
	{
		pace: v1alpha1.PaceBalanced, short: 0.45, worseOff: 0.12, saturatedPercent: 0.3, evictions: 0.2,
		start: strategy.CPUWeights{Sustained: 1.06, Spike: 0.9, Noise: 0.5, Margin: 1.03, HourPeak: 1.05, Usual: 1.13, Cheap: 1.5, Burst: 0.8, Root: 0.9, Patience: 0.01, Worth: 8, Restless: 25},
	},
	{
		pace: v1alpha1.PaceResponsive, short: 0.72, worseOff: 1, overruns: 0.62, saturatedPercent: 0.5, evictions: 0.25,
		start: strategy.CPUWeights{Sustained: 1.07, Spike: 1.03, Noise: 0.1, Margin: 1.015, HourPeak: 1.05, Usual: 1.02, Cheap: 1.3, Burst: 0.5, Root: 0.1, Patience: 0.02, Worth: 3, Restless: 4},
	},
}

// Only the closed loop shows what the weight Burst is good for. So the search holds it still, and then it is raised in these steps.
const burstStep = 0.15

var memoryStart = strategy.MemoryWeights{Recent: 0.2, UsualDay: 0.8, Jitter: 4, Week: 0.92, Jump: 0.8, Cheap: 2.1, Margin: 1.08}

const (
	// resizeShare of a pace's resizes may be used.
	resizeShare = 0.93
	// fewOverruns is a count too small to tell two sets of weights apart. With fewer, nearly as many as VPA's are allowed, and close calls count too.
	fewOverruns = 100
	// madeUpShare is how much made-up usage counts beside a real trace.
	madeUpShare = 0.04
)

// excess is the price of a figure above its limit. 10% too much costs as much as reserving about 3% more.
// It sets in smoothly, just below the limit, since the search makes little headway along a sharp edge.
func excess(figure, limit float64) float64 {
	const softness = 0.02
	return 0.3 * softness * math.Log1p(math.Pow(figure/limit, 1/softness))
}

// price makes the trace on which Trimtab saves least count most.
func price(ofVPA float64) float64 { return math.Pow(ofVPA, 8) / 4 }

// cost is what the search lowers.
func (g *goal) cost(samples []*sample, pace *strategy.Pace, r size.Resource) (cost float64) {
	for _, s := range samples {
		got := s.score(pace, r)
		if s.madeUp {
			cost += madeUpShare * math.Log(got.reserved)
		} else {
			cost += price(got.reserved)
		}
		cost += 3 * excess(got.resizesPerDay, resizeShare*pace.Resizes)
		switch {
		case r == size.CPU && s.madeUp:
			cost += excess(got.short, 0.8) + excess(got.reserved, 1.1)
		case r == size.CPU:
			cost += excess(got.short, g.short) + excess(got.worseOff, g.worseOff)
		case s.vpa.Overruns < fewOverruns:
			cost += 2*excess(got.overruns, 0.92) + excess(got.closeCalls, 1.3)
		default:
			cost += 2 * excess(got.overruns, g.overruns)
		}
	}
	return cost
}

// costOnNodes is the same for the closed loop on one trace.
func (g *goal) costOnNodes(got, vpa *nodes.Result) float64 {
	return price(got.Nodes/vpa.Nodes) + excess(got.SaturatedPercent, g.saturatedPercent) + excess(got.EvictionsPerPodAndDay, g.evictions)
}
