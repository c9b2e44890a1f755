package safety

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// Promise 3: the pods are the truth.

func TestLeavingAutoGivesPodsBackWhatWasTaken(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*testing.T, *v1alpha1.SizingPolicy){
		"Disable":  func(t *testing.T, p *v1alpha1.SizingPolicy) { bed.CLI(t, "disable", p.Name) },
		"NoPolicy": func(t *testing.T, p *v1alpha1.SizingPolicy) { kit.Must(t, bed.Client.Delete(t.Context(), p)) },
		"OnCreate": func(t *testing.T, p *v1alpha1.SizingPolicy) {
			bed.Update(t, p, func() { p.Spec.Mode = v1alpha1.ModeOnCreate })
		},
	} {
		t.Run(name, func(t *testing.T) {
			ns, policy := start(t, func(spec *v1alpha1.SizingPolicySpec) {
				spec.Namespaces.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelMode: "auto"}}
			})
			if name == "NoPolicy" {
				bed.Update(t, policy, func() { policy.Spec.Namespaces.Selector = nil }) // The label would bring in a shipped policy.
			} else {
				bed.CLI(t, "enable", ns)
			}
			bed.Create(t, kit.App(ns, "api").Replicas(2).Requests("4", "64Mi").Uses("1", "200Mi").Deployment())
			raised := requestIn(memory, "200Mi", "400Mi")
			before := bed.AwaitPods(t, ns, "api", 2, requestIn(cpu, "1", "1500m"), raised)

			leave(t, policy)
			back := []podCheck{hasCPU("4"), raised, among(before), kit.NeverRestarted}
			bed.AwaitPods(t, ns, "api", 2, back...)
			stays(t, severalChecks, ns, "api", 2, back...)
			kit.Eventually(t, "the journal has the switch", func() error {
				journal := bed.Journal(t, ns)
				return kit.Expect(slices.ContainsFunc(journal, func(e v1alpha1.JournalEntry) bool { return strings.Contains(e.Message, "get back") }), "it has %+v", journal)
			})
			if name != "NoPolicy" {
				bed.AwaitSizing(t, ns, "deployment-api", showsCPU("4"))
			}
		})
	}
}

func TestALimitThatIsHandedBackReturnsInRecommend(t *testing.T) {
	ns, _ := start(t, recommends)
	bed.Create(t, kit.App(ns, "api").Requests("100m", "1Gi").Limits("", "2Gi").Uses("50m", "100Mi").Deployment())
	setSpec(t, ns, "deployment-api", `{"containers": [{"name": "app", "memory": {"request": "400Mi", "limit": "400Mi"}}]}`)
	before := bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "400Mi"))

	setSpec(t, ns, "deployment-api", `{"containers": null}`)
	bed.AwaitPods(t, ns, "api", 1, among(before), kit.HasRequests("", "1Gi"), kit.HasLimits("", "2Gi"))
	bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("50m", "600Mi"))
	stays(t, severalChecks, ns, "api", 1, kit.Ready, kit.NeverRestarted)
}

func TestOnCreateShowsNoSavingUntilAPodIsReplaced(t *testing.T) {
	ns, policy := start(t, recommends)
	app := idle(ns, "api").Replicas(2)
	bed.Create(t, app.Deployment())
	before := bed.AwaitPods(t, ns, "api", 2, kit.Ready)

	bed.Update(t, policy, func() { policy.Spec.Mode = v1alpha1.ModeOnCreate })
	awaitNewPodCPU(t, app, &before[0], "10m")
	bed.AwaitSizing(t, ns, "deployment-api", showsCPU("1"), condition(v1alpha1.ConditionApplied, "AwaitsReplacement"))
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "api"), 2, among(before), neverResized))

	drain(t, ns, "api", shrunk)
	bed.AwaitSizing(t, ns, "deployment-api", showsCPU("10m"), condition(v1alpha1.ConditionApplied, "PodsAtSize"))
}

func TestRestoreGivesBackWhatSomeoneElseLeftAlone(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, idle(ns, "db").StatefulSet())
	pod := bed.AwaitPods(t, ns, "db", 1, shrunk)[0]
	pause(t, ns, "statefulset-db")
	kit.Must(t, resize(t.Context(), &pod, corev1.ResourceRequirements{Requests: kit.Resources("2", "32Mi")}, "kubectl"))

	bed.CLI(t, "restore", "-n", ns, "sts/db")
	bed.AwaitPods(t, ns, "db", 1, kit.HasRequests("2", "1Gi"), kit.NeverRestarted)
}

func TestRestoreReportsAPodThatSomeoneElseKeepsSmall(t *testing.T) {
	ns, _ := start(t)
	bed.Create(t, idle(ns, "db").StatefulSet())
	pod := bed.AwaitPods(t, ns, "db", 1, shrunk)[0]
	pause(t, ns, "statefulset-db")
	kit.Must(t, resize(t.Context(), &pod, corev1.ResourceRequirements{Requests: kit.Resources("200m", "64Mi")}, "kubectl"))
	bed.AwaitSizing(t, ns, "statefulset-db", showsCPU("200m"))

	result := bed.Run(t, "restore", "-n", ns, "sts/db")
	kit.Must(t, kit.Expect(result.Code == 1, "the exit code is %d", result.Code))
	kit.Must(t, says(result.Stdout+result.Stderr, "leaves that alone"))
}

func TestScanReadsAClusterThatKnowsVPA(t *testing.T) {
	ns, _ := start(t, recommends)
	bed.Create(t, idle(ns, "api").Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	kit.Eventually(t, "scan lists the workload", func() error { return says(bed.Run(t, "scan", "-n", ns).Stdout, "api") })
}
