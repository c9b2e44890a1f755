package decide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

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
func (a *Action) fromActual(s *Snapshot) *Action {
	if a.Pod.Resize.State != StateDeferred {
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

// RaisesMemoryLimit reports whether any container's memory limit goes up.
func (a *Action) RaisesMemoryLimit() bool {
	for i := range a.Sizes {
		if c := &a.Sizes[i]; c.From[size.Memory].LimitBelow(c.To[size.Memory]) {
			return true
		}
	}
	return false
}

func (a *Action) raisesRequest() bool {
	return slices.ContainsFunc(a.Sizes, func(c fit.Container) bool {
		return c.To[size.CPU].Request > c.From[size.CPU].Request || c.To[size.Memory].Request > c.From[size.Memory].Request
	})
}

// witnesses names the runs of the containers whose memory limit changes.
func (a *Action) witnesses(s *Snapshot) string {
	var names []string
	for i := range s.Containers {
		if name, c := s.Containers[i].Name, &a.Pod.Containers[i]; c.Running && changesMemoryLimit(a.Sizes, name) {
			names = append(names, runID(name, c.StartedAt))
		}
	}
	return strings.Join(names, ",")
}

func changesMemoryLimit(sizes []fit.Container, name string) bool {
	return slices.ContainsFunc(sizes, func(c fit.Container) bool {
		return c.Name == name && c.From[size.Memory].Limit != c.To[size.Memory].Limit
	})
}

// NoteDone remembers an action that was carried out. generation is the pod's afterwards.
func (a *Action) NoteDone(s *Snapshot, w *state.Workload, generation int64, now time.Time) {
	switch a.Kind {
	case ActionResize:
		w.EditNote(a.Pod.UID, func(note *state.PodNote) {
			note.Sent = state.Sent{At: now, Generation: generation, Summary: a.fromActual(s).Summary()}
			if a.RaisesMemoryLimit() && !a.Pod.Unscheduled {
				note.Raise = state.Raise{At: now, Witnesses: a.witnesses(s)}
			}
		})
	case ActionWithdraw:
		forRoom := a.Pod.Resize.State == StateDeferred || a.Pod.Resize.State == StateInfeasible
		a.NoteFailed(w, a.Reason, forRoom, now)
		w.EditNote(a.Pod.UID, func(note *state.PodNote) {
			note.Failure.ForLowerLimit, note.Failure.OfWithdrawal = !forRoom && a.RaisesMemoryLimit(), false
			note.Sent, note.Raise = state.Sent{At: now, Generation: generation}, state.Raise{}
		})
	case ActionReplaceStuck:
		w.Replacements.Stuck = append(slices.DeleteFunc(w.Replacements.Stuck, func(t time.Time) bool { return !within(t, time.Hour, now) }), now)
		w.Replacements.Evicted = append(w.Replacements.Evicted, a.Pod.UID)
	case ActionReplace, ActionRollingRestart:
		w.Replacements.Pods = awaitedSuccessors(s, &w.Replacements, now)
		if w.Replacements.At = now; a.Kind == ActionReplace {
			w.Replacements.Evicted = append(w.Replacements.Evicted, a.Pod.UID)
		} else {
			w.Replacements.Restarted = a.Pod.UID
		}
		for i := range s.Pods {
			w.Replacements.Newest = later(w.Replacements.Newest, s.Pods[i].CreatedAt)
			if !s.Pods[i].Finished {
				w.Replacements.Pods++
			}
		}
	}
}

// NoteFailed remembers for a while that an action was refused. forRoom is true if only its increases were at fault.
func (a *Action) NoteFailed(w *state.Workload, why reason.Reason, forRoom bool, now time.Time) {
	failure := state.Failure{At: now, Code: string(why.Code), Message: strings.TrimSuffix(why.Message(), "."), ForRoom: forRoom}
	w.EditNote(a.Pod.UID, func(note *state.PodNote) {
		if a.Kind == ActionResize || a.Kind == ActionWithdraw {
			failure.Message += "."
			failure.OfWithdrawal = a.Kind == ActionWithdraw
			failure.ForHigherLimit = forRoom && a.Kind == ActionResize && !a.raisesRequest()
			note.Failure = failure
		} else {
			note.Refusal = failure
		}
	})
}
