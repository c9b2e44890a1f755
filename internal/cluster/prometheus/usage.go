package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// The metrics of cAdvisor from which metrics-server's readings come too.
const (
	CPUMetric    = "container_cpu_usage_seconds_total"
	MemoryMetric = "container_memory_working_set_bytes"
)

// DefaultStep is the time between two readings, unless told otherwise.
const DefaultStep = 5 * time.Minute

const (
	// realContainers leaves out the sums for whole pods, and the sandbox.
	realContainers = `container!="",container!="POD",pod!=""`
	// slowestScrape is the longest scrape interval from which CPU usage can be worked out.
	slowestScrape = 10 * time.Minute
)

// Window is a stretch of time, with a reading at each Step back from End.
type Window struct {
	End          time.Time
	Length, Step time.Duration
}

// Last is the window that ends now.
func Last(length, step time.Duration, now time.Time) Window {
	return Window{End: now.Truncate(time.Second), Length: length, Step: step}
}

func (w Window) first() time.Time { return w.End.Add(-w.Length.Truncate(w.Step)) }

// coarse covers the window in steps of up to an hour, for what needs no finer look.
func (w Window) coarse() Window {
	step := max(w.Step, min(time.Hour, (w.Length/24).Truncate(time.Second)))
	return Window{End: w.End, Length: w.Length + step - 1, Step: step}
}

// Query picks pods of one namespace.
type Query struct {
	Window
	Namespace string
	// Pods, if set, is a regular expression for their whole names.
	Pods string
	// Requests also reads what the containers requested, from kube-state-metrics.
	Requests bool
	// Largest is the largest node that the pods may use, or their largest request if that is more. Zero is not known.
	Largest size.Amounts
	// Running has the pods that exist now, if that is known. They show which cluster is meant.
	Running []Witness
}

func (q *Query) matchers() []string {
	matchers := []string{fmt.Sprintf("namespace=%q", q.Namespace)}
	if q.Pods != "" {
		matchers = append(matchers, fmt.Sprintf("pod=~%q", q.Pods))
	}
	return matchers
}

// Usage is what the pods of a namespace used, those that are gone too.
type Usage struct {
	Namespace string

	containers map[containerKey]*container
	// owners holds the workload of each pod that kube-state-metrics knows.
	owners map[string]Owner
}

type containerKey struct{ pod, name string }

func keyOf(stream *model.SampleStream) containerKey {
	return containerKey{string(stream.Metric["pod"]), string(stream.Metric["container"])}
}

type container struct {
	usage, requests [len(size.Resources)][]model.SamplePair
	// stepsBack are the steps shortly before which the CPU counter fell, and limits is the memory limit at coarse steps.
	stepsBack, limits []model.SamplePair
}

// Namespaces lists the namespaces that have usage in a window.
func (c *Client) Namespaces(ctx context.Context, w Window) (names []string, err error) {
	values, err := ask(ctx, c, func(ctx context.Context) (model.LabelValues, v1.Warnings, v1.Infos, error) {
		return c.api.LabelValues(ctx, "namespace", []string{c.selector(MemoryMetric, realContainers)}, w.first(), w.End)
	})
	for _, value := range values {
		names = append(names, string(value))
	}
	return names, err
}

// Usage reads mean CPU and peak memory for each step, without the readings that cannot be true.
// History that is partial, mixed from several clusters, or of another cluster is an error.
func (c *Client) Usage(ctx context.Context, q Query) (*Usage, error) {
	u := &Usage{Namespace: q.Namespace, containers: map[containerKey]*container{}}
	if err := c.vouch(ctx, &q); err != nil {
		return nil, err
	}
	expressions := [...]string{
		// A step with a single scrape has no rate, so the last two scrapes stand in.
		size.CPU:    c.overTime("rate", CPUMetric, &q, q.Step) + " or " + c.overTime("irate", CPUMetric, &q, q.Step+slowestScrape),
		size.Memory: c.overTime("max_over_time", MemoryMetric, &q, q.Step),
	}
	for _, r := range size.Resources {
		err := c.collect(ctx, u, expressions[r], q.Window, func(c *container) *[]model.SamplePair { return &c.usage[r] })
		if err == nil && q.Requests {
			requests := c.selector("kube_pod_container_resource_requests", append(q.matchers(), fmt.Sprintf("resource=%q", r.Name()))...)
			err = c.collect(ctx, u, byContainer(requests), q.Window, func(c *container) *[]model.SamplePair { return &c.requests[r] })
		}
		if err != nil {
			return nil, err
		}
	}
	if len(u.containers) == 0 {
		return u, nil
	}
	err := c.dropImpossible(ctx, &q, u)
	if err == nil {
		u.owners, err = c.owners(ctx, &q)
	}
	return u, err
}

// collect adds the points of an expression to each container's list.
func (c *Client) collect(ctx context.Context, u *Usage, expression string, w Window, list func(*container) *[]model.SamplePair) error {
	return c.over(ctx, expression, w, func(stream *model.SampleStream) {
		key := keyOf(stream)
		if u.containers[key] == nil {
			u.containers[key] = &container{}
		}
		points := list(u.containers[key])
		*points = append(*points, stream.Values...)
	})
}

// byContainer takes the largest of a container's series: a restart, or a second scrape job, makes several.
func byContainer(expression string) string { return "max by (pod, container) (" + expression + ")" }

// overTime applies a function to a span of each container's metric.
func (c *Client) overTime(function, metric string, q *Query, span time.Duration) string {
	return byContainer(fmt.Sprintf("%s(%s[%s])", function, c.selector(metric, append(q.matchers(), realContainers)...), model.Duration(span)))
}

// Series joins the pods into one series for each container of each workload.
// workloadOf names a pod's workload, or returns "" to leave the pod out.
func (u *Usage) Series(workloadOf func(pod string) string) []*trace.Series {
	byKey := map[trace.Key]*trace.Series{}
	inOrder := slices.SortedFunc(maps.Keys(u.containers), func(a, b containerKey) int { return cmp.Compare(a.pod, b.pod) })
	for _, id := range inOrder {
		key := trace.Key{Namespace: u.Namespace, Workload: workloadOf(id.pod), Container: id.name}
		if key.Workload == "" {
			continue
		}
		series := cmp.Or(byKey[key], &trace.Series{Key: key})
		if u.containers[id].addTo(series, id.pod) {
			byKey[key] = series
		}
	}
	return slices.Collect(maps.Values(byKey))
}

// addTo adds a row for each step that has both resources, and reports whether there was one.
func (c *container) addTo(series *trace.Series, pod string) bool {
	before, memory, requests := len(series.Rows), c.usage[size.Memory], c.requests
	for _, cpu := range c.usage[size.CPU] {
		bytes, found := valueAt(&memory, cpu.Timestamp)
		usage := size.Usage{float64(cpu.Value) * float64(size.Core), bytes}
		if !found {
			continue
		}
		series.Rows = append(series.Rows, trace.Row{Millis: int64(cpu.Timestamp), Usage: usage, Pod: uint32(len(series.Pods))})
		cores, _ := valueAt(&requests[size.CPU], cpu.Timestamp)
		bytes, _ = valueAt(&requests[size.Memory], cpu.Timestamp)
		if declared := (size.Amounts{size.RoundUp(cores*float64(size.Core), 1), size.RoundUp(bytes, 1)}); declared != (size.Amounts{}) {
			series.Declared = append(series.Declared, trace.Declared{Millis: int64(cpu.Timestamp), Requests: declared})
		}
	}
	if len(series.Rows) == before {
		return false
	}
	series.Pods = append(series.Pods, pod)
	return true
}

// valueAt drops the points before a time, and returns the value at it.
func valueAt(points *[]model.SamplePair, at model.Time) (float64, bool) {
	for len(*points) > 0 && (*points)[0].Timestamp < at {
		*points = (*points)[1:]
	}
	if len(*points) == 0 || (*points)[0].Timestamp != at {
		return 0, false
	}
	return float64((*points)[0].Value), true
}
