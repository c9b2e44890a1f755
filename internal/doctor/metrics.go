package doctor

import (
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

// firstReading is how long a new pod may go without metrics.
const firstReading = 3 * time.Minute

// diagnoseMetrics says why a target reads <unknown>.
func diagnoseMetrics(p *patient) []Finding {
	var findings []Finding
	for i, m := range hpa.Metrics(&p.Autoscaler.Spec) {
		if m.FromResourceAPI() {
			findings = slices.Concat(findings, p.missingRequests(m), p.missingUsage(m))
		} else {
			findings = append(findings, p.missingValue(m, i)...)
		}
	}
	return findings
}

// counted is the pods that the controller looks at, or the template if there is none.
func (p *patient) counted() []hpa.Pod {
	if len(p.Input.Pods) > 0 || p.pod == nil {
		return p.Input.Pods
	}
	return []hpa.Pod{{Containers: hpa.Containers(p.pod)}}
}

func (p *patient) missingRequests(m hpa.Metric) []Finding {
	r, isResource := m.Resource()
	if !isResource {
		return []Finding{found(Problem, MetricUnknown, "The target on %s reads <unknown>: metrics.k8s.io has only cpu and memory.", m.Name).fix("Use one of those, or a custom metric.")}
	}
	var lacking []string
	covered, pods := false, p.counted()
	for _, pod := range pods {
		for _, c := range pod.Containers {
			covered = covered || m.Covers(c.Name)
			if _, fails := pod.Request(m, r); m.IsUtilization() && fails != "" && m.Covers(c.Name) && !c.HasRequest(r) && !slices.Contains(lacking, c.Name) {
				lacking = append(lacking, c.Name)
			}
		}
	}
	if len(pods) > 0 && !covered {
		return []Finding{found(Problem, MetricUnknown, "The %s target reads <unknown>: the pods have no container named %s.", r, m.Container).fix("Correct the container's name in the metric.")}
	}
	var findings []Finding
	for _, container := range lacking {
		findings = append(findings, found(Problem, hpa.RequestMissing, "The %s target reads <unknown>: container %s has no %[1]s request, and utilisation is usage over requests.", r, container).
			fix("%s", p.requestFix(container, r)))
	}
	return findings
}

func (p *patient) requestFix(container string, r size.Resource) string {
	set := "Set resources.requests." + string(r.Name()) + " on container " + container
	var declared []hpa.Container
	if p.template != nil {
		declared = hpa.Containers(p.template)
	}
	switch i := slices.IndexFunc(declared, func(c hpa.Container) bool { return c.Name == container }); {
	case i < 0 && len(declared) > 0:
		return set + " where it is injected, as it is not in the template; or follow one container with a ContainerResource metric."
	case i >= 0 && declared[i].HasRequest(r):
		return "The template has the request now: finish the rollout, and delete the older pods, failed ones too."
	case len(declared) > 1:
		return set + ", as sidecars count too; or follow one container with a ContainerResource metric."
	default:
		return set + "."
	}
}

func (p *patient) missingUsage(m hpa.Metric) []Finding {
	state := p.apis[resourceMetrics]
	failure := state.failure
	if failure == nil && !apierrors.IsForbidden(p.UsageError) {
		failure = p.UsageError
	}
	switch {
	case !state.registered:
		return []Finding{found(Problem, MetricsServerMissing, "The target on %s reads <unknown>: metrics-server is missing.", m).fix(installMetricsServer)}
	case failure != nil:
		return []Finding{found(Problem, MetricsServerUnhealthy, "The target on %s reads <unknown>: metrics-server is unhealthy: %v.", m, failure).fix(healMetricsServer)}
	case p.UsageError != nil:
		return []Finding{unchecked("the pods' usage", p.UsageError)}
	}
	var overdue, ready, sampled int
	for _, pod := range p.Input.Pods {
		if pod.Ignored() || p.now.Sub(pod.Started) < firstReading {
			continue
		}
		if overdue++; pod.Ready == corev1.ConditionTrue {
			ready++
		}
		if !pod.SampledAt.IsZero() {
			sampled++
		}
	}
	_, failing := hpa.Failure(p.Autoscaler)
	switch {
	case ready > 0 && sampled == 0:
		return []Finding{found(Problem, MetricsServerUnhealthy, "The target on %s reads <unknown>: metrics-server answers, but has no reading for any of its pods.", m).fix(healMetricsServer)}
	case failing && overdue > 0 && ready == 0:
		return []Finding{found(Problem, MetricUnknown, "The target on %s reads <unknown>: none of its pods is ready.", m).
			fix("Find out why with `kubectl -n %s describe pods -l %s`.", p.Autoscaler.Namespace, p.Scale.Status.Selector)}
	}
	return nil
}

func (p *patient) missingValue(m hpa.Metric, index int) []Finding {
	group, adapters := customMetrics, "prometheus-adapter"
	if m.Source == autoscalingv2.ExternalMetricSourceType {
		group, adapters = externalMetrics, "KEDA or prometheus-adapter"
	}
	state := p.apis[group]
	_, read := p.Input.Readings[index]
	switch {
	case !state.registered:
		return []Finding{found(Problem, AdapterMissing, "The %s reads <unknown>: no adapter serves %s.", m, group).fix("Install one, such as %s, or remove the metric.", adapters)}
	case state.failure != nil:
		return []Finding{found(Problem, AdapterUnhealthy, "The %s reads <unknown>: the adapter for %s does not answer: %v.", m, group, state.failure).
			fix("Look at the adapter's pod and log; `kubectl get apiservices` names its Service.")}
	case read || index >= len(p.Autoscaler.Status.CurrentMetrics) || p.Autoscaler.Status.CurrentMetrics[index].Type != "":
		return nil
	default:
		return []Finding{found(Problem, MetricUnknown, "The %s reads <unknown>: the adapter has no value for it%s.", m, p.complaintAbout(m.Name)).
			fix("Check the metric's name and selector against the adapter's rules; `kubectl get --raw /apis/%s` leads to what it serves.", group)}
	}
}

// complaintAbout quotes the controller's latest warning that names a metric.
func (p *patient) complaintAbout(metric string) string {
	var latest *corev1.Event
	for i := range p.events {
		e := &p.events[i]
		if e.InvolvedObject.UID == p.Autoscaler.UID && strings.HasPrefix(e.Reason, "FailedGet") && strings.Contains(e.Message, metric) &&
			(latest == nil || latest.LastTimestamp.Before(&e.LastTimestamp)) {
			latest = e
		}
	}
	if latest == nil {
		return ""
	}
	return " (" + latest.Message + ")"
}

// diagnoseReach finds a target that usage cannot pass, by the tolerance, before the limit stops it.
func diagnoseReach(p *patient) []Finding {
	if p.pod == nil {
		return nil
	}
	pod := &hpa.Pod{Containers: hpa.Containers(p.pod)}
	tolerance := hpa.ToleranceOf(&p.Autoscaler.Spec).Up
	var findings []Finding
	for _, m := range hpa.Metrics(&p.Autoscaler.Spec) {
		r, isResource := m.Resource()
		point, err := hpa.ScalingPoint(m, pod)
		limit, limited := limitOf(pod, m, r)
		if trigger := float64(point) * (1 + tolerance); isResource && err == nil && limited && float64(limit) <= trigger {
			findings = append(findings, found(Problem, TargetUnreachable, "The target of %s on %s is unreachable: pods are added above %s, but the limit is %s.",
				m.TargetText(), m, r.UsageText(trigger), r.Text(limit)).fix("Lower the target, or raise the %s limit well above %s.", r, r.UsageText(trigger)))
		}
	}
	return findings
}

// limitOf adds up the limits that a metric covers, and reports whether every container has one.
func limitOf(pod *hpa.Pod, m hpa.Metric, r size.Resource) (total int64, limited bool) {
	for _, c := range pod.Containers {
		if !m.Covers(c.Name) {
			continue
		}
		if c.Size[r].Limit == 0 {
			return 0, false
		}
		total += c.Size[r].Limit
	}
	return total, total > 0
}
