package replay

import (
	"fmt"
	"strconv"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/chart"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Legend says what the columns of Table mean.
const Legend = "Reserved is requests over usage. Short is the share of samples with CPU above its request, and unmet the share of " +
	"CPU usage that lay above it. An overrun is a run of samples with memory above its request."

var scoreHeader = []string{"CPU RESERVED", "SHORT", "UNMET", "MEMORY RESERVED", "OVERRUNS", "RESIZES/DAY"}

func (s *Score) cells() []string {
	reserved := func(part *ResourceScore) string {
		if part.Used == 0 {
			return "-"
		}
		return fmt.Sprintf("%.3fx", part.Reserved)
	}
	return []string{
		reserved(&s.CPU), fmt.Sprintf("%.2f%%", s.CPU.ShortPercent), fmt.Sprintf("%.2f%%", s.CPU.UnmetPercent),
		reserved(&s.Memory), strconv.Itoa(s.Overruns), fmt.Sprintf("%.1f", s.ResizesPerDay),
	}
}

// RequestedText prints the mean request of a resource.
func (s *Score) RequestedText(r size.Resource) string {
	return r.UsageText(s.Of(r).Requested * perUnit[r]).String()
}

// Table has a row for each strategy. A wide one adds the mean requests.
func (s *Summary) Table(wide bool) *document.Table {
	table := &document.Table{Header: append([]string{"STRATEGY"}, scoreHeader...)}
	if wide {
		table.Header = append(table.Header, "CPU REQUESTED", "MEMORY REQUESTED")
	}
	for i := range s.Strategies {
		result := &s.Strategies[i]
		row := append([]string{result.Name}, result.cells()...)
		if wide {
			row = append(row, result.RequestedText(size.CPU), result.RequestedText(size.Memory))
		}
		table.Add(row...)
	}
	return table
}

// Worst lists the series that fared worst in one resource.
func (s *StrategyResult) Worst(r size.Resource) []SeriesResult {
	if r == size.CPU {
		return s.WorstCPU
	}
	return s.WorstMemory
}

// WorstTable has a row for each series that is among the worst off in either resource.
func (s *StrategyResult) WorstTable() *document.Table {
	table := &document.Table{Header: append([]string{"WORKLOAD"}, scoreHeader...)}
	listed := map[trace.Key]bool{}
	for _, r := range size.Resources {
		for _, series := range s.Worst(r) {
			if !listed[series.Key] {
				table.Add(append([]string{series.String()}, series.cells()...)...)
			}
			listed[series.Key] = true
		}
	}
	return table
}

// CSV has, for each strategy, a row of totals with no workload, and then a row for each series.
func (s *Summary) CSV() *document.Table {
	table := &document.Table{Header: []string{
		"strategy", "namespace", "workload", "container", "cpu_requested_cores", "cpu_used_cores", "cpu_reserved", "cpu_short_percent",
		"cpu_unmet_percent", "memory_requested_bytes", "memory_used_bytes", "memory_reserved", "overruns", "resizes_per_day",
	}}
	for _, result := range s.Strategies {
		for _, series := range append([]SeriesResult{{Score: result.Score}}, result.Workloads...) {
			row := []string{result.Name, series.Namespace, series.Workload, series.Container}
			cpu, memory := series.CPU, series.Memory
			for _, value := range []float64{
				cpu.Requested, cpu.Used, cpu.Reserved, cpu.ShortPercent, cpu.UnmetPercent,
				float64(int64(memory.Requested)), float64(int64(memory.Used)), memory.Reserved, float64(series.Overruns), series.ResizesPerDay,
			} {
				row = append(row, document.Number(value))
			}
			table.Add(row...)
		}
	}
	return table
}

// TradeOffCharts plots what each strategy reserves against the harm that it allows, for CPU and for memory.
func (s *Summary) TradeOffCharts() []*document.Chart {
	reserved := chart.Axis{Title: "reserved: requests over usage", Suffix: "x", Base: 1}
	cpu := &document.Chart{Title: "CPU: reserved against short", Scatter: chart.Scatter{X: reserved, Y: chart.Axis{Title: "short", Suffix: "%"}}}
	memory := &document.Chart{Title: "Memory: reserved against overruns", Scatter: chart.Scatter{X: reserved, Y: chart.Axis{Title: "overruns"}}}
	for i, result := range s.Strategies {
		dot := func(x, y float64) chart.Dot {
			return chart.Dot{Name: result.Name, Class: document.Class(document.Dot, i+1), X: x, Y: y}
		}
		cpu.Scatter.Dots = append(cpu.Scatter.Dots, dot(result.CPU.Reserved, result.CPU.ShortPercent))
		memory.Scatter.Dots = append(memory.Scatter.Dots, dot(result.Memory.Reserved, float64(result.Overruns)))
	}
	return []*document.Chart{cpu, memory}
}
