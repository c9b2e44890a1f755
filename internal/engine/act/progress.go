package act

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Follow brings each pod's progress up to date with what the cluster shows. It comes before the decision,
// which must know whether a killed container really had its raised limit.
func Follow(s *decide.Snapshot, w *state.Workload, now time.Time) {
	w.Forget(func(uid string) bool {
		return slices.ContainsFunc(s.Pods, func(p decide.Pod) bool { return p.UID == uid })
	}, now)
	proveRaises(s, w, now)
	noticeUnsized(s, w, now)
	noticeRival(s, w, now)
}

// Confirmation is a resize that the kubelet has made.
type Confirmation struct {
	Pod *decide.Pod
	// Summary gives the old and new values. It is empty for a withdrawal.
	Summary string
}

// Settle remembers that the confirmed resizes are over.
func (work *Work) Settle(w *state.Workload) {
	for _, confirmed := range work.Confirmed {
		progress := w.Progress(confirmed.Pod.UID)
		progress.Phase, progress.Sent = state.Settled, state.Sent{}
		w.SetProgress(progress)
	}
}

// Done remembers that the action was carried out. generation is the pod's afterwards.
func (a *Action) Done(s *decide.Snapshot, w *state.Workload, generation int64, now time.Time) {
	s, w = a.within(s, w)
	progress, last := w.Progress(a.Pod.UID), &w.Replacements
	switch a.Kind {
	case ActionResize:
		progress.Phase, progress.Sent = state.Resizing, state.Sent{At: now, Generation: generation, Summary: a.fromActual(s).Summary()}
		if a.Pod.Unscheduled && a.lowersRequest() && !moment.Within(a.Pod.CreatedAt, s.Rules.Timing.StuckAfter, now) {
			w.UnplacedAt = now
		}
		if a.RaisesLimit(size.Memory) {
			last := progress.Raise
			doubt := mayBeTrapped(a.Pod, last) && (!last.SeenAt.IsZero() || last.AfterUnproven)
			progress.Raise = state.Raise{Proof: state.Unproven, At: now, Witnesses: a.witnesses(s, size.Memory), AfterUnproven: doubt, NeededRoom: a.raisesRequest()}
		}
		if a.RaisesLimit(size.CPU) && a.Pod.CPUTrap {
			progress.CPURaise = state.Raise{Proof: state.Unproven, At: now, Witnesses: a.witnesses(s, size.CPU)}
		}
	case ActionWithdraw:
		progress.Phase, progress.Sent = state.Withdrawing, state.Sent{At: now, Generation: generation}
		if a.UndoesRaise {
			progress.Raise = state.Raise{}
		} else if progress.Raise.AfterUnproven && progress.Raise.SeenAt.IsZero() {
			progress.Raise.Witnesses = "" // They ran through no change.
		}
		progress.CPURaise = state.Raise{}
		scope := state.EveryChange
		// A withdrawal is the reverse of the resize that got stuck.
		switch {
		case a.Pod.Resize.State != decide.StateError && a.Pod.Resize.State != decide.StateInProgress && a.lowersRequest():
			scope = state.HigherRequests
		case a.Pod.Resize.State != decide.StateInfeasible && a.RaisesLimit(size.Memory):
			scope = state.LowerMemoryLimit
		}
		pause := s.Rules.Timing.RetryAfter
		if a.Pod.Host.KeepsOut != "" { // It was given no time, so nothing says that the node stays full.
			pause = min(s.Rules.Timing.Interval, pause)
		}
		refuseResize(&progress, a.Reason, scope, pause, now)
	case ActionReplaceStuck:
		progress.Phase = state.Evicted
		last.Stuck = append(slices.DeleteFunc(last.Stuck, func(t time.Time) bool { return !moment.Within(t, time.Hour, now) }), now)
	case ActionReplace:
		progress.Phase = state.Evicted
		countReverted(a.Pod, last)
		awaitSuccessor(s, last, now)
	case ActionMove:
		progress.Phase = state.Evicted
		awaitSuccessor(s, last, now)
		paceMoves(s, &w.Moves, a.Pod, a.Reason, now)
	case ActionRollingRestart:
		last.Restarted = a.Pod.UID
		awaitSuccessor(s, last, now)
	}
	w.SetProgress(progress)
}

// awaitSuccessor remembers the pods that there are, so that a later one can be told as a replacement.
func awaitSuccessor(s *decide.Snapshot, last *state.Replacements, now time.Time) {
	last.Pods, last.At = awaitedSuccessors(s, last, now)+s.LivePods(), now
	for i := range s.Pods {
		last.Newest = moment.Later(last.Newest, s.Pods[i].CreatedAt)
	}
}

// Refusal is the cluster's no to an action. Asking again at once would get the same answer.
type Refusal struct {
	Reason reason.Reason
	// ForRoom is true if only the action's increases were at fault.
	ForRoom bool
}

func (r *Refusal) Error() string { return r.Reason.Message() }

// Refused remembers what the cluster refused, and when to try again.
func (a *Action) Refused(s *decide.Snapshot, w *state.Workload, refusal *Refusal, now time.Time) {
	s, w = a.within(s, w)
	progress, timing := w.Progress(a.Pod.UID), &s.Rules.Timing
	scope, first := state.EveryChange, timing.RetryAfter
	switch {
	case refusal.ForRoom && a.Kind == ActionResize && !a.raisesAnything():
		// A quota counts a size that the kubelet had ruled out again with any new resize, so a decrease can lack room too.
	case refusal.ForRoom && a.Kind == ActionResize && !a.raisesRequest():
		scope = state.AnyIncrease
	case refusal.ForRoom:
		scope = state.HigherRequests
	}
	if refusal.Reason.Code == ResizeOverQuota {
		first = min(timing.Interval, first) // A quota can gain room at any time.
	}
	switch a.Kind {
	case ActionResize:
		refuseResize(&progress, refusal.Reason, scope, first, now)
	case ActionWithdraw:
		progress.Phase = state.Stuck
		refuseResize(&progress, refusal.Reason, scope, min(refusalPause, first), now)
	case ActionMove:
		w.Moves.Setback = w.Moves.Again(refusal.Reason, timing.RetryAfter, longestForRoom*timing.RetryAfter, now)
	default:
		// A pod that needs replacing is down, so this wait does not grow.
		pause := min(refusalPause, timing.RetryAfter)
		progress.Eviction = progress.Eviction.Again(refusal.Reason, pause, pause, now)
	}
	w.SetProgress(progress)
}

// The wait after a refused resize stops doubling at these multiples of its first length. Room comes and goes, but a
// kubelet or a policy that says no will mostly say it again. By default they are 2 hours and 16 hours.
const longestForRoom, longestOtherwise = 8, 64

func refuseResize(progress *state.Progress, why reason.Reason, scope state.Scope, first time.Duration, now time.Time) {
	earlier, longest := progress.Resize, longestOtherwise*first
	if why.Code == ResizeDeferred || why.Code == ResizeOverQuota {
		longest = longestForRoom * first
	}
	// Otherwise two kinds of change would take turns at being refused.
	if earlier.Holds(now) && earlier.Scope != scope && (earlier.Scope != state.HigherRequests || scope != state.AnyIncrease) {
		scope = state.EveryChange
	}
	progress.Resize = earlier.Again(why, first, longest, now)
	progress.Resize.Scope = scope
}
