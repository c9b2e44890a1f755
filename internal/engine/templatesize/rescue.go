package templatesize

import (
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// sharers lists the variants that the present template makes: a DaemonSet's on every size of node, or else the default one.
func (w *Workload) sharers() ([]*decide.Snapshot, []*state.Workload) {
	if variant.ByNode(w.State.Variant) {
		return w.Snapshot.All(), w.State.All()
	}
	return []*decide.Snapshot{w.Snapshot}, []*state.Workload{w.State}
}

// given is the size that Trimtab has given a container beyond its declared limit, or zero. Without a limit it is the request that
// a kill or an eviction called for. The history, the Sizing and the pods are all asked, since any of them may have been deleted.
func (w *Workload) given(c *decide.Container, r size.Resource) (given size.Pair) {
	admitted := c.Admitted[r]
	take := func(held size.Pair) {
		if admitted.LimitBelow(held) && held.Limit != 0 {
			given = atLeast(given, held)
		}
	}
	snapshots, states := w.sharers()
	for _, own := range states {
		if past := own.Find(c.Name); past != nil && past.Decisions.Resources[r].Declared == c.Declared[r] {
			track := &past.Decisions.Resources[r]
			if take(track.InForce); admitted.Limit == 0 && track.Urgent.Request > admitted.Request {
				given.Request = max(given.Request, track.Urgent.Request)
			}
		}
	}
	for _, s := range snapshots {
		if i := s.ContainerIndex(c.Name); i >= 0 && s.Containers[i].Published.Declared[r] == c.Declared[r] {
			take(s.Containers[i].Published.InForce[r])
			take(s.Containers[i].Published.AtCreation[r])
		}
	}
	// Only memory: a pod keeps what was added until it is replaced, and without it may be killed.
	for _, s := range snapshots {
		i := s.ContainerIndex(c.Name)
		for p := 0; i >= 0 && r == size.Memory && p < len(s.Pods); p++ {
			// A nudge adds a few Mi to a pod's limit, and is no need.
			if has := &s.Pods[p].Containers[i]; has.Sized && !s.Pods[p].Outdated && has.Spec[r].Limit > max(given.Limit, admitted.Limit)+decide.NudgeRoom {
				take(has.Spec[r])
			}
		}
	}
	return given
}

// worstKill is the last week's kill at the highest limit, or zero.
func (w *Workload) worstKill(name string) (kill state.Kill) {
	take := func(other state.Kill) {
		if moment.Within(other.At, history.Span, w.Now) && (kill.At.IsZero() || kill.Memory.Below(other.Memory)) {
			kill = other
		}
	}
	snapshots, states := w.sharers()
	for _, own := range states {
		if past := own.Find(name); past != nil {
			take(past.Signs.Kill)
		}
	}
	for _, s := range snapshots {
		i := s.ContainerIndex(name)
		for p := 0; i >= 0 && p < len(s.Pods); p++ {
			// A pod that was resized may have been killed at another limit than it has now.
			if c := &s.Pods[p].Containers[i]; c.Ended.OOMKilled && !c.Sized {
				take(state.Kill{At: c.Ended.FinishedAt, Pod: s.Pods[p].Name, Memory: c.Actual[size.Memory]})
			}
		}
	}
	return kill
}

// answer is the memory that Auto would have given after a kill, under every brake, or zero.
func (w *Workload) answer(container int, kill state.Kill) size.Pair {
	s, past := w.asDeclared(w.Snapshot, nil)
	past.Ensure(s.Containers[container].Name).Signs.Kill = kill
	if outcome := &decide.Promise(s, past, kill.At).Containers[container].Resources[size.Memory]; outcome.Cause == decide.CauseRescue {
		return outcome.To
	}
	return size.Pair{}
}

// withRescue raises a declared size to one that Trimtab has given. It adds no limit, and leaves a request that an autoscaler tracks.
func withRescue(declared, rescue size.Pair, request, tracked bool) size.Pair {
	to := declared
	if declared.Limit != 0 {
		to.Limit = max(declared.Limit, rescue.Limit)
	}
	switch {
	case tracked:
	case declared.Limit != 0 && declared.Request == declared.Limit:
		to.Request = to.Limit
	case request || declared.Limit == 0:
		if to.Request = max(declared.Request, rescue.Request); to.Limit != 0 && to.Request >= to.Limit {
			to.Request = declared.Request
		}
	}
	return to
}

func atLeast(a, b size.Pair) size.Pair {
	return size.Pair{Request: max(a.Request, b.Request), Limit: max(a.Limit, b.Limit)}
}

// Rescues gives the template the memory that Trimtab has added to keep its containers alive, and changes nothing else.
func (w *Workload) Rescues() []Container {
	containers := w.start(w.Snapshot)
	for i := range containers {
		c, own := &containers[i], &w.Snapshot.Containers[i]
		// A DaemonSet's request for a large node could keep its pods off the small ones.
		_, states := w.sharers()
		c.rescue(w.given(own, size.Memory), len(states) == 1, w.tracks(w.Snapshot, own.Name, size.Memory))
	}
	return containers
}
