package act

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// starvingShare of its request is what a pod uses that is held back, and saturatedShare of a node is all that it has.
// Both are below 1, since a reading is a mean.
const starvingShare, saturatedShare = 0.9, 0.99

// relieve tells the node's ledger what a pod needs and whether it can move, and moves it if the ledger has chosen it.
// It reports whether it did.
func (a *actor) relieve(p *decide.Pod, progress *state.Progress) bool {
	hot := slices.ContainsFunc(p.Host.HotSince[:], func(since time.Time) bool { return !since.IsZero() })
	if hot && !a.s.ResizesRunningPods() {
		a.alertOnHeldStarving(p)
	}
	if p.Host.Name == "" || !a.s.ResizesRunningPods() || (!hot && !a.lacksRequest(p)) {
		return false
	}
	claim := a.claimOf(p)
	cameBack := a.w.Moves.Code == PodMoved && p.CreatedAt.Sub(a.w.Moves.At) > -time.Second && p.CreatedAt.Sub(a.w.Moves.At) < arrivalTime
	claim.Unresizable, claim.MustNotWait = a.cannotTakeRoom(p, progress, &claim), cameBack || a.waitedInVain(p) || a.s.HasOwnersValues()
	if hot {
		claim.Stays, claim.Later = a.whyItStays(p, progress)
	}
	if why := moveReason(p, &claim); p.Host.Move && claim.Stays == "" && !why.IsZero() {
		a.disrupted = true
		a.add(Action{Kind: ActionMove, Pod: p, Sizes: a.successor(p), Urgent: true, Reason: why})
		return true
	}
	if r, starved := starvedOf(p, &claim); starved && p.Host.Unrelieved != "" {
		a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: reason.New(NodeHot,
			"%s No pod is moved: %s. Add a node, or move a pod yourself.", starvingReason(p, &claim, r), p.Host.Unrelieved)})
	}
	if hot || claim.Lacks != (size.Amounts{}) {
		a.Claims.Pods = append(a.Claims.Pods, claim)
	}
	return false
}

// alertOnHeldStarving warns of a pod on a hot node that needs back what Trimtab took, while a pause or the mode keeps it as it is.
func (a *actor) alertOnHeldStarving(p *decide.Pod) {
	for i := range p.Containers {
		usage, _ := a.s.Reading(p, i, a.now)
		for _, r := range size.Resources {
			c, since := &p.Containers[i], p.Host.HotSince[r]
			if has := c.Actual[r].Request; c.Sized && has < c.Declared[r].Request && starves(p, r, usage[r], has) && !since.IsZero() && a.now.Sub(since) >= a.s.Rules.Timing.Interval {
				why := reason.New(NodeHot, "%s uses %s of %s with a request of %s, and its node %s is hot.", p.Name, r.UsageText(usage[r]), r, r.Text(has), p.Host.Name)
				a.Alerts = append(a.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why.Then(a.s.Freeze).Then(reason.New(NodeHot,
					"Trimtab does not move it now. Run `trimtab restore`, and delete the pod."))})
				return
			}
		}
	}
}

// starves reports whether a pod uses all that it is sure of. Just under its request counts where a limit or the node holds it there.
func starves(p *decide.Pod, r size.Resource, usage float64, request int64) bool {
	held := guaranteed(p) || p.Host.Used[r] >= saturatedShare*float64(p.Node[r]) || (r == size.CPU && p.Host.Pressure > 0)
	return usage > float64(request) || (held && usage > starvingShare*float64(request))
}

func (a *actor) lacksRequest(p *decide.Pod) bool {
	for i := range p.Containers {
		for r, to := range a.plan.Containers[i].Size() {
			if c := &p.Containers[i]; c.Present && c.Actual[r].Request < to.Request {
				return true
			}
		}
	}
	return false
}

func (a *actor) claimOf(p *decide.Pod) capacity.Claim {
	pod := a.podToFit(p, func(i int) size.Size { return a.plan.Containers[i].Size() })
	claim := capacity.Claim{Pod: types.UID(p.UID), Successor: pod.Requests(fit.After)}
	for i := range pod.Containers {
		if container := a.s.ContainerIndex(pod.Containers[i].Name); container >= 0 {
			pod.Containers[i].From = p.Containers[container].Actual
		}
	}
	for _, r := range size.Resources {
		if lacks := claim.Successor[r] - pod.Requests(fit.Before)[r]; lacks > a.free(p)[r] && !p.Outdated {
			claim.Lacks[r] = lacks
		}
	}
	for i := range p.Containers {
		usage, _ := a.s.Reading(p, i, a.now)
		for _, r := range size.Resources {
			has := p.Containers[i].Actual[r].Request
			claim.Usage[r] += usage[r]
			claim.Starves[r] = claim.Starves[r] ||
				(claim.Lacks[r] > 0 && has < a.plan.Containers[i].Resources[r].To.Request && starves(p, r, usage[r], has))
		}
	}
	return claim
}

// cannotTakeRoom reports whether a pod would lack its request even if its node had the room.
func (a *actor) cannotTakeRoom(p *decide.Pod, progress *state.Progress, claim *capacity.Claim) bool {
	if !slices.ContainsFunc(specs(p), func(s size.Size) bool { return !s.IsZero() }) {
		return true
	}
	if progress.Resize.Code == ResizeDeferred {
		progress = &state.Progress{}
	}
	for i := range p.Containers {
		for r, to := range a.plan.Containers[i].Size() {
			have := p.Containers[i].Spec[r]
			if claim.Starves[r] && have.Request < to.Request && !a.refuseInPlace(p, progress, i, size.Resource(r), to.AtLeast(have), false).IsZero() {
				return true
			}
		}
	}
	return false
}

func starvedOf(p *decide.Pod, claim *capacity.Claim) (size.Resource, bool) {
	for _, r := range []size.Resource{size.Memory, size.CPU} {
		if claim.Starves[r] && !p.Host.HotSince[r].IsZero() {
			return r, true
		}
	}
	return size.CPU, false
}

func starvingReason(p *decide.Pod, claim *capacity.Claim, r size.Resource) reason.Reason {
	return reason.New(NodeHot, "%s needs %s more %s, and its node %s is full and uses %s of %s.",
		p.Name, r.Text(claim.Lacks[r]), r, p.Host.Name, r.UsageText(p.Host.Used[r]), r.Text(p.Node[r])).Then(crowdedReason(p, r))
}

// moveReason says whom a move would help. It is the zero Reason if that is nobody, as when the need has passed since the ledger chose.
func moveReason(p *decide.Pod, claim *capacity.Claim) reason.Reason {
	if r, starved := starvedOf(p, claim); starved {
		return reason.New(PodMoved, "%s So it is evicted, and its successor starts at the full size.", starvingReason(p, claim, r))
	}
	for _, r := range size.Resources {
		if waiting := p.Host.AwaitedBy[r]; waiting != "" && !p.Host.HotSince[r].IsZero() && !strings.HasSuffix(waiting, "/"+p.Name) {
			return reason.New(PodMoved, "%s is evicted from the node %s, which is full and uses %s of its %s of %s, to make room for %s.",
				p.Name, p.Host.Name, r.UsageText(p.Host.Used[r]), r.Text(p.Node[r]), r, waiting).Then(crowdedReason(p, r))
		}
	}
	return reason.Reason{}
}

// whyItStays says why a pod cannot be moved now, as the end of a sentence, and whether that will pass by itself.
func (a *actor) whyItStays(p *decide.Pod, progress *state.Progress) (why string, later bool) {
	moves := &a.w.Moves
	if anchor := a.s.Anchor(); anchor != "" {
		return anchor, false
	}
	if refusal := a.replacementRefusal(p, progress); !refusal.IsZero() {
		return strings.TrimSuffix(refusal.Message(), "."), false
	}
	switch {
	case moves.Holds(a.now) && moves.Code != PodMoved:
		return strings.TrimSuffix(moves.Message, "."), false
	case moves.Holds(a.now) || a.disrupted:
		return "a pod of its workload was moved a short time ago", true
	case a.s.Rollout.State != "" || p.Outdated || a.w.Replacements.Restarted != "":
		return "its workload is being rolled out", true
	case a.s.Variant.OthersBusy || !a.canSpare(p):
		return "its workload has no pod to spare", true
	case a.s.Nodes.Budget != "":
		return a.s.Nodes.Budget, true
	case p.InGrace(a.s, a.now):
		return "it has only just started", true
	case a.plan.Withheld || a.plan.DryRun != nil:
		return "its successor would not get its size yet", true
	default:
		return "", false
	}
}

// canSpare reports whether the workload has all of its pods, and its controller keeps a ready one. A pod that is ready goes only if all are.
func (a *actor) canSpare(p *decide.Pod) bool {
	var live, ready, readySiblings int
	for i := range a.s.Pods {
		other := &a.s.Pods[i]
		if other.Finished || a.w.Progress(other.UID).Phase == state.Evicted {
			continue
		}
		if live++; other.Unscheduled {
			return false
		}
		if other.Ready && other != p {
			if ready++; other.Controller == p.Controller {
				readySiblings++
			}
		}
	}
	return live >= a.s.Replicas && !a.awaitsSuccessor(live) && readySiblings > 0 && (!p.Ready || ready == live-1)
}

// paceMoves sets the wait until the workload's next move. It doubles with each pod that may itself be the successor of a recent move.
func paceMoves(s *decide.Snapshot, moves *state.Moves, moved *decide.Pod, why reason.Reason, now time.Time) {
	timing := &s.Rules.Timing
	first := capacity.PauseChecks * timing.Interval
	longest := max(first, longestForRoom*timing.RetryAfter)
	if !moment.Within(moves.At, moves.Wait+longest, now) || moves.Since.IsZero() {
		moves.Since = now.Truncate(time.Second)
	}
	if moved.CreatedAt.Before(moves.Since) {
		moves.Setback = state.Setback{}
	}
	moves.Setback, moves.Had = moves.Again(why, first, longest, now), map[string]size.Amounts{}
	for i := range moved.Containers {
		moves.Had[s.Containers[i].Name] = moved.Containers[i].Actual.Requests()
	}
}

// followsMove reports whether a pod may be the successor of the one that was last moved.
func (a *actor) followsMove(p *decide.Pod) bool {
	after := p.CreatedAt.Sub(a.w.Moves.At)
	return a.w.Moves.Code == PodMoved && after > -time.Second && after < arrivalTime
}

// isStranded reports whether the latest move has left a pod without a node: now, or for so long that no autoscaler can have helped.
func (a *actor) isStranded() bool {
	moves, timing := &a.w.Moves, &a.s.Rules.Timing
	if moves.Code != PodMoved {
		return false
	}
	if moment.Within(moves.At, arrivalTime, a.now) && a.s.LivePods() < a.s.Replicas {
		return true
	}
	return slices.ContainsFunc(a.s.Pods, func(p decide.Pod) bool {
		waitedInVain := p.WaitedForNode >= timing.StuckAfter && moment.Within(moves.At, longestForRoom*timing.RetryAfter, a.now)
		return a.followsMove(&p) && !p.Finished && (p.Unscheduled || waitedInVain)
	})
}
