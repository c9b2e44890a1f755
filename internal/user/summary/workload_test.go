package summary

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/status"
)

func TestAWorkloadThatNoPolicySelectsIsNotDeleted(t *testing.T) {
	now := time.Now()
	gone, unselected := &v1alpha1.Sizing{}, &v1alpha1.Sizing{}
	gone.Status, unselected.Status = status.Gone(gone, now), status.Unselected(unselected, now)
	if a, b := NewWorkload(gone, nil, now).Gone, NewWorkload(unselected, nil, now).Gone; !a || b {
		t.Errorf("a deleted one is gone: %t; one with no policy is gone: %t", a, b)
	}
}

func TestAConcernIsAsSevereAsItsAlert(t *testing.T) {
	sizing := &v1alpha1.Sizing{}
	sizing.Status.Alerts = []v1alpha1.OpenAlert{{Severity: v1alpha1.SeverityWarning, Reason: "NodeHot"}}
	// A pod that is down makes a workload unhealthy with no alert.
	for reason, want := range map[string]v1alpha1.Severity{"NodeHot": v1alpha1.SeverityWarning, "NoNodeRoom": v1alpha1.SeverityCritical} {
		sizing.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionHealthy, Status: metav1.ConditionFalse, Reason: reason}}
		if got := NewWorkload(sizing, nil, time.Now()).Concern.Severity; got != want {
			t.Errorf("%s is %s, want %s", reason, got, want)
		}
	}
}
