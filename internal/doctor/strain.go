package doctor

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/kubelet"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/strain"
)

const orPrometheus = " Or read from Prometheus with the chart value prometheus.url, or turn reading off with kubelets.read=false."

var strainFixes = map[reason.Code]string{
	strain.KubeletUnverified: "Put the authority of the kubelets' certificates into a ConfigMap as ca.crt, and name it in the chart value kubelets.caConfigMap. " +
		"A kubelet with a self-signed certificate, as under kubeadm and kind, needs serverTLSBootstrap: true." + orPrometheus,
	strain.KubeletRefuses: "Restore the ServiceAccount, role and binding named " + kubelet.ReaderAccount + ". " + reinstall +
		" The kubelets must have webhook authentication and authorization on.",
	strain.KubeletUnreadable:    "Let the operator's pod reach each node's kubelet, usually on port 10250: look at NetworkPolicies and firewalls, and at that node's load." + orPrometheus,
	strain.PrometheusUnreadable: "Check the chart values under prometheus, and the log of Prometheus.",
	strain.ThrottlingNotScraped: "Have Prometheus scrape the kubelets' /metrics/cadvisor at least once a minute and keep the series container_cpu_cfs_*. Check prometheus.labels too.",
}

// checkStrain goes by the operator's word, since only its pod shows whether the kubelets or Prometheus can be reached.
func (e *exam) checkStrain(ctx context.Context, c *Check) {
	var settings v1alpha1.Settings
	if err := e.Client.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); client.IgnoreNotFound(err) != nil {
		c.add(unchecked("whether throttling is read", err))
		return
	}
	condition := meta.FindStatusCondition(settings.Status.Conditions, v1alpha1.ConditionStrainAvailable)
	if condition == nil {
		c.passed("the operator has had no pod to read it for yet")
		return
	}
	code := reason.Code(condition.Reason)
	if fix, missing := strainFixes[code]; missing {
		c.add(found(Warning, code, "%s Without it, sizing goes by usage alone.", condition.Message).fix("%s", fix))
	}
	c.passed("%s", condition.Message)
}
