package decide

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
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
	{"limits", proposeDeclaredLimit},
	{"startup", proposeForStartup},
	{"quota-room", proposeForQuotaRoom},
	{"autoscaler", proposeForAutoscaler},
	{"saturation", proposeForSaturation},
	{"prevention", proposePrevention},
	{"undo", proposeUndo},
	{"eviction", proposeForEviction},
	{"rescue", proposeRescue},
}

// guards run next, in this order, while anything is proposed. Each can only take away from the proposal.
// What lasts comes before what passes, so that nobody waits for a change that cannot come. docs/guards.md documents the order.
var guards = []guard{
	{"owner", guardOwner},
	{"limits", guardUnchangedLimits},
	{"autoscaler", guardAutoscaler},
	{"startup", guardStartup},
	{"runtime", guardRuntime},
	{"lower-limit", guardLowerLimit},
	{"busy-loop", guardBusyLoop},
	{"file-cache", guardFileCache},
	{"leak", guardLeak},
	{"cap", guardCap},
	{"maximum", guardMaximum},
	{"futile", guardFutileRescue},
	{"data", guardData},
	{"hold", guardHold},
	{"canary", guardCanary},
	{"window", guardWindow},
	{"rollout", guardRollout},
	{"mode", guardMode},
}

// Decide chooses a size for each container. It changes neither argument.
func Decide(s *Snapshot, w *state.Workload, now time.Time) Plan {
	plan := &Plan{Containers: make([]ContainerPlan, len(s.Containers))}
	drafts := newDrafts(s, w, plan, now)
	for i := range drafts {
		d := &drafts[i]
		for _, g := range proposers {
			d.guard = g.name
			g.run(d)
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
		conclude(&drafts[i])
	}
	alertOnRollout(s, plan)
	return *plan
}

// newDrafts returns a draft for each resource of each container, in that order, with its base worked out.
func newDrafts(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) []draft {
	drafts := make([]draft, len(s.Containers)*len(size.Resources))
	// Most outcomes have one step, the strategy's.
	steps := make([]Step, len(drafts))
	declaredClass := s.admittedQoS()
	for i := range s.Containers {
		c, cp := &s.Containers[i], &plan.Containers[i]
		memory := w.Find(c.Name)
		if memory == nil {
			memory = &state.Container{}
		}
		cp.Name, cp.decisions, cp.Readings = c.Name, memory.Decisions, missingReadings(s, i, memory, now)
		for _, r := range size.Resources {
			n := i*len(size.Resources) + int(r)
			d := &drafts[n]
			cp.Resources[r].Steps = steps[n : n : n+1]
			d.Outcome, d.s, d.rules, d.now, d.plan = &cp.Resources[r], s, s.Rules, now, plan
			d.index, d.c, d.r, d.owner = i, c, r, c.Owner[r]
			d.memory, d.decisions, d.track = memory, &cp.decisions, &cp.decisions.Resources[r]
			findBase(d, declaredClass == corev1.PodQOSGuaranteed)
		}
	}
	tie(s, drafts, declaredClass)
	return drafts
}

func (s *Snapshot) admittedQoS() corev1.PodQOSClass {
	for i := range s.Containers {
		if !s.Containers[i].Admitted.IsZero() && !s.Containers[i].Admitted.Guaranteed() {
			return corev1.PodQOSBurstable
		}
	}
	return s.Template(func(i int) size.Size { return s.Containers[i].Admitted }).QoS(fit.After)
}

// Template describes a new pod of the workload that goes from its admitted size to the given one.
func (s *Snapshot) Template(to func(container int) size.Size) *fit.Pod {
	pod := &fit.Pod{Shape: s.Shape, Containers: make([]fit.Container, len(s.Containers)), KeepQoS: s.Rules.Limits != v1alpha1.LimitsEqualRequests}
	for i := range s.Containers {
		c := &s.Containers[i]
		pod.Containers[i] = c.toFit(c.Admitted, to(i))
		if c.Owner[size.CPU].inSizing() || c.Owner[size.Memory].inSizing() {
			pod.KeepQoS = false
		}
	}
	return pod
}

func (c *Container) toFit(from, to size.Size) fit.Container {
	result := fit.Container{Name: c.Name, Sidecar: c.Sidecar, From: from, To: to}
	for _, r := range size.Resources {
		result.Pinned[r] = c.Owner[r].pinned()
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
	changed, rebased := false, false
	for i := range drafts {
		changed = changed || drafts[i].To != drafts[i].From
		rebased = rebased || drafts[i].base != drafts[i].From
	}
	// A size class may have come, or changed, since the size in force was chosen.
	if !changed && (s.Constraints.Class == nil || !s.acting() || !s.Freeze.IsZero()) {
		return
	}
	at := func(container int, r size.Resource) *draft { return &drafts[container*len(size.Resources)+int(r)] }
	pod := s.Template(func(i int) size.Size { return size.Size{at(i, size.CPU).To, at(i, size.Memory).To} })
	for i := range drafts {
		d := &drafts[i]
		// A template's new values reach pods whatever is decided here, so they are the size to fall back on.
		pod.Containers[d.index].From[d.r] = d.From
		if d.baseCause == CauseTemplate {
			pod.Containers[d.index].From[d.r] = d.base
		}
		if !d.changes() && s.Autoscaler.tracks(d.c.Name, d.r) {
			pod.Containers[d.index].Pinned[d.r] = true
		}
		pod.KeepQoS = pod.KeepQoS && d.baseCause != CauseOwner
	}
	// Automatic changes keep the class of the size in force, even where an owner's values chose it.
	pod.KeepQoS = pod.KeepQoS || (!rebased && s.Rules.Limits != v1alpha1.LimitsEqualRequests)
	// A Burstable template gets its class back once nothing asks for Guaranteed.
	pod.KeepQoS = pod.KeepQoS && (drafts[0].guaranteed || pod.QoS(fit.Before) != corev1.PodQOSGuaranteed)
	// A class without bursting makes every new pod Guaranteed.
	pod.KeepQoS = pod.KeepQoS && (s.Constraints.Class == nil || !s.Constraints.Class.EqualLimits)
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
		// One unit under the limit is not what holds a size back.
		if d.blocker.IsZero() || !c.JustUnderLimit(d.r) {
			d.blocker = note.Reason
		}
		if d.Cause == CauseNone || d.Reason.IsZero() {
			d.Cause, d.Reason = CauseStrategy, note.Reason
		}
	}
}
