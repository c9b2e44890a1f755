package notify

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/wait"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func expect(t *testing.T, h *hook, want ...[]string) {
	t.Helper()
	if diff := cmp.Diff(want, h.got(t)); diff != "" {
		t.Fatalf("batches (-want +got):\n%s", diff)
	}
}

func TestAlertsAreBatchedCriticalFirstAndSentOnceAcrossRestarts(t *testing.T) {
	r := newRig(t)
	r.record("shop", entry(critical, "before the receiver existed"))
	r.now = r.now.Add(time.Hour)
	h := r.webhook("ops")
	held := entry(warning, "restart hold")
	held.Quiet = true
	r.record("shop", entry(warning, "grew"), entry(info, "shrank"), held)
	r.record("billing", entry(critical, "killed"))
	r.after(0)
	r.after(time.Minute)
	r.restart()
	r.after(time.Minute)
	expect(t, h, []string{"killed", "grew"})

	r.record("shop", entry(critical, "while the operator restarted"))
	r.restart()
	r.after(time.Hour)
	expect(t, h, []string{"killed", "grew"}, []string{"while the operator restarted"})
}

func TestAReceiverChoosesSeverityAndNamespaces(t *testing.T) {
	r, h := newRig(t), newHook(t)
	r.add(v1alpha1.Receiver{Name: "shop", Type: v1alpha1.ReceiverWebhook, MinSeverity: info, Namespaces: []string{"shop-*"}},
		Address{URL: h.URL, Token: "s3cret"})
	r.record("shop-prod", entry(info, "ours"))
	r.record("billing", entry(critical, "theirs"))
	r.after(0)
	expect(t, h, []string{"ours"})
	if got := h.header.Get("Authorization"); got != "Bearer s3cret" {
		t.Errorf("Authorization = %q", got)
	}
}

func TestAReceiverThatIsDownGetsItsCriticalAlertsWhenItIsBack(t *testing.T) {
	r := newRig(t)
	h := r.webhook("ops")
	h.fail(status(http.StatusServiceUnavailable))
	r.record("shop", entry(critical, "killed"), entry(warning, "stale by then"))
	for range 20 {
		r.after(3 * time.Second)
	}
	if h.tried() != 4 {
		t.Errorf("%d attempts in a minute, want 4 with back-off", h.tried())
	}
	if got := StatusOf(r.settings(), "ops"); got.Pending != 2 || got.Error != "the receiver answered 503 Service Unavailable" {
		t.Errorf("status = %+v", got)
	}

	r.restart()
	r.after(48 * time.Hour)
	h.fail(nil)
	r.after(maxBackOff + time.Minute)
	r.after(time.Minute)
	expect(t, h, []string{"killed"})
	if got := StatusOf(r.settings(), "ops"); got.Pending != 0 || got.Error != "" || got.DeliveredAt == nil {
		t.Errorf("status = %+v", got)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	r := newRig(t)
	h := r.webhook("ops")
	h.fail(status(http.StatusTooManyRequests, "Retry-After", "600"))
	r.record("shop", entry(critical, "killed"))
	r.after(0)
	h.fail(nil)
	r.after(599 * time.Second)
	expect(t, h)
	r.after(time.Minute)
	expect(t, h, []string{"killed"})
}

func TestRetryAfterForms(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "30": 30 * time.Second, "9223372036854775807": time.Hour,
		"Sun, 01 Mar 2026 12:02:00 GMT": 2 * time.Minute, "Sun, 01 Mar 2020 12:02:00 GMT": 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("retryAfter(%q) = %s, want %s", header, got, want)
		}
	}
}

func TestARedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	r, elsewhere := newRig(t), newHook(t)
	r.webhook("ops").fail(status(http.StatusFound, "Location", elsewhere.URL))
	r.record("shop", entry(critical, "killed"))
	r.after(0)
	r.after(0)
	if got := StatusOf(r.settings(), "ops"); got.Pending != 1 || elsewhere.tried() != 0 {
		t.Errorf("status = %+v, with %d requests to the other server", got, elsewhere.tried())
	}
}

func TestASlowReceiverHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	slow, quick := r.webhook("a-slow"), r.webhook("b-quick")
	held, release := context.WithCancel(t.Context())
	defer release()
	slow.fail(func(http.ResponseWriter, *http.Request) { <-held.Done() })
	for i := range 2 {
		r.record("shop", entry(critical, strconv.Itoa(i)))
		kit.Must(t, wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			// The poll's own context would cancel the rounds that are under way when it returns.
			return len(quick.got(t)) > i && slow.tried() > 0, r.dispatcher.tick(t.Context(), r.now)
		}))
	}
	if slow.tried() != 1 {
		t.Errorf("the slow receiver got %d requests at once", slow.tried())
	}
	release()
	r.dispatcher.rounds.Wait()
	expect(t, quick, []string{"0"}, []string{"1"})
}

func TestABacklogArrivesWholeAndTheCursorThenShrinks(t *testing.T) {
	r := newRig(t)
	h := r.webhook("ops")
	var want []string
	for i := range 250 {
		want = append(want, strconv.Itoa(i))
		r.record("ns-"+strconv.Itoa(i%25), entry(critical, want[i]))
	}
	for range 4 {
		r.after(time.Second)
	}
	r.after(25 * time.Hour)
	if marks := r.dispatcher.slots["ops"].courier.cursor.Delivered; len(marks) != 0 {
		t.Errorf("%d marks remain a day later", len(marks))
	}
	r.restart()
	r.after(time.Second)
	expect(t, h, slices.Collect(slices.Chunk(want, 100))...)
}

func TestAlertsWaitWhileSettingsIsReplaced(t *testing.T) {
	r := newRig(t)
	h := r.webhook("ops")
	h.fail(status(http.StatusServiceUnavailable))
	r.record("shop", entry(critical, "waiting"))
	r.after(0)
	settings := r.settings()
	notifications := settings.Spec.Notifications
	settings.Spec.Notifications = nil
	kit.Must(t, r.client.Update(t.Context(), settings))
	r.after(time.Minute)
	r.record("shop", entry(critical, "meanwhile"))
	r.after(10 * time.Minute)

	h.fail(nil)
	settings = r.settings()
	settings.Spec.Notifications = notifications
	kit.Must(t, r.client.Update(t.Context(), settings))
	r.after(0)
	expect(t, h, []string{"waiting", "meanwhile"})
}

func TestAlertsArriveAfterAClockThatRanAheadIsSetRight(t *testing.T) {
	const year = 365 * 24 * time.Hour
	r := newRig(t)
	h := r.webhook("ops")
	r.after(0)
	r.after(year)
	r.now = r.now.Add(-year)
	r.record("shop", entry(critical, "killed"))
	r.after(time.Second)
	r.restart()
	r.after(time.Second)
	expect(t, h, []string{"killed"})
}

func TestARemovedReceiverIsForgotten(t *testing.T) {
	r := newRig(t)
	r.webhook("ops")
	r.after(0)
	settings := r.settings()
	settings.Spec.Notifications = nil
	kit.Must(t, r.client.Update(t.Context(), settings))
	r.after(0)
	r.after(removedGrace)
	cursors, err := r.dispatcher.store.cursors(t.Context())
	kit.Must(t, err)
	if left := r.settings().Status.Notifications.Receivers; len(cursors)+len(left) != 0 {
		t.Errorf("cursors %v and statuses %v remain", cursors, left)
	}
}

func TestATestMessageReportsItsOutcomeWithoutTheAddress(t *testing.T) {
	r := newRig(t)
	good, closed := r.webhook("good"), r.webhook("closed")
	closed.fail(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- r.dispatcher.Start(ctx) }()

	kit.Must(t, Test(ctx, r.client, "good"))
	expect(t, good, nil)
	err := Test(ctx, r.client, "closed")
	if _, failed := errors.AsType[*TestError](err); !failed || strings.Contains(err.Error(), "secret-path") {
		t.Errorf("a closed connection gave %v", err)
	}
	if err := Test(ctx, r.client, "absent"); !errors.Is(err, ErrUnknownReceiver) {
		t.Errorf("an unknown receiver gave %v", err)
	}
	stop()
	kit.Must(t, <-done)
}
