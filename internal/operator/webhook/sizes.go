package webhook

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// newPodSizes takes each container of a new pod from the size it came with to the one published for it.
// Containers in declared were sized by an earlier call, and stay.
func newPodSizes(arrived *corev1.Pod, declared observe.Declared, sizing *v1alpha1.Sizing, rules *policy.Rules, constraints *fit.Constraints) *fit.Pod {
	pod, beforeClass := fit.FromSpec(&arrived.Spec), sizeclass.Inputs(arrived)
	guaranteed := pod.QoS(fit.Before) == corev1.PodQOSGuaranteed
	// The status lags behind a change of mode by a moment, so both must allow it.
	acting := sizing.Status.Mode != v1alpha1.ModeRecommend && cmp.Or(sizing.Spec.Mode, rules.Mode) != v1alpha1.ModeRecommend
	pod.KeepQoS = rules.Limits != v1alpha1.LimitsEqualRequests
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if _, sized := declared[c.Name]; sized {
			c.Pinned = [len(size.Resources)]bool{true, true}
			continue
		}
		status, owned := observe.StatusOf(sizing, c.Name), observe.SpecOf(sizing, c.Name)
		for _, r := range size.Resources {
			values := r.FromValues(r.Spec(owned).Values)
			pod.KeepQoS = pod.KeepQoS && values.IsZero()
			if status != nil {
				// Other values than those decided on come from a changed template, and pods get them as they are.
				var decided size.Size
				decided[r] = r.FromValues(r.Status(status).Declared)
				expected := constraints.LimitRanges.Admitted(decided)[r]
				input, adjusted := beforeClass[c.Name]
				asDecided := expected == c.From[r] || (adjusted && expected == input[r])
				takePublished(c, r, r.Status(status), !values.IsZero() || (acting && asDecided))
			} else if !values.IsZero() {
				// The Sizing came with its workload, whose first pods may get a QoS class that no resize could give them.
				c.To[r], c.Pinned[r] = decide.OwnersFirstSize(values, c.From[r], rules.Max[r], guaranteed), true
			}
		}
	}
	return pod
}

func takePublished(c *fit.Container, r size.Resource, status *v1alpha1.ResourceStatus, applies bool) {
	if to := cmp.Or(r.FromValues(status.AtCreation), r.FromValues(status.InForce)); !to.IsZero() && applies {
		c.To[r] = to
	}
	switch status.Control {
	case v1alpha1.ControlBounded:
		c.MinRequest[r] = r.FromValues(status.Owner).Request
	case v1alpha1.ControlFixed, v1alpha1.ControlHeld, v1alpha1.ControlExcluded:
		c.Pinned[r] = true
	case v1alpha1.ControlAutomatic:
	}
}

// takeStart fills in start values where nothing else has given one.
func takeStart(pod *fit.Pod, start map[string]size.Size) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		for _, r := range size.Resources {
			if c.To[r].IsZero() && !c.Pinned[r] {
				c.To[r] = start[c.Name][r]
			}
		}
	}
}
