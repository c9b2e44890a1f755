package replicas

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// longestHold is the most that one sample stands for. The rest of a gap is neither played nor scored.
const longestHold = time.Hour

// workload is the series of one workload's containers.
type workload struct {
	namespace, name string
	containers      []*trace.Series
	// podsPerRow is how many pods a row stands for where no pod is named.
	podsPerRow int
}

func group(t *trace.Trace, replicas int) []*workload {
	var all []*workload
	for _, s := range t.Series {
		if len(s.Rows) == 0 {
			continue
		}
		if n := len(all); n == 0 || all[n-1].namespace != s.Namespace || all[n-1].name != s.Workload {
			all = append(all, &workload{namespace: s.Namespace, name: s.Workload, podsPerRow: cmp.Or(replicas, replay.DefaultReplicas)})
		}
		last := all[len(all)-1]
		last.containers = append(last.containers, s)
	}
	return all
}

func (w *workload) rows() (rows int) {
	for _, s := range w.containers {
		rows += len(s.Rows)
	}
	return rows
}

// demand is what a container needs from a time on: CPU over all pods, and memory in each.
type demand struct {
	at    time.Time
	pods  int
	usage size.Usage
}

func (w *workload) demands(s *trace.Series) (all []demand) {
	for rows := range s.Sweeps() {
		d := demand{at: rows[0].Time()}
		for i := range rows {
			if i == 0 || !rows[i].Repeats(&rows[i-1]) {
				d.pods++
				d.usage[size.CPU] += rows[i].Usage[size.CPU]
				d.usage[size.Memory] = max(d.usage[size.Memory], rows[i].Usage[size.Memory])
			}
		}
		if len(s.Pods) == 0 {
			d.pods = w.podsPerRow
			d.usage[size.CPU] *= float64(w.podsPerRow)
		}
		all = append(all, d)
	}
	return all
}

// period is a time of constant load. Its usage has an entry for each container, and is reused for the next period.
type period struct {
	from, to time.Time
	pods     int
	usage    []size.Usage
}

// periods follows the clock of the container with most samples. The others keep their latest sample while it is fresh.
func (w *workload) periods() iter.Seq[period] {
	return func(yield func(period) bool) {
		left := make([][]demand, len(w.containers))
		for i, s := range w.containers {
			left[i] = w.demands(s)
		}
		clock := slices.MaxFunc(left, func(a, b []demand) int { return len(a) - len(b) })
		step := usualStep(clock)
		usage := make([]size.Usage, len(left))
		for n, tick := range clock {
			p := period{from: tick.at, to: tick.at.Add(step), pods: tick.pods, usage: usage}
			if n+1 < len(clock) && clock[n+1].at.Sub(tick.at) <= min(2*step, longestHold) {
				p.to = clock[n+1].at
			}
			for i := range left {
				for len(left[i]) > 1 && left[i][1].at.Before(p.from.Add(step/2)) {
					left[i] = left[i][1:]
				}
				if usage[i] = left[i][0].usage; p.from.Sub(left[i][0].at).Abs() > longestHold {
					usage[i] = size.Usage{}
				}
			}
			if !yield(p) {
				return
			}
		}
	}
}

// usualStep is the median time between two samples.
func usualStep(demands []demand) time.Duration {
	if len(demands) < 2 {
		return time.Minute
	}
	steps := make([]time.Duration, len(demands)-1)
	for i := range steps {
		steps[i] = demands[i+1].at.Sub(demands[i].at)
	}
	slices.Sort(steps)
	return min(steps[len(steps)/2], longestHold)
}
