// Package hpa is a pure model of Kubernetes' HorizontalPodAutoscaler: the count
// that it chooses, why, and how a Sizing's settings become one.
package hpa

import (
	"fmt"
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/engine/size"
)

// defaultUtilization is the CPU target of an HPA that lists no metric.
const defaultUtilization = 80

// Metric is one of an HPA's metrics, whatever its source.
type Metric struct {
	Source autoscalingv2.MetricSourceType
	Name   string
	// Container confines a resource metric to one container.
	Container string
	Type      autoscalingv2.MetricTargetType
	// Target is in percent for a utilisation, in the resource's unit for CPU and memory, and else in thousandths.
	Target int64
}

// Metrics reads the metrics of a spec, in order.
func Metrics(spec *autoscalingv2.HorizontalPodAutoscalerSpec) []Metric {
	if len(spec.Metrics) == 0 {
		return []Metric{readMetric(UtilizationMetric(size.CPU, defaultUtilization))}
	}
	metrics := make([]Metric, len(spec.Metrics))
	for i := range spec.Metrics {
		metrics[i] = readMetric(spec.Metrics[i])
	}
	return metrics
}

// UtilizationMetric is the metric that holds a pod's resource at a percentage of its request.
func UtilizationMetric(r size.Resource, percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{
		Type: autoscalingv2.ResourceMetricSourceType,
		Resource: &autoscalingv2.ResourceMetricSource{
			Name:   r.Name(),
			Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
		},
	}
}

func readMetric(spec autoscalingv2.MetricSpec) Metric {
	m := Metric{Source: spec.Type}
	var target autoscalingv2.MetricTarget
	switch {
	case spec.Resource != nil:
		m.Name, target = string(spec.Resource.Name), spec.Resource.Target
	case spec.ContainerResource != nil:
		m.Name, m.Container, target = string(spec.ContainerResource.Name), spec.ContainerResource.Container, spec.ContainerResource.Target
	case spec.Pods != nil:
		m.Name, target = spec.Pods.Metric.Name, spec.Pods.Target
	case spec.Object != nil:
		m.Name, target = spec.Object.Metric.Name, spec.Object.Target
	case spec.External != nil:
		m.Name, target = spec.External.Metric.Name, spec.External.Target
	}
	// But for an Object metric, the controller goes by the field that is set and not by the stated type.
	switch {
	case target.AverageValue != nil && (spec.Object == nil || target.Type != autoscalingv2.ValueMetricType):
		m.Type, m.Target = autoscalingv2.AverageValueMetricType, m.Amount(target.AverageValue)
	case m.FromResourceAPI():
		m.Type, m.Target = autoscalingv2.UtilizationMetricType, int64(ptr.Deref(target.AverageUtilization, 0))
	default:
		m.Type, m.Target = autoscalingv2.ValueMetricType, m.Amount(target.Value)
	}
	return m
}

// FromResourceAPI reports whether the metric is served by metrics.k8s.io, and not by an adapter.
func (m Metric) FromResourceAPI() bool {
	return m.Source == autoscalingv2.ResourceMetricSourceType || m.Source == autoscalingv2.ContainerResourceMetricSourceType
}

// Resource is the resource that the metric follows, if it is CPU or memory.
func (m Metric) Resource() (size.Resource, bool) {
	if !m.FromResourceAPI() {
		return size.CPU, false
	}
	if m.Name == string(corev1.ResourceMemory) {
		return size.Memory, true
	}
	return size.CPU, m.Name == string(corev1.ResourceCPU)
}

// IsUtilization reports whether the target is a percentage of requests.
func (m Metric) IsUtilization() bool { return m.Type == autoscalingv2.UtilizationMetricType }

// Covers reports whether a resource metric counts the container.
func (m Metric) Covers(container string) bool { return m.Container == "" || m.Container == container }

// Amount converts a quantity to the metric's unit.
func (m Metric) Amount(q *resource.Quantity) int64 {
	if r, ok := m.Resource(); ok {
		return r.Amount(q)
	}
	// Thousandths are what CPU is counted in, and this way they cannot overflow.
	return size.CPU.Amount(q)
}

// Text prints an amount in the metric's unit.
func (m Metric) Text(amount int64) string {
	if r, ok := m.Resource(); ok {
		return r.Text(amount).String()
	}
	return fmt.Sprintf("%.15g", float64(amount)/1000)
}

// TargetText prints the target: 70%, 350m a pod, 100.
func (m Metric) TargetText() string { return m.levelText(m.Target) }

func (m Metric) levelText(level int64) string {
	switch m.Type {
	case autoscalingv2.UtilizationMetricType:
		return fmt.Sprintf("%d%%", level)
	case autoscalingv2.AverageValueMetricType:
		return m.Text(level) + " a pod"
	default:
		return m.Text(level)
	}
}

// String names the metric in a sentence.
func (m Metric) String() string {
	name := m.Name
	if r, ok := m.Resource(); ok {
		name = r.String()
	}
	switch {
	case m.Container != "":
		return name + " of container " + m.Container
	case m.FromResourceAPI():
		return name
	case m.Source == autoscalingv2.ExternalMetricSourceType:
		return "external metric " + name
	default:
		return "custom metric " + name
	}
}

// ceilCount rounds up to a replica count, without overflow.
func ceilCount(replicas float64) int32 {
	if !(replicas > 0) {
		return 0
	}
	return int32(min(math.Ceil(replicas), math.MaxInt32))
}
