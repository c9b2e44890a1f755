package change

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// OperatorPatience is how long a change waits for the operator to act on it. Switching off can take a round
// of the autoscaler, and the console must answer within 30 s.
const OperatorPatience = 25 * time.Second

// Count is a fixed number of replicas.
type Count struct {
	// Replicas is the count. Nil starts a stopped workload at its stored count.
	Replicas *int32 `json:"replicas,omitempty"`
	// SwitchOff switches autoscaling off first. Without it, an autoscaled workload is refused.
	SwitchOff bool `json:"switchOff,omitempty"`
}

// Scaled is a workload's count before and after Scale.
type Scaled struct {
	Advised
	From, To int32
}

// Scale gives a workload a fixed count. Stopping a workload stores the count that it had.
func Scale(ctx context.Context, c client.Client, target Target, count Count, opts Options) (Scaled, error) {
	var scaled Scaled
	if count.Replicas != nil && *count.Replicas < 0 {
		return scaled, refuse("replicas", "the number of replicas cannot be negative")
	}
	if _, err := podcount.ReadScale(ctx, c, target.Namespace, target.Workload); err != nil {
		return scaled, whyUnscalable(ctx, c, target, err)
	}
	if err := refuseForeign(ctx, c, target, "it would undo a fixed count"); err != nil {
		return scaled, err
	}
	var err error
	scaled.Result, err = EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		switch settings := sizing.Spec.Autoscale; {
		case settings == nil || !settings.Enabled:
		case count.SwitchOff:
			settings.Enabled = false
		default:
			return refuse("replicas", "%s is autoscaled, so a fixed count would be undone; switch off first, with `trimtab autoscale %[1]s --off`", target.Workload)
		}
		return nil
	})
	if err != nil {
		return scaled, err
	}
	if scaled.Sizing.Spec.Autoscale == nil {
		if err := refuseOrphan(ctx, c, target); err != nil {
			return scaled, err
		}
	}
	if !opts.DryRun {
		if err := awaitRelease(ctx, c, target, scaled.Result); err != nil {
			return scaled, err
		}
	}
	// The spec has been checked against the person's generation, and may have a newer one by now.
	opts.Generation = 0
	if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return scaled.write(ctx, c, target, count.Replicas, opts) }); err != nil {
		return scaled, err
	}
	if settings := scaled.Sizing.Spec.Autoscale; settings != nil && scaled.To != 0 {
		if least, most := hpa.Bounds(settings); scaled.To < least || scaled.To > most {
			scaled.warnf("%d is outside the bounds of %d to %d, which apply again when autoscaling is switched on", scaled.To, least, most)
		}
	}
	return scaled, nil
}

// write stores the count before it changes the workload, so that a failure between the two loses nothing.
func (s *Scaled) write(ctx context.Context, c client.Client, target Target, wanted *int32, opts Options) error {
	scale, err := podcount.ReadScale(ctx, c, target.Namespace, target.Workload)
	if err != nil {
		return err
	}
	s.From = scale.Spec.Replicas
	result, err := EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		stored := hpa.StoredReplicas(sizing)
		switch {
		case wanted != nil:
			s.To = *wanted
		case s.From > 0:
			return refuse("replicas", "%s is running, with a count of %d; give the count to change to", target.Workload, s.From)
		case stored == 0:
			return refuse("replicas", "%s has no stored count; give the count to start at", target.Workload)
		default:
			s.To = stored
		}
		if s.To == 0 && s.From > 0 {
			hpa.StoreReplicas(sizing, s.From)
		} else if s.To > 0 && stored > 0 {
			hpa.StoreReplicas(sizing, s.To)
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.Sizing, s.Changed = result.Sizing, s.Changed || s.From != s.To
	if s.From == s.To {
		return nil
	}
	return podcount.WriteScale(ctx, opts.writer(c), target.Workload, scale, s.To)
}

func refuseOrphan(ctx context.Context, c client.Reader, target Target) error {
	autoscalers, err := podcount.Autoscalers(ctx, c, target.Namespace, target.Workload)
	if len(autoscalers) == 0 || !hpa.IsOrphan(autoscalers[0]) {
		return err
	}
	return refuse("replicas", "the autoscaler %s was left behind by a deleted Sizing, and would undo a fixed count; delete it first", autoscalers[0].Name)
}

// awaitRelease waits until the operator has deleted its autoscaler, which is the last step of switching off.
// If it does not, a switch that this change has just thrown is put back, so that the change is not half made.
func awaitRelease(ctx context.Context, c client.Client, target Target, switched Result) error {
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, OperatorPatience, true, func(context.Context) (bool, error) {
		// It goes by the name, since an autoscaler that is being switched off has no target.
		own := &hpa.Autoscaler{}
		err := c.Get(ctx, client.ObjectKey{Namespace: target.Namespace, Name: target.Workload.SizingName()}, own)
		return err != nil || !hpa.IsManaged(own), client.IgnoreNotFound(err)
	})
	if !wait.Interrupted(err) || ctx.Err() != nil {
		return err
	}
	state := "autoscaling is off in the Sizing, but the autoscaler still runs"
	if switched.Changed {
		_, err := EditSizing(ctx, c, target, Options{Generation: switched.Sizing.Generation}, func(sizing *v1alpha1.Sizing) error {
			sizing.Spec.Autoscale.Enabled = true
			return nil
		})
		if err == nil {
			state = "autoscaling stays on"
		}
	}
	return fmt.Errorf("the operator did not delete the autoscaler of %s within %s, so the count was not set and %s; run `trimtab doctor`",
		target.Workload, reason.Span(OperatorPatience), state)
}

// AwaitAutoscaling waits until the operator has acted on a Sizing's present autoscale settings, and returns
// its AutoscalingReady condition. It returns nil if the timeout passes first.
func AwaitAutoscaling(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing, timeout time.Duration) (*metav1.Condition, error) {
	var condition *metav1.Condition
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, timeout, true, func(context.Context) (bool, error) {
		var latest v1alpha1.Sizing
		err := c.Get(ctx, client.ObjectKeyFromObject(sizing), &latest)
		condition = meta.FindStatusCondition(latest.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
		return condition != nil && condition.ObservedGeneration >= sizing.Generation && condition.Status != metav1.ConditionUnknown, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return nil, nil
	}
	return condition, err
}
