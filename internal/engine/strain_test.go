package engine_test

import (
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// strained has the kernel say something of the app in every pod, over the last minute.
func (w *world) strained(say func(c *decide.PodContainer, reading *strain.Reading)) {
	w.tamper = func(s *decide.Snapshot) {
		for i := range s.Pods {
			c := &s.Pods[i].Containers[0]
			c.Strain = &strain.Reading{From: w.sampledAt.Add(-time.Minute), At: w.sampledAt}
			say(c, c.Strain)
		}
	}
}

// bursts has the app work at this rate whenever it works, however low its mean is.
func (w *world) bursts(rate string) {
	w.strained(func(c *decide.PodContainer, reading *strain.Reading) {
		reading.Throttled = max(0, 1-float64(c.Actual[cpu].Limit)/float64(amount(cpu, rate)))
	})
}

func (w *world) holdsCPUAt(percent int32) {
	w.Autoscaler.Add("web", &autoscalingv2.HorizontalPodAutoscalerSpec{Metrics: []autoscalingv2.MetricSpec{{
		Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
		},
	}}})
}

func TestLastingThrottlingRaisesTheLimitWhateverTheMean(t *testing.T) {
	for name, c := range map[string]struct {
		declared   size.Size
		rate, want string
		prepare    func(*world)
	}{
		"in half of the periods":         {declared: declares("300m/500m", "128Mi"), rate: "1", want: "300m/1"},
		"in a third of them":             {declared: declares("300m/500m", "128Mi"), rate: "750m", want: "300m/750m..800m"},
		"until it is well under that":    {declared: declares("300m/500m", "128Mi"), rate: "950m", want: "300m/1100m..1250m"},
		"step by step":                   {declared: declares("300m/500m", "128Mi"), rate: "2", want: "300m/2"},
		"but not in a tenth of them":     {declared: declares("300m/500m", "128Mi"), rate: "555m", want: "300m/500m"},
		"with the request of a tied one": {declared: declares("500m/500m", "128Mi/128Mi"), rate: "1", want: "1/1"},
		"under an autoscaler":            {declared: declares("300m/500m", "128Mi"), rate: "1", want: "300m/1", prepare: func(w *world) { w.holdsCPUAt(80) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, c.declared, uses("200m", "50Mi"))
			if w.bursts(c.rate); c.prepare != nil {
				c.prepare(w)
			}
			w.run(10 * time.Minute)
			w.expect(len(w.changesFor(decide.ThrottlingRelieved)) == 0, "no raise in the grace, nor in the five minutes after it")
			w.run(30 * time.Minute)
			w.expectSize(cpu, c.want)
			w.expect(len(w.alerts) == 0, "no alert")
			w.expectUndisturbed()
		})
	}
}

func TestThrottlingThatDoesNotLastRaisesNothing(t *testing.T) {
	for name, say := range map[string]func(*world, *strain.Reading){
		"four minutes in every five": func(w *world, r *strain.Reading) {
			r.Throttled = 0.9 * float64(min(int(w.sampledAt.Sub(monday).Minutes())%5, 1))
		},
		"one reading, again and again": func(_ *world, r *strain.Reading) {
			*r = strain.Reading{From: monday.Add(6 * time.Minute), At: monday.Add(20 * time.Minute), Throttled: 0.9}
		},
		"the readings of an earlier run": func(_ *world, r *strain.Reading) { r.From, r.Throttled = monday.Add(-time.Hour), 0.9 },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("300m/500m", "128Mi"), uses("200m", "50Mi"))
			w.strained(func(_ *decide.PodContainer, r *strain.Reading) { say(w, r) })
			w.run(50 * time.Minute)
			w.expectSize(cpu, "*/500m")
		})
	}
}

func TestThrottlingThatCannotBeRelievedIsSaidAndHoldsTheRequest(t *testing.T) {
	for name, c := range map[string]struct {
		prepare       func(*world)
		want          string
		reason, alert reason.Code
		says          string
	}{
		"at the brake":       {func(*world) {}, "400m/2", decide.BusyLoopBrake, decide.ThrottlingUnrelieved, "4 times the declared 500m"},
		"at the maximum":     {func(w *world) { w.setPolicy(atMost("800m", "")) }, "400m/800m", decide.PolicyMaximum, decide.ThrottlingUnrelieved, "bounds.max"},
		"with fixed limits":  {func(w *world) { w.setPolicy(limits(v1alpha1.LimitsUnchanged)) }, "400m/500m", decide.LimitIsBlocker, decide.ThrottlingUnrelieved, "limits: Auto"},
		"at an owner's size": {func(w *world) { w.own(cpu, "450m/450m") }, "450m/450m", decide.ThrottledAtYourLimit, decide.ThrottledAtYourLimit, "--tuning auto"},
		"in Recommend":       {func(w *world) { w.setPolicy(mode(v1alpha1.ModeRecommend)) }, "400m/500m", decide.RecommendOnly, "", "in Auto"},
		"where an autoscaler's request would have to follow": {func(w *world) {
			w.holdsCPUAt(80)
			w.Constraints.LimitRanges.Container[cpu].MilliRatio = 2000
		}, "400m/799m", decide.TrackedByAutoscaler, decide.ThrottlingUnrelieved, "--joint"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, declares("400m/500m", "128Mi"), uses("50m", "50Mi"))
			w.bursts("16")
			c.prepare(w)
			w.run(4 * warmUp)
			w.expectSize(cpu, c.want)
			w.expectReason(cpu, c.reason, "is throttled in", c.says)
			if c.alert == "" {
				w.expect(len(w.alerts) == 0, "no alert")
			} else {
				w.expectAlert(v1alpha1.SeverityWarning, c.alert, "is throttled in", c.says)
			}

			w.restartOperator()
			w.strained(func(c *decide.PodContainer, _ *strain.Reading) { c.Strain = strain.Unread })
			w.run(10 * time.Minute)
			w.expectReason(cpu, c.reason, "is throttled in")

			w.tamper = nil
			w.run(time.Minute)
			w.expect(len(w.plan.Alerts) == 0, "the alert to end with the throttling")
		})
	}
}

func TestALimitThatEndedThrottlingStaysForWeeksWhileTheRequestShrinks(t *testing.T) {
	w := newWorld(t, 2, declares("400m/500m", "128Mi"), uses("50m", "50Mi"))
	w.bursts("1")
	w.run(week)
	w.restartOperator()
	w.run(2 * week)
	w.expectSize(cpu, "50m..100m/1")
	w.expect(len(w.changesFor(decide.ThrottlingRelieved)) == 1, "one raise")

	w.tamper = nil
	w.run(2 * week)
	w.expectSize(cpu, "50m..100m/500m")
	w.expect(w.state.Containers[0].Signs.Throttling == nil, "nothing to be kept of it")
}

func TestThrottlingUnderALoweredLimitBringsTheDeclaredOneBack(t *testing.T) {
	w := newWorld(t, 2, declares("1500m/1500m", "256Mi/256Mi"), uses("100m", "50Mi"), shrinks)
	w.run(2 * week)
	w.expectSize(cpu, "100m..300m/100m..300m")
	w.bursts("1")
	w.run(10 * time.Minute)
	w.expectSize(cpu, "1500m/1500m")
}

func TestTheStatusAndTheChartShowThrottling(t *testing.T) {
	w := newWorld(t, 1, declares("400m/500m", "128Mi"), uses("50m", "50Mi"), mode(v1alpha1.ModeRecommend))
	w.bursts("1250m")
	w.run(20 * time.Minute)
	d := engine.Step(w.snapshot(), w.state, w.now)
	d.Chart()
	shown, charted := d.Status(&v1alpha1.Sizing{}).Containers[0].CPU, w.state.Containers[0].Throttled
	w.expect(shown.Strain != nil && shown.Strain.ThrottledPercent == 60 && shown.Recommended.Limit.MilliValue() == 1000, "60%% and a limit of 1 in %+v", shown)
	w.expect(len(charted) == 1 && charted[0].Percent == 60 && charted[0].Start().Equal(monday), "60%% in the first hour of %v", charted)
}

func TestAMemoryLimitIsRaisedOnlyForWhatCannotBeTakenBack(t *testing.T) {
	for name, c := range map[string]struct {
		// real is the share of the usage that is no cache.
		real, pressure float64
		age            time.Duration
		raised         bool
	}{
		"file cache":                      {real: 0.2},
		"the process's own memory":        {real: 0.95, raised: true},
		"file cache that it thrashes on":  {real: 0.2, pressure: 0.3, raised: true},
		"file cache in an ageing reading": {real: 0.2, age: 6 * time.Minute, raised: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, declares("100m", "512Mi/1Gi"), uses("50m", "200Mi").growing("3Gi", "1010Mi").then(time.Hour, uses("50m", "200Mi")))
			w.strained(func(container *decide.PodContainer, r *strain.Reading) {
				usage := container.Usage[memory]
				r.Memory, r.Pressure[memory] = strain.Memory{WorkingSet: usage, Cache: (1 - c.real) * usage, Charged: usage}, c.pressure
				r.From, r.At = r.From.Add(-c.age), r.At.Add(-c.age)
			})
			w.run(50 * time.Minute)
			if !c.raised {
				w.expectStep(memory, "file-cache", decide.OnlyFileCache, "808Mi of the 1010Mi")
			}
			w.run(2 * time.Hour) // The peak is still in the history when the cache has gone.
			w.expect(w.inForce(memory).Limit > size.Gi == c.raised, "a raise to be %t", c.raised)
		})
	}
}

func TestAKillIsRescuedWhateverTheCache(t *testing.T) {
	w := newWorld(t, 1, declares("100m", "512Mi/1Gi"), uses("50m", "1000Mi"))
	w.strained(func(c *decide.PodContainer, r *strain.Reading) {
		r.Memory = strain.Memory{WorkingSet: c.Usage[memory], Cache: 0.9 * c.Usage[memory]}
	})
	w.run(20 * time.Minute)
	w.expectSize(memory, "*/1Gi")
	w.stop(w.pods[0], 0, true)
	w.run(time.Minute)
	w.expectInForce(memory, "*/2Gi")
}

func TestMemoryDoesNotShrinkUnderPressure(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "1Gi"), uses("50m", "100Mi"))
	w.strained(func(_ *decide.PodContainer, r *strain.Reading) { r.Pressure[memory] = 0.3 })
	w.run(4 * warmUp)
	w.expectSize(memory, "1Gi")
	w.expectReason(memory, decide.MemoryPressure, "30%")
}

func TestALowerLimitIsNotSentWhileFileCacheWouldBlockIt(t *testing.T) {
	w := newWorld(t, 2, declares("100m", "128Mi/1Gi"), uses("50m", "100Mi"))
	w.strained(func(c *decide.PodContainer, r *strain.Reading) {
		r.Memory = strain.Memory{WorkingSet: c.Usage[memory], Charged: float64(700 * size.Mi)}
	})
	w.run(10 * time.Minute)
	w.own(memory, "128Mi/256Mi")
	w.run(10 * time.Minute)
	w.expectPods(memory, "*/1Gi")
	w.expectSays(w.work.Obstacle, act.MemoryInUse, "700Mi, of which 600Mi is file cache")
	w.expect(w.LimitMayChange(&w.Pods[0]), "the cache to be asked for")

	w.tamper = nil
	w.run(time.Minute)
	w.expectPods(memory, "*/256Mi")
}
