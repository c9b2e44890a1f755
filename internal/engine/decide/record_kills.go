package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	// incidentLife is how long a kill or an eviction calls for more memory. Older records are ignored.
	incidentLife = time.Hour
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
	return slices.DeleteFunc(seen, func(known state.Incident) bool { return !moment.Within(known.At, incidentLife, now) })
}

// KilledLately reports whether the latest run ended in an OOM kill that is recent enough to be answered.
func (c *PodContainer) KilledLately(now time.Time) bool {
	return c.Ended.OOMKilled && moment.Within(c.Ended.FinishedAt, incidentLife, now)
}

func recordKills(s *Snapshot, container int, w *state.Workload, past *state.Container, now time.Time) {
	signs := &past.Signs
	signs.SeenKills = expire(signs.SeenKills, now)
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		if !c.KilledLately(now) || !isNew(&signs.SeenKills, p.UID, c.Ended.FinishedAt) {
			continue
		}
		past.ChartKill(c.Ended.FinishedAt)
		// A node whose clock is ahead must not make a kill outlast the rescue that answers it.
		at, actual := moment.Earlier(c.Ended.FinishedAt, now), c.Actual[size.Memory]
		outranked := at.Before(signs.Kill.At) && !signs.Kill.Memory.Below(actual)
		// A pod of an earlier template, with less memory, must not hide the kills at the present size.
		outranked = outranked || (p.Outdated && actual.LimitBelow(signs.Kill.Memory) && moment.Within(signs.Kill.At, incidentLife, now))
		if outranked || !killedAtItsSize(p, container, w.Progress(p.UID)) || Abandoned(s, p, past, now) || atOldSize(actual, &past.Decisions) {
			continue
		}
		signs.Kill = state.Kill{
			At: at, Pod: p.Name, Memory: actual, RanFor: c.Ended.Length(),
			AtStartup:   c.Ended.Length() < s.Rules.Timing.StartupGrace,
			AfterGrowth: steady(s, &signs.Growth, at),
		}
	}
}

// killedAtItsSize reports whether the container really had the limit that its status now shows.
func killedAtItsSize(p *Pod, container int, progress state.Progress) bool {
	c, raise := &p.Containers[container], &progress.Raise
	run := &c.Ended
	switch {
	case progress.Phase == state.Withdrawing && c.Spec[size.Memory].LimitBelow(c.Actual[size.Memory]):
		return false // The kubelet took up the raise just as it was withdrawn.
	case raise.Proof == "":
		return true
	case raise.Proof == state.Proven:
		return !run.FinishedAt.Before(raise.SeenAt)
	default:
		return !p.CgroupTrap && !raise.SeenAt.IsZero() && (run.StartedAt.After(raise.SeenAt) || run.FinishedAt.Sub(raise.SeenAt) >= state.ProofTime)
	}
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

// recordEvictions blames a pod's eviction on the containers that the kubelet found above their request.
func recordEvictions(s *Snapshot, container int, past *state.Container, now time.Time) {
	signs := &past.Signs
	signs.SeenEvictions = expire(signs.SeenEvictions, now)
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		request, usage := c.Spec[size.Memory].Request, c.Usage[size.Memory]
		plausible := usage > float64(request) && usage <= float64(size.Ceiling)
		if !moment.Within(p.EvictedAt, incidentLife, now) || !plausible || !isNew(&signs.SeenEvictions, p.UID, p.EvictedAt) {
			continue
		}
		if worse := signs.Eviction; worse != nil && moment.Within(worse.At, incidentLife, now) && worse.Usage > usage {
			signs.Eviction = &state.Eviction{At: moment.Later(worse.At, p.EvictedAt), Pod: worse.Pod, Request: worse.Request, Usage: worse.Usage}
			continue
		}
		signs.Eviction = &state.Eviction{At: p.EvictedAt, Pod: p.Name, Request: request, Usage: usage}
	}
}
