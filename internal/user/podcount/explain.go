package podcount

import (
	"context"
	"fmt"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
)

// Explanation is an autoscaler's arithmetic, with the live numbers.
type Explanation struct {
	Name string `json:"name"`
	// Managed is true if Trimtab made it, and Owner names another maker, such as ScaledObject/api.
	Managed bool   `json:"managed"`
	Owner   string `json:"owner,omitempty"`
	// Joint is true if Trimtab wrote its targets as amounts.
	Joint       bool  `json:"joint"`
	MinReplicas int32 `json:"minReplicas"`
	MaxReplicas int32 `json:"maxReplicas"`
	// Replicas is the workload's count, and Next the count that the steps lead to.
	Replicas int32      `json:"replicas"`
	Next     int32      `json:"next"`
	Steps    []hpa.Step `json:"steps"`
	// Summary is the result in one sentence.
	Summary string `json:"summary"`
	// Notes say what the controller reports, and what could not be read.
	Notes    []string     `json:"notes,omitempty"`
	ScaledAt *metav1.Time `json:"scaledAt,omitempty"`
}

// Explain works through the arithmetic of a workload's autoscaler. It returns nil if there is none.
func Explain(ctx context.Context, c client.Client, namespace string, workload v1alpha1.WorkloadReference, now time.Time) (*Explanation, error) {
	autoscalers, err := Acting(ctx, c, namespace, workload)
	if err != nil || len(autoscalers) == 0 {
		return nil, err
	}
	a := autoscalers[0]
	e := &Explanation{
		Name: a.Name, Managed: hpa.IsManaged(a), Owner: hpa.Owner(a), Joint: hpa.IsJoint(a),
		MinReplicas: hpa.MinReplicas(&a.Spec), MaxReplicas: a.Spec.MaxReplicas,
		Replicas: a.Status.CurrentReplicas, Next: a.Status.CurrentReplicas, Steps: []hpa.Step{}, ScaledAt: a.Status.LastScaleTime,
	}
	if view, err := Look(ctx, c, a, now); err != nil {
		e.Summary = fmt.Sprintf("The arithmetic cannot be shown: %v.", err)
	} else {
		e.work(view)
	}
	for _, other := range autoscalers[1:] {
		e.Notes = append(e.Notes, fmt.Sprintf("The autoscaler %s is on this workload too, and Kubernetes then runs neither.", other.Name))
	}
	if failure, failed := hpa.Failure(a); failed {
		e.Notes = append(e.Notes, fmt.Sprintf("The controller reports: %s. `trimtab doctor` gives the fix.", failure.Message))
	}
	return e, nil
}

func (e *Explanation) work(view *View) {
	decision := hpa.Decide(&view.Autoscaler.Spec, view.Input)
	e.Replicas, e.Next, e.Steps = decision.Current, decision.Replicas, decision.Steps()
	e.Summary = summary(&decision)
	if view.UsageError != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("Usage could not be read: %v.", view.UsageError))
	}
	switch hpa.Condition(view.Autoscaler, autoscalingv2.AbleToScale).Reason {
	case "ScaleDownStabilized":
		e.Notes = append(e.Notes, "The count stays up because the autoscaler wanted more pods earlier in its stabilization window.")
	case "ScaleUpStabilized":
		e.Notes = append(e.Notes, "The count stays down because the autoscaler wanted fewer pods earlier in its stabilization window.")
	}
}

// summary gives a decision's result in a sentence.
func summary(d *hpa.Decision) string {
	switch {
	case d.Current == 0 && d.Replicas == 0:
		return "The workload is stopped, and an autoscaler does not start it."
	case d.Replicas == d.Current:
		return fmt.Sprintf("The count stays at %d.", d.Current)
	case d.Window > 0:
		return fmt.Sprintf("If this lasts through the window, the count goes from %d to %d.", d.Current, d.Replicas)
	default:
		return fmt.Sprintf("The count goes from %d to %d.", d.Current, d.Replicas)
	}
}
