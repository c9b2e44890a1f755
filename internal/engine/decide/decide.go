package decide

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

type guard struct {
	name string
	run  func(*draft)
}

// proposers run first. Each may move the size away from what is in force; the more urgent come later and win.
var proposers = []guard{
	{"strategy", proposeByStrategy},
	{"quota-room", proposeForQuotaRoom},
	{"node-room", proposeForNodeRoom},
	{"hot-node", proposeForHotNode},
	{"autoscaler", proposeForAutoscaler},
	{"bounds", proposeSetBounds},
	{"saturation", proposeForSaturation},
	{"throttling", proposeForThrottling},
	{"prevention", proposePrevention},
	{"undo", proposeUndo},
	{"eviction", proposeForEviction},
	{"rescue", proposeRescue},
	{"reached", proposeDeclaredLimit},
	{"whole-cpus", proposeWholeCPUs},
}

// guards run next, in this order, while anything is proposed. Each can only take away from the proposal.
// Lasting obstacles come before temporary ones, so that the reason shown is never a wait for a change that
// a later guard would refuse anyway. docs/guards.md documents the order.
var guards = []guard{
	{"owner", guardOwner},
	{"limits", guardUnchangedLimits},
	{"autoscaler", guardAutoscaler},
	{"floor", guardFloors},
	{"ceiling", guardCeilings},
	{"startup", guardStartup},
	{"runtime", guardRuntime},
	{"lower-limit", guardLowerLimit},
	{"busy-loop", guardBusyLoop},
	{"file-cache", guardFileCache},
	{"leak", guardLeak},
	{"cap", guardCap},
	{"in-vain", guardDoublings},
	{"maximum", guardMaximum},
	{"futile", guardFutileRescue},
	{"data", guardData},
	{"hold", guardHold},
	{"canary", guardCanary},
	{"window", guardWindow},
	{"rollout", guardRollout},
	{"mode", guardMode},
	{"dry-run", guardUnproven},
}

// Decide chooses a size for each container. It changes neither argument.
func Decide(s *Snapshot, w *state.Workload, now time.Time) *Plan {
	plan := choose(&round{s: s, now: now}, w)
	question, wait := checkProof(s, w, plan, now)
	if !wait.IsZero() {
		plan = choose(&round{s: s, now: now, unproven: wait}, w)
	}
	plan.DryRun = question
	publishProven(s, w, plan, now)
	markStartSizes(s, w, plan, now)
	alertOnUnmetFloors(s, w, plan, now)
	return plan
}

// choose runs the proposers, the guards and the fit.
func choose(shared *round, w *state.Workload) *Plan {
	s, drafts := shared.s, newDrafts(shared, w)
	plan := shared.plan
	for i := range drafts {
		d := &drafts[i]
		for _, g := range proposers {
			d.guard = g.name
			if g.run(d); d.c.Init && d.r == size.CPU {
				break // Only its runs say what it needs.
			}
		}
		for _, g := range guards {
			if !d.changes() {
				break
			}
			d.guard = g.name
			g.run(d)
		}
	}
	fitDrafts(s, drafts)
	holdToQuota(s, drafts, plan)
	if dropFutileRescues(drafts) {
		fitDrafts(s, drafts)
	}
	for i := range drafts {
		keepWholeCPUs(&drafts[i])
		conclude(&drafts[i])
	}
	alertOnRollout(s, plan)
	chooseStartSizes(s, plan, drafts)
	for i := range drafts {
		start := &plan.Containers[drafts[i].index].AtCreation[drafts[i].r]
		if granted := admissible(&drafts[i], *start); granted != *start {
			*start, plan.Withheld = granted, true
		}
	}
	return plan
}

// newDrafts returns a draft for each resource of each container, in that order, with its base worked out.
func newDrafts(shared *round, w *state.Workload) []draft {
	s, now := shared.s, shared.now
	plan, subjects := &Plan{Containers: make([]ContainerPlan, len(s.Containers))}, make([]subject, len(s.Containers))
	shared.rules, shared.plan = s.Rules, plan
	drafts := make([]draft, len(s.Containers)*len(size.Resources))
	// Most outcomes have one step, the strategy's, so one allocation serves them all.
	steps := make([]Step, len(drafts))
	declaredClass := s.intendedQoS()
	for i := range s.Containers {
		c, cp := &s.Containers[i], &plan.Containers[i]
		past := w.Find(c.Name)
		if past == nil {
			past = &state.Container{}
		}
		cp.Name, cp.Decisions, cp.Readings = c.Name, past.Decisions, missingReadings(s, i, past, now)
		subjects[i] = subject{round: shared, index: i, c: c, past: past, decisions: &cp.Decisions}
		for _, r := range size.Resources {
			n := i*len(size.Resources) + int(r)
			cp.Resources[r].Steps = steps[n : n : n+1]
			drafts[n] = draft{Outcome: &cp.Resources[r], subject: &subjects[i], r: r, owner: c.Owner[r], track: &cp.Decisions.Resources[r]}
			findBase(&drafts[n], declaredClass == corev1.PodQOSGuaranteed)
		}
	}
	tie(shared, drafts, declaredClass)
	for i := range drafts {
		takeBounds(&drafts[i])
	}
	return drafts
}

// Template describes a new pod of the workload that goes from its admitted size to the given one.
func (s *Snapshot) Template(to func(container int) size.Size) *fit.Pod {
	pod := &fit.Pod{Shape: s.Shape, Containers: make([]fit.Container, len(s.Containers))}
	for i := range s.Containers {
		c := &s.Containers[i]
		pod.Containers[i] = c.ToFit(c.Admitted, to(i))
	}
	return pod
}

// change describes a new pod of the workload that goes from one size for each container to another.
func (s *Snapshot) change(from, to []size.Size) *fit.Pod {
	pod := s.Template(func(i int) size.Size { return to[i] })
	for i := range pod.Containers {
		pod.Containers[i].From = from[i]
	}
	return pod
}

// ToFit describes the container on its way from one size to another, within its owner's values.
func (c *Container) ToFit(from, to size.Size) fit.Container {
	result := fit.Container{Name: c.Name, Sidecar: c.Sidecar, Init: c.Init, Beside: c.Beside, From: from, To: to}
	for _, r := range size.Resources {
		result.Pinned[r] = c.Owner[r].Pinned()
		if c.Owner[r].bounded() {
			result.MinRequest[r] = c.Owner[r].Values.Request
		}
	}
	return result
}

// fitDrafts makes the pod as a whole admissible.
func fitDrafts(s *Snapshot, drafts []draft) {
	if len(drafts) == 0 {
		return
	}
	changed := slices.ContainsFunc(drafts, func(d draft) bool { return d.To != d.From })
	// A size class may have come, or changed, since the size in force was chosen.
	if !changed && (s.Constraints.Class == nil || !s.Acting() || !s.Freeze.IsZero()) {
		return
	}
	at := func(container int, r size.Resource) *draft { return &drafts[container*len(size.Resources)+int(r)] }
	pod := s.Template(func(i int) size.Size { return size.Size{at(i, size.CPU).To, at(i, size.Memory).To} })
	for i := range drafts {
		d := &drafts[i]
		pod.Containers[d.index].From[d.r] = d.settled()
		if !d.changes() && s.Autoscaler.Tracks(d.c.Name, d.r) {
			pod.Containers[d.index].Pinned[d.r] = true
		}
	}
	pod.KeepQoS = keepsQoS(s, drafts, pod.QoS(fit.Before))
	fit.Fit(pod, &s.Constraints)
	for i := range drafts {
		d := &drafts[i]
		c := &pod.Containers[d.index]
		if c.To[d.r] == d.To {
			continue
		}
		note := c.Notes[d.r]
		d.guard, d.To = note.Pass, c.To[d.r]
		d.step(note.Reason)
		// Keeping a request 1m under its limit, to stay Burstable, must not hide a guard's weightier reason.
		if d.blocker.IsZero() || !c.JustUnderLimit(d.r) {
			d.blocker = note.Reason
		}
		if d.blocker.Code == fit.LimitRange && d.To != d.From { // The proposal's reason names a size that is not given.
			d.blocker = d.blocker.Then(reason.New(fit.LimitRange, "So %s becomes %s.", d.r, d.r.PairText(d.To)))
		}
		if d.Cause == CauseNone || d.Reason.IsZero() {
			d.Cause, d.Reason = CauseStrategy, note.Reason
		}
	}
}
