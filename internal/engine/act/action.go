package act

import (
	"fmt"
	"slices"
	"strings"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Kind is what is done to a pod.
type Kind int

// The kinds of action.
const (
	// ActionResize changes the pod in place.
	ActionResize Kind = iota
	// ActionWithdraw takes back a resize that the kubelet has not made.
	ActionWithdraw
	// ActionReplace evicts the pod, so that its successor starts at the new size.
	ActionReplace
	// ActionReplaceStuck evicts a pod that never started.
	ActionReplaceStuck
	// ActionRollingRestart replaces a lone replica by starting its successor first.
	ActionRollingRestart
	// ActionMove evicts a pod from a hot node, so that its successor starts on another.
	ActionMove
)

// Action is one step for one pod.
type Action struct {
	Kind Kind
	Pod  *decide.Pod
	// Sizes takes each container from its present size to the one it, or its successor, is to have.
	Sizes []fit.Container
	// Urgent actions rescue a pod, and no budget holds them back.
	Urgent bool
	// UndoesRaise is true for the withdrawal of a raise of memory that the kubelet never began.
	UndoesRaise bool
	// Reason is set for all but a resize, whose reasons are in the Plan.
	Reason reason.Reason

	origin *origin
}

// Added is how much more the pod will request. It is negative for a saving.
func (a *Action) Added() size.Amounts {
	var added size.Amounts
	for i := range a.Sizes {
		added = added.Plus(a.Sizes[i].To.Requests().Minus(a.Sizes[i].From.Requests()))
	}
	return added
}

// Summary gives the old and new values of everything that the action changes.
func (a *Action) Summary() string {
	var parts []string
	for i := range a.Sizes {
		c := &a.Sizes[i]
		for _, r := range size.Resources {
			if c.From[r] != c.To[r] {
				parts = append(parts, fmt.Sprintf("%s: %s from %s to %s", c.Name, r, r.PairText(c.From[r]), r.PairText(c.To[r])))
			}
		}
	}
	return strings.Join(parts, "; ")
}

// fromActual is the action as the pod will feel it, which never got a resize that its node deferred.
func (a *Action) fromActual(s *decide.Snapshot) *Action {
	if a.Pod.Resize.State != decide.StateDeferred {
		return a
	}
	sizes := slices.Clone(a.Sizes)
	for i := range sizes {
		if container := s.ContainerIndex(sizes[i].Name); container >= 0 {
			sizes[i].From = a.Pod.Containers[container].Actual
		}
	}
	return &Action{Sizes: sizes}
}

// RaisesLimit reports whether any container's limit of a resource goes up.
func (a *Action) RaisesLimit(r size.Resource) bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool { return c.From[r].LimitBelow(c.To[r]) })
}

func (a *Action) lowersRequest() bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool {
		return c.To[size.CPU].Request < c.From[size.CPU].Request || c.To[size.Memory].Request < c.From[size.Memory].Request
	})
}

func (a *Action) raisesRequest() bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool {
		return c.To[size.CPU].Request > c.From[size.CPU].Request || c.To[size.Memory].Request > c.From[size.Memory].Request
	})
}

func (a *Action) raisesAnything() bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool {
		return c.From[size.CPU].Below(c.To[size.CPU]) || c.From[size.Memory].Below(c.To[size.Memory])
	})
}

func changesLimit(sizes []fit.Container, name string, r size.Resource) bool {
	return slices.ContainsFunc(sizes, func(c fit.Container) bool {
		return c.Name == name && c.From[r].Limit != c.To[r].Limit
	})
}
