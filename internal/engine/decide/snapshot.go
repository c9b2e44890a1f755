// Package decide is the one place where sizes are chosen.
//
// Record adds what a Snapshot shows to the workload's state. Decide reads both and returns a Plan,
// which Commit writes back. docs/glossary.md explains the words that are used here.
package decide

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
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
	// LeftAlone is true where Auto mode would change nothing either.
	LeftAlone bool
	// Guaranteed is the Sizing's setting for Guaranteed pods, if it overrides the policy's.
	Guaranteed v1alpha1.GuaranteedMode
	// ResumedAt is when a person last asked for sizing to go on.
	ResumedAt time.Time
	// RestoredAt tells one `trimtab restore` from the next. It is never compared with a clock.
	RestoredAt time.Time
	// Freeze, if set, stops automatic changes but keeps the sizes in force.
	Freeze reason.Reason
	// Replicas is the desired number of pods.
	Replicas int
	// ReplicasUnknown is true where the workload states no number, so that Replicas counts the live pods.
	ReplicasUnknown bool
	// PodsRefused is what the API server told the workload's controller, while the workload lacks the pods that it refused.
	PodsRefused string
	// LowPriority is true for pods whose priority is below zero.
	LowPriority bool
	// Maker names the custom resource whose operator makes the workload or its pods, if there is one.
	Maker    string
	Stateful bool
	// Batch pods run to completion: they have no start-up grace, and are never resized or replaced.
	Batch bool
	// Surges is true if a rolling restart starts each new pod before it stops an old one.
	Surges  bool
	Rollout Rollout
	// Revision changes whenever the template does.
	Revision   string
	InPlace    InPlace
	Autoscaler Autoscaler

	// Variant says which pods the snapshot holds. The default variant's snapshot lists those of the other Variants.
	Variant  Variant
	Variants []*Snapshot

	Containers  []Container
	Shape       fit.Shape
	Pods        []Pod
	Constraints fit.Constraints
	Quota       Quota
	Nodes       Nodes
	// Terminating names the pods that are not in Pods, and that a quota still counts.
	Terminating []string
	// Drained holds the UIDs of the pods that are being deleted by an eviction or a preemption.
	Drained []string

	// DryRuns is true if the caller carries out Plan.DryRun. Without it every size counts as admitted.
	DryRuns bool
	// Verdict is the outcome of the latest dry run, the first time that it is known.
	Verdict *Verdict

	// Problem is a mistake that needs a person, or the cause for which the workload is left alone.
	Problem reason.Reason
	// MetricsError is why the metrics API gave no readings.
	MetricsError error
	// Alerts lists the lasting conditions that the caller found.
	Alerts []Alert
}

// GuaranteedMode is the setting for Guaranteed pods that is in effect.
func (s *Snapshot) GuaranteedMode() v1alpha1.GuaranteedMode {
	return cmp.Or(s.Guaranteed, s.Rules.Guaranteed)
}

// LivePods counts the pods that have not finished.
func (s *Snapshot) LivePods() (live int) {
	for i := range s.Pods {
		if !s.Pods[i].Finished {
			live++
		}
	}
	return live
}

// HasOwnersValues reports whether the Sizing holds a value for any container.
func (s *Snapshot) HasOwnersValues() bool {
	for i := range s.Containers {
		if owner := &s.Containers[i].Owner; owner[size.CPU].InSizing() || owner[size.Memory].InSizing() {
			return true
		}
	}
	return false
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

// Container is a regular container or a native sidecar of the workload, or an init container that was killed or may hold its CPU request up.
type Container struct {
	Name    string
	Sidecar bool
	// Init is true for an init container, and Beside is then how many sidecars start before it.
	Init   bool
	Beside int
	Image  string
	// Declared is what the template says.
	Declared size.Size
	// Admitted is Declared with the cluster's defaults: what a pod gets without Trimtab's sizing.
	Admitted size.Size
	Owner    [len(size.Resources)]Owner
	Range    [len(size.Resources)]Range
	// Events are those that are under way, or start within expect.Notice.
	Events  []expect.Event
	Profile profile.Profile
	Heap    profile.Heap
	Reads   profile.Reads
	// RestartsOnResize is the container's resizePolicy.
	RestartsOnResize [len(size.Resources)]bool
	// Published is what the Sizing's status says. It stands in for a lost history.
	Published Published

	// expected is Admitted as the caller gave it, where Recall has put a dry run's result in its place.
	expected *size.Size
}

// NewContainer describes a container that no owner, LimitRange or size class has a say in, as in a backtest.
func NewContainer(name string, declared size.Size, rules *policy.Rules) Container {
	c := Container{Name: name, Declared: declared, Admitted: declared, Profile: profile.NewCatalog(nil).For("", "", rules.Strategy.Type)}
	for _, r := range size.Resources {
		if !rules.Sizes[r] || rules.Excludes(name) {
			c.Owner[r].Control = v1alpha1.ControlExcluded
		}
	}
	return c
}

// Owner is the owner's say over one resource. The zero value is automatic.
type Owner struct {
	Control v1alpha1.Control
	Values  size.Pair
	// FromTemplate is true for values that the template already gives to pods.
	FromTemplate bool
}

// OwnerOf reads an owner's values. A request below its limit is a range, and anything else is fixed.
func OwnerOf(values size.Pair) Owner {
	switch {
	case values.IsZero():
		return Owner{}
	case values.Request != 0 && values.Request < values.Limit:
		return Owner{Control: v1alpha1.ControlBounded, Values: values}
	default:
		return Owner{Control: v1alpha1.ControlFixed, Values: values}
	}
}

// Pinned reports whether sizing must leave the resource exactly as it is.
func (o Owner) Pinned() bool {
	return o.Control == v1alpha1.ControlFixed || o.Control == v1alpha1.ControlHeld || o.Control == v1alpha1.ControlExcluded
}

func (o Owner) bounded() bool { return o.Control == v1alpha1.ControlBounded }

// Automatic reports whether the owner has left the resource to Trimtab.
func (o Owner) Automatic() bool { return !o.Pinned() && !o.bounded() }

// InSizing reports whether the owner wrote the values in the Sizing, which makes them apply in every mode.
func (o Owner) InSizing() bool { return !o.Values.IsZero() && !o.FromTemplate }

// Published is a container's entry in the Sizing's status.
type Published struct {
	// Decided is false if there is no entry. Acting is false then too, and if it was written in Recommend mode.
	Decided, Acting bool
	// OnlyWithRoom marks the requests at creation that give way to those in force where no node has room.
	OnlyWithRoom                                   [len(size.Resources)]bool
	Declared, Admitted, InForce, AtCreation, Owner size.Size
}

// Acting reports whether the mode changes any pods.
func (s *Snapshot) Acting() bool {
	return s.Mode == v1alpha1.ModeAuto || s.Mode == v1alpha1.ModeOnCreate
}

// ResizesRunningPods reports whether automatic changes go to running pods.
func (s *Snapshot) ResizesRunningPods() bool {
	return s.Mode == v1alpha1.ModeAuto && s.Freeze.IsZero() && !s.Batch
}
