package prometheus_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/test/promtest"
)

func TestStrainFromRealStores(t *testing.T) {
	t.Parallel()
	const mi = float64(size.Mi)
	now := time.Now().Truncate(time.Minute).Add(-time.Hour)
	from := now.Add(-2 * time.Hour)
	var m promtest.Metrics
	wait := func(metric, pod string, share float64) { m.Counter(metric, "shop", pod, "app", share, from, now) }
	hold := func(namespace, pod string, own, active, inactive float64) {
		m.Gauge(strain.WorkingSetMetric, namespace, pod, "app", (own+active)*mi, from, now)
		m.Gauge(strain.ActiveFileMetric, namespace, pod, "app", active*mi, from, now)
		m.Gauge(strain.ChargedMetric, namespace, pod, "app", (own+active+inactive)*mi, from, now)
	}
	m.Throttle("shop", "bursty", "app", 0.5, from, now)
	m.Throttle("shop", "bursty", "", 0.5, from, now)
	wait(strain.CPUWaitMetric, "bursty", 0.9)
	m.Throttle("shop", "healthy", "app", 0.01, from, now)
	wait(strain.CPUWaitMetric, "healthy", 0.02)
	hold("shop", "healthy", 500, 40, 500)
	m.Throttle("shop", "gone", "app", 0.8, from, now.Add(-time.Hour))
	m.Counter(strain.PeriodsMetric, "shop", "sleepy", "app", 0.1, from, now)
	m.Counter(strain.ThrottledMetric, "shop", "sleepy", "app", 0.08, from, now)
	wait(strain.CPUWaitMetric, "crowded", 0.75)
	m.Throttle("shop", "trapped", "", 0.9, from, now)
	wait(strain.CPUWaitMetric, "trapped", 0.9)
	hold("shop", "backup", 100, 800, 50)
	wait(strain.MemoryWaitMetric, "backup", 0.25)
	hold("shop", "db.0", 900, 10, 5)
	hold("other", "db.0", 700, 10, 5)
	// A store that also holds another cluster has two cgroups for one name.
	hold("shop", "twin-0", 100, 800, 50)
	m.Gauge(strain.WorkingSetMetric, "shop", "twin-0", "app", 990*mi, from.Add(time.Minute), now)
	for name, serve := range map[string]func(testing.TB, ...string) string{"Prometheus": m.Serve, "VictoriaMetrics": m.ServeVictoria} {
		t.Run(name, func(t *testing.T) { expectStrain(t, serve(t), now) })
	}
}

func expectStrain(t *testing.T, url string, now time.Time) {
	const mi = float64(size.Mi)
	client, err := prometheus.New(prometheus.Config{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	key := func(pod string) strain.Key {
		return strain.Key{Pod: strain.Pod{Namespace: "shop", Name: pod}, Container: "app"}
	}
	near := cmp.Options{cmpopts.EquateApprox(1e-6, 0), cmpopts.IgnoreFields(strain.Reading{}, "From", "At")}

	got, err := client.Strain(t.Context(), []strain.Pod{key("db.0").Pod}, now)
	if diff := cmp.Diff(prometheus.Strain{HasThrottling: true, HasPressure: true, Readings: strain.Readings{
		key("bursty"):  {Throttled: 0.5},
		key("crowded"): {Pressure: [2]float64{0.75}},
		key("backup"):  {Pressure: [2]float64{0, 0.25}, Memory: strain.Memory{WorkingSet: 900 * mi, Cache: 800 * mi, Charged: 950 * mi}},
		key("db.0"):    {Memory: strain.Memory{WorkingSet: 910 * mi, Cache: 10 * mi, Charged: 915 * mi}},
	}}, got, near); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if got, err := client.Strain(t.Context(), nil, now.Add(10*time.Minute)); err != nil || got.HasThrottling || len(got.Readings) > 0 {
		t.Errorf("after the scrapes have stopped: %+v, %v", got, err)
	}

	past, err := client.Throttling(t.Context(), prometheus.Query{Namespace: "shop", Window: prometheus.Last(24*time.Hour, time.Minute, now)}, 0.25)
	if diff := cmp.Diff(strain.Readings{key("bursty"): {Throttled: 0.5}, key("gone"): {Throttled: 0.8}}, past, near); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
