package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/size"
)

// announce adds a single event, which the operator sees until it ends.
func (w *world) announce(in, length time.Duration, event expect.Event) {
	event.Name, event.AnnouncedAt, event.Start, event.End, event.Single = "sale", w.now, w.now.Add(in), w.now.Add(in+length), true
	w.tamper = func(s *decide.Snapshot) {
		if w.now.Before(event.End) {
			s.Containers[0].Events = []expect.Event{event}
		}
	}
}

func idleWorld(t *testing.T, edits ...policyEdit) *world {
	t.Helper()
	w := newWorld(t, 2, declares("2/", "1Gi/"), uses("150m", "200Mi"), edits...)
	w.run(day)
	w.expectSize(cpu, "150m..200m/")
	w.forget()
	return w
}

func TestEveryFloorThatAPersonSetRaisesPodsAndAddsNoLimit(t *testing.T) {
	for code, set := range map[string]func(*world){
		"Minimum":      func(w *world) { w.setPolicy(atLeast("1", "")) },
		"OwnerMinimum": func(w *world) { w.app().Range[cpu].Min = size.Core },
	} {
		t.Run(code, func(t *testing.T) {
			w := idleWorld(t)
			set(w)
			w.run(time.Minute)
			w.expectSize(cpu, "1/")
			w.run(2 * day)
			w.expect(len(w.changes) == 1 && string(w.changes[0].Reason.Code) == code && len(w.alerts) == 0, "one change, and no alert")
		})
	}
}

func TestAFloorPassesTheBrakesOnALimit(t *testing.T) {
	w := newWorld(t, 2, declares("50m/100m", "64Mi/128Mi"), uses("20m", "40Mi"))
	w.app().Range = [2]decide.Range{{Min: 4 * size.Core}, {Min: 4 * size.Gi}}
	w.run(5 * time.Minute)
	w.expectSize(cpu, "4/5")
	w.expectSize(memory, "4Gi/5Gi..5123Mi")
}

func TestACeilingBoundsTheRequestButNoRescue(t *testing.T) {
	need := "400Mi"
	w := newWorld(t, 2, declares("2/", "512Mi/512Mi"), func(age time.Duration) size.Usage { return uses("3", need)(age) })
	w.app().Range = [2]decide.Range{{Max: size.Core}, {Max: 420 * size.Mi}}
	w.run(day)
	w.expectSize(cpu, "1/")
	w.expectSize(memory, "420Mi/512Mi")
	need = "700Mi"
	w.run(3 * day)
	w.expect(w.steady(), "the pods run")
	w.expectSize(memory, "420Mi..1Gi/701Mi..1Gi")
}

func TestAFloorThatCannotBeReachedSaysWhy(t *testing.T) {
	w := idleWorld(t)
	w.app().Range[cpu].Min = 32 * size.Core
	w.run(10 * time.Minute)
	w.expectAlert(v1alpha1.SeverityWarning, decide.MinimumNotMet, "minimum of 32", "node")
}

func TestPodsHaveAnEventsFloorBeforeItStartsAndItsUsageSetsNoLaterSize(t *testing.T) {
	w := idleWorld(t)
	w.announce(2*time.Hour, 6*time.Hour, expect.Event{Multiple: 1})
	w.run(2*time.Hour - 11*time.Minute)
	w.expectNothingHappened()
	w.run(2 * time.Minute)
	w.expectSize(cpu, "2/")
	w.expectSize(memory, "1Gi/")
	w.run(10 * time.Minute)

	w.loads[0] = uses("3", "2Gi")
	w.run(3 * time.Hour)
	w.restartOperator()
	w.run(2 * time.Hour)
	w.expectSize(cpu, "3..4/")
	w.expectSize(memory, "2Gi..3Gi/")
	w.loads[0] = uses("150m", "200Mi")
	w.run(12 * time.Hour)
	w.expectSize(cpu, "150m..200m/")
	w.expectSize(memory, "200Mi..300Mi/")
	w.expect(len(w.alerts) == 0, "no alert")
}

func TestLoadThatOutlastsItsEventKeepsItsSize(t *testing.T) {
	w := idleWorld(t)
	w.announce(0, 6*time.Hour, expect.Event{Multiple: 1})
	w.loads[0] = uses("3", "2Gi")
	w.run(time.Hour)
	w.check = func() {
		w.expect(w.inForce(cpu).Request >= 3*size.Core && w.inForce(memory).Request >= 2*size.Gi, "the requests cover the load")
	}
	w.run(day)
}

func TestAnEventThatCannotBeMetWarnsBeforehand(t *testing.T) {
	for says, hinder := range map[string]func(*world){
		"The owner set CPU":             func(w *world) { w.own(cpu, "200m/") },
		"keeps the CPU request at 1 or": func(w *world) { w.app().Range[cpu].Max = size.Core },
		"The mode is Recommend":         func(w *world) { w.setPolicy(mode(v1alpha1.ModeRecommend)) },
		"node":                          func(w *world) { w.Constraints.Node[cpu], w.state.LargestNode[cpu].Amount = 3*size.Core, 0 },
		"still has":                     func(w *world) { w.cpuFull = true },
	} {
		t.Run(says, func(t *testing.T) {
			w := idleWorld(t)
			hinder(w)
			w.announce(time.Hour, time.Hour, expect.Event{Amounts: size.Amounts{4 * size.Core}})
			w.run(time.Hour - 4*time.Minute)
			w.expectAlert(v1alpha1.SeverityWarning, decide.ExpectationNotMet, "sale", says)
		})
	}
}

func TestAPodThatStartsInAnEventSetsNoLaterSize(t *testing.T) {
	w := idleWorld(t)
	w.announce(time.Hour, 6*time.Hour, expect.Event{Multiple: 1})
	w.run(2 * time.Hour)
	w.loads[0], w.Replicas = uses("1800m", "3Gi"), 3
	w.run(5*time.Hour - time.Minute)
	w.loads[0] = uses("150m", "200Mi")
	w.run(3 * day)
	w.expectInForce(memory, "200Mi..300Mi/")
	w.expect(w.atCreation[0][cpu].Request < 300, "new pods to start small")
}

func TestALoneGuaranteedPodGivesBackWhatAnEventAdded(t *testing.T) {
	w := newWorld(t, 1, declares("1/1", "2Gi/2Gi"), uses("150m", "200Mi"))
	w.announce(time.Hour, 2*time.Hour, expect.Event{Multiple: 3})
	w.run(2 * time.Hour)
	w.expectSize(memory, "6Gi/6Gi")
	w.run(3 * week)
	w.expectInForce(memory, "2Gi/2Gi")
}

func TestAnEventAboveACeilingRaisesNoLimit(t *testing.T) {
	w := newWorld(t, 2, declares("50m/1", "256Mi/"), uses("20m", "200Mi"))
	w.app().Range[cpu].Max = 50
	w.announce(time.Hour, time.Hour, expect.Event{Amounts: size.Amounts{2 * size.Core}})
	w.run(90 * time.Minute)
	w.expectSize(cpu, "10m..50m/1")
	w.expectAlert(v1alpha1.SeverityWarning, decide.ExpectationNotMet, "50m or less")
}

func TestAMemoryCeilingFarBelowUsageRaisesAnAlert(t *testing.T) {
	w := newWorld(t, 2, declares("100m/", "10Mi/"), uses("20m", "200Mi"))
	w.app().Range[memory].Max = 10 * size.Mi
	w.run(time.Hour)
	w.expectAlert(v1alpha1.SeverityWarning, decide.MaximumBelowUsage, "200Mi")
}
