package engine_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Each test here restates a failure that users reported against another right-sizer, and names the report.

// kubernetes/autoscaler#4981
func TestFieldALoneReplicaThatDiesBeforeAnyMetricIsRescued(t *testing.T) {
	w := newWorld(t, 1, declares("10m", "50Mi/50Mi"), uses("10m", "100Mi"))
	w.metricsDown = true
	w.await(45*time.Second, "it runs", w.steady)
	w.expectSize(memory, "100Mi/100Mi")
}

// kubernetes/autoscaler#6236
func TestFieldACronJobKilledBeforeItIsSampled(t *testing.T) {
	w := newWorld(t, 0, declares("500m", "100Mi/100Mi"), uses("10m", "150Mi"), mode(v1alpha1.ModeRecommend))
	w.Batch, w.metricsDown = true, true
	runOnce := func() {
		w.Replicas = 1
		w.run(2 * time.Second)
		w.Replicas = 0
		w.run(time.Minute)
		w.pods = nil
		w.run(20 * time.Hour)
	}
	runOnce()
	w.expectAlert(v1alpha1.SeverityCritical, decide.RescueBlocked, "pod-1 was killed", "200Mi")

	w.Mode = v1alpha1.ModeOnCreate
	w.run(0)
	runOnce()
	runOnce()
	w.expect(w.kills == 1 && len(w.actions) == 0, "larger runs that are not killed")
	w.expectInForce(memory, "200Mi/200Mi")
	w.expectInForce(cpu, "500m")
}

// kubernetes/kubernetes#138760
func TestFieldADeadContainerThatWasResizedIsReplacedAndNotDoubledAgain(t *testing.T) {
	w := newWorld(t, 1, declares("10m", "256Mi/256Mi"), uses("10m", "400Mi"))
	w.evictionBlocked = true
	w.runUntil(time.Minute, func() bool { return w.count(act.ActionResize) > 0 })
	w.evictionBlocked = false
	w.run(4 * time.Minute)
	w.expect(w.kills > 1 && w.count(act.ActionReplace) == 1 && w.steady(), "a kill in the trap, then one replacement")
	w.expectSize(memory, "512Mi/512Mi")
}

// gardener/hvpa-controller#60
func TestFieldAKillLongAfterEachStartIgnoresCooldownsAndMinimumChanges(t *testing.T) {
	w := newWorld(t, 1, declares("50m", "64Mi/64Mi"), uses("30m", "40Mi").then(11*time.Minute, uses("30m", "200Mi")), func(spec *v1alpha1.SizingPolicySpec) {
		spec.Strategy.Type = v1alpha1.StrategyHeadroom
		spec.Strategy.Headroom = v1alpha1.HeadroomStrategy{Cooldown: v1alpha1.NewDuration(day), MinChangeMemory: memory.Optional(size.Gi)}
	})
	w.run(2 * time.Hour)
	w.expect(w.kills == 2 && w.count(act.ActionReplace) == 0, "two kills, each answered in place")
	w.expectSize(memory, "256Mi/256Mi")
}

// kubernetes/autoscaler#4589
func TestFieldAKillRaisesTheLimitAndAnEvictionOnlyTheRequest(t *testing.T) {
	start := func() *world {
		w := newWorld(t, 2, declares("100m", "256Mi/2Gi"), uses("80m", "200Mi"))
		w.run(10 * time.Minute)
		return w
	}
	killed := start()
	killed.stop(killed.pods[0], 0, true)
	killed.run(time.Minute)
	killed.expectSize(memory, "512Mi/4Gi")

	evicted := start()
	evicted.loads[0] = uses("80m", "600Mi")
	evicted.evict(evicted.pods[0])
	evicted.loads[0] = uses("80m", "200Mi")
	evicted.run(3 * time.Hour)
	evicted.expectSize(memory, "750Mi/2Gi")
	evicted.expectReason(memory, decide.HeldAfterKill, "evicted")
}

// kubernetes/autoscaler#9521
func TestFieldRepeatedKillsDoNotCompound(t *testing.T) {
	w := newWorld(t, 20, declares("100m", "1Gi/1Gi"), uses("50m", "1638Mi"))
	w.evictionBlocked = true
	w.run(time.Hour)
	w.expect(w.kills > 100, "many kills")
	w.expectInForce(memory, "2Gi/2Gi")
}

// devantler-tech/platform#1709
func TestFieldAnUnchangedLimitIsNamedAsTheBlocker(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "256Mi/512Mi"), uses("50m", "728Mi"), limits(v1alpha1.LimitsUnchanged))
	w.run(time.Hour)
	w.expectSize(memory, "256Mi/512Mi")
	w.expectStep(memory, "limits", decide.LimitIsBlocker, "limit of 512Mi is in the way")
	w.expectAlert(v1alpha1.SeverityCritical, decide.RescueBlocked, "limit of 512Mi is in the way")
}

// robusta-dev/krr#110
func TestFieldTheStartupPeakOutlivesTheHistoryWindow(t *testing.T) {
	w := newWorld(t, 2, declares("1/1", "8Gi/8Gi"), uses("700m", "3Gi").then(3*time.Minute, uses("700m", "1Gi")), shrinks)
	w.run(16 * day)
	w.expectSize(memory, "3840Mi/3840Mi")
	w.expectStep(memory, "startup", decide.StartupNeed, "3840Mi of memory to start")
	w.stop(w.pods[0], 0, false)
	w.run(time.Hour)
	w.expect(w.kills == 0, "a restart that is not killed")
}

// kubernetes/autoscaler#5029
func TestFieldAJVMsLimitRespectsItsHeapFlags(t *testing.T) {
	for _, flag := range []string{"-XX:MaxRAMPercentage=80", "-Xmx600m"} {
		t.Run(flag, func(t *testing.T) {
			w := newWorld(t, 2, declares("1/1", "2000Mi/2000Mi"), uses("700m", "36Mi"), shrinks)
			w.app().Heap = profile.ReadHeap(&corev1.Container{Env: []corev1.EnvVar{{Name: "JAVA_TOOL_OPTIONS", Value: flag}}})
			w.run(2 * week)
			w.expectSize(memory, "2000Mi/2000Mi")
			w.expectReason(memory, decide.ReadByPod, flag[4:])
		})
	}
}

// kubernetes/autoscaler#4150
func TestFieldFileCacheIsNotChasedWithoutEnd(t *testing.T) {
	for _, strategy := range []v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom} {
		t.Run(string(strategy), func(t *testing.T) {
			w := newWorld(t, 1, declares("100m", "256Mi/512Mi"), uses("70m", "200Mi").then(10*time.Minute, uses("70m", "6Gi")), byStrategy(strategy))
			w.run(0)
			w.pods[0].fileCache = true
			w.run(2 * day)
			w.expectSize(memory, "*/1Gi")
			w.expectReason(memory, decide.FileCacheBrake, "2 times 512Mi")
		})
	}
}

// gardener/gardener#3721
func TestFieldAnIdleContainerKeepsItsCPULimitAndExit137IsNoKill(t *testing.T) {
	w := newWorld(t, 2, declares("100m/1500m", "128Mi/256Mi"), uses("4m", "100Mi"))
	w.run(2 * week)
	w.expectSize(cpu, "10m..20m/1500m")
	w.stop(w.pods[0], 0, false)
	w.run(time.Hour)
	w.expectSize(memory, "*/256Mi")
}

// kubernetes/kubernetes#142155
func TestFieldAnInfeasibleResizeIsNotSentAndAStuckOneIsWithdrawn(t *testing.T) {
	small := newWorld(t, 1, declares("1", "128Mi"), uses("3500m", "100Mi"))
	small.Constraints.Node[cpu] = 2 * size.Core
	small.run(20 * time.Minute)
	small.expectSize(cpu, "1800m")
	small.expectReason(cpu, fit.NodeSize, "larger node")

	full := newWorld(t, 1, declares("1", "128Mi"), uses("3500m", "100Mi"))
	full.nodeFull = true
	full.await(20*time.Minute, "the resize is withdrawn", func() bool { return full.count(act.ActionWithdraw) == 1 })
	full.run(10 * time.Minute)
	full.expect(full.pods[0].Containers[0].Spec[cpu].Request == size.Core, "the spec to say what the pod has")
	full.expectSays(full.work.Obstacle, act.ResizeDeferred, "no room", "tried again at")
}

// kubernetes/autoscaler#9374
func TestFieldABestEffortPodIsReportedOnceAndNeverTried(t *testing.T) {
	w := newWorld(t, 2, size.Size{}, uses("200m", "200Mi"))
	w.run(day)
	w.expect(len(w.actions) == 0, "no resize")
	w.expectAlert(v1alpha1.SeverityInfo, fit.BestEffort, "when it is replaced")
	w.replacePods()
	w.expectPods(cpu, "200m..300m")
}

// kubernetes/autoscaler#10093
func TestFieldOnePassingKubeletErrorIsForgotten(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("500m", "100Mi"))
	w.kubeletFails = true
	w.await(10*time.Minute, "the resize is withdrawn", func() bool { return w.count(act.ActionWithdraw) == 1 })
	w.kubeletFails = false
	w.run(14 * time.Minute)
	w.expectSays(w.work.Obstacle, act.ResizeError, "the runtime timed out")
	w.run(3 * time.Minute)
	w.expectSize(cpu, "500m..750m")
}

// kubernetes/autoscaler#6884
func TestFieldReplacementStopsAtTheFirstUnsizedPod(t *testing.T) {
	w := newWorld(t, 5, declares("100m", "128Mi"), uses("500m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
	// The webhook answers the dry run, and then misses the real pod.
	w.InPlace.Unsupported, w.webhookDown, w.webhookAnswersDryRuns = true, true, true
	w.run(20 * time.Minute)
	w.expect(w.count(act.ActionReplace) == 1, "one replacement")
}

// kubernetes/autoscaler#9891
func TestFieldLostHistoryMeansHold(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "128Mi"), uses("800m", "1Gi"))
	w.run(2 * warmUp)
	before := w.plan.Containers[0].Size()
	w.loads[0], w.state = uses("10m", "50Mi"), &state.Workload{}
	w.forget()
	w.run(warmUp - 2*time.Minute)
	w.expect(w.plan.Containers[0].Size() == before, "%s to stay", before)
	w.expectNothingHappened()
}

// kubernetes/autoscaler#7229
func TestFieldANativeSidecarIsSizedAndCounted(t *testing.T) {
	w := newWorld(t, 1, declares("500m", "128Mi"), uses("3", "100Mi")).add("proxy", declares("100m", "64Mi"), uses("5m", "50Mi"))
	w.Containers[1].Sidecar, w.Constraints.Node[cpu] = true, 2*size.Core
	w.run(4 * warmUp)
	app, proxy := w.pods[0].Containers[0].Actual[cpu].Request, w.pods[0].Containers[1].Actual[cpu].Request
	w.expect(proxy <= 20 && app+proxy == 1800, "a small sidecar, and both together to fill the node's room")
}

// kubernetes/autoscaler#6368
func TestFieldStateStaysFlatUnderPodChurn(t *testing.T) {
	w := newWorld(t, 10, declares("100m", "128Mi/256Mi"), uses("80m", "100Mi"), atMost("", "1Gi"))
	w.run(time.Minute)
	churn := func(hours int) int {
		for range hours * 6 {
			w.stop(w.pods[0], 0, true)
			w.run(10 * time.Minute)
			w.replacePods()
		}
		data, err := state.Encode(w.state)
		w.expect(err == nil, "the state to be saved: %v", err)
		return len(data)
	}
	early, late := churn(8*24), churn(4*24)
	w.expect(late < early+early/10 && len(w.state.Pods) <= w.Replicas, "%d bytes after 12 days to be about the %d after 8", late, early)
}
