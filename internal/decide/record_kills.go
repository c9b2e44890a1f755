package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/size"
	"trimtab.dev/trimtab/internal/state"
)

const (
	// incidentLife is how long a kill or an eviction calls for more memory. Older records are ignored.
	incidentLife = time.Hour
	// proofTime is how long a container must outlive a resize to show that it ran when the kubelet acted.
	proofTime = 5 * time.Second
)

// isNew notes an incident and reports whether it had not been seen before.
func isNew(last *state.Incident, pod string, at time.Time) bool {
	switch {
	case at.After(last.At):
		*last = state.Incident{At: at, Pods: []string{pod}}
	case at.Equal(last.At) && !slices.Contains(last.Pods, pod):
		last.Pods = append(last.Pods, pod)
	default:
		return false
	}
	return true
}

func (c *PodContainer) killedLately(now time.Time) bool {
	return c.Ended.OOMKilled && within(c.Ended.FinishedAt, incidentLife, now)
}

func recordKills(s *Snapshot, container int, w *state.Workload, memory *state.Container, now time.Time) {
	var killed []*Pod
	for i := range s.Pods {
		if s.Pods[i].Containers[container].killedLately(now) {
			killed = append(killed, &s.Pods[i])
		}
	}
	if len(killed) == 0 {
		return
	}
	slices.SortFunc(killed, func(a, b *Pod) int {
		return a.Containers[container].Ended.FinishedAt.Compare(b.Containers[container].Ended.FinishedAt)
	})
	signs := &memory.Signs
	if signs.LastKill.At.After(now.Add(incidentLife)) {
		signs.LastKill = state.Incident{} // The clock was set back.
	}
	for _, p := range killed {
		c := &p.Containers[container]
		if !isNew(&signs.LastKill, p.UID, c.Ended.FinishedAt) {
			continue
		}
		memory.ChartKill(c.Ended.FinishedAt)
		if !killedAtItsSize(p, c, w.Note(p.UID).Raise) || atOldSize(c.Actual[size.Memory], &memory.Decisions) {
			continue
		}
		signs.Kill = state.Kill{
			At: c.Ended.FinishedAt, Pod: p.Name, Memory: c.Actual[size.Memory],
			AtStartup:   c.Ended.length() < s.Rules.Timing.StartupGrace,
			AfterGrowth: steady(s, &signs.Growth, c.Ended.FinishedAt),
		}
	}
}

// killedAtItsSize reports whether the container really had the limit that its status now shows.
func killedAtItsSize(p *Pod, c *PodContainer, raise state.Raise) bool {
	if raise.At.IsZero() {
		return !c.Ended.FinishedAt.Before(p.ResizedAt)
	}
	return c.Ended.FinishedAt.After(raise.At) && (raise.Proven || !p.CgroupTrap)
}

// atOldSize reports whether more memory than this is already in force.
func atOldSize(memory size.Pair, decisions *state.Decisions) bool {
	inForce := decisions.Resources[size.Memory].InForce
	if !decisions.Acting {
		return false
	}
	if memory.Limit == 0 {
		return memory.Request < inForce.Request
	}
	return memory.LimitBelow(inForce)
}

// proveRaises notes the pods in which a container ran through a raise of a memory limit, so that the pod's cgroup got it too.
func proveRaises(s *Snapshot, w *state.Workload, now time.Time) {
	for n := range w.Pods {
		raise := &w.Pods[n].Raise
		if raise.At.IsZero() || raise.Proven {
			continue
		}
		i := slices.IndexFunc(s.Pods, func(p Pod) bool { return p.UID == w.Pods[n].UID })
		if i < 0 || s.Pods[i].Resize.State != StateDone {
			continue
		}
		spans := func(start, end time.Time) bool { return !start.After(raise.At) && end.Sub(raise.At) >= proofTime }
		for _, c := range s.Pods[i].Containers {
			if (c.Running && spans(c.StartedAt, now)) || spans(c.Ended.StartedAt, c.Ended.FinishedAt) {
				raise.Proven = true
			}
		}
	}
}

// recordEvictions blames a pod's eviction on the containers that the kubelet found above their request.
func recordEvictions(s *Snapshot, container int, memory *state.Container, now time.Time) {
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		request := c.Spec[size.Memory].Request
		if !within(p.EvictedAt, incidentLife, now) || c.Usage[size.Memory] <= float64(request) {
			continue
		}
		if isNew(&memory.Signs.LastEviction, p.UID, p.EvictedAt) {
			memory.Signs.Eviction = state.Eviction{At: p.EvictedAt, Pod: p.Name, Request: request, Usage: c.Usage[size.Memory]}
		}
	}
}
