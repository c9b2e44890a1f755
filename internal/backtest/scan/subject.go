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

// promises is what history promised one variant.
type promises struct {
	containers map[string]average
	// pod and relaxed are of the whole pod.
	pod, relaxed average
	// request is the highest that was promised to a pod in the last day, and peak is its highest usage.
	request, peak size.Amounts
}

func (w *subject) promisesOf(d *status.Decision) *promises {
	name := d.Snapshot.Variant.Name
	if w.promises[name] == nil {
		w.promises[name] = &promises{containers: map[string]average{}}
	}
	return w.promises[name]
}

// learn goes through the history, and notes the promise of each hour after the warm-up.
// It is the hours' mean that is saved: the present promise alone would flatter a scan at night.
// Every variant gets the usage of all pods, since Prometheus does not tell them apart.
func (w *subject) learn(series []*trace.Series) {
	samples := map[string][]history.Sample{}
	for _, one := range series {
		samples[one.Container] = slices.Collect(one.Samples())
	}
	then := withoutPods(&w.view.Snapshot) // Today's pods say nothing about earlier hours.
	from, to := trace.New(series).Span()
	if len(then.Variants) > 0 && !from.IsZero() {
		engine.Step(then, &w.state, from) // This gives each variant its state.
	}
	for hour := from; !from.IsZero() && !hour.After(to.Add(time.Hour)); hour = hour.Add(time.Hour) {
		var due []string
		for name, left := range samples {
			n := 0
			for n < len(left) && !left[n].Time.After(hour) {
				n++
			}
			if samples[name] = left[n:]; n > 0 && w.addUsage(then, name, left[:n]) {
				due = append(due, name)
			}
		}
		if len(due) == 0 {
			continue
		}
		for _, decision := range engine.Step(then, &w.state, hour).All() {
			promise, noted := decision.Promise(), w.promisesOf(decision)
			for _, name := range due {
				if i, own := decision.Snapshot.ContainerIndex(name), noted.containers[name]; i >= 0 {
					own.add(promise.Known(i).Requests())
					noted.containers[name] = own
				}
			}
			promised, relaxed := podPromises(decision, promise)
			if to.Sub(hour) < 24*time.Hour {
				noted.request = noted.request.Max(promised)
			}
			noted.pod.add(promised)
			noted.relaxed.add(relaxed)
		}
	}
}

func withoutPods(s *decide.Snapshot) *decide.Snapshot {
	empty := *s
	empty.Pods, empty.Variants = nil, nil
	for _, other := range s.Variants {
		empty.Variants = append(empty.Variants, withoutPods(other))
	}
	return &empty
}

// addUsage gives samples to a container in every variant that has it, and reports whether its warm-up is over.
func (w *subject) addUsage(whole *decide.Snapshot, container string, samples []history.Sample) (warm bool) {
	for _, s := range whole.All() {
		if s.ContainerIndex(container) < 0 {
			continue
		}
		usage := &cmp.Or(w.state.Of(s.Variant.Name), &w.state).Ensure(container).Usage
		for _, sample := range samples {
			usage.Add(sample)
		}
		warm = warm || usage.Covered() >= s.Rules.Strategy.WarmUp
	}
	return warm
}

func (w *subject) conclude(now time.Time) Workload {
	workload := w.view.Workload
	row := Workload{Namespace: workload.Namespace, Workload: workload.Ref, Pods: workload.LivePods()}
	decisions := engine.Step(&w.view.Snapshot, &w.state, now).All()
	for _, decision := range decisions {
		var own *Variant
		if s := decision.Snapshot; len(decisions) > 1 {
			own = &Variant{Name: s.Variant.Name, Description: s.Variant.Description, Pods: s.LivePods()}
		}
		w.addVariant(&row, decision, own)
	}
	return row
}

// addVariant adds a variant's containers and savings to a row. own is nil where the workload has only one.
func (w *subject) addVariant(row *Workload, decision *status.Decision, own *Variant) {
	s, noted, promise, pods := decision.Snapshot, w.promisesOf(decision), decision.Promise(), float64(row.Pods)
	switch {
	case s.Batch:
		pods = s.MeanPodsOfRuns(decision.State, decision.Now)
	case own != nil:
		pods = float64(own.Pods)
	}
	recommendation := decision.Recommendation(promise)
	for i := range s.Containers {
		c, past := &s.Containers[i], decision.State.Ensure(s.Containers[i].Name)
		container := Container{Name: c.Name, Variant: own, HistorySeconds: int64(past.Usage.Covered().Seconds()), Risks: risks(s, i, past), Hours: past.Usage.Hours()}
		typical := new(noted.containers[c.Name]).or(promise.Known(i).Requests())
		for _, r := range size.Resources {
			part := container.Of(r)
			part.Declared, part.Recommended, part.Typical = c.Admitted[r], recommendation.Known(i)[r], typical[r]
			part.Mean, part.Peak = int64(math.Ceil(meanOf(container.Hours, r))), int64(math.Ceil(past.Usage.Peak(r, history.Span)))
			if part.Typical != 0 {
				part.Savings = int64(math.Round(float64(part.Declared.Request-part.Typical) * pods))
			}
			if outcome := &promise.Containers[i].Resources[r]; outcome.To.Request == part.Declared.Request && (part.Typical == 0 || part.Typical == part.Declared.Request) {
				part.Kept = kept(outcome)
			}
		}
		row.Containers = append(row.Containers, container)
	}
	declared := decision.Reserved().Declared
	promised, relaxed := podPromises(decision, promise)
	noted.request, noted.peak = noted.request.Max(promised), decision.DailyPeak()
	promised, relaxed = noted.pod.or(promised), noted.relaxed.or(relaxed)
	for _, r := range size.Resources {
		promised[r] = cmp.Or(promised[r], declared[r])
		relaxed[r] = cmp.Or(relaxed[r], promised[r])
	}
	row.Declared, row.Savings = plusPods(row.Declared, declared, pods), plusPods(row.Savings, declared.Minus(promised), pods)
	row.Relax = plusPods(row.Relax, promised.Minus(relaxed), pods)
}

func plusPods(sum summary.Amounts, each size.Amounts, pods float64) summary.Amounts {
	all := each.Scaled(pods)
	return summary.Amounts{CPU: sum.CPU + all[size.CPU], Memory: sum.Memory + all[size.Memory]}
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
func risks(s *decide.Snapshot, container int, past *state.Container) []Finding {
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
