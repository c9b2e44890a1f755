package kit

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"
)

// Patience is how long Eventually waits. It is generous, since only a failing test uses it up.
// A TestMain whose bed is slow may raise it.
var Patience = 4 * time.Minute

// PollInterval is the time between two checks. A TestMain whose checks burden its bed may raise it.
var PollInterval = 250 * time.Millisecond

// Poll calls check until it succeeds, and returns its last error if time runs out.
func Poll(ctx context.Context, timeout time.Duration, check func() error) error {
	deadline := time.Now().Add(timeout)
	for {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", timeout, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		case <-time.After(PollInterval):
		}
	}
}

// Eventually waits until check succeeds, and fails the test with its last error if it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	Within(t, Patience, what, check)
}

// Within is Eventually with a timeout of its own.
func Within(t testing.TB, timeout time.Duration, what string, check func() error) {
	t.Helper()
	if err := Poll(t.Context(), timeout, check); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// Consistently fails the test if check fails at any time during the period.
func Consistently(t testing.TB, period time.Duration, what string, check func() error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < period; time.Sleep(PollInterval) {
		if err := check(); err != nil {
			t.Fatalf("expected that %s, but after %s: %v", what, time.Since(start).Round(time.Second), err)
		}
	}
}

// Expect turns a condition into the result of a check.
func Expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// Must fails the test at once on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Parallel lets n tests run at once unless -parallel says otherwise. Call it from TestMain.
// The default, one test for each core, is too few for tests that mostly wait.
func Parallel(n int) {
	_ = flag.Set("test.parallel", strconv.Itoa(n)) // TestMain always has this flag
	flag.Parse()
}
