package hpamodel

import (
	"fmt"
	"math/rand/v2"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

const namespace = "default"

// scenario is one autoscaler with its workload. Nothing in it changes but the workload's count.
type scenario struct {
	name               string
	spec               autoscalingv2.HorizontalPodAutoscalerSpec
	replicas, existing int32
	pods               []*corev1.Pod
	samples            map[string]*metricsv1beta1.PodMetrics
	readings           map[int]hpa.Reading
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func newScenario(seed uint64, now time.Time) *scenario {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	s := &scenario{name: fmt.Sprintf("case-%d", seed), samples: map[string]*metricsv1beta1.PodMetrics{}, readings: map[int]hpa.Reading{}}
	s.existing = 1 + d.Int32N(6)
	s.replicas = max(s.existing+pick[int32](d, 0, 0, 0, 0, 0, 1, -1, 3), 0)
	s.spec = autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: s.name},
		MinReplicas:    new(pick[int32](d, 1, 1, 1, 1, 2)), MaxReplicas: pick[int32](d, 5, 12, 40, 40),
	}
	if !d.oneIn(4) {
		s.spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: d.rules(), ScaleDown: d.rules()}
	}
	load := pick(d, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2.5)
	withProxy, proxyLacksRequests := d.oneIn(2), d.oneIn(8)
	for i := range s.existing {
		s.addPod(d, fmt.Sprintf("%s-%d", s.name, i), now, load, withProxy, proxyLacksRequests)
	}
	for range pick(d, 1, 1, 2, 3) {
		s.addMetric(d, load)
	}
	return s
}

// rules has only periods and windows that outlast the test, so that the machine's speed cannot matter.
func (d dice) rules() *autoscalingv2.HPAScalingRules {
	rules := &autoscalingv2.HPAScalingRules{
		StabilizationWindowSeconds: new(pick[int32](d, 0, 0, 0, 0, 0, 0, 0, 1800)),
		Policies: []autoscalingv2.HPAScalingPolicy{
			{Type: autoscalingv2.PercentScalingPolicy, Value: pick[int32](d, 30, 50, 100, 900, 900), PeriodSeconds: 1800},
			{Type: autoscalingv2.PodsScalingPolicy, Value: pick[int32](d, 1, 4, 20), PeriodSeconds: 900},
		}[:1+d.IntN(2)],
	}
	if d.oneIn(5) {
		rules.SelectPolicy = new(pick(d, autoscalingv2.MinChangePolicySelect, autoscalingv2.MinChangePolicySelect, autoscalingv2.DisabledPolicySelect))
	}
	return rules
}

func (s *scenario) addPod(d dice, name string, now time.Time, load float64, withProxy, proxyLacksRequests bool) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": s.name}}
	sample := &metricsv1beta1.PodMetrics{ObjectMeta: meta, Timestamp: metav1.NewTime(now), Window: metav1.Duration{Duration: 15 * time.Second}}
	container := func(name string, cpu, memory int64) corev1.Container {
		list := func(share float64) corev1.ResourceList {
			return corev1.ResourceList{
				corev1.ResourceCPU:    *resource.NewScaledQuantity(int64(share*float64(cpu)*1e6), resource.Nano),
				corev1.ResourceMemory: size.Memory.Quantity(int64(share * float64(memory))),
			}
		}
		sample.Containers = append(sample.Containers, metricsv1beta1.ContainerMetrics{Name: name, Usage: list(load * (0.6 + 0.8*d.Float64()))})
		return corev1.Container{Name: name, Image: "example.test/app", Resources: corev1.ResourceRequirements{Requests: list(1)}}
	}
	pod := &corev1.Pod{ObjectMeta: meta}
	pod.Spec.Containers = []corev1.Container{container("app", pick[int64](d, 500, 500, 500, 200), 256*size.Mi)}
	if withProxy {
		proxy := container("proxy", 100, 64*size.Mi)
		if proxy.RestartPolicy = new(corev1.ContainerRestartPolicyAlways); proxyLacksRequests {
			proxy.Resources.Requests = nil
		}
		pod.Spec.InitContainers = []corev1.Container{{Name: "setup", Image: "example.test/setup"}, proxy}
	}

	age, ready, changedAfter := time.Hour, corev1.ConditionTrue, 10*time.Second
	pod.Status.Phase, s.samples[name] = corev1.PodRunning, sample
	switch d.IntN(24) {
	case 0, 1: // starting
		age, ready = 30*time.Second, corev1.ConditionFalse
	case 2: // ready since a moment within its sample
		age, changedAfter = 30*time.Second, 25*time.Second
	case 3: // young, and ready before its sample began
		age, changedAfter = 30*time.Second, 5*time.Second
	case 4: // never was ready
		ready = corev1.ConditionFalse
	case 5: // lost its readiness later
		ready, changedAfter = corev1.ConditionFalse, 30*time.Minute
	case 6:
		pod.Status.Phase, ready = corev1.PodPending, corev1.ConditionFalse
	case 7:
		pod.Status.Phase, ready = corev1.PodFailed, corev1.ConditionFalse
	case 8:
		pod.Finalizers, pod.DeletionTimestamp = []string{"example.test/linger"}, new(metav1.NewTime(now))
	case 9, 10, 11:
		delete(s.samples, name)
	}
	pod.Status.StartTime = new(metav1.NewTime(now.Add(-age)))
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.NewTime(now.Add(changedAfter - age))}}
	s.pods = append(s.pods, pod)
}

func (s *scenario) addMetric(d dice, load float64) {
	index := len(s.spec.Metrics)
	id := autoscalingv2.MetricIdentifier{Name: fmt.Sprintf("%s.%d", s.name, index)}
	average := func(q resource.Quantity) autoscalingv2.MetricTarget {
		return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: &q}
	}
	r := pick(d, size.CPU, size.CPU, size.Memory)
	ofResource := hpa.UtilizationMetric(r, pick[int32](d, 30, 50, 70, 80, 150)).Resource.Target
	if d.oneIn(3) {
		ofResource = average(r.Quantity(size.Amounts{350, 200 * size.Mi}[r]))
	}
	ten := resource.MustParse("10")
	value := func() int64 { return int64(15_000 * load * (0.6 + 0.8*d.Float64())) }
	ofWorkload, reading := autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: &ten}, hpa.Reading{Value: value()}
	if d.oneIn(2) {
		ofWorkload, reading.Value = average(ten), reading.Value*int64(s.existing)
	}

	var metric autoscalingv2.MetricSpec
	switch metric.Type = pick[autoscalingv2.MetricSourceType](d, "Resource", "Resource", "Resource", "Resource", "ContainerResource", "Pods", "Object", "External"); metric.Type {
	case autoscalingv2.ResourceMetricSourceType:
		metric.Resource = &autoscalingv2.ResourceMetricSource{Name: r.Name(), Target: ofResource}
	case autoscalingv2.ContainerResourceMetricSourceType:
		metric.ContainerResource = &autoscalingv2.ContainerResourceMetricSource{Name: r.Name(), Container: pick(d, "app", "app", "proxy"), Target: ofResource}
	case autoscalingv2.PodsMetricSourceType:
		metric.Pods = &autoscalingv2.PodsMetricSource{Metric: id, Target: average(ten)}
		reading.ByPod = map[string]int64{}
		for _, pod := range s.pods {
			if !d.oneIn(6) {
				reading.ByPod[pod.Name] = value()
			}
		}
	case autoscalingv2.ObjectMetricSourceType:
		service := autoscalingv2.CrossVersionObjectReference{APIVersion: "v1", Kind: "Service", Name: "front"}
		metric.Object = &autoscalingv2.ObjectMetricSource{DescribedObject: service, Metric: id, Target: ofWorkload}
	case autoscalingv2.ExternalMetricSourceType:
		metric.External = &autoscalingv2.ExternalMetricSource{Metric: id, Target: ofWorkload}
	}
	if s.spec.Metrics = append(s.spec.Metrics, metric); !d.oneIn(7) {
		s.readings[index] = reading
	}
}

// decisions runs the model until the count stops changing.
func (s *scenario) decisions(now time.Time) []hpa.Decision {
	in := hpa.Input{Now: now, Replicas: s.replicas, Existing: s.existing, Readings: s.readings}
	for _, pod := range s.pods {
		in.Pods = append(in.Pods, hpa.FromPod(pod, s.samples[pod.Name]))
	}
	controller := hpa.NewController(&s.spec)
	var decisions []hpa.Decision
	for {
		decision := controller.Sync(in)
		if decisions = append(decisions, decision); decision.Replicas == decision.Current {
			return decisions
		}
		in.Now, in.Replicas = in.Now.Add(syncPeriod), decision.Replicas
	}
}
