package engine_test

import (
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// autoscaled is two pods, each with the containers app and proxy, under an autoscaler whose minimum is 2.
type autoscaled struct {
	snapshot decide.Snapshot
	state    state.Workload
	plan     *decide.Plan
	now      time.Time
	declared size.Size
}

func newAutoscaled(declared size.Size, metrics ...autoscalingv2.MetricSpec) *autoscaled {
	a := &autoscaled{now: time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC), declared: declared}
	rules := policy.NewRules("test", &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{WarmUp: v1alpha1.NewDuration(time.Hour)}}})
	a.snapshot = decide.Snapshot{Rules: rules, Mode: v1alpha1.ModeAuto, Replicas: 2}
	for _, name := range []string{"app", "proxy"} {
		a.snapshot.Containers = append(a.snapshot.Containers, decide.Container{Name: name, Declared: declared, Admitted: declared})
	}
	started := a.now.Add(-time.Hour)
	for _, name := range []string{"a", "b"} {
		container := decide.PodContainer{Present: true, Running: true, StartedAt: started, Sampled: true, Spec: declared, Actual: declared}
		a.snapshot.Pods = append(a.snapshot.Pods, decide.Pod{Name: name, UID: name, CreatedAt: started, Ready: true, Containers: []decide.PodContainer{container, container}})
	}
	a.snapshot.Autoscaler.Add("api", &autoscalingv2.HorizontalPodAutoscalerSpec{MinReplicas: new(int32(2)), MaxReplicas: 9, Metrics: metrics})
	return a
}

// newJoint holds each container's share of the pod's CPU at a percentage of its declared request.
func newJoint(declared size.Size, percent int64) *autoscaled {
	metric := hpa.UtilizationMetric(size.CPU, 0)
	metric.Resource.Target = autoscalingv2.MetricTarget{AverageValue: size.CPU.Optional(2 * declared[size.CPU].Request * percent / 100)}
	a := newAutoscaled(declared, metric)
	a.snapshot.Autoscaler.Joint = true
	return a
}

// run decides every five minutes, with each container's usage constant but for throttling, and resizes at once.
func (a *autoscaled) run(span time.Duration, millicores, mebibytes float64) {
	for end := a.now.Add(span); a.now.Before(end); a.now = a.now.Add(5 * time.Minute) {
		a.eachContainer(func(_ int, c *decide.PodContainer) {
			c.Usage = size.Usage{millicores, mebibytes * float64(size.Mi)}
			if limit := c.Actual[size.CPU].Limit; limit != 0 {
				c.Usage[size.CPU] = min(millicores, float64(limit))
			}
		})
		a.plan = engine.Step(&a.snapshot, &a.state, a.now).Plan
		a.eachContainer(func(i int, c *decide.PodContainer) {
			c.Spec, c.Actual = a.plan.Containers[i].Size(), a.plan.Containers[i].Size()
		})
	}
}

func (a *autoscaled) eachContainer(visit func(int, *decide.PodContainer)) {
	for n := range a.snapshot.Pods {
		pod := &a.snapshot.Pods[n]
		pod.SampledAt = a.now
		for i := range pod.Containers {
			visit(i, &pod.Containers[i])
		}
	}
}

func (a *autoscaled) app(r size.Resource) size.Pair { return a.plan.Containers[0].Resources[r].To }

func (a *autoscaled) expectDeclared(t *testing.T, r size.Resource, why reason.Code) {
	t.Helper()
	if outcome := a.plan.Containers[0].Resources[r]; outcome.To != a.declared[r] || outcome.Reason.Code != why {
		t.Errorf("%s is %+v for %s (%s); want %+v for %s", r, outcome.To, outcome.Reason.Code, outcome.Reason.Message(), a.declared[r], why)
	}
}

func roomyPod() size.Size {
	return size.Size{{Request: 1000, Limit: 2000}, {Request: size.Gi, Limit: 2 * size.Gi}}
}

// Otherwise 1 CPU under a target of 80% shrinks to 0.8, then 0.64, and so on.
func TestATrackedRequestStaysAndIsStillRecommended(t *testing.T) {
	a := newAutoscaled(roomyPod(), hpa.UtilizationMetric(size.CPU, 80))
	a.run(48*time.Hour, 100, 100)
	a.expectDeclared(t, size.CPU, decide.TrackedByAutoscaler)
	if request := a.app(size.Memory).Request; request > 200*size.Mi {
		t.Errorf("memory is not tracked, but its request is still %d", request)
	}
	if recommended := recommended(&a.snapshot, &a.state, a.now)[0][size.CPU].Request; recommended < 100 || recommended > 200 {
		t.Errorf("the recommended CPU is %dm for a usage of 100m", recommended)
	}
}

func TestATrackedSizeStaysAtSaturation(t *testing.T) {
	a := newAutoscaled(roomyPod(), hpa.UtilizationMetric(size.CPU, 70), hpa.UtilizationMetric(size.Memory, 75))
	for used := 1900.0; used < 2000; used += 20 {
		a.run(5*time.Minute, 5000, used)
	}
	a.expectDeclared(t, size.CPU, decide.TrackedByAutoscaler)
	a.expectDeclared(t, size.Memory, decide.TrackedByAutoscaler)
}

func TestARescueRaisesTrackedMemory(t *testing.T) {
	a := newAutoscaled(roomyPod(), hpa.UtilizationMetric(size.Memory, 75))
	a.run(time.Hour, 100, 100)
	killed := &a.snapshot.Pods[0].Containers[0]
	killed.Ended, killed.StartedAt, killed.Restarts = decide.Run{StartedAt: killed.StartedAt, FinishedAt: a.now, OOMKilled: true}, a.now, 1
	a.run(5*time.Minute, 100, 100)
	if limit := a.app(size.Memory).Limit; limit != 4*size.Gi {
		t.Errorf("the limit is %d after a kill at 2Gi", limit)
	}
}

func TestAContainerMetricTracksOnlyItsContainer(t *testing.T) {
	a := newAutoscaled(roomyPod(), autoscalingv2.MetricSpec{Type: autoscalingv2.ContainerResourceMetricSourceType, ContainerResource: &autoscalingv2.ContainerResourceMetricSource{
		Name: "cpu", Container: "app", Target: hpa.UtilizationMetric(size.CPU, 70).Resource.Target,
	}})
	a.run(48*time.Hour, 100, 100)
	a.expectDeclared(t, size.CPU, decide.TrackedByAutoscaler)
	if request := a.plan.Containers[1].Resources[size.CPU].To.Request; request > 200 {
		t.Errorf("the proxy still requests %dm", request)
	}
}

func TestAboveTheMinimumAnUntrackedResourceOnlyGrows(t *testing.T) {
	a := newAutoscaled(roomyPod(), hpa.UtilizationMetric(size.CPU, 70))
	a.snapshot.Replicas = 3
	a.run(48*time.Hour, 100, 100)
	a.expectDeclared(t, size.Memory, decide.AboveMinimumReplicas)
	if a.run(time.Hour, 100, 1300); a.app(size.Memory).Request < 1300*size.Mi {
		t.Errorf("memory is %+v for a usage of 1300Mi", a.app(size.Memory))
	}
}

func TestNoRequestIsGuessedUnderAPercentage(t *testing.T) {
	for named, want := range map[string]int64{"": 0, "compute-heavy": 500} {
		a := newAutoscaled(size.Size{}, hpa.UtilizationMetric(size.CPU, 70))
		a.snapshot.Pods, a.snapshot.Containers[0].Profile = nil, profile.NewCatalog(nil).For(named, "", v1alpha1.StrategyAdaptive)
		if a.run(5*time.Minute, 0, 0); a.app(size.CPU).Request != want || a.app(size.Memory).Request == 0 {
			t.Errorf("with the profile %q, a new container gets %+v", named, a.plan.Containers[0].Size())
		}
	}
}

func TestInJointModeConstantLoadSettlesAtAConstantSize(t *testing.T) {
	a := newJoint(roomyPod(), 70)
	a.run(72*time.Hour, 100, 100)
	settled := a.app(size.CPU)
	if settled.Request < 100 || settled.Request > 200 || settled.Limit != 2000 {
		t.Fatalf("CPU is %+v for a usage of 100m", settled)
	}
	for range 96 {
		if a.run(time.Hour, 100, 100); a.app(size.CPU) != settled {
			t.Fatalf("CPU went on from %+v to %+v", settled, a.app(size.CPU))
		}
	}
}

func TestInJointModeTheRequestRisesAheadOfADailyPeak(t *testing.T) {
	a := newJoint(roomyPod(), 70)
	for range 2 {
		a.run(8*time.Hour, 100, 100)
		a.run(4*time.Hour, 700, 100)
		a.run(12*time.Hour, 100, 100)
	}
	if a.run(6*time.Hour, 100, 100); a.app(size.CPU).Request > 150 {
		t.Errorf("at 06:00 CPU is %+v", a.app(size.CPU))
	}
	a.run(2*time.Hour, 100, 100)
	if cpu := a.plan.Containers[0].Resources[size.CPU]; cpu.To.Request < 770 || cpu.To.Request > 1000 || cpu.Reason.Code != decide.JointHeadroom {
		t.Errorf("just before 08:00 CPU is %+v: %s", cpu.To, cpu.Reason.Message())
	}
}

func TestInJointModeTheLimitLeavesTheScalingPointReachable(t *testing.T) {
	guaranteed := size.Size{{Request: 1000, Limit: 1000}, {Request: size.Gi, Limit: size.Gi}}
	for _, percent := range []int64{50, 70, 95, 150} {
		a := newJoint(guaranteed, percent)
		a.run(72*time.Hour, 20, 100)
		if limit, trigger := a.app(size.CPU).Limit, 11*percent; limit <= trigger {
			t.Errorf("at %d%%, pods are added above %dm, but the limit is %dm", percent, trigger, limit)
		}
	}
}

func TestLeavingJointModeRestoresTheDeclaredRequest(t *testing.T) {
	a := newJoint(roomyPod(), 70)
	a.run(48*time.Hour, 100, 100)
	a.snapshot.Autoscaler.Joint, a.snapshot.Autoscaler.LeavingJoint = false, true
	a.run(5*time.Minute, 100, 100)
	a.expectDeclared(t, size.CPU, decide.JointModeEnded)
	a.run(48*time.Hour, 100, 100)
	a.expectDeclared(t, size.CPU, decide.TrackedByAutoscaler)
}
