// Package backfill gives live workloads the history that Prometheus has of them.
package backfill

import (
	"strconv"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
)

func describe(w *observe.Workload) prometheus.Workload {
	described := prometheus.Workload{Owner: prometheus.Owner{Kind: w.Ref.Kind, Name: w.Ref.Name}}
	for _, pod := range w.Pods {
		described.Pods = append(described.Pods, pod.Name)
	}
	return described
}

// Assign shares a namespace's usage out among its workloads. The result has, for each of them, a series for each container.
func Assign(usage *prometheus.Usage, workloads []*observe.Workload) [][]*trace.Series {
	described := make([]prometheus.Workload, len(workloads))
	for i, w := range workloads {
		described[i] = describe(w)
	}
	find := usage.Among(described)
	// Workloads of different kinds may share a name, so their places name them here.
	all := trace.New(usage.Series(func(pod string) string {
		if i := find(pod); i >= 0 {
			return strconv.Itoa(i)
		}
		return ""
	}))
	assigned := make([][]*trace.Series, len(workloads))
	for _, series := range all.Series {
		i, _ := strconv.Atoi(series.Workload)
		series.Workload = workloads[i].Ref.Name
		assigned[i] = append(assigned[i], series)
	}
	return assigned
}
