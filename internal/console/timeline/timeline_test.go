package timeline

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/user/summary"
)

var start = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func hour(n float64) time.Time { return start.Add(time.Duration(n * float64(time.Hour))) }

// sixHours has two pods that use 100m and 1Mi each, and are resized after two hours.
func sixHours() *state.Workload {
	w := &state.Workload{}
	c := w.Ensure("app")
	for c.SeenAt = start; c.SeenAt.Before(hour(6)); c.SeenAt = c.SeenAt.Add(5 * time.Minute) {
		c.Usage.Add(history.Sample{Time: c.SeenAt, Mean: size.Usage{100, float64(size.Mi)}})
	}
	declared := size.Size{{Request: 1000}, {Request: size.Gi}}
	c.Chart(state.Point{At: start, Declared: declared, InForce: declared, Pods: 2})
	c.Chart(state.Point{At: hour(2), Declared: declared, InForce: size.Size{{Request: 200}, {Request: size.Gi}}, Pods: 2})
	return w
}

func TestSumsCountEveryPodAndLeaveOutTheHoursNotYetSavedByAll(t *testing.T) {
	data, err := state.Encode(sixHours())
	if err != nil {
		t.Fatal(err)
	}
	var one, both Sum
	one.Add(&v1alpha1.UsageHistory{Format: state.Format, Data: data}, hour(5))
	one.Add(&v1alpha1.UsageHistory{Format: state.Format, Data: []byte("damaged")}, hour(5))
	both.Merge(&one)
	both.Merge(&one)
	declared, used := summary.Amounts{CPU: 4000, Memory: 4 * size.Gi}, summary.Amounts{CPU: 400, Memory: 4 * size.Mi}
	want := []Total{{hour(1.5), declared, declared, used}, {hour(2.5), declared, summary.Amounts{CPU: 800, Memory: 4 * size.Gi}, used}}
	if diff := cmp.Diff(want, both.Since(hour(1))); diff != "" {
		t.Error(diff)
	}
}

func TestTheJournalFillsTheTimeSinceTheLastSave(t *testing.T) {
	raised := size.Pair{Request: 2 * size.Gi}
	kill := v1alpha1.JournalEntry{Time: metav1.NewTime(hour(7)), Container: "app", Reason: string(decide.OOMKilled)}
	rescue, other := kill, kill
	rescue.Resource, rescue.To = "memory", size.Memory.Values(raised)
	other.Container, other.Time = "proxy", metav1.NewTime(hour(7.5))
	status := &v1alpha1.ContainerStatus{Name: "app"}
	status.Memory.InForce = rescue.To

	got := Sources{Saved: sixHours(), SavedAt: hour(6), Journal: []v1alpha1.JournalEntry{other, rescue, kill}, DecidedAt: hour(8)}.Container(status)
	if diff := cmp.Diff([]Size{{start, size.Pair{Request: size.Gi}}, {hour(7), raised}}, got.Memory.Sizes); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]time.Time{hour(7)}, got.Kills); diff != "" {
		t.Error(diff)
	}
}

func TestCountsListOnlyChanges(t *testing.T) {
	got := Sources{Saved: sixHours(), SavedAt: hour(6), DecidedAt: hour(7)}.Counts(3)
	if diff := cmp.Diff([]Count{{start, 2}, {hour(7), 3}}, got); diff != "" {
		t.Error(diff)
	}
}
