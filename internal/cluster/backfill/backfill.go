package backfill

import (
	"context"
	"time"

	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

// length is a day more than the week that a lower limit needs, to make up for gaps.
const length = history.Span + 24*time.Hour

// Query asks for the history of some workloads of one namespace, with what the cluster knows that helps to check it.
func Query(window prometheus.Window, views ...*observe.View) prometheus.Query {
	q := prometheus.Query{Window: window, Namespace: views[0].Workload.Namespace}
	var requested size.Amounts
	for _, view := range views {
		for _, pod := range view.Workload.Pods {
			q.Running = append(q.Running, prometheus.WitnessOf(pod))
		}
		for _, variant := range view.Snapshot.All() {
			q.Largest = q.Largest.Max(variant.LargestNodeToday())
			for _, c := range variant.Containers {
				for _, r := range size.Resources {
					requested[r] = max(requested[r], c.Declared[r].Request, c.Declared[r].Limit)
				}
			}
		}
	}
	// A nightly Job may need a larger node than any that exists by day.
	if q.Largest != (size.Amounts{}) {
		q.Largest = q.Largest.Max(requested)
	}
	return q
}

// Request is the history of one workload, still to be read. It keeps nothing of the view but the workload.
type Request struct {
	workload *observe.Workload
	query    prometheus.Query
}

// For returns the request for a workload.
func For(view *observe.View) Request { return Request{view.Workload, Query(prometheus.Window{}, view)} }

// Read returns a history for each of the workload's containers that Prometheus knows.
func (r Request) Read(ctx context.Context, source *prometheus.Client, now time.Time) (map[string]*history.Usage, error) {
	w, described := r.workload, describe(r.workload)
	r.query.Window, r.query.Pods = prometheus.Last(length, prometheus.DefaultStep, now), described.PodPattern()
	usage, err := source.Usage(ctx, r.query)
	if err != nil {
		return nil, err
	}
	histories := map[string]*history.Usage{}
	for _, series := range Assign(usage, []*observe.Workload{w})[0] {
		past := &history.Usage{}
		for sample := range series.Samples() {
			past.Add(sample)
		}
		histories[series.Container] = past
	}
	return histories, nil
}
