package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podcount"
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
	Replicas  count  `json:"replicas"`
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

// count tells a number of pods that was left out from one that was emptied.
type count struct {
	given bool
	value *int32
}

func (c *count) UnmarshalJSON(data []byte) error {
	c.given = true
	return json.Unmarshal(data, &c.value)
}

// presentScale is what a PATCH starts from. It has no count, since an autoscaler may move that at any moment.
func presentScale(ctx context.Context, r *request) (any, error) {
	w, err := r.workload(ctx)
	if err != nil {
		return nil, err
	}
	scale, err := r.read.Scale(ctx, w)
	return map[string]any{"mode": scale.Mode, "autoscale": scale.Autoscale, "version": scale.Version}, err
}

func (b *scaleBody) validate(partial bool) error {
	switch {
	case b.Mode != model.ScaleFixed && b.Mode != model.ScaleTracking:
		return invalid("mode", "the mode is fixed or tracking")
	case b.Mode == model.ScaleFixed && b.Replicas.value == nil && (b.Replicas.given || !partial):
		return invalid("replicas", "give the number of pods")
	case b.Mode == model.ScaleTracking && b.Autoscale.MaxReplicas == nil:
		return invalid("autoscale.maxReplicas", "autoscaling needs a maximum")
	}
	return nil
}

// autoscaling replaces every setting: a target that is left out is off.
func (b *scaleBody) autoscaling(present *model.Scale) change.Autoscaling {
	a := &b.Autoscale
	settings := change.Autoscaling{
		Enabled: true, MinReplicas: cmp.Or(a.MinReplicas, new(int32(v1alpha1.DefaultMinReplicas))), MaxReplicas: a.MaxReplicas,
		CPUTarget: cmp.Or(a.CPUTarget, new(int32)), MemoryTarget: cmp.Or(a.MemoryTarget, new(int32)),
	}
	// No memory target is the default, which needs no field.
	if *settings.MemoryTarget == 0 && present.Autoscale.MemoryTarget == 0 {
		settings.MemoryTarget = nil
	}
	// Only someone who has not just chosen for or against joint mode is told what it would do.
	if a.Joint != present.Autoscale.Joint {
		settings.Joint = &a.Joint
	}
	return settings
}

func putScale(ctx context.Context, r *request) (any, error) {
	var body scaleBody
	if err := cmp.Or(r.decode(&body), body.validate(r.isPatch())); err != nil {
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
		// These report by themselves, since the outcome is a number of pods and not a size.
		switch {
		case body.Mode == model.ScaleTracking:
			err = r.setAutoscaling(ctx, target, body.autoscaling(&present), options, r.isPatch() && !body.Confirm)
		case !body.Replicas.given:
			err = r.setAutoscaling(ctx, target, change.Autoscaling{}, options, false)
		case *body.Replicas.value == 0 && !body.Confirm:
			err = needsConfirmation(fmt.Sprintf("Every pod of %s is stopped.", target.Workload))
		default:
			err = r.setCount(ctx, target, body.Replicas.value, options)
		}
		return change.Result{}, err
	})
}

func (r *request) setAutoscaling(ctx context.Context, target change.Target, settings change.Autoscaling, options change.Options, ask bool) error {
	if ask {
		tried, err := change.Autoscale(ctx, r.client, target, settings, change.Options{DryRun: true})
		if err := cmp.Or(err, askFirst(tried.Warnings)); err != nil {
			return err
		}
	}
	advised, err := change.Autoscale(ctx, r.client, target, settings, options)
	if err != nil {
		return err
	}
	// A PATCH has asked about them.
	if !r.isPatch() {
		r.warn(advised.Warnings...)
	}
	if advised.Sizing.Spec.Autoscale == nil {
		return nil
	}
	patience := decisionWait
	if !settings.Enabled {
		patience = change.OperatorPatience
	}
	// The change is saved whether or not the wait works.
	switch condition, err := change.AwaitAutoscaling(ctx, r.client, advised.Sizing, patience); {
	case err != nil || condition == nil:
		r.reportNoAnswer()
	case settings.Enabled:
		r.report(condition.Message, condition.Status == metav1.ConditionTrue)
	default:
		r.reportPods(ctx, target)
	}
	return nil
}

func (r *request) setCount(ctx context.Context, target change.Target, replicas *int32, options change.Options) error {
	scaled, err := change.Scale(ctx, r.client, target, change.Count{Replicas: replicas, SwitchOff: true}, options)
	if err == nil {
		r.warn(scaled.Warnings...)
		r.reportPods(ctx, target)
	}
	return err
}

func (r *request) reportPods(ctx context.Context, target change.Target) {
	if progress, err := podcount.AwaitProgress(ctx, r.client, target.Namespace, target.Workload); err == nil {
		r.report(progress.String(), progress.Obstacle == "" && progress.Surplus == 0)
	}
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
