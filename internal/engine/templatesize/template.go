package templatesize

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Template is a workload as a file has it, which may be ahead of the cluster.
type Template struct {
	Spec *corev1.PodSpec
	// Injected holds what the file says of containers that a webhook adds. A value of zero is left to the webhook.
	Injected map[string]size.Size
	// Autoscalers are those beside it in the files.
	Autoscalers []*hpa.Autoscaler
}

// over returns the snapshot with the file's word in place of the cluster's. The cluster's containers keep their places.
func (t *Template) over(live *decide.Snapshot) *decide.Snapshot {
	s := *live
	s.Containers, s.Autoscaler.Metrics = slices.Clone(live.Containers), slices.Clone(live.Autoscaler.Metrics)
	for _, a := range t.Autoscalers {
		s.Autoscaler.Add(a.Name, &a.Spec)
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		own := fit.Find(t.Spec, c.Name)
		if own == nil {
			for r, stated := range t.Injected[c.Name] {
				if stated.Request != 0 {
					c.Declared[r].Request, c.Admitted[r].Request = stated.Request, stated.Request
				}
				if stated.Limit != 0 {
					c.Declared[r].Limit, c.Admitted[r].Limit = stated.Limit, stated.Limit
				}
			}
			continue
		}
		if declared := size.FromRequirements(own.Resources); declared != c.Declared {
			c.Declared, c.Admitted = declared, s.Constraints.LimitRanges.Complete(own.Resources)
		}
		if heap := profile.ReadHeap(own); heap.Setting != "" {
			c.Heap = heap
		}
	}
	// A container that is new in the file has no history, but it counts for the pod's QoS class and for a quota.
	s.Pods = slices.Clone(s.Pods)
	for _, own := range t.Spec.Containers {
		if s.ContainerIndex(own.Name) >= 0 {
			continue
		}
		c := decide.NewContainer(own.Name, size.FromRequirements(own.Resources), s.Rules)
		c.Admitted = s.Constraints.LimitRanges.Complete(own.Resources)
		s.Containers = append(s.Containers, c)
		for i := range s.Pods {
			s.Pods[i].Containers = append(slices.Clip(s.Pods[i].Containers), decide.PodContainer{})
		}
	}
	return &s
}

// tracks is also true in joint mode, where the owner's percentages still refer to the template's request.
func (w *Workload) tracks(s *decide.Snapshot, container string, r size.Resource) bool {
	autoscaler := s.Autoscaler
	autoscaler.LeavingJoint = autoscaler.LeavingJoint || autoscaler.Joint
	return autoscaler.Tracks(container, r)
}

// asDeclared describes the workload as if it had just been deployed with the containers' new sizes, and were at its busiest.
// With no containers it has its declared sizes and no usage. Whatever is true only of this moment is left out.
func (w *Workload) asDeclared(from *decide.Snapshot, containers []Container) (*decide.Snapshot, *state.Workload) {
	s, past := *from, &state.Workload{}
	s.Variants, s.Containers, s.Pods = nil, slices.Clone(s.Containers), slices.Clone(s.Pods)
	s.Mode, s.LeftAlone, s.ModeReason = v1alpha1.ModeAuto, false, reason.Reason{}
	if _, states := w.sharers(); len(states) > 1 {
		s.Constraints.Node = size.Amounts{} // fitsEveryNode weighs the nodes of all variants.
	}
	for i := range s.Pods {
		s.Pods[i].Host = decide.Pod{}.Host
	}
	for i := range s.Containers {
		c, own := &s.Containers[i], past.Ensure(s.Containers[i].Name)
		if remembered := w.State.Find(c.Name); remembered != nil {
			own.Signs, own.Admission, own.Decisions.Leak = remembered.Signs, remembered.Admission, remembered.Decisions.Leak
			own.Decisions.StartupLimit, own.Decisions.MetKill = remembered.Decisions.StartupLimit, remembered.Signs.Kill.At
		}
		if containers != nil {
			c.Admitted, own.Usage = containers[i].To, containers[i].atItsBusiest(w.Now)
		} else {
			own.Decisions.MetKill = state.Kill{}.At
		}
		c.Published, own.Decisions.Sized, own.Decisions.Acting = decide.Published{}, true, true
		for _, r := range size.Resources {
			owner := &c.Owner[r]
			if owner.Pinned() || (containers != nil && w.tracks(from, c.Name, r)) {
				*owner = decide.Owner{Control: v1alpha1.ControlExcluded}
			} else if owner.FromTemplate {
				owner.Values.Limit = c.Admitted[r].Limit
			}
			own.Decisions.Resources[r] = state.Track{InForce: c.Admitted[r], Declared: c.Declared[r]}
			if !owner.Automatic() {
				own.Decisions.Resources[r].Owner = owner.Values
			}
		}
	}
	return &s, past
}
