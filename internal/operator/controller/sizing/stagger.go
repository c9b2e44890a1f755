package sizing

import (
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// stagger runs quick tasks one after the other, and lets slow ones overlap. A task is slow because it waits
// for the API server, so this keeps about one processor busy, and leaves the others to the webhooks.
type stagger struct {
	// headStart is how long a task runs alone.
	headStart time.Duration
	turn      sync.Mutex
	tasks     errgroup.Group
}

func newStagger(limit int, headStart time.Duration) *stagger {
	s := &stagger{headStart: headStart}
	s.tasks.SetLimit(limit)
	return s
}

// start returns when the task has ended or has had its head start.
func (s *stagger) start(task func()) {
	s.turn.Lock()
	defer s.turn.Unlock()
	done := make(chan struct{})
	s.tasks.Go(func() error {
		defer close(done)
		task()
		return nil
	})
	timer := time.NewTimer(s.headStart)
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	}
}

func (s *stagger) wait() { _ = s.tasks.Wait() } // No task returns an error.
