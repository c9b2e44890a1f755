package backfill

import (
	"context"
	"fmt"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/history"
)

// length is a day more than the week that a lower limit needs, to make up for gaps.
const length = history.Span + 24*time.Hour

// Read returns a history for each of the workload's containers that Prometheus knows.
// A partial answer is an error: a missing peak would pass for idleness.
func Read(ctx context.Context, source *prometheus.Client, w *observe.Workload, now time.Time) (map[string]*history.Usage, error) {
	described := describe(w)
	usage, err := source.Usage(ctx, prometheus.Query{
		Window: prometheus.Last(length, prometheus.DefaultStep, now), Namespace: w.Namespace, Pods: described.PodPattern(),
	})
	if err != nil {
		return nil, err
	}
	if len(usage.Partial) > 0 {
		return nil, fmt.Errorf("%s answered only in part: %s", source, strings.Join(usage.Partial, "; "))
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
