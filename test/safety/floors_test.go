package safety

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func TestAFloorFromTheCommandLineRaisesPodsAndAddsNoLimit(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, kit.App(ns, "api").Replicas(2).Requests("100m", "64Mi").Uses("5m", "10Mi").Deployment())
	bed.AwaitSizing(t, ns, "deployment-api")
	bed.CLI(t, "set", "deploy/api", "-n", ns, "--cpu-min", "250m", "--memory-min", "4Gi")
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("250m", "4Gi"), hasNoLimits)
	kit.Must(t, says(bed.CLI(t, "set", "deploy/api", "-n", ns, "--cpu-max", "2"), "a CPU request from 250m to 2"))
	kit.Must(t, says(bed.CLI(t, "explain", "deploy/api", "-n", ns), "app keeps a memory request of at least 4Gi"))
}

func TestPodsAreReadyForAnExpectedEvent(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	for _, name := range []string{"api", "worker"} {
		bed.Create(t, kit.App(ns, name).Requests("100m", "64Mi").Uses("5m", "10Mi").Deployment())
		bed.AwaitSizing(t, ns, "deployment-"+name)
	}
	bed.CLI(t, "expect", "-n", ns, "--for", "1d", "--at-least", "2x", "--name", "sale")
	bed.CLI(t, "expect", "deploy/worker", "-n", ns, "--cron", "* * * * *", "--time-zone", "Europe/Berlin", "--for", "90m", "--cpu", "2")
	bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("200m", "128Mi"), hasNoLimits)
	bed.AwaitPods(t, ns, "worker", 1, kit.HasRequests("2", "128Mi"))
	kit.Must(t, says(bed.CLI(t, "expect", "deploy/api", "-n", ns), "sale", "UnderWay", "2 times the declared size"))

	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	bed.CLI(t, "expect", "deploy/api", "-n", ns, "--from", soon, "--for", "1h", "--memory", "2Ti", "--name", "huge")
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "ExpectationNotMet", "huge", "node"))
	bed.CLI(t, "expect", "-n", ns, "--cancel", "huge")
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NoAlerts"))
}

func TestAWrongExpectationIsRefusedInWords(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	for spec, cause := range map[string]string{
		`cron: "45 25 * * *", duration: 1h, atLeast: declared`:                        "above maximum (23)",
		`cron: "45 1 * * *", timeZone: Europe/Berln, duration: 1h, atLeast: declared`: "write a time zone like",
		`cron: "45 1 * * *", duration: 1h`:                                            "give a floor",
		`cron: "45 1 * * *", duration: 1h, cpu: 2`:                                    "need a workload",
		`duration: 1h, atLeast: declared`:                                             "give from for a single event",
	} {
		objects, err := kit.Decode(fmt.Appendf(nil, `{apiVersion: trimtab.dev/v1alpha1, kind: Expectation, metadata: {name: a, namespace: %s}, spec: {%s}}`, ns, spec))
		kit.Must(t, err)
		kit.Must(t, says(fmt.Sprint(bed.Client.Create(t.Context(), objects[0])), cause))
	}
}

func hasNoLimits(pod *corev1.Pod) error {
	return kit.Expect(len(pod.Spec.Containers[0].Resources.Limits) == 0, "it has the limits %v", pod.Spec.Containers[0].Resources.Limits)
}
