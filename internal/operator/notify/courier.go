package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/operator/journal"
)

const (
	firstBackOff = 5 * time.Second
	maxBackOff   = 5 * time.Minute
)

// courier serves one receiver. Only one of its rounds runs at a time.
type courier struct {
	store   store
	timeout time.Duration

	cursor  cursor
	ledger  ledger
	unsaved bool
	status  v1alpha1.ReceiverStatus
	pending int

	backOff time.Duration
	retryAt time.Time
	// askedUntil is the receiver's own Retry-After, which a successful test does not lift.
	askedUntil time.Time
	// tried is the address of the latest attempt, to which both waits belong.
	tried     Address
	lastRound time.Time
}

// round answers a new test request, and sends at most one batch.
func (c *courier) round(ctx context.Context, r route, testID string, now time.Time) error {
	if testID != "" && testID != c.status.TestID {
		c.test(ctx, r, testID, now)
	}
	journals, err := c.store.journals(ctx)
	if err != nil {
		return err
	}
	c.unsaved = c.cursor.rewind(now) || c.unsaved
	if !c.cursor.Filter.isOf(r) {
		c.cursor.refilter(journals, r, c.store.changedAt(ctx, c.lastRound, now))
		c.unsaved = true
	}
	c.lastRound = now
	alerts := c.cursor.pending(journals, r, func(namespace string, entry *v1alpha1.JournalEntry) bool {
		return journal.IsOpen(ctx, c.store.cached, namespace, entry)
	}, now)
	c.lose(r, c.ledger.audit(journals, r, alerts), now)
	c.pending = len(alerts)
	var failure error
	if len(alerts) > 0 && c.mayTry(ctx, r, now) {
		failure = c.deliver(ctx, r, alerts[:min(len(alerts), batchSize(r.Type))], now)
	}
	c.status.Pending = 0
	if c.status.Error != "" {
		c.status.Pending = int32(c.pending) //nolint:gosec // Journals are bounded.
	}
	if c.pending == 0 {
		c.cursor.compact(journals, now)
	}
	if c.unsaved {
		if err := c.store.saveCursor(ctx, r.Name, &c.cursor); err != nil {
			return errors.Join(failure, err)
		}
		c.unsaved = false
	}
	return failure
}

// mayTry reports whether the waits are over, or the address has been corrected since they began.
func (c *courier) mayTry(ctx context.Context, r route, now time.Time) bool {
	if !now.Before(c.retryAt) && !now.Before(c.askedUntil) {
		return true
	}
	address, err := c.store.address(ctx, r)
	return err == nil && c.use(address)
}

// use notes the address, and reports whether it is a new one, which starts without the old one's waits.
func (c *courier) use(address Address) bool {
	if address == c.tried {
		return false
	}
	c.tried, c.backOff, c.retryAt, c.askedUntil = address, 0, time.Time{}, time.Time{}
	return true
}

func (c *courier) lose(r route, count int64, now time.Time) {
	if count > 0 {
		lostAlerts.WithLabelValues(r.Name).Add(float64(count))
		c.status.Lost, c.status.LostAt = c.status.Lost+count, new(metav1.NewTime(now).Rfc3339Copy())
	}
}

func (c *courier) test(ctx context.Context, r route, id string, now time.Time) {
	c.status.TestID, c.status.TestError, c.status.TestedAt = id, "", new(metav1.NewTime(now).Rfc3339Copy())
	if _, err := c.attempt(ctx, r, testMessage(r.cluster)); err != nil {
		c.status.TestError = err.Error()
		return
	}
	c.status.Error, c.backOff, c.retryAt = "", 0, time.Time{}
}

func (c *courier) deliver(ctx context.Context, r route, batch []Alert, now time.Time) error {
	started := time.Now()
	wait, err := c.attempt(ctx, r, newMessage(r, batch))
	// To send a batch again for the sake of one recipient would repeat it for the others, and hold up their next.
	refused, _ := errors.AsType[*refusedRecipients](err)
	if err != nil && (refused == nil || !refused.othersGotIt) {
		deliveries.WithLabelValues(r.Name, resultFailure).Inc()
		answered := now.Add(time.Since(started))
		c.backOff = min(max(2*c.backOff, firstBackOff), maxBackOff)
		c.retryAt, c.askedUntil = answered.Add(c.backOff), answered.Add(wait)
		c.status.Error = err.Error()
		return err
	}
	deliveries.WithLabelValues(r.Name, resultSuccess).Inc()
	c.cursor.advance(batch)
	c.ledger.delivered(batch)
	c.pending -= len(batch)
	c.unsaved, c.backOff = true, 0
	c.status.Error, c.status.DeliveredAt = "", new(metav1.NewTime(now).Rfc3339Copy())
	if refused != nil {
		c.status.Error = refused.Error()
		c.lose(r, int64(len(batch)), now)
	}
	return nil
}

// attempt sends one message. Its error is safe to show; wait is the receiver's Retry-After.
func (c *courier) attempt(ctx context.Context, r route, message Message) (wait time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	address, err := c.store.address(ctx, r)
	if err != nil {
		c.tried = Address{}
		return 0, err
	}
	c.use(address)
	err = send(ctx, r.Type, address, message)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.retryAfter, refused
	}
	if refused, ok := errors.AsType[*refusedRecipients](err); ok {
		return 0, refused
	}
	switch deadline, _ := ctx.Deadline(); {
	case err == nil:
		return 0, nil
	case !time.Now().Before(deadline):
		return 0, fmt.Errorf("the receiver did not answer within %s", reason.Span(c.timeout))
	default:
		return 0, errors.New(address.redact(err.Error()))
	}
}
