package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Variant says which of a workload's pods a snapshot holds. The zero value is all of them.
type Variant struct {
	// Name comes from package variant, and Description tells a person which pods those are.
	Name, Description string
	// Returns is true where a variant may lose all its pods and get new ones at any time, as with a size of node or a group's member.
	Returns bool
	// OthersBusy is true while the pods of another variant are missing, unready or being changed.
	OthersBusy bool
}

// All lists the default variant, and then the others.
func (s *Snapshot) All() []*Snapshot { return append([]*Snapshot{s}, s.Variants...) }

// ShareUsage gives the variants one usage history for each container, with the readings of all their pods in it.
// The lists are parallel. What Record adds afterwards is no newer, so the history ignores it.
func ShareUsage(snapshots []*Snapshot, states []*state.Workload, now time.Time) {
	type pool struct {
		holders []*state.Container
		sample  history.Sample
		pods    float64
	}
	pools := map[string]*pool{}
	for n, s := range snapshots {
		for i := range s.Containers {
			past := states[n].Ensure(s.Containers[i].Name)
			if pools[past.Name] == nil {
				pools[past.Name] = &pool{}
			}
			p, own := pools[past.Name], state.Container{Decisions: past.Decisions}
			p.holders = append(p.holders, past)
			recordReadings(s, i, &own, now)
			sample, sampled := own.Usage.Latest()
			if !sampled {
				continue
			}
			pods := float64(s.LivePods())
			if p.pods += pods; sample.Time.After(p.sample.Time) {
				p.sample.Time = sample.Time
			}
			for _, r := range size.Resources {
				p.sample.Peak[r] = max(p.sample.Peak[r], sample.Peak[r])
				p.sample.Mean[r] += (sample.Mean[r] - p.sample.Mean[r]) * pods / p.pods
			}
		}
	}
	for _, p := range pools {
		longest := p.holders[0]
		for _, c := range p.holders {
			if c.Usage.Covered() > longest.Usage.Covered() {
				longest = c
			}
		}
		if p.pods > 0 {
			longest.Usage.Add(p.sample)
		}
		for _, c := range p.holders {
			c.Usage = longest.Usage
		}
	}
}

// Outstanding is the room in a quota that the sizes in force have been granted, and that the pods have yet to take.
func (s *Snapshot) Outstanding(w *state.Workload) size.Size {
	if s.Batch || (!s.Acting() && !s.HasOwnersValues()) {
		return size.Size{}
	}
	inForce := make([]size.Size, len(s.Containers))
	for i := range inForce {
		if past := w.Find(s.Containers[i].Name); past != nil {
			inForce[i] = past.Decisions.InForce()
		}
	}
	return s.Project(inForce, inForce).Growth
}

// Without returns the caps with room set aside for another variant.
func (q Quota) Without(room size.Size) quota.Caps {
	caps := slices.Clone(q.Caps)
	for i := range caps {
		caps[i].Promised += caps[i].Dimension.Of(room)
	}
	return caps
}

// QuotaRefusalsOfAll is QuotaRefusals for each variant in turn, in the room that those before it leave.
func QuotaRefusalsOfAll(whole *Snapshot, now time.Time) (refusals [len(size.Resources)]reason.Reason) {
	var taken size.Size
	for _, each := range whole.All() {
		s := *each
		s.Quota.Caps = each.Quota.Without(taken)
		for r, why := range QuotaRefusals(&s, now) {
			if refusals[r].IsZero() {
				refusals[r] = why
			}
		}
		owned := make([]size.Size, len(s.Containers))
		for i := range owned {
			for r, owner := range s.Containers[i].Owner {
				if owner.InSizing() {
					owned[i][r] = owner.Values.Defaulted()
				}
			}
		}
		taken = quota.Sum(taken, s.Project(owned, owned).Growth)
	}
	return refusals
}
