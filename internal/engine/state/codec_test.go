package state_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

var addFixture = flag.Bool("add-fixture", false, "store an example of the current format in testdata, if there is none")

// example is what the fixtures hold. A field that is added later stays out of it, or the older fixtures could not match.
func example() *state.Workload {
	at := func(minutes int) time.Time { return noon.Add(time.Duration(minutes) * time.Minute) }
	mi := func(request, limit int64) size.Pair {
		return size.Pair{Request: request * size.Mi, Limit: limit * size.Mi}
	}
	app := &state.Container{
		Name: "app", SeenAt: at(1), Kills: []time.Time{at(2)},
		Timeline: state.NewTimeline(state.Point{At: at(3), Declared: size.Size{{Request: 500}, mi(64, 128)}, InForce: size.Size{{Request: 120}, mi(256, 512)}, Pods: 3}),
		Signs: state.Signs{
			Startup:       state.Startup{Peak: size.Usage{900.5, 3e8}, Previous: size.Usage{700, 2e8}, Since: at(4)},
			Saturation:    state.Saturation{Since: at(5), At: at(6), Usage: 199.5, Limit: 200},
			Growth:        state.Growth{Since: at(7), From: 1e8, High: 2e8, HighAt: at(8), Latest: 1.9e8, At: at(9), Limit: 512 * size.Mi},
			Kill:          state.Kill{At: at(10), Pod: "api-1", Memory: mi(128, 256), AtStartup: true, AfterGrowth: true},
			Eviction:      &state.Eviction{At: at(11), Pod: "api-2", Request: 64 * size.Mi, Usage: 1.5e8},
			SeenKills:     []state.Incident{{UID: "u1", At: at(12)}},
			SeenEvictions: []state.Incident{{UID: "u2", At: at(13)}},
		},
		Decisions: state.Decisions{
			Sized: true, Acting: true, ChangedAt: at(14), MetKill: at(10), RescuedLimit: 512 * size.Mi, StartupLimit: 256 * size.Mi,
			Leak: state.Leak{Raises: []time.Time{at(15)}, From: 300 * size.Mi, GrowingAt: at(16), BytesPerHour: 1e7},
			Resources: [...]state.Track{{InForce: size.Pair{Request: 120}}, {
				InForce: mi(256, 512), Declared: mi(64, 128), DeclaredAt: at(17), Owner: mi(32, 512), OwnerAt: at(18), Urgent: mi(200, 512),
				FirstLimit: 100 * size.Mi, LimitRaisedAt: at(19), Trial: state.Trial{At: at(20), Before: mi(300, 600), CanaryAt: at(21)},
				Undo: state.Undo{At: at(22), Floor: mi(250, 500)}, Memo: strategy.Memo{Pending: 150, Since: at(23).UnixMilli(), Request: 120, Churn: 1.5},
			}},
		},
	}
	for i := range 3 * 24 * 12 {
		usage := size.Usage{float64(50 + i%100), float64((200 + i%40) << 20)}
		app.Usage.Add(history.Sample{Time: at(5 * (i - 3*24*12)), Peak: usage, Mean: usage})
	}
	return &state.Workload{
		Containers:  []*state.Container{app, {Name: "proxy", SeenAt: at(1)}},
		Unannounced: []v1alpha1.JournalEntry{{ID: "1", Time: metav1.Time{Time: at(32)}, Severity: v1alpha1.SeverityCritical, Reason: "OOMKilled"}},
		Episodes:    []state.Episode{{Key: "LeakSuspected/app/memory", SeenAt: at(25)}},
		Pods: []state.Progress{{
			UID: "u1", Phase: state.Resizing, Sent: state.Sent{At: at(26), Generation: 4, Summary: "app: CPU from 1 to 120m"},
			Raise:    state.Raise{At: at(27), Witnesses: "app@1772452800", Proof: state.Proven},
			Resize:   state.Setback{At: at(24), Wait: 15 * time.Minute, Scope: state.HigherRequests, Code: "ResizeDeferred", Message: "No room."},
			Eviction: state.Setback{At: at(24), Wait: 30 * time.Second, Code: "ResizeDeferred", Message: "No room."},
		}, {UID: "u3", Phase: state.Evicted}},
		Replacements: state.Replacements{At: at(28), Newest: at(29), UnsizedAt: at(30), Restarted: "u4", Stuck: []time.Time{at(31)}},
	}
}

func encode(t testing.TB, w *state.Workload) []byte {
	t.Helper()
	data, err := state.Encode(w)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSavingAndLoadingLosesNothing(t *testing.T) {
	for _, want := range []*state.Workload{example(), {}} {
		got, err := state.Decode(state.Format, encode(t, want))
		if diff := cmp.Diff(want, got, cmpopts.EquateComparable(history.Usage{})); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

// The fixtures are what releases have stored in clusters. They are never rewritten.
func TestEveryStoredFormatStillOpens(t *testing.T) {
	for format := int32(1); format <= state.Format; format++ {
		path := fmt.Sprintf("testdata/format-%d.gz", format)
		data, err := os.ReadFile(path)
		if errors.Is(err, os.ErrNotExist) && *addFixture && format == state.Format {
			data = encode(t, example())
			err = os.WriteFile(path, data, 0o644)
		}
		if err != nil {
			t.Fatalf("%v; for a new format, run with -add-fixture", err)
		}
		got, err := state.Decode(format, data)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if diff := cmp.Diff(example(), got, cmpopts.IgnoreTypes(history.Usage{})); diff != "" {
			t.Errorf("%s:\n%s", path, diff)
		}
		usage := &got.Find("app").Usage
		if cpu, memory := usage.Peak(size.CPU, history.Span), usage.Peak(size.Memory, history.Span); cpu != 149 || memory != 239<<20 || usage.Covered() != 72*time.Hour-5*time.Minute {
			t.Errorf("%s has peaks of %v and %v over %s", path, cpu, memory, usage.Covered())
		}
	}
}

func zipped(text []byte) []byte {
	var data bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed) // The level is valid, and a buffer takes every write.
	_, _ = writer.Write(text)
	_ = writer.Close()
	return data.Bytes()
}

func unzipped(t testing.TB, data []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	good := encode(t, example())
	edited := func(old, replacement string) []byte {
		return zipped(bytes.Replace(unzipped(t, good), []byte(old), []byte(replacement), 1))
	}
	for cause, data := range map[string][]byte{
		"not gzip":                 []byte("{}"),
		"damaged: unexpected EOF":  good[:len(good)/2],
		"larger than 16 MiB":       zipped(make([]byte, 17<<20)),
		"more than 500000 objects": zipped([]byte(`{"progress":[{}` + strings.Repeat(",{}", 500_000) + "]}")),
		"more than 512 containers": zipped([]byte(`{"containers":[{}` + strings.Repeat(",{}", 512) + "]}")),
		"exceeded max depth":       zipped(bytes.Repeat([]byte("["), 100_000)),
		"null or listed twice":     edited(`"name":"proxy"`, `"name":"app"`),
		"a variant is null":        zipped([]byte(`{"variants":[null]}`)),
		"nameless, nested":         zipped([]byte(`{"variants":[{"variant":"a","variants":[{"variant":"b"}]}]}`)),
		"it has more than 512":     zipped([]byte(`{"variants":[{"containers":[{}` + strings.Repeat(",{}", 512) + "]}]}")),
		"-120 with a limit of 0":   edited(`"resources":[{"inForce":{"request":120}`, `"resources":[{"inForce":{"request":-120}`),
		`container "app": usage`:   edited(`"usage":{"app"`, `"usage":{"other"`),
	} {
		if _, err := state.Decode(state.Format, data); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := state.Decode(state.Format+1, good); !errors.Is(err, state.ErrNewerFormat) {
		t.Errorf("a newer format gave %v", err)
	}
	if _, err := state.Decode(state.Format, edited(`"containers":`, `"addedLater":{"a":1},"containers":`)); err != nil {
		t.Errorf("a field that a later release added gave %v", err)
	}
}

// The fuzzer edits the JSON, since hardly any edit of the gzip would pass its checksum.
func FuzzDecode(f *testing.F) {
	small := example()
	small.Containers[0].Usage = history.Usage{}
	f.Add(unzipped(f, encode(f, small)))
	f.Add([]byte(`{"containers":[null],"usage":null}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, text []byte) {
		w, err := state.Decode(1, zipped(text))
		if err != nil {
			return
		}
		w.FollowClock(noon)
		w.Forget(func(string) bool { return true }, noon)
		if _, err := state.Decode(state.Format, encode(t, w)); err != nil {
			t.Errorf("what was read cannot be read again: %v", err)
		}
	})
}

// Go rounds an object up to a class of size, and the class after 6912 bytes is 8192. The object's header takes 8.
func TestAContainerStaysInItsClassOfSize(t *testing.T) {
	if bytes := unsafe.Sizeof(state.Container{}); bytes > 6912-8 {
		t.Errorf("it has %d bytes; put what few containers need behind a pointer", bytes)
	}
}
