// Package act steers pods to the sizes that package decide has chosen. It works out, for each pod,
// whether to resize it, take a resize back, replace it or wait, and follows it until it has its size.
package act

import (
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Work is what it takes to bring the pods to a Plan.
type Work struct {
	Actions []Action
	// Confirmed lists the pods whose resize the kubelet has now made.
	Confirmed []Confirmation
	// Resizing counts the pods whose resize it has yet to make.
	Resizing int
	// Behind lists the pods that lack their size, and Obstacle says why for the worst off.
	Behind   []Waiting
	Obstacle reason.Reason
	Alerts   []decide.Alert
	// Down tells of a pod that is not running because it was killed for memory, or is zero.
	Down reason.Reason
	// Refusing lists the caps that have no room for the successor of a failing pod.
	Refusing quota.Caps
	// Claims is what the pods need of their nodes, and what they can offer to their neighbours.
	Claims capacity.Claims
	// Soon is true if time alone, with no event, will shortly call for another look.
	Soon bool

	obstacleRank rank
}

// Waiting is a pod that lacks its size.
type Waiting struct {
	Pod    *decide.Pod
	Reason reason.Reason
}

// actor works out the steps for one workload.
type actor struct {
	*Work
	s    *decide.Snapshot
	w    *state.Workload
	plan *decide.Plan
	now  time.Time
	// canaryChosen and disrupted keep one round from picking two pods.
	canaryChosen, disrupted bool
	// taken is the room that this round's resizes take, by node.
	taken map[string]size.Amounts
}

// rank orders obstacles by how much they need a person.
type rank int

const (
	passing rank = iota + 1
	lasting
	failing
)

// Act works out the steps that bring each pod to a committed plan. It changes no argument.
func Act(s *decide.Snapshot, w *state.Workload, plan *decide.Plan, now time.Time) Work {
	a := &actor{Work: &Work{}, s: s, w: w, plan: plan, now: now}
	// A resize that the cache does not show yet may be the canary's.
	a.canaryChosen = len(w.Pods) > 0 && slices.ContainsFunc(s.Pods, func(p decide.Pod) bool { return a.lags(&p, w.Progress(p.UID).Sent) })
	for i := range s.Pods {
		switch p := &s.Pods[i]; {
		case p.Finished:
		case s.Batch:
			a.noteLoopingRun(p)
			a.claimFirmRaises(p, &state.Progress{})
		case w.Progress(p.UID).Phase != state.Evicted:
			a.actOn(p, w.Progress(p.UID))
		}
	}
	a.alertOnUnansweredKill()
	a.Claims.Stranded = a.isStranded()
	return *a.Work
}

// cacheLag is the longest that the cache is trusted to catch up with a write.
const cacheLag = 30 * time.Second

func (a *actor) lags(p *decide.Pod, sent state.Sent) bool {
	return p.Generation < sent.Generation && moment.Within(sent.At, cacheLag, a.now)
}

func (a *actor) actOn(p *decide.Pod, progress state.Progress) {
	a.noteDown(p)
	a.claimFirmRaises(p, &progress)
	if a.lags(p, progress.Sent) {
		a.Resizing++
		a.behind(p, passing, resizingReason(p))
		return
	}
	if p.Resize.State == decide.StateDone && progress.AwaitsKubelet() {
		a.Confirmed = append(a.Confirmed, Confirmation{p, progress.Sent.Summary})
	}
	if a.withdraw(p, &progress) || a.replaceTrapped(p, &progress) || a.yieldWhileFailing(p, &progress) || a.rescue(p, &progress) || a.replaceStuck(p, &progress) || a.relieve(p, &progress) {
		return
	}
	if !a.converge(p, &progress) && !a.freeCPU(p, &progress) && p.Resize.State != decide.StateDone {
		a.Resizing++
		a.behind(p, passing, pendingReason(p))
	}
}

func (a *actor) add(action Action) {
	a.Actions = append(a.Actions, action)
	a.takeRoom(&action)
	why := action.Reason
	if why.IsZero() {
		why = resizingReason(action.Pod)
	}
	a.behind(action.Pod, passing, why)
}

func (a *actor) behind(p *decide.Pod, r rank, why reason.Reason) {
	if last := len(a.Behind) - 1; last >= 0 && a.Behind[last].Pod == p {
		a.Behind = a.Behind[:last]
	}
	a.Behind = append(a.Behind, Waiting{p, why})
	if r <= a.obstacleRank {
		return
	}
	a.obstacleRank, a.Obstacle = r, why
	switch r {
	case lasting:
		a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityInfo, Reason: why})
	case failing:
		a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityCritical, Reason: why})
	case passing:
	}
}

func resizingReason(p *decide.Pod) reason.Reason {
	return reason.New(Resizing, "%s is being resized.", p.Name)
}

func pendingReason(p *decide.Pod) reason.Reason {
	switch p.Resize.State {
	case decide.StateDeferred:
		return reason.New(ResizeDeferred, "The node of %s has no room for its resize now: %s", p.Name, p.Resize.Message)
	case decide.StateInfeasible:
		return reason.New(ResizeInfeasible, "The node of %s can never grant its resize: %s", p.Name, p.Resize.Message)
	case decide.StateError:
		why := reason.New(ResizeError, "The kubelet failed to resize %s: %s", p.Name, strings.TrimSuffix(p.Resize.Message, ".")+".")
		if slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return c.Spec[size.Memory].LimitBelow(c.Actual[size.Memory]) }) {
			why = why.Then(reason.New(ResizeError, "The kubelet sets no memory limit below what the container holds, file cache included, and usage does not show all of that. A new pod gets the lower limit."))
		}
		return why
	default:
		return reason.New(Resizing, "The kubelet has not yet confirmed the resize of %s.", p.Name)
	}
}

// withdraw takes back a stuck resize, which would skew an HPA and block later changes. One that keeps another pod off the node gets no time.
func (a *actor) withdraw(p *decide.Pod, progress *state.Progress) bool {
	if progress.Phase == state.Stuck && progress.Resize.Holds(a.now) {
		return false // The pod may need a rescue meanwhile.
	}
	sent := progress.Sent
	ours := p.Undone == 0 && (progress.AwaitsKubelet() || !p.ResizedAt.IsZero())
	patient := (p.Resize.State == decide.StateDeferred && p.Host.KeepsOut == "") || p.Resize.State == decide.StateInProgress
	if p.Resize.State == decide.StateDone || !ours || (patient && moment.Within(moment.Later(sent.At, p.LastResize(a.now)), a.s.Rules.Timing.ResizeTimeout, a.now)) {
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
	// One that it began may yet show in the pod's status without having reached its cgroup, so it stays unproven.
	neverBegan := p.Resize.State == decide.StateDeferred || p.Resize.State == decide.StateInfeasible
	a.add(Action{
		Kind: ActionWithdraw, Pod: p, Sizes: pod.Containers, Urgent: true, Reason: pendingReason(p),
		UndoesRaise: neverBegan && progress.Raise.SeenAt.IsZero() && !progress.Raise.AfterUnproven,
	})
	return true
}

// podToFit describes a running pod on its way to the given sizes.
func (a *actor) podToFit(p *decide.Pod, to func(container int) size.Size) *fit.Pod {
	pod := &fit.Pod{Shape: p.Shape, InPlace: true, Containers: make([]fit.Container, 0, len(p.Containers)+len(p.Others))}
	for i := range p.Containers {
		if p.Containers[i].Present {
			c := a.s.Containers[i].ToFit(p.Containers[i].Spec, to(i))
			c.Restarts = a.s.Containers[i].RestartsOnResize
			pod.Containers = append(pod.Containers, c)
		}
	}
	pod.Containers = append(pod.Containers, p.Others...)
	return pod
}
