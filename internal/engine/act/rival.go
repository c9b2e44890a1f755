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
	countRounds(s, w, now)
	rounds := func(p *decide.Pod) int { return max(p.Undone, w.Progress(p.UID).Undone.Rounds) }
	var what reason.Reason
	if i := slices.IndexFunc(s.Pods, func(p decide.Pod) bool {
		return p.Undone > 0 && rounds(&p) >= roundsBeforeGivingWay && moment.Within(p.ResizedAt, givingWay, now)
	}); i >= 0 {
		what = reason.New(GaveWay, "%s changed the size of %s back %d times", cmp.Or(s.Pods[i].UndoneBy, s.Maker, "Something else"), s.Pods[i].Name, rounds(&s.Pods[i]))
	} else if w.Replacements.Reverted >= roundsBeforeGivingWay {
		what = reason.New(GaveWay, "%s changed the size of %d new pods in a row back", cmp.Or(s.Maker, "Something else"), w.Replacements.Reverted)
	} else if watchForDeletion(s, w, now); rival.Deleted >= roundsBeforeGivingWay {
		what = reason.New(GaveWay, "%s deleted %d pods in a row just after they got their size", cmp.Or(s.Maker, "Something else"), rival.Deleted)
	} else {
		return
	}
	why := reason.New(GaveWay, "%s, so Trimtab leaves this workload as declared until %s. Set the size where it comes from, or run `trimtab resume` to try again.",
		what, reason.Moment(now.Add(givingWay)))
	w.Replacements.Reverted = 0
	*rival = state.Rival{GaveWay: new(state.Setback).Again(why, givingWay, givingWay, now)}
}

// countReverted is for pods that got their size at creation only. They have no resize of Trimtab's to count as undone, and are replaced instead.
func countReverted(evicted *decide.Pod, last *state.Replacements) {
	last.Reverted++
	if !evicted.ResizedAt.IsZero() || !slices.ContainsFunc(evicted.Containers, func(c decide.PodContainer) bool { return c.Sized && (c.Spec == c.Declared || evicted.Generation > 1) }) {
		last.Reverted = 0
	}
}

// countRounds makes up for the count on the pod, which starts again whenever Trimtab resizes it twice in one round.
func countRounds(s *decide.Snapshot, w *state.Workload, now time.Time) {
	for i := range s.Pods {
		p := &s.Pods[i]
		progress := w.Progress(p.UID)
		undone := progress.Undone
		if !moment.Within(undone.At, s.Rules.Timing.Hold, now) || undone.At.Before(s.ResumedAt) {
			undone = state.Undone{}
		}
		if p.Undone > 0 && !p.ResizedAt.Before(undone.At) && p.Generation > undone.Generation {
			undone = state.Undone{Rounds: undone.Rounds + 1, At: now, Generation: p.Generation}
		}
		if undone != progress.Undone {
			progress.Undone = undone
			w.SetProgress(progress)
		}
	}
}

// watchForDeletion follows one freshly sized pod at a time. Some operators replace any pod that differs from what they
// made, and its successor would be sized and replaced again without end. A round is such a pod that is deleted while
// young, for no cause that can be seen, and then followed by another. A pod that grows old, or a new template, ends the count.
func watchForDeletion(s *decide.Snapshot, w *state.Workload, now time.Time) {
	rival, timing := &w.Rival, &s.Rules.Timing
	young := timing.StartupGrace + 2*timing.Interval // A pod may get its size only after the grace.
	if rival.Revision != s.Revision {
		*rival = state.Rival{}
	}
	watchNewcomer(s, w, now)
	if rival.Watched != "" {
		i := slices.IndexFunc(s.Pods, func(p decide.Pod) bool { return p.UID == rival.Watched })
		switch {
		case !moment.Within(rival.SizedAt, young, now):
			*rival = state.Rival{}
		case i >= 0 && mayBeRivalsNext(s, w, &s.Pods[i], now):
			rival.SizedAt, rival.Replicas = moment.Later(rival.SizedAt, s.Pods[i].LastResize(now)), max(rival.Replicas, s.Replicas)
			return
		default:
			scaledDown := s.Replicas < rival.Replicas && !s.ReplicasUnknown
			rival.Vanished = i < 0 && !scaledDown && !slices.Contains(s.Drained, rival.Watched) && !evictedSince(w, rival.SizedAt) &&
				(s.Rollout.State == "" || rival.InRollout)
			rival.Watched = ""
		}
	}
	if !moment.Within(rival.SizedAt, 3*young, now) {
		*rival = state.Rival{}
	}
	var latest *decide.Pod
	after := rival.SizedAt
	if !rival.Vanished {
		after = time.Time{} // No round has ended, so any young pod will do.
	}
	for i := range s.Pods {
		p := &s.Pods[i]
		if sizedAt := moment.Later(p.CreatedAt, p.LastResize(now)); sizedAt.After(after) && moment.Within(sizedAt, young, now) && mayBeRivalsNext(s, w, p, now) {
			latest, after = p, sizedAt
		}
	}
	if latest == nil {
		return
	}
	if rival.Revision = s.Revision; rival.Vanished {
		rival.Deleted++
	}
	rival.Watched, rival.SizedAt, rival.Replicas, rival.InRollout, rival.Vanished = latest.UID, after, s.Replicas, s.Rollout.State != "", false
}

// watchNewcomer follows one more pod, and puts it in the watched one's place if it goes first.
func watchNewcomer(s *decide.Snapshot, w *state.Workload, now time.Time) {
	rival := &w.Rival
	find := func(uid string) int { return slices.IndexFunc(s.Pods, func(p decide.Pod) bool { return p.UID == uid }) }
	newcomer := rival.Newcomer
	switch rival.Newcomer = ""; {
	case find(rival.Watched) < 0:
	case newcomer != "" && find(newcomer) < 0:
		rival.Watched, rival.SizedAt = newcomer, rival.NewcomerAt
	default:
		for i := range s.Pods {
			p := &s.Pods[i]
			if p.UID != rival.Watched && p.CreatedAt.After(rival.SizedAt) && mayBeRivalsNext(s, w, p, now) && (rival.Newcomer == "" || p.UID == newcomer) {
				rival.Newcomer, rival.NewcomerAt = p.UID, moment.Later(p.CreatedAt, p.LastResize(now))
			}
		}
	}
}

// mayBeRivalsNext is true for a pod that differs from what was declared, and that there is no other cause to delete.
// People delete pods that were killed.
// A rival can keep a rollout from ending, and then takes each new pod sooner than a person would roll out again.
func mayBeRivalsNext(s *decide.Snapshot, w *state.Workload, p *decide.Pod, now time.Time) bool {
	// A resize that stands counts too: a webhook after Trimtab's may have made the pod differ from its record.
	differs := (!p.ResizedAt.IsZero() && w.Progress(p.UID).Resize.At.IsZero()) ||
		slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Sized && c.Spec != c.Declared })
	return differs &&
		!p.Finished && w.Progress(p.UID).Phase != state.Evicted &&
		!slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.KilledLately(now) }) &&
		(s.Rollout.State == "" || moment.Within(p.CreatedAt, s.Rules.Timing.Interval, now))
}

// evictedSince reports whether Trimtab itself may have removed a pod that was there at that time.
func evictedSince(w *state.Workload, since time.Time) bool {
	last := &w.Replacements
	return !last.At.Before(since) || slices.ContainsFunc(last.Stuck, func(at time.Time) bool { return !at.Before(since) })
}
