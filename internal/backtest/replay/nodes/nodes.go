// Package nodes replays a trace on nodes that an autoscaler keeps tight, so that a raise can find no room.
//
// It is a harsh model. A new pod goes to the fullest node that holds it, else to a new node. Each workload is rolled
// out once a week. At each step the emptiest node is drained if its pods fit elsewhere. Usage never reacts.
package nodes

import (
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// Step is the time between two looks at the cluster. A pod's usage is its mean over a step, and for memory its peak.
	Step = 5 * time.Minute
	// DefaultReplicas is how many pods a workload has if its rows name none.
	DefaultReplicas = 3
	// LongestRun bounds the work on a trace with a stray timestamp.
	LongestRun = 400 * 24 * time.Hour
)

// Options is the cluster to replay on.
type Options struct {
	// Node is each node's allocatable size.
	Node size.Amounts
	// Replicas is each workload's number of pods. With zero it has as many as the trace shows at each step.
	Replicas int
	// Length, if set, ends the run so long after the trace begins, and leaves out the workloads that do not last for all of it.
	Length time.Duration
	// Settle is how much of the start is not scored.
	Settle time.Duration
	// Seeds is how many runs the figures are the mean of. They differ in the order of the pods and the times of the rollouts.
	Seeds int
	// Progress, if set, is called after each run, from several goroutines.
	Progress func()
}

// Contender is one way of sizing the pods of a cluster.
type Contender struct {
	Name string
	new  func(*world, *workload) sizer
}

// sizer is a contender's part for one workload.
type sizer interface {
	// newPod is the size of each container of a pod that is created now.
	newPod() []size.Size
	// wanted is what it would like each pod to request.
	wanted() size.Amounts
	// check looks at the pods, and resizes or evicts them. measured is false for a second look within a step.
	check(measured bool)
}

// Run replays the trace under each contender, on all cores.
func Run(ctx context.Context, source string, t *trace.Trace, contenders []Contender, options Options) (*Summary, error) {
	from, to := t.Span()
	if options.Length != 0 {
		if to.Sub(from)+Step < options.Length {
			return nil, errors.New("the trace is shorter than the run")
		}
		to = from.Add(options.Length - Step)
	}
	if to.Sub(from) > LongestRun {
		return nil, errors.New("the trace spans more than 400 days, which is more than a replay on nodes takes")
	}
	loads := loadsOf(t, from, int(to.Sub(from)/Step)+1, &options)
	if len(loads) == 0 {
		return nil, errors.New("no workload lasts for the whole run")
	}
	tallies := make([]tally, len(contenders)*options.Seeds)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range tallies {
		group.Go(func() (err error) {
			tallies[i], err = newWorld(loads, &options, contenders[i/options.Seeds], uint64(i%options.Seeds), from).play(ctx, to)
			if options.Progress != nil {
				options.Progress()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	summary := &Summary{
		Source: source, From: from, To: to, SkippedSeconds: options.Settle.Seconds(), Workloads: len(loads),
		NodeCPU: float64(options.Node[size.CPU]) / float64(size.Core), NodeMemory: options.Node[size.Memory],
	}
	for _, l := range loads {
		if l.exceeds(options.Node) {
			summary.TooLarge++
		}
	}
	for i, contender := range contenders {
		summary.Strategies = append(summary.Strategies, score(contender.Name, tallies[i*options.Seeds:][:options.Seeds]))
	}
	return summary, nil
}
