package decide

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// RunUnmeasured means that the latest run failed or had no reading, so nothing shrinks until one has been measured.
const RunUnmeasured reason.Code = "RunUnmeasured"

// ByRuns reports whether a container is sized by its runs. Step and Headroom are exact rules, and know none.
func (s *Snapshot) ByRuns(container int) bool {
	return s.Containers[container].Init || (s.Batch && s.Rules.Strategy.Type == v1alpha1.StrategyAdaptive)
}

// recordRuns reports whether a run of the warm-up has just been measured, which a restart must not forget: the next may be days away.
func recordRuns(s *Snapshot, container int, past *state.Container, now time.Time) bool {
	if !s.Batch && !s.Containers[container].Init {
		return false
	}
	var seen []history.Run
	for i := range s.Pods {
		part, started := s.runOf(&s.Pods[i], container, now)
		if !started {
			continue
		}
		if j := slices.IndexFunc(seen, func(r history.Run) bool { return r.ID == part.ID }); j >= 0 {
			seen[j] = joinRuns(seen[j], part, s.Containers[container].Init)
		} else {
			seen = append(seen, part)
		}
	}
	before := past.Runs.MeasuredSince(time.Time{})
	past.Runs = past.Runs.With(seen)
	return before < strategy.WarmUpRuns && past.Runs.MeasuredSince(time.Time{}) > before
}

// runOf is one pod's part in a run. It reports whether the container has started there.
func (s *Snapshot) runOf(p *Pod, container int, now time.Time) (history.Run, bool) {
	c, isInit := &p.Containers[container], s.Containers[container].Init
	start, end := c.StartedAt, now
	if !c.Running {
		start, end = c.Ended.StartedAt, c.Ended.FinishedAt
	}
	if !c.Present || start.IsZero() {
		return history.Run{}, false
	}
	id, over, failed := cmp.Or(p.Job, p.UID), p.Finished, p.Failed
	usage, _ := s.Reading(p, container, now)
	program := s.Containers[container].Program(cmp.Or(c.Image, s.Containers[container].Image))
	if isInit {
		// The pods of one rollout all meet the same state, such as a database that needs no migration, so they are one run.
		id = fmt.Sprint(program, p.CreatedAt.Truncate(s.Rules.Strategy.WarmUp/rolloutsPerWarmUp).Unix())
		over, failed = p.Initialized || p.Finished, !p.Initialized && p.Finished
		if usage == (size.Usage{}) {
			usage = usageFromKernel(p, c, start, end)
		}
	}
	seconds := max(end.Sub(start).Seconds(), 0)
	return history.Run{
		ID: checksum(id), Start: start.Unix(), Seconds: int32(seconds), PodSeconds: float32(seconds),
		Peak: [len(size.Resources)]float32{float32(usage[size.CPU]), float32(usage[size.Memory])}, Over: over, Failed: failed,
		Program: checksum(program),
	}, true
}

// rolloutsPerWarmUp makes one run of the init containers that start in the same hour, under the default warm-up.
const rolloutsPerWarmUp = 24

func checksum(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// Program names what the container runs with an image. An init container's work, such as a migration, changes with each tag.
func (c *Container) Program(image string) string {
	if c.Init {
		return path.Base(image)
	}
	return profile.Program(image)
}

// shortestSpan is the least time over which a container's CPU seconds say something. Its start is known only to the second.
const shortestSpan = 5 * time.Second

// usageFromKernel stands in for the metrics API, since metrics-server leaves out a pod until its init containers are done.
func usageFromKernel(p *Pod, c *PodContainer, start, end time.Time) size.Usage {
	reading := c.Strain
	if reading == nil || reading.At.Sub(start) < shortestSpan || reading.At.Sub(end) > moment.Skew {
		return size.Usage{}
	}
	cpu := max(reading.CPU, float64(size.Core)*reading.CPUSeconds/moment.Earlier(reading.At, end).Sub(start).Seconds())
	if !(cpu > 0) || cpu > float64(size.Ceiling) || (p.Node[size.CPU] != 0 && cpu > absurdFactor*float64(p.Node[size.CPU])) {
		return size.Usage{}
	}
	return size.Usage{cpu, min(reading.Memory.WorkingSet, float64(size.Ceiling))}
}

// joinRuns adds up two pods of one run. A rollout has long gaps in which no init container runs, so its length is that of the longest.
func joinRuns(a, b history.Run, isInit bool) history.Run {
	end := max(a.Start+int64(a.Seconds), b.Start+int64(b.Seconds))
	if isInit {
		end = min(a.Start, b.Start) + int64(max(a.Seconds, b.Seconds))
	}
	a.Start, a.PodSeconds, a.Over, a.Failed = min(a.Start, b.Start), a.PodSeconds+b.PodSeconds, a.Over && b.Over, a.Failed || b.Failed
	a.Seconds = int32(end - a.Start) //nolint:gosec // No run lasts 68 years.
	for _, r := range size.Resources {
		a.Peak[r] = max(a.Peak[r], b.Peak[r])
	}
	return a
}

// unmeasuredRun says why the runs allow no decrease now, or returns the zero Reason.
func unmeasuredRun(past *state.Container) reason.Reason {
	switch last := past.Runs.LastEnded(); {
	case last == nil:
		return reason.New(RunUnmeasured, "No run has ended yet, so nothing shrinks.")
	case last.Failed:
		return reason.New(RunUnmeasured, "The latest run was not seen to succeed, and may have stopped before its peak, so nothing shrinks.")
	case !last.Measured():
		return reason.New(RunUnmeasured, "The latest run took %s and had no reading for much of it, so nothing shrinks.", reason.Span(time.Duration(last.Seconds)*time.Second))
	default:
		return reason.Reason{}
	}
}

// proposalForRuns also covers the week's peak, since the latest runs of a frequent Job reach back only hours.
// Runs from before the template last changed this resource do not count toward the warm-up: its author may know better.
// Nor do those of another program.
func (d *draft) proposalForRuns() strategy.Proposal {
	peak := max(d.past.Runs.Peak(d.r), d.past.Usage.Peak(d.r, history.Span))
	own := d.past.Runs.Of(checksum(d.c.Program(d.c.Image)))
	proposal := strategy.ProposeForRuns(strategy.Runs{
		Resource: d.r, Peak: peak, Measured: own.MeasuredSince(d.track.DeclaredAt), Request: d.base.Request, Extra: d.extra(),
	})
	if declared := d.c.Admitted[d.r].Request; len(own) < len(d.past.Runs) && own.MeasuredSince(time.Time{}) < strategy.WarmUpRuns && proposal.Request < declared {
		proposal.Request = declared
		proposal.Reason = reason.New(strategy.WarmingUp, "The earlier runs were of another image than %s, so the %s request is the declared one until %d runs of this image have been measured.",
			d.c.Program(d.c.Image), d.r, strategy.WarmUpRuns)
	}
	// The margin alone is no cause to raise a limit under which the runs have succeeded.
	if limit := d.base.Limit; limit != 0 && peak <= float64(limit) && proposal.Request > limit {
		proposal.Request = limit
	}
	return proposal
}

// proposeForInit lowers the CPU request of an init container that holds its pod's reservation up. It never asks for more than was declared.
func proposeForInit(d *draft, proposal strategy.Proposal) {
	declared := d.c.Admitted[d.r].Request
	d.Reason = proposal.Reason
	switch to := min(max(proposal.Request, d.rules.Min[d.r], d.c.Range[d.r].Min), declared); {
	case to == d.base.Request && proposal.Request > declared, to < d.base.Request && !d.holdsReservationUp():
		d.Reason = reason.New(InitContainer, "An init container's CPU request is never raised. It is lowered only if its pod then reserves less.")
	case to != d.base.Request:
		d.To, d.Cause = d.withLimit(to), CauseStrategy
	}
	d.step(d.Reason)
}

// holdsReservationUp reports whether an init container asks for more CPU than the containers after it, at their sizes in force.
func (d *draft) holdsReservationUp() bool {
	pod := d.s.Template(func(i int) size.Size {
		if d.s.Containers[i].Init {
			return size.Size{}
		}
		return d.plan.Containers[i].Size()
	})
	pod.Inits = nil
	others := pod.Requests(fit.After)[d.r]
	pod.Containers[d.index].To[d.r] = d.base
	return pod.Requests(fit.After)[d.r] > others
}

// RunsSizedInit reports whether an init container that is sized has yet to end in a pod.
func (s *Snapshot) RunsSizedInit(p *Pod) bool {
	return !p.Initialized && !p.Finished && !p.Unscheduled && slices.ContainsFunc(s.Containers, func(c Container) bool { return c.Init })
}

// MeanPodsOfRuns is how many of a Job's pods run at a time, on average. Before any run has been seen, it goes by the time with readings.
func (s *Snapshot) MeanPodsOfRuns(w *state.Workload, now time.Time) (pods float64) {
	for i := range s.Containers {
		switch past := w.Find(s.Containers[i].Name); {
		case past == nil || s.Containers[i].Init:
		case len(past.Runs) > 0:
			pods = max(pods, past.Runs.MeanPods(now))
		default:
			pods = max(pods, min(past.Usage.Covered().Hours()/history.Span.Hours(), 1))
		}
	}
	return pods
}
