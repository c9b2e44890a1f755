// Package replicas backtests the number of pods and their size together. A trace gives
// each workload's load, which is shared among the pods that the model of the HPA keeps.
package replicas

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/policy"
)

// MostReplicas is the highest maximum that a backtest takes, as it plays every pod.
const MostReplicas = 1000

// Options describe a backtest.
type Options struct {
	// Autoscale gives the bounds and the targets. Its Joint is ignored, as both ways are played.
	Autoscale v1alpha1.Autoscale
	// Rules are the policies to size by.
	Rules []*policy.Rules
	// Replicas is how many pods a row stands for where no pod is named; zero is replay.DefaultReplicas.
	Replicas int
	// Settle is how much of the start of each workload is not scored.
	Settle time.Duration
	// Progress, if set, is told a workload's number of rows when it is done. It is called from several goroutines.
	Progress func(rows int)
}

// contender is one way to run a workload. Without rules, pods keep their declared size.
type contender struct {
	name  string
	rules *policy.Rules
	joint bool
}

// contenders starts with the plain autoscaler, which the others are compared with.
func (o *Options) contenders() []contender {
	all := []contender{{name: "Plain HPA"}}
	for _, rules := range o.Rules {
		name := replay.Name(rules.Strategy)
		all = append(all, contender{name + ", joint", rules, true}, contender{name, rules, false})
	}
	return all
}

// Run plays every workload under the plain autoscaler, and under each policy in and out of joint mode.
func Run(ctx context.Context, source string, t *trace.Trace, options Options) (*Summary, error) {
	workloads, contenders := group(t, options.Replicas), options.contenders()
	tallies := make([][]tally, len(workloads))
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i, w := range workloads {
		running.Go(func() error {
			for _, c := range contenders {
				played, err := play(ctx, w, c, &options)
				if err != nil {
					return err
				}
				tallies[i] = append(tallies[i], played)
			}
			if options.Progress != nil {
				options.Progress(w.rows())
			}
			return nil
		})
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	return summarize(source, t, &options, workloads, tallies), nil
}
