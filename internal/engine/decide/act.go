package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// ActionKind is what is done to a pod.
type ActionKind int

// The kinds of action.
const (
	// ActionResize changes the pod in place.
	ActionResize ActionKind = iota
	// ActionWithdraw takes back a resize that the kubelet has not made.
	ActionWithdraw
	// ActionReplace evicts the pod, so that its successor starts at the new size.
	ActionReplace
	// ActionReplaceStuck evicts a pod that never started.
	ActionReplaceStuck
	// ActionRollingRestart replaces a lone replica by starting its successor first.
	ActionRollingRestart
)

// Action is one step for one pod.
type Action struct {
	Kind ActionKind
	Pod  *Pod
	// Sizes takes each container from its present size to the one it, or its successor, is to have.
	Sizes []fit.Container
	// Urgent actions rescue a pod, and no budget holds them back.
	Urgent bool
	// Reason is set for all but a resize, whose reasons are in the Plan.
	Reason reason.Reason
}

// Added is how much more the pod will request. It is negative for a saving.
func (a *Action) Added() size.Amounts {
	var added size.Amounts
	for i := range a.Sizes {
		added = added.Plus(a.Sizes[i].To.Requests().Minus(a.Sizes[i].From.Requests()))
	}
	return added
}

// Work is what it takes to bring the pods to a Plan.
type Work struct {
	Actions []Action
	// Confirmed lists the pods whose resize the kubelet has now made.
	Confirmed []*Pod
	// Resizing counts the pods whose resize it has yet to make.
	Resizing int
	// Behind counts the pods that lack their size, and Obstacle says why for the worst off.
	Behind   int
	Obstacle reason.Reason
	Alerts   []Alert
	// Soon is true if time alone, with no event, will shortly call for another look.
	Soon bool
}

// actor works out the steps for one workload.
type actor struct {
	*Work
	s          *Snapshot
	w          *state.Workload
	plan       *Plan
	atCreation []size.Size
	now        time.Time
	// canaryChosen and disrupted keep one round from picking two pods.
	canaryChosen, disrupted bool
	obstacleRank            rank
}

// rank orders obstacles by how much they need a person.
type rank int

const (
	passing rank = iota + 1
	lasting
	failing
)

// Act works out the steps that bring each pod to a committed plan. It changes no argument.
func Act(s *Snapshot, w *state.Workload, plan *Plan, atCreation []size.Size, now time.Time) Work {
	a := &actor{Work: &Work{}, s: s, w: w, plan: plan, atCreation: atCreation, now: now}
	// A resize that the cache does not show yet may be the canary's.
	a.canaryChosen = len(w.Pods) > 0 && slices.ContainsFunc(s.Pods, func(p Pod) bool { return a.lags(&p, w.Note(p.UID).Sent) })
	for i := range s.Pods {
		if p := &s.Pods[i]; !p.Finished && !s.Batch && !slices.Contains(w.Replacements.Evicted, p.UID) {
			a.actOn(p, w.Note(p.UID))
		}
	}
	return *a.Work
}

// cacheLag is the longest that the cache is trusted to catch up with a write.
const cacheLag = 30 * time.Second

func (a *actor) lags(p *Pod, sent state.Sent) bool {
	return p.Generation < sent.Generation && within(sent.At, cacheLag, a.now)
}

func (a *actor) actOn(p *Pod, note state.PodNote) {
	if a.lags(p, note.Sent) {
		a.Resizing++
		a.behind(passing, resizingReason(p))
		return
	}
	if p.Resize.State == StateDone && !note.Sent.At.IsZero() {
		a.Confirmed = append(a.Confirmed, p)
	}
	if a.withdraw(p, &note) || a.rescue(p, &note) || a.replaceStuck(p, &note) {
		return
	}
	if !a.converge(p, &note) && p.Resize.State != StateDone {
		a.Resizing++
		a.behind(passing, pendingReason(p))
	}
}

func (a *actor) add(action Action) {
	a.Actions = append(a.Actions, action)
	why := action.Reason
	if why.IsZero() {
		why = resizingReason(action.Pod)
	}
	a.behind(passing, why)
}

func (a *actor) behind(r rank, why reason.Reason) {
	a.Behind++
	if r <= a.obstacleRank {
		return
	}
	a.obstacleRank, a.Obstacle = r, why
	switch r {
	case lasting:
		a.Alerts = append(a.Alerts, Alert{Severity: v1alpha1.SeverityInfo, Reason: why})
	case failing:
		a.Alerts = append(a.Alerts, Alert{Severity: v1alpha1.SeverityCritical, Reason: why})
	case passing:
	}
}

func resizingReason(p *Pod) reason.Reason {
	return reason.New(Resizing, "%s is being resized.", p.Name)
}

func pendingReason(p *Pod) reason.Reason {
	switch p.Resize.State {
	case StateDeferred:
		return reason.New(ResizeDeferred, "The node of %s has no room for its resize now: %s", p.Name, p.Resize.Message)
	case StateInfeasible:
		return reason.New(ResizeInfeasible, "The node of %s can never grant its resize: %s", p.Name, p.Resize.Message)
	case StateError:
		return reason.New(ResizeError, "The kubelet failed to resize %s: %s", p.Name, p.Resize.Message)
	default:
		return reason.New(Resizing, "The kubelet has not yet confirmed the resize of %s.", p.Name)
	}
}

// withdraw takes back a stuck resize, which would skew an HPA and block later changes.
func (a *actor) withdraw(p *Pod, note *state.PodNote) bool {
	if note.Failure.OfWithdrawal && within(note.Failure.At, refusalPause, a.now) {
		return false // The pod may need a rescue meanwhile.
	}
	sent := note.Sent
	ours := !sent.At.IsZero() || (!p.ResizedAt.IsZero() && a.s.resizesRunningPods())
	patient := p.Resize.State == StateDeferred || p.Resize.State == StateInProgress
	if p.Resize.State == StateDone || !ours || (patient && within(later(sent.At, p.resizedAt(a.now)), a.s.Rules.Timing.ResizeTimeout, a.now)) {
		return false
	}
	pod := a.podToFit(p, func(i int) size.Size {
		c := &p.Containers[i]
		to := c.Actual
		if a.s.InPlace.NoLowerMemoryLimit && to[size.Memory].LimitBelow(c.Spec[size.Memory]) {
			to[size.Memory].Limit = c.Spec[size.Memory].Limit
		}
		return to
	})
	for i := range pod.Containers {
		pod.Containers[i].Pinned, pod.Containers[i].MinRequest = [len(size.Resources)]bool{}, size.Amounts{}
	}
	if fit.Fit(pod, &fit.Constraints{}); !pod.Changed() {
		return false
	}
	a.add(Action{Kind: ActionWithdraw, Pod: p, Sizes: pod.Containers, Urgent: true, Reason: pendingReason(p)})
	return true
}

// podToFit describes a running pod on its way to the given sizes.
func (a *actor) podToFit(p *Pod, to func(container int) size.Size) *fit.Pod {
	pod := &fit.Pod{Shape: p.Shape, InPlace: true, Containers: make([]fit.Container, 0, len(p.Containers)+len(p.Others))}
	for i := range p.Containers {
		if p.Containers[i].Present {
			c := a.s.Containers[i].toFit(p.Containers[i].Spec, to(i))
			c.Restarts = a.s.Containers[i].RestartsOnResize
			pod.Containers = append(pod.Containers, c)
		}
	}
	pod.Containers = append(pod.Containers, p.Others...)
	return pod
}
