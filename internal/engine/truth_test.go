package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

func TestANewPodThatMustBeGuaranteedAgainGetsNoRequestFromARaisedCPULimit(t *testing.T) {
	w := newWorld(t, 1, declares("500m/500m", "128Mi/128Mi"), uses("200m", "100Mi"))
	w.run(time.Minute)
	// It was published under guaranteed: Relax or an owner's range, which has just ended.
	w.app().Published.AtCreation = declares("500m/2", "128Mi/256Mi")
	got := engine.NewPod(&w.Snapshot, w.now)[0].To
	w.expect(got == declares("500m/500m", "256Mi/256Mi"), "the declared CPU and the raised memory, not %s", got)
}

func TestATrappedPodGetsItsDeclaredLimitBackWhileDryRunsFail(t *testing.T) {
	need := "100Mi"
	w := newWorld(t, 1, declares("500m/500m", "256Mi/256Mi"), func(age time.Duration) size.Usage { return uses("400m", need)(age) })
	var failure error
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) { return sizes, failure })
	w.own(memory, "200Mi/200Mi")
	w.run(time.Minute)
	w.replacePods()
	w.own(memory, "")
	w.Guaranteed, w.app().Admitted = v1alpha1.GuaranteedShrink, w.app().Declared
	w.run(2 * day)
	w.expectSize(memory, "129Mi..200Mi/129Mi..200Mi")
	w.replacePods()
	w.run(time.Hour)

	failure, need = context.DeadlineExceeded, "220Mi"
	w.forget()
	w.await(2*time.Minute, "a kill", func() bool { return w.kills > 0 })
	w.await(2*time.Minute, "the pod runs", w.steady)
	w.run(10 * time.Minute)
	w.expect(w.steady() && w.count(act.ActionReplace) == 1, "one replacement, which stays up")
}

func TestEachRestoreEndsTheWaitAfterARefusedResize(t *testing.T) {
	w := newWorld(t, 1, declares("1", "128Mi"), uses("100m", "100Mi"))
	w.run(2 * day)
	restore := func() {
		w.Mode, w.ModeReason, w.RestoredAt = v1alpha1.ModeRecommend, reason.New(act.Restored, "It is held."), w.now
		w.forget()
		w.run(10 * time.Minute)
	}
	w.kubeletFails = true
	restore()
	w.run(5 * time.Hour)
	w.await(day, "another try", func() bool { return len(w.work.Actions) > 0 })
	w.run(time.Minute)
	restore()
	w.expect(w.count(act.ActionResize) == 1, "one more try")
	w.kubeletFails = false
	restore()
	w.expectPods(cpu, "1")
}

func TestAReasonClaimsNoMoreHistoryThanThereIs(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("500m", "200Mi"))
	for _, c := range []struct {
		after       time.Duration
		cpu, memory string
	}{
		{20 * time.Minute, "of history", "of history"},
		{2 * time.Hour, "in the last hour", "of history"},
		{2 * day, "in the last hour", "in the last day and 200Mi in 2 days"},
		{6 * day, "in the last hour", "in the last week"},
	} {
		w.run(c.after)
		w.expectReason(cpu, w.outcome(cpu).Reason.Code, c.cpu)
		w.expectReason(memory, strategy.WithinBand, c.memory)
	}
}

func TestAResourceThatWaitsAfterTheOtherChangedIsNotSaidToHaveBeenResized(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("80m", "100Mi"))
	w.run(2 * day)
	w.own(memory, "200Mi")
	w.loads[0] = uses("40m", "100Mi")
	w.await(3*time.Hour, "CPU waits", func() bool { return w.outcome(cpu).Reason.Code == strategy.CoolingDown })
	why := w.outcome(cpu).Reason.Message()
	w.expect(strings.Contains(why, "the container's CPU or memory last changed"), "the container's change to be named in %q", why)
}

func TestADecreaseThatWaitsSaysUntilWhen(t *testing.T) {
	w := newWorld(t, 2, declares("1300m", "128Mi"), uses("1", "100Mi"))
	w.run(20 * time.Minute)
	w.own(memory, "200Mi")
	w.await(day, "CPU waits", func() bool { return w.outcome(cpu).Reason.Code == strategy.CoolingDown })
	said := w.outcome(cpu).Reason.Message()
	w.await(week, "the wait ends", func() bool { return w.outcome(cpu).Reason.Code == strategy.DemandFell })
	_, promised, _ := strings.Cut(strings.TrimSuffix(said, "."), "waits until about ")
	at, err := time.Parse(time.RFC3339, promised)
	w.expect(err == nil && at.Sub(w.now).Abs() <= 5*time.Minute, "%q to name %s", said, w.now)
}

func TestALimitRangesMessageNamesTheSizeThatIsGiven(t *testing.T) {
	w := newWorld(t, 1, declares("1", "128Mi"), uses("100m", "100Mi"))
	w.run(2 * day)
	w.Constraints.LimitRanges.Container[cpu].Min = 300
	w.forget()
	w.run(time.Minute)
	w.expectSays(w.changes[0].Reason, fit.LimitRange, "So CPU becomes 300m.")
}

func TestADecreaseThatALimitRangeStopsNamesTheSizeThatIsGiven(t *testing.T) {
	w := newWorld(t, 1, declares("1", "128Mi"), uses("100m", "100Mi"))
	w.Constraints.LimitRanges.Container[cpu].Min = 300
	w.run(2 * day)
	i := slices.IndexFunc(w.changes, func(c change) bool { return c.resource == cpu })
	w.expectSays(w.changes[i].Reason, strategy.DemandFell, "A LimitRange wants at least 300m", "So CPU becomes 300m.")
}

func TestATemplateThatComesBackIsNotTakenForTheOneBetween(t *testing.T) {
	first := declares("250m/250m", "128Mi/128Mi")
	w := newWorld(t, 1, first, uses("50m", "100Mi"))
	var failure error
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) { return sizes, failure })
	w.run(time.Minute)
	failure = context.DeadlineExceeded
	w.app().Declared = declares("/100m", "/256Mi")
	w.app().Admitted = w.app().Declared // Its requests are written as 0.
	w.run(time.Minute)
	w.editTemplate(first)
	w.run(time.Minute)
	w.expectInForce(cpu, "250m/250m")
}

func TestAReasonEndsWithTheRequestThatAGuardLeft(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "100Mi/220Mi"), uses("50m", "196Mi"))
	w.await(time.Hour, "a raise", func() bool { return w.inForce(memory).Request > 100*size.Mi })
	w.expectInForce(memory, "220Mi/220Mi")
	w.expectReason(memory, strategy.DemandRose, "not raised further. So the request is 220Mi.")
}

func TestARestoreGivesBackTheRequestThatAWebhookNoLongerLowers(t *testing.T) {
	w, admitted := newWorld(t, 1, declares("1", "128Mi"), uses("100m", "100Mi")), declares("500m", "128Mi")
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) {
		if sizes == nil {
			return []size.Size{admitted}, nil
		}
		return sizes, nil
	})
	w.run(2 * day)
	admitted = declares("1", "128Mi")
	w.replacePods()
	w.run(day)
	w.Mode, w.ModeReason, w.RestoredAt = v1alpha1.ModeRecommend, reason.New(act.Restored, "It is held."), w.now
	w.run(time.Hour)
	w.expectPods(cpu, "1")
}

func TestARefusedRaiseOfCPUDoesNotMakeARescueLookBlocked(t *testing.T) {
	need := "100Mi"
	w := newWorld(t, 1, declares("100m", "64Mi/128Mi"), func(age time.Duration) size.Usage { return uses("500m", need)(age) })
	w.cpuFull, w.trapFixed = true, true
	w.run(5 * time.Second)
	p := w.live()[0]
	p.Containers[0].Restarts = 2
	w.run(12 * time.Minute)
	w.forget()
	need = "200Mi"
	w.await(2*time.Minute, "a kill", func() bool { return w.kills > 0 })
	p.unready = true
	w.run(90 * time.Second)
	p.unready = false
	w.run(10 * time.Minute)
	w.expect(!slices.ContainsFunc(w.alerts, func(a decide.Alert) bool { return a.Reason.Code == decide.RescueBlocked }), "no alert of a blocked rescue")
}
