package quota

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	podresource "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Resize gives a container's size after a change, from its name and its size before.
type Resize func(container string, before size.Size) size.Size

// Cost is what a new pod counts against a quota: its effective requests and limits, with init
// containers and overhead. A resize, unless nil, is applied first.
func Cost(spec *corev1.PodSpec, resize Resize) size.Size {
	resized := func(containers []corev1.Container) []corev1.Container {
		out := make([]corev1.Container, len(containers))
		for i := range containers {
			c := &containers[i]
			s := size.Effective(c.Resources)
			if resize != nil {
				s = resize(c.Name, s)
			}
			out[i].RestartPolicy = c.RestartPolicy
			s.WriteTo(&out[i].Resources)
		}
		return out
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: resized(spec.Containers), InitContainers: resized(spec.InitContainers),
		Overhead: spec.Overhead, Resources: spec.Resources,
	}}
	return size.FromRequirements(corev1.ResourceRequirements{
		Requests: podresource.PodRequests(pod, podresource.PodResourcesOptions{}),
		Limits:   podresource.PodLimits(pod, podresource.PodResourcesOptions{}),
	})
}

// Held is what an existing pod counts against a quota. Until the kubelet has made a resize, each
// container counts at the larger of its old and its new size. A resize, unless nil, is applied first.
func Held(pod *corev1.Pod, resize Resize) size.Size {
	// The API server does not count a size that the kubelet has refused, but counts the next one asked for.
	refused := resize == nil && podresource.IsPodResizeInfeasible(pod)
	return Cost(&pod.Spec, func(name string, s size.Size) size.Size {
		if resize != nil {
			s = resize(name, s)
		}
		status := containerStatus(pod, name)
		if status == nil || status.Resources == nil {
			return s
		}
		actual := Max(size.FromRequirements(*status.Resources),
			size.FromRequirements(corev1.ResourceRequirements{Requests: status.AllocatedResources}))
		if refused {
			return actual
		}
		return Max(s, actual)
	})
}

func containerStatus(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
			return &statuses[i]
		}
	}
	return nil
}

// Counts reports whether a quota counts a pod: it has not finished, nor outstayed its deletion.
func Counts(pod *corev1.Pod, now time.Time) bool {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return false
	}
	if pod.DeletionTimestamp == nil || pod.DeletionGracePeriodSeconds == nil {
		return true
	}
	return !now.After(pod.DeletionTimestamp.Add(time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second))
}

// Surge is how many pods a rollout adds to a number of replicas. With no maxSurge it is a
// Deployment's default, a quarter.
func Surge(maxSurge *intstr.IntOrString, replicas int) int {
	if maxSurge == nil {
		maxSurge = new(intstr.FromString("25%"))
	}
	surge, err := intstr.GetScaledValueFromIntOrPercent(maxSurge, replicas, true)
	if err != nil {
		return 0
	}
	return max(min(surge, replicas), 0)
}

// DeploymentSurge is how many pods a Deployment's rollout adds to a number of replicas.
func DeploymentSurge(strategy appsv1.DeploymentStrategy, replicas int) int {
	switch {
	case strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return 0
	case strategy.RollingUpdate == nil:
		return Surge(nil, replicas)
	default:
		return Surge(strategy.RollingUpdate.MaxSurge, replicas)
	}
}

// DaemonSetSurge is how many pods a DaemonSet's rollout adds on a number of nodes.
func DaemonSetSurge(strategy appsv1.DaemonSetUpdateStrategy, nodes int) int {
	if strategy.Type == appsv1.OnDeleteDaemonSetStrategyType || strategy.RollingUpdate == nil || strategy.RollingUpdate.MaxSurge == nil {
		return 0
	}
	return Surge(strategy.RollingUpdate.MaxSurge, nodes)
}
