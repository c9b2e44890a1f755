// Package templatesize works out the size to write into a workload's template. That size stands all week, so it is
// the one that Auto mode would hold at the week's busiest time. Package decide chooses it, with every guard.
package templatesize

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// Why a template's size differs from what usage alone calls for.
const (
	// TemplateNeedsHistory means that a template's size is not lowered on less than a week of history.
	TemplateNeedsHistory reason.Code = "TemplateNeedsHistory"
	// TemplateRescued means that a template gets the memory that a kill, or the threat of one, called for.
	TemplateRescued reason.Code = "TemplateRescued"
	// TemplateTooLarge means that a DaemonSet's template stays, because what its busiest pods need would not fit its smallest nodes.
	TemplateTooLarge reason.Code = "TemplateTooLarge"
)

// mostRounds bounds the search for a size that a second run would keep. Step halves a request in each round, and Adaptive needs two.
const mostRounds = 16

// Workload is a workload as it runs. Neither the snapshot nor the state is changed.
type Workload struct {
	Snapshot *decide.Snapshot
	State    *state.Workload
	// LeftAlone says why Trimtab never sizes this workload, if that is so.
	LeftAlone reason.Reason
	Now       time.Time
}

// Container is the size for one container of a template.
type Container struct {
	Name string
	// Declared is what the template says, and From is that with the cluster's defaults. To is what it should come to.
	Declared, From, To size.Size
	Evidence
	// Why is set where something other than usage had a say.
	Why [len(size.Resources)]reason.Reason
	// Rescued is true if To holds memory that From lacks, and without which the container may be killed.
	Rescued bool

	// least is the memory request that a rescue called for. Without a limit, it is all that protects the container.
	least int64
}

// Changes returns the values to write. The others are zero.
func (c *Container) Changes() (changes size.Size) {
	for r, to := range c.To {
		if to.Limit != c.From[r].Limit {
			changes[r].Limit = to.Limit
		}
		// A request that is not written follows the limit.
		if to.Request != c.From[r].Request || (changes[r].Limit != 0 && c.Declared[r].Request == 0) {
			changes[r].Request = to.Request
		}
	}
	return changes
}

func (c *Container) rescue(memory size.Pair, request, tracked bool) {
	if c.To[size.Memory].Limit == 0 {
		c.least = memory.Request
	}
	if to := withRescue(c.To[size.Memory], memory, request, tracked); to != c.To[size.Memory] {
		c.To[size.Memory], c.Rescued = to, true
		c.Why[size.Memory] = reason.New(TemplateRescued, "It was killed for memory, or was about to be, and needs %s.", size.Memory.Text(cmp.Or(to.Limit, to.Request)))
	}
}

// Sizes returns the size for each container. With no template it starts from what the cluster declares.
// Given its own result as the template, it changes nothing.
func (w *Workload) Sizes(template *Template) []Container {
	asRuns := w.search(w.Snapshot, nil)
	if template == nil {
		return asRuns
	}
	return w.search(template.over(w.Snapshot), asRuns)
}

// start lists the containers at their declared sizes.
func (w *Workload) start(s *decide.Snapshot) []Container {
	containers := make([]Container, len(s.Containers))
	snapshots, states := w.sharers()
	for i := range containers {
		own := &s.Containers[i]
		containers[i] = Container{Name: own.Name, Declared: own.Declared, From: own.Admitted, To: own.Admitted}
		for n, each := range states {
			past := cmp.Or(each.Find(own.Name), &state.Container{})
			e, c := EvidenceOf(&past.Usage, s.Batch, w.Now), &containers[i]
			// A size of node that has no pods now may come back, so its demand counts, but its history need not be whole.
			runs := slices.ContainsFunc(snapshots, func(s *decide.Snapshot) bool { return s.Variant.Name == each.Variant })
			if c.Evidence = c.join(e); n == 0 || (runs && !e.Week) {
				c.History, c.Week = e.History, e.Week
			}
		}
	}
	return containers
}

// search decides again on each result until nothing changes. A brake counts from the declared limit, so it would give way a little in
// each round and in each run. So no limit passes the first round's, or that in asRuns, which was worked out from what the cluster declares.
func (w *Workload) search(s *decide.Snapshot, asRuns []Container) []Container {
	containers := w.start(s)
	if !w.LeftAlone.IsZero() {
		for i := range containers {
			containers[i].Why = [...]reason.Reason{w.LeftAlone, w.LeftAlone}
		}
		return containers
	}
	for i := range w.Snapshot.Containers {
		c, live := &containers[i], &w.Snapshot.Containers[i]
		rescue, kill := w.given(live, size.Memory), w.worstKill(c.Name)
		if !kill.At.IsZero() && rescue.IsZero() {
			rescue = w.answer(i, kill)
		}
		// No reading shows the moment of a kill.
		c.Demand[size.Memory] = max(c.Demand[size.Memory], float64(kill.Memory.Limit))
		c.rescue(rescue, !c.measured, w.tracks(s, c.Name, size.Memory))
		// Usage does not show the throttling that a raised CPU limit has ended.
		if limit := w.given(live, size.CPU).Limit; limit > c.To[size.CPU].Limit && !w.tracks(s, c.Name, size.CPU) {
			c.To[size.CPU] = withRescue(c.To[size.CPU], size.Pair{Limit: limit}, false, false)
		}
	}
	rescued, highest := slices.Clone(containers), make([]size.Amounts, len(containers))
	for i := range asRuns {
		for r, limit := range asRuns[i].To.Limits() {
			// Usage under no limit cannot be following one upward.
			highest[i][r] = max(cmp.Or(limit, size.Ceiling), containers[i].To[r].Limit)
		}
	}
	for round := 0; round < mostRounds && w.decide(s, containers, highest); round++ {
		for i := range containers {
			highest[i] = highest[i].Max(containers[i].To.Limits())
		}
	}
	w.fitEveryNode(containers, rescued)
	return containers
}

// decide makes one round, and reports whether it changed anything.
func (w *Workload) decide(declared *decide.Snapshot, containers []Container, highest []size.Amounts) bool {
	s, past := w.asDeclared(declared, containers)
	promise := decide.Promise(s, past, w.Now)
	from, exact, round := make([]size.Size, len(containers)), make([]size.Size, len(containers)), make([]size.Size, len(containers))
	for i := range containers {
		c := &containers[i]
		from[i] = c.To
		for _, r := range size.Resources {
			var why reason.Reason
			exact[i][r], round[i][r], why = w.weigh(declared, c, i, r, &promise.Containers[i].Resources[r], highest[i][r])
			if c.Why[r].IsZero() {
				c.Why[r] = why
			}
		}
	}
	// Rounding must not break a rule that the exact sizes keep. Those may break one too, where only some of them are taken.
	for _, to := range [][]size.Size{round, exact} {
		if qosOf(s, promise.Sizes()) != corev1.PodQOSGuaranteed {
			keepBurstable(s, from, to)
		}
		if admissible(s, from, to) {
			for i := range containers {
				containers[i].To = to[i]
			}
			return !slices.Equal(from, to)
		}
	}
	return false
}

// weigh turns Auto's outcome for one resource into a template's, exact and rounded.
func (w *Workload) weigh(s *decide.Snapshot, c *Container, i int, r size.Resource, outcome *decide.Outcome, highest int64) (exact, round size.Pair, why reason.Reason) {
	own, from, exact := &s.Containers[i], c.To[r], outcome.To
	switch {
	case w.tracks(s, c.Name, r) && !own.Init:
		return from, from, reason.New(decide.TrackedByAutoscaler, "An autoscaler holds %s at a percentage of the request, so the request stays.", r)
	case own.Owner[r].Pinned() && own.Owner[r].InSizing():
		return from, from, reason.New(decide.OwnerValues, "The owner fixed %s at %s in the Sizing.", r, r.PairText(own.Owner[r].Values))
	case !c.measured:
		return from, from, reason.Reason{}
	}
	for _, step := range outcome.Steps {
		if step.Name != "strategy" && step.Name != "daily-peak" {
			why = step.Reason
		}
	}
	if highest != 0 && exact.Limit > highest {
		tied := exact.Request == exact.Limit
		if exact = (size.Pair{Request: min(exact.Request, max(from.Request, highest-r.Unit())), Limit: highest}); tied {
			exact.Request = highest
		}
	}
	if r == size.Memory && exact.Limit == 0 {
		exact.Request = max(exact.Request, c.least)
	}
	if !c.Week && exact.Below(from) {
		exact = exact.AtLeast(from)
		why = reason.New(TemplateNeedsHistory, "A template's size is lowered only with a full week of history. So far there is %s.", reason.Span(min(c.History, 7*24*time.Hour)))
	}
	least, most := max(s.Rules.Min[r], own.Range[r].Min), own.Range[r].Max
	if policy := s.Rules.Max[r]; policy != 0 && (most == 0 || policy < most) {
		most = policy
	}
	round = rounded(r, from, exact, most)
	if !own.Owner[r].Automatic() && exact.Request < exact.Limit {
		round = rounded(r, size.Pair{Request: from.Request, Limit: exact.Limit}, exact, most) // The limit is the owner's.
	}
	if inBounds := from.Request >= least && (most == 0 || from.Request <= most); inBounds && isSmall(r, from, round, exact.Request) {
		return from, from, why
	}
	return exact, round, why
}

func qosOf(s *decide.Snapshot, sizes []size.Size) corev1.PodQOSClass {
	return s.Template(func(i int) size.Size { return sizes[i] }).QoS(fit.After)
}

// keepBurstable puts a request just under its limit, where Auto did that to another value and the change was too small to take.
func keepBurstable(s *decide.Snapshot, from, to []size.Size) {
	for i := range to {
		for _, r := range size.Resources {
			if from[i][r].Request != from[i][r].Limit && qosOf(s, to) == corev1.PodQOSGuaranteed {
				to[i][r].Request = max(to[i][r].Limit-r.Unit(), from[i][r].Request)
			}
		}
	}
}

// admissible reports whether the cluster would take the sizes as they are: its LimitRanges, size class, nodes and quota.
func admissible(s *decide.Snapshot, from, to []size.Size) bool {
	pod := s.Template(func(i int) size.Size { return to[i] })
	fit.Fit(pod, &s.Constraints)
	for i := range to {
		if pod.Containers[i].To != to[i] {
			return false
		}
	}
	if len(s.Quota.Caps) == 0 {
		return true
	}
	projection := s.Project(from, to)
	for _, shortfall := range s.Quota.Caps.Check(projection) {
		if shortfall.Dimension.Of(projection.After) > shortfall.Dimension.Of(projection.Before) {
			return false
		}
	}
	return true
}

// fitEveryNode takes back a DaemonSet's raise that would need over half of one of its sizes of node. Its rescues stay.
func (w *Workload) fitEveryNode(containers, before []Container) {
	_, states := w.sharers()
	for _, r := range size.Resources {
		var from, to int64
		for i := range containers {
			from, to = from+before[i].To[r].Request, to+containers[i].To[r].Request
		}
		for _, each := range states {
			if node := variant.Nominal(each.Variant); len(states) > 1 && to > from && node[r] != 0 && 2*to > node[r] {
				for i := range containers {
					containers[i].To[r] = before[i].To[r]
					containers[i].Why[r] = reason.New(TemplateTooLarge, "The %s of %s that its busiest pods need would not fit %s. In the modes Auto and OnCreate, pods get a size that suits their node.",
						r.Text(to), r, variant.DescribeNode(node))
				}
				break
			}
		}
	}
}
