package engine_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

func TestOwnersValues(t *testing.T) {
	for name, c := range map[string]struct{ values, uses, want string }{
		"a request alone is fixed, under the declared limit": {"300m", "900m", "300m/2"},
		"and lifts a limit that is in its way":               {"3", "900m", "3/3"},
		"a limit alone is fixed for both":                    {"/300m", "10m", "300m/300m"},
		"equal values are fixed":                             {"300m/300m", "900m", "300m/300m"},
		"in a range the request follows usage":               {"200m/1500m", "500m", grown + "/1500m"},
		"no lower than its request":                          {"200m/1500m", "10m", "200m/1500m"},
		"and no higher than its limit":                       {"200m/1500m", "5", "1500m/1500m"},
		"they beat the profile's minimum":                    {"20m/1500m", "5m", "20m/1500m"},
		"but not the policy's maximum":                       {"8/8", "10m", "4/4"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("1/2", "128Mi"), uses(c.uses, "100Mi"), atMost("4", ""))
			w.app().Profile = profiles.For("standard", "", v1alpha1.StrategyAdaptive)
			w.run(10 * time.Minute)
			w.own(cpu, c.values)
			w.run(2 * week)
			w.expectSize(cpu, c.want)
			w.forget()
			w.run(day)
			w.expectNothingHappened()
			w.replacePods()
			w.expectPods(cpu, c.want)
		})
	}
}

func TestOwnersValuesHoldInEveryMode(t *testing.T) {
	for _, m := range []v1alpha1.Mode{v1alpha1.ModeRecommend, v1alpha1.ModeOnCreate, v1alpha1.ModeAuto} {
		t.Run(string(m), func(t *testing.T) {
			w := oversized(t, mode(m))
			w.run(time.Minute)
			w.own(memory, "512Mi/512Mi")
			w.run(5 * time.Second)
			w.expectSize(memory, "512Mi/512Mi")
			w.expectSize(cpu, "1/2")
		})
	}
}

func TestAnOwnerIsToldWhereTheirValuesAreNotWhatTheySeem(t *testing.T) {
	w := oversized(t, atMost("4", ""))
	w.app().Heap = profile.Heap{Setting: "-Xmx600m", MinLimit: 800 * size.Mi}
	w.own(cpu, "8/8")
	w.own(memory, "512Mi/600Mi")
	w.run(0)
	w.expectReason(cpu, decide.OwnerValues, "maximum of 4")
	w.expectReason(memory, decide.OwnerValues, "800Mi that -Xmx600m needs")
}

func TestAnOwnersLimitBeatsTheRescueCap(t *testing.T) {
	w := oversized(t)
	w.own(memory, "40Gi/40Gi")
	w.run(time.Hour)
	w.expectSize(memory, "40Gi/40Gi")
}

func TestAKillAtAnOwnersLimitLeavesTheSize(t *testing.T) {
	for name, owner := range map[string]decide.Owner{
		"fixed":   decide.OwnerOf(pair(memory, "256Mi/256Mi")),
		"bounded": decide.OwnerOf(pair(memory, "64Mi/256Mi")),
		"held":    {Control: v1alpha1.ControlHeld, Values: pair(memory, "64Mi/256Mi"), FromTemplate: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, declares("100m", "64Mi/256Mi"), uses("80m", "400Mi"))
			w.app().Owner[memory] = owner
			w.run(0)
			w.forget()
			w.Replicas = 1
			w.run(3 * time.Hour)
			w.expect(w.kills > 10 && len(w.changes)+len(w.actions) == 0, "kills that change nothing")
			w.expectAlert(v1alpha1.SeverityCritical, decide.OOMKilledAtYourLimit, "256Mi", "--tuning auto")

			w.own(memory, "512Mi/512Mi")
			w.await(time.Minute, "the owner's raise heals it", w.steady)
		})
	}
}

func TestHandingMemoryBackAfterAKillRescuesIt(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "64Mi/256Mi"), uses("80m", "400Mi"))
	w.own(memory, "256Mi/256Mi")
	w.run(time.Hour)
	w.own(memory, "")
	w.await(time.Minute, "it runs", w.steady)
}

func TestANewRequestWaitsForTheRolloutAndTuningResumesFromIt(t *testing.T) {
	w := newWorld(t, 2, declares("1/2", "128Mi"), uses("100m", "100Mi"))
	w.Rollout.State = v1alpha1.RolloutInProgress
	w.own(cpu, "400m/2")
	w.run(time.Hour)
	w.expectSize(cpu, "1/2")
	w.expectReason(cpu, decide.OwnerValuesWaiting, "400m (limit 2)", "InProgress")

	w.Rollout.State = ""
	w.run(5 * time.Second)
	w.expectSize(cpu, "400m/2")
	w.loads[0] = uses("1", "100Mi")
	w.run(10 * time.Minute)
	w.expectSize(cpu, "1..1500m/2")

	w.forget()
	w.state = &state.Workload{}
	w.run(time.Minute)
	w.expectNothingHappened()
}

func TestReleasedValuesAreWhereSizingResumes(t *testing.T) {
	w := oversized(t)
	w.own(cpu, "300m/300m")
	w.run(10 * time.Minute)
	w.own(cpu, "")
	w.run(5 * time.Second)
	w.expectSize(cpu, "300m/2")
	w.run(week)
	w.expectSize(cpu, "100m..150m/2")
}

func TestAnOwnersChangeOfQoSClassGoesToNewPodsAndSaysSo(t *testing.T) {
	w := oversized(t)
	w.run(10 * time.Minute)
	w.own(cpu, "500m/500m")
	w.own(memory, "512Mi/512Mi")
	w.run(time.Hour)
	w.expectSays(w.work.Obstacle, fit.QoSClass, "Burstable pod Guaranteed", "--restart")
	w.replacePods()
	w.expectSize(cpu, "500m/500m")
	w.expectSize(memory, "512Mi/512Mi")
}

func TestALowerLimitWaitsWhileThePodCouldNotBearIt(t *testing.T) {
	t.Run("it holds more", func(t *testing.T) {
		w := newWorld(t, 1, declares("100m", "128Mi/1Gi"), uses("80m", "500Mi"))
		w.run(time.Minute)
		w.own(memory, "128Mi/256Mi")
		w.run(time.Hour)
		w.expectSays(w.work.Obstacle, act.MemoryInUse, "500Mi", "256Mi")
		w.expectUndisturbed()
	})
	t.Run("its heap is a percentage", func(t *testing.T) {
		w := oversized(t)
		w.app().Heap = profile.Heap{Setting: "MaxRAMPercentage=80", FollowsLimit: true}
		w.run(time.Minute)
		w.own(memory, "512Mi/512Mi")
		w.run(time.Hour)
		w.expectPods(memory, "*/2Gi")
		w.expectSays(w.work.Obstacle, decide.RuntimeHeap, "only a new pod")
	})
}

func TestTheTemplatesValuesAsBounds(t *testing.T) {
	for control, want := range map[v1alpha1.Control]string{
		v1alpha1.ControlBounded:  grown + "/2",
		v1alpha1.ControlHeld:     "100m/2",
		v1alpha1.ControlExcluded: "100m/2",
	} {
		t.Run(string(control), func(t *testing.T) {
			w := newWorld(t, 2, declares("100m/2", "1Gi"), uses("500m", "100Mi"))
			w.app().Owner[cpu] = decide.Owner{Control: control, Values: w.app().Declared[cpu], FromTemplate: true}
			w.run(week)
			w.expectSize(cpu, want)
			w.expectSize(memory, "100Mi..150Mi")
		})
	}
}

func TestATemplatesNewValuesApplyAtOnceAndHoldForADay(t *testing.T) {
	w := oversized(t)
	w.run(week)
	w.editTemplate(declares("800m/2", "1Gi/2Gi"))
	w.expectReason(cpu, decide.TemplateChanged, "from 1 (limit 2) to 800m (limit 2)")
	w.replacePods()
	w.expectSize(cpu, "800m/2")
	w.expectSize(memory, "100Mi..150Mi/2Gi")
	w.restartOperator()
	w.run(day - time.Minute)
	w.expectReason(cpu, decide.HeldAfterTemplateChange)
	w.run(3 * time.Hour)
	w.expectSize(cpu, "100m..150m/2")
}

func TestATemplatesNewQoSClassReachesTheOtherResource(t *testing.T) {
	t.Run("to Guaranteed", func(t *testing.T) {
		w := newWorld(t, 2, declares("900m/900m", "512Mi/1Gi"), uses("100m", "100Mi"))
		w.run(week)
		w.editTemplate(declares("900m/900m", "1Gi/1Gi"))
		w.expectInForce(cpu, "900m/900m")
	})
	t.Run("to Burstable", func(t *testing.T) {
		w := oversizedGuaranteed(t, 2)
		w.run(2 * week)
		w.editTemplate(declares("900m/900m", "512Mi/1Gi"))
		w.expectInForce(cpu, "100m..200m/900m")
	})
}

func TestATemplatesLowerLimitIsNotUndoneByAnEarlierKill(t *testing.T) {
	w := oversized(t)
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(time.Minute)
	w.editTemplate(declares("1/2", "256Mi/512Mi"))
	w.run(10 * time.Minute)
	w.expectInForce(memory, "256Mi/512Mi")
	w.expectSays(w.work.Obstacle, act.PodOutdated)
}

func TestARenamedContainerStartsAfresh(t *testing.T) {
	w := oversized(t)
	w.run(week)
	w.app().Name, w.app().Published, w.pods = "server", decide.Published{}, nil
	w.reconcile()
	w.run(warmUp)
	w.expectSize(cpu, "1/2")
	w.run(8 * day)
	w.expect(w.state.Find("app") == nil, "the old name to be forgotten after a week")
}

func TestARescueOutlastsTurningSizingOffAndOnWithBounds(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "32Mi/64Mi"), uses("80m", "20Mi"))
	w.run(10 * time.Minute)
	w.stop(w.pods[0], 0, true)
	w.run(10 * time.Minute)
	w.forget()
	w.Mode = v1alpha1.ModeRecommend
	w.run(time.Minute)
	w.Mode, w.app().Owner[memory] = v1alpha1.ModeAuto, decide.Owner{Control: v1alpha1.ControlBounded, Values: w.app().Declared[memory], FromTemplate: true}
	w.run(time.Hour)
	w.expect(len(w.alerts) == 0, "no alert for the kill that was rescued")
	w.expectInForce(memory, "*/64Mi")
	w.expectPods(memory, "*/128Mi")
}
