package operator

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// A leader that cannot renew its lease stops acting some seconds before another replica may take it.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
	// lastSave is how long an ended term may hold up the next one, or a stop. The kubelet's grace is 30 s.
	lastSave = 20 * time.Second
)

// leadership runs the controllers for as long as this replica holds the lease, and afresh each time that it wins it.
// The manager's own election would end the process instead, and with it the webhooks and the unsaved readings.
type leadership struct {
	// lock is nil where there is no election.
	lock resourcelock.Interface
	// lead acts until term ends. It may then go on saving until saving ends.
	lead func(term, saving context.Context) error
	log  logr.Logger
}

// run returns when ctx has ended and the last term has saved what it could, or when a term fails.
func (l *leadership) run(ctx context.Context) error {
	campaigning, resign := context.WithCancel(context.WithoutCancel(ctx))
	terms, campaign := make(chan context.Context), make(chan error, 1)
	go func() { campaign <- l.campaign(campaigning, terms) }()
	err := l.serve(ctx, terms)
	resign()
	return errors.Join(err, <-campaign)
}

// serve leads for one term after the other.
func (l *leadership) serve(ctx context.Context, terms <-chan context.Context) error {
	failed, finish := make(chan error, 1), func() {}
	for {
		select {
		case <-ctx.Done():
			finish()
			return nil
		case err := <-failed:
			return err
		case term := <-terms:
			finish()
			finish = l.begin(ctx, term, failed)
		}
	}
}

// begin starts to lead. The function that it returns ends the term, and waits for its last saves.
func (l *leadership) begin(ctx, term context.Context, failed chan<- error) (finish func()) {
	acting, stopActing := context.WithCancel(ctx)
	saving, stopSaving := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(term, stopActing)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if term.Err() != nil {
			return
		}
		if err := l.lead(acting, saving); err != nil && acting.Err() == nil {
			failed <- err
		}
	}()
	return func() {
		stopActing()
		defer time.AfterFunc(lastSave, stopSaving).Stop()
		<-done
	}
}

// campaign sends a context for each time that the lease is won, which ends when it is lost. It gives the lease up when ctx ends.
func (l *leadership) campaign(ctx context.Context, terms chan<- context.Context) error {
	offer := func(term context.Context) {
		select {
		case terms <- term:
		case <-term.Done():
		}
	}
	if l.lock == nil {
		offer(ctx)
		return nil
	}
	for ctx.Err() == nil {
		if err := l.holdOnce(ctx, offer); err != nil {
			return err
		}
		if ctx.Err() == nil {
			l.log.Info("The lease is lost, so this replica changes nothing until it leads again. Its webhooks go on answering.")
		}
	}
	l.release(context.WithoutCancel(ctx))
	return nil
}

// holdOnce waits for the lease, and returns when it is lost.
func (l *leadership) holdOnce(ctx context.Context, won func(term context.Context)) error {
	ctx, lose := context.WithCancel(logr.NewContext(ctx, l.log))
	defer lose()
	var leading atomic.Bool
	// ReleaseOnCancel is off, because it would keep the term open while it waits for an API server that does not answer.
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: name, Lock: l.lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) {
				leading.Store(true)
				won(term)
			},
			OnStoppedLeading: func() {},
			// The elector would go on until the renewal's deadline, even when it has seen another holder.
			OnNewLeader: func(holder string) {
				if leading.Load() && holder != l.lock.Identity() {
					lose()
				}
			},
		},
	})
	if err != nil {
		return err
	}
	elector.Run(ctx)
	return nil
}

// release spares the next leader the wait for the lease to run out.
func (l *leadership) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, retryPeriod)
	defer cancel()
	record, _, err := l.lock.Get(ctx)
	if err == nil && record.HolderIdentity == l.lock.Identity() {
		record.HolderIdentity, record.LeaseDurationSeconds, record.RenewTime = "", 1, metav1.Now()
		err = l.lock.Update(ctx, *record)
	}
	if err != nil {
		l.log.Error(err, "The lease was not released, so the next leader waits until it runs out")
	}
}
