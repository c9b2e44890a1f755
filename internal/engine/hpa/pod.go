package hpa

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// The controller's allowances for a starting pod, at their defaults.
const (
	cpuInitialization = 5 * time.Minute
	initialReadiness  = 30 * time.Second
)

// Pod is a pod as the HPA sees it.
type Pod struct {
	Name     string
	Phase    corev1.PodPhase
	Deleting bool
	// Started is zero until the kubelet has taken the pod.
	Started time.Time
	// Ready is the status of the Ready condition, empty if there is none.
	Ready      corev1.ConditionStatus
	ReadySince time.Time
	// Containers lists the regular containers and the native sidecars.
	Containers []Container
	// PodLevel holds the requests of the pod as a whole, which replace the containers' sum.
	PodLevel size.Amounts
	// SampledAt is the end of the usage sample and Window its length. It is zero without a sample.
	SampledAt time.Time
	Window    time.Duration
}

// Container is one container's size in the live pod's spec, and its usage.
type Container struct {
	Name string
	Size size.Size
	// ZeroRequest marks a request that is written as 0, which the HPA tells from none.
	ZeroRequest [len(size.Resources)]bool
	Usage       size.Amounts
	// Sampled is false if the pod's sample leaves the container out.
	Sampled bool
}

// HasRequest reports whether the container states a request.
func (c *Container) HasRequest(r size.Resource) bool {
	return c.Size[r].Request > 0 || c.ZeroRequest[r]
}

// ReadyPod is a pod that has long been ready, and whose containers were all just sampled.
func ReadyPod(now time.Time, containers []Container) Pod {
	for i := range containers {
		containers[i].Sampled = true
	}
	started := now.Add(-2 * cpuInitialization)
	return Pod{Phase: corev1.PodRunning, Started: started, Ready: corev1.ConditionTrue, ReadySince: started, Containers: containers, SampledAt: now}
}

// Containers reads the containers of a pod's spec that the HPA counts.
func Containers(spec *corev1.PodSpec) []Container {
	containers := make([]Container, 0, len(spec.Containers))
	add := func(c *corev1.Container) {
		container := Container{Name: c.Name, Size: size.FromRequirements(c.Resources)}
		for _, r := range size.Resources {
			request, stated := c.Resources.Requests[r.Name()]
			if container.ZeroRequest[r] = stated && request.IsZero(); !stated {
				container.Size[r] = container.Size[r].Defaulted()
			}
		}
		containers = append(containers, container)
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add(c)
		}
	}
	return containers
}

// FromPod reads a pod and its sample, which may be nil.
func FromPod(pod *corev1.Pod, sample *metricsv1beta1.PodMetrics) Pod {
	p := Pod{Name: pod.Name, Phase: pod.Status.Phase, Deleting: pod.DeletionTimestamp != nil, Containers: Containers(&pod.Spec)}
	if pod.Status.StartTime != nil {
		p.Started = pod.Status.StartTime.Time
	}
	if pod.Spec.Resources != nil {
		p.PodLevel = size.FromList(pod.Spec.Resources.Requests)
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			p.Ready, p.ReadySince = c.Status, c.LastTransitionTime.Time
		}
	}
	if sample == nil {
		return p
	}
	p.SampledAt, p.Window = sample.Timestamp.Time, sample.Window.Duration
	for _, used := range sample.Containers {
		for i := range p.Containers {
			if c := &p.Containers[i]; c.Name == used.Name {
				c.Usage, c.Sampled = size.FromList(used.Usage), true
			}
		}
	}
	return p
}

// Ignored reports whether the HPA leaves the pod out of every average.
func (p *Pod) Ignored() bool { return p.Deleting || p.Phase == corev1.PodFailed }

// startingUp reports whether the pod's CPU usage may still be that of its start.
func (p *Pod) startingUp(now time.Time) bool {
	notReady := p.Ready == corev1.ConditionFalse
	switch {
	case p.Ready == "" || p.Started.IsZero():
		return true
	case now.Sub(p.Started) < cpuInitialization:
		return notReady || p.SampledAt.Add(-p.Window).Before(p.ReadySince)
	default:
		neverWasReady := p.ReadySince.Sub(p.Started) < initialReadiness
		return notReady && neverWasReady
	}
}

// usage adds up the sampled containers that a metric covers.
func (p *Pod) usage(m Metric, r size.Resource) (total int64, sampled bool) {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Sampled && m.Covers(c.Name) {
			total, sampled = total+c.Usage[r], true
		}
	}
	return total, sampled
}

// Request adds up the requests that a metric covers. If a container has none, it is named.
func (p *Pod) Request(m Metric, r size.Resource) (total int64, lacking string) {
	if m.Container == "" && p.PodLevel[r] > 0 {
		return p.PodLevel[r], ""
	}
	for i := range p.Containers {
		c := &p.Containers[i]
		if !m.Covers(c.Name) {
			continue
		}
		if !c.HasRequest(r) {
			return 0, c.Name
		}
		total += c.Size[r].Request
	}
	return total, ""
}
