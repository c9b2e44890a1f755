package decide

import (
	"maps"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// What nodes do to a size.
const (
	// MakesNodeRoom means that a decrease which was already safe was made early, because a pod on the same node waits for room.
	MakesNodeRoom reason.Code = "MakesNodeRoom"
	// CoversHotNode means that a pod runs on a node with no CPU to spare, so its request covers all that it uses.
	CoversHotNode reason.Code = "CoversHotNode"
	// CoversDailyPeak means that the pods cannot be moved off a full node, so their CPU request covers the last day's peak.
	CoversDailyPeak reason.Code = "CoversDailyPeak"
)

// Nodes is what the cluster's nodes mean for a workload as a whole. The zero value lets its pods go anywhere.
type Nodes struct {
	// Anchor says why the pods can never be moved, as the end of a sentence, and Budget why none may be evicted now.
	Anchor, Budget string
	// Bound is true where each pod belongs to one node, so that no other node's size is of use to it.
	Bound bool
	// HasRoom reports whether some node has room for a new pod with these requests. It is nil where that is unknown.
	HasRoom func(size.Amounts) bool
	// Preempts is true for a new pod that the scheduler may evict others for.
	Preempts bool
	// TakesSuccessor reports whether a pod with these requests would get a node once the pod with this UID is gone. It is nil where that is unknown.
	TakesSuccessor func(uid string, requests size.Amounts, now time.Time) bool

	// largestToday is Constraints.Node as the caller gave it, where Recall has put a larger one in its place.
	largestToday size.Amounts
}

// Anchor says why the workload's pods cannot be moved off a hot node, as the end of a sentence, or returns "".
func (s *Snapshot) Anchor() string {
	switch {
	case s.Nodes.Anchor != "":
		return s.Nodes.Anchor
	case s.Stateful:
		return "the workload is stateful"
	case s.Mode == v1alpha1.ModeOnCreate:
		return "the mode is OnCreate"
	case s.InPlace.Unsupported:
		return "this cluster cannot resize running pods"
	case s.Rules.Disruption == v1alpha1.DisruptionNever:
		return "its policy has disruption: Never"
	case s.Replicas < 2 || (s.ReplicasUnknown && s.hasLonePod()):
		return "the workload has no second replica"
	}
	// A pod of another revision is held only until the update ends.
	if i := slices.IndexFunc(s.Pods, func(p Pod) bool { return p.NotReplaceable != "" && !p.OtherRevision }); i >= 0 {
		cause, _, _ := strings.Cut(s.Pods[i].NotReplaceable, ";") // The remedy after it is for a pod that is failing.
		return cause
	}
	return ""
}

// hasLonePod reports whether one of a group's controllers has only one pod.
func (s *Snapshot) hasLonePod() bool {
	pods := map[string]int{}
	for i := range s.Pods {
		if !s.Pods[i].Finished {
			pods[s.Pods[i].Controller]++
		}
	}
	return slices.Contains(slices.Collect(maps.Values(pods)), 1)
}

const (
	day = 24 * time.Hour
	// peakMargin keeps the next peak, if it is a little higher, from costing another resize.
	peakMargin = 1.1
)

// dailyPeak is the CPU request that a pod keeps which cannot be moved, or zero. Once others have filled its node,
// nothing could give it back what it gave up at night. Step and Headroom are exact rules, and keep none.
// A Job has the peak of its runs anyway.
func (d *draft) dailyPeak(margin float64) int64 {
	if d.r != size.CPU || d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || d.s.Batch || d.s.Anchor() == "" {
		return 0
	}
	return d.belowLimit(d.past.Usage.Peak(d.r, day) * margin)
}

func coverDailyPeak(d *draft) {
	peak, covering := d.dailyPeak(1), d.dailyPeak(peakMargin)
	if covering <= d.target {
		return
	}
	why := func() reason.Reason {
		return reason.New(CoversDailyPeak, "The CPU request covers the recent peak of %s, since its pods cannot be moved if their node fills up: %s.", d.text(peak), d.s.Anchor())
	}
	switch d.target = covering; {
	case d.To.Request < d.base.Request:
		d.floorRequest(covering, why)
	case d.changes() || (d.base.Request < peak && (d.eventual || d.plan.Containers[d.index].Readings.IsZero())):
		d.To, d.Cause, d.Reason = d.withLimit(covering), CauseStrategy, why()
		d.step(d.Reason)
	case d.Reason.Code == strategy.WithinBand:
		d.Reason = why()
		d.step(d.Reason)
	}
}

// proposeForNodeRoom makes a decrease now that waits only to spare a resize, if a neighbour has no room for a raise.
func proposeForNodeRoom(d *draft) {
	if d.changes() || d.Reason.Code != strategy.CoolingDown {
		return
	}
	i := slices.IndexFunc(d.s.Pods, func(p Pod) bool { return p.Host.AwaitedBy[d.r] != "" })
	to := d.withLimit(max(d.target, d.minimum()))
	if i < 0 || to.Request >= d.base.Request {
		return
	}
	host := &d.s.Pods[i].Host
	d.To, d.Cause = to, CauseStrategy
	d.Reason = reason.New(MakesNodeRoom, "%s waits for %s on the node %s, so the request goes from %s to the %s that its usage calls for.",
		host.AwaitedBy[d.r], d.r, host.Name, d.text(d.base.Request), d.text(to.Request))
	d.step(d.Reason)
}

// proposeForHotNode raises the CPU request to what a pod on a hot node uses. Adaptive lets a short burst pass,
// since idle CPU covers it. A hot node has none, so there a pod is sure of its request and no more.
func proposeForHotNode(d *draft) {
	if d.r != size.CPU || d.owner.Pinned() || d.c.Init || d.rules.Strategy.Type != v1alpha1.StrategyAdaptive || d.rebased.cause != CauseNone {
		return
	}
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		if since := p.Host.HotSince[d.r]; since.IsZero() || d.now.Sub(since) < d.rules.Timing.Interval || p.InGrace(d.s, p.SampledAt) {
			continue
		}
		usage, _ := d.s.Reading(p, d.index, d.now)
		why := func() reason.Reason {
			return reason.New(CoversHotNode, "%s uses %s of CPU on the node %s, which has none to spare, so the request covers that.", p.Name, d.usageText(usage[d.r]), p.Host.Name)
		}
		switch covering := d.belowLimit(usage[d.r] * peakMargin); {
		case usage[d.r] <= float64(max(d.To.Request, d.minimum())):
		case usage[d.r] <= float64(d.base.Request):
			d.floorRequest(covering, why)
		default:
			d.To, d.Cause, d.Reason = d.withLimit(covering), CauseStrategy, why()
			d.step(d.Reason)
		}
	}
}

// belowLimit rounds an amount up, but not past the limit: covering what was used is no cause to raise that.
func (d *draft) belowLimit(amount float64) int64 {
	if d.To.Limit != 0 {
		return min(d.r.Ceil(amount), max(d.To.Limit, d.base.Limit))
	}
	return d.r.Ceil(amount)
}

// nodeMemory is how long a node that is gone counts as one that an autoscaler can bring back.
const nodeMemory = 28 * day

func recordLargestNode(s *Snapshot, w *state.Workload, now time.Time) {
	for r, today := range s.LargestNodeToday() {
		if seen := &w.LargestNode[r]; today >= seen.Amount || s.Nodes.Bound || !moment.Within(seen.At, nodeMemory, now) {
			*seen = state.Sighting{Amount: today, At: now}
		}
	}
}

// largestNode is the largest node that the pods could use in the last weeks.
func largestNode(s *Snapshot, w *state.Workload, now time.Time) size.Amounts {
	largest := s.Constraints.Node
	for r, seen := range w.LargestNode {
		if !s.Nodes.Bound && moment.Within(seen.At, nodeMemory, now) {
			largest[r] = max(largest[r], seen.Amount)
		}
	}
	return largest
}

// LargestNodeToday is the largest node that the pods may use and that exists now.
func (s *Snapshot) LargestNodeToday() size.Amounts {
	if s.Nodes.largestToday != (size.Amounts{}) {
		return s.Nodes.largestToday
	}
	return s.Constraints.Node
}
