package signals

import (
	"math"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/test/promtest"
)

func TestReadingsFromPrometheusReachTheSnapshotAndTheLedger(t *testing.T) {
	now := time.Now()
	var m promtest.Metrics
	m.Throttle("shop", "api", "app", 0.5, now.Add(-time.Hour), now)
	m.Counter(strain.CPUWaitMetric, "shop", "worker", "app", 0.7, now.Add(-time.Hour), now)
	m.Gauge(strain.WorkingSetMetric, "shop", "db", "app", 990, now.Add(-time.Hour), now)
	url := m.Serve(t)

	var ledger capacity.Ledger
	node, worker := &corev1.Node{}, &corev1.Pod{}
	limited := size.Size{{Request: size.Core, Limit: 2 * size.Core}}.Requirements()
	node.Name, node.Status.Allocatable = "a", limited.Limits
	worker.Namespace, worker.Name, worker.UID, worker.Status.Phase = "shop", "worker", "worker", corev1.PodRunning
	worker.Spec.Containers = []corev1.Container{{Resources: limited}}
	ledger.Update(func(c *capacity.Cluster) { c.SetNode(node); c.SetPod(capacity.NewPod(worker), "a") })

	read := func(config prometheus.Config, want reason.Code) (api, db *strain.Reading) {
		t.Helper()
		client, err := prometheus.New(config)
		if err != nil {
			t.Fatal(err)
		}
		r := New(Options{Prometheus: client, Ledger: &ledger})
		s := &decide.Snapshot{Rules: policy.NewRules("", &v1alpha1.SizingPolicySpec{}), Containers: []decide.Container{{Name: "app"}}}
		for _, name := range []string{"api", "worker", "db"} {
			s.Pods = append(s.Pods, decide.Pod{Name: name, Containers: []decide.PodContainer{{Running: true, Sampled: true}}})
		}
		nearItsLimit := &s.Pods[2].Containers[0]
		nearItsLimit.Actual[size.Memory].Limit, nearItsLimit.Usage[size.Memory] = 1000, 990
		r.Describe("shop", s, now)
		r.round(t.Context())
		r.Describe("shop", s, now)
		if got := r.Standing(); got.Reason.Code != want || got.Available != (want == strain.StrainRead) {
			t.Errorf("got %+v, want %s", got, want)
		}
		return s.Pods[0].Containers[0].Strain, s.Pods[2].Containers[0].Strain
	}

	api, db := read(prometheus.Config{URL: url}, strain.StrainRead)
	ledger.Measure(map[string]capacity.Reading{"a": {Usage: size.Usage{1500}, At: now}}, now)
	if host := ledger.Host("worker", now); math.Abs(api.Throttled-0.5) > 0.01 || db.Memory.WorkingSet != 990 || host.HotSince[size.CPU].IsZero() {
		t.Errorf("api has %+v, db %+v, and the worker's node is %+v", api, db, host)
	}
	for want, config := range map[reason.Code]prometheus.Config{
		strain.ThrottlingNotScraped: {URL: url, Labels: map[string]string{"cluster": "other"}},
		strain.PrometheusUnreadable: {URL: url + "/wrong"},
	} {
		if api, _ := read(config, want); api != strain.Unread {
			t.Errorf("with %s, api has %+v", want, api)
		}
	}
}
