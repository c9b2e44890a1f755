package strategy

import (
	"math"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Pace is how closely Adaptive follows usage. `make fit` chooses its weights, and writes them to weights.go.
type Pace struct {
	// Resizes is about how many changes a day it is meant to make at most.
	Resizes float64
	// Follows is true for a pace that gives back what is idle between daily peaks, and climbs a ramp step by step.
	Follows bool
	CPU     CPUWeights
	Memory  MemoryWeights
}

var (
	calm       = Pace{Resizes: 4, CPU: calmCPU, Memory: calmMemory}
	balanced   = Pace{Resizes: 8, CPU: balancedCPU, Memory: calmMemory}
	responsive = Pace{Resizes: 24, Follows: true, CPU: responsiveCPU, Memory: responsiveMemory}
)

// PaceOf returns a pace with its fitted weights.
func PaceOf(name v1alpha1.Pace) *Pace {
	switch name {
	case v1alpha1.PaceBalanced:
		return &balanced
	case v1alpha1.PaceResponsive:
		return &responsive
	default:
		return &calm
	}
}

// RampHours is how far along a known ramp one raise reaches.
func (p *Pace) RampHours(r size.Resource) int {
	if p.Follows && r == size.CPU {
		return 0
	}
	return 6
}

// Estimate is what a history calls for.
type Estimate struct {
	// Need is the least request that may stay, and Target the request to move to.
	Need, Target float64
}

// Estimate weighs what has been learned of a resource, and the rises that are near. It gives up nothing of a request that one will soon need.
func (p *Pace) Estimate(r size.Resource, d *history.Demand, ahead history.Ahead, request float64) (e Estimate) {
	if r == size.CPU {
		e = p.CPU.estimate(d, ahead)
	} else {
		e = p.Memory.estimate(d, ahead, p.Follows)
	}
	e.Target = larger(e.Target, smaller(request, soonMargin*ahead.Soon))
	return e
}

// riseMargin covers the error of a rise's height, which is kept in steps of 5%.
const riseMargin = 1.03

// soonMargin is about what a raise for a rise would add to it.
const soonMargin = 1.15

// noticeable is the least margin and the least decrease, however small the container.
var noticeable = size.Usage{1, 4 * float64(size.Mi)}

// CPUWeights follow recent demand: a container that is short of CPU only slows down, and only on a busy node.
type CPUWeights struct {
	// The need is Sustained times what the last two levels both reached. It is Spike times the latest level, plus Noise
	// times the noise, where that is more. With a Spike of 0.6, one level of 1000m asks for 600m.
	Sustained, Spike, Noise float64
	// The target is Margin times the need. So that the next peak costs no resize, it is at least HourPeak times the last hour's peak.
	Margin, HourPeak float64
	// It also covers Usual times the usual hourly peak, up to Cheap times the recent mean. So steady usage keeps more room than usage that swings.
	Usual, Cheap float64
	// Burst is the share that stays reserved of the last day's peak above largeBurst, unless a regular rise explains that peak.
	// Containers that burst by many cores would else be packed onto one node while they rest, and starve it when they wake.
	Burst float64
	// Root times the square root of the target is added, since room is cheap in a small container: 1 adds 10m to 100m, and 30m to 900m.
	Root float64
	// An hour after the last change, a decrease needs the request to be too high by Patience of the target plus Worth millicores.
	// After four hours it needs half of the first and a quarter of the second.
	Patience, Worth float64
	// Noisy usage would soon undo a decrease. Patience grows by Restless times the jitter's share of the mean, up to mostRestless.
	Restless float64
}

const (
	largeBurst = 2 * float64(size.Core)
	// mostRestless keeps an idle container, whose jitter is as large as its mean, from holding each burst for hours.
	mostRestless = 0.12
)

func (w *CPUWeights) estimate(d *history.Demand, ahead history.Ahead) Estimate {
	// Room for noisier usage costs more and prevents no more shortfalls, so it grows with the square root of the jitter.
	// At a mean of 400m, a jitter of 25m gives a noise of 100m, and four times that jitter only 200m.
	noise := math.Sqrt(d.Jitter * d.QuarterMean)
	need := larger(w.Sustained*d.Sustained, w.Spike*d.Level+w.Noise*noise)
	// A peak stops counting once demand has fallen far below it, so that a burst is not paid for long after it.
	peak := smaller(w.HourPeak*d.HourPeak, 1.7*d.Level+2.5*d.HalfHourPeak)
	if d.DayPeak > 1.5*ahead.Regular {
		peak = larger(peak, w.Burst*(d.DayPeak-largeBurst))
	}
	usual := smaller(w.Usual*d.UsualHourPeak, w.Cheap*d.QuarterMean)
	target := larger(larger(w.Margin*larger(need, d.Level), riseMargin*ahead.High), larger(peak, usual))
	return Estimate{larger(need, ahead.Due), target + w.Root*math.Sqrt(target) + noticeable[size.CPU]}
}

// MemoryWeights cover peaks: a container above its memory request is the first that a full node evicts.
type MemoryWeights struct {
	// The need is the sum of these multiples of the last six hours' peak, the usual daily peak and the jitter.
	Recent, UsualDay, Jitter float64
	// It also covers Week times the week's peak plus Jump times the largest jump, up to Cheap times the day's mean.
	// With a Cheap of 2 and a mean of 1Gi, a rare peak of 2Gi is covered, and one of 10Gi only to 2Gi.
	Week, Jump, Cheap float64
	// The target is Margin times the need.
	Margin float64
}

// memoryRoom times the memory in use is always needed.
const memoryRoom = 1.06

func (w *MemoryWeights) estimate(d *history.Demand, ahead history.Ahead, follows bool) Estimate {
	// In a young history one fall is most of the jitter, and must not ask for more than was ever used.
	blend := w.Recent*d.SixHourPeak + w.UsualDay*d.UsualDayPeak + w.Jitter*smaller(d.Jitter, d.DayPeak/8)
	cheap := smaller(w.Week*d.WeekPeak+w.Jump*d.LargestJump, w.Cheap*d.DayMean)
	daily := d.UsualDayPeak
	if follows {
		daily = d.PeakAhead
	}
	seen := larger(larger(memoryRoom*d.Level, d.HourPeak), larger(daily, riseMargin*ahead.Due))
	need := larger(seen, larger(blend, cheap)) + noticeable[size.Memory]
	return Estimate{need, w.Margin * larger(need, ahead.High)}
}

// Rest is how calm a container's size has been.
type Rest struct {
	// Hours have passed since its last change, and about Churn changes of CPU were made in the last day.
	Hours, Churn float64
	// Resizing is true if its pods are about to be resized anyway, so that a small saving of memory costs nothing.
	Resizing bool
}

// The shares of its target by which a request may stay too high for good.
const cpuBand, memoryBand, freeBand = 0.03, 0.1, 0.02

// HighestKept is the highest request that is not lowered to the target. It is high just after a change and
// falls with time, so a large saving is taken soon and a small one only once it has lasted.
func (p *Pace) HighestKept(r size.Resource, d *history.Demand, target float64, rest Rest) float64 {
	perHour := 1 / (rest.Hours + 0.01)
	switch {
	case r == size.CPU:
		// A workload that has used up the pace's resizes waits twice as long.
		patience := p.CPU.Patience * (1 + p.CPU.Restless*smaller(d.Jitter/(d.DayMean+1), mostRestless))
		return target*(1+cpuBand) + (target*patience*math.Sqrt(perHour)+p.CPU.Worth*perHour)*(1+rest.Churn/p.Resizes) + noticeable[r]
	case rest.Resizing:
		return target*(1+freeBand) + noticeable[r]
	default:
		return target*(1+memoryBand+perHour) + noticeable[r]
	}
}

// larger and smaller leave out the care that max and min take of NaN, which is most of a fit's time.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func smaller(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}
