package fit

import (
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

func (p *Pod) breaksQoS() bool {
	before := p.QoS(Before)
	mayChange := !p.InPlace && (!p.KeepQoS || before == corev1.PodQOSBestEffort)
	return !mayChange && p.QoS(After) != before
}

func adjustForQoS(pod *Pod, _ *Constraints) {
	if !pod.breaksQoS() {
		return
	}
	switch pod.QoS(Before) {
	case corev1.PodQOSGuaranteed:
		keepGuaranteed(pod)
	case corev1.PodQOSBurstable:
		keepBurstable(pod)
	case corev1.PodQOSBestEffort:
	}
}

// keepGuaranteed raises each request to its limit, never the other way: a lower limit can kill.
func keepGuaranteed(pod *Pod) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		for _, r := range size.Resources {
			if limit := c.To[r].Limit; c.To[r].Request != limit {
				pod.Set(c, r, size.Pair{Request: limit, Limit: limit}, qosRefusal(pod))
			}
		}
	}
}

// keepBurstable puts one request just under its limit. It prefers one that was under it before, so that nothing shrinks.
func keepBurstable(pod *Pod) {
	for _, wasUnder := range []bool{true, false} {
		for _, r := range size.Resources {
			for i := range pod.Containers {
				c := &pod.Containers[i]
				from, to := c.From[r], c.To[r]
				to.Request = max(to.Limit-r.Unit(), min(from.Request, to.Limit-1))
				if c.Pinned[r] || to.Request < max(c.MinRequest[r], 1) || from == c.To[r] || wasUnder != (from.Request != from.Limit) {
					continue
				}
				pod.Set(c, r, to, reason.New(QoSClass,
					"The %s request stays just under its limit of %s, which keeps the pod Burstable.", r, r.Text(to.Limit)))
				return
			}
		}
	}
}

func checkQoS(pod *Pod, _ *Constraints, r size.Resource) reason.Reason {
	if !pod.Changes(r) || !pod.breaksQoS() {
		return reason.Reason{}
	}
	return qosRefusal(pod)
}

func qosRefusal(pod *Pod) reason.Reason {
	return reason.New(QoSClass, "This size would make a %s pod %s, which cannot be done in place; only a new pod can have another QoS class.",
		pod.QoS(Before), pod.QoS(After))
}

// JustUnderLimit reports whether all that Fit did to a value was to keep the pod Burstable.
func (c *Container) JustUnderLimit(r size.Resource) bool {
	gap := c.To[r].Limit - c.To[r].Request
	return c.Notes[r].Reason.Code == QoSClass && !c.Pinned[r] && gap > 0 && gap <= r.Unit()
}
