package tally

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// look advances a cursor over two pods that declare 1 core and 1Gi, and of which the first uses 300m and the second 100m.
func look(c *Cursor, after time.Duration, mode v1alpha1.Mode, millicores int64, pods ...*corev1.Pod) Step {
	now, rules := noon.Add(after), policy.NewRules("test", &v1alpha1.SizingPolicySpec{})
	declared, actual := size.Size{{Request: 1000}, {Request: size.Gi}}, size.Size{{Request: millicores}, {Request: size.Gi}}
	s := &decide.Snapshot{Rules: rules, Mode: mode, Replicas: 2, Containers: []decide.Container{decide.NewContainer("app", declared, rules)}}
	for name, used := range map[string]float64{"a": 300, "b": 100} {
		s.Pods = append(s.Pods, decide.Pod{Name: name, UID: name, Ready: true, SampledAt: now, Containers: []decide.PodContainer{{
			Present: true, Running: true, Sampled: true, Usage: size.Usage{used, 1 << 20}, Spec: actual, Actual: actual, Sized: actual != declared, Declared: declared,
		}}})
	}
	return c.Advance(engine.Step(s, &state.Workload{}, now), pods, noon)
}

func TestTimeCountsAtTheSizeThatThePodsHadInIt(t *testing.T) {
	var c Cursor
	var book Book
	add := func(after time.Duration, mode v1alpha1.Mode, millicores int64) {
		book.Add(new(look(&c, after, mode, millicores)), 0, noon.Add(after))
	}
	add(0, v1alpha1.ModeRecommend, 1000)
	add(time.Minute, v1alpha1.ModeAuto, 200)
	add(3*time.Minute, v1alpha1.ModeRecommend, 1000)
	add(time.Hour, v1alpha1.ModeRecommend, 1000) // Of a gap, five intervals count.
	add(0, v1alpha1.ModeRecommend, 1000)         // A clock that is set back takes nothing off.
	gi := float64(size.Gi)
	want := Book{SizedSince: noon.Add(time.Minute), Entries: []Entry{
		{DayOf(noon), false, Totals{PodSeconds: 120, MeasuredSeconds: 120, Declared: size.Usage{120e3, 120 * gi}, Reserved: size.Usage{120e3, 120 * gi}}},
		{DayOf(noon), true, Totals{
			PodSeconds: 840, SizedSeconds: 240, MeasuredSeconds: 840, AboveSeconds: size.Usage{120, 0},
			Declared: size.Usage{840e3, 840 * gi}, Reserved: size.Usage{648e3, 840 * gi},
		}},
	}}
	if diff := cmp.Diff(want, book); diff != "" {
		t.Error(diff)
	}
}

func TestEachIncidentCountsOnceAndOnlyIfItIsNew(t *testing.T) {
	ended := func(reason string, after time.Duration) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: reason, FinishedAt: metav1.NewTime(noon.Add(after))}}
	}
	old := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "old", CreationTimestamp: metav1.NewTime(noon.Add(-time.Hour))}}
	old.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", RestartCount: 7, LastTerminationState: ended("OOMKilled", -time.Minute)}}
	young := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "young", CreationTimestamp: metav1.NewTime(noon)}}
	young.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: ended("OOMKilled", 0)}}
	app := &old.Status.ContainerStatuses[0]
	disrupt := func(pod *corev1.Pod, reason string) {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason}}
	}
	var c Cursor
	for _, step := range []struct {
		what   string
		change func()
		want   [4]float64
	}{
		{"only the young pod's past is ours", func() {}, [4]float64{1, 0, 0, 0}},
		{"a kill", func() { app.State = ended("OOMKilled", time.Second) }, [4]float64{1, 0, 0, 0}},
		{"its restart", func() { app.RestartCount, app.LastTerminationState, app.State = 8, app.State, corev1.ContainerState{} }, [4]float64{0, 1, 0, 0}},
		{"two crashes", func() { app.RestartCount, app.LastTerminationState = 10, ended("Error", time.Minute) }, [4]float64{0, 2, 0, 0}},
		{"a node that vanished", func() { disrupt(old, "DeletionByPodGC") }, [4]float64{}},
		{"a drain", func() { disrupt(old, "EvictionByEvictionAPI") }, [4]float64{0, 0, 0, 1}},
		{"a full node", func() { young.Status.Reason = "Evicted" }, [4]float64{0, 0, 1, 0}},
	} {
		step.change()
		for _, want := range [][4]float64{step.want, {}} {
			if got := look(&c, 0, v1alpha1.ModeRecommend, 1000, old, young); [4]float64{got.Kills, got.Restarts, got.Evictions, got.Drains} != want {
				t.Errorf("%s: got %+v, want %v", step.what, got.Totals, want)
			}
		}
	}
	if look(&c, 0, v1alpha1.ModeRecommend, 1000); c.marks != nil {
		t.Errorf("marks outlive their pods: %v", c.marks)
	}
}

func TestThereIsNoBeforeOnceSizingHasBegun(t *testing.T) {
	var upgraded, restarted Book
	watched := &Step{Totals: Totals{PodSeconds: 60}}
	upgraded.Add(watched, time.Minute, noon)
	upgraded.Add(new(look(&Cursor{}, 0, v1alpha1.ModeAuto, 200, &corev1.Pod{})), 0, noon)
	restarted.Add(watched, time.Minute, noon)
	for name, book := range map[string]*Book{"sized by an earlier release": &upgraded, "disabled again": (&Book{SizedSince: noon}).Merge(&restarted)} {
		if len(book.Entries) != 1 || !book.Entries[0].Since || book.Entries[0].PodSeconds != 60 {
			t.Errorf("%s: %+v", name, book)
		}
	}
}

// fullBook is two years of a namespace with 1,000 pods.
func fullBook() *Book {
	const podSeconds = 1000 * secondsPerDay
	book := &Book{}
	for day := range 730 {
		var one Book
		one.Add(&Step{Sized: true, SizedEarlier: true, Totals: Totals{
			PodSeconds: podSeconds, SizedSeconds: podSeconds, MeasuredSeconds: podSeconds, AboveSeconds: size.Usage{podSeconds / 20, podSeconds / 100},
			Declared: size.Usage{1000 * podSeconds, podSeconds << 31}, Reserved: size.Usage{300 * podSeconds, podSeconds << 29}, Kills: 3, Restarts: 200, Drains: 40,
		}}, 24*time.Hour, noon.AddDate(0, 0, day))
		book.Merge(&one)
	}
	return book
}

func TestThirteenMonthsAreKeptInLittleRoom(t *testing.T) {
	book, stored := fullBook(), &v1alpha1.Tally{}
	book.Merge(&Book{Entries: []Entry{{Day: DayOf(noon.AddDate(50, 0, 0))}}}).Store(stored)
	opened, err := Open(stored)
	if diff := cmp.Diff(book, opened); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if oldest := opened.Entries[0].Day.Start(); oldest.After(noon.AddDate(2, -13, 0)) || len(stored.Data) > 28<<10 {
		t.Errorf("%d bytes reach back to %s", len(stored.Data), oldest)
	}
	t.Logf("%d bytes", len(stored.Data))
	stored.Data[100] ^= 1
	if opened, err := Open(stored); !errors.Is(err, ErrDamaged) || opened.SizedSince.IsZero() {
		t.Errorf("a changed bit gave %v", err)
	}
	stored.Format++
	if _, err := Open(stored); !errors.Is(err, ErrTooNew) {
		t.Errorf("a newer format gave %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte{1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9})
	f.Fuzz(func(t *testing.T, data []byte) {
		stored := &v1alpha1.Tally{Format: Format, Data: binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))}
		if book, err := Open(stored); err == nil {
			book.Store(stored)
			if again, err := Open(stored); err != nil || len(again.Entries) != len(book.Entries) {
				t.Errorf("%x does not open again: %v", data, err)
			}
		}
	})
}
