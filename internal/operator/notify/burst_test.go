package notify

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/operator/journal"
	"trimtab.dev/trimtab/test/kit"
)

// write stores entries through the journal's real writer, which flushes as it stops.
func (r *rig) write(entries ...v1alpha1.JournalEntry) {
	writer := journal.NewWriter(r.client, r.client, nil, logr.Discard())
	for _, e := range entries {
		e.Time = metav1.NewTime(r.now)
		writer.Restore("shop", e)
	}
	stopped, stop := context.WithCancel(r.t.Context())
	stop()
	kit.Must(r.t, writer.Start(stopped))
}

// notice records an alert, and gives its workload a status that was decided so much later and may list it.
func (r *rig) notice(severity v1alpha1.Severity, workload string, decided time.Duration, listed bool) {
	e := entry(severity, workload)
	e.Action, e.Workload.Name = v1alpha1.ActionNotice, workload
	sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: e.Workload.SizingName()}}
	sizing.Status.DecidedAt = new(metav1.NewTime(r.now.Add(decided)))
	if listed {
		sizing.Status.Alerts = []v1alpha1.OpenAlert{{Severity: severity, Container: e.Container, Reason: e.Reason}}
	}
	kit.Must(r.t, r.client.Create(r.t.Context(), sizing))
	r.write(e)
}

func TestAnOpenAlertOutlastsABurstAndAnOutageAndOtherLossesAreCounted(t *testing.T) {
	for _, burst := range []int{100, 1000} {
		r := newRig(t)
		h := r.webhook("ops")
		h.fail(status(http.StatusServiceUnavailable))
		r.after(0)
		r.notice(critical, "open", time.Second, true)
		r.notice(critical, "unpublished", -time.Second, false)
		r.notice(critical, "ended", time.Second, false)
		r.after(3 * time.Second)
		var rescues []v1alpha1.JournalEntry
		for i := range burst {
			rescues = append(rescues, entry(critical, strconv.Itoa(i)))
		}
		r.write(rescues...)
		r.after(25 * time.Second)
		h.fail(nil)
		for range 4 {
			r.after(time.Minute)
		}
		got := slices.Concat(h.got(t)...)
		if !slices.Equal(got[:2], []string{"open", "unpublished"}) || slices.Contains(got, "ended") {
			t.Errorf("after %d rescues the receiver got %v", burst, got)
		}
		if status := StatusOf(r.settings(), "ops"); int(status.Lost) != burst+3-len(got) || status.LostAt == nil {
			t.Errorf("%d of %d alerts arrived, and the status is %+v", len(got), burst+3, status)
		}
	}
}

func TestAnOpenWarningDoesNotExpire(t *testing.T) {
	r := newRig(t)
	h := r.webhook("ops")
	h.fail(status(http.StatusServiceUnavailable))
	r.notice(warning, "open", time.Second, true)
	r.notice(warning, "ended", time.Second, false)
	r.after(0)
	r.after(48 * time.Hour)
	h.fail(nil)
	r.after(time.Hour)
	r.restart()
	r.write(entry(info, "not for this receiver"))
	r.after(time.Hour)
	r.after(time.Hour)
	expect(t, h, []string{"open"})
	if lost := StatusOf(r.settings(), "ops").Lost; lost != 1 {
		t.Errorf("%d alerts count as lost, want 1", lost)
	}
}
