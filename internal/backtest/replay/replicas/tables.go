package replicas

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Legend says what the columns of Table mean.
const Legend = "Requests are means over time, for all pods. Saved and gap compare with the plain HPA: gap is the most by which a count " +
	"ever differed. Short is the share of time with CPU above its request, and unmet the share of CPU usage that lay above it. " +
	"An overrun is memory rising above its request."

var scoreHeader = []string{"CPU", "SAVED", "SHORT", "UNMET", "MEMORY", "OVERRUNS", "REPLICAS", "GAP", "RESIZES/DAY"}

func (s *Score) cells() []string {
	return []string{
		size.CPU.UsageText(s.CPURequested * float64(size.Core)).String(), fmt.Sprintf("%.1f%%", s.CPUSavedPercent),
		fmt.Sprintf("%.2f%%", s.ShortPercent), fmt.Sprintf("%.2f%%", s.UnmetPercent), size.Memory.UsageText(s.MemoryRequested).String(),
		strconv.Itoa(s.Overruns), fmt.Sprintf("%.2f", s.Replicas), strconv.Itoa(s.ReplicaGap), fmt.Sprintf("%.1f", s.ResizesPerDay),
	}
}

// Table has a row for each way of running.
func (s *Summary) Table() *document.Table {
	table := &document.Table{Header: append([]string{"STRATEGY"}, scoreHeader...)}
	for _, result := range s.Strategies {
		table.Add(append([]string{result.Name}, result.cells()...)...)
	}
	return table
}

// Table has a row for each workload.
func (r *Result) Table() *document.Table {
	table := &document.Table{Header: append([]string{"WORKLOAD"}, scoreHeader...)}
	for _, w := range r.Workloads {
		table.Add(append([]string{path.Join(w.Namespace, w.Workload)}, w.cells()...)...)
	}
	return table
}

// CSV has, for each way of running, a row of totals with no workload, and then a row for each workload.
func (s *Summary) CSV() *document.Table {
	table := &document.Table{Header: []string{
		"strategy", "namespace", "workload", "cpu_requested_cores", "cpu_used_cores", "cpu_saved_percent", "cpu_short_percent",
		"cpu_unmet_percent", "memory_requested_bytes", "overruns", "replicas", "replica_gap", "resizes_per_day",
	}}
	for _, result := range s.Strategies {
		for _, w := range append([]WorkloadResult{{Score: result.Score}}, result.Workloads...) {
			row := []string{result.Name, w.Namespace, w.Workload}
			for _, value := range []float64{
				w.CPURequested, w.CPUUsed, w.CPUSavedPercent, w.ShortPercent, w.UnmetPercent,
				float64(int64(w.MemoryRequested)), float64(w.Overruns), w.Replicas, float64(w.ReplicaGap), w.ResizesPerDay,
			} {
				row = append(row, document.Number(value))
			}
			table.Add(row...)
		}
	}
	return table
}

const (
	chartedWorkloads = 5
	chartPoints      = 480
)

// Charts shows the CPU and the count of the busiest workloads, under the plain autoscaler and in the first policy's joint mode.
func (s *Summary) Charts() (charts []*document.Chart) {
	shown := s.Strategies[:min(len(s.Strategies), 2)]
	plain := shown[0].Workloads
	busiest := make([]int, len(plain))
	for i := range busiest {
		busiest[i] = i
	}
	slices.SortStableFunc(busiest, func(a, b int) int { return cmp.Compare(plain[b].CPUUsed, plain[a].CPUUsed) })
	for _, i := range busiest[:min(len(busiest), chartedWorkloads)] {
		name := path.Join(plain[i].Namespace, plain[i].Workload)
		cpu := &document.Chart{Title: name + ": CPU of all pods", Resource: size.CPU}
		count := &document.Chart{Title: name + ": replicas", Counts: true}
		times, load := plain[i].load()
		cpu.Series = append(cpu.Series, document.OverTime("Used", document.Area, 0, times, load))
		for n, result := range shown {
			requested, replicas := result.Workloads[i].at(times)
			shape := []string{document.Dashed, document.Line}[n]
			cpu.Series = append(cpu.Series, document.OverTime(result.Name, shape, n+1, times, requested))
			count.Series = append(count.Series, document.OverTime(result.Name, shape, n+1, times, replicas))
		}
		charts = append(charts, cpu, count)
	}
	return charts
}

// load picks some of the scored samples, with the CPU that the workload used.
func (w *WorkloadResult) load() (times []time.Time, load []float64) {
	rows, next := w.source.containers[0].Rows, w.course[0].from
	step := rows[len(rows)-1].Time().Sub(next) / chartPoints
	for p := range w.source.periods() {
		if p.from.Before(next) {
			continue
		}
		next = p.from.Add(step)
		var total float64
		for _, usage := range p.usage {
			total += usage[size.CPU]
		}
		times, load = append(times, p.from), append(load, total)
	}
	return times, load
}

func (w *WorkloadResult) at(times []time.Time) (requested, replicas []float64) {
	course := w.course
	for _, at := range times {
		for len(course) > 1 && !course[1].from.After(at) {
			course = course[1:]
		}
		requested, replicas = append(requested, float64(course[0].requests[size.CPU])*float64(course[0].replicas)), append(replicas, float64(course[0].replicas))
	}
	return requested, replicas
}
