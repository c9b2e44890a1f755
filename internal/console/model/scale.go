package model

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// The ways to decide the number of pods.
const (
	ScaleFixed    = "fixed"
	ScaleTracking = "tracking"
)

// Scale is how many pods a workload has, and who decides that.
type Scale struct {
	// Mode is ScaleFixed or ScaleTracking.
	Mode string `json:"mode"`
	// Replicas is null for a workload that has no count, or whose count the user may not read.
	Replicas *int32 `json:"replicas"`
	// Progress is how many of those pods there are. It is left out for a user who may not list them.
	Progress *podcount.Progress `json:"progress,omitempty"`
	// Autoscale holds the stored settings, or else the suggested ones.
	Autoscale  Tracking              `json:"autoscale"`
	Version    string                `json:"version"`
	Autoscaler *podcount.Explanation `json:"autoscaler,omitempty"`
}

// Tracking is the bounds and the targets of autoscaling.
type Tracking struct {
	MinReplicas  int32 `json:"minReplicas"`
	MaxReplicas  int32 `json:"maxReplicas"`
	CPUTarget    int32 `json:"cpuTarget"`
	MemoryTarget int32 `json:"memoryTarget"`
	Joint        bool  `json:"joint"`
}

// Foreign reports whether someone else's autoscaler sets the count.
func (s *Scale) Foreign() bool { return s.Autoscaler != nil && !s.Autoscaler.Managed }

// ScaleOf reads a workload's count and settings, without the explanation.
func (r *Reader) ScaleOf(ctx context.Context, sizing *v1alpha1.Sizing) (Scale, error) {
	s := Scale{Mode: ScaleFixed}
	count, err := podcount.ReadScale(ctx, r.Viewer.Client, sizing.Namespace, sizing.Spec.Workload)
	switch {
	case err == nil:
		s.Replicas = &count.Spec.Replicas
	case !podcount.IsUnscalable(err) && !apierrors.IsForbidden(err):
		return s, err
	}
	// A form does not send a suggestion that was left alone, so it rests only on what the version covers.
	suggested := &v1alpha1.Autoscale{MinReplicas: new(int32(2)), MaxReplicas: new(max(v1alpha1.DefaultMaxReplicas, 2*ptr.Deref(s.Replicas, 0)))}
	settings := cmp.Or(sizing.Spec.Autoscale, suggested)
	least, most := hpa.Bounds(settings)
	targets := hpa.Targets(settings)
	s.Autoscale = Tracking{least, most, targets[size.CPU], targets[size.Memory], settings.Joint}
	s.Version = Version(sizing.Spec.Autoscale, s.Replicas)
	if settings.Enabled {
		// The autoscaler's own moves are nobody's edit.
		s.Mode, s.Version = ScaleTracking, Version(settings)
	}
	return s, nil
}

// Scale adds the arithmetic of the workload's autoscaler, if it has one.
func (r *Reader) Scale(ctx context.Context, w *Workload) (Scale, error) {
	s, err := r.ScaleOf(ctx, w.sizing)
	if err != nil {
		return s, err
	}
	if s.Replicas != nil {
		if progress, err := podcount.ReadProgress(ctx, r.Viewer.Client, w.Namespace, w.sizing.Spec.Workload); err == nil {
			s.Progress = &progress
		}
	}
	s.Autoscaler, err = podcount.Explain(ctx, r.Viewer.Client, w.Namespace, w.sizing.Spec.Workload, r.Now)
	if apierrors.IsForbidden(err) {
		return s, nil
	}
	return s, err
}
