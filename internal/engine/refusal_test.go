package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
)

func TestAHigherLimitThatAnUnseenQuotaRefusesIsNotAskedForAgainAtOnce(t *testing.T) {
	w, asked := newWorld(t, 1, declares("100m/200m", "128Mi"), uses("500m", "100Mi")), 0
	w.refuse = func(*act.Action) (reason.Reason, bool) {
		asked++
		return reason.New("ResizeOverQuota", "The resize was refused: exceeded quota."), true
	}
	w.await(10*time.Minute, "a resize is refused", func() bool { return asked > 0 })
	w.run(50 * time.Second)
	w.expect(asked == 2, "one try with the request and one without, not %d", asked)
}

func TestARefusedWithdrawalDoesNotBlockARescue(t *testing.T) {
	w, refused := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("500m", "100Mi")), false
	w.nodeFull = true
	w.refuse = func(action *act.Action) (reason.Reason, bool) {
		if action.Kind != act.ActionWithdraw {
			return reason.Reason{}, false
		}
		refused = true
		return reason.New("ResizeRefused", "The resize was refused: minimum cpu usage per Container is 200m."), false
	}
	w.await(30*time.Minute, "the withdrawal is refused", func() bool { return refused })
	w.loads[0] = uses("500m", "200Mi")
	w.await(2*time.Minute, "the pod has more memory", func() bool { return w.podsWith(memory, "*/256Mi..264Mi") == 1 })
}

func TestAWorkloadThatStatesNoReplicasLosesOnePodAtATime(t *testing.T) {
	w := newWorld(t, 5, declares("100m", "128Mi"), uses("500m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
	w.InPlace.Unsupported = true
	w.await(20*time.Minute, "a pod is evicted", func() bool { return w.count(act.ActionReplace) == 1 })
	w.Replicas = 4 // Its successor does not come, and the count is that of the live pods.
	w.run(time.Hour)
	w.expect(w.count(act.ActionReplace) == 1, "no second eviction")
	w.Replicas = 5
	w.run(time.Hour)
	w.expectSize(cpu, "500m..750m")
}

func TestAKillJustBeforeAResizeOfCPUIsRescued(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "64Mi/256Mi"), uses("80m", "50Mi"))
	w.run(time.Hour)
	pod := w.live()[0]
	w.stop(pod, 0, true)
	pod.ResizedAt = w.now.Add(time.Millisecond)
	w.run(time.Minute)
	w.expectInForce(memory, "*/512Mi")
}

func TestADecreaseThatAQuotaRefusesIsNotAskedForAgainAtOnce(t *testing.T) {
	w, asked := newWorld(t, 1, declares("1", "128Mi"), uses("100m", "100Mi")), 0
	w.refuse = func(*act.Action) (reason.Reason, bool) {
		asked++
		return reason.New(act.ResizeOverQuota, "The resize was refused: exceeded quota."), true
	}
	w.await(3*warmUp, "a resize is refused", func() bool { return asked > 0 })
	w.run(50 * time.Second)
	w.expect(asked == 1, "one try, not %d", asked)
}

func TestAnEarlierTemplatesLimitDoesNotReachAPodThatHasNone(t *testing.T) {
	next := declares("1500m", "128Mi")
	w := newWorld(t, 1, next, uses("800m", "100Mi"))
	w.app().Published = decide.Published{Decided: true, Acting: true, Declared: declares("250m/1", "128Mi"), Admitted: next, AtCreation: declares("900m/1", "128Mi")}
	if got := engine.NewPod(&w.Snapshot, w.now)[0].To; got != next {
		t.Errorf("got %s, not %s", got, next)
	}
}

func TestAPlaceholderWithNoPodsIsStillOne(t *testing.T) {
	w := newWorld(t, 1, declares("250m", "128Mi"), uses("1m", "1Mi"))
	w.LowPriority = true
	w.own(memory, "32Mi")
	w.run(10 * time.Minute)
	w.Replicas, w.LowPriority = 0, false // Only a pod shows the priority.
	w.own(memory, "")
	w.run(time.Minute)
	w.expectInForce(memory, "128Mi")
}

func TestNewPodsKeepAnOwnersValuesWhileTheFirstDryRunIsUnderWay(t *testing.T) {
	w := newWorld(t, 1, declares("400m", "128Mi"), uses("100m", "100Mi"), mode(v1alpha1.ModeRecommend))
	w.DryRuns, w.state, w.app().Published = true, &state.Workload{}, decide.Published{}
	w.own(cpu, "200m/200m")
	for range 2 {
		w.reconcile()
		w.expect(w.plan.DryRun != nil && w.atCreation[0][cpu] == pair(cpu, "200m/200m"), "a dry run, and the owner's CPU for new pods, not %v", w.atCreation[0])
	}
}

func TestAPodThatIsAsNearToItsSizeAsItGetsIsNotShownAsLackingIt(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("90m", "100Mi"))
	w.runNode()
	w.reconcile()
	for has, lacks := range map[string]bool{"127Mi/128Mi": false, "128Mi/129Mi": false, "129Mi/129Mi": false, "100Mi/128Mi": true, "128Mi/256Mi": true} {
		s := w.snapshot()
		s.Pods[0].Containers[0].Actual[memory] = pair(memory, has)
		shown := engine.Step(s, w.state, w.now).Status(&v1alpha1.Sizing{}).Containers[0].Memory
		w.expect(status.PodLacksSize(memory, &shown) == lacks && memory.FromValues(shown.Current) == pair(memory, has), "a pod with %s to show that, and to lack its size: %t", has, lacks)
	}
}
