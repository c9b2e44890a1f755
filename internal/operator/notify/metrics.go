package notify

import (
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const (
	resultSuccess = "success"
	resultFailure = "failure"
)

var (
	deliveries = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_alert_deliveries_total",
		Help: "Attempts to send a batch of alerts, by receiver and result.",
	}, []string{"receiver", "result"})
	pendingAlerts = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "trimtab_alerts_pending",
		Help: "Alerts that a receiver has yet to get.",
	}, []string{"receiver"})
	lostAlerts = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_alerts_lost_total",
		Help: "Alerts that a receiver, or one of its mail recipients, will never get.",
	}, []string{"receiver"})
)

func init() { metrics.Registry.MustRegister(deliveries, pendingAlerts, lostAlerts) }

func startMetrics(receiver string) {
	deliveries.WithLabelValues(receiver, resultSuccess)
	deliveries.WithLabelValues(receiver, resultFailure)
	pendingAlerts.WithLabelValues(receiver)
	lostAlerts.WithLabelValues(receiver)
}

func dropMetrics(receiver string) {
	deliveries.DeletePartialMatch(prometheus.Labels{"receiver": receiver})
	pendingAlerts.DeleteLabelValues(receiver)
	lostAlerts.DeleteLabelValues(receiver)
}
