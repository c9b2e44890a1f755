package sizing

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/test/heap"
)

// BenchmarkCheck times one routine check, the reading of the metrics included, up to Kubernetes' limit on pods.
func BenchmarkCheck(b *testing.B) {
	for _, pods := range []int{10_000, 50_000, 150_000} {
		b.Run(fmt.Sprint("pods=", pods), func(b *testing.B) {
			before, w := heap.Live(), newWorld(b)
			for i := range pods / podsPerWorkload / workloadsPerNamespace {
				w.addNamespace(b, fmt.Sprint("team-", i))
			}
			b.ReportAllocs()
			for b.Loop() {
				w.check(b.Context(), w.tracker.due(time.Minute))
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/float64(pods), "µs/pod")
			b.ReportMetric((heap.Live()-before)/float64(pods), "heap-B/pod")
			runtime.KeepAlive(w)
		})
	}
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	w := newWorld(t)
	lasting := w.addNamespace(t, "lasting")
	for i := range 4 {
		namespace := fmt.Sprint("preview-", i)
		keys := w.addNamespace(t, namespace)
		w.empty(namespace)
		if i%2 == 0 {
			must(t, w.store(&corev1.Namespace{}).Delete(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
		}
		w.pass(t, keys)
	}
	due := w.tracker.due(time.Minute)
	if len(w.tracker.all()) != len(lasting) || len(due) != 1 || len(due["lasting"]) != len(lasting) {
		t.Errorf("%d workloads are held and %d namespaces checked, where %d and 1 exist", len(w.tracker.all()), len(due), len(lasting))
	}
}

func TestRoutineChecksWriteNoStatus(t *testing.T) {
	w := newWorld(t)
	keys := w.addNamespace(t, "shop")
	w.pass(t, keys)
	written := w.version.Load()
	for range 5 {
		must(t, w.Meter.Refresh(t.Context(), "shop"))
		w.pass(t, keys)
	}
	if writes := w.version.Load() - written; writes != 0 {
		t.Errorf("%d statuses were written", writes)
	}
}

func TestCheckpointsAreSpreadOverTheirPeriod(t *testing.T) {
	const workloads, minutes = 2400, 120
	rules, start := policy.NewRules("", &v1alpha1.SizingPolicySpec{}), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	var saves [minutes]int
	for i := range workloads {
		h := &storedState{key: key{"shop", v1alpha1.WorkloadReference{Kind: "Deployment", Name: fmt.Sprint("app-", i)}}, syncedAt: start}
		for minute := range minutes {
			if now := start.Add(time.Duration(minute+1) * time.Minute); h.checkpointDue(rules, now) {
				saves[minute]++
				h.syncedAt = now
			}
		}
	}
	total := 0
	for minute, count := range saves {
		if total += count; count > 2*workloads/minutes {
			t.Errorf("minute %d has %d saves", minute, count)
		}
	}
	if total != workloads {
		t.Errorf("%d saves in two hours, want one for each of %d workloads", total, workloads)
	}
}
