package act

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	// roundsBeforeGivingWay is how often something may undo a size before Trimtab stops.
	roundsBeforeGivingWay = 3
	// givingWay is how long it then leaves the workload as declared, unless a person resumes it.
	givingWay = 7 * 24 * time.Hour
)

// noticeRival gives way to whatever keeps undoing a size, by resizing the pod or by deleting it.
func noticeRival(s *decide.Snapshot, w *state.Workload, now time.Time) {
	rival := &w.Rival
	if !rival.GaveWay.At.IsZero() && (!rival.GaveWay.Holds(now) || s.ResumedAt.After(rival.GaveWay.At)) {
		*rival = state.Rival{}
	}
	if rival.GaveWay.Holds(now) {
		return
	}
	if s.Batch || (!s.Acting() && !s.HasOwnersValues()) {
		*rival = state.Rival{}
		return
	}
	var what reason.Reason
	if i := slices.IndexFunc(s.Pods, func(p decide.Pod) bool {
		return p.Undone >= roundsBeforeGivingWay && moment.Within(p.ResizedAt, givingWay, now)
	}); i >= 0 {
		what = reason.New(GaveWay, "%s changed the size of %s back %d times", cmp.Or(s.Pods[i].UndoneBy, s.Maker, "Something else"), s.Pods[i].Name, s.Pods[i].Undone)
	} else if watchForDeletion(s, w, now); rival.Deleted >= roundsBeforeGivingWay {
		what = reason.New(GaveWay, "%s deleted %d pods in a row just after they got their size", cmp.Or(s.Maker, "Something else"), rival.Deleted)
	} else {
		return
	}
	why := reason.New(GaveWay, "%s, so Trimtab leaves this workload as declared until %s. Set the size where it comes from, or run `trimtab resume` to try again.",
		what, reason.Moment(now.Add(givingWay)))
	*rival = state.Rival{GaveWay: new(state.Setback).Again(why, givingWay, givingWay, now)}
}

// watchForDeletion follows one freshly sized pod at a time. Some operators replace any pod that differs from what they
// made, and its successor would be sized and replaced again without end. A round is such a pod that is deleted while
// young, for no cause that can be seen, and then followed by another.
func watchForDeletion(s *decide.Snapshot, w *state.Workload, now time.Time) {
	rival := &w.Rival
	young := max(s.Rules.Timing.StartupGrace, 2*s.Rules.Timing.Interval)
	explained := s.Rollout.State != "" || slices.Contains(s.Drained, rival.Watched) || (s.Replicas < rival.Replicas && !s.ReplicasUnknown) ||
		moment.Within(w.Replacements.At, young, now) || len(w.Replacements.Stuck) > 0 && moment.Within(w.Replacements.Stuck[len(w.Replacements.Stuck)-1], young, now) ||
		slices.ContainsFunc(w.Containers, func(c *state.Container) bool { return moment.Within(c.Signs.Kill.At, s.Rules.Timing.Hold, now) })
	if rival.Watched != "" && (explained || !moment.Within(rival.SizedAt, young, now)) {
		*rival = state.Rival{}
	}
	if explained {
		return
	}
	if rival.Watched != "" && slices.ContainsFunc(s.Pods, func(p decide.Pod) bool { return p.UID == rival.Watched }) {
		rival.Replicas = s.Replicas
		return
	}
	for i := range s.Pods {
		p := &s.Pods[i]
		sizedAt := moment.Later(p.CreatedAt, p.LastResize(now))
		if p.Unsized || p.Finished || !moment.Within(sizedAt, young, now) || p.CreatedAt.Before(rival.SizedAt.Truncate(time.Second)) {
			continue
		}
		if rival.Watched != "" {
			rival.Deleted++
		}
		rival.Watched, rival.SizedAt, rival.Replicas = p.UID, sizedAt, s.Replicas
		return
	}
}
