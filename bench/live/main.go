// Live runs Trimtab and then VPA's three programs on the same sandbox, and compares what they cost.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"trimtab.dev/trimtab/test/sandbox"
)

type options struct {
	workloads, replicas, change, reviews int
	interval, window                     time.Duration
	only                                 string
}

func main() {
	var o options
	flag.IntVar(&o.workloads, "workloads", 2000, "Deployments")
	flag.IntVar(&o.replicas, "replicas", 5, "pods of each Deployment")
	flag.IntVar(&o.change, "change", 2000, "pods to resize, rounded up to whole namespaces")
	flag.IntVar(&o.reviews, "reviews", 1000, "admission reviews, spread over one interval")
	flag.DurationVar(&o.interval, "interval", time.Minute, "time between loops; both programs' default is a minute")
	flag.DurationVar(&o.window, "window", 3*time.Minute, "how long the steady state is measured")
	flag.StringVar(&o.only, "only", "", "run only trimtab, or only vpa")
	flag.Parse()
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func (o options) check() error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case runtime.GOOS != "linux":
		return errors.New("memory and CPU are read from /proc, which needs Linux")
	case o.workloads < 1 || o.reviews < 1:
		return errors.New("-workloads and -reviews must be at least 1")
	case o.replicas < 2:
		return errors.New("-replicas must be at least 2: VPA leaves a single replica alone")
	case o.change < 1 || o.change > o.workloads*o.replicas:
		return fmt.Errorf("-change must be between 1 and the %d pods that there are", o.workloads*o.replicas)
	case o.interval < time.Second || o.window < 2*o.interval:
		return errors.New("-interval must be at least 1s, and -window at least twice that")
	case o.only != "" && o.only != "trimtab" && o.only != "vpa":
		return fmt.Errorf("-only is %q, not trimtab or vpa", o.only)
	}
	return nil
}

func run(ctx context.Context, o options) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	log.Print("Building the programs")
	contenders, err := build(ctx, o)
	if err != nil {
		return err
	}
	audit, err := newAudit()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, audit.remove()) }()
	f := newFleet(o.workloads, o.replicas, o.change)
	settings := sandbox.Defaults()
	settings.Nodes, settings.NoControllers, settings.APIServerFlags = f.nodes, true, audit.flags()
	// Usage moves as often as a real metrics-server would show it, and the simulation leaves the processors free.
	settings.Tick = o.interval / 4
	box, err := sandbox.Start(ctx, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()
	log.Print("The sandbox is in ", box.Dir)

	t := &turn{options: o, box: box, fleet: f, audit: audit}
	var results []result
	for _, c := range contenders {
		r, err := t.play(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name(), err)
		}
		results = append(results, r)
		fmt.Printf("\n%s, on %d cores.\n\n", f, runtime.NumCPU())
		report(os.Stdout, results)
	}
	return nil
}

// build puts Trimtab first, because it would leave alone the workloads that have a VPA.
func build(ctx context.Context, o options) (contenders []contender, err error) {
	if o.only != "vpa" {
		c, err := buildTrimtab(ctx, o.interval)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	if o.only != "trimtab" {
		c, err := buildVPA(ctx, o.interval)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	return contenders, nil
}
