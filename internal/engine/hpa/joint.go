package hpa

import (
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// RequestError is a utilisation target that has no request to be a percentage of.
type RequestError struct {
	Resource  size.Resource
	Container string
	// Absent is true if the pods have no container of that name.
	Absent bool
}

func (e *RequestError) Error() string {
	if e.Absent {
		return fmt.Sprintf("a %s target follows container %s, which the pods do not have", e.Resource, e.Container)
	}
	return fmt.Sprintf("container %s has no %s request, and a utilisation target is a percentage of the request", e.Container, e.Resource)
}

// Baseline is the pod that the owner's percentages refer to: each container at the owner's value,
// else at its declared one. Sizing never moves it.
func Baseline(containers []v1alpha1.ContainerStatus) *Pod {
	return fromStatus(containers, func(r size.Resource, s *v1alpha1.ResourceStatus) size.Pair {
		return BaselineOf(r.FromValues(s.Declared), r.FromValues(s.Owner))
	})
}

// BaselineOf is one resource's part of the Baseline.
func BaselineOf(declared, owner size.Pair) size.Pair {
	if !owner.IsZero() {
		return owner.Defaulted()
	}
	return declared.Defaulted()
}

// InForce is a pod at the size in force.
func InForce(containers []v1alpha1.ContainerStatus) *Pod {
	return fromStatus(containers, func(r size.Resource, s *v1alpha1.ResourceStatus) size.Pair {
		if inForce := r.FromValues(s.InForce); !inForce.IsZero() {
			return inForce.Defaulted()
		}
		return r.FromValues(s.Declared).Defaulted()
	})
}

func fromStatus(containers []v1alpha1.ContainerStatus, pick func(size.Resource, *v1alpha1.ResourceStatus) size.Pair) *Pod {
	pod := &Pod{}
	for i := range containers {
		if c := &containers[i]; c.Variant == v1alpha1.DefaultVariant {
			pod.Containers = append(pod.Containers, Container{Name: c.Name, Size: size.Size{pick(size.CPU, &c.CPU), pick(size.Memory, &c.Memory)}})
		}
	}
	return pod
}

// ScalingPoint is the usage that a resource metric holds each pod at, if pods are like the given one.
func ScalingPoint(m Metric, pod *Pod) (int64, error) {
	if !m.IsUtilization() {
		return m.Target, nil
	}
	r, _ := m.Resource()
	request, lacking := pod.Request(m, r)
	switch {
	case lacking != "":
		return 0, &RequestError{Resource: r, Container: lacking}
	case request == 0 && len(pod.Containers) > 0 && m.Container == "":
		return 0, &RequestError{Resource: r, Container: pod.Containers[0].Name}
	case request == 0:
		return 0, &RequestError{Resource: r, Container: m.Container, Absent: true}
	}
	// Memory goes to the nearest Ki, so that it can be read; CPU to the nearest millicore.
	unit := size.Amounts{size.CPU: 1, size.Memory: size.Ki}[r]
	point := min(float64(request)*float64(m.Target)/100, float64(size.Ceiling))
	return max(int64(point/float64(unit)+0.5), 1) * unit, nil
}

// CheckRequests returns the first utilisation target of a spec that pods like the given one cannot report.
func CheckRequests(spec *autoscalingv2.HorizontalPodAutoscalerSpec, pod *Pod) error {
	_, err := Joint(spec, pod)
	return err
}

// Joint returns a copy of a spec in which every utilisation target is the amount that it means for the given pod.
func Joint(spec *autoscalingv2.HorizontalPodAutoscalerSpec, baseline *Pod) (autoscalingv2.HorizontalPodAutoscalerSpec, error) {
	joint := *spec.DeepCopy()
	if len(joint.Metrics) == 0 {
		joint.Metrics = []autoscalingv2.MetricSpec{UtilizationMetric(size.CPU, defaultUtilization)}
	}
	for i, m := range Metrics(&joint) {
		r, isResource := m.Resource()
		if !isResource || !m.IsUtilization() || m.Target <= 0 {
			continue
		}
		point, err := ScalingPoint(m, baseline)
		if err != nil {
			return joint, err
		}
		target := autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: r.Optional(point)}
		if metric := &joint.Metrics[i]; metric.Resource != nil {
			metric.Resource.Target = target
		} else {
			metric.ContainerResource.Target = target
		}
	}
	return joint, nil
}
