// Package decide is the one place where sizes are chosen. It has no client, no
// clock and no globals: the operator, replay and scan all call it.
//
// Record adds what a Snapshot shows to the workload's state. Decide reads both
// and returns a Plan, which Commit writes back. Act turns a Plan into steps for each pod.
package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Snapshot is one workload at one moment.
type Snapshot struct {
	Rules *policy.Rules
	// Mode is the mode in effect, which the Sizing or the kind of workload may have changed from the policy's.
	Mode v1alpha1.Mode
	// ModeReason says why Mode is Recommend where the policy asks for more.
	ModeReason reason.Reason
	// Freeze, if set, stops automatic changes but keeps the sizes in force.
	Freeze reason.Reason
	// Replicas is the desired number of pods.
	Replicas int
	Stateful bool
	// Batch pods run to completion: they have no start-up grace, and are never resized or replaced.
	Batch bool
	// Surges is true if a rolling restart starts each new pod before it stops an old one.
	Surges     bool
	Rollout    Rollout
	InPlace    InPlace
	Autoscaler Autoscaler

	Containers  []Container
	Shape       fit.Shape
	Pods        []Pod
	Constraints fit.Constraints
	Quota       Quota
	// Terminating names the pods that are not in Pods, and that a quota still counts.
	Terminating []string
}

// ContainerIndex is -1 for a container that is not sized.
func (s *Snapshot) ContainerIndex(name string) int {
	return slices.IndexFunc(s.Containers, func(c Container) bool { return c.Name == name })
}

// Rollout is the state of an unfinished rollout; the zero value is none.
type Rollout struct {
	State  v1alpha1.RolloutState
	Detail string
}

// InPlace is what the cluster cannot do to running pods. The zero value can do everything.
type InPlace struct {
	Unsupported bool
	// NoLowerMemoryLimit is true for Kubernetes 1.33, which also refuses to add one.
	NoLowerMemoryLimit bool
}

// Container is a regular container or a native sidecar of the workload.
type Container struct {
	Name    string
	Sidecar bool
	// Declared is what the template says.
	Declared size.Size
	// Admitted is Declared with the cluster's defaults: what a pod gets without Trimtab's sizing.
	Admitted size.Size
	Owner    [len(size.Resources)]Owner
	Profile  profile.Profile
	Heap     profile.Heap
	// RestartsOnResize is the container's resizePolicy.
	RestartsOnResize [len(size.Resources)]bool
	// Published is what the Sizing's status says. It stands in for a lost history.
	Published Published
}

// Owner is the owner's say over one resource. The zero value is automatic.
type Owner struct {
	Control v1alpha1.Control
	Values  size.Pair
	// FromTemplate is true for values that the template already gives to pods.
	FromTemplate bool
}

func (o Owner) pinned() bool {
	return o.Control == v1alpha1.ControlFixed || o.Control == v1alpha1.ControlHeld || o.Control == v1alpha1.ControlExcluded
}

func (o Owner) bounded() bool { return o.Control == v1alpha1.ControlBounded }

func (o Owner) automatic() bool { return !o.pinned() && !o.bounded() }

// inSizing reports whether the owner wrote the values in the Sizing, which makes them apply in every mode.
func (o Owner) inSizing() bool { return !o.Values.IsZero() && !o.FromTemplate }

// Published is a container's entry in the Sizing's status.
type Published struct {
	// Acting is false if there is no entry, or it was written in Recommend mode.
	Acting                   bool
	Declared, InForce, Owner size.Size
}

// Pod is a pod of the workload that is not being deleted.
type Pod struct {
	Name, UID string
	CreatedAt time.Time
	// Generation counts the changes of its spec.
	Generation int64
	// ResizedAt is Trimtab's latest resize of it.
	ResizedAt time.Time
	// Unsized is true for a pod that Trimtab has never given a size.
	Unsized bool
	// Outdated pods come from a template with other resources.
	Outdated    bool
	Unscheduled bool
	// NoNodeHas marks the resources that the scheduler finds too little of.
	NoNodeHas [len(size.Resources)]bool
	// WaitedForNode is how long it took to reach its node.
	WaitedForNode time.Duration
	// Finished pods have succeeded, failed or been evicted. They count only for their kills.
	Finished bool
	Ready    bool
	// UnreadyAt is when a running pod that had been ready stopped being so.
	UnreadyAt time.Time
	// EvictedAt is when its node evicted it for lack of memory.
	EvictedAt time.Time
	// CreatingSince is when it began to wait in ContainerCreating, with no image pull or volume set-up to explain it.
	CreatingSince time.Time
	// SampledAt is the time of its containers' readings.
	SampledAt time.Time
	Resize    Resize
	// NotResizable says why this pod can never be resized in place.
	NotResizable string
	// NotReplaceable says why this pod must not be evicted.
	NotReplaceable string
	// CgroupTrap is true if its kubelet may leave the pod's cgroup at the old limit when no container runs during a resize.
	CgroupTrap bool
	// Node is its node's allocatable size; zero if unknown.
	Node  size.Amounts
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
	// Spec is what the pod asks for, and Actual what the kubelet has given.
	Spec, Actual size.Size
	Running      bool
	StartedAt    time.Time
	Restarts     int
	// Ended is its latest run that ended.
	Ended   Run
	Sampled bool
	Usage   size.Usage
}

// Run is a finished run of a container.
type Run struct {
	StartedAt, FinishedAt time.Time
	OOMKilled             bool
}

func (r Run) length() time.Duration { return r.FinishedAt.Sub(r.StartedAt).Abs() }

func (s *Snapshot) acting() bool {
	return s.Mode == v1alpha1.ModeAuto || s.Mode == v1alpha1.ModeOnCreate
}

// resizesRunningPods reports whether automatic changes go to running pods.
func (s *Snapshot) resizesRunningPods() bool {
	return s.Mode == v1alpha1.ModeAuto && s.Freeze.IsZero() && !s.Batch
}

// age is the time since the latest start of any running container. A container whose previous run
// was short does not count, so that a crash loop cannot keep a pod in its grace for ever.
func (p *Pod) age(timing *policy.Timing, at time.Time) time.Duration {
	var start time.Time
	for i := range p.Containers {
		c := &p.Containers[i]
		shortRun := !c.Ended.FinishedAt.IsZero() && c.Ended.length() < timing.ShortRun
		if c.Running && !shortRun && c.StartedAt.After(start) {
			start = c.StartedAt
		}
	}
	if start.IsZero() {
		start = p.CreatedAt
	}
	return at.Sub(start).Abs()
}

// resizedAt is ResizedAt, unless a clock that was ahead wrote it.
func (p *Pod) resizedAt(now time.Time) time.Time {
	if p.ResizedAt.Sub(now) > clockSkew {
		return time.Time{}
	}
	return p.ResizedAt
}

func (p *Pod) inGrace(s *Snapshot, at time.Time) bool {
	return !s.Batch && p.age(&s.Rules.Timing, at) < s.Rules.Timing.StartupGrace
}

// within reports whether t is set and less than span ago. A time ahead of now
// counts for as long, so that a clock set back cannot stretch a hold without end.
func within(t time.Time, span time.Duration, now time.Time) bool {
	return !t.IsZero() && now.Sub(t).Abs() < span
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
