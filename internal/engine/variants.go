package engine

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// stepVariants makes one step for each variant, on its own snapshot and state, and joins the results.
func stepVariants(whole *decide.Snapshot, w *state.Workload, now time.Time) *status.Decision {
	snapshots := whole.All()
	states, rearranged := arrange(snapshots, w, now)
	if len(states) > 1 && !variant.ByNode(w.Variant) {
		decide.ShareUsage(snapshots, states, now)
	}
	var d *status.Decision
	for i := range snapshots {
		s := among(snapshots, states, i, now)
		s.Variant.OthersBusy = s.Variant.OthersBusy || (d != nil && len(d.Work.Actions) > 0)
		own := step(s, states[i], now)
		if d == nil {
			d = own
			continue
		}
		own.Switched = reason.Reason{} // The default variant tells of a change of the mode.
		d.Others, d.Durable = append(d.Others, own), d.Durable || own.Durable
		d.Work.Join(&own.Work, own.Snapshot, own.State)
	}
	d.Durable = d.Durable || rearranged
	return d
}

// among returns one variant's snapshot, with what the caller said of the whole workload, and what the other variants leave it.
func among(snapshots []*decide.Snapshot, states []*state.Workload, index int, now time.Time) *decide.Snapshot {
	whole, s := snapshots[0], new(*snapshots[index])
	s.DryRuns, s.Verdict, s.Variants = whole.DryRuns, whole.Verdict, nil
	if !whole.Freeze.IsZero() {
		s.Freeze = whole.Freeze
	}
	if s.Verdict != nil && s.Verdict.Variant != states[index].Variant {
		s.Verdict = nil
	}
	var granted size.Size
	for i, other := range snapshots {
		if i == index {
			continue
		}
		s.Variant.OthersBusy = s.Variant.OthersBusy || act.Busy(other, states[i], now)
		if len(whole.Quota.Caps) > 0 {
			granted = quota.Sum(granted, other.Outstanding(states[i]))
		}
	}
	s.Quota.Caps = whole.Quota.Without(granted)
	return s
}
