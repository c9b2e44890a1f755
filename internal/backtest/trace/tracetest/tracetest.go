// Package tracetest makes up usage for tests and benchmarks.
package tracetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Start is when every made-up series begins: midnight on a Monday.
var Start = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)

// Day is 24 hours.
const Day = 24 * time.Hour

// Series samples a function of the time since Start.
func Series(workload string, length, step time.Duration, usage func(time.Duration) size.Usage) *trace.Series {
	s := &trace.Series{Key: trace.Key{Workload: workload, Container: "main"}}
	for at := time.Duration(0); at < length; at += step {
		s.Rows = append(s.Rows, trace.Row{Millis: Start.Add(at).UnixMilli(), Usage: usage(at)})
	}
	return s
}

// CSV writes a trace that names no pods as a clean file.
func CSV(t *trace.Trace) string {
	var text strings.Builder
	text.WriteString("timestamp,workload,container,cpu_cores,memory_bytes\n")
	for _, s := range t.Series {
		for _, row := range s.Rows {
			fmt.Fprintf(&text, "%d,%s,%s,%.6f,%.0f\n", row.Millis/1000, s.Workload, s.Container, row.Usage[size.CPU]/1000, row.Usage[size.Memory])
		}
	}
	return text.String()
}

// Idle makes up containers that do little most of the time, in 5-minute steps. A quarter each
// do nothing else, run a job on a schedule, have bursts at random, or serve people in office hours.
func Idle(seed uint64, containers int, length time.Duration) *trace.Trace {
	var series []*trace.Series
	for i := range containers {
		d := dice{rand.New(rand.NewPCG(seed, uint64(i)))}
		kind := []struct {
			name string
			work func(time.Duration) float64
		}{{"quiet", func(time.Duration) float64 { return 0 }}, {"scheduled", d.scheduled()}, {"bursty", d.bursty()}, {"office", d.office()}}[i%4]
		series = append(series, Series(fmt.Sprintf("%s-%d", kind.name, i), length, idleStep, d.container(kind.work)))
	}
	return trace.New(series)
}

const idleStep = 5 * time.Minute

type dice struct{ *rand.Rand }

// between is uniform in the logarithm.
func (d dice) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) noise(spread float64) float64 { return math.Exp(spread * d.NormFloat64()) }

// container turns work, which is about 1 when busy, into usage. Its heap rises and is collected, and creeps up until a restart.
func (d dice) container(work func(time.Duration) float64) func(time.Duration) size.Usage {
	resting, busy, spread := d.between(0.5, 40), d.between(20, 500), d.between(0.04, 0.35)
	memory, garbage, perWork, creep := d.between(15, 900)*float64(size.Mi), d.between(0.005, 0.15), d.between(0.02, 0.5), d.between(0.001, 0.05)
	heap, held, started := 0.0, 0.0, time.Duration(0)
	return func(at time.Duration) size.Usage {
		if d.Float64() < float64(idleStep)/float64(6*Day) {
			held, started = 0, at
		}
		load := work(at)
		heap, held = math.Mod(heap+0.3*d.Float64(), 1), max(held*0.97, math.Sqrt(load))
		return size.Usage{
			(resting + busy*load) * d.noise(spread),
			math.Round(memory * (1 + garbage*heap + perWork*held + creep*float64(at-started)/float64(Day))),
		}
	}
}

func (d dice) scheduled() func(time.Duration) float64 {
	period := []time.Duration{time.Hour, 6 * time.Hour, Day}[d.IntN(3)]
	lasts, offset := time.Duration(d.between(1, 1+period.Hours()/2))*idleStep, time.Duration(d.Int64N(int64(period)))
	return func(at time.Duration) float64 {
		if (at+offset)%period < lasts {
			return d.noise(0.15)
		}
		return 0
	}
}

func (d dice) bursty() func(time.Duration) float64 {
	perDay, steps := d.between(0.3, 12), d.between(1, 8)
	load := 0.0
	return func(time.Duration) float64 {
		if d.Float64() < 1/steps {
			load = 0
		}
		if d.Float64() < perDay*float64(idleStep)/float64(Day) {
			load = d.noise(0.7)
		}
		return load
	}
}

func (d dice) office() func(time.Duration) float64 {
	opens, mood := 6+4*d.Float64(), 0.0
	return func(at time.Duration) float64 {
		mood = 0.9*mood + 0.12*d.NormFloat64()
		if hour := (at % Day).Hours() - opens; hour > 0 && hour < 10 && at%(7*Day) < 5*Day {
			return 0.4 * math.Sin(hour/10*math.Pi) * math.Exp(mood)
		}
		return 0
	}
}
