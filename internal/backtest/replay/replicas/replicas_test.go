package replicas_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay/replicas"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	step = 5 * time.Minute
	day  = int(24 * time.Hour / step)
)

var start = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// series declares 500m. Each of its rows stands for two pods, and a negative usage is a missing row.
func series(container string, samples int, millicores func(sample int) float64) *trace.Series {
	s := &trace.Series{Key: trace.Key{Workload: "api", Container: container}, Declared: []trace.Declared{{Millis: start.UnixMilli(), Requests: size.Amounts{500, 256 * size.Mi}}}}
	for i := range samples {
		if used := millicores(i); used >= 0 {
			s.Rows = append(s.Rows, trace.Row{Millis: start.Add(time.Duration(i) * step).UnixMilli(), Usage: size.Usage{used, float64(100 * size.Mi)}})
		}
	}
	return s
}

func constant(millicores float64) func(int) float64 { return func(int) float64 { return millicores } }

func options(settle time.Duration) replicas.Options {
	return replicas.Options{
		Autoscale: v1alpha1.Autoscale{MinReplicas: new(int32(2)), MaxReplicas: new(int32(10))},
		Rules:     []*policy.Rules{policy.NewRules("test", &v1alpha1.SizingPolicySpec{})}, Settle: settle,
	}
}

func run(t *testing.T, settle time.Duration, all ...*trace.Series) (plain, joint, sized replicas.Score) {
	t.Helper()
	summary, err := replicas.Run(t.Context(), "test", trace.New(all), options(settle))
	if err != nil {
		t.Fatal(err)
	}
	return summary.Strategies[0].Score, summary.Strategies[1].Score, summary.Strategies[2].Score
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.005*want {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestTheCountFollowsTheLoad(t *testing.T) {
	for name, c := range map[string]struct {
		series []*trace.Series
		want   float64
	}{
		"idle at the minimum":           {[]*trace.Series{series("app", day, constant(50))}, 2},
		"1600m at 350m a pod":           {[]*trace.Series{series("app", day, constant(800))}, 5},
		"pinned at the maximum":         {[]*trace.Series{series("app", day, constant(5000))}, 10},
		"a sidecar's request counts in": {[]*trace.Series{series("app", day, constant(800)), series("proxy", day, constant(100))}, 3},
	} {
		plain, joint, _ := run(t, time.Hour, c.series...)
		near(t, name+": the plain count", plain.Replicas, c.want)
		near(t, name+": the joint count", joint.Replicas, c.want)
		near(t, name+": the plain request", plain.CPURequested, c.want*0.5*float64(len(c.series)))
	}
}

func TestNamedPodsAddUpToTheLoad(t *testing.T) {
	s := series("app", day, constant(400))
	s.Pods = []string{"a", "b", "c"}
	for _, row := range s.Rows {
		second, third := row, row
		second.Pod, third.Pod = 1, 2
		s.Rows = append(s.Rows, second, third, third)
	}
	plain, _, _ := run(t, time.Hour, s)
	near(t, "the load", plain.CPUUsed, 1.2)
	near(t, "the count", plain.Replicas, 4)
}

func TestOnlyJointModeSizesTheTrackedRequest(t *testing.T) {
	plain, joint, sized := run(t, 72*time.Hour, series("app", 5*day, constant(100)))
	if sized.CPURequested != plain.CPURequested || sized.MemoryRequested >= plain.MemoryRequested {
		t.Errorf("outside joint mode only memory may shrink: %+v against %+v", sized, plain)
	}
	if joint.CPUSavedPercent < 60 || joint.ShortPercent != 0 || joint.ResizesPerDay != 0 || joint.ReplicaGap != 0 {
		t.Errorf("constant load must settle at a constant, small size: %+v", joint)
	}
}

func TestASurgeIsShortUntilNewPodsAreReady(t *testing.T) {
	plain, _, _ := run(t, 0, series("app", 12, func(i int) float64 { return 100 + 500*float64(i/6) }))
	// The autoscaler sees it after 15 s, and its pods take 30 s.
	near(t, "the time short", plain.ShortPercent, 100*45.0/3600)
	near(t, "the count", plain.Replicas, 2+2*(1800.0-15)/3600)
}

func TestTheWindowHoldsTheCountAfterASurge(t *testing.T) {
	plain, _, _ := run(t, 0, series("app", 12, func(i int) float64 { return 600 - 500*float64(i/6) }))
	near(t, "the count", plain.Replicas, 2+2*(1800.0+300-15)/3600)
}

func TestSizingNeverSeesTheSampleThatItIsScoredOn(t *testing.T) {
	_, joint, _ := run(t, 72*time.Hour, series("app", 3*day+1, func(i int) float64 { return 100 + 200*float64(i/(3*day)) }))
	near(t, "the time short", joint.ShortPercent, 100)
}

func TestAGapIsNotScored(t *testing.T) {
	plain, _, _ := run(t, 0, series("app", 3*day, func(i int) float64 { return []float64{100, -1, 300}[i/day] }))
	near(t, "the load", plain.CPUUsed, 0.4)
}

func TestACancelledRunEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := replicas.Run(ctx, "test", trace.New([]*trace.Series{series("app", day, constant(1))}), options(0)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
