package engine

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// arrange returns the state of each snapshot, of which the first is the default variant's and lives in w itself.
// It reports whether it changed anything that a restart must not forget.
func arrange(snapshots []*decide.Snapshot, w *state.Workload, now time.Time) (states []*state.Workload, changed bool) {
	main := snapshots[0]
	// Such a state was learned from all the pods together.
	undivided := main.Variant.Name != "" && (w.Variant == "" || variant.ByNode(w.Variant) != variant.ByNode(main.Variant.Name))
	switch {
	case undivided:
		w.Variant, w.Variants = main.Variant.Name, nil
	case main.Variant.Name != "" && main.Variant.Name != w.Variant:
		changeDefault(snapshots, w)
		changed = true
	}
	for _, s := range snapshots {
		own := w
		if s != main {
			own = w.Of(s.Variant.Name)
		}
		if own == nil {
			own, changed = begin(s, w, undivided, now), true
			w.Variants = append(w.Variants, own)
		}
		if !own.IdleSince.IsZero() {
			wake(s, own)
		}
		own.Standing, own.LeftAutoAt = w.Standing, w.LeftAutoAt
		states = append(states, own)
	}
	if len(w.Variants) > 0 {
		followPods(snapshots, states, w)
		shareGivingWay(main, w, now)
		retire(main, states, w, now)
	}
	return states, changed
}

// changeDefault puts the state of the first snapshot's variant into w, and keeps the one that was there.
func changeDefault(snapshots []*decide.Snapshot, w *state.Workload) {
	name := snapshots[0].Variant.Name
	switch known := w.Of(name); {
	case known != nil:
		w.Promote(known)
		if !w.IdleSince.IsZero() && !variant.ByNode(name) {
			keepWhatStays(w, known)
		}
	case variant.ByNode(name):
		unseen := &state.Workload{Variant: name}
		w.Variants = append(w.Variants, unseen)
		w.Promote(unseen)
	default:
		// A new template goes on from the earlier one's state, and the step resets what it declares anew.
		if w.Rescued() || slices.ContainsFunc(snapshots, func(s *decide.Snapshot) bool { return s.Variant.Name == w.Variant }) {
			w.Variants = append(w.Variants, w.Fork(w.Variant))
		}
		w.Variant = name
	}
}

// keepWhatStays takes into a template that returns what was decided meanwhile on the values that the last one shares with it.
func keepWhatStays(w, last *state.Workload) {
	for _, c := range w.Containers {
		newer := last.Find(c.Name)
		if newer == nil {
			continue
		}
		same := func(r size.Resource) bool {
			return c.Decisions.Resources[r].Declared == newer.Decisions.Resources[r].Declared
		}
		switch {
		case same(size.Memory) && newer.Decisions.RescuedLimit >= c.Decisions.RescuedLimit:
			c.Decisions, c.Signs.Kill = newer.Decisions, newer.Signs.Kill
		case same(size.CPU):
			c.Decisions.Resources[size.CPU] = newer.Decisions.Resources[size.CPU]
		}
	}
}

// begin makes the state of a variant that is new. With no size in it, the step starts from that of its pods.
func begin(s *decide.Snapshot, w *state.Workload, undivided bool, now time.Time) *state.Workload {
	if variant.ByNode(s.Variant.Name) {
		if undivided && holdsInForce(s, w) {
			return w.Fork(s.Variant.Name)
		}
		return &state.Workload{Variant: s.Variant.Name}
	}
	own := &state.Workload{Variant: s.Variant.Name}
	for _, shared := range w.Containers {
		if s.ContainerIndex(shared.Name) < 0 {
			continue
		}
		c := own.Ensure(shared.Name)
		c.Signs.Startup, c.Signs.Tracked = shared.Signs.Startup, shared.Signs.Tracked
		// No warm-up will protect this template from what the others have used, so it is held like a changed one.
		if shared.Usage.Covered() >= s.Rules.Strategy.WarmUp {
			for _, r := range size.Resources {
				c.Decisions.Resources[r].DeclaredAt = now
			}
		}
	}
	return own
}

// holdsInForce reports whether a variant has pods on its nodes, and those nodes have room for the sizes in a state.
func holdsInForce(s *decide.Snapshot, w *state.Workload) bool {
	pod := s.Template(func(i int) size.Size {
		if past := w.Find(s.Containers[i].Name); past != nil && past.Decisions.Sized {
			return past.Decisions.InForce()
		}
		return s.Containers[i].Admitted
	})
	for _, r := range size.Resources {
		if pod.Requests(fit.After)[r] > max(s.Constraints.NodeRoom(r), pod.Requests(fit.Before)[r]) {
			return false
		}
	}
	return slices.ContainsFunc(s.Pods, func(p decide.Pod) bool { return !p.Unscheduled })
}

// wake takes up a variant that has pods again. They may have been rescued meanwhile, as the earlier template of a rollout.
func wake(s *decide.Snapshot, w *state.Workload) {
	w.IdleSince = time.Time{}
	for i := range s.Containers {
		past := w.Find(s.Containers[i].Name)
		if past == nil || !s.Containers[i].Owner[size.Memory].Automatic() {
			continue
		}
		inForce := &past.Decisions.Resources[size.Memory].InForce
		for _, p := range s.Pods {
			if has := p.Containers[i].Spec[size.Memory]; !p.Finished && !p.Outdated && inForce.Limit != 0 && has.Limit > inForce.Limit+decide.NudgeRoom {
				*inForce = inForce.AtLeast(has)
			}
		}
	}
}

// followPods moves what is remembered of each pod to the variant that it is in now.
func followPods(snapshots []*decide.Snapshot, states []*state.Workload, w *state.Workload) {
	homes := map[string]*state.Workload{}
	for i, s := range snapshots {
		for j := range s.Pods {
			homes[s.Pods[j].UID] = states[i]
		}
	}
	for _, from := range w.All() {
		from.Pods = slices.DeleteFunc(from.Pods, func(p state.Progress) bool {
			home := homes[p.UID]
			if home != nil && home != from {
				home.SetProgress(p)
			}
			return home != from
		})
		for _, c := range from.Containers {
			for _, seen := range []func(*state.Container) *[]state.Incident{
				func(c *state.Container) *[]state.Incident { return &c.Signs.SeenKills },
				func(c *state.Container) *[]state.Incident { return &c.Signs.SeenEvictions },
			} {
				*seen(c) = slices.DeleteFunc(*seen(c), func(incident state.Incident) bool {
					home := homes[incident.UID]
					if home == nil || home == from {
						return false
					}
					list := seen(home.Ensure(c.Name))
					*list = append(slices.DeleteFunc(*list, func(i state.Incident) bool { return i.UID == incident.UID }), incident)
					return true
				})
			}
		}
	}
}

// shareGivingWay leaves the whole workload as declared once any variant has given way.
func shareGivingWay(s *decide.Snapshot, w *state.Workload, now time.Time) {
	all := w.All()
	if i := slices.IndexFunc(all, func(v *state.Workload) bool {
		return v.Rival.GaveWay.Holds(now) && !s.ResumedAt.After(v.Rival.GaveWay.At)
	}); i >= 0 {
		for _, v := range all {
			v.Rival = all[i].Rival
		}
	}
}

// retire keeps the variants that have no pods for as long as they may be of use, and there is room.
func retire(main *decide.Snapshot, active []*state.Workload, w *state.Workload, now time.Time) {
	var idle []*state.Workload
	for _, v := range w.Variants {
		if slices.Contains(active, v) {
			continue
		}
		mayReturn := main.Variant.Returns || v.Rescued()
		if v.Rest(now); mayReturn && moment.Within(v.IdleSince, main.Rules.Timing.Retention, now) {
			idle = append(idle, v)
		}
	}
	slices.SortStableFunc(idle, func(a, b *state.Workload) int { return b.IdleSince.Compare(a.IdleSince) })
	room := max(variant.Room(len(main.Containers))-len(active), 0)
	w.Variants = slices.Concat(active[1:], idle[:min(len(idle), room)])
}
