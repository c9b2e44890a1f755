// Package webhook sizes new pods and checks Sizings. It answers from the cache, with no API call.
package webhook

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/internal/cluster/observe"
)

// cacheTimeout ends the wait for a cache that is still filling, well before the API server gives up.
const cacheTimeout = time.Second

const (
	resultSized     = "sized"
	resultUnchanged = "unchanged"
	resultFailed    = "failed"
)

var podAdmissions = prometheus.NewCounterVec(prometheus.CounterOpts{
	Name: "trimtab_pod_admissions_total",
	Help: "New pods that the webhook saw, by result. A pod that it failed on is admitted as declared.",
}, []string{"result"})

func init() {
	metrics.Registry.MustRegister(podAdmissions)
	for _, result := range []string{resultSized, resultUnchanged, resultFailed} {
		podAdmissions.WithLabelValues(result)
	}
}

// handlers share what they read the cluster through.
type handlers struct {
	observer *observe.Observer
	refusals *Refusals
}

// Register adds the webhooks to a server, at the paths that the chart names.
func Register(server webhook.Server, observer *observe.Observer, refusals *Refusals) {
	h := handlers{observer, refusals}
	server.Register("/mutate-pods", podHandler(h.mutatePod))
	server.Register("/validate-expectations", &admission.Webhook{Handler: admission.HandlerFunc(h.validateExpectation)})
	server.Register("/validate-sizings", &admission.Webhook{Handler: admission.HandlerFunc(h.validateSizing)})
}
