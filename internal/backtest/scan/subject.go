package scan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/summary"
)

// What a scan warns of.
const (
	// RecentOOMKill means that a pod's status shows a kill for memory.
	RecentOOMKill reason.Code = "RecentOOMKill"
	// NearMemoryLimit means that memory peaked so close to its limit that a kill is likely.
	NearMemoryLimit reason.Code = "NearMemoryLimit"
	// AtCPULimit means that CPU reached its limit, where it is throttled.
	AtCPULimit reason.Code = "AtCPULimit"
	// MemoryAboveRequest means that memory peaked above its request, which makes the pod the first that a full node evicts.
	MemoryAboveRequest reason.Code = "MemoryAboveRequest"
	// CPUAboveRequest means that the mean usage of CPU is above its request, so the pod slows down on a busy node.
	CPUAboveRequest reason.Code = "CPUAboveRequest"
	// RequestMissing means that the container requests no CPU or no memory, so the scheduler keeps no room for it.
	RequestMissing reason.Code = "RequestMissing"
	// Unmeasured means that a scan found no usage for the container.
	Unmeasured reason.Code = "Unmeasured"
)

// average is the mean over history of what was promised. An hour with no promise for a resource does not count for it.
type average struct{ hours, sum size.Usage }

func (a *average) add(promised size.Amounts) {
	for r, amount := range promised {
		if amount != 0 {
			a.hours[r]++
			a.sum[r] += float64(amount)
		}
	}
}

// or returns the mean, or the present promise for a resource with too little history.
func (a *average) or(present size.Amounts) size.Amounts {
	for _, r := range size.Resources {
		if a.hours[r] > 0 {
			present[r] = r.Ceil(a.sum[r] / a.hours[r])
		}
	}
	return present
}

// podPromises is what one pod would reserve under Auto mode, and the same under guaranteed: Relax.
func podPromises(d *status.Decision, promise decide.Outlook) (promised, relaxed size.Amounts) {
	promised = d.Promised(promise)
	return promised, cmp.Or(d.Relaxed(promised), promised)
}

// learn goes through the history, and notes the promise of each hour after the warm-up.
// It is the hours' mean that is saved: the present promise alone would flatter a scan at night.
func (w *subject) learn(series []*trace.Series) {
	s := &w.view.Snapshot
	samples := make([][]history.Sample, len(s.Containers))
	for _, one := range series {
		if i := s.ContainerIndex(one.Container); i >= 0 {
			samples[i] = slices.Collect(one.Samples())
		}
	}
	then := *s
	then.Pods = nil // Today's pods say nothing about earlier hours.
	from, to := trace.New(series).Span()
	for hour := from; !from.IsZero() && !hour.After(to.Add(time.Hour)); hour = hour.Add(time.Hour) {
		var due []int
		for i := range samples {
			usage, before := &w.state.Ensure(s.Containers[i].Name).Usage, len(samples[i])
			for ; len(samples[i]) > 0 && !samples[i][0].Time.After(hour); samples[i] = samples[i][1:] {
				usage.Add(samples[i][0])
			}
			if len(samples[i]) < before && usage.Covered() >= s.Rules.Strategy.WarmUp {
				due = append(due, i)
			}
		}
		if len(due) == 0 {
			continue
		}
		decision := engine.Step(&then, &w.state, hour)
		promise := decision.Promise()
		for _, i := range due {
			w.averages[i].add(promise.Known(i).Requests())
		}
		promised, relaxed := podPromises(decision, promise)
		if to.Sub(hour) < 24*time.Hour {
			w.request = w.request.Max(promised)
		}
		w.promised.add(promised)
		w.relaxed.add(relaxed)
	}
}

func (w *subject) conclude(now time.Time) Workload {
	s, workload := &w.view.Snapshot, w.view.Workload
	row := Workload{Namespace: workload.Namespace, Workload: workload.Ref, Pods: workload.LivePods()}
	decision := engine.Step(s, &w.state, now)
	promise, pods := decision.Promise(), int64(row.Pods)
	recommendation := decision.Recommendation(promise)
	for i := range s.Containers {
		c, past := &s.Containers[i], w.state.Ensure(s.Containers[i].Name)
		container := Container{Name: c.Name, HistorySeconds: int64(past.Usage.Covered().Seconds()), Risks: w.risks(i, past), Hours: past.Usage.Hours()}
		typical := w.averages[i].or(promise.Known(i).Requests())
		for _, r := range size.Resources {
			part := container.Of(r)
			part.Declared, part.Recommended, part.Typical = c.Admitted[r], recommendation.Known(i)[r], typical[r]
			part.Mean, part.Peak = int64(math.Ceil(meanOf(container.Hours, r))), int64(math.Ceil(past.Usage.Peak(r, history.Span)))
			if part.Typical != 0 {
				part.Savings = (part.Declared.Request - part.Typical) * pods
			}
			if outcome := &promise.Containers[i].Resources[r]; outcome.To.Request == part.Declared.Request && (part.Typical == 0 || part.Typical == part.Declared.Request) {
				part.Kept = kept(outcome)
			}
		}
		row.Containers = append(row.Containers, container)
	}
	declared := decision.Reserved().Declared
	promised, relaxed := podPromises(decision, promise)
	w.request, w.peak = w.request.Max(promised), decision.DailyPeak()
	promised, relaxed = w.promised.or(promised), w.relaxed.or(relaxed)
	for _, r := range size.Resources {
		promised[r] = cmp.Or(promised[r], declared[r])
		relaxed[r] = cmp.Or(relaxed[r], promised[r])
	}
	row.Declared, row.Savings, row.Relax = overPods(declared, pods), overPods(declared.Minus(promised), pods), overPods(promised.Minus(relaxed), pods)
	return row
}

func overPods(each size.Amounts, pods int64) summary.Amounts {
	return summary.Amounts{CPU: each[size.CPU] * pods, Memory: each[size.Memory] * pods}
}

func meanOf(hours []history.Hour, r size.Resource) (mean float64) {
	for _, hour := range hours {
		mean += hour.Mean[r] / float64(len(hours))
	}
	return mean
}

// kept is the reason of an outcome that something other than the strategy had a say in, or nil.
func kept(outcome *decide.Outcome) *Finding {
	if !slices.ContainsFunc(outcome.Steps, func(step decide.Step) bool { return step.Name != "strategy" }) {
		return nil
	}
	return &Finding{outcome.Reason.Code, outcome.Reason.Message()}
}

// risks lists what can harm a container at its declared size, the worst first.
func (w *subject) risks(container int, past *state.Container) []Finding {
	s := &w.view.Snapshot
	declared, risks := s.Containers[container].Admitted, []Finding{}
	note := func(holds bool, code reason.Code, format string, args ...any) {
		if holds {
			risks = append(risks, Finding{code, reason.New(code, format, args...).Message()})
		}
	}
	if i := slices.IndexFunc(s.Pods, func(p decide.Pod) bool { return p.Containers[container].Ended.OOMKilled }); i >= 0 {
		note(true, RecentOOMKill, "%s was killed for memory at %s.", s.Pods[i].Name, reason.Moment(s.Pods[i].Containers[container].Ended.FinishedAt))
	}
	cpu, mem := declared[size.CPU], declared[size.Memory]
	cpuPeak, memoryPeak := past.Usage.Peak(size.CPU, history.Span), past.Usage.Peak(size.Memory, history.Span)
	cpuMean := meanOf(past.Usage.Hours(), size.CPU)
	note(mem.Limit != 0 && memoryPeak > s.Rules.Thresholds.Prevention*float64(mem.Limit), NearMemoryLimit,
		"Memory peaked at %s, with a limit of %s.", size.Memory.UsageText(memoryPeak), size.Memory.Text(mem.Limit))
	note(cpu.Limit != 0 && cpuPeak >= s.Rules.Thresholds.Saturation*float64(cpu.Limit), AtCPULimit,
		"CPU peaked at %s, with a limit of %s.", size.CPU.UsageText(cpuPeak), size.CPU.Text(cpu.Limit))
	note(mem.Request != 0 && memoryPeak > float64(mem.Request), MemoryAboveRequest,
		"Memory peaked at %s, above its request of %s.", size.Memory.UsageText(memoryPeak), size.Memory.Text(mem.Request))
	note(cpu.Request != 0 && cpuMean > float64(cpu.Request), CPUAboveRequest,
		"CPU usage averages %s, above its request of %s.", size.CPU.UsageText(cpuMean), size.CPU.Text(cpu.Request))
	note(cpu.Request == 0 || mem.Request == 0, RequestMissing, "It requests %s of CPU and %s of memory.",
		size.CPU.PairText(size.Pair{Request: cpu.Request}), size.Memory.PairText(size.Pair{Request: mem.Request}))
	_, measured := past.Usage.Latest()
	note(!measured, Unmeasured, "No usage was found, so nothing is recommended.")
	return risks
}
