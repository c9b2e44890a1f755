package summary

import (
	"fmt"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// DescribeRuns sums up a Job's runs in a phrase, or returns "" for any other workload.
func DescribeRuns(runs *v1alpha1.RunsStatus) string {
	switch {
	case runs == nil:
		return ""
	case runs.Seen == 0:
		return "no run seen yet"
	}
	seconds := func(count int64) reason.Span { return reason.Span(time.Duration(count) * time.Second) }
	return fmt.Sprintf("%d of the last %d runs measured; savings count %s of pod time a day", runs.Measured, runs.Seen, seconds(runs.PodSecondsPerDay))
}
