package decide

import (
	"math"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	// absurdFactor times a container's limit or its node is more than it can have used.
	absurdFactor = 2
	// startupGeneration is how long start-up peaks are gathered before they can be replaced by lower ones.
	startupGeneration = 7 * 24 * time.Hour
)

// Record adds the snapshot's readings, kills and evictions to the state. Recording a snapshot twice changes nothing more.
// It reports whether it learned something that a restart must not forget.
func Record(s *Snapshot, w *state.Workload, now time.Time) (durable bool) {
	recordPodsRefused(s, w, now)
	recordLargestNode(s, w, now)
	w.LowPriority = s.LowPriority
	for i := range s.Containers {
		past := w.Ensure(s.Containers[i].Name)
		past.SeenAt = now
		forgetAbandoned(past)
		durable = recordEvents(&s.Containers[i], past, now) || durable
		// Kills go first: they are judged by the growth that led up to them.
		recordKills(s, i, w, past, now)
		recordEvictions(s, i, past, now)
		durable = recordRuns(s, i, past, now) || durable
		if s.Containers[i].Init {
			continue
		}
		recordReadings(s, i, past, now)
		durable = recordTracking(s, i, past, now) || durable
		recordFollowing(s, i, past, now)
		recordThrottling(s, i, past, now)
		recordFileCache(s, i, past, now)
	}
	return durable
}

// Reading returns a container's usage in one pod, if it is fresh and can be true.
func (s *Snapshot) Reading(p *Pod, container int, now time.Time) (size.Usage, bool) {
	c := &p.Containers[container]
	if age := now.Sub(p.SampledAt); !c.Sampled || p.Finished || age > s.Rules.Timing.StaleAfter || age < -moment.Skew {
		return size.Usage{}, false
	}
	justResized := moment.Within(p.ResizedAt, s.Rules.Timing.StaleAfter, p.SampledAt)
	for _, r := range size.Resources {
		beyond := func(most int64) bool { return most != 0 && c.Usage[r] > absurdFactor*float64(most) }
		if !(c.Usage[r] >= 0) || beyond(p.Node[r]) || c.Usage[r] > float64(size.Ceiling) || (r == size.Memory && !justResized && beyond(c.Actual[r].Limit)) {
			return size.Usage{}, false
		}
	}
	return c.Usage, true
}

func recordReadings(s *Snapshot, container int, past *state.Container, now time.Time) {
	var (
		sample            history.Sample
		eligible          float64
		newest            time.Time
		fullest, hungry   *Pod
		mostMemory, ratio float64
	)
	for i := range s.Pods {
		p := &s.Pods[i]
		usage, ok := s.Reading(p, container, now)
		if !ok || Abandoned(s, p, past, now) {
			continue
		}
		c := &p.Containers[container]
		newest = moment.Later(newest, p.SampledAt)
		if fullest == nil || usage[size.Memory] > mostMemory {
			fullest, mostMemory = p, usage[size.Memory]
		}
		if limit := c.Actual[size.CPU].Limit; limit != 0 && usage[size.CPU]/float64(limit) > ratio &&
			p.age(&s.Rules.Timing, p.SampledAt) >= s.Rules.Timing.SaturationAge {
			hungry, ratio = p, usage[size.CPU]/float64(limit)
		}
		if p.InGrace(s, p.SampledAt) {
			if past.BeforeEvent == nil { // A pod that starts in a single event shows that event's load.
				recordStartup(&past.Signs.Startup, usage, p.SampledAt)
			}
			continue
		}
		// A pod that is not ready gets no traffic, so its readings can show need but never idleness.
		if !p.Ready && !s.Batch && !exceedsRequest(usage, c.Actual) {
			continue
		}
		// A container that fills each doubling and dies shows no need that could be met.
		if past.Decisions.Rescue.Doublings > 0 && c.KilledLately(now) && !s.Batch {
			continue
		}
		eligible++
		sample.Time = moment.Later(sample.Time, p.SampledAt)
		for _, r := range size.Resources {
			sample.Peak[r] = max(sample.Peak[r], usage[r])
			sample.Mean[r] += (usage[r] - sample.Mean[r]) / eligible
		}
	}
	if eligible > 0 {
		past.Usage.Add(sample)
	}
	if fullest == nil {
		return
	}
	recordGrowth(s, &past.Signs.Growth, fullest, container)
	if ratio < s.Rules.Thresholds.Saturation {
		hungry = nil
	}
	recordSaturation(s, &past.Signs.Saturation, hungry, container, newest)
}

// recordTracking remembers what someone else's autoscaler holds at a percentage, for the time when it is absent.
// It reports whether that has just begun.
func recordTracking(s *Snapshot, container int, past *state.Container, now time.Time) (began bool) {
	for _, r := range size.Resources {
		_, percentage := s.Autoscaler.target(s.Containers[container].Name, r, true)
		switch {
		case percentage && s.Autoscaler.Foreign:
			began = began || !past.Signs.Tracked[r].After(s.ResumedAt)
			past.Signs.Tracked[r] = now
		case !s.Autoscaler.Tracks(s.Containers[container].Name, r) || s.Autoscaler.Name != "":
			past.Signs.Tracked[r] = time.Time{}
		}
	}
	return began
}

// sameShare is how far two shares of a limit may differ and still count as the same.
const sameShare = 0.03

// recordFollowing notices a container that takes the same share of whatever memory limit it starts under.
// One that held 950Mi of 1Gi, and starts with 1190Mi once it has 1280Mi, did not need the raise.
func recordFollowing(s *Snapshot, container int, past *state.Container, now time.Time) {
	before := &past.Decisions.Crowded
	if before.Limit == 0 {
		past.Signs.FollowsLimit = false
		return
	}
	young := max(2*s.Rules.Timing.StartupGrace, 2*s.Rules.Timing.Interval, time.Minute) // A first reading can take that long.
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		usage, ok := s.Reading(p, container, now)
		limit := float64(c.Actual[size.Memory].Limit)
		// A limit that was raised while the container ran is not one that it can have read.
		startedUnderIt := !c.StartedAt.Before(before.At.Truncate(time.Second)) && !c.StartedAt.Before(p.ResizedAt.Truncate(time.Second))
		if ok && startedUnderIt && limit > (1+3*sameShare)*float64(before.Limit) && moment.Within(c.StartedAt, young, p.SampledAt) &&
			math.Abs(usage[size.Memory]/limit-before.Usage/float64(before.Limit)) < sameShare {
			past.Signs.FollowsLimit = true
		}
	}
}

func exceedsRequest(usage size.Usage, s size.Size) bool {
	saturated := s[size.CPU].Limit != 0 && usage[size.CPU]*UsageMargin > float64(s[size.CPU].Limit)
	return saturated || usage[size.CPU] > float64(s[size.CPU].Request) || usage[size.Memory] > float64(s[size.Memory].Request)
}

func recordStartup(startup *state.Startup, usage size.Usage, at time.Time) {
	if !moment.Within(startup.Since, startupGeneration, at) {
		*startup = state.Startup{Previous: startup.Peak, Since: at}
	}
	for _, r := range size.Resources {
		startup.Peak[r] = max(startup.Peak[r], usage[r])
	}
}

func recordSaturation(s *Snapshot, run *state.Saturation, saturated *Pod, container int, newest time.Time) {
	if saturated == nil {
		if !newest.Equal(run.At) {
			*run = state.Saturation{}
		}
		return
	}
	c := &saturated.Containers[container]
	limit := c.Actual[size.CPU].Limit
	if limit != run.Limit || !moment.Within(run.At, s.Rules.Timing.StaleAfter, saturated.SampledAt) {
		run.Since = saturated.SampledAt
	}
	run.At, run.Usage, run.Limit = saturated.SampledAt, c.Usage[size.CPU], limit
}

const (
	// growthStep is the least rise that counts as a new high.
	growthStep = 1.002
	// growthDrop is the fall that ends a growth.
	growthDrop = 0.9
	// steadyRise is the least rise over a long time that counts as steady growth.
	steadyRise = 1.05
)

func recordGrowth(s *Snapshot, g *state.Growth, fullest *Pod, container int) {
	at, c := fullest.SampledAt, &fullest.Containers[container]
	if !at.After(g.At) && moment.Within(g.At, s.Rules.Timing.StaleAfter, at) {
		return
	}
	memory := c.Usage[size.Memory]
	switch {
	case !moment.Within(g.At, s.Rules.Timing.StaleAfter, at), memory < growthDrop*g.High:
		*g = state.Growth{Since: at, From: memory, High: memory}
	case memory > growthStep*g.High:
		g.High, g.HighAt = memory, at
	case at.Sub(moment.Later(g.Since, g.HighAt)) > s.Rules.Timing.LeakGrowth/2:
		g.Since, g.From, g.HighAt = at, g.High, time.Time{}
	}
	g.Latest, g.At, g.Limit = memory, at, c.Actual[size.Memory].Limit
}

// steady reports whether memory has grown for long, and was still growing a moment ago.
func steady(s *Snapshot, g *state.Growth, now time.Time) bool {
	timing := &s.Rules.Timing
	return !g.HighAt.IsZero() && g.HighAt.Sub(g.Since) >= timing.LeakGrowth && g.High >= steadyRise*g.From &&
		moment.Within(g.HighAt, timing.LeakGrowth/2+timing.StaleAfter, now)
}
