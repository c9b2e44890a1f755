package fit

import (
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// adjustForResize keeps the values that pods/resize cannot remove.
func adjustForResize(pod *Pod, _ *Constraints) {
	if !pod.InPlace {
		return
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		for _, r := range size.Resources {
			from := c.From[r]
			if c.To[r].Request == 0 {
				c.To[r].Request = from.Request
			}
			if c.To[r].Limit == 0 && from.Limit != 0 {
				c.To[r].Limit = max(from.Limit, c.To[r].Request)
				c.Notes[r] = Note{pod.pass, reason.New(LimitNotRemovable,
					"A running pod cannot lose its %s limit; it goes when the pod is replaced.", r)}
			}
		}
	}
}

func checkResize(pod *Pod, _ *Constraints, r size.Resource) reason.Reason {
	if pod.InPlace && pod.QoS(Before) == corev1.PodQOSBestEffort {
		return reason.New(BestEffort, "Kubernetes cannot resize a pod that has no requests or limits; it gets its size when it is replaced.")
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if to := c.To[r]; to != c.From[r] && to.Limit != 0 && to.Request > to.Limit {
			return reason.New(LimitNotRemovable, "The %s request of %s would pass its limit of %s.", r, c.Name, r.Text(to.Limit))
		}
	}
	return reason.Reason{}
}
