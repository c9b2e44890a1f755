package strategy

import (
	"math"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

// pace holds Adaptive's weights. They were fitted together, as docs/strategies.md tells: check any change with `make bench-traces`.
type pace struct {
	cpu    cpuModel
	memory memoryModel
}

var (
	calm = pace{
		cpu: cpuModel{
			quarter: 0.74, noise: 0.03, spike: 0.67, sustained: 1.04, margin: 1.068, hourPeak: 0.89, usualHour: 0.21, jitter: 0.64,
			band: band{least: 0.05, hourly: 0.98, slow: 0.18, perChurn: 0.41, worth: 54},
		},
		memory: steadyMemory,
	}
	balanced = pace{
		cpu: cpuModel{
			quarter: 0.59, halfHourPeak: 0.45, noise: 0.37, spike: 0.97, sustained: 1.05, margin: 1.07, hourPeak: 1, usualHour: 0.13, jitter: 0.5,
			band: band{least: 0.05, hourly: 0.07, slow: 0.23, worth: 17},
		},
		memory: steadyMemory,
	}
	responsive = pace{
		cpu: cpuModel{
			level: 0.211, quarter: 0.38, hour: 0.129, halfHourPeak: 0.266, noise: 0.575, spike: 1.04, sustained: 1, margin: 1.03,
			band: band{least: 0.02, lasting: 0.027, perChurn: 0.052, worth: 17},
		},
		memory: memoryModel{
			sixHourPeak: 0.582, usualDay: 0.483, jump: 0.282, jitter: 0.72, level: 1.11, aheadFloor: 1,
			cheapPeak: 0.941, cheapJump: 0.352, cheap: 1.95, margin: 1.04, along: 0.04,
			band: band{least: 0.1, hourly: 0.5},
		},
	}
	steadyMemory = memoryModel{
		dayMean: 0.05, dayPeak: 0.245, weekPeak: 0.285, usualDay: 0.275, jump: 0.225, jitter: 1, level: 1.06, usualFloor: 1,
		cheapPeak: 0.925, cheapJump: 0.5, cheap: 2.2, margin: 1.09, along: 0.02,
		band: band{least: 0.1, hourly: 1},
	}
)

func paceOf(name v1alpha1.Pace) *pace {
	switch name {
	case v1alpha1.PaceBalanced:
		return &balanced
	case v1alpha1.PaceResponsive:
		return &responsive
	default:
		return &calm
	}
}

// cpuModel follows recent demand: a container that is short of CPU only slows down, and only on a busy node.
type cpuModel struct {
	// The need is a blend of the present, with room for noise.
	level, quarter, hour, halfHourPeak, noise float64
	// It is at least these multiples of the latest level, and of what the last two both reached.
	spike, sustained float64
	// The target has a margin over the need, or is a blend of peaks if that is more.
	margin, hourPeak, usualHour, jitter float64
	band
}

func (m *cpuModel) estimate(d *history.Demand) estimate {
	// Covering noise costs in proportion to it but gains the same, so the room grows only with its root.
	noise := math.Sqrt(d.Jitter * d.QuarterMean)
	blend := m.level*d.Level + m.quarter*d.QuarterMean + m.hour*d.HourMean + m.halfHourPeak*d.HalfHourPeak + m.noise*noise
	need := max(blend, m.spike*d.Level, m.sustained*d.Sustained)
	// Peaks stop counting once demand has fallen far below them, so that a burst is not paid for long after it.
	peaks := min(m.hourPeak*d.HourPeak+m.usualHour*d.UsualHourPeak+m.jitter*d.Jitter, 1.7*d.Level+2.5*d.HalfHourPeak)
	return estimate{need, max(m.margin*max(need, d.Level), peaks) + noticeable[size.CPU]}
}

// memoryModel covers peaks: a container above its memory request is the first that a full node evicts.
type memoryModel struct {
	// The need is a blend of peaks, with room for sudden jumps.
	dayMean, sixHourPeak, dayPeak, weekPeak, usualDay, jump, jitter float64
	// It is at least these multiples of the latest level, of the usual daily peak, and of yesterday's peak in the coming hours.
	level, usualFloor, aheadFloor float64
	// It covers the week's peak and part of a further jump, while that takes no more than cheap times the mean.
	cheapPeak, cheapJump, cheap float64
	// The target has a margin over the need.
	margin float64
	// along is the band while the pods are resized anyway.
	along float64
	band
}

func (m *memoryModel) estimate(d *history.Demand) estimate {
	blend := m.dayMean*d.DayMean + m.sixHourPeak*d.SixHourPeak + m.dayPeak*d.DayPeak + m.weekPeak*d.WeekPeak +
		m.usualDay*d.UsualDayPeak + m.jump*d.LargestJump + m.jitter*d.Jitter
	cheap := min(m.cheapPeak*d.WeekPeak+m.cheapJump*d.LargestJump, m.cheap*d.DayMean)
	need := max(blend, m.level*d.Level, d.HourPeak, m.usualFloor*d.UsualDayPeak, m.aheadFloor*d.PeakAhead, cheap) + noticeable[size.Memory]
	return estimate{need, m.margin * need}
}

// noticeable is the least margin and the least decrease, however small the container.
var noticeable = size.Usage{1, 4 * float64(size.Mi)}

// band is how far above its target a request may stay, as a share of the target.
type band struct {
	least float64
	// These parts last, shrink with the hours since the last change, and shrink with their root.
	lasting, hourly, slow float64
	// perChurn widens those three for each change of the last day, which bounds the resizes of any workload.
	perChurn float64
	// worth is the amount that a decrease must have saved for an hour, had it been made at the last change.
	worth float64
}

// highestKept is the highest request that is not lowered to the target.
func (p *pace) highestKept(in *Input, target int64, rested time.Duration, churn float64) float64 {
	b := &p.cpu.band
	if in.Resource == size.Memory {
		if b = &p.memory.band; in.Resizing {
			b = &band{least: p.memory.along}
		}
	}
	perHour := 1 / (rested.Hours() + 0.01)
	share := b.least + (b.lasting+b.hourly*perHour+b.slow*math.Sqrt(perHour))*(1+b.perChurn*churn)
	return float64(target)*(1+share) + b.worth*perHour + noticeable[in.Resource]
}
