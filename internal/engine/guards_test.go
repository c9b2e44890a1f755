package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// oversized is a Burstable workload that uses a tenth of its requests.
func oversized(t *testing.T, edits ...policyEdit) *world {
	return newWorld(t, 2, declares("1/2", "1Gi/2Gi"), uses("100m", "100Mi"), edits...)
}

// oversizedGuaranteed is the same, but its limits come down with its requests.
func oversizedGuaranteed(t *testing.T, replicas int, edits ...policyEdit) *world {
	return newWorld(t, replicas, declares("900m/900m", "1Gi/1Gi"), uses("100m", "100Mi"), append(edits, shrinks)...)
}

func TestOversizedPodsShrinkAfterTheWarmUpAndKeepTheirLimits(t *testing.T) {
	w := oversized(t)
	w.run(warmUp)
	w.expectNothingHappened()
	w.run(2 * week)
	w.expectSize(cpu, "100m..150m/2")
	w.expectSize(memory, "100Mi..150Mi/2Gi")
	w.expectUndisturbed()
	w.replacePods()
	w.expectPods(cpu, "100m..150m/2")
}

func TestWithoutReadingsNothingShrinks(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world)
		code    reason.Code
	}{
		"metrics-server is down": {func(w *world) { w.metricsDown = true }, decide.MetricsMissing},
		"no pod is ready":        {func(w *world) { w.pods[0].unready, w.pods[1].unready = true, true }, decide.NoReadyPods},
		"scaled to zero":         {func(w *world) { w.Replicas = 0 }, decide.NoPods},
		"one of two samples is missing": {func(w *world) {
			w.tamper = func(s *decide.Snapshot) { s.Pods[0].Containers[0].Sampled = false }
		}, decide.MetricsMissing},
	} {
		t.Run(name, func(t *testing.T) {
			w := oversized(t)
			w.run(warmUp - 5*time.Minute)
			c.arrange(w)
			w.run(day)
			w.expectNothingHappened()
			w.expectReason(cpu, c.code)
		})
	}
}

func TestStartupGrace(t *testing.T) {
	busy := uses("500m", "100Mi")
	start := func(t *testing.T) *world {
		w := newWorld(t, 1, declares("100m", "128Mi"), uses("80m", "100Mi")).add("proxy", declares("10m", "32Mi"), uses("5m", "20Mi"))
		w.run(20 * time.Minute)
		w.loads[0] = busy
		return w
	}
	grows := func(w *world) func() bool { return func() bool { return w.inForce(cpu).Request > 400 } }

	t.Run("begins again when a sidecar restarts", func(t *testing.T) {
		w := start(t)
		w.stop(w.pods[0], 1, false)
		took := w.await(time.Hour, "growth", grows(w))
		w.expect(took >= 5*time.Minute && took < 8*time.Minute, "growth after the grace, not after %s", took)
	})
	t.Run("does not begin again after a short run", func(t *testing.T) {
		w := start(t)
		w.stop(w.pods[0], 1, false)
		w.run(30 * time.Second)
		w.stop(w.pods[0], 1, false)
		took := w.await(time.Hour, "growth", grows(w))
		w.expect(took < 3*time.Minute, "growth at once, not after %s", took)
	})
}

func TestNewPodsGetTheirStartupSizeAndComeDownAfterTheGrace(t *testing.T) {
	boots := uses("1500m", "100Mi").then(3*time.Minute, uses("50m", "100Mi"))
	start := func(t *testing.T, edits ...policyEdit) *world {
		w := newWorld(t, 2, declares("1", "128Mi"), boots, edits...)
		w.run(4 * warmUp)
		w.expectInForce(cpu, "50m..100m")
		return w
	}
	t.Run("in Auto", func(t *testing.T) {
		w := start(t)
		w.replacePods()
		w.run(4 * time.Minute)
		w.expectPods(cpu, "1500m")
		w.expectSays(w.work.Obstacle, decide.StartupGrace, "5 minutes")
		w.run(3 * time.Minute)
		w.expectPods(cpu, "50m..100m")
	})
	t.Run("a pod that would keep it gets no more than declared", func(t *testing.T) {
		w := start(t, mode(v1alpha1.ModeOnCreate))
		w.replacePods()
		w.expectPods(cpu, "1")
	})
	t.Run("a pod for which no node has room is created without it", func(t *testing.T) {
		w := start(t)
		w.Nodes.HasRoom = func(requests size.Amounts) bool { return requests[cpu] <= size.Core }
		w.replacePods()
		w.expectPods(cpu, "50m..100m")
	})
	for name, given := range map[v1alpha1.Mode]string{v1alpha1.ModeAuto: "1500m", v1alpha1.ModeOnCreate: "1"} {
		t.Run("a pod that finds no node gives it up at once in "+string(name), func(t *testing.T) {
			w := start(t, mode(name))
			w.pods = nil
			w.runNode()
			w.pods[0].Unscheduled = true
			w.run(20 * time.Second)
			w.expectPods(cpu, given)
			w.pods[0].NoNodeHas[cpu] = true
			w.reconcile()
			w.expect(w.pods[0].Containers[0].Spec[cpu] == w.inForce(cpu), "the size in force")
			w.expect(len(w.work.Alerts) == 0, "no call for a new node")
		})
	}
}

func TestShrinkWaitsForAMeasuredStart(t *testing.T) {
	w := newWorld(t, 2, declares("1900m/1900m", "4Gi/4Gi"), uses("700m", "3Gi").then(3*time.Minute, uses("10m", "200Mi")), shrinks)
	w.metricsDown = true
	w.run(10 * time.Minute)
	w.metricsDown = false
	w.run(2 * week)
	w.expectNothingHappened()
	w.expectReason(cpu, decide.StartupNeed, "until a start")

	w.replacePods()
	w.run(2 * time.Hour)
	w.expectSize(cpu, "875m/875m")
	w.expectUndisturbed()
}

func TestSaturation(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world)
		after   time.Duration
		want    string
		code    reason.Code
	}{
		"not before the age of 2 minutes":   {after: 110 * time.Second, want: "100m/200m"},
		"grows by half inside the grace":    {after: 190 * time.Second, want: "150m/300m"},
		"94% is not saturated":              {arrange: func(w *world) { w.loads[0] = uses("188m", "100Mi") }, after: 4 * time.Minute, want: "100m/200m"},
		"one stateful reading is too few":   {arrange: func(w *world) { w.Stateful = true }, after: 250 * time.Second, want: "100m/200m"},
		"a stateful one after 90 s":         {arrange: func(w *world) { w.Stateful = true }, after: 310 * time.Second, want: "150m..250m/300m"},
		"a busy loop stops at 4 times":      {after: day, want: "*/800m", code: decide.BusyLoopBrake},
		"unless bounds allow more":          {arrange: func(w *world) { w.setPolicy(atMost("2", "")) }, after: day, want: "*/2", code: decide.PolicyMaximum},
		"and bounds may allow less":         {arrange: func(w *world) { w.setPolicy(atMost("500m", "")) }, after: day, want: "*/500m", code: decide.PolicyMaximum},
		"an owner's limit stays":            {arrange: func(w *world) { w.own(cpu, "100m/200m") }, after: day, want: "200m/200m", code: decide.OwnerRange},
		"so does one under Unchanged":       {arrange: func(w *world) { w.setPolicy(limits(v1alpha1.LimitsUnchanged)) }, after: day, want: "200m/200m", code: decide.LimitIsBlocker},
		"Step's raises have the same brake": {arrange: func(w *world) { w.setPolicy(byStrategy(v1alpha1.StrategyStep)) }, after: day, want: "*/800m", code: decide.BusyLoopBrake},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares("100m/200m", "128Mi"), uses("10", "100Mi"))
			if c.arrange != nil {
				c.arrange(w)
			}
			w.run(c.after)
			w.expectSize(cpu, c.want)
			if c.code != "" {
				w.expectReason(cpu, c.code)
			}
		})
	}
}

func TestAStatefulWorkloadsSaturationMustBeUnbroken(t *testing.T) {
	spikes := func(age time.Duration) size.Usage {
		return size.Usage{float64(20 + 500*(int(age.Minutes())%2)), float64(100 * size.Mi)}
	}
	w := newWorld(t, 1, declares("500m/500m", "128Mi"), spikes)
	w.Stateful = true
	w.run(30 * time.Minute)
	w.expect(len(w.changesFor(decide.Saturated)) == 0, "no raise for saturation")
}

func TestRollouts(t *testing.T) {
	for state, want := range map[v1alpha1.RolloutState]struct{ grows, shrinks, alerts bool }{
		v1alpha1.RolloutInProgress:       {},
		v1alpha1.RolloutPodsNotStarting:  {},
		v1alpha1.RolloutNotBecomingReady: {},
		v1alpha1.RolloutUnschedulable:    {shrinks: true, alerts: true},
		v1alpha1.RolloutQuotaExceeded:    {shrinks: true, alerts: true},
		v1alpha1.RolloutPodsRefused:      {grows: true, shrinks: true, alerts: true},
		v1alpha1.RolloutDeadlineExceeded: {grows: true, shrinks: true, alerts: true},
	} {
		t.Run(string(state), func(t *testing.T) {
			w := newWorld(t, 2, declares("100m", "1Gi"), uses("500m", "100Mi"))
			w.Rollout = decide.Rollout{State: state, Detail: "the detail"}
			w.run(4 * warmUp)
			w.expectSize(cpu, map[bool]string{false: "100m", true: "500m..750m"}[want.grows])
			w.expectSize(memory, map[bool]string{false: "1Gi", true: "100Mi..150Mi"}[want.shrinks])
			if !want.grows {
				w.expectReason(cpu, decide.RolloutInProgress, string(state), "deadline")
			}
			if want.alerts {
				w.expectAlert(v1alpha1.SeverityWarning, decide.RolloutStalled, "the detail")
			}
		})
	}
}

func TestOnlyRescuesAreUrgent(t *testing.T) {
	w := newWorld(t, 1, declares("100m/100m", "200Mi/200Mi"), uses("50m", "185Mi"))
	w.run(20 * time.Minute)
	w.expect(len(w.actions) > 0 && !w.actions[0].Urgent, "a routine raise of a limit that budgets may hold back")
	w.forget()
	w.stop(w.pods[0], 0, true)
	w.run(time.Minute)
	w.expect(len(w.actions) > 0 && w.actions[0].Urgent, "an urgent raise")
}

func TestDecreasesWaitForTheirWindowAndIncreasesDoNot(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "1Gi"), uses("500m", "100Mi"), func(spec *v1alpha1.SizingPolicySpec) {
		spec.DecreaseWindows = []v1alpha1.TimeWindow{{Days: []string{"Mon"}, Start: "23:00", End: "02:00", TimeZone: "Europe/Berlin"}}
	})
	w.run(12*time.Hour + 59*time.Minute)
	w.expectSize(cpu, "500m..750m")
	w.expectSize(memory, "1Gi")
	w.expectReason(memory, decide.OutsideWindow, "Mon 23:00-02:00 Europe/Berlin")
	w.run(time.Hour)
	w.expectSize(memory, "100Mi..150Mi")

	// A pod that missed the window waits for the next.
	w.run(3 * time.Hour)
	w.webhookDown = true
	w.replacePods()
	w.run(time.Hour)
	w.expectPods(memory, "1Gi")
	w.expectSays(w.work.Obstacle, decide.OutsideWindow)
}

func TestALimitIsLoweredOnlyAfterAWeekOfHistory(t *testing.T) {
	w := oversizedGuaranteed(t, 2)
	w.run(week)
	w.expectNothingHappened()
	w.expectReason(memory, decide.LimitNeedsHistory, "after 7 hours")
	w.expectStep(memory, "strategy", strategy.DemandFell, "from 1Gi to", "25% extra")
	w.run(3 * time.Hour)
	w.expectSize(cpu, "125m..200m/125m..200m")
	w.expectSize(memory, "125Mi..200Mi/125Mi..200Mi")
}

func TestALoneReplicasMemoryLimitIsNeverLowered(t *testing.T) {
	for _, kind := range []v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyHeadroom} {
		t.Run(string(kind), func(t *testing.T) {
			w := oversizedGuaranteed(t, 1, byStrategy(kind))
			w.run(2 * week)
			w.expectSize(cpu, "*/125m..200m")
			w.expectSize(memory, "1Gi/1Gi")
			w.expectReason(memory, decide.LoneReplica, "second replica")
		})
	}
	t.Run("not even to a size in force", func(t *testing.T) {
		w := oversizedGuaranteed(t, 2)
		w.run(2 * week)
		w.Replicas, w.webhookDown = 1, true
		w.replacePods()
		w.run(time.Hour)
		w.expectPods(memory, "1Gi/1Gi")
	})
}

func TestProfiles(t *testing.T) {
	for name, c := range map[string]struct {
		profile, image string
		strategy       v1alpha1.StrategyType
		cpu, memory    string
	}{
		"none named takes standard's requests": {strategy: v1alpha1.StrategyAdaptive, cpu: "100m", memory: "128Mi"},
		"Step takes standard whole":            {strategy: v1alpha1.StrategyStep, cpu: "100m/100m", memory: "128Mi/128Mi"},
		"a named one applies whole":            {profile: "jvm", strategy: v1alpha1.StrategyAdaptive, cpu: "100m/1", memory: "2Gi/2Gi"},
		"a database is recognised":             {image: "postgres:17", strategy: v1alpha1.StrategyStep, cpu: "250m/250m", memory: "256Mi/256Mi"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, size.Size{}, uses("50m", "60Mi"), byStrategy(c.strategy))
			w.app().Profile = profiles.For(c.profile, c.image, c.strategy)
			w.run(0)
			w.expectReason(cpu, decide.ProfileStart)
			w.Replicas = 1
			w.run(time.Minute)
			w.expectSize(cpu, c.cpu)
			w.expectSize(memory, c.memory)
		})
	}
}

func TestAGuessedLimitFollowsPodsThatRunWellWithoutOne(t *testing.T) {
	w := newWorld(t, 2, size.Size{}, uses("900m", "1Gi"), byStrategy(v1alpha1.StrategyStep))
	w.run(time.Hour)
	w.replacePods()
	w.run(time.Hour)
	w.expectUndisturbed()
	w.expectSize(cpu, "*/1..2")
}

func TestMinimums(t *testing.T) {
	for name, c := range map[string]struct {
		declared, uses, want string
		profile              string
	}{
		"stops a decrease":                                    {declared: "1", uses: "10m", want: "300m"},
		"the policy's raises a pod below it":                  {declared: "100m", uses: "80m", want: "300m"},
		"a profile's alone causes no change":                  {declared: "400m", uses: "320m", want: "400m", profile: profile.Database},
		"a profile's never turns a decrease into an increase": {declared: "400m", uses: "10m", want: "400m", profile: profile.Database},
		"lifts an increase":                                   {declared: "100m", uses: "150m", want: "300m"},
		"the profile's holds where it is higher":              {declared: "1", uses: "10m", want: "500m", profile: profile.Database},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares(c.declared, "128Mi"), uses(c.uses, "100Mi"), atLeast("300m", ""), byStrategy(v1alpha1.StrategyHeadroom))
			w.app().Profile = profiles.For(c.profile, "", v1alpha1.StrategyHeadroom)
			w.run(warmUp)
			w.expectSize(cpu, c.want)
		})
	}
}

func TestTheMaximumCapsIncreasesAndSaysSo(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "4Gi"), uses("2", "4Gi"), atMost("1", "1Gi"))
	w.run(warmUp)
	w.expectSize(cpu, "1")
	w.expectSize(memory, "4Gi")
	w.expectReason(cpu, decide.PolicyMaximum, "at most 1 of CPU", "bounds.max")
	w.expectSays(w.changes[0].Reason, w.changes[0].Reason.Code, "at most 1 of CPU")
}
