// Command joint compares joint mode with the plain HorizontalPodAutoscaler, on a made-up
// workload with busy mornings and on any traces named as arguments. It prints Markdown.
package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay/replicas"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	day      = 24 * time.Hour
	declared = 500
	noise    = 0.05
)

// mornings is two weeks of a load that is three times as high from 08:00 to 12:00.
type mornings struct {
	// idle is each of the two pods' usage for the rest of the day, in millicores.
	idle float64
	// ramp is how long the load takes to rise before 08:00, and to fall after 12:00.
	ramp time.Duration
}

var scenarios = []mornings{{200, time.Hour}, {200, time.Minute}, {150, time.Hour}, {300, time.Hour}}

func (m mornings) String() string {
	return fmt.Sprintf("Idle at %.0f%%, %.0f min ramp", 100*m.idle/declared, m.ramp.Minutes())
}

func (m mornings) trace(seed uint64) *trace.Trace {
	random := rand.New(rand.NewPCG(seed, 0))
	start := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	s := &trace.Series{
		Key:      trace.Key{Workload: "shop", Container: "app"},
		Declared: []trace.Declared{{Millis: start.UnixMilli(), Requests: size.Amounts{declared, 256 * size.Mi}}},
	}
	for since := time.Duration(0); since < 14*day; since += time.Minute {
		outside := max(8*time.Hour-since%day, since%day-12*time.Hour, 0)
		busy := max(1-float64(outside)/float64(m.ramp), 0)
		cpu := m.idle * (1 + 2*busy) * (1 + noise*random.NormFloat64())
		s.Rows = append(s.Rows, trace.Row{Millis: start.Add(since).UnixMilli(), Usage: size.Usage{cpu, float64(200 * size.Mi)}})
	}
	return trace.New([]*trace.Series{s})
}

// compare returns the plain autoscaler's result, and then joint mode's at each pace.
func compare(ctx context.Context, t *trace.Trace) ([]replicas.Result, error) {
	options := replicas.Options{Autoscale: v1alpha1.Autoscale{MinReplicas: new(int32(2)), MaxReplicas: new(int32(50))}, Settle: day}
	for _, pace := range []v1alpha1.Pace{v1alpha1.PaceCalm, v1alpha1.PaceResponsive} {
		spec := &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: pace}}}
		options.Rules = append(options.Rules, policy.NewRules("bench", spec))
	}
	summary, err := replicas.Run(ctx, "", t, options)
	if err != nil {
		return nil, err
	}
	results := summary.Strategies[:1:1]
	for _, result := range summary.Strategies {
		if result.Joint {
			results = append(results, result)
		}
	}
	return results, nil
}

func printRows(ctx context.Context, out io.Writer, load string, t *trace.Trace) error {
	results, err := compare(ctx, t)
	for _, r := range results {
		fmt.Fprintf(out, "| %s | %s | %.2f | %.1f%% | %.3f%% | %.3f%% | %.2f | %d | %.1f |\n",
			load, r.Name, r.CPURequested, r.CPUSavedPercent, r.ShortPercent, r.UnmetPercent, r.Replicas, r.ReplicaGap, r.ResizesPerDay)
		load = ""
	}
	return err
}

func run(ctx context.Context, out io.Writer, files []string) error {
	fmt.Fprintln(out, "| Load | Autoscaling | Cores reserved | Saved | Short | Unmet | Mean replicas | Largest gap | Resizes a day |\n|---|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, m := range scenarios {
		if err := printRows(ctx, out, m.String(), m.trace(1)); err != nil {
			return err
		}
	}
	for _, file := range files {
		t, err := trace.ReadFile(file)
		if err == nil {
			err = printRows(ctx, out, filepath.Base(file), t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
