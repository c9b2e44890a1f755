package sizing

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

const (
	resultDone    = "done"
	resultRefused = "refused"
	resultFailed  = "failed"
)

var actionNames = map[act.Kind]string{
	act.ActionResize: "resize", act.ActionWithdraw: "withdraw", act.ActionReplace: "replace",
	act.ActionReplaceStuck: "replace_stuck", act.ActionRollingRestart: "rolling_restart", act.ActionMove: "move",
}

var (
	loopDuration = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "trimtab_loop_duration_seconds", Help: "Time to read usage and check every workload once.",
		Buckets: prometheus.ExponentialBuckets(0.01, 2, 15),
	})
	podActions = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_pod_actions_total", Help: "Resizes and replacements of pods, by action and result.",
	}, []string{"action", "result"})
	sizeChanges = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_size_changes_total", Help: "Changes of a container's size in force, by resource and reason.",
	}, []string{"resource", "reason"})
	skips = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_skips_total", Help: "Decisions that left a container's size as it was, by resource and reason.",
	}, []string{"resource", "reason"})
)

func init() {
	metrics.Registry.MustRegister(loopDuration, podActions, sizeChanges, skips)
	for _, action := range actionNames {
		for _, result := range []string{resultDone, resultRefused, resultFailed} {
			podActions.WithLabelValues(action, result)
		}
	}
	sizeChanges.WithLabelValues(string(size.Memory.Name()), string(decide.OOMKilled))
}

func countAction(action *act.Action, result string) {
	podActions.WithLabelValues(actionNames[action.Kind], result).Inc()
}

func countChanges(decision *status.Decision) {
	for _, other := range decision.Others {
		countChanges(other)
	}
	for i := range decision.Plan.Containers {
		for _, r := range size.Resources {
			outcome, counter := &decision.Plan.Containers[i].Resources[r], sizeChanges
			if outcome.From == outcome.To {
				counter = skips
			}
			counter.WithLabelValues(string(r.Name()), string(outcome.Reason.Code)).Inc()
		}
	}
}

func workloadGauge(name, help string, more ...string) *gaugeFamily {
	return newGaugeFamily("trimtab_workload_"+name, help, more...)
}

var (
	podsGauge     = workloadGauge("pods", "Live pods of a workload.", "mode")
	waitingGauge  = workloadGauge("pods_waiting", "Live pods that lack the size that they should have.")
	healthyGauge  = workloadGauge("healthy", "1 unless a lasting problem of the workload needs a person.", "reason")
	alertsGauge   = newGaugeFamily("trimtab_open_alerts", "Alerts whose cause lasts.", "severity", "reason")
	requestGauges = [len(size.Resources)]*gaugeFamily{
		workloadGauge("cpu_request_cores", "CPU that one pod reserves: declared, in_force, target, recommended or relaxed.", "stage"),
		workloadGauge("memory_request_bytes", "Memory that one pod reserves: declared, in_force, target, recommended or relaxed.", "stage"),
	}
	usageGauges = [len(size.Resources)]*gaugeFamily{
		workloadGauge("cpu_usage_cores", "Mean CPU usage of one pod, as of the Sizing's status."),
		workloadGauge("memory_usage_bytes", "Mean memory usage of one pod, as of the Sizing's status."),
	}
	// baseUnits turns millicores into cores.
	baseUnits = [len(size.Resources)]float64{float64(size.Core), 1}
)

// workloadCollector reads the Sizings at each scrape, so that no series outlives its workload.
type workloadCollector struct{ cached client.Reader }

// serve offers the series only while this replica leads: sums over a standby's would count everything twice.
func (c workloadCollector) serve(ctx context.Context) error {
	if err := metrics.Registry.Register(c); err != nil {
		return err
	}
	<-ctx.Done()
	metrics.Registry.Unregister(c)
	return nil
}

func (workloadCollector) Describe(out chan<- *prometheus.Desc) {
	for _, family := range []*gaugeFamily{
		podsGauge, waitingGauge, healthyGauge, alertsGauge, requestGauges[size.CPU], requestGauges[size.Memory], usageGauges[size.CPU], usageGauges[size.Memory],
	} {
		out <- family.desc
	}
}

func (c workloadCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var sizings v1alpha1.SizingList
	if err := c.cached.List(ctx, &sizings, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(podsGauge.desc, err)
		return
	}
	pool := labelPool{}
	for i := range sizings.Items {
		if sizing := &sizings.Items[i]; sizing.Status.DecidedAt != nil && sizing.Status.GoneSince == nil && sizing.Name == sizing.Spec.Workload.SizingName() {
			collectWorkload(sizing, pool, out)
		}
	}
}

func collectWorkload(sizing *v1alpha1.Sizing, pool labelPool, out chan<- prometheus.Metric) {
	workload, stored := sizing.Spec.Workload.String(), &sizing.Status
	gauge := func(family *gaugeFamily, value float64, labels ...string) {
		out <- pool.series(family, value, sizing.Namespace, workload, labels)
	}
	gauge(podsGauge, float64(stored.Pods), string(stored.Mode))
	gauge(waitingGauge, float64(stored.PodsWaiting))
	if meta.IsStatusConditionFalse(stored.Conditions, v1alpha1.ConditionHealthy) {
		gauge(healthyGauge, 0, meta.FindStatusCondition(stored.Conditions, v1alpha1.ConditionHealthy).Reason)
	} else {
		gauge(healthyGauge, 1, string(status.NoAlerts))
	}
	open := map[[2]string]float64{}
	for _, alert := range stored.Alerts {
		open[[2]string{string(alert.Severity), alert.Reason}]++
	}
	for labels, count := range open {
		gauge(alertsGauge, count, labels[:]...)
	}
	requests := &stored.PodRequests
	declared, inForce, recommended := size.FromAmounts(requests.Declared), size.FromAmounts(requests.InForce), size.FromAmounts(requests.Recommended)
	for _, r := range size.Resources {
		gauge(requestGauges[r], float64(declared[r])/baseUnits[r], "declared")
		gauge(requestGauges[r], float64(inForce[r])/baseUnits[r], "in_force")
		gauge(requestGauges[r], float64(size.FromAmounts(requests.Target)[r])/baseUnits[r], "target")
		if relaxed := size.FromAmounts(requests.Relaxed)[r]; relaxed != 0 {
			gauge(requestGauges[r], float64(relaxed)/baseUnits[r], "relaxed")
		}
		if recommended[r] != 0 {
			gauge(requestGauges[r], float64(recommended[r])/baseUnits[r], "recommended")
		}
		if used := size.FromAmounts(requests.Used)[r]; used != 0 {
			gauge(usageGauges[r], float64(used)/baseUnits[r])
		}
	}
}
