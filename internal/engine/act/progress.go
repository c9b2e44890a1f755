package act

import (
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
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
	progress, last := w.Progress(a.Pod.UID), &w.Replacements
	switch a.Kind {
	case ActionResize:
		progress.Phase, progress.Sent = state.Resizing, state.Sent{At: now, Generation: generation, Summary: a.fromActual(s).Summary()}
		if a.RaisesMemoryLimit() && !a.Pod.Unscheduled {
			progress.Raise = state.Raise{Proof: state.Unproven, At: now, Witnesses: a.witnesses(s)}
		}
	case ActionWithdraw:
		progress.Phase, progress.Sent, progress.Raise = state.Withdrawing, state.Sent{At: now, Generation: generation}, state.Raise{}
		progress.Resize = setback(a.Reason, s.Rules.Timing.RetryAfter, now)
		switch {
		case a.Pod.Resize.State == decide.StateDeferred, a.Pod.Resize.State == decide.StateInfeasible:
			progress.Resize.Scope = state.HigherRequests
		case a.RaisesMemoryLimit(): // The withdrawal raises it, so the resize had lowered it.
			progress.Resize.Scope = state.LowerMemoryLimit
		}
	case ActionReplaceStuck:
		progress.Phase = state.Evicted
		last.Stuck = append(slices.DeleteFunc(last.Stuck, func(t time.Time) bool { return !moment.Within(t, time.Hour, now) }), now)
	case ActionReplace:
		progress.Phase = state.Evicted
		awaitSuccessor(s, last, now)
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
	progress, timing := w.Progress(a.Pod.UID), &s.Rules.Timing
	switch a.Kind {
	case ActionResize, ActionWithdraw:
		progress.Resize = setback(refusal.Reason, timing.RetryAfter, now)
		if refusal.Reason.Code == ResizeOverQuota {
			progress.Resize.Wait = min(timing.Interval, timing.RetryAfter) // A quota can gain room at any time.
		}
		switch {
		case refusal.ForRoom && a.Kind == ActionResize && !a.raisesRequest():
			progress.Resize.Scope = state.AnyIncrease
		case refusal.ForRoom:
			progress.Resize.Scope = state.HigherRequests
		}
		if a.Kind == ActionWithdraw {
			progress.Phase = state.Stuck
		}
	default:
		progress.Eviction = setback(refusal.Reason, min(refusalPause, timing.RetryAfter), now)
	}
	w.SetProgress(progress)
}

func setback(why reason.Reason, wait time.Duration, now time.Time) state.Setback {
	return state.Setback{At: now, Wait: wait, Code: why.Code, Message: strings.TrimSuffix(why.Message(), ".") + "."}
}
