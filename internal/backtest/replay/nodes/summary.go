package nodes

import (
	"fmt"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/chart"
)

// Legend says what the columns of Table mean.
const Legend = "Nodes is their mean number. Blocked is the share of pod time with less than the wanted request, saturated the " +
	"share on a node whose pods use more CPU than it has, and out of memory the same for memory. Evictions and resizes are for each pod and day, and evictions include drains."

// Summary is the result of a replay on nodes, as `trimtab replay --node -o json` prints it.
type Summary struct {
	Source string    `json:"source"`
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	// SkippedSeconds is how much of the start is not scored.
	SkippedSeconds float64 `json:"skippedSeconds"`
	Workloads      int     `json:"workloads"`
	// TooLarge counts the workloads of which one pod at times uses more than a node has.
	TooLarge int `json:"tooLarge"`
	// NodeCPU is in cores, and NodeMemory in bytes.
	NodeCPU    float64  `json:"nodeCPU"`
	NodeMemory int64    `json:"nodeMemory"`
	Strategies []Result `json:"strategies"`
}

// Result is how one contender did. Legend explains the figures.
type Result struct {
	Name                  string  `json:"name"`
	Nodes                 float64 `json:"nodes"`
	BlockedPercent        float64 `json:"blockedPercent"`
	SaturatedPercent      float64 `json:"saturatedPercent"`
	OutOfMemoryPercent    float64 `json:"outOfMemoryPercent"`
	EvictionsPerPodAndDay float64 `json:"evictionsPerPodAndDay"`
	ResizesPerPodAndDay   float64 `json:"resizesPerPodAndDay"`
}

// tally holds one run's sums over its steps.
type tally struct {
	steps, nodes             int
	pods, blocked, saturated int
	outOfMemory              int
	evictions, resizes       int
}

func score(name string, runs []tally) Result {
	result := Result{Name: name}
	for _, t := range runs {
		mean := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) / float64(len(runs)) }
		const stepsPerDay = float64(24 * time.Hour / Step)
		result.Nodes += mean(t.nodes, t.steps)
		result.BlockedPercent += 100 * mean(t.blocked, t.pods)
		result.SaturatedPercent += 100 * mean(t.saturated, t.pods)
		result.OutOfMemoryPercent += 100 * mean(t.outOfMemory, t.pods)
		result.EvictionsPerPodAndDay += stepsPerDay * mean(t.evictions, t.pods)
		result.ResizesPerPodAndDay += stepsPerDay * mean(t.resizes, t.pods)
	}
	return result
}

// Table has a row for each strategy.
func (s *Summary) Table() *document.Table {
	table := &document.Table{Header: []string{"STRATEGY", "NODES", "BLOCKED", "SATURATED", "OUT OF MEMORY", "EVICTIONS", "RESIZES"}}
	for _, r := range s.Strategies {
		table.Add(r.Name, fmt.Sprintf("%.1f", r.Nodes), fmt.Sprintf("%.2f%%", r.BlockedPercent), fmt.Sprintf("%.3f%%", r.SaturatedPercent),
			fmt.Sprintf("%.3f%%", r.OutOfMemoryPercent), fmt.Sprintf("%.2f", r.EvictionsPerPodAndDay), fmt.Sprintf("%.1f", r.ResizesPerPodAndDay))
	}
	return table
}

// CSV has a row for each strategy.
func (s *Summary) CSV() *document.Table {
	table := &document.Table{Header: []string{"strategy", "nodes", "blocked_percent", "saturated_percent", "out_of_memory_percent", "evictions_per_pod_and_day", "resizes_per_pod_and_day"}}
	for _, r := range s.Strategies {
		row := []string{r.Name}
		for _, value := range []float64{r.Nodes, r.BlockedPercent, r.SaturatedPercent, r.OutOfMemoryPercent, r.EvictionsPerPodAndDay, r.ResizesPerPodAndDay} {
			row = append(row, document.Number(value))
		}
		table.Add(row...)
	}
	return table
}

// Chart plots the nodes that each strategy needs against the starving that it allows.
func (s *Summary) Chart() *document.Chart {
	plot := &document.Chart{Title: "Nodes against saturation", Scatter: chart.Scatter{X: chart.Axis{Title: "nodes"}, Y: chart.Axis{Title: "saturated", Suffix: "%"}}}
	for i, r := range s.Strategies {
		plot.Scatter.Dots = append(plot.Scatter.Dots, chart.Dot{Name: r.Name, Class: document.Class(document.Dot, i+1), X: r.Nodes, Y: r.SaturatedPercent})
	}
	return plot
}
