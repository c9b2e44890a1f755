package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// oomLoop needs 400Mi from its first moment, under a limit of 64Mi.
func oomLoop(t *testing.T, replicas int, edits ...policyEdit) *world {
	return newWorld(t, replicas, declares("20m", "64Mi/64Mi"), uses("10m", "400Mi"), edits...)
}

func TestAnOOMLoopIsHealedInThreeDoublings(t *testing.T) {
	for name, c := range map[string]struct {
		replicas int
		arrange  func(*world)
		inPlace  bool
	}{
		"one replica":                        {replicas: 1, arrange: func(*world) {}},
		"five replicas killed together":      {replicas: 5, arrange: func(*world) {}},
		"a cluster without in-place resizes": {replicas: 1, arrange: func(w *world) { w.InPlace.Unsupported = true }},
		"mode OnCreate":                      {replicas: 1, arrange: func(w *world) { w.Mode = v1alpha1.ModeOnCreate }},
		"during a rollout":                   {replicas: 2, arrange: func(w *world) { w.Rollout.State = v1alpha1.RolloutPodsNotStarting }},
		"with no metrics":                    {replicas: 1, arrange: func(w *world) { w.metricsDown = true }},
		"a kubelet without the trap":         {replicas: 1, inPlace: true, arrange: func(w *world) { w.trapFixed = true }},
		"beside a container with no limit":   {replicas: 1, inPlace: true, arrange: func(w *world) { w.add("proxy", declares("10m", "32Mi"), uses("5m", "20Mi")) }},
		"beside a running container's limit": {replicas: 1, inPlace: true, arrange: func(w *world) { w.add("proxy", declares("10m", "32Mi/32Mi"), uses("5m", "20Mi")) }},
		"a start that takes 20 s to fill up": {replicas: 1, inPlace: true, arrange: func(w *world) { w.loads[0] = uses("10m", "30Mi").then(20*time.Second, w.loads[0]) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := oomLoop(t, c.replicas)
			c.arrange(w)
			w.await(5*time.Minute, "the limit is enough", func() bool { return w.podsWith(memory, "*/512Mi..520Mi") == c.replicas && w.steady() })
			w.run(time.Hour)
			w.expectInForce(memory, "512Mi..640Mi/512Mi..800Mi")
			w.expect(len(w.changesFor(decide.OOMKilled)) == 3 && w.steady(), "three doublings and steady pods")
			w.expect(c.inPlace == (w.count(act.ActionReplace) == 0), "healed in place: %t", c.inPlace)
		})
	}
}

func TestABlockedRescueNamesItsBlockerOnce(t *testing.T) {
	rescueCap := func(spec *v1alpha1.SizingPolicySpec) { spec.Thresholds.RescueCap = memory.Optional(200 * size.Mi) }
	for name, c := range map[string]struct {
		edit    policyEdit
		arrange func(*world)
		stopsAt string
		says    string
	}{
		"the cap":              {edit: rescueCap, stopsAt: "200Mi/200Mi", says: "thresholds.rescueCap"},
		"the policy's maximum": {edit: atMost("", "100Mi"), stopsAt: "100Mi/100Mi", says: "bounds.max"},
		"limits: Unchanged":    {edit: limits(v1alpha1.LimitsUnchanged), stopsAt: "64Mi/64Mi", says: "limits: Unchanged"},
		"mode Recommend":       {edit: mode(v1alpha1.ModeRecommend), stopsAt: "64Mi/64Mi", says: "would become 128Mi"},
		"a pause":              {arrange: func(w *world) { w.Freeze = paused() }, stopsAt: "64Mi/64Mi", says: "paused"},
		"the largest node":     {arrange: func(w *world) { w.Constraints.Node[memory] = 200 * size.Mi }, stopsAt: "180Mi/180Mi", says: "largest node"},
		"a LimitRange": {
			arrange: func(w *world) { w.Constraints.LimitRanges.Container[memory] = fit.Range{Max: 150 * size.Mi} },
			stopsAt: "150Mi/150Mi", says: "LimitRange",
		},
		"an excluded container": {
			arrange: func(w *world) { w.app().Owner[memory].Control = v1alpha1.ControlExcluded },
			stopsAt: "64Mi/64Mi", says: "as declared",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := oomLoop(t, 1)
			if c.edit != nil {
				w.setPolicy(c.edit)
			} else {
				c.arrange(w)
			}
			w.run(2 * time.Hour)
			w.restartOperator()
			w.run(2 * time.Hour)
			w.expectSize(memory, c.stopsAt)
			w.expectAlert(v1alpha1.SeverityCritical, decide.RescueBlocked, c.says)
			w.expectReason(memory, decide.RescueBlocked, c.says)
		})
	}
}

func TestTheDefaultCapIsTheLargerOf8GiAndHalfANode(t *testing.T) {
	for node, want := range map[string]string{"12Gi": "*/8Gi", "64Gi": "*/32Gi"} {
		t.Run(node, func(t *testing.T) {
			w := newWorld(t, 1, declares("100m", "1Gi/3Gi"), uses("10m", "1Ti"))
			w.Constraints.Node[memory] = amount(memory, node)
			w.run(time.Hour)
			w.expectSize(memory, want)
		})
	}
}

func TestABlockedRescueGoesAheadOnceTheBlockerIsGone(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"))
	w.Freeze = paused()
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(10 * time.Minute)
	w.expectSize(memory, "100Mi/200Mi")
	w.Freeze.Code = ""
	w.run(time.Minute)
	w.expectSize(memory, "200Mi/400Mi")
}

func TestAKillIsHandledOnce(t *testing.T) {
	for name, between := range map[string]func(*world){
		"while its record lingers": func(*world) {},
		"across a restart":         (*world).restartOperator,
		"after history is lost":    func(w *world) { w.state = &state.Workload{} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"))
			w.run(10 * time.Minute)
			w.stop(w.pods[0], 0, true)
			w.run(time.Minute)
			between(w)
			w.run(30 * time.Minute)
			w.expectInForce(memory, "200Mi/400Mi")
			w.expectPods(memory, "200Mi/400Mi..401Mi") // A raise whose proof was lost is proven anew, with a nudge.
			w.expect(w.count(act.ActionReplace) == 0, "no replacement for one kill")
		})
	}
}

func TestAKillIsSeenAlthoughAnotherNodesClockIsAhead(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"))
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.pods[0].Containers[0].Ended.FinishedAt = w.now.Add(30 * time.Minute)
	w.run(2 * time.Minute)
	w.stop(w.pods[1], 0, true)
	w.run(time.Minute)
	w.expectSize(memory, "400Mi/800Mi")
}

func TestAnOldKillIsIgnored(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"))
	w.run(time.Minute)
	w.pods[0].Containers[0].Ended = decide.Run{StartedAt: monday.Add(-2 * day), FinishedAt: monday.Add(-day), OOMKilled: true}
	w.run(10 * time.Minute)
	w.expectInForce(memory, "*/200Mi")
}

func TestAKillWithNoLimitRaisesOnlyTheRequest(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "300Mi"), uses("80m", "250Mi"))
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(10 * time.Minute)
	w.expectSize(memory, "600Mi")
}

func TestNothingIsLoweredForADayAfterAKill(t *testing.T) {
	w := newWorld(t, 2, declares("1", "1Gi/2Gi"), uses("50m", "100Mi"))
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(day - time.Minute)
	w.expectSize(cpu, "1")
	w.expectSize(memory, "2Gi/4Gi")
	w.expectReason(cpu, decide.HeldAfterKill, "until 2026-03-03T09:10:00Z", "pod-1")
	w.run(3 * time.Hour)
	w.expectSize(cpu, "50m..100m")
	w.expectSize(memory, "100Mi..200Mi/2Gi")
}

func TestARescueThatNeedsAReplacementSaysWhatForbidsIt(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world)
		says    string
	}{
		"disruption: Never":   {func(w *world) { w.setPolicy(disruption(v1alpha1.DisruptionNever)) }, "disruption: Never"},
		"a disruption budget": {func(w *world) { w.evictionBlocked = true }, "PodDisruptionBudget web"},
		"an annotation":       {func(w *world) { w.pods[0].NotReplaceable = "its annotation forbids that" }, "annotation"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares("20m", "64Mi/64Mi"), uses("10m", "100Mi"))
			w.run(0)
			c.arrange(w)
			w.run(time.Hour)
			w.expectAlert(v1alpha1.SeverityCritical, act.ReplacementBlocked, c.says)
			w.expect(w.count(act.ActionReplace) == 0 && w.count(act.ActionResize) > 0, "resizes and no eviction")
			w.expect(len(w.changesFor(decide.OOMKilled)) == 1, "no doubling against a limit that never moved")
		})
	}
}

func TestARaiseThatMissedThePodsCgroupIsRepeatedWhileThePodRuns(t *testing.T) {
	w := newWorld(t, 1, declares("20m", "64Mi/64Mi"), uses("10m", "30Mi"), disruption(v1alpha1.DisruptionNever))
	w.run(time.Second)
	w.stop(w.pods[0], 0, true)
	w.run(2 * time.Hour)
	w.expect(w.pods[0].cgroupLimit >= 128*size.Mi, "the pod's cgroup to have the new limit")
	w.expect(w.count(act.ActionResize) <= 3 && len(w.work.Behind) == 0, "the pod to be left at its size")
}

func TestOnAFullNodeARescueRaisesTheLimitAlone(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"))
	w.run(20 * time.Minute)
	w.nodeFull = true
	w.stop(w.pods[0], 0, true)
	w.run(7 * time.Minute)
	w.expectPods(memory, "100Mi/400Mi")
}

func TestAHealthyPodIsNotReplacedForOneKill(t *testing.T) {
	w := newWorld(t, 3, declares("100m", "100Mi/200Mi"), uses("80m", "80Mi"), mode(v1alpha1.ModeOnCreate))
	w.run(20 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(2 * time.Hour)
	w.expectInForce(memory, "200Mi/400Mi")
	w.expect(len(w.actions) == 0, "the pods to be left alone")
}

func TestAKillWhileStartingRestoresTheDeclaredLimit(t *testing.T) {
	w := newWorld(t, 2, declares("1/1", "4Gi/4Gi"), uses("800m", "100Mi"), shrinks)
	w.run(week + 3*time.Hour)
	w.expectSize(memory, "*/100Mi..300Mi")
	w.loads[0] = uses("800m", "3Gi").then(time.Minute, w.loads[0])
	w.stop(w.pods[0], 0, false)
	w.run(10 * time.Minute)
	w.expectSize(memory, "4Gi/4Gi")
	w.expect(w.kills == 1, "one kill")
}

func TestMemoryThatClimbsPastItsFirstLimitIsNeverKilled(t *testing.T) {
	for _, strategy := range []v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyStep, v1alpha1.StrategyHeadroom} {
		for _, declared := range []size.Size{declares("100m", "256Mi/512Mi"), declares("100m/100m", "512Mi/512Mi")} {
			t.Run(string(strategy)+" "+declared.String(), func(t *testing.T) {
				w := newWorld(t, 1, declared, uses("50m", "300Mi").growing("200Mi", "800Mi"), byStrategy(strategy))
				w.run(6 * time.Hour)
				w.expectUndisturbed()
				w.expectPods(memory, "*/800Mi..1Gi")
			})
		}
	}
}

func TestPrevention(t *testing.T) {
	for name, c := range map[string]struct {
		load load
		want string
	}{
		"rising above 90% gets a quarter more, even in the grace": {uses("10m", "880Mi").growing("1200Mi", "920Mi"), "500Mi/1250Mi"},
		"rising below 90% gets nothing":                           {uses("10m", "800Mi").growing("1200Mi", "890Mi"), "500Mi/1000Mi"},
		"flat at 95% gets nothing":                                {uses("10m", "950Mi"), "500Mi/1000Mi"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares("100m", "500Mi/1000Mi"), c.load)
			w.run(4 * time.Minute)
			w.expectSize(memory, c.want)
		})
	}
}

func TestAnEndlessLeakEndsInTheBrakeAndOneAlert(t *testing.T) {
	for _, declared := range []size.Size{declares("100m", "128Mi/256Mi"), declares("100m/100m", "256Mi/256Mi")} {
		t.Run(declared.String(), func(t *testing.T) {
			w := newWorld(t, 1, declared, uses("50m", "100Mi").growing("100Mi", ""))
			w.await(day, "the brake", func() bool { return len(w.alerts) > 0 })
			braked := w.inForce(memory).Limit
			w.expect(braked >= 500*size.Mi && braked <= size.Gi, "the brake after three raises of a quarter or more")
			w.restartOperator()
			w.run(3 * day)
			w.expect(w.kills > 0 && w.inForce(memory).Limit == braked && len(w.alerts) == 1, "kills that raise nothing")
			w.expectAlert(v1alpha1.SeverityCritical, decide.LeakSuspected, "100Mi an hour")

			w.loads[0] = uses("50m", "100Mi")
			w.run(day + 2*time.Hour)
			w.expect(len(w.plan.Alerts) == 0, "the brake to be off a day after the growth ended")
		})
	}
}

func TestSuddenKillsAreNoLeak(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "64Mi/64Mi"), uses("50m", "40Mi").then(45*time.Minute, uses("50m", "1500Mi")))
	w.run(6 * time.Hour)
	w.expectPods(memory, "*/2Gi..3Gi")
	w.expect(len(w.alerts) == 0, "no alert")
}

func TestGrowingBackToTheDeclaredLimitIsNoLeak(t *testing.T) {
	w := newWorld(t, 2, declares("100m/100m", "2Gi/2Gi"), uses("70m", "100Mi"), shrinks)
	w.run(week + 3*time.Hour)
	w.expectSize(memory, "*/100Mi..300Mi")
	w.loads[0] = w.loads[0].growing("200Mi", "1200Mi")
	w.replacePods()
	w.run(8 * time.Hour)
	w.expectUndisturbed()
	w.expect(len(w.alerts) == 0, "no alert")
}

func TestAKillThatWasAnsweredDoesNotCallForMoreAfterAShortHold(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "100Mi"), uses("70m", "45Mi"), byStrategy(v1alpha1.StrategyHeadroom), func(spec *v1alpha1.SizingPolicySpec) {
		spec.Timing.Hold = v1alpha1.NewDuration(10 * time.Minute)
	})
	w.run(time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(50 * time.Minute)
	w.expectSize(memory, "64Mi")
	w.expect(len(w.changesFor(decide.OOMKilled)) == 1, "one rescue")
}

func TestARescueThatCannotRaiseTheLimitAsksNothingOfAQuota(t *testing.T) {
	w := oomLoop(t, 1, limits(v1alpha1.LimitsUnchanged))
	w.app().Admitted[memory].Request = 32 * size.Mi
	w.Quota.Caps = quota.Caps{{Quota: "full", Key: "requests.memory", Dimension: quota.Dimension{Resource: memory}, Hard: 32 * size.Mi, Used: 32 * size.Mi}}
	w.run(time.Minute)
	w.expectAlert(v1alpha1.SeverityCritical, decide.RescueBlocked, "limits: Unchanged")
	w.expect(len(w.plan.Shortfalls) == 0, "no neighbour to be asked for room")
}

func TestAKillAfterAWithdrawnRaiseThatTheKubeletHadBegunDoublesNothing(t *testing.T) {
	w := oomLoop(t, 1, disruption(v1alpha1.DisruptionNever))
	w.loads[0] = uses("10m", "100Mi")
	// A busy kubelet reports the resize as under way, and shows the raised limit only after the withdrawal.
	w.tamper = func(s *decide.Snapshot) {
		for i := range s.Pods {
			if p := &s.Pods[i]; !p.ResizedAt.IsZero() {
				p.Resize.State, p.Containers[0].Actual[memory], p.Containers[0].Running = decide.StateInProgress, pair(memory, "64Mi/64Mi"), false
				if w.count(act.ActionWithdraw) > 0 {
					p.Containers[0].Actual[memory] = w.inForce(memory)
				}
			}
		}
	}
	w.await(time.Hour, "a withdrawal", func() bool { return w.count(act.ActionWithdraw) > 0 })
	w.run(30 * time.Minute)
	w.expect(len(w.changesFor(decide.OOMKilled)) == 1, "one doubling")
}

func TestAPodThatTheCacheShowedWithNoNodeMayStillBeTrapped(t *testing.T) {
	w := oomLoop(t, 2)
	w.loads[0] = uses("10m", "100Mi")
	// The second pod looks unscheduled until its resize has been sent, although it has run and died already.
	w.tamper = func(s *decide.Snapshot) {
		for i := range s.Pods {
			if p := &s.Pods[i]; p.Name == "pod-2" && p.ResizedAt.IsZero() {
				p.Unscheduled, p.Containers[0] = true, decide.PodContainer{Present: true, Spec: p.Containers[0].Spec, Actual: p.Containers[0].Spec}
			}
		}
	}
	w.run(10 * time.Minute)
	w.expectSize(memory, "128Mi/128Mi")
}

func TestAPodThatCannotStartWithItsRaisedCPULimitIsReplacedOnce(t *testing.T) {
	w := newWorld(t, 1, declares("100m/200m", "128Mi/128Mi"), uses("10m", "50Mi"))
	w.run(time.Minute)
	w.own(cpu, "100m/600m")
	w.await(5*time.Minute, "the resize", func() bool { return w.count(act.ActionResize) > 0 })
	w.tamper = func(s *decide.Snapshot) {
		if p := &s.Pods[0]; p.Name == "pod-1" {
			p.Ready, p.Containers[0].Running = false, false
			p.Containers[0].Ended = decide.Run{StartedAt: w.now, FinishedAt: w.now, CPULimitRefused: true}
		}
	}
	w.run(10 * time.Minute)
	w.expect(w.count(act.ActionReplace) == 1 && w.steady(), "one replacement, which stays up")
}
