package simnode

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// inHook is true while the i-th container's first postStart hook runs. Only a hook that sleeps takes time.
// The kubelet reports no status meanwhile, so the events are the only sign that the container has started.
func (p *pod) inHook(i int, now time.Time) bool {
	c, spec := p.containers[i], p.spec(i)
	if c.runs > 0 || spec.Lifecycle == nil || spec.Lifecycle.PostStart == nil || spec.Lifecycle.PostStart.Sleep == nil {
		return false
	}
	if c.hookBegan.IsZero() {
		c.hookBegan, p.changed = now, true
		p.events = append(p.events,
			event{corev1.EventTypeNormal, "Pulled", fmt.Sprintf("Container image %q already present on machine", spec.Image)},
			event{corev1.EventTypeNormal, "Created", "Created container: " + c.name},
			event{corev1.EventTypeNormal, "Started", "Started container " + c.name})
	}
	return now.Sub(c.hookBegan) < time.Duration(spec.Lifecycle.PostStart.Sleep.Seconds)*time.Second
}
