package act

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/state"
)

// proveRaises finds the pods in which a container ran through a change of its own memory limit,
// which is when the kubelet writes the pod's cgroup too.
func proveRaises(s *decide.Snapshot, w *state.Workload, now time.Time) {
	for n := range w.Pods {
		raise := &w.Pods[n].Raise
		if raise.Witnesses == "" || raise.Proof != state.Unproven {
			continue
		}
		i := slices.IndexFunc(s.Pods, func(p decide.Pod) bool { return p.UID == w.Pods[n].UID })
		if i < 0 || s.Pods[i].Resize.State != decide.StateDone || s.Pods[i].Generation < w.Pods[n].Sent.Generation {
			continue
		}
		p := &s.Pods[i]
		proven := witnessRuns(p, s, raise) && now.Sub(raise.At) >= state.ProofTime
		for j, c := range p.Containers {
			proven = proven || (isWitness(raise, s.Containers[j].Name, c.Ended.StartedAt) && c.Ended.FinishedAt.Sub(raise.At) >= state.ProofTime)
		}
		if proven {
			raise.Proof = state.Proven
		}
	}
}

// runID names one run of a container. It is compared and never read as a time, since the node's clock wrote it.
func runID(container string, startedAt time.Time) string {
	return container + "@" + strconv.FormatInt(startedAt.Unix(), 10)
}

func isWitness(raise *state.Raise, container string, startedAt time.Time) bool {
	return slices.Contains(strings.Split(raise.Witnesses, ","), runID(container, startedAt))
}

// witnessRuns reports whether a container that was running at a raise still is.
func witnessRuns(p *decide.Pod, s *decide.Snapshot, raise *state.Raise) bool {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Running && isWitness(raise, s.Containers[i].Name, c.StartedAt) {
			return true
		}
	}
	return false
}

// witnesses names the runs of the containers whose memory limit changes.
func (a *Action) witnesses(s *decide.Snapshot) string {
	var names []string
	for i := range s.Containers {
		if name, c := s.Containers[i].Name, &a.Pod.Containers[i]; c.Running && changesMemoryLimit(a.Sizes, name) {
			names = append(names, runID(name, c.StartedAt))
		}
	}
	return strings.Join(names, ",")
}
