package engine_test

import (
	"slices"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// needs is a load that a test can change under running pods.
func needs(memory *string) load {
	return func(age time.Duration) size.Usage { return uses("50m", *memory)(age) }
}

func TestTheAlertOfARefusedEvictionStaysOpenThroughEachRetry(t *testing.T) {
	w := newWorld(t, 1, declares("100m/1", "128Mi/128Mi"), uses("50m", "200Mi"))
	w.evictionBlocked = true
	w.run(5 * time.Minute)
	w.check = func() {
		w.expect(slices.ContainsFunc(w.work.Alerts, func(a decide.Alert) bool { return a.Reason.Code == act.ReplacementBlocked }), "an open alert")
	}
	w.run(10 * time.Minute)
}

func TestAPodThatIsDownAfterAKillIsToldOfInEveryMode(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("50m", "200Mi"), mode(v1alpha1.ModeRecommend))
	w.run(2 * time.Minute)
	w.expectSays(w.work.Down, decide.OOMKilled, "pod-1")
}

func TestAKilledPodThatCannotLoseItsLimitGetsTheNodesMemory(t *testing.T) {
	for _, m := range []v1alpha1.Mode{v1alpha1.ModeAuto, v1alpha1.ModeRecommend} {
		need := "100Mi"
		w := newWorld(t, 1, declares("100m", ""), needs(&need), mode(m))
		w.trapFixed, w.evictionBlocked = true, true
		w.own(memory, "128Mi/200Mi")
		w.run(time.Minute)
		w.own(memory, "")
		w.run(time.Minute)
		need = "300Mi"
		w.run(5 * time.Minute)
		w.expect(w.steady() && w.kills == 1, "one kill, and a running pod in %s", m)
		w.expectPods(memory, "*/64Gi")
	}
}

func TestARescueOnASmallNodeDoesNotCreep(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "600Mi/1Gi"), uses("50m", "100Mi").then(30*time.Second, uses("50m", "1800Mi")))
	w.trapFixed, w.evictionBlocked = true, true
	w.runNode()
	w.pods[0].Node = size.Amounts{size.Core, size.Gi}
	w.run(5 * time.Minute)
	w.expect(w.count(act.ActionResize) == 1, "one resize")
}

func TestARivalThatResizesEachNewPodBackIsNoticed(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("50m", "200Mi"), mode(v1alpha1.ModeOnCreate))
	w.check = func() {
		for _, p := range w.live() {
			p.Containers[0].Spec, p.Containers[0].Actual = w.app().Declared, w.app().Declared
		}
	}
	w.run(30 * time.Minute)
	w.expect(w.gaveWay() && w.count(act.ActionReplace) <= 4, "Trimtab gives way")
}

func TestARolloutWaitsForANewNodeOnlyOnce(t *testing.T) {
	w, first := withUnplacedPod(t, tooSmall, cpu)
	w.run(7 * time.Minute)
	first.Unscheduled, first.NoNodeHas[cpu], first.WaitedForNode, w.Replicas = false, false, 7*time.Minute, 2
	w.createPod()
	second := w.pods[1]
	second.Unscheduled, second.NoNodeHas[cpu] = true, true
	w.run(10 * time.Second)
	w.expect(second.Containers[0].Spec[cpu].Request == 100, "the second pod to ask for less at once")
}

func TestAHealthyPodIsNotExchangedForOneThatWouldBePending(t *testing.T) {
	for _, room := range []bool{false, true} {
		w := newWorld(t, 2, tooSmall, uses("800m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
		w.InPlace.Unsupported, w.Nodes.TakesSuccessor = true, func(string, size.Amounts, time.Time) bool { return room }
		w.run(time.Hour)
		w.expect((w.count(act.ActionReplace) > 0) == room, "a replacement only with room (%t)", room)
	}
}

func TestHealthyReplicasDoNotLiftTheBoundOnDoublings(t *testing.T) {
	w := newWorld(t, 3, declares("100m", "128Mi/128Mi"), uses("50m", "80Mi"))
	w.run(10 * time.Minute)
	for range 720 {
		if p := w.pods[len(w.pods)-1]; p.Containers[0].Running && w.now.Sub(p.Containers[0].StartedAt) >= 20*time.Second {
			w.stop(p, 0, true)
		}
		w.run(5 * time.Second)
	}
	w.expectInForce(memory, "*/2Gi")
}

func TestAReleaseThatIsMendedByItsSettingsLosesItsDoublings(t *testing.T) {
	for revision, want := range map[string]string{"2": "*/128Mi", "1": "*/2Gi"} {
		need := "900Gi"
		w := newWorld(t, 2, declares("100m", "128Mi/128Mi"), needs(&need))
		w.Revision = "1"
		w.run(10 * time.Minute)
		need, w.Revision = "80Mi", revision
		w.replacePods()
		w.run(15 * time.Minute)
		w.expectInForce(memory, want)
	}
}

func TestASlowRunawayIsBoundedToo(t *testing.T) {
	for name, runaway := range map[string]load{
		"1Gi a minute":      uses("50m", "60Mi").growing("60Gi", ""),
		"after six minutes": uses("50m", "60Mi").then(6*time.Minute, uses("50m", "900Gi")),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m", "128Mi/128Mi"), runaway)
			w.app().Image = "app:1"
			w.run(6 * time.Hour)
			w.expectInForce(memory, "*/2Gi..5Gi")
			w.app().Image, w.loads[0] = "app:2", uses("50m", "80Mi")
			w.replacePods()
			w.run(30 * time.Minute)
			w.expectInForce(memory, "*/128Mi..256Mi")
		})
	}
}

func TestANewImageKeepsARescueThatIsWorking(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "128Mi/128Mi"), uses("50m", "200Mi"))
	w.app().Image = "app:1"
	w.run(2 * time.Minute)
	w.app().Image = "app:typo"
	for _, p := range w.pods {
		p.OtherImage = true
	}
	w.run(10 * time.Minute)
	w.expectSize(memory, "*/256Mi")
}

func TestTheAlertOfABlockedRescueEndsWithItsPod(t *testing.T) {
	need := "300Mi"
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), needs(&need), limits(v1alpha1.LimitsUnchanged))
	w.run(20 * time.Minute)
	w.expect(len(w.plan.Alerts) == 1, "an open alert")
	need = "50Mi"
	w.replacePods()
	w.run(6 * time.Minute)
	w.expect(len(w.plan.Alerts) == 0, "no open alert")
}

func TestAJobThatIsRestartedInPlaceHasAnOpenAlert(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("50m", "100Mi"), mode(v1alpha1.ModeOnCreate))
	w.Batch = true
	w.run(time.Minute)
	w.stop(w.pods[0], 0, true)
	w.pods[0].Finished = false
	w.run(time.Minute)
	w.expectAlert(v1alpha1.SeverityCritical, decide.RescueBlocked, "Delete the pod: its successor gets 256Mi")
}
