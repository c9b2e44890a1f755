package kubelet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/test/cadvisor"
)

var (
	noon    = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	api     = strain.Key{Pod: strain.Pod{Namespace: "shop", Name: "api"}, Container: "app"}
	noFocus = Focus{Memory: func(strain.Pod) bool { return false }}
)

const mi = float64(size.Mi)

func podAt(minute int, run int, counters cadvisor.Counters) cadvisor.Pod {
	return cadvisor.Pod{
		Namespace: "shop", Name: "api", UID: "1", At: noon.Add(time.Duration(minute) * time.Minute),
		Containers: []cadvisor.Container{{Name: "app", Run: run, Counters: counters}},
	}
}

func textOf(t testing.TB, pods ...cadvisor.Pod) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := cadvisor.Write(&text, pods); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func tallyOf(t *testing.T, focus Focus, pods ...cadvisor.Pod) (tally Tally) {
	t.Helper()
	for _, pod := range pods {
		page, err := parsePage(bytes.NewReader(textOf(t, pod)), 0)
		if err != nil {
			t.Fatal(err)
		}
		tally = tally.Next(page, focus)
	}
	return tally
}

func TestTwoPagesGiveAReading(t *testing.T) {
	type counters = cadvisor.Counters
	busy, asked := Focus{Pressure: true, Memory: noFocus.Memory}, Focus{Memory: func(pod strain.Pod) bool { return pod == api.Pod }}
	earlier := counters{Limited: true, Periods: 9000, Throttled: 300, CPUWait: 50, MemoryWait: 1}
	later := func(add counters) cadvisor.Pod {
		add.Limited, add.Periods, add.Throttled, add.CPUWait, add.MemoryWait = true, add.Periods+9000, add.Throttled+300, add.CPUWait+50, add.MemoryWait+1
		return podAt(1, 0, add)
	}
	heldByItsPod := later(counters{Periods: 600, CPUWait: 54})
	heldByItsPod.Throttled = 500
	for name, c := range map[string]struct {
		focus Focus
		next  cadvisor.Pod
		want  *strain.Reading
	}{
		"throttled in half of its periods": {busy, later(counters{Periods: 600, Throttled: 300, CPUWait: 30}), &strain.Reading{Throttled: 0.5}},
		"throttled only in the past":       {busy, later(counters{Periods: 600}), nil},
		"throttled when it wakes up, once": {busy, later(counters{Periods: 6, Throttled: 4}), nil},
		"waiting on a crowded node":        {busy, later(counters{Periods: 600, CPUWait: 45}), &strain.Reading{Pressure: [2]float64{0.75}}},
		"waiting for its pod's limit":      {busy, heldByItsPod, nil},
		"after a restart":                  {busy, podAt(1, 1, counters{Limited: true, Periods: 9600, Throttled: 900}), nil},
		"after the clock was set back":     {busy, podAt(-5, 0, counters{Limited: true, Periods: 9600, Throttled: 900}), nil},
		"with little cache":                {noFocus, later(counters{Own: 900 * mi, ActiveFile: 50 * mi}), nil},
		"with little cache, when asked": {asked, later(counters{Own: 900 * mi, ActiveFile: 50 * mi, InactiveFile: 10 * mi}),
			&strain.Reading{Memory: strain.Memory{WorkingSet: 950 * mi, Cache: 50 * mi, Charged: 960 * mi}}},
		"thrashing on much cache": {noFocus, later(counters{Own: 100 * mi, ActiveFile: 800 * mi, MemoryWait: 15}),
			&strain.Reading{Pressure: [2]float64{0, 0.25}, Memory: strain.Memory{WorkingSet: 900 * mi, Cache: 800 * mi, Charged: 900 * mi}}},
	} {
		t.Run(name, func(t *testing.T) {
			want := strain.Readings{}
			if c.want != nil {
				c.want.From, c.want.At, want[api] = noon, noon.Add(time.Minute), c.want
			}
			// A page that comes twice changes nothing.
			if diff := cmp.Diff(want, tallyOf(t, c.focus, podAt(0, 0, earlier), c.next, c.next).Readings); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNothingIsKeptOfAContainerThatWasNeverThrottled(t *testing.T) {
	healthy := cadvisor.Counters{Limited: true, Periods: 9000, CPUWait: 3, Own: 500 * mi, InactiveFile: 500 * mi}
	if tally := tallyOf(t, noFocus, podAt(0, 0, healthy)); len(tally.marks)+len(tally.Readings) > 0 || tally.Suspects || !tally.HasPressure {
		t.Errorf("got %+v", tally)
	}
	healthy.Throttled = 4000
	if tally := tallyOf(t, noFocus, podAt(0, 0, healthy)); len(tally.marks) != 1 || !tally.Suspects {
		t.Errorf("one that was is no suspect: %+v", tally)
	}
}

func TestLinesAreReadAsPrometheusReadsThem(t *testing.T) {
	page, err := parsePage(strings.NewReader(strings.Join([]string{
		`other{long="` + strings.Repeat("x", 3*maxLine) + `"} 1`,
		`container_cpu_cfs_periods_total{image="a\",pod=\"b\\",container="app",namespace="shop",pod="api",} 1.5e+03` + "\r",
		`container_cpu_cfs_throttled_periods_total{container="app",namespace="shop",pod="api"} NaN 5`,
		`container_memory_usage_bytes{container="",id="/",pod=""} 7`, "",
	}, "\n")), 42)
	if err != nil || len(page.cgroups) != 1 {
		t.Fatalf("got %v, %v", page, err)
	}
	for _, got := range page.cgroups {
		if want := (cgroup{api, 42, [metrics]float64{periods: 1500}}); *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// The page is that of a real kubelet on cgroup v2, with three pods.
func TestARealPageIsReadAsPrometheusOwnParserReadsIt(t *testing.T) {
	text := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/kubelet-1.34.3.txt.gz")))))))
	want, parser := map[uint64]*cgroup{}, expfmt.NewTextParser(model.LegacyValidation)
	for name, family := range must(parser.TextToMetricFamilies(bytes.NewReader(text))) {
		for _, series := range family.GetMetric() {
			of := map[string]string{}
			for _, label := range series.GetLabel() {
				of[label.GetName()] = label.GetValue()
			}
			if which, wanted := metricNamed([]byte(name)); wanted && of["pod"] != "" {
				id := (&labels{[]byte(of["id"]), []byte(of["namespace"]), []byte(of["pod"]), []byte(of["container"])}).hash()
				if want[id] == nil {
					want[id] = &cgroup{key: strain.Key{Pod: strain.Pod{Namespace: of["namespace"], Name: of["pod"]}, Container: of["container"]}, millis: series.GetTimestampMs()}
				}
				want[id].values[which] = series.GetCounter().GetValue() + series.GetGauge().GetValue()
			}
		}
	}
	if diff := cmp.Diff(want, must(parsePage(bytes.NewReader(text), 0)).cgroups, cmp.AllowUnexported(cgroup{})); diff != "" || len(want) != 9 {
		t.Errorf("of %d cgroups: %s", len(want), diff)
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(into []byte) (int, error) { return copy(into, e), nil }

func TestPagesThatCannotBeUsed(t *testing.T) {
	var crowd strings.Builder
	for i := range maxCgroups + 2 {
		fmt.Fprintf(&crowd, "container_memory_usage_bytes{pod=\"p%d\"} 1\n", i)
	}
	whole := textOf(t, podAt(0, 0, cadvisor.Counters{}))
	for says, page := range map[string]io.Reader{
		"larger than 64 MiB":        endless(strings.Repeat("x", 4000)),
		"more than 8192 cgroups":    strings.NewReader(crowd.String()),
		"in the middle of a line":   bytes.NewReader(whole[:len(whole)-5]),
		"no container's series":     strings.NewReader("<html>\n</html>\n"),
		"not in Prometheus' format": strings.NewReader("container_memory_usage_bytes{pod=\"api} 1\n"),
	} {
		if _, err := parsePage(page, 0); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add("container_cpu_cfs_periods_total{container=\"app\",pod=\"api\"} 10 1000\ncontainer_cpu_cfs_throttled_periods_total{container=\"app\",pod=\"api\"} 5 1000\n",
		"container_cpu_cfs_periods_total{container=\"app\",pod=\"api\"} 1e3 9000\ncontainer_cpu_cfs_throttled_periods_total{container=\"app\",pod=\"api\",a=\"\\\"\"} 500 9000\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		var tally Tally
		for _, text := range []string{first, second} {
			page, err := parsePage(strings.NewReader(text), 1)
			if errors.Is(err, io.EOF) {
				t.Fatal("the end of a page is given as its fault")
			}
			tally = tally.Next(page, Focus{Pressure: true, Memory: func(strain.Pod) bool { return true }})
		}
		for key, r := range tally.Readings {
			for _, share := range []float64{r.Throttled, r.Pressure[0], r.Pressure[1]} {
				if !(share >= 0 && share <= 1) {
					t.Errorf("%v has the reading %+v", key, r)
				}
			}
		}
	})
}
