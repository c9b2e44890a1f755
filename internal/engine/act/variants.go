package act

import (
	"maps"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/state"
)

// origin is the variant that an action is for, where that is not the default one.
type origin struct {
	s *decide.Snapshot
	w *state.Workload
}

// within takes the workload's snapshot and state, and returns those of the action's variant.
func (a *Action) within(s *decide.Snapshot, w *state.Workload) (*decide.Snapshot, *state.Workload) {
	if a.origin == nil {
		return s, w
	}
	return a.origin.s, a.origin.w
}

// Progress is what the workload's state holds of the action's pod.
func (a *Action) Progress(w *state.Workload) state.Progress {
	_, w = a.within(nil, w)
	return w.Progress(a.Pod.UID)
}

// Join adds the work of another variant, whose snapshot and state are s and w.
func (work *Work) Join(other *Work, s *decide.Snapshot, w *state.Workload) {
	from := &origin{s, w}
	for _, action := range other.Actions {
		action.origin = from
		work.Actions = append(work.Actions, action)
	}
	work.Confirmed, work.Behind = append(work.Confirmed, other.Confirmed...), append(work.Behind, other.Behind...)
	work.Alerts, work.Refusing = append(work.Alerts, other.Alerts...), append(work.Refusing, other.Refusing...)
	work.Resizing, work.Soon = work.Resizing+other.Resizing, work.Soon || other.Soon
	work.Claims.Pods, work.Claims.Stranded = append(work.Claims.Pods, other.Claims.Pods...), work.Claims.Stranded || other.Claims.Stranded
	if work.Claims.Firm == nil {
		work.Claims.Firm = other.Claims.Firm
	} else {
		maps.Copy(work.Claims.Firm, other.Claims.Firm)
	}
	if other.obstacleRank > work.obstacleRank {
		work.Obstacle, work.obstacleRank = other.Obstacle, other.obstacleRank
	}
	if work.Down.IsZero() {
		work.Down = other.Down
	}
}

// Busy reports whether a variant has a pod that is missing, unready or being changed, so that no other can spare one.
func Busy(s *decide.Snapshot, w *state.Workload, now time.Time) bool {
	a := &actor{s: s, w: w, now: now}
	return s.LivePods() < s.Replicas || a.awaitsSuccessor(s.LivePods()) || moment.Within(w.Replacements.At, s.Rules.Timing.Interval, now) ||
		(w.Moves.Code == PodMoved && w.Moves.Holds(now)) ||
		slices.ContainsFunc(s.Pods, func(p decide.Pod) bool {
			return !p.Finished && (!p.Ready || p.Resize.State != decide.StateDone || w.Progress(p.UID).Phase != state.Settled)
		})
}
