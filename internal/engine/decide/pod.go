package decide

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// Pod is a pod of the workload that is not being deleted.
type Pod struct {
	Name, UID string
	CreatedAt time.Time
	// Controller is the UID of what made it. The pods of one workload may have several, as blue and green do.
	Controller string
	// Job is the same if that is a Job, whose pods together are one run.
	Job string
	// Generation counts the changes of its spec.
	Generation int64
	// ResizedAt is Trimtab's latest resize of it.
	ResizedAt time.Time
	// RaisedAt is the latest of those that raised a memory limit.
	RaisedAt time.Time
	// OtherImage is true for a pod of an earlier template, with other images.
	OtherImage bool
	// Unsized is true for a pod that Trimtab has never given a size.
	Unsized bool
	// Undone is how many of Trimtab's resizes in a row something else has changed again, and UndoneBy its name, if known.
	Undone   int
	UndoneBy string
	// Untouched marks the resources that it left as Trimtab set them.
	Untouched [len(size.Resources)]bool
	// Outdated pods come from a template with other resources.
	Outdated    bool
	Unscheduled bool
	// NoNodeHas marks the resources that the scheduler finds too little of.
	NoNodeHas [len(size.Resources)]bool
	// WaitedForNode is how long it took to reach its node.
	WaitedForNode time.Duration
	// Finished pods have succeeded, failed or been evicted. They count only for their kills.
	Finished bool
	// Failed is true if it failed and its Job did not succeed after all, or if its Job failed.
	Failed bool
	// Initialized is true once its init containers have succeeded.
	Initialized bool
	Ready       bool
	// UnreadyAt is when a running pod that had been ready stopped being so.
	UnreadyAt time.Time
	// EvictedAt is when its node evicted it for lack of memory.
	EvictedAt time.Time
	// CreatingSince is since when its kubelet has reported that it cannot set the pod up.
	CreatingSince time.Time
	// SampledAt is the time of its containers' readings.
	SampledAt time.Time
	Resize    Resize
	// NotResizable says why this pod can never be resized in place.
	NotResizable string
	// NotReplaceable says why this pod must not be evicted.
	NotReplaceable string
	// OtherRevision is true if that is because its successor would come from another template.
	OtherRevision bool
	// CgroupTrap is true if its kubelet may leave the pod's cgroup at the old limit when no container runs during a resize.
	CgroupTrap bool
	// CPUTrap is the same for the CPU limit.
	CPUTrap bool
	// Node is its node's allocatable size; zero if unknown.
	Node size.Amounts
	// Host is the room and the load on that node.
	Host  capacity.Host
	Shape fit.Shape
	// Containers is parallel to Snapshot.Containers.
	Containers []PodContainer
	// Others are its containers that the workload no longer has.
	Others []fit.Container
}

// ResizeState is how far the kubelet has come with a pod's spec.
type ResizeState int

// The states of a resize.
const (
	StateDone ResizeState = iota
	StateInProgress
	StateDeferred
	StateInfeasible
	StateError
)

// Resize is the kubelet's word on a pod's latest resize.
type Resize struct {
	State   ResizeState
	Message string
}

// PodContainer is one container in one pod.
type PodContainer struct {
	// Present is false if the pod lacks this container.
	Present bool
	// Image is set where it runs to completion.
	Image string
	// Spec is what the pod asks for, and Actual what the kubelet has given.
	Spec, Actual size.Size
	// Declared is what this pod had before Trimtab first sized it. It is set only if Sized.
	Declared size.Size
	// Sized is true if Trimtab has sized this container.
	Sized     bool
	Running   bool
	StartedAt time.Time
	Restarts  int
	// Ended is its latest run that ended.
	Ended   Run
	Sampled bool
	Usage   size.Usage
	// Strain is nil unless the kernel has something to say of it. Read it through Pod.Strain.
	Strain *strain.Reading
}

// InferAddedLimits completes the record of the declared size with the limits that a webhook after Trimtab's adds.
// A limit that the template itself has came with a later edit, and says nothing of this pod.
func (c *PodContainer) InferAddedLimits(template *Container) {
	for _, r := range size.Resources {
		if c.Declared[r].Limit == 0 && template.Declared[r].Limit == 0 {
			c.Declared[r].Limit = min(template.Admitted[r].Limit, c.Spec[r].Limit)
		}
	}
}

// Run is a finished run of a container.
type Run struct {
	StartedAt, FinishedAt time.Time
	OOMKilled             bool
	// CPULimitRefused is true if it never began, because its CPU limit is above that of the pod's cgroup.
	CPULimitRefused bool
}

// Length is how long the run lasted.
func (r Run) Length() time.Duration { return r.FinishedAt.Sub(r.StartedAt).Abs() }

// age is the time since the latest start of any running container. A container whose previous run
// was short does not count, so that a crash loop cannot keep a pod in its grace for ever.
func (p *Pod) age(timing *policy.Timing, at time.Time) time.Duration {
	var start time.Time
	for i := range p.Containers {
		c := &p.Containers[i]
		shortRun := !c.Ended.FinishedAt.IsZero() && c.Ended.Length() < timing.ShortRun
		if c.Running && !shortRun && c.StartedAt.After(start) {
			start = c.StartedAt
		}
	}
	if start.IsZero() {
		start = p.CreatedAt
	}
	return at.Sub(start).Abs()
}

// LastResize is ResizedAt, unless a clock that was ahead wrote it.
func (p *Pod) LastResize(now time.Time) time.Time {
	if p.ResizedAt.Sub(now) > moment.Skew {
		return time.Time{}
	}
	return p.ResizedAt
}

// InGrace reports whether the pod started so recently that its readings show start-up and not routine usage.
func (p *Pod) InGrace(s *Snapshot, at time.Time) bool {
	return !s.Batch && p.age(&s.Rules.Timing, at) < s.Rules.Timing.StartupGrace
}
