package observe

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	containerCreating = "ContainerCreating"
	podInitializing   = "PodInitializing"
)

// OOMKilled is the kubelet's reason for a container that was killed for memory.
const OOMKilled = "OOMKilled"

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func containerStatus(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, list := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return &corev1.ContainerStatus{}
}

func (o *Observer) describePod(ctx context.Context, v *View, pod *corev1.Pod, reading podReading, now time.Time) decide.Pod {
	s, host := &v.Snapshot, o.nodes.Named(pod.Spec.NodeName)
	whole := fit.FromSpec(&pod.Spec)
	for i := range s.Containers {
		if !s.Containers[i].Init {
			continue
		}
		if init, has := whole.Take(s.Containers[i].Name); has {
			whole.Containers = append(whole.Containers, fit.Container{Name: init.Name, Init: true, From: init.Size, To: init.Size})
		}
	}
	allLimited := func(r size.Resource) bool {
		return !slices.ContainsFunc(whole.Containers, func(c fit.Container) bool { return c.From[r].Limit == 0 && !c.Init })
	}
	_, sized := pod.Annotations[v1alpha1.AnnotationDeclared]
	p := decide.Pod{
		Name: pod.Name, UID: string(pod.UID), CreatedAt: pod.CreationTimestamp.Time, Generation: pod.Generation,
		Unsized: !sized, Unscheduled: pod.Spec.NodeName == "", Finished: isFinished(pod), Failed: pod.Status.Phase == corev1.PodFailed,
		Initialized: pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodSucceeded,
		Ready:       condition(pod, corev1.PodReady).Status == corev1.ConditionTrue,
		Node:        host.Allocatable, Shape: whole.Shape, NotReplaceable: v.Workload.notReplaceable(pod),
		CgroupTrap: !host.TrapFixed && allLimited(size.Memory), CPUTrap: !host.TrapFixed && allLimited(size.CPU),
		Containers: make([]decide.PodContainer, len(s.Containers)), NoNodeHas: capacity.Lacking(&pod.Status), Host: o.capacity.Host(pod.UID, now),
	}
	v.Workload.describeController(pod, &p)
	p.OtherRevision = p.NotReplaceable == otherRevision
	if arrived := pod.Status.StartTime; arrived != nil {
		p.WaitedForNode = arrived.Sub(p.CreatedAt)
	}
	if text, ok := pod.Annotations[v1alpha1.AnnotationResizedAt]; ok {
		p.ResizedAt, _ = time.Parse(time.RFC3339Nano, text) // A damaged time counts as none.
	}
	if text := pod.Annotations[v1alpha1.AnnotationRaisedAt]; text != "" {
		p.RaisedAt, _ = time.Parse(time.RFC3339Nano, text)
	}
	if p.ResizedAt.After(s.ResumedAt) {
		p.Undone, p.Untouched = undoneRounds(pod)
		p.UndoneBy = cache.ResizerOf(pod)
	}
	// Readings carry no UID, so one from before the pod is its namesake's.
	if !reading.at.Before(p.CreatedAt) {
		p.SampledAt = reading.at
	} else {
		reading = podReading{}
	}
	for _, c := range whole.Containers {
		i := s.ContainerIndex(c.Name)
		if i < 0 {
			c.Pinned = [len(size.Resources)]bool{true, true}
			c.Restarts = c.Pinned // Its resize policy is not followed, so a size class must not add to it.
			p.Others = append(p.Others, c)
			continue
		}
		status := containerStatus(pod, c.Name)
		p.Containers[i] = describePodContainer(c.From, status, reading, isResizeRefused(pod))
		if s.Batch || c.Init {
			p.Containers[i].Image = fit.Find(&pod.Spec, c.Name).Image
		}
		if arrived, ok := v.declaredOf(pod)[c.Name]; ok {
			own := &p.Containers[i]
			own.Sized, own.Declared = true, size.Effective(arrived)
			own.InferAddedLimits(&s.Containers[i])
		}
		if status.State.Running != nil && status.Resources == nil && !c.Init {
			p.NotResizable = "its node does not support in-place resizes"
		}
	}
	if (pod.Spec.OS != nil && pod.Spec.OS.Name == corev1.Windows) || host.Status.NodeInfo.OperatingSystem == string(corev1.Windows) {
		p.NotResizable = "it runs on Windows"
	}
	if !v.Workload.isCurrent(pod) {
		p.Outdated, p.OtherImage = !v.arrivedAsAdmitted(pod), v.Workload.Template != nil && !SameImages(&v.Workload.Template.Spec, &pod.Spec)
	}
	p.Resize, p.UnreadyAt = resizeOf(pod, &p), unreadyAt(s, pod, &p)
	describeEviction(s, pod, &p)
	if since := creatingSince(pod); !since.IsZero() && now.Sub(since) >= s.Rules.Timing.StuckAfter && s.Mode != v1alpha1.ModeRecommend {
		p.CreatingSince = o.failingSince(ctx, pod, now)
	}
	return p
}

func (w *Workload) describeController(pod *corev1.Pod, p *decide.Pod) {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		if p.Controller = string(owner.UID); owner.Kind == "Job" {
			p.Job, p.Failed = p.Controller, w.runFailed(owner.UID, p.Failed)
		}
	}
}

func (v *View) arrivedAsAdmitted(pod *corev1.Pod) bool {
	s := &v.Snapshot
	return !slices.ContainsFunc(s.Containers, func(c decide.Container) bool {
		own := fit.Find(&pod.Spec, c.Name)
		if own == nil {
			return false
		}
		arrived, ranges := size.Effective(v.declaredOf(pod).of(own)), &s.Constraints.LimitRanges
		return ranges.Admitted(arrived) != ranges.Admitted(c.Declared) && arrived != c.Admitted && (arrived != c.Published.Admitted || c.Declared != c.Published.Declared)
	})
}

func describePodContainer(spec size.Size, status *corev1.ContainerStatus, reading podReading, refused bool) decide.PodContainer {
	c := decide.PodContainer{Present: true, Spec: spec, Actual: actualSize(spec, status, refused), Restarts: int(status.RestartCount)}
	if running := status.State.Running; running != nil {
		c.Running, c.StartedAt = true, running.StartedAt.Time
	}
	for _, ended := range []*corev1.ContainerStateTerminated{status.LastTerminationState.Terminated, status.State.Terminated} {
		if ended != nil && !ended.FinishedAt.IsZero() {
			// Exit code 137 alone is no kill: a failed probe gives it too.
			c.Ended = decide.Run{StartedAt: ended.StartedAt.Time, FinishedAt: ended.FinishedAt.Time, OOMKilled: ended.Reason == OOMKilled}
			c.Ended.CPULimitRefused = ended.Reason == cache.StartError && strings.Contains(ended.Message, "cpu.cfs_quota_us")
			if c.Ended.StartedAt.Unix() <= 0 {
				c.Ended.StartedAt = c.Ended.FinishedAt // It was killed before it could start.
			}
		}
	}
	for _, r := range reading.containers {
		if r.name == status.Name && c.Running && !reading.at.Before(c.StartedAt) {
			c.Sampled, c.Usage = true, r.usage
		}
	}
	return c
}

// rounding is how far a runtime may move a value: systemd rounds CPU up to 10m, and the kernel memory to a page.
var rounding = size.Amounts{10, 64 * size.Ki}

func isResizeRefused(pod *corev1.Pod) bool {
	return condition(pod, corev1.PodResizePending).Status == corev1.ConditionTrue || condition(pod, corev1.PodResizeInProgress).Reason == corev1.PodReasonError
}

// actualSize takes a request that the status leaves out from the spec, unless the kubelet has refused that spec.
func actualSize(spec size.Size, status *corev1.ContainerStatus, refused bool) size.Size {
	if status.Resources == nil {
		return spec
	}
	actual := size.FromRequirements(*status.Resources)
	for _, r := range size.Resources {
		if difference := actual[r].Limit - spec[r].Limit; spec[r].Limit != 0 && difference < rounding[r] && (difference >= 0 || (r == size.Memory && -difference < rounding[r])) {
			actual[r].Limit = spec[r].Limit
		}
		// The least CPU weight stands for 2m, so smaller requests cannot be told apart.
		if (actual[r].Request == 0 && !refused) || (r == size.CPU && max(actual[r].Request, spec[r].Request) <= 2) {
			actual[r].Request = spec[r].Request
		}
	}
	return actual
}

func resizeOf(pod *corev1.Pod, p *decide.Pod) decide.Resize {
	if p.Unscheduled || p.Finished {
		return decide.Resize{}
	}
	pending, inProgress := condition(pod, corev1.PodResizePending), condition(pod, corev1.PodResizeInProgress)
	current := func(generation int64) bool { return generation == 0 || generation >= pod.Generation }
	switch {
	case pending.Reason == corev1.PodReasonInfeasible && current(pending.ObservedGeneration):
		return decide.Resize{State: decide.StateInfeasible, Message: pending.Message}
	case pending.Reason == corev1.PodReasonDeferred && current(pending.ObservedGeneration):
		return decide.Resize{State: decide.StateDeferred, Message: pending.Message}
	case inProgress.Reason == corev1.PodReasonError && current(inProgress.ObservedGeneration):
		return decide.Resize{State: decide.StateError, Message: inProgress.Message}
	case pending.Status == corev1.ConditionTrue, inProgress.Status == corev1.ConditionTrue, !current(pod.Status.ObservedGeneration),
		slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Running && c.Actual != c.Spec }):
		return decide.Resize{State: decide.StateInProgress}
	default:
		return decide.Resize{}
	}
}

// unreadyAt tells a pod that lost its readiness from one that never had it, whose condition dates from its start.
func unreadyAt(s *decide.Snapshot, pod *corev1.Pod, p *decide.Pod) time.Time {
	since := condition(pod, corev1.PodReady).LastTransitionTime.Time
	if p.Ready || p.Finished {
		return time.Time{}
	}
	for i, c := range p.Containers {
		if c.Present && !s.Containers[i].Init && (!c.Running || since.Sub(c.StartedAt) <= time.Second) {
			return time.Time{}
		}
	}
	return since
}

var evictedUsage = regexp.MustCompile(`Container (\S+) was using (\S+), request is \S+, has larger consumption of memory`)

// describeEviction reads from the kubelet's message what each container used when its node ran out of memory.
func describeEviction(s *decide.Snapshot, pod *corev1.Pod, p *decide.Pod) {
	if pod.Status.Reason != "Evicted" {
		return
	}
	for _, match := range evictedUsage.FindAllStringSubmatch(pod.Status.Message, -1) {
		used, err := resource.ParseQuantity(match[2])
		i := s.ContainerIndex(match[1])
		if err != nil || i < 0 {
			continue
		}
		p.Containers[i].Usage[size.Memory] = used.AsApproximateFloat64()
		if p.EvictedAt = condition(pod, corev1.DisruptionTarget).LastTransitionTime.Time; p.EvictedAt.IsZero() {
			p.EvictedAt = condition(pod, corev1.PodReady).LastTransitionTime.Time
		}
	}
}

// creatingSince is when a pod of which nothing has started was given its node.
func creatingSince(pod *corev1.Pod) time.Time {
	if pod.Status.Phase != corev1.PodPending || len(pod.Status.ContainerStatuses) == 0 {
		return time.Time{}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting == nil || (waiting.Reason != containerCreating && waiting.Reason != podInitializing) {
			return time.Time{}
		}
	}
	if scheduled := condition(pod, corev1.PodScheduled).LastTransitionTime; !scheduled.IsZero() {
		return scheduled.Time
	}
	return pod.CreationTimestamp.Time
}
