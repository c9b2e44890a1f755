package nodes

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// load is one workload's usage, step by step. All runs share it.
type load struct {
	name string
	// replicas is the number of pods at each step from the first on.
	replicas []int
	// The workload has pods from the step first to the step last.
	first, last int
	containers  []containerLoad
}

type containerLoad struct {
	series *trace.Series
	// steps begins at the load's first step.
	steps []reading
}

// reading is a container's usage in one step. Where the trace has a gap, usage stays as it was and nobody measures it.
type reading struct {
	// mean is over the pods, and peak is the busiest one's.
	mean, peak size.Usage
	pods       int
	measured   bool
}

// of is the usage of one of so many pods. The first is the busiest, and the others share the rest.
func (r *reading) of(pod, pods int) (usage size.Usage) {
	if pod == 0 {
		return r.peak
	}
	for i, mean := range r.mean {
		usage[i] = max(mean-(r.peak[i]-mean)/float64(pods-1), 0)
	}
	return usage
}

// lastingShare of a run's length is how near to its start and its end a workload must have readings to last for all of it.
const lastingShare = 0.01

func loadsOf(t *trace.Trace, from time.Time, steps int, options *Options) (loads []*load) {
	stepOf := func(row *trace.Row) int { return int(row.Time().Sub(from) / Step) }
	for rest := t.Series; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].Namespace == rest[0].Namespace && rest[count].Workload == rest[0].Workload {
			count++
		}
		series := slices.DeleteFunc(slices.Clone(rest[:count]), func(s *trace.Series) bool { return len(s.Rows) == 0 })
		l := &load{name: rest[0].Workload, first: steps}
		rest = rest[count:]
		for _, s := range series {
			l.first, l.last = min(l.first, stepOf(&s.Rows[0])), max(l.last, min(stepOf(&s.Rows[len(s.Rows)-1]), steps-1))
		}
		if slack := int(lastingShare * float64(steps)); l.first > l.last || (options.Length != 0 && (l.first > slack || l.last < steps-1-slack)) {
			continue
		}
		for _, s := range series {
			l.containers = append(l.containers, containerLoad{s, l.readings(s, stepOf)})
		}
		for _, step := range l.containers[0].steps {
			if len(series[0].Pods) == 0 {
				step.pods = DefaultReplicas
			}
			l.replicas = append(l.replicas, max(cmp.Or(options.Replicas, step.pods), 1))
		}
		loads = append(loads, l)
	}
	return loads
}

func (l *load) readings(s *trace.Series, stepOf func(*trace.Row) int) []reading {
	steps, sweeps := make([]reading, l.last-l.first+1), 0.0
	for rows := range s.Sweeps() {
		i := stepOf(&rows[0]) - l.first
		if i >= len(steps) {
			break
		}
		sample, pods := trace.Sample(rows)
		step := &steps[i]
		if !step.measured {
			step.measured, sweeps = true, 0
		}
		sweeps++
		step.pods = max(step.pods, pods)
		step.mean[size.CPU] += (sample.Mean[size.CPU] - step.mean[size.CPU]) / sweeps
		step.peak[size.CPU] += (sample.Peak[size.CPU] - step.peak[size.CPU]) / sweeps
		step.mean[size.Memory], step.peak[size.Memory] = max(step.mean[size.Memory], sample.Mean[size.Memory]), max(step.peak[size.Memory], sample.Peak[size.Memory])
	}
	for i := 1; i < len(steps); i++ {
		if !steps[i].measured {
			steps[i] = steps[i-1]
			steps[i].measured = false
		}
	}
	return steps
}

// exceeds reports whether a pod at any time uses more than a node has.
func (l *load) exceeds(node size.Amounts) bool {
	for step := range l.last - l.first + 1 {
		for r, most := range node {
			var used float64
			for _, c := range l.containers {
				used += c.steps[step].peak[r]
			}
			if used > float64(most) {
				return true
			}
		}
	}
	return false
}
