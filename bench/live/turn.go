package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

// contender is a right-sizer.
type contender interface {
	name() string
	install(context.Context, *sandbox.Sandbox) error
	// adopt stores a week of a workload's history and has it sized, or only advised if it is starved.
	// It returns the requests that the contender would choose for each container.
	adopt(ctx context.Context, w *workload, replicas int) ([]size.Amounts, error)
	start(context.Context) (*running, error)
	// advised counts the workloads that have a recommendation.
	advised(context.Context) (int, error)
	// enable has a starved workload sized.
	enable(context.Context, *workload) error
}

// running is a contender's programs.
type running struct {
	pids []int
	// The histogram loopMetric at metricsURL times the loop. Where it has a label step, "total" counts.
	metricsURL, loopMetric string
	webhook                webhook
	// err says why a program ended by itself.
	err  func() error
	stop func()
	// readsKubelets is true if that is part of the cost to measure.
	readsKubelets bool
}

// turn measures contenders one after the other.
type turn struct {
	options
	box   *sandbox.Sandbox
	fleet *fleet
	audit *audit
	// played is true once the fleet exists.
	played bool
}

// patience bounds each wait for a contender. It allows for a loop that takes 0.1 s a workload.
func (t *turn) patience() time.Duration {
	return 5 * (max(t.interval, time.Minute) + time.Duration(t.workloads)*100*time.Millisecond)
}

func (t *turn) play(ctx context.Context, c contender) (r result, err error) {
	r.name = c.name()
	if err := t.prepare(ctx, c); err != nil {
		return r, err
	}
	log.Printf("Starting %s, and waiting for a loop that resizes nothing", r.name)
	programs, err := c.start(ctx)
	if err != nil {
		return r, err
	}
	defer func() {
		err = errors.Join(err, programs.err())
		programs.stop()
	}()
	if err := t.settle(ctx, c, programs); err != nil {
		return r, err
	}
	log.Printf("Measuring the steady state for %s", t.window)
	if r.steady, err = t.measureSteady(ctx, programs); err != nil {
		return r, err
	}
	log.Printf("%s MiB, %s CPU-seconds a minute, a loop of %s s, %s kubelets read a minute; writes a minute: %s",
		figure(r.steady.memory/mebibyte), figure(r.steady.cpuPerMinute), figure(r.steady.loop), figure(r.steady.pagesPerMinute), r.steady.writesByResource())
	log.Print("Turning on sizing for the starved workloads")
	if r.resizes, err = t.measureResizes(ctx, c); err != nil {
		return r, err
	}
	log.Printf("Sending %d admission reviews", t.reviews)
	if r.latencies, err = t.measureWebhook(ctx, programs.webhook); err != nil {
		return r, err
	}
	end, err := readUsage(programs.pids)
	r.peakMemory = end.peakMemory
	return r, err
}

// prepare gives the pods the sizes that the contender would choose, so that it finds none to resize.
func (t *turn) prepare(ctx context.Context, c contender) error {
	place := t.fleet.resize
	if !t.played {
		if err := t.fleet.createNamespaces(ctx, t.box); err != nil {
			return err
		}
		place, t.played = t.fleet.create, true
	}
	log.Printf("Installing %s with a week of history", c.name())
	if err := c.install(ctx, t.box); err != nil {
		return err
	}
	if err := each(ctx, t.fleet.workloads, func(ctx context.Context, w *workload) error {
		requests, err := c.adopt(ctx, w, t.replicas)
		if err == nil {
			w.setRequests(requests)
		}
		return err
	}); err != nil {
		return err
	}
	log.Printf("Setting up %d pods", t.fleet.pods())
	if err := place(ctx, t.box); err != nil {
		return err
	}
	return t.fleet.awaitRunning(ctx, t.box)
}

// settle waits until every workload has a recommendation, and a further loop has passed without a resize.
func (t *turn) settle(ctx context.Context, c contender, programs *running) error {
	for deadline := time.Now().Add(2 * t.patience()); time.Now().Before(deadline); {
		advised, err := c.advised(ctx)
		if err != nil {
			return err
		}
		if _, err := t.audit.take(); err != nil {
			return err
		}
		if err := t.awaitLoop(ctx, programs); err != nil {
			return err
		}
		writes, err := t.audit.take()
		if err != nil || (advised == t.workloads && writes[resizeResource] == 0) {
			return err
		}
		log.Printf("%d workloads had a recommendation; writes since: %v", advised, writes)
	}
	return errors.New("it did not reach a steady state")
}

func (t *turn) awaitLoop(ctx context.Context, programs *running) error {
	var before loops
	if err := kit.Poll(ctx, time.Minute, func() (err error) {
		before, err = programs.loops(ctx)
		return err
	}); err != nil {
		return err
	}
	for deadline := time.Now().Add(t.patience()); time.Now().Before(deadline); {
		if err := errors.Join(pause(ctx, t.interval/6), programs.err()); err != nil {
			return err
		}
		if now, err := programs.loops(ctx); err != nil || now.count > before.count {
			return err
		}
	}
	return fmt.Errorf("%s counted no loop in %s", programs.loopMetric, t.patience())
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
