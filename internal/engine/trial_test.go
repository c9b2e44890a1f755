package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
)

// onTrial has given a lower memory limit to one of three pods.
func onTrial(t *testing.T) (w *world, canary *simPod) {
	w = newWorld(t, 3, declares("900m/900m", "1Gi/1Gi"), uses("100m", "100Mi"), shrinks)
	w.await(2*week, "a canary", func() bool { return w.podsWith(memory, "1Gi/1Gi") < 3 })
	return w, w.pods[0]
}

func TestALowerLimitGoesToOnePodFirst(t *testing.T) {
	w, _ := onTrial(t)
	w.Replicas = 4
	w.run(14 * time.Minute)
	w.expect(w.podsWith(memory, "1Gi/1Gi") == 3, "one canary, and a new pod under the earlier limit")
	w.expectSays(w.work.Obstacle, decide.CanaryRunning, "15 minutes")
	w.run(3 * time.Minute)
	w.expectSize(memory, "*/125Mi..200Mi")
}

func TestALimitOnTrialGoesNoLower(t *testing.T) {
	w := newWorld(t, 2, declares("100m/100m", "2Gi/2Gi"), uses("60m", "50Mi"), byStrategy(v1alpha1.StrategyStep), shrinks)
	w.await(time.Hour, "a canary", func() bool { return w.podsWith(memory, "1Gi/1Gi") == 1 })
	w.run(10 * time.Minute)
	w.expectInForce(memory, "1Gi/1Gi")
	w.expectReason(memory, decide.CanaryRunning, "goes no lower")
}

func TestAStaleCacheMakesNoSecondCanary(t *testing.T) {
	w := oversizedGuaranteed(t, 3)
	w.await(2*week, "a resize", func() bool { return len(w.actions) > 0 })
	stale := w.Pods
	w.tamper = func(s *decide.Snapshot) { s.Pods = stale }
	w.run(10 * time.Second)
	w.expect(len(w.actions) == 1, "one resize")
}

func TestACanaryThatIsDeletedProvesNothing(t *testing.T) {
	w, _ := onTrial(t)
	w.run(10 * time.Minute)
	w.pods = w.pods[1:]
	w.run(10 * time.Minute)
	w.expect(w.podsWith(memory, "1Gi/1Gi") == 2, "a new trial in one pod")
}

func TestHarmSoonAfterADecreaseUndoesIt(t *testing.T) {
	for says, harm := range map[string]func(*world, *simPod){
		"was killed for memory": func(w *world, p *simPod) { w.stop(p, 0, true) },
		"restarted":             func(w *world, p *simPod) { w.stop(p, 0, false) },
		"stopped being ready":   func(_ *world, p *simPod) { p.unready = true },
		"reached its CPU limit": func(w *world, _ *simPod) { w.loads[0] = uses("400m", "100Mi") },
	} {
		t.Run(says, func(t *testing.T) {
			w, canary := onTrial(t)
			w.run(10 * time.Minute)
			harm(w, canary)
			w.run(2 * time.Minute)
			undone := w.changesFor(decide.DecreaseUndone)
			w.expect(len(undone) > 0 && len(w.changesFor(decide.OOMKilled)) == 0, "an undo, and no doubling")
			w.expectSays(undone[0].Reason, decide.DecreaseUndone, "pod-1 "+says)

			canary.unready, w.loads[0] = false, uses("100m", "100Mi")
			w.restartOperator()
			w.run(day - 5*time.Minute)
			w.expectSize(cpu, "900m/900m")
			w.run(4 * week)
			w.expectSize(cpu, "*/125m..700m")
		})
	}
}

func TestHarmThatADecreaseCannotHaveCausedUndoesNothing(t *testing.T) {
	for name, harm := range map[string]func(*world){
		"after the window": func(w *world) {
			w.run(16 * time.Minute)
			w.stop(w.pods[0], 0, false)
		},
		"in a pod that does not have it yet": func(w *world) {
			w.run(time.Minute)
			w.stop(w.pods[1], 0, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := onTrial(t)
			harm(w)
			w.run(time.Hour)
			w.expect(len(w.changesFor(decide.DecreaseUndone)) == 0, "no undo")
			w.expectSize(memory, "*/125Mi..200Mi")
		})
	}
}

func TestALowerRequestIsUndoneToo(t *testing.T) {
	w := oversized(t)
	w.await(week, "a decrease", func() bool { return w.podsWith(cpu, "1/2") == 0 })
	w.run(time.Minute)
	w.pods[1].unready = true
	w.run(2 * time.Minute)
	w.pods[1].unready = false
	w.run(time.Hour)
	w.expectSize(cpu, "1/2")
	w.expectReason(cpu, decide.HeldAfterUndo, "until 2026-03-03")
}
