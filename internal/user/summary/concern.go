package summary

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Concern is something that needs a person.
type Concern struct {
	Severity v1alpha1.Severity `json:"severity"`
	Reason   string            `json:"reason"`
	Message  string            `json:"message"`
}

// concernOf is the most pressing thing that a person should look at, or nil.
func concernOf(sizing *v1alpha1.Sizing, held bool) *Concern {
	status := &sizing.Status
	health := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionHealthy)
	scaling := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAutoscalingReady)
	switch {
	case status.GoneSince != nil:
		return nil
	case health != nil && health.Status == metav1.ConditionFalse:
		concern := &Concern{v1alpha1.SeverityCritical, health.Reason, health.Message}
		// The bell and the log show the same alert, so all three must rank it alike. A pod that is down needs no alert.
		if i := slices.IndexFunc(status.Alerts, func(a v1alpha1.OpenAlert) bool { return a.Reason == health.Reason }); i >= 0 {
			concern.Severity = status.Alerts[i].Severity
		}
		return concern
	case status.Rollout != "" && status.Rollout != v1alpha1.RolloutInProgress:
		return &Concern{v1alpha1.SeverityWarning, string(status.Rollout), "The rollout is not making progress."}
	case status.Autoscale != nil && status.Autoscale.AtMaximumSince != nil:
		return &Concern{v1alpha1.SeverityWarning, "AtMaximum", fmt.Sprintf("The autoscaler wants more pods than its maximum of %d.", status.Autoscale.MaxReplicas)}
	case scaling != nil && scaling.Status == metav1.ConditionFalse && sizing.Spec.Autoscale != nil && sizing.Spec.Autoscale.Enabled:
		return &Concern{v1alpha1.SeverityWarning, scaling.Reason, scaling.Message}
	case held:
		return &Concern{v1alpha1.SeverityInfo, "Held", "It is not known whether a person or a tool set its declared size. Keep it, or have it sized automatically."}
	default:
		return nil
	}
}
