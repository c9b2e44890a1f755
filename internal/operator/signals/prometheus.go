package signals

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// surveyTimeout bounds all the queries of one round. A later answer would be too old to use.
const surveyTimeout = time.Minute

type fromPrometheus struct{ client *prometheus.Client }

func (p fromPrometheus) read(ctx context.Context, r *Reader, asked map[strain.Pod]ask) Standing {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	// Where there are too many to ask for, the same ones are read each time.
	pods := slices.SortedFunc(maps.Keys(asked), func(a, b strain.Pod) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	now := time.Now()
	found, err := p.client.Strain(ctx, pods, now)
	count(err)
	r.keep(everywhere, result{found.Readings, found.HasThrottling})
	switch {
	case err != nil:
		return Standing{Reason: reason.New(strain.PrometheusUnreadable, "Throttling, pressure and file cache cannot be read: %v.", err)}
	case !found.HasThrottling && slices.ContainsFunc(r.ledger.Sites(now), func(s capacity.Site) bool { return s.Limited }):
		return Standing{Reason: reason.New(strain.ThrottlingNotScraped, "Pods have CPU limits, but Prometheus at %s has no two samples of %s from the last %s.",
			p.client, strain.PeriodsMetric, reason.Span(prometheus.StrainWindow))}
	default:
		return readFrom("Prometheus", found.HasPressure)
	}
}
