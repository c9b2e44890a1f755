package replicas

import (
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Score says what a way of running reserved, and how well it served. Amounts are means over time, summed over pods and workloads.
type Score struct {
	CPURequested    float64 `json:"cpuRequestedCores"`
	CPUUsed         float64 `json:"cpuUsedCores"`
	MemoryRequested float64 `json:"memoryRequestedBytes"`
	// CPUSavedPercent is how much less CPU is requested than under the plain autoscaler.
	CPUSavedPercent float64 `json:"cpuSavedPercent"`
	// ShortPercent is the share of time with a container's CPU above its request, with workloads weighted by their usage.
	ShortPercent float64 `json:"shortPercent"`
	// UnmetPercent is the share of all CPU usage that lay above the request.
	UnmetPercent float64 `json:"unmetPercent"`
	// Overruns counts the times that a container's memory rose above its request.
	Overruns int `json:"overruns"`
	// Replicas and ResizesPerDay are means over workloads.
	Replicas      float64 `json:"replicas"`
	ResizesPerDay float64 `json:"resizesPerDay"`
	// ReplicaGap is the most by which a count ever differed from the plain autoscaler's.
	ReplicaGap int `json:"replicaGap"`
}

// Summary is the result of a backtest, as `trimtab replay --max-replicas N -o json` prints it.
type Summary struct {
	Source      string    `json:"source"`
	Rows        int       `json:"rows"`
	From        time.Time `json:"from"`
	To          time.Time `json:"to"`
	MinReplicas int32     `json:"minReplicas"`
	MaxReplicas int32     `json:"maxReplicas"`
	CPUTarget   int32     `json:"cpuTarget"`
	// SkippedSeconds is how much of the start of each workload is not scored.
	SkippedSeconds float64 `json:"skippedSeconds"`
	// Strategies has the plain autoscaler, and then each policy in and out of joint mode.
	Strategies []Result `json:"strategies"`
}

// Result is how one way of running did.
type Result struct {
	Name  string `json:"name"`
	Joint bool   `json:"joint"`
	Score
	// Workloads has every workload with scored time.
	Workloads []WorkloadResult `json:"workloads"`
}

// WorkloadResult is how one workload fared.
type WorkloadResult struct {
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload"`
	Score

	source *workload
	course []stage
}

// stage is a number of pods and their requests, from a time on.
type stage struct {
	from     time.Time
	replicas int
	requests size.Amounts
}

// tally holds one workload's sums over scored time, in seconds.
type tally struct {
	from                                   time.Time
	seconds, podSeconds, used, short, over float64
	requested                              size.Usage
	overruns, resizes                      int
	overrunning                            bool
	course                                 []stage
}

func (t *tally) add(from, to time.Time, pod []hpa.Container, replicas, ready int) {
	if from.Before(t.from) {
		return
	}
	now := stage{from: from, replicas: replicas}
	var used, over int64
	overrunning := false
	for i := range pod {
		c := &pod[i]
		now.requests[size.CPU] += c.Size[size.CPU].Request
		now.requests[size.Memory] += c.Size[size.Memory].Request
		used, over = used+c.Usage[size.CPU], over+max(c.Usage[size.CPU]-c.Size[size.CPU].Request, 0)
		overrunning = overrunning || c.Usage[size.Memory] > c.Size[size.Memory].Request
	}
	seconds := to.Sub(from).Seconds()
	t.seconds, t.podSeconds = t.seconds+seconds, t.podSeconds+seconds*float64(replicas)
	t.used, t.over = t.used+seconds*float64(used)*float64(ready), t.over+seconds*float64(over)*float64(ready)
	for r, request := range now.requests {
		t.requested[r] += seconds * float64(request) * float64(replicas)
	}
	if over > 0 {
		t.short += seconds
	}
	if overrunning && !t.overrunning {
		t.overruns++
	}
	t.overrunning = overrunning
	if n := len(t.course); n == 0 || t.course[n-1].replicas != now.replicas || t.course[n-1].requests != now.requests {
		if n > 0 && t.course[n-1].requests != now.requests {
			t.resizes++
		}
		t.course = append(t.course, now)
	}
}

// gap is the largest difference between the counts of two courses that start together.
func gap(a, b []stage) (most int) {
	for len(a) > 0 && len(b) > 0 {
		most = max(most, a[0].replicas-b[0].replicas, b[0].replicas-a[0].replicas)
		switch {
		case len(a) > 1 && len(b) > 1 && a[1].from.Equal(b[1].from):
			a, b = a[1:], b[1:]
		case len(b) == 1 || (len(a) > 1 && a[1].from.Before(b[1].from)):
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return most
}

// score sums one contender's tallies over workloads, each of which has the plain autoscaler's first.
func score(contender int, workloads ...[]tally) Score {
	var s Score
	var plain, short, over, scored float64
	for _, tallies := range workloads {
		t := &tallies[contender]
		if t.seconds == 0 {
			continue
		}
		cores := func(sum float64) float64 { return sum / t.seconds / float64(size.Core) }
		scored++
		s.CPURequested, s.CPUUsed = s.CPURequested+cores(t.requested[size.CPU]), s.CPUUsed+cores(t.used)
		s.MemoryRequested += t.requested[size.Memory] / t.seconds
		s.Replicas, s.ResizesPerDay = s.Replicas+t.podSeconds/t.seconds, s.ResizesPerDay+float64(t.resizes)*(24*time.Hour).Seconds()/t.seconds
		s.Overruns, s.ReplicaGap = s.Overruns+t.overruns, max(s.ReplicaGap, gap(t.course, tallies[0].course))
		plain += tallies[0].requested[size.CPU] / tallies[0].seconds / float64(size.Core)
		short, over = short+cores(t.used)*t.short/t.seconds, over+cores(t.over)
	}
	s.Replicas, s.ResizesPerDay = ratio(s.Replicas, scored), ratio(s.ResizesPerDay, scored)
	s.CPUSavedPercent, s.ShortPercent, s.UnmetPercent = 100*ratio(plain-s.CPURequested, plain), 100*ratio(short, s.CPUUsed), 100*ratio(over, s.CPUUsed)
	return s
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func summarize(source string, t *trace.Trace, options *Options, workloads []*workload, tallies [][]tally) *Summary {
	s := &Summary{Source: source, Rows: t.Rows, SkippedSeconds: options.Settle.Seconds(), CPUTarget: hpa.Targets(&options.Autoscale)[size.CPU]}
	s.From, s.To = t.Span()
	s.MinReplicas, s.MaxReplicas = hpa.Bounds(&options.Autoscale)
	for n, c := range options.contenders() {
		result := Result{Name: c.name, Joint: c.joint, Score: score(n, tallies...), Workloads: []WorkloadResult{}}
		for i, w := range workloads {
			if played := &tallies[i][n]; played.seconds > 0 {
				result.Workloads = append(result.Workloads, WorkloadResult{w.namespace, w.name, score(n, tallies[i]), w, played.course})
			}
		}
		s.Strategies = append(s.Strategies, result)
	}
	return s
}
