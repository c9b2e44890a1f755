package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// setMaximum says where the autoscaler's maximum is set.
func (p *patient) setMaximum() string {
	a := p.Autoscaler
	switch {
	case hpa.IsManaged(a):
		return fmt.Sprintf("`trimtab autoscale %s -n %s --max N`", hpa.Workload(a), a.Namespace)
	case hpa.ScaledObject(a) != "":
		return "maxReplicaCount in the ScaledObject " + hpa.ScaledObject(a)
	default:
		return "its maxReplicas"
	}
}

func diagnosePinned(p *patient) []Finding {
	a := p.Autoscaler
	if !hpa.IsPinned(a) {
		return nil
	}
	wants := "more"
	if wish := hpa.Decide(&a.Spec, p.Input).Wish; wish > a.Spec.MaxReplicas {
		wants = fmt.Sprint(wish)
	}
	return []Finding{found(Warning, hpa.AtMaximumReplicas, "It is pinned at its maximum of %d replicas, and the load calls for %s.", a.Spec.MaxReplicas, wants).
		fix("Raise the maximum with %s, or give each pod more.", p.setMaximum())}
}

// diagnoseQuota reports the quota that stops the workload first, if one does before the maximum.
func diagnoseQuota(p *patient) []Finding {
	if p.pod == nil {
		return nil
	}
	var existing int64
	for i := range p.Pods {
		if quota.Counts(&p.Pods[i], p.now) {
			existing++
		}
	}
	most := int64(p.Autoscaler.Spec.MaxReplicas)
	room, why := most-existing, ""
	cost := quota.Cost(p.pod, nil)
	for _, c := range quota.CapsFor(p.quotas, p.pod) {
		if each, r := c.Dimension.Of(cost), c.Dimension.Resource; each > 0 && !c.Uncounted && c.Free()/each < room {
			room, why = c.Free()/each, fmt.Sprintf("%s has %s of %s left, and a pod takes %s", c.Quota, r.Text(c.Free()), c.Key, r.Text(each))
		}
	}
	for i := range p.quotas {
		q := &p.quotas[i]
		for _, key := range []corev1.ResourceName{corev1.ResourcePods, "count/pods"} {
			hard, capped := q.Status.Hard[key]
			used := q.Status.Used[key]
			if free := max(hard.Value()-used.Value(), 0); capped && quota.Covers(q, p.pod) && free < room {
				room, why = free, fmt.Sprintf("%s allows %d pods, and %d exist", q.Name, hard.Value(), used.Value())
			}
		}
	}
	if why == "" {
		return nil
	}
	return []Finding{found(Warning, MaximumOverQuota, "Quota holds only %d of its maximum of %d replicas: the ResourceQuota %s.", existing+room, most, why).
		fix("Raise the quota, or lower the maximum with %s.", p.setMaximum())}
}

// diagnoseProbe spares a worker that takes no traffic and is not scaled on CPU, for which readiness changes nothing.
func diagnoseProbe(p *patient) []Finding {
	if p.pod == nil || len(p.pod.ReadinessGates) > 0 {
		return nil
	}
	// The template leaves out injected sidecars, whose probes say nothing of the application.
	containers := p.pod.Containers
	if p.template != nil {
		containers = p.template.Containers
	}
	probed := slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil })
	serves := slices.ContainsFunc(containers, func(c corev1.Container) bool { return len(c.Ports) > 0 })
	onCPU := slices.ContainsFunc(hpa.Metrics(&p.Autoscaler.Spec), func(m hpa.Metric) bool {
		return m.FromResourceAPI() && m.Name == string(corev1.ResourceCPU)
	})
	if probed || (!serves && !onCPU) {
		return nil
	}
	return []Finding{found(Warning, NoReadinessProbe, "Its pods have no readiness probe, so new ones get traffic before they can serve it, and their start-up CPU counts as load.").
		fix("Add a readinessProbe to container %s.", containers[0].Name)}
}
