package doctor

import (
	"errors"
	"strings"
	"testing"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/podcount"
)

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func cpu(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
}

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	parsed := &unstructured.Unstructured{}
	if err := errors.Join(err, parsed.UnmarshalJSON(data)); err != nil {
		t.Fatal(err)
	}
	return parsed
}

// healthy is two pods of 500m that use 300m, under a target of 70% and a maximum of 5.
func healthy() *patient {
	workload := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}
	a := &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "api", UID: "api"}, Spec: hpa.Spec(workload, &v1alpha1.Autoscale{})}
	spec := &corev1.PodSpec{Containers: []corev1.Container{{Name: "app", ReadinessProbe: &corev1.Probe{}, Resources: corev1.ResourceRequirements{Requests: cpu("500m")}}}}
	p := &patient{
		View:         &podcount.View{Autoscaler: a, Scale: &autoscalingv1.Scale{}, Input: hpa.Input{Now: now, Replicas: 2, Existing: 2}},
		surroundings: &surroundings{autoscalers: []hpa.Autoscaler{*a}},
		apis:         map[string]api{resourceMetrics: {registered: true}},
		template:     spec, pod: spec.DeepCopy(), now: now,
	}
	p.run(300)
	return p
}

// run replaces the pods with two like p.pod.
func (p *patient) run(millicores int64) {
	p.Pods, p.Input.Pods = nil, nil
	for range 2 {
		containers := hpa.Containers(p.pod)
		containers[0].Usage[size.CPU] = millicores
		p.Pods, p.Input.Pods = append(p.Pods, corev1.Pod{Spec: *p.pod}), append(p.Input.Pods, hpa.ReadyPod(now, containers))
	}
}

func (p *patient) condition(kind autoscalingv2.HorizontalPodAutoscalerConditionType, status corev1.ConditionStatus, why string) {
	p.Autoscaler.Status.Conditions = append(p.Autoscaler.Status.Conditions, autoscalingv2.HorizontalPodAutoscalerCondition{Type: kind, Status: status, Reason: why, Message: why})
}

func (p *patient) followQueue(adapter api) {
	p.apis[externalMetrics] = adapter
	p.Autoscaler.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: "queue"}, Target: autoscalingv2.MetricTarget{Value: resource.NewQuantity(10, resource.DecimalSI)},
	}}}
}

// rescale adds an event that was repeated every ten minutes.
func (p *patient) rescale(message string, times int32, last time.Duration) {
	p.events = append(p.events, corev1.Event{
		InvolvedObject: corev1.ObjectReference{UID: "api"}, Reason: "SuccessfulRescale", Message: message, Count: times,
		FirstTimestamp: metav1.NewTime(now.Add(-last - time.Duration(times-1)*10*time.Minute)), LastTimestamp: metav1.NewTime(now.Add(-last)),
	})
}

func (p *patient) limit(name corev1.ResourceName, hard, used string) {
	list := func(amount string) corev1.ResourceList { return corev1.ResourceList{name: resource.MustParse(amount)} }
	p.quotas = []corev1.ResourceQuota{{
		ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: corev1.ResourceQuotaSpec{Hard: list(hard)}, Status: corev1.ResourceQuotaStatus{Hard: list(hard), Used: list(used)},
	}}
}

func TestDiagnoses(t *testing.T) {
	const up, down = "New size: 4; reason: cpu resource utilization (percentage of request) above target", "New size: 2; reason: All metrics below target"
	managedBy := func(entry string, replicas string) func(*patient) {
		return func(p *patient) {
			p.workload = object(t, `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: `+replicas+`},
  metadata: {managedFields: [{`+entry+`, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}}`)
		}
	}
	vertical := func(spec string) func(*patient) {
		return func(p *patient) {
			p.vertical = append(p.vertical, *object(t, `{kind: VerticalPodAutoscaler, metadata: {name: tall}, spec: {targetRef: {kind: Deployment, name: api}, `+spec+`}}`))
		}
	}
	for name, c := range map[string]struct {
		change func(*patient)
		// want is empty where doctor must be quiet. says is looked for in the message and the fix.
		want reason.Code
		says string
	}{
		"a healthy autoscaler": {change: func(*patient) {}},
		"a sidecar without a request": {func(p *patient) {
			p.pod.InitContainers = []corev1.Container{{Name: "proxy", RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
			p.template = p.pod
			p.run(300)
		}, hpa.RequestMissing, "container proxy, as sidecars count too"},
		"an injected container without a request": {func(p *patient) {
			p.pod.Containers = append(p.pod.Containers, corev1.Container{Name: "mesh"})
			p.run(300)
		}, hpa.RequestMissing, "container mesh where it is injected"},
		"old pods without the template's request": {func(p *patient) {
			p.pod.Containers[0].Resources.Requests = nil
			p.run(300)
		}, hpa.RequestMissing, "finish the rollout"},
		"an init container needs no request": {change: func(p *patient) {
			p.pod.InitContainers = []corev1.Container{{Name: "migrate"}}
			p.run(300)
		}},
		"no metrics-server":       {func(p *patient) { clear(p.apis) }, MetricsServerMissing, "Install metrics-server"},
		"metrics-server fails":    {func(p *patient) { p.UsageError = errors.New("503") }, MetricsServerUnhealthy, "503"},
		"no reading for old pods": {func(p *patient) { p.Input.Pods = p.Input.Pods[:1]; p.Input.Pods[0].SampledAt = time.Time{} }, MetricsServerUnhealthy, "no reading"},
		"no reading for a new pod": {change: func(p *patient) {
			p.Input.Pods = p.Input.Pods[:1]
			p.Input.Pods[0].SampledAt, p.Input.Pods[0].Started = time.Time{}, now.Add(-time.Minute)
		}},
		"no adapter":        {func(p *patient) { p.followQueue(api{}) }, AdapterMissing, "no adapter serves external.metrics.k8s.io"},
		"the adapter fails": {func(p *patient) { p.followQueue(api{registered: true, failure: errors.New("no endpoints")}) }, AdapterUnhealthy, "no endpoints"},
		"the adapter lacks the metric": {func(p *patient) {
			p.followQueue(api{registered: true})
			p.Autoscaler.Status.CurrentMetrics = make([]autoscalingv2.MetricStatus, 1)
		}, MetricUnknown, "external metric queue"},
		"the adapter has not been asked yet": {change: func(p *patient) { p.followQueue(api{registered: true}) }},
		"pinned at the maximum": {func(p *patient) {
			p.Autoscaler.Spec.MaxReplicas, p.Autoscaler.Status.DesiredReplicas = 2, 2
			p.condition(autoscalingv2.ScalingLimited, corev1.ConditionTrue, "TooManyReplicas")
			p.run(700)
		}, hpa.AtMaximumReplicas, "the load calls for 4"},
		"idle at the minimum":    {change: func(p *patient) { p.condition(autoscalingv2.ScalingLimited, corev1.ConditionTrue, "TooFewReplicas") }},
		"stopped":                {change: func(p *patient) { p.condition(autoscalingv2.ScalingActive, corev1.ConditionFalse, "ScalingDisabled") }},
		"a CPU quota":            {func(p *patient) { p.limit("requests.cpu", "2", "1") }, MaximumOverQuota, "only 4 of its maximum of 5"},
		"a quota that just fits": {change: func(p *patient) { p.limit("requests.cpu", "2500m", "1") }},
		"a quota on pods":        {func(p *patient) { p.limit("pods", "4", "3") }, MaximumOverQuota, "only 3 of its maximum of 5"},
		"flapping":               {func(p *patient) { p.rescale(up, 3, 0); p.rescale(down, 3, 5*time.Minute) }, Flapping, "5 times"},
		"flapping at an uneven pace": {func(p *patient) {
			p.rescale(up, 3, 0)
			p.rescale(down, 2, time.Minute)
			p.events[len(p.events)-1].FirstTimestamp = metav1.NewTime(now.Add(-3 * time.Minute))
		}, Flapping, "4 times"},
		"two bursts of load":      {change: func(p *patient) { p.rescale(up, 2, 5*time.Minute); p.rescale(down, 2, 0) }},
		"flapping that has ended": {change: func(p *patient) { p.rescale(up, 9, time.Hour); p.rescale(down, 9, 65*time.Minute) }},
		"a limit within the tolerance of the target": {func(p *patient) {
			p.Autoscaler.Spec.Metrics[0] = hpa.UtilizationMetric(size.CPU, 95)
			p.pod.Containers[0].Resources.Limits = cpu("500m")
		}, TargetUnreachable, "the limit is 500m"},
		"a target over 100 with room below the limit": {change: func(p *patient) {
			p.Autoscaler.Spec.Metrics[0] = hpa.UtilizationMetric(size.CPU, 150)
			p.pod.Containers[0].Resources.Limits = cpu("1")
		}},
		"Flux writes replicas":           {managedBy("manager: kustomize-controller, operation: Apply", "1"), ReplicasOverwritten, "Flux"},
		"Argo CD writes replicas":        {managedBy("manager: argocd-controller, operation: Update", "3"), ReplicasOverwritten, "Argo CD"},
		"Helm owns only the default":     {change: managedBy("manager: helm, operation: Update", "1")},
		"the autoscaler writes replicas": {change: managedBy("manager: kube-controller-manager, operation: Update, subresource: scale", "3")},
		"two autoscalers": {func(p *patient) {
			p.autoscalers = append(p.autoscalers, hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Name: "keda-hpa-api"}, Spec: p.Autoscaler.Spec})
		}, TwoAutoscalers, "keda-hpa-api"},
		"overlapping selectors":   {func(p *patient) { p.condition(autoscalingv2.ScalingActive, corev1.ConditionFalse, "AmbiguousSelector") }, TwoAutoscalers, "selector"},
		"a VPA on the request":    {vertical("updatePolicy: {updateMode: Recreate}"), TwoAutoscalers, "VerticalPodAutoscaler tall"},
		"a VPA that only advises": {change: vertical(`updatePolicy: {updateMode: "Off"}`)},
		"a VPA on memory alone":   {change: vertical(`resourcePolicy: {containerPolicies: [{containerName: "*", controlledResources: [memory]}]}`)},
		"no readiness probe":      {func(p *patient) { p.template.Containers[0].ReadinessProbe = nil }, NoReadinessProbe, "container app"},
		"a VPA that spares only a sidecar": {
			vertical(`resourcePolicy: {containerPolicies: [{containerName: istio-proxy, mode: "Off"}]}`), TwoAutoscalers, "VerticalPodAutoscaler tall",
		},
		"a VPA that spares the only container": {
			change: vertical(`resourcePolicy: {containerPolicies: [{containerName: "*"}, {containerName: app, mode: "Off"}]}`),
		},
		"a queue worker needs no probe": {change: func(p *patient) {
			p.template.Containers[0].ReadinessProbe = nil
			p.followQueue(api{registered: true})
		}},
		"a failure with no known cause": {func(p *patient) { p.condition(autoscalingv2.AbleToScale, corev1.ConditionFalse, "FailedUpdateScale") }, hpa.AutoscalerFailing, "FailedUpdateScale"},
	} {
		t.Run(name, func(t *testing.T) {
			p := healthy()
			c.change(p)
			expectFinding(t, p.diagnose(), c.want, c.says)
		})
	}
}

// expectFinding wants one finding, or none if the code is empty.
func expectFinding(t *testing.T, findings []Finding, want reason.Code, says string) {
	t.Helper()
	if want == "" && len(findings) == 0 {
		return
	}
	if len(findings) != 1 || findings[0].Reason != want || !strings.Contains(findings[0].Message+findings[0].Fix, says) {
		t.Errorf("want only %q with %q, got %+v", want, says, findings)
	}
}
