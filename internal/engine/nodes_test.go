package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// onNode puts all pods on one node, which has so much for them together. edit says what else the ledger knows.
func (w *world) onNode(cpuRoom, memoryRoom string, edit func(*capacity.Host)) {
	w.tamper = func(s *decide.Snapshot) {
		host := capacity.Host{Name: "node-a", Free: declares(cpuRoom, memoryRoom).Requests()}
		for i := range s.Pods {
			host.Free = host.Free.Minus(s.Pods[i].Containers[0].Spec.Requests()).Max(size.Amounts{})
		}
		if edit != nil {
			edit(&host)
		}
		for i := range s.Pods {
			s.Pods[i].Host = host
		}
	}
}

// picksEveryPod is a ledger that is far too eager, so that only the workload's own rules hold a move back.
func picksEveryPod(host *capacity.Host) {
	host.HotSince[cpu], host.AwaitedBy[cpu], host.Move = monday, "shop/db-0", true
}

func TestAPodGetsThePartOfARaiseThatFits(t *testing.T) {
	for name, c := range map[string]struct {
		declared   size.Size
		room, want string
	}{
		"with its whole limit":   {declares("100m/500m", "256Mi"), "400m", "400m/2..6"},
		"in a Guaranteed pod":    {declares("500m/500m", "256Mi/256Mi"), "700m", "700m/700m"},
		"in whole CPUs":          {declares("1/1", "256Mi/256Mi"), "2500m", "2/2"},
		"unless that is a crumb": {declares("1", "256Mi"), "1050m", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, c.declared, uses("3", "100Mi"))
			w.onNode(c.room, "8Gi", nil)
			w.run(50 * time.Minute)
			w.expectPods(cpu, c.want)
			w.expectSays(w.work.Obstacle, fit.NodeFull, "its node is full")
			w.expect(w.count(act.ActionWithdraw) == 0 && w.work.Claims.Pods[0].Lacks[cpu] > 0, "a claim, and no resize that the node defers")
		})
	}
}

func TestTwoPodsShareTheRoomOnTheirNode(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "256Mi"), uses("1", "100Mi"))
	w.onNode("1500m", "8Gi", nil)
	w.run(20 * time.Minute)
	w.expect(w.pods[0].Containers[0].Spec[cpu].Request+w.pods[1].Containers[0].Spec[cpu].Request == 1500, "the pods to take exactly the room")
}

func TestARescueOnAFullNodeGetsItsLimit(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("50m", "100Mi").then(10*time.Minute, uses("50m", "200Mi")))
	w.onNode("100m", "128Mi", nil)
	w.run(12 * time.Minute)
	w.expectPods(memory, "128Mi/256Mi")
}

func TestADecreaseThatOnlyWaitsIsMadeForANeighbour(t *testing.T) {
	w := newWorld(t, 2, declares("1", "256Mi"), uses("500m", "100Mi"))
	w.run(26 * time.Hour)
	w.loads[0] = uses("300m", "100Mi")
	w.await(6*time.Hour, "a decrease waits", func() bool { return w.outcome(cpu).Reason.Code == strategy.CoolingDown })
	w.forget()
	w.onNode("8", "8Gi", func(host *capacity.Host) { host.AwaitedBy[cpu] = "shop/api-1" })
	w.run(time.Minute)
	w.expect(len(w.changesFor(decide.MakesNodeRoom)) == 1, "one decrease for the neighbour")
}

var anchors = map[string]func(*world){
	"the workload has no second replica": func(w *world) { w.Replicas = 1 },
	"the workload is stateful":           func(w *world) { w.Stateful = true },
	"disruption: Never":                  func(w *world) { w.setPolicy(disruption(v1alpha1.DisruptionNever)) },
	"no readings of nodes":               func(w *world) { w.Nodes.Anchor = "the metrics API has no readings of nodes" },
	"a mark forbids that":                func(w *world) { w.runNode(); w.pods[0].NotReplaceable = "a mark forbids that; remove it" },
}

func TestAPodThatCannotMoveKeepsItsDailyPeak(t *testing.T) {
	afterABusyMorning := func(t *testing.T, anchor func(*world)) *world {
		t.Helper()
		w := newWorld(t, 2, declares("4", "256Mi"), uses("2", "100Mi").then(3*time.Hour, uses("100m", "100Mi")))
		anchor(w)
		w.run(20 * time.Hour)
		return w
	}
	afterABusyMorning(t, func(*world) {}).expectSize(cpu, "100m..500m")
	for why, anchor := range anchors {
		t.Run(why, func(t *testing.T) {
			w := afterABusyMorning(t, anchor)
			w.expectSize(cpu, "2..2500m")
			w.expectReason(cpu, decide.CoversDailyPeak, "peak of 2", why)
			w.run(16 * time.Hour)
			w.expectSize(cpu, "100m..500m")
		})
	}
	t.Run("it gets it back when it can no longer move", func(t *testing.T) {
		w := afterABusyMorning(t, func(*world) {})
		w.Replicas = 1
		w.run(2 * time.Minute)
		w.expectSize(cpu, "2..2500m")
	})
}

// starving has three pods that lack their CPU, on a node that is not hot yet.
func starving(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, 3, declares("100m", "256Mi"), uses("1", "100Mi"))
	w.onNode("300m", "8Gi", nil)
	w.run(20 * time.Minute)
	return w
}

func TestAPodIsNotMovedIfItsWorkloadCannotSpareIt(t *testing.T) {
	causes := map[string]func(*world){
		"no pod is ready":   func(w *world) { w.pods[0].unready, w.pods[1].unready, w.pods[2].unready = true, true, true },
		"one has no node":   func(w *world) { w.pods[2].Unscheduled = true },
		"a rollout":         func(w *world) { w.Rollout.State = v1alpha1.RolloutInProgress },
		"a budget":          func(w *world) { w.Nodes.Budget = "the disruption budget allows no eviction now" },
		"a pause":           func(w *world) { w.Freeze = paused() },
		"mode is Recommend": func(w *world) { w.Mode = v1alpha1.ModeRecommend },
	}
	for _, each := range []map[string]func(*world){causes, anchors} {
		for name, cause := range each {
			t.Run(name, func(t *testing.T) {
				w := starving(t)
				cause(w)
				w.onNode("300m", "8Gi", picksEveryPod)
				w.run(time.Hour)
				w.expect(w.count(act.ActionMove) == 0, "no move")
			})
		}
	}
}

func TestOfAWorkloadWithAnUnreadyPodOnlyThatOneMoves(t *testing.T) {
	w := starving(t)
	unready := w.pods[1]
	unready.unready = true
	w.onNode("300m", "8Gi", picksEveryPod)
	w.run(time.Second)
	w.expect(w.count(act.ActionMove) == 1 && w.find(unready.UID) == nil, "the unready pod to move")
}

func TestMovesThatDoNotHelpBecomeRare(t *testing.T) {
	w := starving(t)
	w.onNode("300m", "8Gi", picksEveryPod)
	w.run(4 * time.Minute)
	w.expect(w.count(act.ActionMove) == 1, "one move at first")
	w.restartOperator()
	w.run(6 * time.Hour)
	w.expect(w.count(act.ActionMove) > 1 && w.count(act.ActionMove) <= 10, "a few more in six hours")
}

func TestARefusedMoveIsNotAskedForAgainAtOnce(t *testing.T) {
	w, asked := starving(t), 0
	w.refuse = func(*act.Action) (reason.Reason, bool) {
		asked++
		return reason.New(act.ReplacementBlocked, "its eviction was refused: a webhook says no."), false
	}
	w.onNode("300m", "8Gi", picksEveryPod)
	w.run(10 * time.Minute)
	claim := w.work.Claims.Pods[0]
	w.expect(asked == 1 && claim.Stays == "its eviction was refused: a webhook says no" && !claim.Later, "one try, and then a claim that says why: %+v", claim)
}

func TestASuccessorWithNoNodeStopsAllMoves(t *testing.T) {
	w := starving(t)
	w.onNode("300m", "8Gi", picksEveryPod)
	w.run(2 * time.Second)
	w.expect(!w.work.Claims.Stranded, "no worry about a successor that has a node")
	w.pods[2].Unscheduled = true
	w.run(time.Hour)
	w.expect(w.work.Claims.Stranded && w.count(act.ActionMove) == 1, "the workload to stop all moves")
}

func TestANodeThatIsGoneStaysTheCeilingForWeeks(t *testing.T) {
	for name, c := range map[string]struct {
		gone time.Duration
		want string
	}{"for an hour": {time.Hour, "6Gi/6Gi"}, "for a month": {29 * 24 * time.Hour, "3686Mi/3686Mi"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares("1/1", "3Gi/3Gi"), uses("50m", "1Gi"))
			w.run(time.Minute)
			w.restartOperator()
			w.Constraints.Node[memory], w.now = 4*size.Gi, w.now.Add(c.gone)
			w.loads[0] = uses("50m", "5Gi")
			w.await(time.Minute, "a rescue", func() bool { return len(w.changesFor(decide.OOMKilled)) > 0 })
			w.expectInForce(memory, c.want)
		})
	}
}

func TestAPodThatOutgrewEveryNodeWaitsForALargerOne(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "3Gi/4Gi"), uses("50m", "5Gi"))
	w.run(10 * time.Minute)
	w.tamper = func(s *decide.Snapshot) { s.Constraints.Node[memory] = 4 * size.Gi }
	w.Constraints.Node[memory] = 0 // The webhook cuts no memory to fit.
	p := w.replaceWithUnplacedPod(memory)
	w.run(time.Hour)
	w.expect(p.Containers[0].Spec[memory].Request > 4*size.Gi, "it to keep its request")
}

func TestARaiseIsGivenBackToAPodWithNoNodeInEveryMode(t *testing.T) {
	for name, change := range map[string]func(*world){
		"Auto":      func(*world) {},
		"a pause":   func(w *world) { w.Freeze = paused() },
		"Recommend": func(w *world) { w.Mode = v1alpha1.ModeRecommend },
		"a rollout": func(w *world) { w.Rollout.State = v1alpha1.RolloutInProgress },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m/2", "256Mi"), uses("1", "100Mi"))
			w.run(20 * time.Minute)
			change(w)
			w.onNode("8", "8Gi", func(host *capacity.Host) { host.OwedTo[cpu] = "shop/web-1" })
			w.run(10 * time.Minute)
			w.expectPods(cpu, "100m/2")
			w.expectAlert(v1alpha1.SeverityWarning, act.YieldsNode, "shop/web-1")
		})
	}
}

func TestOnAHotNodeARequestCoversABurstAtOnce(t *testing.T) {
	for hot, want := range map[bool]string{true: "2..2500m", false: "100m..1900m"} {
		w := newWorld(t, 2, declares("1", "256Mi"), uses("100m", "100Mi"))
		w.run(26 * time.Hour)
		w.onNode("8", "8Gi", func(host *capacity.Host) {
			if hot {
				host.HotSince[cpu] = monday
			}
		})
		w.loads[0] = uses("2", "100Mi")
		w.run(time.Minute + time.Second)
		w.expectInForce(cpu, want)
	}
}

func TestAPodThatStarvesWhileItMayNotBeResizedRaisesAnAlert(t *testing.T) {
	w := newWorld(t, 2, declares("4", "256Mi"), uses("100m", "100Mi"))
	w.run(2 * time.Hour)
	w.Freeze, w.loads[0] = paused(), uses("3", "100Mi")
	w.onNode("300m", "8Gi", picksEveryPod)
	w.run(5 * time.Minute)
	w.expectAlert(v1alpha1.SeverityWarning, act.NodeHot, "paused", "trimtab restore")
}
