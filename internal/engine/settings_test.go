package engine_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// starved is a Burstable workload that uses five times its CPU request.
func starved(t *testing.T, replicas int, edits ...policyEdit) *world {
	return newWorld(t, replicas, declares("100m", "128Mi"), uses("500m", "100Mi"), edits...)
}

const grown = "500m..750m"

func TestModes(t *testing.T) {
	for m, want := range map[v1alpha1.Mode]struct{ running, created string }{
		v1alpha1.ModeRecommend: {"100m", "100m"},
		v1alpha1.ModeOnCreate:  {"100m", grown},
		v1alpha1.ModeAuto:      {grown, grown},
	} {
		t.Run(string(m), func(t *testing.T) {
			w := starved(t, 2, mode(m))
			w.run(30 * time.Minute)
			w.expectPods(cpu, want.running)
			recommended := recommended(w.snapshot(), w.state, w.now)[0][cpu]
			w.expect(matches(cpu, recommended, grown), "a recommendation of %s, not %v", grown, recommended)
			w.replacePods()
			w.expectPods(cpu, want.created)
		})
	}
}

func TestTurningAutoOffAndOnLeavesRunningPodsAsTheyAre(t *testing.T) {
	w := starved(t, 2)
	w.run(30 * time.Minute)
	w.forget()
	for _, m := range []v1alpha1.Mode{v1alpha1.ModeRecommend, v1alpha1.ModeAuto} {
		w.Mode = m
		w.run(10 * time.Minute)
	}
	w.expectNothingHappened()
}

func TestAPauseKeepsTheSizeInForceAndStillAppliesAnOwnersValues(t *testing.T) {
	w := starved(t, 2)
	w.run(30 * time.Minute)
	w.Freeze, w.loads[0] = paused(), uses("2", "100Mi")
	w.own(memory, "300Mi")
	w.run(time.Hour)
	w.expectSize(cpu, grown)
	w.expectSize(memory, "300Mi")
	w.expectReason(cpu, paused().Code)
}

func TestLimits(t *testing.T) {
	const auto, unchanged, equal = v1alpha1.LimitsAuto, v1alpha1.LimitsUnchanged, v1alpha1.LimitsEqualRequests
	for name, c := range map[string]struct {
		limits           v1alpha1.LimitsMode
		declared         size.Size
		uses             string
		running, created string
		code             reason.Code
	}{
		"Auto adds no limit":                       {auto, declares("100m", "100Mi"), "400Mi", "400Mi..500Mi", "400Mi..500Mi", ""},
		"Auto lowers no Burstable limit":           {auto, declares("100m", "1Gi/1Gi"), "400Mi", "400Mi..500Mi/1Gi", "400Mi..500Mi/1Gi", ""},
		"Auto raises a limit the request passes":   {auto, declares("100m", "100Mi/410Mi"), "400Mi", "411Mi..500Mi/500Mi..700Mi", "411Mi..500Mi/500Mi..700Mi", ""},
		"Auto lowers no Guaranteed limit":          {auto, declares("100m/100m", "2Gi/2Gi"), "400Mi", "2Gi/2Gi", "2Gi/2Gi", ""},
		"Unchanged caps the request":               {unchanged, declares("100m", "100Mi/410Mi"), "400Mi", "410Mi/410Mi", "410Mi/410Mi", decide.LimitIsBlocker},
		"Unchanged keeps the pod Burstable":        {unchanged, declares("50m/50m", "100Mi/410Mi"), "400Mi", "409Mi/410Mi", "409Mi/410Mi", decide.LimitIsBlocker},
		"Unchanged leaves a Guaranteed pod alone":  {unchanged, declares("100m/100m", "2Gi/2Gi"), "400Mi", "2Gi/2Gi", "2Gi/2Gi", decide.LimitIsBlocker},
		"EqualRequests is in place for Guaranteed": {equal, declares("100m/100m", "2Gi/2Gi"), "400Mi", "500Mi..650Mi/500Mi..650Mi", "500Mi..650Mi/500Mi..650Mi", ""},
		"EqualRequests lowers others at creation":  {equal, declares("100m", "1Gi/2Gi"), "400Mi", "500Mi..650Mi/2Gi", "500Mi..650Mi/500Mi..650Mi", ""},
		"EqualRequests adds a limit at creation":   {equal, declares("100m", "1Gi"), "400Mi", "500Mi..650Mi", "500Mi..650Mi/500Mi..650Mi", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, c.declared, uses("40m", c.uses), limits(c.limits))
			if c.limits == unchanged {
				w.loads[0] = uses("50m", c.uses)
			}
			w.run(2 * week)
			w.expectPods(memory, c.running)
			w.expect(len(w.work.Behind) == 0, "no pod to be behind")
			if c.code != "" {
				w.expectReason(memory, c.code, "limits: Unchanged")
			}
			w.replacePods()
			w.expectPods(memory, c.created)
			guaranteed := w.classOf([]size.Size{w.pods[0].Containers[0].Spec}) == corev1.PodQOSGuaranteed
			w.expect(guaranteed == (c.limits == equal || c.declared.Guaranteed()), "another QoS class")
			w.expectUndisturbed()
		})
	}
}

func TestEqualRequestsWaitsForTheWeeklyPeakBeforeItLowersALimit(t *testing.T) {
	w := oversized(t, limits(v1alpha1.LimitsEqualRequests))
	w.run(week - time.Hour)
	w.expectInForce(memory, "100Mi..150Mi/2Gi")
	w.expectStep(memory, "limits", decide.LimitNeedsHistory, "7 hours")
}

func TestDeclaredLimitsReturnWhenEqualRequestsEnds(t *testing.T) {
	w := oversized(t, limits(v1alpha1.LimitsEqualRequests))
	w.run(2 * week)
	w.setPolicy()
	w.run(time.Hour)
	w.expectSize(memory, "100Mi..200Mi/2Gi")
}

func TestARaisedLimitReturnsOnceHistoryNoLongerNeedsIt(t *testing.T) {
	w := newWorld(t, 2, declares("100m/200m", "128Mi"), uses("50m", "100Mi"))
	w.run(20 * time.Minute)
	w.loads[0] = uses("500m", "100Mi")
	w.run(time.Hour)
	w.expectSize(cpu, "*/600m..800m")
	w.loads[0] = uses("50m", "100Mi")
	w.run(week - 2*time.Hour)
	w.expectSize(cpu, "*/600m..800m")
	w.run(8 * day)
	w.expectSize(cpu, "50m..100m/200m")
}

func TestStepMovesALimitThatEqualledItsRequest(t *testing.T) {
	for name, c := range map[string]struct {
		declared     size.Size
		grown, after string
	}{
		"down too in a Guaranteed pod":      {declares("100m/100m", "128Mi/128Mi"), "400m/400m", "100m/100m"},
		"also where the profile made it so": {size.Size{}, "400m/400m", "100m/100m"},
		"only up in a Burstable one":        {declares("100m/100m", "128Mi"), "400m/400m", "100m/400m"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, c.declared, uses("5m", "64Mi"), byStrategy(v1alpha1.StrategyStep))
			w.run(0)
			w.Replicas = 2
			w.run(10 * time.Minute)
			w.loads[0] = uses("250m", "64Mi")
			w.run(time.Hour)
			w.expectSize(cpu, c.grown)
			w.loads[0] = uses("5m", "64Mi")
			w.run(2 * time.Hour)
			w.expectSize(cpu, c.after)
		})
	}
}

func TestDisruption(t *testing.T) {
	obstacles := map[string]struct {
		arrange func(*world)
		code    reason.Code
	}{
		"no in-place resize": {func(w *world) { w.InPlace.Unsupported = true }, act.InPlaceUnsupported},
		"RestartContainer":   {func(w *world) { w.app().RestartsOnResize[cpu] = true }, act.WouldRestart},
		"BestEffort":         {func(w *world) { w.app().Declared, w.app().Admitted = size.Size{}, size.Size{} }, fit.BestEffort},
	}
	for name, obstacle := range obstacles {
		for _, setting := range []v1alpha1.Disruption{v1alpha1.DisruptionNever, v1alpha1.DisruptionRescue} {
			t.Run(name+" under "+string(setting), func(t *testing.T) {
				w := starved(t, 3, disruption(setting))
				obstacle.arrange(w)
				w.run(time.Hour)
				w.expect(len(w.actions) == 0, "no action")
				w.expectAlert(v1alpha1.SeverityInfo, obstacle.code)
				w.replacePods()
				w.expectPods(cpu, grown)
			})
		}
		t.Run(name+" under Allowed", func(t *testing.T) {
			w := starved(t, 3, disruption(v1alpha1.DisruptionAllowed))
			obstacle.arrange(w)
			w.run(time.Minute)
			w.check = func() {
				ready := 0
				for _, p := range w.pods {
					if p.Ready {
						ready++
					}
				}
				for _, action := range w.work.Actions {
					if action.Kind == act.ActionReplace || w.app().RestartsOnResize[cpu] {
						ready--
					}
				}
				w.expect(ready >= 2, "one pod at a time to be disrupted")
			}
			w.run(warmUp - 2*time.Minute)
			w.expectSize(cpu, grown)
		})
	}
}

func TestALoneReplicaIsReplacedOnlyToGrowAndOnlyWithASurge(t *testing.T) {
	for name, c := range map[string]struct {
		declared string
		surges   bool
		restarts int
	}{
		"to grow":        {"100m", true, 1},
		"not to shrink":  {"4", true, 0},
		"not with a gap": {"100m", false, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares(c.declared, "115Mi"), uses("500m", "100Mi"), disruption(v1alpha1.DisruptionAllowed), byStrategy(v1alpha1.StrategyHeadroom))
			w.InPlace.Unsupported, w.Surges = true, c.surges
			w.run(3 * time.Hour)
			w.expect(w.count(act.ActionRollingRestart) == c.restarts && len(w.actions) == c.restarts, "%d rolling restarts and nothing else", c.restarts)
		})
	}
}

func TestAPodThatMustNotBeDisruptedIsNeitherReplacedNorRestarted(t *testing.T) {
	w := starved(t, 2, disruption(v1alpha1.DisruptionAllowed))
	w.app().RestartsOnResize[cpu] = true
	w.run(0)
	w.pods[0].NotReplaceable = "its annotation forbids that"
	w.run(warmUp)
	w.expect(w.podsWith(cpu, "100m") == 1 && w.pods[0].Containers[0].Restarts == 0, "the first pod to be left alone")
}

func TestStuckPods(t *testing.T) {
	t.Run("one is replaced after 5 minutes", func(t *testing.T) {
		w := starved(t, 1)
		w.newPodsStick = true
		w.run(0)
		w.newPodsStick = false
		took := w.await(time.Hour, "a pod runs", w.steady)
		w.expect(took >= 5*time.Minute && took < 7*time.Minute, "a replacement after 5 minutes, not %s", took)
	})
	t.Run("three tries an hour at most", func(t *testing.T) {
		w := starved(t, 5)
		w.newPodsStick = true
		w.run(time.Hour)
		w.expect(w.count(act.ActionReplaceStuck) == 3, "three replacements")
		w.expectSays(w.work.Obstacle, act.StuckPodKept, "3 replacements")
	})
	for name, arrange := range map[string]func(*world){
		"not under disruption: Never": func(w *world) { w.setPolicy(disruption(v1alpha1.DisruptionNever)) },
		"not in Recommend":            func(w *world) { w.Mode = v1alpha1.ModeRecommend },
		"not while paused":            func(w *world) { w.Freeze = paused() },
		"not without a controller":    func(w *world) { w.pods[0].NotReplaceable = "it has no controller" },
	} {
		t.Run(name, func(t *testing.T) {
			w := starved(t, 1)
			w.newPodsStick = true
			w.run(0)
			arrange(w)
			w.run(time.Hour)
			w.expect(len(w.actions) == 0, "no action")
		})
	}
}

func TestKubernetes133GetsALowerMemoryLimitOnlyAtCreation(t *testing.T) {
	w := oversizedGuaranteed(t, 2)
	w.InPlace.NoLowerMemoryLimit = true
	w.run(2 * week)
	w.expectPods(cpu, "*/125m..200m")
	w.expectPods(memory, "1Gi/1Gi")
	w.expectSays(w.work.Obstacle, act.PodNotResizable, "1.33")
}

func TestALimitThatTheKubeletCouldNotLowerBlocksNoOtherChange(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/1Gi"), uses("80m", "500Mi"))
	w.metricsDown = true
	w.run(10 * time.Minute)
	w.own(memory, "128Mi/256Mi")
	w.await(time.Minute, "the resize is withdrawn", func() bool { return w.count(act.ActionWithdraw) == 1 })
	w.own(cpu, "300m")
	w.run(time.Minute)
	w.expectPods(cpu, "300m")
	w.expectPods(memory, "128Mi/1Gi")
}

func TestSomeoneElsesStuckResizeIsNotWithdrawn(t *testing.T) {
	w := starved(t, 1)
	w.run(20 * time.Minute)
	w.Mode, w.nodeFull = v1alpha1.ModeRecommend, true
	w.pods[0].Containers[0].Spec[cpu].Request = 4 * size.Core
	w.pods[0].Undone = 1
	w.forget()
	w.run(time.Hour)
	w.expect(len(w.actions) == 0, "no action")
}

func TestALimitRangeThatCameLaterBlocksNoRescue(t *testing.T) {
	w := oversized(t)
	w.run(week)
	w.Constraints.LimitRanges.Container[cpu] = fit.Range{Min: 500}
	w.stop(w.pods[0], 0, true)
	w.run(time.Minute)
	w.expectSize(cpu, "500m/2")
	w.expectSize(memory, "*/4Gi")
}
