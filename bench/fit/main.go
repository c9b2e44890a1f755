// Fit chooses Adaptive's weights on usage traces, and rewrites the file that holds them.
//
//	go run ./fit -o FILE TRACE...
//
// It never sees every third workload of a trace, so that the benchmark can test the weights on those.
// The same traces and flags give the same weights.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strings"

	"trimtab.dev/trimtab/bench/internal/closedloop"
	"trimtab.dev/trimtab/bench/internal/holdout"
	"trimtab.dev/trimtab/bench/internal/peer"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

const settle = closedloop.Settle

// fitter holds the flags and the samples.
type fitter struct {
	seed    uint64
	tries   int
	samples []*sample
}

func main() {
	var f fitter
	out, only := flag.String("o", "", "the Go file to write"), flag.String("pace", "", "fit only these paces, such as Calm,Balanced, and keep the others")
	flag.Uint64Var(&f.seed, "seed", 1, "seed of the searches")
	flag.IntVar(&f.tries, "tries", 200, "sets of weights that one search tries, for each weight")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := f.run(ctx, flag.Args(), *only, *out)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func (f *fitter) run(ctx context.Context, paths []string, only, out string) error {
	if len(paths) == 0 || out == "" || f.tries < 1 {
		return errors.New("name the file to write with -o, and at least one trace; -tries must be 1 or more")
	}
	if err := f.load(ctx, paths); err != nil {
		return err
	}
	paces := make([]strategy.Pace, len(goals))
	for i := range goals {
		g := &goals[i]
		if paces[i] = *strategy.PaceOf(g.pace); g.overruns == 0 {
			paces[i].Memory = paces[i-1].Memory
		}
		if only != "" && !slices.Contains(strings.Split(only, ","), string(g.pace)) {
			continue
		}
		if err := f.fit(ctx, g, &paces[i]); err != nil {
			return fmt.Errorf("fitting %s: %w", g.pace, err)
		}
	}
	return write(out, paces)
}

func (f *fitter) load(ctx context.Context, paths []string) error {
	for _, path := range paths {
		t, err := trace.ReadFile(path)
		if err != nil {
			return err
		}
		s, err := newSample(ctx, closedloop.Name(path), holdout.Without(t))
		if err != nil {
			return err
		}
		f.samples = append(f.samples, s)
	}
	// The benchmark uses another seed.
	idle, err := newSample(ctx, "made-up-idle", tracetest.Idle(1, 120, 10*tracetest.Day))
	if err != nil {
		return err
	}
	idle.madeUp, f.samples = true, append(f.samples, idle)
	return nil
}

// fit searches in the open loop, and then lets the closed loop pick the weight Burst.
func (f *fitter) fit(ctx context.Context, g *goal, pace *strategy.Pace) error {
	if err := f.search(ctx, g, pace); err != nil {
		return err
	}
	lowest, trial := math.Inf(1), *pace
	for ; trial.CPU.Burst <= 1; trial.CPU.Burst = math.Round(100*(trial.CPU.Burst+burstStep)) / 100 {
		fmt.Printf("\n%s with a Burst of %g, on nodes:\n", g.pace, trial.CPU.Burst)
		cost, saturated := 0.0, 0.0
		for _, s := range f.samples {
			if s.madeUp {
				continue
			}
			got, vpa, err := s.playOnNodes(ctx, g, &trial)
			if err != nil {
				return err
			}
			fmt.Printf("  %s: %.3f of VPA's nodes, saturated %.3f%%, %.2f evictions\n", s.name, got.Nodes/vpa.Nodes, got.SaturatedPercent, got.EvictionsPerPodAndDay)
			cost, saturated = cost+g.costOnNodes(got, vpa), max(saturated, got.SaturatedPercent)
		}
		if cost < lowest {
			lowest, *pace = cost, trial
		}
		if saturated < g.saturatedPercent { // More would only cost nodes.
			break
		}
	}
	fmt.Printf("\n%s: %+v %+v\n", g.pace, pace.CPU, pace.Memory)
	for _, s := range f.samples {
		s.print(pace)
	}
	return nil
}

// search fits memory and then CPU. Each search holds the other resource's resizes still.
func (f *fitter) search(ctx context.Context, g *goal, pace *strategy.Pace) error {
	fitted, random := []size.Resource{size.CPU}, rand.NewPCG(f.seed, 0)
	if pace.CPU = g.start; g.overruns != 0 {
		pace.Memory, fitted = memoryStart, []size.Resource{size.Memory, size.CPU}
	}
	for _, r := range fitted {
		for _, s := range f.samples {
			s.noteChanges(pace)
		}
		weights := weightsOf(pace, r)
		if err := search(ctx, weights, func() float64 { return g.cost(f.samples, pace, r) }, f.tries*len(weights), random); err != nil {
			return err
		}
	}
	return nil
}

// playOnNodes gives each workload a fourth pod, which makes up for most of the workloads that are held out.
func (s *sample) playOnNodes(ctx context.Context, g *goal, pace *strategy.Pace) (got, vpa *nodes.Result, err error) {
	options := closedloop.Options(s.name, 2)
	options.Replicas = nodes.DefaultReplicas + 1
	contenders := []nodes.Contender{nodes.Operator(closedloop.Rules(g.pace, pace))}
	if s.vpaOnNodes == nil {
		contenders = append(contenders, nodes.Follower(peer.Default.Activate()))
	}
	summary, err := nodes.Run(ctx, s.name, s.trace, contenders, options)
	if err != nil {
		return nil, nil, fmt.Errorf("%s on nodes: %w", s.name, err)
	}
	if s.vpaOnNodes == nil {
		s.vpaOnNodes = &summary.Strategies[1]
	}
	return &summary.Strategies[0], s.vpaOnNodes, nil
}
