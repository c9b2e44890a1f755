package autoscalecmd_test

import (
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/cli/autoscalecmd"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

var replicas = kittest.Command{New: autoscalecmd.NewCalcReplicas}

func TestTheLastWordIsTheCount(t *testing.T) {
	for flags, want := range map[string]string{
		"--current 4 --utilization 90 --target 60":             "6",
		"--current 4 --utilization 64 --target 60":             "4",
		"--current 4 --utilization 66% --target 60%":           "4",
		"--current 4 --utilization 67 --target 60":             "5",
		"--current 4 --utilization 0 --target 60":              "1",
		"--current 2 --utilization 300 --target 50":            "12",
		"--current 2 --utilization 300 --target 50 --max 5":    "5",
		"--current 3 --unready 1 --utilization 60 --target 30": "4",
		"--current 0 --utilization 90 --target 60":             "0",
	} {
		result := replicas.Run(t, strings.Fields("replicas "+flags)...)
		if !strings.HasSuffix(result.Stdout, " "+want+"\n") {
			t.Errorf("want %s last:\n%s", want, result)
		}
	}
}

func TestCalcReplicas(t *testing.T) {
	kittest.Golden(t, "replicas", replicas.Transcript(t,
		"replicas --current 4 --utilization 90 --target 60",
		"replicas --current 4 --utilization 64 --target 60",
		"replicas --current 4 --utilization 64 --target 60 --tolerance 0.05",
		"replicas --current 6 --missing 2 --utilization 10 --target 60 --min 2",
		"replicas --current 2 --utilization 300 --target 50 -o json",
		"replicas --current 4",
		"replicas --current 4 --utilization NaN --target 60",
		"replicas --current 4 --utilization 90 --target 0",
		"replicas --current 4 --utilization 90 --target 60 --unready 5",
		"replicas --current 4 --utilization 90 --target 60 --min 6 --max 5",
	))
}

func TestMistakesAreRefusedBeforeAnyClusterIsAsked(t *testing.T) {
	kittest.Golden(t, "mistakes", kittest.Command{New: autoscalecmd.NewAutoscale}.Transcript(t,
		"autoscale deploy/api --max 5 --cpu 500m",
		"autoscale deploy/api --max many",
		"autoscale deploy/api --remove --max 5",
	)+"\n"+kittest.Command{New: autoscalecmd.NewScale}.Transcript(t, "scale deploy/api 2.5"))
}
