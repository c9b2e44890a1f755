package backtestcmd_test

import (
	"testing"

	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func TestReplayOnNodes(t *testing.T) {
	kittest.Golden(t, "nodes", busyMornings().Transcript(t,
		"replay - --pace calm --node 1,4Gi",
		"replay - --pace calm --node 500m,1Gi --for 2d --seeds 2 -o csv",
		"replay - --node 16",
		"replay - --node 16,64",
		"replay - --node 0,1Gi",
		"replay - --node 16,64Gi --for 30d",
		"replay - --node 16,64Gi --for 1h",
		"replay - --node 16,64Gi --seeds 0",
		"replay - --node 16,64Gi --max-replicas 5",
		"replay - --for 2d",
	))
}
