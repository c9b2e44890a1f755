package scan

import (
	"context"
	"fmt"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// CPUThrottled means that the CPU limit stopped a container in a quarter of its periods or more, whatever its mean usage.
const CPUThrottled reason.Code = "CPUThrottled"

// throttlingSpan is how far back a scan looks for throttling. It holds a daily peak, and the pods have not changed much since.
const throttlingSpan = 24 * time.Hour

// learnThrottling reads the throttling of one namespace's workloads.
func (s *Scanner) learnThrottling(ctx context.Context, source *prometheus.Client, query prometheus.Query, subjects []*subject) error {
	query.Length = min(query.Length, throttlingSpan)
	worst, err := source.Throttling(ctx, query, s.Rules.Thresholds.Throttling)
	for _, w := range subjects {
		w.throttled = worst
	}
	return err
}

// addThrottling adds that risk to a workload's containers. Without Prometheus it goes by what an installed
// operator has read: the kubelets are seldom within a user's reach, and would get that user's own credentials.
func (s *Scanner) addThrottling(ctx context.Context, w *subject, row *Workload, result *Result) {
	sizing := &v1alpha1.Sizing{}
	unread := w.throttled == nil
	if unread {
		if stored, _ := s.observer.Sizing(ctx, row.Namespace, row.Workload.SizingName()); stored != nil {
			sizing, unread = stored, false
		}
	}
	for i := range row.Containers {
		c := &row.Containers[i]
		if c.CPU.Declared.Limit == 0 {
			continue
		}
		const blind = "The metrics API does not show throttling, so a CPU limit may do harm that this scan misses. With Prometheus it would show."
		if unread && !slices.Contains(result.Warnings, blind) {
			result.Warnings = append(result.Warnings, blind)
		}
		message := w.pastThrottling(c)
		if percent := presentThrottling(sizing, c); float64(percent) >= 100*s.Rules.Thresholds.Throttling {
			message = fmt.Sprintf("A pod is throttled in %d%% of its CPU periods, as the operator has read.", percent)
		}
		if message != "" {
			// Only a lack of memory is worse.
			after := slices.IndexFunc(c.Risks, func(f Finding) bool { return f.Reason != RecentOOMKill && f.Reason != NearMemoryLimit })
			if after < 0 {
				after = len(c.Risks)
			}
			c.Risks = slices.Insert(c.Risks, after, Finding{CPUThrottled, message})
		}
	}
}

// pastThrottling words the worst that Prometheus has of the pods that run now, or returns "".
// Pods that are gone, and the time before a resize, may have had another limit.
func (w *subject) pastThrottling(c *Container) (message string) {
	var worst float64
	for _, s := range w.view.Snapshot.All() {
		container := s.ContainerIndex(c.Name)
		if container < 0 || (c.Variant != nil && c.Variant.Name != s.Variant.Name) {
			continue
		}
		for i := range s.Pods {
			p := &s.Pods[i]
			reading := w.throttled[strain.Key{Pod: strain.Pod{Namespace: w.view.Workload.Namespace, Name: p.Name}, Container: c.Name}]
			own := &p.Containers[container]
			limit := own.Actual[size.CPU].Limit
			if reading == nil || reading.Throttled <= worst || limit == 0 || (own.Sized && limit != own.Declared[size.CPU].Limit && reading.From.Before(p.ResizedAt)) {
				continue
			}
			worst, message = reading.Throttled, fmt.Sprintf("%s was throttled in %d%% of its CPU periods in the %s to %s, with a limit of %s.",
				p.Name, decide.Percent(reading.Throttled), reason.Span(reading.At.Sub(reading.From)), reason.Moment(reading.At), size.CPU.Text(limit))
		}
	}
	return message
}

func presentThrottling(sizing *v1alpha1.Sizing, c *Container) int32 {
	for i := range sizing.Status.Containers {
		status := &sizing.Status.Containers[i]
		variant := status.Variant
		if variant == v1alpha1.DefaultVariant && len(sizing.Status.Variants) > 0 {
			variant = sizing.Status.Variants[0].Name
		}
		if status.Name == c.Name && status.CPU.Strain != nil && (c.Variant == nil || c.Variant.Name == variant) {
			return status.CPU.Strain.ThrottledPercent
		}
	}
	return 0
}
