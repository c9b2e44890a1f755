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
	// The need is a weighted sum of recent usage plus room for noise, and these are its weights.
	level, quarter, hour, halfHourPeak, noise float64
	// The need is at least spike times the latest level, and sustained times what the last two levels both reached.
	// So under Calm one level of 1000m asks for 670m, and a second one for 1040m.
	spike, sustained float64
	// The target is margin times the need. It is a weighted sum of the other three where that is more,
	// so that the next peak does not call for another resize.
	margin, hourPeak, usualHour, jitter float64
	band
}

func (m *cpuModel) estimate(d *history.Demand) estimate {
	// Room for noisier usage costs more and prevents no more shortfalls, so it grows with the square root of the jitter.
	// At a mean of 400m, a jitter of 25m gives a noise of 100m, and four times that jitter only 200m.
	noise := math.Sqrt(d.Jitter * d.QuarterMean)
	blend := m.level*d.Level + m.quarter*d.QuarterMean + m.hour*d.HourMean + m.halfHourPeak*d.HalfHourPeak + m.noise*noise
	need := max(blend, m.spike*d.Level, m.sustained*d.Sustained)
	// Peaks stop counting once demand has fallen far below them, so that a burst is not paid for long after it.
	peaks := min(m.hourPeak*d.HourPeak+m.usualHour*d.UsualHourPeak+m.jitter*d.Jitter, 1.7*d.Level+2.5*d.HalfHourPeak)
	return estimate{need, max(m.margin*max(need, d.Level), peaks) + noticeable[size.CPU]}
}

// memoryModel covers peaks: a container above its memory request is the first that a full node evicts.
type memoryModel struct {
	// The need is a weighted sum of past peaks plus room for sudden jumps, and these are its weights.
	dayMean, sixHourPeak, dayPeak, weekPeak, usualDay, jump, jitter float64
	// The need is at least these multiples of the latest level, of the usual daily peak, and of yesterday's peak in the coming hours.
	level, usualFloor, aheadFloor float64
	// The need also covers cheapPeak times the week's peak plus cheapJump times the largest jump, but only up to cheap
	// times the day's mean. At a mean of 1Gi under Calm, a rare peak of 2Gi is covered, and one of 10Gi only to 2.2Gi.
	cheapPeak, cheapJump, cheap float64
	// The target is margin times the need.
	margin float64
	// along replaces the band while CPU resizes the pods anyway, since a small saving of memory then costs no resize.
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

// band is how far above its target a request may stay, as a share of the target. It is wide just after a
// change and narrows with time, so a large saving is taken soon and a small one only once it has lasted.
//
// Under Calm, with a CPU target of 1000m and no churn, a request stays up to about 2250m one hour after
// the last change, up to 1400m after four hours, and up to 1130m after a day.
type band struct {
	// least is the width that always remains.
	least float64
	// Three more parts are added: lasting as it is, hourly divided by the hours since the last change,
	// and slow divided by the square root of those hours.
	lasting, hourly, slow float64
	// Each change in the last day widens those three by this share, so a restless workload is resized less and less often.
	perChurn float64
	// worth, divided by those hours, is added in millicores. It makes a small container wait longer than a large one.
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
