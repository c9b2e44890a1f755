package decide

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// What an autoscaler does to a size.
const (
	// TrackedByAutoscaler means that an autoscaler's target is a percentage of the request, so the size stays.
	TrackedByAutoscaler reason.Code = "TrackedByAutoscaler"
	// AutoscalerAbsent means that an autoscaler with a percentage is gone and may come back, so the size stays for a time.
	AutoscalerAbsent reason.Code = "AutoscalerAbsent"
	// AboveMinimumReplicas means that nothing shrinks while an autoscaler runs more pods than its minimum.
	AboveMinimumReplicas reason.Code = "AboveMinimumReplicas"
	// ScalingPoint means that the size leaves room for the usage at which an autoscaler adds pods.
	ScalingPoint reason.Code = "ScalingPoint"
	// JointModeEnded means that the request returned to the one that the autoscaler's percentage refers to.
	JointModeEnded reason.Code = "JointModeEnded"
)

// Autoscaler is what sizing must know of the autoscalers on a workload. The zero value is none.
type Autoscaler struct {
	Name        string
	MinReplicas int
	// Metrics lists its targets on CPU and memory.
	Metrics []hpa.Metric
	// Tolerance is how far above a target usage may be without more pods.
	Tolerance float64
	// Joint is true where the owner lets requests move freely under targets that are amounts.
	Joint bool
	// LeavingJoint is true while those amounts wait to become percentages again.
	LeavingJoint bool
	// Foreign is true if someone else made it, and may take it away for a while, as KEDA does in a pause.
	Foreign bool
	// absent lists what an autoscaler that is gone held at a percentage. Recall fills it in.
	absent []tracked
}

type tracked struct {
	container string
	r         size.Resource
}

// Add takes in one autoscaler. Of several on a workload, the strictest terms hold.
func (a *Autoscaler) Add(name string, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	least := int(hpa.MinReplicas(spec))
	if a.Name == "" {
		a.Name, a.MinReplicas = name, least
	}
	a.MinReplicas, a.Tolerance = min(a.MinReplicas, least), max(a.Tolerance, hpa.ToleranceOf(spec).Up)
	for _, m := range hpa.Metrics(spec) {
		if _, isResource := m.Resource(); isResource {
			a.Metrics = append(a.Metrics, m)
		}
	}
}

// target finds a target on a container's resource that is a percentage, or one that is an amount.
func (a *Autoscaler) target(container string, r size.Resource, percentage bool) (hpa.Metric, bool) {
	for _, m := range a.Metrics {
		if of, _ := m.Resource(); of == r && m.Covers(container) && m.IsUtilization() == percentage {
			return m, true
		}
	}
	return hpa.Metric{}, false
}

// Tracks reports whether the replica count depends on a container's request, or is about to again.
func (a *Autoscaler) Tracks(container string, r size.Resource) bool {
	_, percentage := a.target(container, r, true)
	_, amount := a.target(container, r, false)
	return percentage || (amount && a.LeavingJoint) || slices.Contains(a.absent, tracked{container, r})
}

// baseline is the request that the owner's percentages refer to.
func (c *Container) baseline(r size.Resource) int64 {
	return cmp.Or(c.Owner[r].Values.Defaulted().Request, c.Admitted[r].Request)
}

// scalingPoint is the container's share of the usage above which pods are added, or zero if no target is an amount.
func (d *draft) scalingPoint() float64 {
	a := &d.s.Autoscaler
	m, found := a.target(d.c.Name, d.r, false)
	if !found {
		return 0
	}
	var total int64
	for i := range d.s.Containers {
		if c := &d.s.Containers[i]; m.Covers(c.Name) && !c.Init {
			total += c.baseline(d.r)
		}
	}
	point := float64(m.Target) * (1 + a.Tolerance)
	if total == 0 {
		return point
	}
	return point * float64(d.c.baseline(d.r)) / float64(total)
}

// reachingLimit is the least limit under a target that is an amount. Throttling hides demand from the autoscaler,
// so a limit below the declared request would make it add pods more slowly than it does without sizing.
func (d *draft) reachingLimit(point float64) int64 {
	return max(d.r.Ceil(point*UsageMargin), d.c.baseline(d.r))
}

// proposeForAutoscaler asks for what joint mode needs.
func proposeForAutoscaler(d *draft) {
	a, point := &d.s.Autoscaler, d.scalingPoint()
	if point == 0 || d.owner.Pinned() {
		return
	}
	propose := func(to size.Pair, why reason.Reason) {
		d.To, d.Cause, d.Reason = to, CauseStrategy, why
		d.step(why)
	}
	keepJointHeadroom(d)
	if limit := d.r.Ceil(point * UsageMargin); a.Joint && d.base.Limit != 0 && float64(d.base.Limit) <= point && d.To.Limit < limit {
		to := size.Pair{Request: d.To.Request, Limit: limit}
		if d.link == tied {
			to.Request = limit
		}
		propose(to, reason.New(ScalingPoint, "The autoscaler %s adds pods above %s of %s, but with a limit of %s no pod can use that much.",
			a.Name, d.usageText(point), d.r, d.text(d.base.Limit)))
	}
}

// guardAutoscaler keeps sizing and the autoscaler from answering the same load.
func guardAutoscaler(d *draft) {
	a := &d.s.Autoscaler
	point := d.scalingPoint()
	switch {
	case d.c.Init:
	case a.Tracks(d.c.Name, d.r):
		// A rescue and an undo answer harm to a pod, which more pods would not heal.
		if d.Cause != CauseRescue && d.Cause != CauseUndo {
			d.narrow(d.besideAutoscaler(), func() reason.Reason { return trackedReason(d) })
		}
	case a.Name == "":
	case d.s.Replicas > a.MinReplicas && (!a.Joint || point == 0):
		d.noDecrease(func() reason.Reason {
			return reason.New(AboveMinimumReplicas, "The autoscaler %s runs %d pods, above its minimum of %d, so %s does not shrink now.", a.Name, d.s.Replicas, a.MinReplicas, d.r)
		})
	case point != 0:
		limit := d.reachingLimit(point)
		d.floorLimit(limit, func() reason.Reason {
			return reason.New(ScalingPoint, "The autoscaler %s adds pods above %s of %s, so the limit stays at %s or more.", a.Name, d.usageText(point), d.r, d.text(limit))
		})
	}
}

func trackedReason(d *draft) reason.Reason {
	a := &d.s.Autoscaler
	m, found := a.target(d.c.Name, d.r, true)
	switch {
	case a.Name == "":
		return reason.New(AutoscalerAbsent, "An autoscaler that held %s at a percentage of the request is gone, but may come back. So the size stays at %s until %s; `trimtab resume` ends the wait.",
			d.r, d.r.PairText(d.base), reason.Moment(d.past.Signs.Tracked[d.r].Add(d.rules.Timing.Retention)))
	case !found:
		return reason.New(TrackedByAutoscaler, "The autoscaler %s is leaving joint mode, so %s stays at %s.", a.Name, d.r, d.r.PairText(d.base))
	case d.base.Request == 0:
		return reason.New(TrackedByAutoscaler, "The autoscaler %s holds %s at %d%% of the request, but there is no request. It decides when pods are added, so the owner must choose it.", a.Name, d.r, m.Target)
	default:
		return reason.New(TrackedByAutoscaler, "The autoscaler %s holds %s at %d%% of the request, so it stays at %s. To have the request sized too, run `trimtab autoscale --joint`.",
			a.Name, d.r, m.Target, d.r.PairText(d.base))
	}
}
