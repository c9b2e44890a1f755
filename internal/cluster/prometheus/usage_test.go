package prometheus

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/promtest"
)

const day = 24 * time.Hour

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func connect(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	client.backoff = time.Millisecond
	return client
}

func read(t *testing.T, client *Client, q Query) []*trace.Series {
	t.Helper()
	usage, err := client.Usage(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return trace.New(usage.Series(usage.WorkloadNames())).Series
}

// outline gives each series' pods, its number of rows, and the range of its usage.
func outline(series []*trace.Series) (lines []string) {
	for _, s := range series {
		low, high := s.Rows[0].Usage, s.Rows[0].Usage
		for _, row := range s.Rows {
			for r, used := range row.Usage {
				low[r], high[r] = min(low[r], used), max(high[r], used)
			}
		}
		lines = append(lines, fmt.Sprintf("%s %v rows=%d cpu=%.0f-%.0f memory=%.0f-%.0f", s.Key, s.Pods, len(s.Rows), low[0], high[0], low[1]/(1<<20), high[1]/(1<<20)))
	}
	return lines
}

func fill() *promtest.Metrics {
	var m promtest.Metrics
	add := func(namespace, pod, container string, from, to time.Duration, millicores, mebibytes float64, change ...func(*promtest.Container)) {
		c := promtest.Container{Namespace: namespace, Pod: pod, Name: container, From: now.Add(-from), To: now.Add(-to), Usage: promtest.Steady(millicores, mebibytes)}
		for _, apply := range change {
			apply(&c)
		}
		m.Add(c)
	}
	const long = 3 * time.Hour
	add("gone", "api-6d4cf56db6-x2k4p", "app", long, time.Hour, 100, 200)
	add("gone", "api-7c9f8b5d44-q8zvn", "app", time.Hour+10*time.Minute, 0, 300, 250)
	add("gone", "api-7c9f8b5d44-q8zvn", "POD", long, 0, 1, 1)
	add("gone", "api-7c9f8b5d44-q8zvn", "", long, 0, 999, 999)
	add("twice", "db-0", "db", long, 0, 100, 100, func(c *promtest.Container) { c.Labels = `job="a"` })
	add("twice", "db-0", "db", long, 0, 200, 50, func(c *promtest.Container) { c.Labels = `job="b"` })
	add("slow", "db-0", "db", long+time.Minute, 0, 150, 100, func(c *promtest.Container) { c.Scrape = 5 * time.Minute })
	add("spike", "db-0", "db", long, 0, 0, 0, func(c *promtest.Container) {
		c.Usage = func(at time.Time) size.Usage {
			if at.Equal(now.Add(-32 * time.Minute)) {
				return size.Usage{600, 900 << 20}
			}
			return size.Usage{100, 100 << 20}
		}
	})
	add("owned", "odd-name", "app", long, 0, 10, 10, func(c *promtest.Container) { c.Requests = size.Amounts{250, 512 << 20} })
	m.Owner("owned", "pod", "odd-name", "ReplicaSet", "rs", now)
	m.Owner("owned", "replicaset", "rs", "Deployment", "web", now)
	add("long", "db-0", "db", 3*day, 0, 100, 100, func(c *promtest.Container) { c.Scrape = 15 * time.Second })
	return &m
}

// inEachStore runs a test against Prometheus, with the given flags, and against VictoriaMetrics.
func inEachStore(t *testing.T, m *promtest.Metrics, test func(t *testing.T, url string), flags ...string) {
	t.Helper()
	t.Run("Prometheus", func(t *testing.T) { test(t, m.Serve(t, flags...)) })
	t.Run("VictoriaMetrics", func(t *testing.T) { test(t, m.ServeVictoria(t)) })
}

func TestRealStores(t *testing.T) {
	// The limit on samples is low enough that the longest query must be halved.
	inEachStore(t, fill(), testStore, "--query.max-samples=3000")
}

func testStore(t *testing.T, url string) {
	client, twoHours := connect(t, Config{URL: url}), Last(2*time.Hour, DefaultStep, now)
	for name, c := range map[string]struct {
		query  Query
		labels map[string]string
		want   string
	}{
		"pods that are gone join their workload, and sums for whole pods do not": {
			query: Query{Window: twoHours, Namespace: "gone"},
			want:  "gone/api/app [api-6d4cf56db6-x2k4p api-7c9f8b5d44-q8zvn] rows=28 cpu=\\d+-300 memory=200-250",
		},
		"a pattern picks pods": {
			query: Query{Window: twoHours, Namespace: "gone", Pods: `api-6.*`}, want: `gone/api/app [api-6d4cf56db6-x2k4p] rows=1[34] cpu=100-100 memory=200-200`,
		},
		"series that repeat are not added up": {
			query: Query{Window: twoHours, Namespace: "twice"}, want: "twice/db/db [db-0] rows=25 cpu=200-200 memory=100-100",
		},
		"a label picks series": {
			query: Query{Window: twoHours, Namespace: "twice"}, labels: map[string]string{"job": "a"}, want: "twice/db/db [db-0] rows=25 cpu=100-100 memory=100-100",
		},
		"one scrape in a step is enough": {
			query: Query{Window: twoHours, Namespace: "slow"}, want: "slow/db/db [db-0] rows=25 cpu=150-150 memory=100-100",
		},
		"a peak of memory between two steps is kept": {
			query: Query{Window: twoHours, Namespace: "spike"}, want: "spike/db/db [db-0] rows=25 cpu=100-2\\d\\d memory=100-900",
		},
		"more points than one query may have": {
			query: Query{Window: Last(2*day, 15*time.Second, now), Namespace: "long"}, want: "long/db/db [db-0] rows=11521 cpu=100-100 memory=100-100",
		},
		"more samples than the server will load": {
			query: Query{Window: Last(2*day, time.Minute, now), Namespace: "long"}, want: "long/db/db [db-0] rows=2881 cpu=100-100 memory=100-100",
		},
		"a name is text, and no part of the query": {query: Query{Window: twoHours, Namespace: `gone",pod=~".+`}},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.Join(outline(read(t, connect(t, Config{URL: url, Labels: c.labels}), c.query)), "\n")
			want := strings.NewReplacer("[api", `\[api`, "[db", `\[db`, "rows=28", "rows=2[78]").Replace(c.want)
			if !regexp.MustCompile("^" + want + "$").MatchString(got) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
	t.Run("kube-state-metrics names the workload and its requests", func(t *testing.T) {
		series := read(t, client, Query{Window: twoHours, Namespace: "owned", Requests: true})[0]
		want := []trace.Declared{{Millis: now.Add(-2 * time.Hour).UnixMilli(), Requests: size.Amounts{250, 512 << 20}}}
		if series.Workload != "web" || !slices.Equal(series.Declared, want) || math.Round(series.Rows[0].Usage[size.CPU]) != 10 {
			t.Errorf("got %s, %v", outline([]*trace.Series{series}), series.Declared)
		}
	})
	t.Run("steps stay even where a store moves long queries to round times", func(t *testing.T) {
		window := Last(2060*time.Minute, time.Minute, now.Add(-7*time.Second))
		rows := read(t, client, Query{Window: window, Namespace: "long"})[0].Rows
		if len(rows) != 2061 || slices.ContainsFunc(rows, func(row trace.Row) bool { return window.End.Sub(row.Time())%window.Step != 0 }) {
			t.Errorf("%d rows from %s to %s", len(rows), rows[0].Time(), rows[len(rows)-1].Time())
		}
	})
	t.Run("namespaces", func(t *testing.T) {
		got, err := client.Namespaces(t.Context(), twoHours)
		if diff := cmp.Diff([]string{"gone", "long", "owned", "slow", "spike", "twice"}, got); diff != "" || err != nil {
			t.Error(err, diff)
		}
	})
	t.Run("access", func(t *testing.T) { testAccess(t, url) })
	t.Run("faults", func(t *testing.T) { testFaults(t, url) })
}

func TestWorkloadsAreNamedAfterTheirPods(t *testing.T) {
	for pod, want := range map[string]string{
		"api-6d4cf56db6-x2k4p": "api", "my-api-v2-7c9f8b5d4-abcde": "my-api-v2", "db-0": "db", "redis-cache-12": "redis-cache",
		"node-exporter-x2k4p": "node-exporter", "backup-29184720-q8zvn": "backup", "debug-shell": "debug-shell",
	} {
		if got := new(Usage).WorkloadNames()(pod); got != want {
			t.Errorf("%s belongs to %s, want %s", pod, got, want)
		}
	}
}

// generated is a pod's name as the API server makes it.
func generated(owner, random string) string {
	return (owner + "-")[:min(len(owner)+1, longestPrefix)] + random
}

func TestNamesOfEveryLengthMakeOneWorkload(t *testing.T) {
	for length := 40; length <= 70; length++ {
		name := strings.Repeat("payment-gateway-", 5)[:length-1] + "a"
		for kind, middles := range map[string][]string{"Deployment": {"-6d4cf56db6", "-7c9f8b5d4", "-456789456"}, "CronJob": {"-29184720", "-29284780"}, "DaemonSet": {""}} {
			if kind == "CronJob" && length > 52 {
				continue
			}
			usage := &Usage{containers: map[containerKey]*container{}}
			for _, middle := range middles {
				for _, random := range []string{"x2k4p", "q8zvn"} {
					usage.containers[containerKey{pod: generated(name+middle, random)}] = nil
				}
			}
			nameOf, find := usage.WorkloadNames(), usage.Among([]Workload{{Owner: Owner{kind, name}}})
			for key := range usage.containers {
				if got := nameOf(key.pod); got != name[:min(length, longestPrefix)] || find(key.pod) != 0 {
					t.Errorf("%s of the %s %s belongs to %s, and is found at %d", key.pod, kind, name, got, find(key.pod))
				}
			}
		}
	}
}

func TestWorkloadsThatShareANameStayApart(t *testing.T) {
	for _, name := range []string{"report", strings.Repeat("a", 51)} {
		served, scheduled := generated(name+"-6d4cf56db6", "x2k4p"), generated(name+"-29184720", "q8zvn")
		for _, owners := range []map[string]Owner{nil, {scheduled: {"CronJob", name}}, {served: {"Deployment", name}}} {
			usage := &Usage{containers: map[containerKey]*container{{pod: served}: nil, {pod: scheduled}: nil}, owners: owners}
			if nameOf := usage.WorkloadNames(); nameOf(served) != name+" (Deployment)" || nameOf(scheduled) != name+" (CronJob)" {
				t.Errorf("the workloads are %s and %s", nameOf(served), nameOf(scheduled))
			}
			for kind, foreign := range map[string]string{"Deployment": scheduled, "CronJob": served} {
				if usage.Among([]Workload{{Owner: Owner{kind, name}}})(foreign) >= 0 {
					t.Errorf("the %s took %s", kind, foreign)
				}
			}
		}
	}
	long := strings.Repeat("a", longestPrefix)
	if got := new(Usage).Among([]Workload{{Owner: Owner{"Deployment", long + "-eu"}}, {Owner: Owner{"Deployment", long + "-asia"}}})(long + "x2k4p"); got >= 0 {
		t.Errorf("a pod that fits two workloads went to %d", got)
	}
}

func TestPodsGoToTheirOwnWorkloadAndNoOther(t *testing.T) {
	long := strings.Repeat("x", 52)
	workloads := []Workload{
		{Owner: Owner{"Deployment", "api"}}, {Owner: Owner{"Deployment", "api-worker"}}, {Owner: Owner{"DaemonSet", "api-exporter"}},
		{Owner: Owner{"StatefulSet", "db"}}, {Owner: Owner{"CronJob", "backup"}}, {Owner: Owner{"Deployment", long}},
		{Owner: Owner{"Group", "colors"}, Pods: []string{"blue.1"}}, {Owner: Owner{"Pod", "a.b"}},
	}
	usage := &Usage{owners: map[string]Owner{"db-7": {"StatefulSet", "other"}, "blue.1": {"Deployment", "blue"}, "blue.0": {"Deployment", "blue"}}}
	find := usage.Among(workloads)
	for pod, want := range map[string]int{
		"api-6d4cf56db6-x2k4p": 0, "api-worker-6d4cf56db6-x2k4p": 1, "api-exporter-x2k4p": 2, "db-11": 3, "backup-29184720-q8zvn": 4,
		long + "-6d4cfx2k4p": 5, "blue.1": 6, "blue.0": 6, "a.b": 7,
		"api-gateway-6d4cf56db6-x2k4p": -1, "db-1-0": -1, "db-7": -1, "a-b": -1,
	} {
		if got := find(pod); got != want {
			t.Errorf("%s went to workload %d, want %d", pod, got, want)
		}
		if _, byOwner := usage.owners[pod]; want >= 0 && !byOwner && !regexp.MustCompile("^(?:"+workloads[want].PodPattern()+")$").MatchString(pod) {
			t.Errorf("%s is not matched by %s", pod, workloads[want].PodPattern())
		}
	}
}
