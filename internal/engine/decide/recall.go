package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Recall returns the snapshot with what is remembered filled in: what admission makes of the template,
// an autoscaler or a node that is absent, and a party that Trimtab has given way to. It never changes the snapshot.
func Recall(seen *Snapshot, w *state.Workload, now time.Time) *Snapshot {
	s := seen
	edit := func() {
		if s == seen {
			s = new(*seen)
			s.Containers = slices.Clone(seen.Containers)
		}
	}
	for i := range seen.Containers {
		c, past := &seen.Containers[i], w.Find(seen.Containers[i].Name)
		if past == nil {
			continue
		}
		// A guess from another template's pods may have replaced what a dry run showed of this one.
		known := &past.Admission
		proven := known.Expected == c.Admitted && (known.Basis.IsZero() || known.Basis == s.basis(c))
		if (proven || s.stillShown(known, s.basis(c), c.Admitted)) && known.Admitted != c.Admitted {
			edit()
			s.Containers[i].Admitted, s.Containers[i].expected = known.Admitted, &c.Admitted
		}
		for r, at := range past.Signs.Tracked {
			if s.Autoscaler.Name == "" && moment.Within(at, s.Rules.Timing.Retention, now) && at.After(s.ResumedAt) {
				edit()
				s.Autoscaler.absent = append(s.Autoscaler.absent, tracked{c.Name, size.Resource(r)})
			}
		}
	}
	if largest := largestNode(seen, w, now); largest != seen.Constraints.Node && seen.Constraints.Node != (size.Amounts{}) {
		edit()
		s.Constraints.Node, s.Nodes.largestToday = largest, seen.Constraints.Node
	}
	if len(seen.Pods) == 0 && w.LowPriority {
		edit()
		s.LowPriority = true
	}
	if gaveWay := &w.Rival.GaveWay; gaveWay.Holds(now) {
		edit()
		s.Mode, s.ModeReason, s.LeftAlone = v1alpha1.ModeRecommend, gaveWay.Reason(), true
		for i := range s.Containers {
			s.Containers[i].Owner = [len(size.Resources)]Owner{}
		}
	}
	return s
}
