package backtestcmd_test

import (
	"fmt"
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/cli/backtestcmd"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

// busyMornings is three days of a workload that needs more than its two pods for six hours of each.
func busyMornings() kittest.Command {
	var rows strings.Builder
	rows.WriteString("timestamp,workload,container,cpu_cores,memory_bytes,cpu_request_cores,memory_request_bytes\n")
	for i := range 3 * 288 {
		fmt.Fprintf(&rows, "%d,<api>,app,%s,100Mi,500m,256Mi\n", 1772409600+300*i, []string{"100m", "600m", "100m", "100m"}[i%288/72])
	}
	return kittest.Command{New: backtestcmd.NewReplay, Stdin: rows.String()}
}

func TestReplayUnderAnAutoscaler(t *testing.T) {
	kittest.Golden(t, "replicas", busyMornings().Transcript(t,
		"replay - --strategy headroom --max-replicas 8 -o wide",
		"replay - --strategy headroom --min-replicas 1 --max-replicas 3 --cpu-target 50 -o csv",
		"replay - --cpu-target 60",
		"replay - --max-replicas 1",
		"replay - --max-replicas 5 --cpu-target 0",
		"replay - --max-replicas 5000",
		"replay - --max-replicas 5 --decisions out.csv",
	))
}

func TestThePageOfAReplayUnderAnAutoscalerKeepsNamesAsText(t *testing.T) {
	page := busyMornings().Run(t, "replay", "-", "--max-replicas", "8", "-o", "html").Stdout
	if strings.Contains(page, "<api>") || !strings.Contains(page, "&lt;api&gt;: replicas") || strings.Count(page, `role="img"`) != 2 {
		t.Errorf("want two charts, with the name escaped:\n%s", page)
	}
}
