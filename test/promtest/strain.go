package promtest

import (
	"fmt"
	"time"
)

// Counter adds a series that grows at a steady rate a second, with a sample each minute.
func (m *Metrics) Counter(metric, namespace, pod, container string, rate float64, from, to time.Time) {
	m.series(metric, namespace, pod, container, from, to, func(at time.Time) float64 { return rate * at.Sub(from).Seconds() })
}

// Gauge adds a series that never changes, with a sample each minute.
func (m *Metrics) Gauge(metric, namespace, pod, container string, value float64, from, to time.Time) {
	m.series(metric, namespace, pod, container, from, to, func(time.Time) float64 { return value })
}

// Throttle has a container throttled in a share of its CPU periods, of which it has ten a second.
func (m *Metrics) Throttle(namespace, pod, container string, share float64, from, to time.Time) {
	m.Counter("container_cpu_cfs_periods_total", namespace, pod, container, 10, from, to)
	m.Counter("container_cpu_cfs_throttled_periods_total", namespace, pod, container, 10*share, from, to)
}

func (m *Metrics) series(metric, namespace, pod, container string, from, to time.Time, value func(time.Time) float64) {
	labels := fmt.Sprintf(`namespace=%q,pod=%q,container=%q,id="%d"`, namespace, pod, container, from.Unix())
	for at := from; !at.After(to); at = at.Add(time.Minute) {
		m.sample(metric, labels, value(at), at)
	}
}
