package backtestcmd

import (
	"slices"
	"testing"
)

func TestAChartsErrorStaysOutOfAPullRequest(t *testing.T) {
	got := withoutHelmsWords([]string{`release.yaml:1: helm template failed: bad password "hunter2".`, "Running, but not in the files: api."})
	if want := []string{"release.yaml:1: helm template failed. Run the command without -o markdown to see why.", "Running, but not in the files: api."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
