package ownercmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
)

const (
	leaseLength  = 15 * time.Minute
	leaseRenewal = 5 * time.Minute
	// callTimeout bounds each renewal and the release, which outlive Ctrl-C.
	callTimeout = 30 * time.Second
	// signalExitBase plus a signal's number is the shell's exit code for a process that the signal ended.
	signalExitBase = 128
)

// leasedRun runs a command while a workload is paused.
type leasedRun struct {
	env                       *kit.Env
	lease                     *change.Lease
	renewEvery, answerTimeout time.Duration
	dryRun                    bool
}

func (l leasedRun) run(ctx context.Context, argv []string) error {
	workload := l.lease.Target.Workload
	command := exec.Command(argv[0], argv[1:]...)
	if command.Err != nil {
		return command.Err
	}
	command.Stdin, command.Stdout, command.Stderr = l.env.In, l.env.Out, l.env.Err

	result, err := l.lease.Renew(ctx, l.env.Now(), change.Options{DryRun: l.dryRun})
	if err != nil {
		return err
	}
	if l.dryRun {
		l.env.Resultf("%s would be paused while %s runs (dry run).", workload, argv[0])
		return nil
	}
	defer l.release(ctx)
	// The command's load must not arrive before the operator knows of the pause.
	if _, err := change.AwaitDecision(ctx, l.lease.Client, result.Sizing, l.answerTimeout); err != nil {
		return err
	}
	l.env.Progressf("%s is paused while %s runs.", workload, argv[0])
	return exitOf(l.supervise(ctx, command))
}

// supervise renews the lease until the command ends, which may be well after a signal has asked it to.
func (l leasedRun) supervise(ctx context.Context, command *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	renewal := time.NewTimer(l.renewEvery)
	defer renewal.Stop()
	for {
		select {
		case err := <-ended:
			return err
		case received := <-signals:
			// A terminal has sent its Ctrl-C to the command already.
			if received != os.Interrupt || !kit.IsTerminal(l.env.Err) {
				_ = command.Process.Signal(received)
			}
		case <-renewal.C:
			renewal.Reset(l.renew(ctx))
		}
	}
}

// renew returns the time until the next renewal, which is sooner after a failure.
func (l leasedRun) renew(ctx context.Context) time.Duration {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if _, err := l.lease.Renew(ctx, l.env.Now(), change.Options{}); err != nil {
		l.env.Warnf("the pause could not be renewed, and will be tried again: %v", err)
		return l.renewEvery / 10
	}
	return l.renewEvery
}

func (l leasedRun) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	switch result, err := l.lease.Release(ctx, l.env.Now()); {
	case err != nil:
		l.env.Warnf("the pause could not be ended, and will run out by itself: %v", err)
	case result.Sizing.Spec.PausedUntil != nil:
		l.env.Progressf("%s stays paused, as someone else asked.", l.lease.Target.Workload)
	default:
		l.env.Progressf("%s is resumed.", l.lease.Target.Workload)
	}
}

func exitOf(err error) error {
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		if err != nil {
			return fmt.Errorf("running the command: %w", err)
		}
		return nil
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return kit.ExitError(signalExitBase + int(status.Signal()))
	}
	return kit.ExitError(exit.ExitCode())
}
