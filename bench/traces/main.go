// Traces replays usage traces under VPA's real recommender and under Trimtab, and compares them.
//
//	go run ./traces [-out FOLDER] [TRACE...]
//
// A made-up trace of mostly idle containers is always among them.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/bench/internal/closedloop"
	"trimtab.dev/trimtab/bench/internal/peer"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
)

const (
	settle = closedloop.Settle
	// Adaptive's defaults were fitted with seed 1.
	idleSeed, idleContainers, idleLength = 2, 120, 14 * tracetest.Day
)

// seeds is how many runs on nodes each figure is the mean of.
const seeds = 3

var paces = []v1alpha1.Pace{v1alpha1.PaceCalm, v1alpha1.PaceBalanced, v1alpha1.PaceResponsive}

func main() {
	out := flag.String("out", ".", "folder for traces.html and the charts")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Args(), *out)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, paths []string, out string) error {
	var comparisons []*comparison
	for _, path := range paths {
		t, err := trace.ReadFile(path)
		if err != nil {
			return err
		}
		name := closedloop.Name(path)
		c := &comparison{name: name, trace: t}
		if err := c.playOnNodes(ctx, paces, seeds); err != nil {
			return fmt.Errorf("%s on nodes: %w", name, err)
		}
		comparisons = append(comparisons, c)
	}
	comparisons = append(comparisons, &comparison{name: "made-up-idle", trace: tracetest.Idle(idleSeed, idleContainers, idleLength)})
	for _, c := range comparisons {
		if err := c.play(ctx); err != nil {
			return err
		}
		if err := c.print(os.Stdout); err != nil {
			return err
		}
	}
	return save(comparisons, out)
}

// comparison is every contender on one trace. The first is default VPA.
type comparison struct {
	name     string
	trace    *trace.Trace
	outcomes []replay.Outcome
	took     []time.Duration
	// onNodes is the closed loop. It is nil for the made-up trace, which would not fill one node.
	onNodes *nodes.Summary
}

func (c *comparison) play(ctx context.Context) error {
	contenders := []func() replay.Contender{peer.Default.Activate, peer.Tuned.Activate}
	for _, s := range []v1alpha1.Strategy{
		{Adaptive: v1alpha1.AdaptiveStrategy{Pace: v1alpha1.PaceCalm}},
		{Adaptive: v1alpha1.AdaptiveStrategy{Pace: v1alpha1.PaceBalanced}},
		{Adaptive: v1alpha1.AdaptiveStrategy{Pace: v1alpha1.PaceResponsive}},
		{Type: v1alpha1.StrategyStep},
		{Type: v1alpha1.StrategyHeadroom},
	} {
		contenders = append(contenders, func() replay.Contender { return replay.Strategy(s) })
	}
	for _, contender := range contenders {
		began := time.Now()
		outcomes, err := replay.Run(ctx, c.trace, []replay.Contender{contender()}, replay.Options{Settle: settle})
		if err != nil {
			return err
		}
		c.outcomes, c.took = append(c.outcomes, outcomes[0]), append(c.took, time.Since(began))
	}
	if replay.Sum(c.outcomes[0].Tallies...).Series == 0 {
		return fmt.Errorf("%s has no series longer than the first day, which is not scored", c.name)
	}
	return nil
}
