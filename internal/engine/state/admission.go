package state

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Admission is what a dry run showed about one container.
type Admission struct {
	// Tried is false until the first dry run, and again when pods are refused in spite of it.
	Tried bool `json:"tried,omitempty"`
	// Expected is what the template was expected to be admitted as. The rest holds only while that stays the same.
	Expected size.Size `json:"expected"`
	// Admitted is what it really was admitted as, if Shown is true, and else the best guess.
	// It holds while the template with its LimitRange's defaults is Basis.
	Admitted size.Size `json:"admitted"`
	Shown    bool      `json:"shown,omitempty"`
	Basis    size.Size `json:"basis,omitzero"`
	// Proven is the size with which the cluster admitted a pod.
	Proven size.Size `json:"proven"`
	// Lean is the size without start-up requests that was tried as well, and LeanRefused the answer.
	Lean        size.Size `json:"lean,omitzero"`
	LeanRefused bool      `json:"leanRefused,omitempty"`
	// Refused holds what the cluster refused of each resource, or nil. Each is replaced, never written to.
	Refused [len(size.Resources)]*Refused `json:"refused,omitzero"`
}

// Refused is a size that admission refused, and the nearest one that it granted.
type Refused struct {
	Setback
	Asked   size.Pair `json:"asked"`
	Granted size.Pair `json:"granted"`
}

// RefusedNow is the refusal of a resource that holds, or nil.
func (a *Admission) RefusedNow(r size.Resource, now time.Time) *Refused {
	if refused := a.Refused[r]; refused != nil && refused.Holds(now) {
		return refused
	}
	return nil
}

// Creation is what stands in the way of sizing a workload's new pods.
type Creation struct {
	// DryRun is a dry run that showed nothing: it failed, or the declared size was refused as well.
	DryRun Setback `json:"dryRun,omitzero"`
	// Dropped is the latest sign that the workload's controller was refused a sized pod. New pods go as declared meanwhile.
	Dropped Setback `json:"dropped,omitzero"`
}
