package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/showcase"
)

const benchNamespaces, benchWorkloads = 100, 20

// BenchmarkPages serves each page over HTTP with 2,000 workloads in the API server. Each has two containers and
// a week of history, and each namespace a journal of 300 entries. Run it with -run '^$' -bench Pages -benchtime 30x.
func BenchmarkPages(b *testing.B) {
	kit.Must(b, showcase.Seed(b.Context(), bed))
	model := bed.AwaitSizing(b, "market-live", apiSizing, decided)
	bed.AwaitSizing(b, "market-live", "deployment-web", decided)
	// The copies have no workloads, so the operator would mark them as gone.
	operator.Stop()
	multiply(b, model)

	admin := adminCaller(b)
	begun := time.Now()
	admin.expect("GET /", "", http.StatusOK, "2,011 workloads")
	b.Logf("the first page, which lists everything, took %s", time.Since(begun).Round(time.Millisecond))
	kit.Eventually(b, "the histories are read", func() error {
		return kit.Expect(!strings.Contains(admin.call("GET /", "").body, "data-loading"), "still reading")
	})
	b.Logf("the overview's charts came after %s", time.Since(begun).Round(time.Millisecond))

	for _, page := range [][2]string{
		{"overview", "/"}, {"workloads", "/workloads"}, {"search", "/workloads?q=api-1&sort=-saved"},
		{"resources", "/workloads/market-live/" + apiSizing}, {"scale", "/workloads/market-live/deployment-web/scale"},
		{"projects", "/projects"}, {"log", "/log"}, {"log-search", "/log?q=memory"}, {"settings", "/settings"},
	} {
		b.Run(page[0], func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				caller{b, admin.url, admin.token}.expect("GET "+page[1], "", http.StatusOK, "</html>")
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Milliseconds()), "median-ms")
			b.ReportMetric(float64(times[len(times)-1].Milliseconds()), "worst-ms")
		})
	}
}

func multiply(b *testing.B, model *v1alpha1.Sizing) {
	history, entries, err := showcase.History(time.Now())
	kit.Must(b, err)
	ctx := b.Context()
	var group errgroup.Group
	group.SetLimit(8)
	for n := range benchNamespaces {
		group.Go(func() error {
			namespace := fmt.Sprintf("team-%d", n)
			journal := &v1alpha1.Journal{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.JournalName}}
			for i := range 3 * v1alpha1.JournalEntriesPerSeverity {
				entry := entries[i%len(entries)]
				entry.Time = metav1.NewTime(time.Now().Add(-time.Duration(i*benchNamespaces+n) * 10 * time.Second))
				entry.ID = fmt.Sprintf("%016x", entry.Time.UnixMicro())
				entry.Severity = []v1alpha1.Severity{v1alpha1.SeverityInfo, v1alpha1.SeverityWarning, v1alpha1.SeverityCritical}[i%3]
				journal.Entries = append(journal.Entries, entry)
			}
			err := errors.Join(bed.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}), bed.Client.Create(ctx, journal))
			for w := 0; w < benchWorkloads && err == nil; w++ {
				sizing, saved := model.DeepCopy(), history.DeepCopy()
				sizing.Spec.Workload.Name = fmt.Sprintf("api-%d", w)
				meta := metav1.ObjectMeta{Namespace: namespace, Name: sizing.Spec.Workload.SizingName()}
				sizing.ObjectMeta, saved.ObjectMeta, saved.Workload = meta, meta, sizing.Spec.Workload
				err = errors.Join(bed.Client.Create(ctx, saved), bed.Client.Create(ctx, sizing))
				model.Status.DeepCopyInto(&sizing.Status)
				err = errors.Join(err, bed.Client.Status().Update(ctx, sizing))
			}
			return err
		})
	}
	kit.Must(b, group.Wait())
}
