package sizing

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/operator/apply"
)

// Resized means that the kubelet has given a pod its new size. The pod's event has the old and new values.
const Resized reason.Code = "Resized"

// routinePerPass ends the pass over a large workload in time for a rescue in it.
const routinePerPass = 20

func (p *pass) announceResizes(view *observe.View, confirmed []act.Confirmation) {
	for _, c := range confirmed {
		if c.Summary != "" {
			p.Events.Event(podOf(view, c.Pod), corev1.EventTypeNormal, string(Resized), c.Summary)
		}
	}
}

func (p *pass) carryOut(ctx context.Context, view *observe.View, decision *status.Decision) error {
	h, work := p.entry.history, &decision.Work
	if work.Soon {
		p.lookAgainIn(soon)
	}
	slices.SortStableFunc(work.Actions, func(a, b act.Action) int { return rank(&a) - rank(&b) })
	var (
		entries  []v1alpha1.JournalEntry
		failures error
	)
	for i := range work.Actions {
		action := &work.Actions[i]
		if i >= routinePerPass && !action.Urgent {
			p.lookAgainIn(atOnce)
			break
		}
		earlier := action.Progress(h.Workload).Resize
		done, err := p.do(ctx, view, action)
		if failures = errors.Join(failures, err); err != nil && !action.Urgent {
			break
		}
		if entry, notable := status.Done(p.key.Workload, action, earlier, p.now); done && notable {
			entries = append(entries, entry)
		}
	}
	if p.refused {
		p.lookAgainIn(p.entry.pauseAfterRefusal(time.Now()))
	}
	if len(work.Actions) > 0 {
		p.Journal.Record(p.sizing, entries...)
		failures = errors.Join(failures, p.remember(ctx, view.Snapshot.Rules, entries))
	}
	return failures
}

// pauseAfterRefusal lets the next pass try another way at once, unless refusals keep coming.
func (t *tracked) pauseAfterRefusal(now time.Time) time.Duration {
	previous := t.refusedAt
	t.refusedAt = now
	if now.Sub(previous) < 2*soon {
		return soon
	}
	return atOnce
}

func rank(action *act.Action) int {
	if action.Urgent {
		return 0
	}
	return 1
}

func podOf(view *observe.View, pod *decide.Pod) *corev1.Pod {
	pods := view.Workload.Pods
	return pods[slices.IndexFunc(pods, func(p *corev1.Pod) bool { return string(p.UID) == pod.UID })]
}

// do carries out one action and notes how it went. A refusal is no error: it is remembered, and shown in the status.
func (p *pass) do(ctx context.Context, view *observe.View, action *act.Action) (done bool, err error) {
	h, now := p.entry.history, time.Now().Round(0)
	generation, err := p.applier.Do(ctx, action, podOf(view, action.Pod), view.Workload.Object, now)
	var refusal *act.Refusal
	switch {
	case err == nil:
		countAction(action, resultDone)
		action.Done(&view.Snapshot, h.Workload, generation, now)
		// Forgetting a raise could double a limit that never moved, and forgetting an eviction could repeat it.
		h.unsaved = h.unsaved || action.Kind != act.ActionResize || action.RaisesLimit(size.Memory)
		if action.Kind == act.ActionMove {
			p.Observer.Capacity().Moved(action.Pod.Host.Name, now)
		}
		if action.Urgent {
			p.budgets.noteRescue(view.Snapshot.Rules, action)
		}
		return true, nil
	case errors.Is(err, apply.ErrPodGone):
		return false, nil
	case errors.As(err, &refusal):
		countAction(action, resultRefused)
		action.Refused(&view.Snapshot, h.Workload, refusal, now)
		p.refused = true
		return false, nil
	default:
		countAction(action, resultFailed)
		return false, err
	}
}
