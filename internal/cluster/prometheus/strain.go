package prometheus

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

const (
	// StrainWindow is what one reading covers. It holds two scrapes even if they are a minute apart and one is late.
	StrainWindow = 3 * time.Minute
	// mostStrained bounds each answer, and mostAsked the pods whose memory can be asked for. The worst containers come first.
	mostStrained, mostAsked = 1000, 200
	// throttlingStep is the span over which past throttling is averaged, so that a start or a short burst does not count.
	throttlingStep = 15 * time.Minute
)

// Strain is what Prometheus says of the containers now.
type Strain struct {
	Readings strain.Readings
	// HasThrottling is true if it has recent counters of any container's CPU periods, and HasPressure the same for pressure.
	HasThrottling, HasPressure bool
}

// ofEach takes the largest of a container's series over a window: a restart, or a second scrape job, makes several.
func (c *Client) ofEach(function, metric string, window time.Duration, matchers ...string) string {
	series := c.selector(metric, append(slices.Clip(matchers), realContainers)...)
	return fmt.Sprintf("max by (namespace, pod, container) (%s(%s[%s]))", function, series, model.Duration(window))
}

// throttledShare is the share of its periods in which each container was throttled, where that is worth reporting.
func (c *Client) throttledShare(window time.Duration, least float64, matchers ...string) string {
	return fmt.Sprintf("(%s >= %g) / %s >= %g", c.ofEach("rate", strain.ThrottledMetric, window, matchers...), strain.LeastRate,
		c.ofEach("rate", strain.PeriodsMetric, window, matchers...), least)
}

func strainKey(metric model.Metric) strain.Key {
	return strain.Key{Pod: strain.Pod{Namespace: string(metric["namespace"]), Name: string(metric["pod"])}, Container: string(metric["container"])}
}

func podsMatcher(pods []strain.Pod) string {
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Name
	}
	return oneOf("pod", names)
}

// survey is a series of instant queries, of which the first failure ends the rest.
type survey struct {
	*Client
	now time.Time
	err error
}

func (s *survey) each(ctx context.Context, expression string, take func(strain.Key, float64)) {
	if s.err != nil {
		return
	}
	var answer model.Value
	answer, s.err = ask(ctx, s.Client, func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
		return s.api.Query(ctx, expression, s.now)
	})
	samples, _ := answer.(model.Vector)
	for _, sample := range samples {
		if value := float64(sample.Value); value >= 0 && !math.IsInf(value, 0) {
			take(strainKey(sample.Metric), value)
		}
	}
}

// Strain reads the containers that are throttled, wait, or hold much file cache, and the memory of the asked pods.
// Prometheus does the sifting, so the answers stay small in a cluster of any size.
func (c *Client) Strain(ctx context.Context, asked []strain.Pod, now time.Time) (Strain, error) {
	s, found := survey{Client: c, now: now}, Strain{Readings: strain.Readings{}}
	recent := Last(time.Hour, DefaultStep, now)
	s.err = c.vouch(ctx, &Query{Window: recent})
	reading := func(key strain.Key) *strain.Reading { return found.Readings.Ensure(key, now.Add(-StrainWindow), now) }
	rate := func(metric string, matchers ...string) string {
		return c.ofEach("rate", metric, StrainWindow, matchers...)
	}
	latest := func(metric string, matchers ...string) string {
		return c.ofEach("last_over_time", metric, StrainWindow, matchers...)
	}
	worst := func(expression string) string { return fmt.Sprintf("topk(%d, %s)", mostStrained, expression) }

	s.each(ctx, "count("+rate(strain.PeriodsMetric)+")", func(strain.Key, float64) { found.HasThrottling = true })
	s.each(ctx, "count("+rate(strain.CPUWaitMetric)+" > 0)", func(strain.Key, float64) { found.HasPressure = true })
	s.each(ctx, worst(c.throttledShare(StrainWindow, strain.LeastShare)), func(key strain.Key, share float64) { reading(key).Throttled = min(share, 1) })
	// The series with no container are those of whole pods, whose limit stops a container too.
	stopped := fmt.Sprintf("rate(%s[%s]) > %g", c.selector(strain.ThrottledMetric, `pod!=""`), model.Duration(StrainWindow), strain.LeastRate)
	s.each(ctx, worst(fmt.Sprintf("%s >= %g unless on (namespace, pod) %s", rate(strain.CPUWaitMetric), strain.Crowding, stopped)),
		func(key strain.Key, share float64) { reading(key).Pressure[size.CPU] = min(share, 1) })
	s.each(ctx, worst(fmt.Sprintf("%s >= %g", rate(strain.MemoryWaitMetric), strain.Thrashing)),
		func(key strain.Key, share float64) { reading(key).Pressure[size.Memory] = min(share, 1) })

	wanted := map[strain.Pod]bool{}
	for _, pod := range asked[:min(len(asked), mostAsked)] {
		wanted[pod] = true
	}
	muchCache := fmt.Sprintf("topk(%d, %s >= %d >= %g * %s)", mostAsked, latest(strain.ActiveFileMetric), strain.LeastCache, strain.LeastCacheShare, latest(strain.WorkingSetMetric))
	s.each(ctx, muchCache, func(key strain.Key, _ float64) { wanted[key.Pod] = true })
	if len(wanted) > 0 {
		pods := podsMatcher(slices.Collect(maps.Keys(wanted)))
		for metric, field := range map[string]func(*strain.Memory) *float64{
			strain.WorkingSetMetric: func(m *strain.Memory) *float64 { return &m.WorkingSet },
			strain.ActiveFileMetric: func(m *strain.Memory) *float64 { return &m.Cache },
			strain.ChargedMetric:    func(m *strain.Memory) *float64 { return &m.Charged },
		} {
			s.each(ctx, latest(metric, pods), func(key strain.Key, bytes float64) {
				if wanted[key.Pod] { // Another namespace may have a pod of the same name.
					*field(&reading(key).Memory) = bytes
				}
			})
		}
		// The last two samples give the rate of a container that is younger than the window.
		s.each(ctx, c.ofEach("irate", strain.CPUMetric, StrainWindow, pods), func(key strain.Key, cores float64) {
			if wanted[key.Pod] {
				reading(key).CPU = cores * float64(size.Core)
			}
		})
	}
	s.dropNamesakes(ctx, found.Readings)
	if s.err == nil {
		s.err = c.vouchForNamesakes(ctx, found.Readings, recent)
	}
	if s.err != nil {
		return Strain{}, s.err
	}
	return found, nil
}

// vouchForNamesakes checks the namespaces in which a reading has a name such as db-0. A random name speaks for itself,
// since a reading is only ever given to the pod that has its name.
func (c *Client) vouchForNamesakes(ctx context.Context, readings strain.Readings, w Window) error {
	namespaces := map[string]bool{}
	for key := range readings {
		if kind := ownerByName(key.Pod.Name).Kind; kind == "StatefulSet" || kind == "Pod" {
			namespaces[key.Pod.Namespace] = true
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		q := &Query{Window: w, Namespace: namespace}
		if c.cluster != nil && !c.hasVouchedFor(q) {
			var err error
			if q.Running, err = c.witnessesIn(ctx, namespace); err != nil {
				return err
			} else if len(q.Running) == 0 {
				continue
			}
		}
		if err := c.vouch(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

// dropNamesakes removes the containers that have two cgroups at once. Either one has
// just restarted, or the store also holds another cluster, whose db-0 says nothing of ours.
func (s *survey) dropNamesakes(ctx context.Context, readings strain.Readings) {
	var pods []strain.Pod
	for key := range readings {
		pods = append(pods, key.Pod)
	}
	if len(pods) == 0 {
		return
	}
	cgroups := fmt.Sprintf("last_over_time(%s[%s])", s.selector(strain.WorkingSetMetric, podsMatcher(pods), realContainers), model.Duration(StrainWindow))
	s.each(ctx, fmt.Sprintf("count by (namespace, pod, container) (count by (namespace, pod, container, id) (%s)) > 1", cgroups),
		func(key strain.Key, _ float64) { delete(readings, key) })
}

// Throttling returns the worst quarter of an hour in a window, for each container of a query
// that was throttled in at least a share of its periods.
func (c *Client) Throttling(ctx context.Context, q Query, least float64) (strain.Readings, error) {
	if err := c.vouch(ctx, &q); err != nil {
		return nil, err
	}
	worst, w := strain.Readings{}, q.Window
	w.Step = throttlingStep
	err := c.over(ctx, c.throttledShare(w.Step, least, q.matchers()...), w, func(stream *model.SampleStream) {
		key := strainKey(stream.Metric)
		for _, point := range stream.Values {
			if share, at := float64(point.Value), point.Timestamp.Time(); !math.IsInf(share, 0) && (worst[key] == nil || share >= worst[key].Throttled) {
				worst[key] = &strain.Reading{From: at.Add(-w.Step), At: at, Throttled: min(share, 1)}
			}
		}
	})
	return worst, err
}
