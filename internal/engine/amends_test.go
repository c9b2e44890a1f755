package engine_test

import (
	"context"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

const cpuQuotaFull = "exceeded quota: team, requested: requests.cpu=100m, used: requests.cpu=1, limited: requests.cpu=1"

func (w *world) addAutoscaler() {
	w.Autoscaler.Add("web", &autoscalingv2.HorizontalPodAutoscalerSpec{Metrics: []autoscalingv2.MetricSpec{hpa.UtilizationMetric(cpu, 70)}})
	w.Autoscaler.Foreign = true
}

// answerDryRuns gives each dry run's verdict to the next decision.
func (w *world) answerDryRuns(try decide.Try) {
	w.DryRuns = true
	w.tamper = func(s *decide.Snapshot) {
		if w.plan != nil && w.plan.DryRun != nil {
			s.Verdict = w.plan.DryRun.Run(try)
		}
	}
}

func TestARaiseIsGivenBackToAFullQuotaWhateverHoldsIt(t *testing.T) {
	for name, hold := range map[string]func(*world){
		"Recommend mode":      func(w *world) { w.setPolicy(mode(v1alpha1.ModeRecommend)) },
		"OnCreate mode":       func(w *world) { w.setPolicy(mode(v1alpha1.ModeOnCreate)) },
		"an earlier template": func(w *world) { w.editTemplate(declares("90m", "128Mi")) },
		"a rollout":           func(w *world) { w.Rollout.State = v1alpha1.RolloutPodsNotStarting },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("100m", "128Mi"), uses("500m", "100Mi"))
			w.run(20 * time.Minute)
			w.expectPods(cpu, "500m..750m")
			hold(w)
			w.PodsRefused = cpuQuotaFull
			w.run(time.Minute)
			w.expectPods(cpu, "100m")
		})
	}
}

func TestARequestThatWasDeclaredAsZeroIsGivenBackToAFullQuota(t *testing.T) {
	w := newWorld(t, 2, declares("/1", "128Mi"), uses("500m", "100Mi"))
	w.app().Admitted = w.app().Declared
	w.run(20 * time.Minute)
	w.expectPods(cpu, "500m..750m/1")
	w.PodsRefused = cpuQuotaFull
	w.run(time.Minute)
	w.expectPods(cpu, "1m/1")
}

func TestAGuaranteedPodUnderRelaxGivesAnAutoscalerItsRequest(t *testing.T) {
	w := newWorld(t, 1, declares("100m/100m", "128Mi/128Mi"), uses("130m", "100Mi"), guaranteed(v1alpha1.GuaranteedRelax))
	w.run(20 * time.Minute)
	w.expectPods(cpu, "150m..400m/150m..400m")
	w.addAutoscaler()
	w.run(time.Minute)
	w.expectPods(cpu, "100m/100m")
}

func TestADeclaredLimitComesBackDuringARollout(t *testing.T) {
	w := newWorld(t, 2, declares("500m/500m", "512Mi/512Mi"), uses("50m", "100Mi"))
	w.own(memory, "200Mi/200Mi")
	w.run(10 * time.Minute)
	w.expectPods(memory, "200Mi/200Mi")
	w.Rollout.State = v1alpha1.RolloutInProgress
	w.own(memory, "")
	w.run(time.Minute)
	w.expectPods(memory, "512Mi/512Mi")
}

func TestALimitThatAnOwnerHandedBackIsNotTakenOverFromThePods(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "512Mi"), uses("80m", "100Mi"), mode(v1alpha1.ModeRecommend))
	w.own(memory, "200Mi/400Mi")
	w.run(10 * time.Minute)
	w.own(memory, "")
	w.run(time.Minute)
	w.setPolicy()
	w.run(time.Minute)
	w.expectInForce(memory, "512Mi")
}

func TestALimitGoesWhenTheClusterNoLongerFillsItIn(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("80m", "100Mi"))
	w.app().Admitted = declares("100m", "128Mi/256Mi")
	w.run(time.Minute)
	w.expectInForce(memory, "128Mi/256Mi")
	w.app().Admitted = w.app().Declared
	w.run(time.Minute)
	w.expectInForce(memory, "128Mi")
}

func TestANewTemplateAppliesWhileAnOwnersValuesDoNot(t *testing.T) {
	w := newWorld(t, 1, declares("1/2", "128Mi"), uses("500m", "100Mi"))
	w.run(time.Minute)
	w.own(cpu, "64/64") // No node has that.
	w.run(time.Minute)
	w.editTemplate(declares("600m", "128Mi"))
	w.expectInForce(cpu, "600m")
}

func TestARequestThatWasZeroIsNoMatchForANewTemplate(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "/256Mi"), uses("80m", "100Mi"))
	w.app().Admitted = w.app().Declared
	w.run(10 * time.Minute)
	w.app().Declared, w.app().Admitted = declares("100m", "256Mi/256Mi"), declares("100m", "256Mi/256Mi")
	got := engine.NewPod(&w.Snapshot, w.now)[0].To[memory]
	w.expect(matches(memory, got, "256Mi/256Mi"), "the new template's memory, not %s", memory.PairText(got))
}

func TestWhatAPodShowedOfAdmissionIsKeptWhileDryRunsShowNothing(t *testing.T) {
	w := newWorld(t, 1, declares("500m/500m", "512Mi/512Mi"), uses("200m", "200Mi"))
	w.app().Admitted = declares("250m/500m", "256Mi/512Mi")
	w.answerDryRuns(func([]size.Size) ([]size.Size, error) { return nil, context.DeadlineExceeded })
	w.run(5 * time.Minute)
	w.app().Admitted = w.app().Declared
	w.run(5 * time.Minute)
	w.expectInForce(memory, "256Mi/512Mi")
}

func TestWhatADryRunShowedOutranksAGuessFromThePods(t *testing.T) {
	w, halved := newWorld(t, 1, declares("500m/500m", "512Mi/512Mi"), uses("200m", "200Mi")), declares("250m/500m", "256Mi/512Mi")
	w.app().Admitted = halved
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) {
		if sizes == nil {
			return []size.Size{halved}, nil
		}
		return sizes, nil
	})
	w.run(5 * time.Minute)
	w.app().Admitted = w.app().Declared // A rollout has begun, and no pod of it shows the other webhook's work yet.
	w.run(5 * time.Minute)
	w.expectInForce(memory, "256Mi/512Mi")
}

func TestNewPodsGoBackToTheDeclaredRequestWhileDryRunsFail(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "64Mi"), uses("500m", "100Mi"))
	w.answerDryRuns(func([]size.Size) ([]size.Size, error) { return nil, nil })
	w.run(20 * time.Minute)
	w.answerDryRuns(func([]size.Size) ([]size.Size, error) { return nil, context.DeadlineExceeded })
	w.addAutoscaler()
	w.run(time.Minute)
	w.expect(matches(cpu, w.atCreation[0][cpu], "100m") && matches(memory, w.atCreation[0][memory], "100Mi..200Mi"), "declared CPU and raised memory, not %s", w.atCreation[0])
}

func TestAnAutoscalerIsSavedAsSoonAsItIsSeen(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("80m", "100Mi"))
	w.run(time.Minute)
	w.addAutoscaler()
	w.expect(engine.Step(w.snapshot(), w.state, w.now).Durable, "the first sight is saved")
	w.expect(!engine.Step(w.snapshot(), w.state, w.now).Durable, "the second is not")
}

func TestARefusedResizeIsNotRepeatedByWayOfTheFit(t *testing.T) {
	w, asked := newWorld(t, 1, declares("500m/500m", "256Mi/256Mi"), uses("100m", "100Mi"), mode(v1alpha1.ModeRecommend)), 0
	w.run(time.Minute)
	w.refuse = func(*act.Action) (reason.Reason, bool) {
		asked++
		return reason.New(act.ResizeInfeasible, "The node can never grant it."), true
	}
	w.own(cpu, "300m/600m") // To stay Guaranteed, the pod needs a request of 600m.
	w.run(5 * time.Minute)
	w.expect(asked == 1, "one try, not %d", asked)
}

func TestAHealthyPodIsNotReplacedWhileItsSuccessorWouldLackTheSize(t *testing.T) {
	w := newWorld(t, 2, declares("500m", "128Mi/128Mi"), uses("100m", "100Mi"), disruption(v1alpha1.DisruptionAllowed))
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) {
		if sizes != nil && sizes[0][cpu].Request > 2*size.Core {
			return nil, decide.Denial("at most 2 CPUs")
		}
		return nil, nil
	})
	w.run(10 * time.Minute)
	w.own(cpu, "4/4") // Only a new pod could be Guaranteed.
	w.run(30 * time.Minute)
	w.expect(w.count(act.ActionReplace) == 0, "no eviction")
}

func TestPodsGetBackTheRequestThatALaterWebhookGaveThem(t *testing.T) {
	w := newWorld(t, 1, declares("250m/1", "128Mi"), uses("50m", "100Mi"))
	w.run(3 * warmUp)
	w.expectPods(cpu, "50m..100m/1")
	w.app().Admitted = declares("500m/1", "128Mi")
	w.setPolicy(mode(v1alpha1.ModeRecommend))
	w.run(time.Minute)
	w.expectPods(cpu, "500m/1")
}

func TestADeclaredLimitComesBackThoughARolloutWouldNotFitTheQuota(t *testing.T) {
	w := newTenant(memoryInMi(100, 400), 85).leave("limits", 450)
	w.Containers[0].Owner[size.Memory] = decide.OwnerOf(memoryInMi(100, 200))
	w.decide()
	w.Containers[0].Owner[size.Memory] = decide.Owner{}
	w.leave("limits", 0)
	if _, memory, _ := w.decide(); memory.To.Limit != 400*size.Mi {
		t.Errorf("got %+v", memory)
	}
}

func TestADryRunsPodGetsTheSizeOnTrial(t *testing.T) {
	w, trial := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("80m", "100Mi")), declares("200m", "256Mi/256Mi")
	w.app().Published = decide.Published{Decided: true, Acting: true, Declared: w.app().Declared, AtCreation: trial}
	if got := engine.NewPod(&w.Snapshot, w.now)[0].To; got != trial {
		t.Errorf("got %s, not %s", got, trial)
	}
}

func TestPodsGetBackTheLimitThatALaterWebhookGaveThem(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi"), uses("80m", "100Mi"), mode(v1alpha1.ModeRecommend))
	w.own(memory, "128Mi/200Mi")
	w.run(10 * time.Minute)
	w.app().Admitted = declares("100m", "128Mi/512Mi")
	w.own(memory, "")
	w.run(time.Minute)
	w.expectPods(memory, "128Mi/512Mi")
}

func TestAPodIsReplacedIfItsKubeletRefusesToGiveBackTheLimitThatKillsIt(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/256Mi"), uses("80m", "40Mi"), mode(v1alpha1.ModeRecommend))
	w.own(memory, "32Mi/64Mi")
	w.run(10 * time.Minute)
	p := w.live()[0]
	p.Containers[0].Spec, p.Undone, w.kubeletFails = w.app().Declared, 1, true // Someone else has asked for the declared size.
	w.own(memory, "")
	w.loads[0] = uses("80m", "100Mi")
	w.run(5 * time.Minute)
	w.expectPods(memory, "128Mi/256Mi")
}

func TestAnAutoscalerGetsItsRequestThoughAnOwnerMadeThePodsGuaranteed(t *testing.T) {
	w := newWorld(t, 1, declares("250m/1", "128Mi/256Mi"), uses("700m", "100Mi"))
	w.addAutoscaler()
	w.own(cpu, "1/1")
	w.own(memory, "200Mi/200Mi")
	w.run(time.Minute)
	w.own(cpu, "")
	w.run(time.Minute)
	w.expectInForce(cpu, "250m/1")
}

func TestCPUIsNotAskedForAgainAndAgainWhileAGuaranteedPodWaitsForMemory(t *testing.T) {
	w := newWorld(t, 1, declares("500m/500m", "256Mi/256Mi"), uses("100m", "100Mi"), mode(v1alpha1.ModeRecommend))
	w.run(time.Minute)
	w.nodeFull = true
	w.own(cpu, "500m/2")
	w.own(memory, "1Gi/1Gi")
	w.run(2 * time.Minute)
	w.expect(w.count(act.ActionResize) <= 2, "one try with the CPU and one without, not %d", w.count(act.ActionResize))
}

func TestUnderAnAutoscalerARefusedRatioLowersTheLimit(t *testing.T) {
	w := newWorld(t, 1, declares("500m/2", "128Mi"), uses("2800m", "100Mi"))
	w.answerDryRuns(func(sizes []size.Size) ([]size.Size, error) {
		if sizes != nil && sizes[0][cpu].Limit > 4*sizes[0][cpu].Request {
			return nil, decide.Denial("a limit of at most 4 times the request")
		}
		return nil, nil
	})
	w.run(30 * time.Minute)
	w.addAutoscaler()
	w.run(5 * time.Minute)
	w.expectSize(cpu, "500m/2")
	w.expect(matches(cpu, w.atCreation[0][cpu], "500m/2"), "new pods as declared, not %s", w.atCreation[0])
}

func TestAFullQuotaGetsBackWhatALaterWebhookHadTakenOff(t *testing.T) {
	w := newWorld(t, 1, declares("200m", "128Mi"), uses("500m", "100Mi"))
	w.run(20 * time.Minute)
	w.app().Admitted, w.PodsRefused = declares("100m", "128Mi"), cpuQuotaFull
	w.setPolicy(mode(v1alpha1.ModeRecommend))
	w.run(time.Minute)
	w.expectPods(cpu, "100m")
}

func TestAKillBringsTheDeclaredLimitBackThoughTheQuotaRefusesARescue(t *testing.T) {
	w := newTenant(memoryInMi(100, 200), 85).leave("limits", 150)
	w.Rules.Limits, w.Rules.Guaranteed = v1alpha1.LimitsEqualRequests, v1alpha1.GuaranteedShrink
	w.state.Containers[0].Signs.Startup.Since = w.now
	for i := range w.Pods {
		c := &w.Pods[i].Containers[0]
		c.Spec[size.Memory], c.Actual[size.Memory] = memoryInMi(150, 150), memoryInMi(150, 150)
	}
	if _, memory, _ := w.kill().decide(); memory.To.Limit != 200*size.Mi {
		t.Errorf("got %+v", memory)
	}
}

func TestAPodWithNoNodeKeepsItsDeclaredLimit(t *testing.T) {
	w := newWorld(t, 1, declares("500m/2", "128Mi/128Mi"), uses("3", "100Mi"))
	w.own(cpu, "4/4")
	w.own(memory, "200Mi/200Mi")
	w.run(time.Minute)
	w.own(cpu, "")
	w.replacePods()
	p := w.live()[0]
	p.Unscheduled, p.NoNodeHas[cpu] = true, true
	w.run(10 * time.Minute)
	w.expectPods(cpu, "2/2")
}

func TestAFullQuotaGetsBackALimitFromWhichAWebhookMaySetTheRequest(t *testing.T) {
	w := newWorld(t, 1, declares("200m/400m", "128Mi"), uses("600m", "100Mi"))
	w.run(20 * time.Minute)
	w.PodsRefused = cpuQuotaFull
	w.run(time.Minute)
	w.expectInForce(cpu, "200m/400m")
}

func TestNeighboursAreToldOfAFailingPodWhoseSuccessorLacksQuota(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("80m", "200Mi"))
	w.Quota.Caps = quota.Caps{{Quota: "team", Key: "requests.cpu", Dimension: quota.Dimension{Resource: cpu}, Hard: 1000, Used: 1100}}
	w.run(time.Minute)
	claim := act.QuotaClaim(w.snapshot(), w.state, w.plan, &w.work, w.now)
	w.expect(len(claim.Refusing) == 1, "one cap that refuses, not %v", claim.Refusing)
}

func TestShrinkKeepsTheLimitOfAPodThatOnlyAnOwnerMadeGuaranteed(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "2Gi/2Gi"), uses("80m", "200Mi"), shrinks)
	w.own(cpu, "200m/200m")
	w.run(2 * week)
	w.expectInForce(memory, "2Gi/2Gi")
}

func TestARequestThatAnOwnerHandsBackReturnsInOnCreateMode(t *testing.T) {
	w := newWorld(t, 1, declares("250m", "128Mi"), uses("20m", "100Mi"), mode(v1alpha1.ModeOnCreate))
	w.run(time.Minute)
	w.own(cpu, "50m")
	w.run(time.Minute)
	w.expectPods(cpu, "50m")
	w.own(cpu, "")
	w.run(time.Minute)
	w.expectPods(cpu, "250m")
}

func TestARaiseOfCPUDoesNotKeepAFailingPodFromBeingReplaced(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "128Mi/128Mi"), uses("500m", "100Mi"), mode(v1alpha1.ModeOnCreate))
	w.run(20 * time.Minute)
	w.Quota.Caps = quota.Caps{{Quota: "team", Key: "requests.cpu", Dimension: quota.Dimension{Resource: cpu}, Hard: 1000, Used: 1000}}
	w.loads[0] = uses("500m", "200Mi")
	w.await(5*time.Minute, "the pod is replaced", func() bool { return w.count(act.ActionReplace) == 1 })
}

func TestAWorkloadGivesItsOwnRaiseBackForTheSuccessorOfItsFailingPod(t *testing.T) {
	var ledger quota.Ledger
	caps := quota.Caps{{Quota: "team", Key: "requests.cpu"}}
	ledger.Set("shop", "api", quota.Claim{Refusing: caps, Until: monday})
	if ledger.Annotate(caps, "shop", "api", monday, nil); caps[0].Refuses != "api" {
		t.Errorf("got %+v", caps)
	}
}

func TestALimitComesBackThoughTheRequestBesideItMustStay(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "32Mi/512Mi"), uses("80m", "20Mi"))
	w.app().Reads.Request[memory] = "CACHE"
	w.run(10 * time.Minute)
	p := &w.live()[0].Containers[0]
	p.Spec[memory], p.Actual[memory] = pair(memory, "64Mi/64Mi"), pair(memory, "64Mi/64Mi")
	w.run(time.Minute)
	w.expectPods(memory, "64Mi/512Mi")
}
