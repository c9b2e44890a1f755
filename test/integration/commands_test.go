package integration

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/summary"
	"trimtab.dev/trimtab/test/kit"
)

// awaitOutput waits until a command prints each of some texts.
func awaitOutput(t *testing.T, ns, line string, texts ...string) {
	t.Helper()
	kit.Eventually(t, "trimtab "+line+" says "+strings.Join(texts, ", "), func() error {
		result := bed.Run(t, append(strings.Fields(line), "-n", ns)...)
		missing := slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(result.Stdout, text) })
		return kit.Expect(!missing, "it says:\n%s%s", result.Stdout, result.Stderr)
	})
}

// This test runs under the shipped policies.
func TestCommandsTakeANamespaceFromRecommendationsToSizingAndBack(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Create(t, kit.App(ns, "hungry").Requests("20m", "64Mi").Limits("", "64Mi").Uses("10m", "100Mi").Deployment())
	awaitOutput(t, ns, "status", "deployment/hungry", "Recommend", "Needs attention:  1 workload")
	awaitOutput(t, ns, "enable --dry-run "+ns, "64Mi -> 128Mi")
	bed.AwaitPods(t, ns, "hungry", 1, kit.HasLimits("", "64Mi"))

	bed.CLI(t, "enable", ns)
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.HasLimits("", "128Mi"))
	awaitOutput(t, ns, "log hungry", "critical", "64Mi (limit 64Mi) -> 128Mi (limit 128Mi)", "OOMKilled")
	awaitOutput(t, ns, "explain deploy/hungry", "auto (mode Auto", "Container app", "128Mi (limit 128Mi)")
	kit.Eventually(t, "the rescue counts against the savings", func() error {
		var view summary.Overview
		kit.Must(t, json.Unmarshal([]byte(bed.CLI(t, "status", "-n", ns, "-o", "json")), &view))
		return kit.Expect(view.Totals.Saved.Memory == -64<<20, "they are %d bytes", view.Totals.Saved.Memory)
	})

	bed.CLI(t, "pause", "-n", ns, "hungry", "--for", "1d")
	awaitOutput(t, ns, "explain hungry", "Paused:", "trimtab resume")
	bed.CLI(t, "resume", "-n", ns, "hungry")
	if result := bed.Run(t, "disable", ns); result.Code != 0 || !strings.Contains(result.Stderr, "New pods get the declared 64Mi and may be killed") {
		t.Errorf("disable must warn of the rescued workload: %+v", result)
	}
	awaitOutput(t, ns, "explain hungry", "observe (mode Recommend")
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.HasLimits("", "128Mi"))
}

func TestCommandsSetValuesThatAnExportCarriesToACopy(t *testing.T) {
	t.Parallel()
	ns, copied := bed.Namespace(t), bed.Namespace(t)
	for _, namespace := range []string{ns, copied} {
		bed.Create(t, kit.App(namespace, "api").Requests("100m", "128Mi").Limits("1", "256Mi").Deployment())
		bed.AwaitPods(t, namespace, "api", 1, kit.Ready)
	}
	bed.CLI(t, "set", "-n", ns, "deploy/api", "--memory", "300Mi", "--cpu-request", "200m", "--cpu-limit", "2")
	owned := []func(*corev1.Pod) error{kit.HasRequests("200m", "300Mi"), kit.HasLimits("2", "300Mi"), kit.NeverRestarted}
	inPlace := bed.AwaitPods(t, ns, "api", 1, owned...)[0]

	bed.Apply(t, copied, bed.CLI(t, "export", "-n", ns))
	bed.AwaitPods(t, copied, "api", 1, owned...)

	bed.CLI(t, "set", "-n", ns, "deploy/api", "--cpu", "500m", "--restart", "--timeout", kit.Patience.String())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasRequests("500m", "300Mi"), func(pod *corev1.Pod) error {
		return kit.Expect(pod.UID != inPlace.UID && pod.Status.QOSClass == corev1.PodQOSGuaranteed, "it is the old pod, or %s", pod.Status.QOSClass)
	})

	bed.CLI(t, "set", "-n", copied, "deploy/api", "--tuning", "auto")
	bed.AwaitSizing(t, copied, "deployment-api", func(sizing *v1alpha1.Sizing) error {
		containers := sizing.Status.Containers
		return kit.Expect(len(containers) == 1 && containers[0].Memory.Control == v1alpha1.ControlAutomatic, "the status is %+v", containers)
	})
	if exported := bed.CLI(t, "export", "-n", copied); exported != "" {
		t.Errorf("automatic sizes were exported:\n%s", exported)
	}
}
