package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/test/kit"
)

func TestEachAuditedWriteCountsOnceEvenIfReadHalfWritten(t *testing.T) {
	a := &audit{dir: t.TempDir()}
	const log = `{"objectRef": {"resource": "leases"}}
{"objectRef": {"resource": "pods", "subresource": "resize"}}
`
	for _, step := range []struct {
		written int
		want    map[string]int
	}{{len(log) - 10, map[string]int{"leases": 1}}, {len(log), map[string]int{resizeResource: 1}}, {len(log), map[string]int{}}} {
		kit.Must(t, os.WriteFile(a.log(), []byte(log[:step.written]), 0o600))
		got, err := a.take()
		kit.Must(t, err)
		if diff := cmp.Diff(step.want, got); diff != "" {
			t.Errorf("after %d bytes:\n%s", step.written, diff)
		}
	}
}

func TestAWebhookThatSizesNothingIsNotTimed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"response": {"allowed": true}}`)) // a failure shows as another error
	}))
	defer server.Close()
	if _, err := ask(t.Context(), server.Client(), server.URL, nil); err == nil || !strings.Contains(err.Error(), "did not size") {
		t.Errorf("got %v", err)
	}
}

func TestStarvedPodsFillWholeNamespaces(t *testing.T) {
	for change, want := range map[int]int{1: 100, 100: 100, 101: 200, 250: 250} {
		if got := len(newFleet(50, 5, change).starved()) * 5; got != want {
			t.Errorf("asked for %d pods to change, got %d, want %d", change, got, want)
		}
	}
}
