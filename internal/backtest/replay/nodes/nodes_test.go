package nodes_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	day         = 24 * time.Hour
	stepsPerDay = int(day / nodes.Step)
)

// shop has twelve workloads that declare 2 cores, and use what cpu gives for a workload and a step.
func shop(days int, cpu func(workload, step int) float64) *trace.Trace {
	var all []*trace.Series
	for workload := range 12 {
		s := &trace.Series{Key: trace.Key{Workload: fmt.Sprint("app", workload), Container: "main"}}
		s.Declared = []trace.Declared{{Requests: size.Amounts{2 * size.Core, 256 * size.Mi}}}
		for step := range days * stepsPerDay {
			s.Rows = append(s.Rows, trace.Row{Millis: (1000*day + time.Duration(step)*nodes.Step).Milliseconds(), Usage: size.Usage{cpu(workload, step), float64(100 * size.Mi)}})
		}
		all = append(all, s)
	}
	return trace.New(all)
}

func play(t *testing.T, usage *trace.Trace, settle time.Duration, contenders ...nodes.Contender) []nodes.Result {
	t.Helper()
	summary, err := nodes.Run(t.Context(), "shop", usage, contenders, nodes.Options{Node: size.Amounts{8 * size.Core, 32 * size.Gi}, Settle: settle, Seeds: 2})
	if err != nil {
		t.Fatal(err)
	}
	return summary.Strategies
}

func operator(disruption v1alpha1.Disruption) nodes.Contender {
	return nodes.Operator(policy.NewRules("shop", &v1alpha1.SizingPolicySpec{Disruption: disruption}))
}

func TestIdlePodsEndUpOnOneNode(t *testing.T) {
	results := play(t, shop(4, func(int, int) float64 { return 100 }), 2*day, operator(""), nodes.Follower(replay.Declared()))
	if sized, declared := results[0], results[1]; sized.Nodes != 1 || math.Round(declared.Nodes) != 9 || sized.SaturatedPercent != 0 {
		t.Errorf("36 pods of 100m need one node, and nine at 2 cores each: got %+v and %+v", sized, declared)
	}
}

func TestMovingPodsEndsTheStarvingOnAPackedNode(t *testing.T) {
	usage := shop(5, func(workload, step int) float64 {
		if step >= 3*stepsPerDay && workload < 4 {
			return 1500
		}
		return 100
	})
	results := play(t, usage, 4*day, operator(""), operator(v1alpha1.DisruptionNever))
	if moved, stuck := results[0], results[1]; moved.SaturatedPercent != 0 || moved.Nodes < 3 || stuck.SaturatedPercent < 50 {
		t.Errorf("a day after the load came, want no starving with moves, and much without: got %+v and %+v", moved, stuck)
	}
}

func TestASuddenRiseIsScoredBeforeAnythingCanAnswerIt(t *testing.T) {
	usage := shop(3, func(_, step int) float64 {
		if step == 3*stepsPerDay-1 {
			return 2000
		}
		return 100
	})
	got := play(t, usage, 2*day, operator(""))[0].SaturatedPercent
	if want := 100 / float64(stepsPerDay); got < 0.99*want || got > 1.01*want {
		t.Errorf("all pods starve in one step of the day, which is %.3f%%: got %.3f%%", want, got)
	}
}

func TestTheTracesOwnPodsAreReplayed(t *testing.T) {
	s := &trace.Series{Key: trace.Key{Workload: "api", Container: "main"}, Declared: []trace.Declared{{Requests: size.Amounts{4 * size.Core, size.Gi}}}}
	for pod := range 20 {
		s.Pods = append(s.Pods, fmt.Sprint("api-", pod))
	}
	// Two pods become twenty for the second half, and one of them outgrows its node all along.
	for step := range 2 * stepsPerDay {
		for pod := range 2 + 18*(step/stepsPerDay) {
			usage := size.Usage{100, float64(size.Mi)}
			if pod == 0 {
				usage[size.Memory] = float64(40 * size.Gi)
			}
			s.Rows = append(s.Rows, trace.Row{Millis: (1000*day + time.Duration(step)*nodes.Step).Milliseconds(), Pod: uint32(pod), Usage: usage})
		}
	}
	got := play(t, trace.New([]*trace.Series{s}), day, nodes.Follower(replay.Declared()))[0]
	if math.Round(got.Nodes) != 10 || math.Round(got.OutOfMemoryPercent) != 10 {
		t.Errorf("twenty pods of 4 CPUs need ten nodes, and one of those is out of memory: got %+v", got)
	}
}
