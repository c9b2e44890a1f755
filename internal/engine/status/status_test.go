package status

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestAStatusIsWrittenOnlyForARealChange(t *testing.T) {
	cpu := func(millicores int64) v1alpha1.Values { return size.CPU.Values(size.Pair{Request: millicores}) }
	stored := &v1alpha1.SizingStatus{
		DecidedAt: &metav1.Time{Time: noon}, Pods: 2,
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionUsageAvailable, Status: metav1.ConditionTrue, Reason: "FreshReadings"}},
		Containers: []v1alpha1.ContainerStatus{{Name: "app", CPU: v1alpha1.ResourceStatus{
			InForce: cpu(500), Recommended: cpu(480), Usage: size.CPU.Optional(400), Reason: "WithinBand", Message: "400m is used.",
		}}},
	}
	reading := func(s *v1alpha1.SizingStatus) {
		s.Containers[0].CPU.Usage, s.Containers[0].CPU.Message, s.Containers[0].CPU.Recommended = size.CPU.Optional(410), "410m is used.", cpu(492)
	}
	drift := func(s *v1alpha1.SizingStatus) { s.Containers[0].CPU.Recommended = cpu(300) }
	for name, test := range map[string]struct {
		after  time.Duration
		change func(*v1alpha1.SizingStatus)
		due    bool
	}{
		"a new reading waits":                {59 * time.Minute, reading, false},
		"a new reading is written hourly":    {time.Hour, reading, true},
		"a clock set back stops no refresh":  {-2 * time.Hour, reading, true},
		"a moved promise is written":         {10 * time.Minute, func(s *v1alpha1.SizingStatus) { s.PodRequests.Recommended = size.Amounts{300, 0}.API() }, true},
		"a moved recommendation waits":       {time.Minute, drift, false},
		"a moved recommendation is written":  {10 * time.Minute, drift, true},
		"one routine reason for another":     {time.Minute, func(s *v1alpha1.SizingStatus) { s.Containers[0].CPU.Reason = "Stabilizing" }, false},
		"a guard's reason":                   {time.Second, func(s *v1alpha1.SizingStatus) { s.Containers[0].CPU.Reason = "HeldAfterKill" }, true},
		"a size":                             {time.Second, func(s *v1alpha1.SizingStatus) { s.Containers[0].CPU.InForce = cpu(501) }, true},
		"the size of new pods":               {time.Second, func(s *v1alpha1.SizingStatus) { s.Containers[0].CPU.AtCreation = cpu(900) }, true},
		"a condition":                        {time.Second, func(s *v1alpha1.SizingStatus) { s.Conditions[0].Status = metav1.ConditionFalse }, true},
		"the number of pods":                 {time.Second, func(s *v1alpha1.SizingStatus) { s.Pods++ }, true},
		"a container that has been injected": {time.Second, func(s *v1alpha1.SizingStatus) { s.Containers = append(s.Containers, v1alpha1.ContainerStatus{}) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			next := stored.DeepCopy()
			next.DecidedAt.Time = noon.Add(test.after)
			test.change(next)
			if due := Due(stored, next, time.Minute); due != test.due {
				t.Errorf("Due = %v", due)
			}
		})
	}
}

func TestChangesHaveTheSeverityOfTheirCause(t *testing.T) {
	type result struct {
		Severity v1alpha1.Severity
		Action   v1alpha1.Action
		Quiet    bool
	}
	for name, test := range map[string]struct {
		cause     decide.Cause
		strategy  v1alpha1.StrategyType
		to        int64
		restarted time.Duration
		want      result
	}{
		"Adaptive grows":              {decide.CauseStrategy, v1alpha1.StrategyAdaptive, 200, time.Hour, result{"info", "Increase", false}},
		"Step grows":                  {decide.CauseStrategy, v1alpha1.StrategyStep, 200, time.Hour, result{"warning", "Increase", false}},
		"Step shrinks":                {decide.CauseStrategy, v1alpha1.StrategyStep, 50, time.Hour, result{"info", "Decrease", false}},
		"saturation":                  {decide.CauseSaturation, v1alpha1.StrategyAdaptive, 200, 11 * time.Minute, result{"warning", "Increase", false}},
		"saturation after a restart":  {decide.CauseSaturation, v1alpha1.StrategyAdaptive, 200, 9 * time.Minute, result{"warning", "Increase", true}},
		"an undo after a restart":     {decide.CauseUndo, v1alpha1.StrategyAdaptive, 200, time.Minute, result{"warning", "Undo", false}},
		"a rescue is never held back": {decide.CauseRescue, v1alpha1.StrategyAdaptive, 200, time.Second, result{"critical", "Rescue", false}},
		"a profile's start values":    {decide.CauseProfile, v1alpha1.StrategyStep, 200, time.Hour, result{"info", "Increase", false}},
	} {
		t.Run(name, func(t *testing.T) {
			plan := &decide.Plan{Containers: make([]decide.ContainerPlan, 1)}
			plan.Containers[0].Resources[size.CPU] = decide.Outcome{
				From: size.Pair{Request: 100}, To: size.Pair{Request: test.to}, Cause: test.cause, Reason: reason.New("Any", "Because."),
			}
			d := Decision{Now: noon, Plan: plan, Snapshot: &decide.Snapshot{
				Mode: v1alpha1.ModeAuto, Rules: policy.NewRules("p", &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Type: test.strategy}}),
				Pods: []decide.Pod{{Containers: []decide.PodContainer{{Restarts: 1, StartedAt: noon.Add(-test.restarted)}}}},
			}}
			entries := d.Entries(v1alpha1.WorkloadReference{})
			if len(entries) != 1 {
				t.Fatalf("got %d entries", len(entries))
			}
			if got := (result{entries[0].Severity, entries[0].Action, entries[0].Quiet}); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestRepeatedWithdrawalsAlertOnce(t *testing.T) {
	action := &act.Action{Kind: act.ActionWithdraw, Pod: &decide.Pod{Name: "api-1"}, Reason: reason.New(act.ResizeDeferred, "No room.")}
	for earlier, quiet := range map[state.Setback]bool{
		{}: false,
		{At: noon.Add(-20 * time.Minute), Code: "ResizeDeferred"}: true,
		{At: noon.Add(-20 * time.Minute), Code: "ResizeError"}:    false,
		{At: noon.Add(-24 * time.Hour), Code: "ResizeDeferred"}:   false,
	} {
		if entry, _ := Done(v1alpha1.WorkloadReference{}, action, earlier, noon); entry.Quiet != quiet {
			t.Errorf("after %+v, quiet is %v", earlier, entry.Quiet)
		}
	}
}
