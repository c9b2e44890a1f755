package decide

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// bound is a floor or a ceiling that holds for automatic sizing, whatever is in force. In a bound, zero is no bound.
type bound struct {
	of  func(*draft) size.Pair
	why func(*draft) reason.Reason
}

// floors are what keeps a workload from being worse off than declared. A size below one is raised to it.
var floors = []bound{
	{baselineFloor, baselineReason},
	{placeholderFloor, placeholderReason},
	{limitFloorAsDeclared, limitKeeper},
	{readRequestFloor, readRequestReason},
	{refusedFloor, refusedReason},
}

// ceilings stop routine raises that would do harm or no good. A rescue passes them. A size above one comes down to it.
var ceilings = []bound{
	{baselineCeiling, baselineReason},
	{quotaCeiling, quotaCeilingReason},
	{followerCeiling, followerReason},
}

// A pause holds every size but one that is outside these, where it keeps pods out of a quota or misleads an autoscaler.
var (
	floorsInPause   = []bound{{baselineFloor, baselineReason}}
	ceilingsInPause = []bound{{baselineCeiling, baselineReason}, {quotaCeiling, quotaCeilingReason}}
)

// takeBounds brings the base inside the floors and the ceilings, as after an upgrade or a change of a setting.
func takeBounds(d *draft) {
	if d.owner.Pinned() || !d.s.Acting() {
		return
	}
	if !d.s.MayUndoHarm() {
		alertOnFrozenHarm(d)
		return
	}
	floors, ceilings := floors, ceilings
	if !d.s.Freeze.IsZero() {
		floors, ceilings = floorsInPause, ceilingsInPause
	}
	take := func(to size.Pair, why func(*draft) reason.Reason) {
		if d.link == tied {
			to.Request = max(to.Request, to.Limit)
			to.Limit = to.Request
		}
		if to != d.base {
			d.rebase(to, max(d.rebased.cause, CauseTemplate), why(d).Then(reason.New(LimitReturned, "So %s returns to %s.", d.r, d.r.PairText(to))))
		}
	}
	d.guard = "ceiling"
	for _, b := range ceilings {
		if most := b.of(d); !most.IsZero() {
			take(under(d.base, most, d.link), b.why)
		}
	}
	d.guard = "floor"
	for _, b := range floors {
		if least := b.of(d); !least.IsZero() {
			take(over(d.base, least), b.why)
		}
	}
}

// alertOnFrozenHarm warns where a size that must be held keeps pods out of a quota, or misleads an autoscaler.
func alertOnFrozenHarm(d *draft) {
	var why reason.Reason
	switch {
	case under(d.base, quotaCeiling(d), d.link) != d.base:
		why = reason.New(YieldsQuota, "The quota %s refuses pods, and this workload holds a raised %s size of %s.", d.s.RefusingCap(d.r).Quota, d.r, d.r.PairText(d.base))
	case d.base.Request < baselineFloor(d).Request:
		why = baselineReason(d).Then(reason.New(TrackedByAutoscaler, "Pods request %s, so the autoscaler adds pods too early.", d.text(d.base.Request)))
	case under(d.base, baselineCeiling(d), d.link) != d.base:
		why = baselineReason(d).Then(reason.New(TrackedByAutoscaler, "Pods request %s, so the autoscaler adds pods too late.", d.text(d.base.Request)))
	default:
		return
	}
	d.alert(v1alpha1.SeverityWarning, reason.New(why.Code, "%s %s", why, d.s.Freeze))
}

// over raises each value to its floor. It adds no limit.
func over(p, least size.Pair) size.Pair {
	if p.Request = max(p.Request, least.Request); p.Limit != 0 {
		p.Limit = max(p.Limit, least.Limit, p.Request)
	}
	return p
}

// under lowers each value to its ceiling. It adds no limit. A tied request comes down only if its limit may.
func under(p, most size.Pair, how link) size.Pair {
	if most.Request != 0 && how != tied {
		p.Request = min(p.Request, most.Request)
	}
	if most.Limit != 0 && p.Limit != 0 {
		p.Limit = min(p.Limit, most.Limit)
		p.Request = min(p.Request, p.Limit)
	}
	return p
}

func guardFloors(d *draft) {
	for _, b := range floors {
		if least := b.of(d); !least.IsZero() {
			why := func() reason.Reason { return b.why(d) }
			d.floorLimit(least.Limit, why)
			d.floorRequest(least.Request, why)
		}
	}
}

func guardCeilings(d *draft) {
	if d.Cause == CauseRescue || d.Cause == CauseUndo {
		return
	}
	hold := func(b bound) {
		most := b.of(d)
		if most.Request != 0 {
			most.Request = max(most.Request, d.base.Request)
		}
		if most.Limit != 0 {
			most.Limit = max(most.Limit, d.base.Limit)
		}
		if d.link == tied {
			most.Limit = cmp.Or(most.Limit, most.Request)
		}
		if !most.IsZero() {
			d.narrow(under(d.To, most, d.link), func() reason.Reason { return b.why(d) })
		}
	}
	for _, b := range ceilings {
		hold(b)
	}
	// These stop a raise, but are no cause to take back what running pods have.
	hold(bound{readMemoryCeiling, followerReason})
	if !d.Cause.Urgent() {
		hold(bound{refusedCeiling, refusedReason})
		hold(bound{ownersCeiling, ownersCeilingReason})
	}
}

// baselineFloor gives an autoscaler the request that its owner chose the percentage for.
func baselineFloor(d *draft) size.Pair {
	if !d.s.Autoscaler.Tracks(d.c.Name, d.r) {
		return size.Pair{}
	}
	return size.Pair{Request: d.c.baseline(d.r)}
}

// baselineCeiling is for CPU only: more pods can make up for less CPU in each, but not for less memory.
func baselineCeiling(d *draft) size.Pair {
	most := baselineFloor(d)
	switch {
	case d.r != size.CPU:
		return size.Pair{}
	case most.Request != 0 && (d.link == tied || d.refusal() != nil): // A policy may tie them as well.
		most.Limit = max(most.Request, d.c.Admitted[d.r].Limit)
	}
	return most
}

func baselineReason(d *draft) reason.Reason {
	code := TrackedByAutoscaler
	if d.s.Autoscaler.LeavingJoint {
		code = JointModeEnded
	}
	return reason.New(code, "The autoscaler's percentage refers to a %s request of %s.", d.r, d.text(d.c.baseline(d.r)))
}

// idle is the most that a container uses which only sleeps.
var idle = size.Usage{5, 16 * float64(size.Mi)}

// placeholderFloor keeps the size of a pod whose job is to be preempted: the room that it holds is its purpose.
func placeholderFloor(d *draft) size.Pair {
	if usage := &d.past.Usage; !d.s.LowPriority || !d.owner.Automatic() || usage.Empty() ||
		usage.Peak(size.CPU, history.Span) > idle[size.CPU] || usage.Peak(size.Memory, history.Span) > idle[size.Memory] {
		return size.Pair{}
	}
	return d.c.Admitted[d.r]
}

func placeholderReason(*draft) reason.Reason {
	return reason.New(Placeholder, "The pod has a priority below 0 and uses nothing. It looks like a placeholder that keeps room for other pods, so it keeps its size.")
}

// limitFloorAsDeclared keeps the declared limit. A limit that the template lacks is Trimtab's own, and has no floor.
func limitFloorAsDeclared(d *draft) size.Pair {
	declared := d.c.Admitted[d.r].Limit
	if !d.owner.Automatic() || d.To.Limit == 0 || d.To.Limit >= declared || limitKeeper(d).IsZero() {
		return size.Pair{}
	}
	return size.Pair{Limit: declared}
}

// limitKeeper says why the limit may not go below the declared one, or returns the zero Reason if it may.
func limitKeeper(d *draft) reason.Reason {
	reads, limit := &d.c.Reads, d.r.PairText(size.Pair{Request: d.c.Admitted[d.r].Limit})
	shrinks := d.published || (d.s.GuaranteedMode() == v1alpha1.GuaranteedShrink &&
		((d.link == tied && d.s.AdmittedQoS() == corev1.PodQOSGuaranteed) || d.rules.Limits == v1alpha1.LimitsEqualRequests))
	switch {
	case d.pinsCores():
		return wholeCPUsReason(d).Then(reason.New(WholeCPUs, "It does not go below that."))
	case reads.Limit[d.r] != "":
		return reason.New(ReadByPod, "The pod reads its %s limit as %s, so the limit stays at %s.", d.r, reads.Limit[d.r], limit)
	case !shrinks && d.link == tied && d.s.GuaranteedMode() == v1alpha1.GuaranteedKeep:
		return reason.New(GuaranteedKept, "The pod is Guaranteed, so its %s request stays at the declared limit of %s. To let the request fall, set guaranteed: Relax.", d.r, limit)
	case !shrinks:
		return reason.New(DeclaredLimit, "The declared %s limit of %s is not lowered.", d.r, limit)
	case reads.Runtime != "" || d.c.Heap.Setting != "":
		return reason.New(ReadByPod, "The container's runtime may size itself from its limits (%s), so the %s limit stays at %s.", cmp.Or(d.c.Heap.Setting, reads.Runtime), d.r, limit)
	case d.r == size.Memory && reads.MemoryVolume != "":
		return reason.New(ReadByPod, "The files in the volume %s count as memory, so the memory limit stays at %s.", reads.MemoryVolume, limit)
	case !d.published && !d.past.Signs.Startup.Seen():
		return reason.New(StartupNeed, "The %s limit stays at %s until a start of the container has been measured.", d.r, limit)
	default:
		return reason.Reason{}
	}
}

func readRequestFloor(d *draft) size.Pair {
	if !d.owner.Automatic() || d.c.Reads.Request[d.r] == "" {
		return size.Pair{}
	}
	return size.Pair{Request: d.c.Admitted[d.r].Request}
}

func readRequestReason(d *draft) reason.Reason {
	return reason.New(ReadByPod, "The pod reads its %s request as %s, so the request stays at %s or more.", d.r, d.c.Reads.Request[d.r], d.text(d.c.Admitted[d.r].Request))
}

// readMemoryCeiling keeps a memory value from chasing a heap or a cache that is sized from it.
func readMemoryCeiling(d *draft) (most size.Pair) {
	if d.r != size.Memory {
		return most
	}
	if d.c.Reads.Request[d.r] != "" {
		most.Request = d.c.Admitted[d.r].Request
	}
	if d.c.Heap.FollowsLimit || d.c.Reads.Limit[d.r] != "" {
		most.Limit = d.c.Admitted[d.r].Limit
	}
	return most
}

// followerCeiling takes back the raises that a container has been seen to fill at its next start.
func followerCeiling(d *draft) size.Pair {
	if d.r != size.Memory || !d.past.Signs.FollowsLimit || !d.owner.Automatic() {
		return size.Pair{}
	}
	return size.Pair{Limit: max(d.c.Admitted[d.r].Limit, d.decisions.Crowded.Limit, d.decisions.RescuedLimit)}
}

func followerReason(*draft) reason.Reason {
	return reason.New(UsageFollowsSize, "The container takes a share of whatever memory it is given, so its limit is raised only after an OOM kill.")
}

// RefusingCap finds a cap on a resource that refuses pods, this workload's or a neighbour's.
func (s *Snapshot) RefusingCap(r size.Resource) *quota.Cap {
	own := quota.Blamed(s.PodsRefused)
	if i := slices.IndexFunc(own, func(c quota.Cap) bool { return c.Dimension.Resource == r }); i >= 0 {
		return &own[i]
	}
	for i := range s.Quota.Caps {
		if c := &s.Quota.Caps[i]; c.Dimension.Resource == r && (c.Refuses != "" || c.RefusesPod != "") {
			return c
		}
	}
	return nil
}

// quotaCeiling gives a raise back while pods lack the room that it takes. A missing pod does more harm than one of the declared size.
func quotaCeiling(d *draft) size.Pair {
	refusing, declared := d.s.RefusingCap(d.r), d.c.Admitted[d.r]
	if refusing == nil {
		return size.Pair{}
	}
	// A running pod cannot lose a request, so where none was declared the least one stands in.
	most := size.Pair{Request: max(d.c.baseline(d.r), d.r.Unit())}
	// Where the workload's own pods are refused, the limit goes back too: another webhook may set their request from it.
	if (refusing.Dimension.Limit || d.link == tied || d.s.PodsRefused != "") && d.owner.Automatic() && declared.Limit != 0 {
		most.Limit = max(declared.Limit, LimitInUse(d.past, d.r))
	}
	return most
}

// LimitInUse is the part of a limit that cannot be given back: memory that is in use, or that ended a crash loop.
func LimitInUse(past *state.Container, r size.Resource) int64 {
	if r != size.Memory || past == nil {
		return 0
	}
	return max(past.Decisions.RescuedLimit, r.Ceil(past.Usage.LatestPeak(r)*UsageMargin))
}

func quotaCeilingReason(d *draft) reason.Reason {
	c := d.s.RefusingCap(d.r)
	refused := "the pods of " + cmp.Or(c.Refuses, "this workload")
	if c.Refuses == "" && c.RefusesPod != "" {
		refused = "the pod " + c.RefusesPod
	}
	return reason.New(YieldsQuota, "The quota %s has no %s left for %s, so raises above the declared size are given back.", c.Quota, c.Key, refused)
}
