package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console"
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
	b.Run("first", func(b *testing.B) { firstPage(b, admin.token) })
	begun := time.Now()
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

// firstPage asks a new console for the overview, as someone whom it has not met. Beside the time, it reports the API
// calls made until then, and the processor time of this process and of the API server, which depend less on other load.
func firstPage(b *testing.B, token string) {
	var walls, own, server, calls []float64
	for b.Loop() {
		count := &counter{RateLimiter: flowcontrol.NewFakeAlwaysRateLimiter()}
		config := rest.CopyConfig(bed.Config)
		config.RateLimiter = count
		ctx, stop := context.WithCancel(b.Context())
		site := httptest.NewServer(console.New(ctx, console.Options{Config: config, Auth: console.AuthToken}))
		serverBefore, ownBefore, start := serverSeconds(b), ownSeconds(b), time.Now()
		caller{b, site.URL, token}.expect("GET /", "", http.StatusOK, " workloads with ")
		walls, own, calls = append(walls, time.Since(start).Seconds()), append(own, ownSeconds(b)-ownBefore), append(calls, float64(count.calls.Load()))
		server = append(server, serverSeconds(b)-serverBefore)
		kit.Eventually(b, "the bell has the journals' alerts", func() error {
			return kit.Expect(strings.Contains(caller{b, site.URL, token}.call("GET /", "").body, "Mark all as read"), "not yet")
		})
		// What the page began in the background must not slow the next round.
		kit.Eventually(b, "the histories are read", func() error {
			return kit.Expect(!strings.Contains(caller{b, site.URL, token}.call("GET /", "").body, "data-loading"), "still reading")
		})
		stop()
		site.Close()
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*median(walls), "median-ms")
	b.ReportMetric(1000*slices.Max(walls), "worst-ms")
	b.ReportMetric(1000*median(own), "console-cpu-ms")
	b.ReportMetric(1000*median(server), "apiserver-cpu-ms")
	b.ReportMetric(median(calls), "api-calls")
}

// counter is asked before every API call but a watch.
type counter struct {
	flowcontrol.RateLimiter
	calls atomic.Int64
}

func (c *counter) Wait(context.Context) error {
	c.calls.Add(1)
	return nil
}

func ownSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	kit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// serverSeconds includes the cost of serving one page of metrics.
func serverSeconds(b *testing.B) float64 {
	page, err := bed.Clientset.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	kit.Must(b, err)
	_, after, _ := strings.Cut(string(page), "\nprocess_cpu_seconds_total ")
	text, _, _ := strings.Cut(after, "\n")
	seconds, err := strconv.ParseFloat(text, 64)
	kit.Must(b, err)
	return seconds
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
