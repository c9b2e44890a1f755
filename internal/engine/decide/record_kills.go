package decide

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	// incidentLife is how long a kill or an eviction calls for more memory. Older records are ignored.
	incidentLife = time.Hour
	// proofTime is how long a container must outlive a resize to show that it ran when the kubelet acted.
	proofTime = 5 * time.Second
)

// isNew notes an incident and reports whether it had not been seen before. Each pod has its own, since nodes' clocks differ.
func isNew(seen *[]state.Incident, uid string, at time.Time) bool {
	i := slices.IndexFunc(*seen, func(known state.Incident) bool { return known.UID == uid })
	switch {
	case i < 0:
		*seen = append(*seen, state.Incident{UID: uid, At: at})
	case !at.Equal((*seen)[i].At):
		(*seen)[i].At = at
	default:
		return false
	}
	return true
}

func expire(seen []state.Incident, now time.Time) []state.Incident {
	return slices.DeleteFunc(seen, func(known state.Incident) bool { return !within(known.At, incidentLife, now) })
}

func (c *PodContainer) killedLately(now time.Time) bool {
	return c.Ended.OOMKilled && within(c.Ended.FinishedAt, incidentLife, now)
}

func recordKills(s *Snapshot, container int, w *state.Workload, memory *state.Container, now time.Time) {
	signs := &memory.Signs
	signs.SeenKills = expire(signs.SeenKills, now)
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		if !c.killedLately(now) || !isNew(&signs.SeenKills, p.UID, c.Ended.FinishedAt) {
			continue
		}
		memory.ChartKill(c.Ended.FinishedAt)
		// A node whose clock is ahead must not make a kill outlast the rescue that answers it.
		at, actual := earlier(c.Ended.FinishedAt, now), c.Actual[size.Memory]
		outranked := at.Before(signs.Kill.At) && !signs.Kill.Memory.Below(actual)
		if outranked || !killedAtItsSize(s, p, container, w.Note(p.UID).Raise, now) || atOldSize(actual, &memory.Decisions) {
			continue
		}
		signs.Kill = state.Kill{
			At: at, Pod: p.Name, Memory: actual,
			AtStartup:   c.Ended.length() < s.Rules.Timing.StartupGrace,
			AfterGrowth: steady(s, &signs.Growth, at),
		}
	}
}

// killedAtItsSize reports whether the container really had the limit that its status now shows.
func killedAtItsSize(s *Snapshot, p *Pod, container int, raise state.Raise, now time.Time) bool {
	c, declared := &p.Containers[container], &s.Containers[container]
	if raise.At.IsZero() {
		// A resize since the kill may have been a raise whose note a restart lost.
		mayBeRaised := declared.Owner[size.Memory].automatic() && declared.Admitted[size.Memory].LimitBelow(c.Actual[size.Memory])
		return !mayBeRaised || c.Ended.FinishedAt.After(p.resizedAt(now))
	}
	ranUnderIt := c.Ended.StartedAt.After(raise.At) || c.Ended.FinishedAt.Sub(raise.At) >= proofTime
	return ranUnderIt && (raise.Proven || !p.CgroupTrap)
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

// proveRaises notes the pods in which a container ran through a change of its own memory limit,
// which is when the kubelet writes the pod's cgroup too.
func proveRaises(s *Snapshot, w *state.Workload, now time.Time) {
	for n := range w.Pods {
		raise := &w.Pods[n].Raise
		if raise.Witnesses == "" || raise.Proven {
			continue
		}
		i := slices.IndexFunc(s.Pods, func(p Pod) bool { return p.UID == w.Pods[n].UID })
		if i < 0 || s.Pods[i].Resize.State != StateDone || s.Pods[i].Generation < w.Pods[n].Sent.Generation {
			continue
		}
		p := &s.Pods[i]
		raise.Proven = p.witnessRuns(s, raise) && now.Sub(raise.At) >= proofTime
		for j, c := range p.Containers {
			raise.Proven = raise.Proven || (isWitness(raise, s.Containers[j].Name, c.Ended.StartedAt) && c.Ended.FinishedAt.Sub(raise.At) >= proofTime)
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
func (p *Pod) witnessRuns(s *Snapshot, raise *state.Raise) bool {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Running && isWitness(raise, s.Containers[i].Name, c.StartedAt) {
			return true
		}
	}
	return false
}

// recordEvictions blames a pod's eviction on the containers that the kubelet found above their request.
func recordEvictions(s *Snapshot, container int, memory *state.Container, now time.Time) {
	signs := &memory.Signs
	signs.SeenEvictions = expire(signs.SeenEvictions, now)
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		request, usage := c.Spec[size.Memory].Request, c.Usage[size.Memory]
		plausible := usage > float64(request) && usage <= float64(size.Ceiling)
		if !within(p.EvictedAt, incidentLife, now) || !plausible || !isNew(&signs.SeenEvictions, p.UID, p.EvictedAt) {
			continue
		}
		if within(signs.Eviction.At, incidentLife, now) && signs.Eviction.Usage > usage {
			signs.Eviction.At = later(signs.Eviction.At, p.EvictedAt)
			continue
		}
		signs.Eviction = state.Eviction{At: p.EvictedAt, Pod: p.Name, Request: request, Usage: usage}
	}
}
