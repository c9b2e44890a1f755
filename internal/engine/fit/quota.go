package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// QuotaNeedsValue means that a new pod is left as declared, since a quota demands a request or a limit that its size lacks.
const QuotaNeedsValue reason.Code = "QuotaNeedsValue"

// Cost is what the pod counts against a quota, on one side of the change.
func (p *Pod) Cost(side Side) size.Size {
	requests, limits := p.Requests(side), p.Limits(side)
	return size.Size{
		size.CPU:    {Request: requests[size.CPU], Limit: limits[size.CPU]},
		size.Memory: {Request: requests[size.Memory], Limit: limits[size.Memory]},
	}
}

// PeakCost is what a running pod counts during the change, with each container at the larger of its two sizes.
func (p *Pod) PeakCost() size.Size {
	peak := Pod{Shape: p.Shape, Containers: slices.Clone(p.Containers)}
	for i := range peak.Containers {
		c := &peak.Containers[i]
		c.To = quota.Max(c.From, c.To)
	}
	return peak.Cost(After)
}

// adjustForQuota resizes a running pod whole or not at all. A new pod gets as much as there is room for.
func adjustForQuota(pod *Pod, constraints *Constraints) {
	for _, r := range size.Resources {
		shortfall, short := quotaShortfall(pod, constraints, r)
		if !short {
			continue
		}
		pod.Retreat(r, Increases, shortfall.Reason(), func() bool {
			_, still := quotaShortfall(pod, constraints, r)
			return !still && !pod.InPlace
		})
	}
}

func quotaShortfall(pod *Pod, constraints *Constraints, r size.Resource) (quota.Shortfall, bool) {
	if len(constraints.Quota) == 0 {
		return quota.Shortfall{}, false
	}
	need := quota.Excess(pod.PeakCost(), pod.Cost(Before))
	if !pod.InPlace {
		need = (&quota.Projection{Before: pod.Cost(Before), After: pod.Cost(After), Replicas: 1}).Need()
	}
	for _, shortfall := range constraints.Quota.Short(need) {
		if shortfall.Dimension.Resource == r {
			return shortfall, true
		}
	}
	return quota.Shortfall{}, false
}

func checkQuota(pod *Pod, constraints *Constraints, r size.Resource) reason.Reason {
	if shortfall, short := quotaShortfall(pod, constraints, r); short {
		return shortfall.Reason()
	}
	for _, c := range constraints.Quota {
		lacks := func(side Side) bool {
			return slices.ContainsFunc(pod.Containers, func(each Container) bool { return c.Dimension.Of(each.Size(side)) == 0 }) ||
				slices.ContainsFunc(pod.Inits, func(init Init) bool { return c.Dimension.Of(init.Size) == 0 })
		}
		// A BestEffort pod may have been outside the quota's scope.
		if !pod.InPlace && lacks(After) && (!lacks(Before) || pod.QoS(Before) == corev1.PodQOSBestEffort) {
			return reason.New(QuotaNeedsValue, "The quota %s needs %s of every container, which the new size would lack; declare it in the template.", c.Quota, c.Key)
		}
	}
	return reason.Reason{}
}
