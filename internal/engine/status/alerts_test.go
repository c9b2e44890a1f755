package status

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
)

func TestAnAlertIsOpenUntilItsCauseEndsAndOnlyTheSetIsWorthAWrite(t *testing.T) {
	stored, now := &v1alpha1.SizingStatus{DecidedAt: &metav1.Time{Time: noon}}, noon
	step := func(alerts ...decide.Alert) (due bool) {
		now = now.Add(time.Minute)
		d := &Decision{Now: now, Snapshot: &decide.Snapshot{}, Plan: &decide.Plan{Alerts: alerts}}
		next := &v1alpha1.SizingStatus{DecidedAt: &metav1.Time{Time: now}, Alerts: d.openAlerts(stored.Alerts, true)}
		if due = Due(stored, next, time.Minute); due {
			stored = next
		}
		return due
	}
	leak := func(mebibytes int) decide.Alert {
		return decide.Alert{Severity: v1alpha1.SeverityCritical, Container: "app", Reason: reason.New(decide.LeakSuspected, "%dMi are used.", mebibytes)}
	}
	refused := decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: reason.New(decide.SizeRefused, "Refused.")}
	routine := decide.Alert{Severity: v1alpha1.SeverityInfo, Reason: reason.New(decide.OwnerReleased, "Released.")}

	if !step(leak(100), leak(100), routine) || len(stored.Alerts) != 1 || stored.Alerts[0].Message != "100Mi are used." {
		t.Fatalf("a new alert gave %+v", stored.Alerts)
	}
	if step(leak(200)) {
		t.Error("a number in a message caused a write")
	}
	if !step(refused, leak(300)) || len(stored.Alerts) != 2 || !stored.Alerts[0].Since.Time.Equal(noon.Add(time.Minute)) {
		t.Errorf("a second alert gave %+v", stored.Alerts)
	}
	if gone := Gone(&v1alpha1.Sizing{Status: *stored}, now); len(gone.Alerts) != 0 {
		t.Errorf("a deleted workload has %+v", gone.Alerts)
	}
	if !step() || len(stored.Alerts) != 0 {
		t.Errorf("with no cause, %+v are open", stored.Alerts)
	}
}
