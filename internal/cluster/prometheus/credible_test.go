package prometheus

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/promtest"
)

func TestHistoryThatCannotBeTrueIsDropped(t *testing.T) {
	var m promtest.Metrics
	// Each fault comes at every place within a step, since the outcome depends on which scrapes share a window.
	faults := map[string]func(since time.Duration, seconds float64) float64{
		"steps-back":   func(since time.Duration, s float64) float64 { return s - map[bool]float64{true: 100}[since >= 0] },
		"dips":         func(since time.Duration, s float64) float64 { return s - map[bool]float64{true: 100}[since == 0] },
		"reads-zero":   func(since time.Duration, s float64) float64 { return map[bool]float64{true: s}[since != 0] },
		"reads-a-time": func(since time.Duration, s float64) float64 { return s + map[bool]float64{true: 1.7e9}[since == 0] },
		"reads-high":   func(since time.Duration, s float64) float64 { return s + map[bool]float64{true: 900}[since == 0] },
		"jumps":        func(since time.Duration, s float64) float64 { return s + map[bool]float64{true: 1e5}[since >= 0] },
		"starts-afresh": func(since time.Duration, s float64) float64 {
			return map[bool]float64{true: 0.2 * since.Seconds(), false: s}[since >= 0]
		},
	}
	steady := promtest.Container{Name: "app", From: now.Add(-6 * time.Hour), To: now, Usage: promtest.Steady(200, 100)}
	for name, fault := range faults {
		for minute := range 5 {
			c, at := steady, now.Add(-time.Hour-time.Duration(minute)*time.Minute)
			c.Namespace, c.Pod = name, fmt.Sprint("db-", minute)
			c.Counter = func(scrape time.Time, seconds float64) float64 { return fault(scrape.Sub(at), seconds) }
			c.Usage = func(scrape time.Time) size.Usage {
				return size.Usage{200, map[bool]float64{true: 300 << 20, false: 100 << 20}[scrape.Equal(at)]}
			}
			m.Add(c)
		}
	}
	peak := func(namespace string, usage size.Usage, limit int64, at time.Time) {
		c := steady
		c.Namespace, c.Pod, c.MemoryLimit = namespace, "db-0", limit
		c.Usage = func(scrape time.Time) size.Usage {
			return map[bool]size.Usage{true: usage, false: {200, 100 << 20}}[scrape.Equal(at)]
		}
		m.Add(c)
	}
	early, late := now.Add(-4*time.Hour-2*time.Minute), now.Add(-32*time.Minute)
	peak("burst", size.Usage{7200, 9 << 30}, 0, late)
	peak("above-the-limit", size.Usage{200, 9 << 30}, size.Gi, late)
	peak("above-the-node", size.Usage{200, 100 << 30}, 0, late)
	peak("on-a-former-node", size.Usage{200, 100 << 30}, 0, early)
	m.Node("large", size.Amounts{32 * size.Core, 128 * size.Gi}, early)

	inEachStore(t, &m, func(t *testing.T, url string) {
		check := func(q Query, wants ...string) {
			t.Helper()
			got := strings.Join(outline(read(t, connect(t, Config{URL: url}), q)), "\n")
			for _, want := range wants {
				if !strings.Contains(got, want) {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		}
		window, node := Last(2*time.Hour, DefaultStep, now), size.Amounts{8 * size.Core, 16 * size.Gi}
		for name := range faults {
			check(Query{Window: window, Namespace: name, Largest: node}, "rows=125 ", "-200 memory=100-300")
		}
		check(Query{Window: window, Namespace: "reads-a-time"}, "-200 memory")
		check(Query{Window: window, Namespace: "burst", Largest: node}, "cpu=200-1600 memory=100-9216")
		check(Query{Window: window, Namespace: "above-the-limit", Largest: node}, "memory=100-100")
		check(Query{Window: window, Namespace: "above-the-node", Largest: node}, "memory=100-100")
		check(Query{Window: Last(5*time.Hour, DefaultStep, now), Namespace: "on-a-former-node", Largest: node}, "memory=100-102400")
	})
}

func TestHistoryOfSeveralClustersIsRefused(t *testing.T) {
	const one, other = "api-6d4cf56db6-x2k4p", "api-6d4cf56db6-q8zvn"
	type pod struct {
		name, labels string
		// from and to are hours ago.
		from, to   int
		millicores float64
	}
	cases := map[string]struct {
		pods       [2]pod
		running    []string
		label, our string
	}{
		"same-pod":       {pods: [2]pod{{"db-0", `cluster="a"`, 6, 0, 100}, {"db-0", `cluster="b"`, 6, 0, 100}}, running: []string{"db-0"}, label: "cluster"},
		"other-pods":     {pods: [2]pod{{one, `k8s_cluster_name="a",node="1"`, 6, 0, 100}, {other, `k8s_cluster_name="b",node="2"`, 6, 0, 100}}, running: []string{other}, label: "k8s_cluster_name", our: "b"},
		"any-label":      {pods: [2]pod{{one, `origin="a"`, 6, 0, 100}, {other, `origin="b"`, 6, 0, 100}}, label: "origin"},
		"any-label-same": {pods: [2]pod{{"db-0", `prometheus="a"`, 6, 0, 100}, {"db-0", `prometheus="b"`, 6, 0, 900}}, label: "prometheus"},
		"only-the-node":  {pods: [2]pod{{"db-0", `instance="a"`, 6, 0, 100}, {"db-0", `instance="b"`, 6, 0, 900}}, label: "instance"},
		"two-scrapers":   {pods: [2]pod{{"db-0", `prometheus="a"`, 6, 0, 100}, {"db-0", `prometheus="b"`, 6, 0, 103}}},
		"replicas":       {pods: [2]pod{{"db-0", `cluster="a",prometheus_replica="0"`, 6, 0, 100}, {"db-0", `cluster="a",prometheus_replica="1"`, 6, 0, 100}}},
		"zones":          {pods: [2]pod{{one, `zone="a",node="1"`, 6, 0, 100}, {other, `zone="b",node="2"`, 6, 0, 900}}},
		"node-labels":    {pods: [2]pod{{one, `kubernetes_io_hostname="1",tier="a"`, 6, 0, 100}, {other, `kubernetes_io_hostname="2",tier="b"`, 6, 0, 900}}},
		"both-run-here":  {pods: [2]pod{{one, `track="stable"`, 6, 0, 100}, {other, `track="canary"`, 6, 0, 900}}, running: []string{one, other}},
		"moved":          {pods: [2]pod{{"db-0", `instance="a"`, 6, 3, 100}, {"db-0", `instance="b"`, 3, 0, 900}}},
		"rolled-out":     {pods: [2]pod{{one, `version="1"`, 6, 3, 100}, {other, `version="2"`, 3, 0, 900}}},
		"label-is-new":   {pods: [2]pod{{"db-0", ``, 6, 3, 100}, {"db-0", `cluster="a"`, 3, 0, 100}}},
		"two-apps":       {pods: [2]pod{{one, `app="api"`, 6, 0, 100}, {"db-0", `app="db"`, 6, 0, 900}}},
	}
	var m promtest.Metrics
	for namespace, c := range cases {
		for _, p := range c.pods {
			m.Add(promtest.Container{
				Namespace: namespace, Pod: p.name, Name: "app", Labels: p.labels, From: now.Add(-time.Duration(p.from) * time.Hour), To: now.Add(-time.Duration(p.to) * time.Hour),
				Usage: promtest.Steady(p.millicores, 100),
			})
		}
	}
	inEachStore(t, &m, func(t *testing.T, url string) {
		for namespace, c := range cases {
			q := Query{Window: Last(6*time.Hour, DefaultStep, now), Namespace: namespace}
			for _, name := range c.running {
				q.Running = append(q.Running, Witness{name: name})
			}
			_, err := connect(t, Config{URL: url}).Usage(t.Context(), q)
			mixed, refused := errors.AsType[*MixedError](err)
			switch {
			case c.label == "" && err == nil:
			case !refused || mixed.Label != c.label || mixed.Ours != c.our || !strings.Contains(mixed.Hint(), "--prometheus-label "+c.label+"="):
				t.Errorf("%s: got %#v, want the label %q", namespace, err, c.label)
			default:
				if got := outline(read(t, connect(t, Config{URL: url, Labels: map[string]string{c.label: "a"}}), q)); !strings.Contains(got[0], "-100 memory") {
					t.Errorf("%s: one cluster of it is %s", namespace, got)
				}
			}
		}
		if strings.HasSuffix(t.Name(), "VictoriaMetrics") {
			read(t, connect(t, Config{URL: url + "?extra_label=cluster=a"}), Query{Window: Last(time.Hour, DefaultStep, now), Namespace: "same-pod"})
		}
	})
}
