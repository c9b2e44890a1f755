package integration

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// starved dies before any metric of it exists.
func starved(namespace string) *kit.Workload {
	return kit.App(namespace, "api").Requests("50m", "64Mi").Limits("", "64Mi").Uses("5m", "400Mi")
}

func disruption(setting v1alpha1.Disruption) func(*v1alpha1.SizingPolicySpec) {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Disruption = setting }
}

func TestAnOOMLoopIsHealedWithoutMetrics(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Nodes.SetMetricsDown(ns, true)
	bed.Policy(t, ns)
	bed.Create(t, starved(ns).Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "512Mi"))
	kit.Eventually(t, "each doubling has one critical entry", func() error {
		var limits []string
		for _, entry := range bed.Entries(t, ns, "OOMKilled") {
			limits = append(limits, string(entry.Severity)+" "+entry.To.Limit.String())
		}
		got := strings.Join(limits, ", ")
		return kit.Expect(got == "critical 512Mi, critical 256Mi, critical 128Mi", "the entries are %s", got)
	})
}

func TestADisruptionBudgetThatBlocksARescueIsNamed(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "keep-one"},
		Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{}},
	}, starved(ns).Deployment())
	first := bed.AwaitPods(t, ns, "api", 1)[0]
	if entry := bed.AwaitEntry(t, ns, "ReplacementBlocked"); entry.Severity != v1alpha1.SeverityCritical || !strings.Contains(entry.Message, "keep-one") {
		t.Errorf("the alert is %s: %s", entry.Severity, entry.Message)
	}
	if pod := bed.AwaitPods(t, ns, "api", 1)[0]; pod.UID != first.UID {
		t.Error("the pod was replaced past its budget")
	}
}

func TestAPodWhoseSuccessorWouldBeRefusedIsNotEvicted(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, starved(ns).Uses("5m", "10Mi").Deployment())
	first := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns}}
	bed.Update(t, namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns}, simnode.Use("5m", "400Mi"))
	// Either the dry run of the new size or that of the successor may meet the refusal first, and each words it its own way.
	if entry := bed.AwaitEntry(t, ns, "ReplacementBlocked"); !strings.Contains(entry.Message, ": violates PodSecurity") {
		t.Errorf("the alert is %s", entry.Message)
	}
	if pod := bed.AwaitPods(t, ns, "api", 1)[0]; pod.UID != first.UID {
		t.Error("the pod was evicted")
	}
}

func TestDisruptionNeverEvictsNothing(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, disruption(v1alpha1.DisruptionNever))
	bed.Create(t, starved(ns).Deployment())
	first := bed.AwaitPods(t, ns, "api", 1)[0]
	if entry := bed.AwaitEntry(t, ns, "ReplacementBlocked"); !strings.Contains(entry.Message, "disruption: Never") {
		t.Errorf("the alert is %s", entry.Message)
	}
	kit.Consistently(t, severalChecks, "the pod stays, and its limit is doubled once only", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "api"), 1, func(pod *corev1.Pod) error {
			limit := pod.Spec.Containers[0].Resources.Limits.Memory()
			return kit.Expect(pod.UID == first.UID && limit.Value() <= 129<<20, "it has %s", limit)
		})
	})
}

func TestAStuckPodIsReplacedAndOneThatPullsIsNot(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.Timing.StuckAfter = v1alpha1.NewDuration(5 * time.Second) })
	bed.Create(t, kit.App(ns, "pulling").Requests("50m", "64Mi").Faults(simnode.Pulling).Deployment())
	pulling := bed.AwaitPods(t, ns, "pulling", 1)[0]
	bed.Create(t, kit.App(ns, "stuck").Requests("50m", "64Mi").Faults(simnode.Stuck).Deployment())

	bed.AwaitEntry(t, ns, "StuckPodKept")
	if replaced := bed.Entries(t, ns, "StuckPodReplaced"); len(replaced) != 3 {
		t.Errorf("%d pods were replaced, want 3: %v", len(replaced), replaced)
	}
	if pod := bed.AwaitPods(t, ns, "pulling", 1)[0]; pod.UID != pulling.UID {
		t.Error("a pod was replaced while its image was being pulled")
	}
}

func TestDisruptionAllowedReplacesPodsThatCannotBeResized(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, disruption(v1alpha1.DisruptionAllowed))
	lone := kit.App(ns, "lone").Requests("20m", "64Mi").Uses("250m", "10Mi").Faults(simnode.NoResize).Deployment()
	bed.Create(t, oversized(ns).Faults(simnode.NoResize).Deployment(), lone)
	requests := func(holds func(millicores int64) bool) func(*corev1.Pod) error {
		return func(pod *corev1.Pod) error {
			cpu := pod.Spec.Containers[0].Resources.Requests.Cpu()
			return kit.Expect(holds(cpu.MilliValue()) && pod.Generation == 1, "it requests %s at generation %d", cpu, pod.Generation)
		}
	}
	bed.AwaitPods(t, ns, "api", 2, kit.Ready, requests(func(millicores int64) bool { return millicores < 400 }))
	bed.AwaitPods(t, ns, "lone", 1, kit.Ready, requests(func(millicores int64) bool { return millicores >= 250 }))
	bed.Update(t, lone, func() {})
	if lone.Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] == "" {
		t.Error("the lone replica was evicted, where a rolling restart starts its successor first")
	}
}

func TestOnAFullNodeAPodGetsThePartThatFitsAndANewPodRunsAsDeclared(t *testing.T) {
	t.Parallel()
	ns, node := bed.Namespace(t), privateNode(t, "2", "4Gi")
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Resources, spec.Timing.StuckAfter = []v1alpha1.ResourceName{"cpu"}, v1alpha1.NewDuration(5*time.Second)
		spec.ExcludeContainers = []string{"ballast"}
	})
	bed.Create(t, kit.App(ns, "neighbour").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests("1700m", "64Mi").OnNode(node).Deployment())
	bed.AwaitPods(t, ns, "neighbour", 1, kit.Ready)
	bed.Create(t, kit.App(ns, "api").Requests("100m", "64Mi").Uses("800m", "10Mi").OnNode(node).Deployment())

	first := bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("300m", ""))[0]
	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionApplied, "NodeFull"))

	kit.Must(t, bed.Client.Delete(t.Context(), &first))
	bed.AwaitEntry(t, ns, "NoNodeRoom")
	// It is placed as declared, and then grows into the room that there is.
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasRequests("300m", ""), kit.OtherThan(first))
}

func TestARefusedResizeIsReportedAndNotRepeated(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Apply(t, ns, strings.ReplaceAll(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: NAME}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/resize]}]
  validations: [{expression: "false", message: resizes need a ticket}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: NAME}
spec: {policyName: NAME, validationActions: [Deny]}`, "NAME", ns))
	bed.Policy(t, ns)
	bed.Create(t, oversized(ns).Deployment())
	if entry := bed.AwaitEntry(t, ns, "ResizeRefused"); !strings.Contains(entry.Message, "resizes need a ticket") {
		t.Errorf("the entry is %s", entry.Message)
	}
	for _, pod := range bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("400m", "512Mi")) {
		if _, annotated := pod.Annotations[v1alpha1.AnnotationResizedAt]; annotated {
			t.Errorf("%s is marked as resized", pod.Name)
		}
	}
}
