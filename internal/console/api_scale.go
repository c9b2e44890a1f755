package console

import (
	"cmp"
	"context"
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/user/change"
)

func getScale(ctx context.Context, r *request) (any, error) {
	w, err := r.workload(ctx)
	if err != nil {
		return nil, err
	}
	return r.read.Scale(ctx, w)
}

type scaleBody struct {
	Mode      string `json:"mode"`
	Replicas  *int32 `json:"replicas"`
	Autoscale struct {
		MinReplicas  *int32 `json:"minReplicas"`
		MaxReplicas  *int32 `json:"maxReplicas"`
		CPUTarget    *int32 `json:"cpuTarget"`
		MemoryTarget *int32 `json:"memoryTarget"`
		Joint        bool   `json:"joint"`
	} `json:"autoscale"`
	Version string `json:"version"`
	Confirm bool   `json:"confirm"`
}

func (b *scaleBody) validate() error {
	switch {
	case b.Mode != model.ScaleFixed && b.Mode != model.ScaleTracking:
		return invalid("mode", "the mode is fixed or tracking")
	case b.Mode == model.ScaleFixed && b.Replicas == nil:
		return invalid("replicas", "give the number of pods")
	case b.Mode == model.ScaleTracking && b.Autoscale.MaxReplicas == nil:
		return invalid("autoscale.maxReplicas", "autoscaling needs a maximum")
	}
	return nil
}

// autoscaling replaces every setting: a target that is left out is off.
func (b *scaleBody) autoscaling() change.Autoscaling {
	a := &b.Autoscale
	return change.Autoscaling{
		Enabled: true, MinReplicas: cmp.Or(a.MinReplicas, new(int32(v1alpha1.DefaultMinReplicas))), MaxReplicas: a.MaxReplicas,
		CPUTarget: cmp.Or(a.CPUTarget, new(int32)), MemoryTarget: cmp.Or(a.MemoryTarget, new(int32)), Joint: &a.Joint,
	}
}

func putScale(ctx context.Context, r *request) (any, error) {
	var body scaleBody
	if err := cmp.Or(r.decode(&body), body.validate()); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, target change.Target, options change.Options) (change.Result, error) {
		present, err := r.read.ScaleOf(ctx, sizing)
		if err == nil {
			err = checkVersion(body.Version, present.Version, "%s", describeScale(&present))
		}
		if err != nil {
			return change.Result{}, err
		}
		var advised change.Advised
		switch {
		case body.Mode == model.ScaleTracking:
			advised, err = change.Autoscale(ctx, r.client, target, body.autoscaling(), options)
		case *body.Replicas == 0 && !body.Confirm:
			err = needsConfirmation(fmt.Sprintf("Every pod of %s is stopped.", target.Workload))
		default:
			var scaled change.Scaled
			scaled, err = change.Scale(ctx, r.client, target, change.Count{Replicas: body.Replicas, SwitchOff: true}, options)
			advised = scaled.Advised
		}
		r.warn(advised.Warnings...)
		return advised.Result, err
	})
}

func describeScale(s *model.Scale) string {
	switch {
	case s.Mode == model.ScaleTracking:
		return fmt.Sprintf("it now autoscales between %d and %d pods", s.Autoscale.MinReplicas, s.Autoscale.MaxReplicas)
	case s.Replicas == nil:
		return "its count can no longer be read"
	default:
		return fmt.Sprintf("its count is now fixed at %d", *s.Replicas)
	}
}
