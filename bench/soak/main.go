// Soak churns workloads under the real operator in the sandbox, and prints how its memory goes.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/bench/internal/scrape"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

const (
	namespace = "churn"
	replicas  = 3
	// alive is how many workloads exist at a time. Each new one, under a name never used before, ends the oldest.
	alive = 40
	rows  = 10
)

func main() {
	length := flag.Duration("for", 20*time.Minute, "how long to churn")
	pace := flag.Duration("every", 400*time.Millisecond, "time between new workloads")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *length, *pace)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, length, pace time.Duration) (err error) {
	if length < rows*pace || pace <= 0 {
		return fmt.Errorf("-every must be above zero, and -for at least %d times as long", rows)
	}
	box, operator, err := sandbox.StartWithOperator(ctx, sandbox.Defaults())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, operator.Err(), box.Stop()) }()
	policy := kit.ShortPolicy(namespace)
	policy.Spec.Timing.Retention = v1alpha1.NewDuration(5 * time.Second)
	if err := errors.Join(box.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}), box.Client.Create(ctx, policy)); err != nil {
		return err
	}
	fmt.Println("| Minutes | Pods so far | Resizes so far | Live heap, MiB | Resident, MiB | Goroutines |\n|---|---|---|---|---|---|")
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for n, row, start := 0, 1, time.Now(); row <= rows; n++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if err := box.Client.Create(ctx, workload(n).Deployment()); err != nil {
			return err
		}
		if n >= alive {
			if err := box.Client.Delete(ctx, workload(n-alive).Deployment()); err != nil {
				return err
			}
		}
		if elapsed := time.Since(start); elapsed >= time.Duration(row)*length/rows {
			row++
			m, err := totals(ctx, operator.MetricsURL+"/metrics")
			if err != nil {
				return err
			}
			fmt.Printf("| %.0f | %d | %.0f | %.1f | %.1f | %.0f |\n", elapsed.Minutes(), replicas*(n+1), m["trimtab_pod_actions_total"],
				m["go_gc_heap_live_bytes"]/(1<<20), m["process_resident_memory_bytes"]/(1<<20), m["go_goroutines"])
		}
	}
	return nil
}

func workload(n int) *kit.Workload {
	return kit.App(namespace, fmt.Sprint("app-", n)).Replicas(replicas).Requests(fmt.Sprintf("%dm", 100+n%400), "256Mi")
}

// totals sums each gauge and counter over its labels.
func totals(ctx context.Context, url string) (map[string]float64, error) {
	families, err := scrape.Families(ctx, url)
	sums := map[string]float64{}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			sums[name] += metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
		}
	}
	return sums, err
}
