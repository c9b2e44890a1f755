package decide

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// startupNoise is how far a start-up reading may pass the request without new pods getting more.
const startupNoise = 1.1

// chooseStartSizes works out what is published for new pods: the size in force, or more where booting takes more.
func chooseStartSizes(s *Snapshot, plan *Plan, drafts []draft) {
	boosted := false
	for i := range drafts {
		d := &drafts[i]
		start := startSize(d)
		plan.Containers[d.index].AtCreation[d.r], boosted = start, boosted || start != d.To
	}
	if !boosted {
		return
	}
	pod := s.change(plan.Sizes(), plan.StartSizes())
	pod.KeepQoS = true // The pod is to come down to the size in force in place.
	fit.Fit(pod, &s.Constraints)
	for i := range plan.Containers {
		plan.Containers[i].AtCreation = pod.Containers[i].To
	}
	if len(s.Quota.Caps) > 0 && len(s.Quota.Caps.Check(s.Project(plan.Sizes(), plan.StartSizes()))) > 0 {
		for i := range plan.Containers { // A rollout at the start-up size would not fit.
			plan.Containers[i].AtCreation = plan.Containers[i].Size()
		}
	}
}

func startSize(d *draft) size.Pair {
	s, c, r, inForce, track := d.s, d.c, d.r, d.To, d.track
	if !s.Acting() || d.eventual || d.s.RefusingCap(d.r) != nil || c.Reads.Request[r] != "" || c.Owner[r].Pinned() || inForce.IsZero() || s.Autoscaler.Tracks(c.Name, r) {
		return inForce
	}
	admitted, startup := c.Admitted[r], &d.past.Signs.Startup
	to := inForce
	if need := startup.Need(r); need > startupNoise*float64(inForce.Request) {
		request := r.Ceil(need)
		if r == size.CPU && (!s.ResizesRunningPods() || s.InPlace.Unsupported || c.RestartsOnResize[r]) {
			// A boot takes whatever CPU is idle, and this pod would keep it for good. The declared request is known to be enough.
			request = min(request, admitted.Request)
		}
		for _, most := range []int64{s.Rules.Max[r], c.Range[r].Max} {
			if most != 0 {
				request = min(request, most)
			}
		}
		to.Request = max(to.Request, request)
	}
	switch {
	case inForce.Limit == 0:
		return to
	case c.Owner[r].bounded():
	case s.Mode == v1alpha1.ModeAuto && !track.Trial.CanaryAt.IsZero() && track.AwaitsCanary(s.Rules.Timing.UndoWindow, d.now):
		to.Limit = max(to.Limit, track.Trial.Before.Limit)
	}
	to.Request = min(to.Request, to.Limit)
	if inForce.Request == inForce.Limit {
		to.Request = to.Limit
	}
	return to
}

// NewPod takes each container of a pod that is being created from its admitted size to the one that it gets.
// That is the published size, or else what the workload's first decision will start from. Where no node has room for
// that, the pod does without its start-up size. One that would preempt others does without its raises too.
func NewPod(s *Snapshot, now time.Time) []fit.Container {
	pod := newPod(s, now)
	lacksRoom := func() bool { return s.Nodes.HasRoom != nil && !s.Nodes.HasRoom(pod.Requests(fit.After)) }
	if slices.ContainsFunc(s.Containers, func(c Container) bool { return slices.Contains(c.Published.OnlyWithRoom[:], true) }) {
		if !lacksRoom() {
			return pod.Containers
		}
		s = s.republished(withoutStartUp)
		pod = newPod(s, now)
	}
	if s.Nodes.Preempts && !capacity.Holds(pod.Requests(fit.Before), pod.Requests(fit.After)) && lacksRoom() {
		pod = newPod(s.republished(withoutRaise), now)
	}
	return pod.Containers
}

// republished is the snapshot with other sizes for new pods.
func (s *Snapshot) republished(atCreation func(*Container, size.Resource) size.Pair) *Snapshot {
	other := *s
	other.Containers = slices.Clone(s.Containers)
	for i := range other.Containers {
		for _, r := range size.Resources {
			other.Containers[i].Published.AtCreation[r] = atCreation(&s.Containers[i], r)
		}
	}
	return &other
}

func withoutStartUp(c *Container, r size.Resource) size.Pair {
	to := c.Published.AtCreation[r]
	if c.Published.OnlyWithRoom[r] {
		to.Request = c.Published.InForce[r].Request
	}
	return to
}

// withoutRaise keeps a raised limit, which takes no room. A Guaranteed pod cannot, and its memory may be what keeps it alive.
func withoutRaise(c *Container, r size.Resource) size.Pair {
	to, declared := c.Published.AtCreation[r], c.Admitted[r]
	switch {
	case c.Owner[r].InSizing() || to.Request <= declared.Request:
	case !c.Admitted.Guaranteed():
		to.Request = max(declared.Request, r.Unit())
	case r == size.CPU:
		to = declared
	}
	return to
}

func newPod(s *Snapshot, now time.Time) *fit.Pod {
	shared := &round{s: s, now: now}
	drafts := newDrafts(shared, &state.Workload{})
	shared.published = true
	pod := s.Template(func(i int) size.Size { return s.Containers[i].Admitted })
	pod.KeepQoS = !s.choosesQoS(s.HasOwnersValues()) && !s.relaxes()
	for i := range drafts {
		d := &drafts[i]
		published, to := &d.c.Published, &pod.Containers[d.index].To[d.r]
		switch {
		case !published.Decided:
			// Without this, a pod could start in a QoS class that no resize can take it out of.
			*to = d.base
		case published.AtCreation[d.r] == published.Admitted[d.r]:
		case !published.AtCreation[d.r].IsZero() && (d.owner.InSizing() || (s.Acting() && published.Acting && d.declaresAsPublished())):
			*to = d.overFloors(published.AtCreation[d.r])
		}
		// The size was published for a Burstable pod. The fit would raise the request to the limit, which moves an autoscaler's scaling point.
		if d.r == size.CPU && pod.KeepQoS && to.Request < to.Limit && s.AdmittedQoS() == corev1.PodQOSGuaranteed {
			to.Request = max(to.Request, d.c.Admitted[d.r].Request)
			to.Limit = to.Request
		}
	}
	fit.Fit(pod, &s.Constraints)
	return pod
}

// overFloors raises a published size to the floors of the pod that arrives, whose template may be newer than the decision.
func (d *draft) overFloors(published size.Pair) size.Pair {
	d.To = published
	to := over(over(published, limitFloorAsDeclared(d)), readRequestFloor(d))
	if published.Request == published.Limit && to.Limit != 0 {
		to.Request = to.Limit
	}
	return to
}

// declaresAsPublished is false for a pod of a changed template, which gets the template's new values as they are.
func (d *draft) declaresAsPublished() bool {
	// Other webhooks run before and after Trimtab's, so each value may or may not be the admitted one yet.
	first, last := d.s.Constraints.LimitRanges.Admitted(d.c.Published.Declared)[d.r], d.c.Published.Admitted[d.r]
	if last.Request == 0 && last.Limit != 0 {
		first.Request = 0 // It was written as 0, which takes no default.
	}
	// A dry run can show a new template before the cache does. The earlier template's limit must not reach a pod that has none.
	if first.Limit != 0 && d.c.Admitted[d.r].Limit == 0 && d.c.Published.AtCreation[d.r].Limit != 0 {
		return false
	}
	matches := func(p size.Pair) bool {
		return (p.Request == first.Request || p.Request == last.Request) && (p.Limit == first.Limit || p.Limit == last.Limit)
	}
	return matches(d.c.Admitted[d.r]) || matches(d.c.Declared[d.r])
}
