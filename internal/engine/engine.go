// Package engine is the whole of Trimtab's sizing, as pure functions: it has no client, no clock and no globals.
// The operator, replay and scan all call Step, so a backtest shows what the operator would really do.
package engine

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// Step looks at one workload at one moment. It records what the snapshot shows, chooses each container's size,
// puts that in force in the state, and works out what to do to each pod. The result words all of that on demand.
//
// The caller carries out the actions, and tells each one how it went with its method Done or Refused.
// It also runs the DryRun of NextToProve, if there is one, and gives the Verdict to a later Step.
func Step(s *decide.Snapshot, w *state.Workload, now time.Time) (d *status.Decision) {
	if len(s.Variants) == 0 && len(w.Variants) == 0 && s.Variant.Name == w.Variant && (s.Verdict == nil || s.Verdict.Variant == w.Variant) {
		d = step(s, w, now)
	} else {
		d = stepVariants(s, w, now)
	}
	d.Opened = decide.OpenEpisodes(w, slices.Concat(d.Alerts(), s.Alerts), now)
	return d
}

// step is Step for the pods of one variant.
func step(s *decide.Snapshot, w *state.Workload, now time.Time) *status.Decision {
	w.FollowClock(now)
	act.Follow(s, w, now)
	decide.RecordVerdict(s, w, now)
	s = decide.Recall(s, w, now)
	learned := decide.Record(s, w, now)

	d := &status.Decision{Now: now, Snapshot: s, State: w, Plan: decide.Decide(s, w, now)}
	d.Durable = d.Plan.Commit(w) || learned
	d.Switched = act.FollowMode(s, w, now)

	d.Work = act.Act(s, w, d.Plan, now)
	d.Work.Settle(w)
	return d
}

// NewPod gives the size of a pod that is being created. The snapshot lists that pod's own containers, and no pods.
// It needs no state, so that the webhook can answer from its cache.
func NewPod(s *decide.Snapshot, now time.Time) []fit.Container { return decide.NewPod(s, now) }

// Coast stands in for a Step that would change no size, and reports whether it could. It is for a backtest of
// one container with no limits and healthy pods, where only the strategy proposes anything and nearly every step
// changes nothing. usage has the latest readings in it. This makes a replay several times faster.
func Coast(s *decide.Snapshot, w *state.Workload, usage *history.Usage, now time.Time) bool {
	rules, decisions := s.Rules, &w.Containers[0].Decisions
	in := strategy.Input{Now: now, Usage: usage, ChangedAt: decisions.ChangedAt, Replicas: s.Replicas}
	if s.Anchor() != "" {
		return false
	}
	var memos [len(size.Resources)]strategy.Memo
	for _, r := range size.Resources {
		in.Resource, in.Request, in.Memo = r, decisions.Resources[r].InForce.Request, decisions.Resources[r].Memo
		in.Min, in.Max = max(rules.Min[r], s.Containers[0].Profile.Min[r]), rules.Max[r]
		next := strategy.Next(&rules.Strategy, &in)
		atMinimum := next.Request < in.Request && in.Request <= in.Min
		if memos[r] = next.Memo; (next.Request != in.Request && !atMinimum) || in.Request < rules.Min[r] {
			return false
		}
	}
	for r, memo := range memos {
		decisions.Resources[r].Memo = memo
	}
	return true
}
