package simnode

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// status is what a kubelet would report. It keeps what others wrote, such as the scheduler's condition.
func (p *pod) status(now time.Time) corev1.PodStatus {
	status := *p.object.Status.DeepCopy()
	status.ObservedGeneration = p.object.Generation
	status.Phase = p.phase()
	status.HostIP, status.HostIPs = "127.0.0.1", []corev1.HostIP{{IP: "127.0.0.1"}}
	if status.StartTime == nil {
		status.StartTime = new(stamp(p.admittedAt))
	}
	if p.started() {
		status.PodIP, status.PodIPs = p.address, []corev1.PodIP{{IP: p.address}}
	}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	ready := !p.over()
	for i, c := range p.containers {
		reported := p.containerStatus(c, p.spec(i).Image)
		ready = ready && reported.Ready
		if c.role == regular {
			status.ContainerStatuses = append(status.ContainerStatuses, reported)
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, reported)
		}
	}

	set := func(kind corev1.PodConditionType, holds bool, reasonIfNot string) {
		condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: p.object.Generation}
		if !holds {
			condition.Status, condition.Reason = corev1.ConditionFalse, reasonIfNot
		}
		setCondition(&status, condition, now)
	}
	unready := "ContainersNotReady"
	if status.Phase == corev1.PodSucceeded {
		unready = "PodCompleted"
	}
	set(corev1.PodScheduled, true, "")
	set(corev1.PodReadyToStartContainers, !p.over() && (p.started() || p.has(PullBackOff)), "")
	set(corev1.PodInitialized, p.initialised() || len(p.object.Spec.InitContainers) == 0, "ContainersNotInitialized")
	set(corev1.ContainersReady, ready, unready)
	set(corev1.PodReady, ready, unready)
	setResizeCondition(&status, corev1.PodResizePending, p.pending, now)
	setResizeCondition(&status, corev1.PodResizeInProgress, p.failed, now)
	if p.eviction != "" {
		status.Reason, status.Message = "Evicted", p.eviction
		setCondition(&status, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonTerminationByKubelet, Message: p.eviction,
		}, now)
	}
	return status
}

func (p *pod) phase() corev1.PodPhase {
	switch {
	case !p.over() && p.initialised():
		return corev1.PodRunning
	case !p.over():
		return corev1.PodPending
	case p.eviction != "" || slices.ContainsFunc(p.containers, func(c *container) bool { return c.role != sidecar && !c.succeeded() }):
		return corev1.PodFailed
	default:
		return corev1.PodSucceeded
	}
}

func (p *pod) containerStatus(c *container, image string) corev1.ContainerStatus {
	status := corev1.ContainerStatus{
		Name: c.name, Image: image, RestartCount: max(0, c.runs-1), Started: new(c.running),
		Ready:                c.running && (c.role != regular || !p.has(Unready)),
		LastTerminationState: corev1.ContainerState{Terminated: c.previous},
	}
	if c.role == initStep {
		status.Ready = c.succeeded()
	}
	if c.runs > 0 {
		status.ContainerID = p.containerID(c)
	}
	resources := c.allocated
	switch {
	case c.running:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(c.startedAt)}
		resources = c.actuated
	case c.backingOff:
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off restarting failed container=%s pod=%s", c.name, p.object.Name),
		}
		status.LastTerminationState.Terminated = c.exit
	case c.exit != nil:
		status.State.Terminated = c.exit
	case p.has(PullBackOff) && c == p.containers[0]:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", image)}
	case len(p.object.Spec.InitContainers) > 0:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	default:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	}
	if c.runs > 0 && !p.has(NoResize) {
		status.Resources, status.AllocatedResources = resources.DeepCopy(), c.allocated.Requests.DeepCopy()
	}
	return status
}

func setResizeCondition(status *corev1.PodStatus, kind corev1.PodConditionType, problem *resizeProblem, now time.Time) {
	if problem == nil {
		status.Conditions = slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
		return
	}
	setCondition(status, corev1.PodCondition{
		Type: kind, Status: corev1.ConditionTrue, Reason: problem.reason, Message: problem.message, ObservedGeneration: problem.generation,
	}, now)
}

func setCondition(status *corev1.PodStatus, condition corev1.PodCondition, now time.Time) {
	condition.LastTransitionTime = stamp(now)
	for i, old := range status.Conditions {
		if old.Type == condition.Type {
			if old.Status == condition.Status {
				condition.LastTransitionTime = old.LastTransitionTime
			}
			status.Conditions[i] = condition
			return
		}
	}
	status.Conditions = append(status.Conditions, condition)
}
