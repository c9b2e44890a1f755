package hpa_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

var now = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// using is a ready pod that requests one CPU.
func using(millicores int64) hpa.Pod {
	return hpa.ReadyPod(now, []hpa.Container{{Name: "app", Size: size.Size{{Request: 1000}}, Usage: size.Amounts{millicores}}})
}

func unready(millicores int64) hpa.Pod {
	pod := using(millicores)
	pod.Started, pod.Ready = now.Add(-time.Minute), corev1.ConditionFalse
	return pod
}

func missing() hpa.Pod {
	pod := using(0)
	pod.Containers[0].Sampled = false
	return pod
}

func repeat(n int32, millicores int64) []hpa.Pod {
	pods := make([]hpa.Pod, n)
	for i := range pods {
		pods[i] = using(millicores)
	}
	return pods
}

func cpuSpec(percent int32, more ...autoscalingv2.MetricSpec) *autoscalingv2.HorizontalPodAutoscalerSpec {
	metrics := append([]autoscalingv2.MetricSpec{hpa.UtilizationMetric(size.CPU, percent)}, more...)
	return &autoscalingv2.HorizontalPodAutoscalerSpec{MaxReplicas: 100, Metrics: metrics}
}

func queue(perPod string) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: "queue"},
		Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse(perPod))},
	}}
}

func input(pods []hpa.Pod) hpa.Input {
	return hpa.Input{Now: now, Replicas: int32(len(pods)), Existing: int32(len(pods)), Pods: pods}
}

func TestDecide(t *testing.T) {
	deleting, sidecar := using(5000), using(900)
	deleting.Deleting = true
	sidecar.Containers = append(sidecar.Containers, hpa.Container{Name: "proxy", Sampled: true})
	tests := map[string]struct {
		pods   []hpa.Pod
		target int32
		want   int32
		says   string
	}{
		"four pods at 90% against 60% give 6":    {repeat(4, 900), 60, 6, "ceil(4 x 90 / 60) = 6."},
		"at 64% they stay 4":                     {repeat(4, 640), 60, 4, "within 10% of the target"},
		"uneven pods are averaged":               {[]hpa.Pod{using(300), using(500), using(700)}, 30, 5, "1500m used of 3000m requested"},
		"an unready pod is idle on the way up":   {[]hpa.Pod{unready(300), using(500), using(700)}, 30, 4, "1 pod that gave no usable reading taken as idle"},
		"unready pods can turn the direction":    {[]hpa.Pod{using(400), unready(500), unready(700)}, 30, 3, "either way"},
		"scaling down":                           {[]hpa.Pod{using(100), using(300), using(500), using(250), using(250)}, 50, 3, "last 5 minutes"},
		"unready pods are left out going down":   {[]hpa.Pod{using(100), using(300), using(500), unready(250), unready(250)}, 50, 2, "leaves out 2 pods"},
		"a missing pod is fully used going down": {[]hpa.Pod{using(100), using(100), using(100), missing()}, 50, 3, "taken as fully used, it is 32%"},
		"a deleting pod is ignored":              {[]hpa.Pod{using(500), using(500), deleting}, 50, 3, "In 2 pods, 1000m used"},
		"a container without a request":          {[]hpa.Pod{using(900), sidecar}, 50, 2, "container proxy has no request"},
		"no pod is ready":                        {[]hpa.Pod{unready(900)}, 50, 1, "1 pod still starting"},
		"a step at most doubles":                 {repeat(3, 2000), 50, 6, "allow 3 of 9 more pods"},
		"the minimum holds":                      {repeat(2, 0), 50, 1, "the minimum of 1"},
		"a stopped workload stays stopped":       {nil, 50, 0, "not autoscaled"},
		"above the maximum it jumps":             {repeat(101, 1000), 50, 100, "outside the bounds"},
		"floating point can add a pod":           {repeat(25, 140), 50, 8, "rounds in floating point"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			decision := hpa.Decide(cpuSpec(test.target), input(test.pods))
			var text []string
			for _, step := range decision.Steps() {
				text = append(text, step.Text)
			}
			if said := strings.Join(text, "\n"); decision.Replicas != test.want || !strings.Contains(said, test.says) {
				t.Errorf("got %d, want %d and %q in:\n%s", decision.Replicas, test.want, test.says, said)
			}
		})
	}
}

func TestSeveralMetrics(t *testing.T) {
	tests := map[string]struct {
		usage    int64
		readings map[int]hpa.Reading
		want     int32
	}{
		"the highest wins":                    {100, map[int]hpa.Reading{1: {Value: 61_000}}, 7},
		"a failed one blocks scaling down":    {100, nil, 4},
		"a failed one lets the rest scale up": {750, nil, 6},
	}
	for name, test := range tests {
		in := input(repeat(4, test.usage))
		in.Readings = test.readings
		if got := hpa.Decide(cpuSpec(50, queue("10")), in).Replicas; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

// counts runs a controller every 15 s on a total demand that is given by the minute, and samples the count each minute.
func counts(spec *autoscalingv2.HorizontalPodAutoscalerSpec, replicas int32, demand ...int64) []int32 {
	controller := hpa.NewController(spec)
	var result []int32
	at := now
	for _, total := range demand {
		for range time.Minute / hpa.SyncPeriod {
			in := input(repeat(replicas, total/int64(replicas)))
			in.Now, at = at, at.Add(hpa.SyncPeriod)
			replicas = controller.Sync(in).Replicas
		}
		result = append(result, replicas)
	}
	return result
}

func TestWindowsAndRates(t *testing.T) {
	perMinute := func(kind autoscalingv2.HPAScalingPolicyType, value int32) autoscalingv2.HPAScalingPolicy {
		return autoscalingv2.HPAScalingPolicy{Type: kind, Value: value, PeriodSeconds: 60}
	}
	both := []autoscalingv2.HPAScalingPolicy{perMinute(autoscalingv2.PodsScalingPolicy, 1), perMinute(autoscalingv2.PercentScalingPolicy, 50)}
	type behavior = autoscalingv2.HorizontalPodAutoscalerBehavior
	type rules = autoscalingv2.HPAScalingRules
	tests := map[string]struct {
		behavior *behavior
		demand   []int64
		want     []int32
	}{
		"a peak holds for five minutes": {nil, []int64{4000, 500, 500, 500, 500, 500}, []int32{8, 8, 8, 8, 8, 1}},
		"the larger policy wins":        {&behavior{ScaleUp: &rules{Policies: both}}, []int64{9000, 9000, 9000}, []int32{6, 9, 14}},
		"or the smaller":                {&behavior{ScaleUp: &rules{Policies: both, SelectPolicy: new(autoscalingv2.MinChangePolicySelect)}}, []int64{9000, 9000}, []int32{5, 6}},
		"a window up ignores a spike":   {&behavior{ScaleUp: &rules{StabilizationWindowSeconds: new(int32(120))}}, []int64{2000, 4000, 2000, 4000, 4000}, []int32{4, 4, 4, 4, 8}},
		"down at a rate":                {&behavior{ScaleDown: &rules{StabilizationWindowSeconds: new(int32), Policies: both[:1]}}, []int64{0, 0, 0, 0}, []int32{3, 2, 1, 1}},
		"down disabled":                 {&behavior{ScaleDown: &rules{StabilizationWindowSeconds: new(int32), SelectPolicy: new(autoscalingv2.DisabledPolicySelect)}}, []int64{0}, []int32{4}},
		"a tolerance of its own":        {&behavior{ScaleUp: &rules{Tolerance: new(resource.MustParse("0.01"))}}, []int64{2100}, []int32{5}},
	}
	for name, test := range tests {
		spec := cpuSpec(50)
		spec.Behavior = test.behavior
		if diff := cmp.Diff(test.want, counts(spec, 4, test.demand...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestReadingsComeBackFromTheStatus(t *testing.T) {
	a := &hpa.Autoscaler{Spec: *cpuSpec(50, queue("10"))}
	a.Status.CurrentReplicas = 3
	a.Status.CurrentMetrics = []autoscalingv2.MetricStatus{{}, {Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricStatus{
		Metric:  autoscalingv2.MetricIdentifier{Name: "queue"},
		Current: autoscalingv2.MetricValueStatus{AverageValue: new(resource.MustParse("16667m"))},
	}}}
	if diff := cmp.Diff(map[int]hpa.Reading{1: {Value: 50_000}}, hpa.Readings(a, nil)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
