package integration

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

const noQuotaRoom = "The quota team has no room in requests.memory"

// capMemoryRequests sets the namespace's quota "team", and waits until the API server enforces it.
// Call it before pods are created: one that arrives during a quota's first count stays uncounted for minutes.
func capMemoryRequests(t *testing.T, namespace, amount string) {
	t.Helper()
	bed.Apply(t, namespace, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.memory: `+amount+`}}}`)
	kit.Eventually(t, "the quota is enforced", func() error {
		var object corev1.ResourceQuota
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "team"}, &object))
		return kit.Expect(resource.MustParse(amount).Equal(object.Status.Hard[corev1.ResourceRequestsMemory]), "its status is %v", object.Status)
	})
}

// onEventsOnly makes a policy that looks at a workload only when something happens, and never in time to shrink it.
func onEventsOnly(spec *v1alpha1.SizingPolicySpec) {
	spec.Resources = []v1alpha1.ResourceName{"memory"}
	spec.Timing.Interval, spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(time.Hour), v1alpha1.NewDuration(time.Hour)
}

// deployForRescue runs apps of one replica. The rescue of one needs 600Mi: 200Mi more, and 400Mi for the surge.
func deployForRescue(t *testing.T, namespace string, apps ...string) {
	t.Helper()
	for _, app := range apps {
		bed.Create(t, kit.App(namespace, app).Requests("", "200Mi").Limits("", "256Mi").Uses("10m", "100Mi").Deployment())
	}
	for _, app := range apps {
		bed.AwaitPods(t, namespace, app, 1, kit.Ready)
		bed.AwaitSizing(t, namespace, "deployment-"+app, func(s *v1alpha1.Sizing) error { return kit.Expect(len(s.Status.Containers) > 0, "it has no size") })
	}
}

func awaitQuotaAlert(t *testing.T, namespace string) (workload string) {
	t.Helper()
	kit.Eventually(t, "a critical alert names the quota and the dimension", func() error {
		entries := bed.Journal(t, namespace)
		i := slices.IndexFunc(entries, func(e v1alpha1.JournalEntry) bool {
			return e.Severity == v1alpha1.SeverityCritical && strings.Contains(e.Message, noQuotaRoom)
		})
		if i >= 0 {
			workload = entries[i].Workload.Name
		}
		return kit.Expect(i >= 0, "the journal has %d other entries", len(entries))
	})
	return workload
}

func expectNoQuotaRefusal(t *testing.T, namespace string) {
	t.Helper()
	for _, e := range bed.Journal(t, namespace) {
		if strings.Contains(e.Message, "exceeded quota") {
			t.Errorf("the API server refused a change: %s", e.Message)
		}
	}
}

func TestQuotaHoldsARescueUntilItIsRaised(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, onEventsOnly)
	capMemoryRequests(t, ns, "799Mi")
	deployForRescue(t, ns, "api")
	before := bed.Pods(t, ns, "api")[0]

	kit.Must(t, bed.Nodes.OOMKill(simnode.Target{Namespace: ns, Workload: "api"}))
	awaitQuotaAlert(t, ns)
	if pod := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]; pod.UID != before.UID || pod.Generation != before.Generation {
		t.Fatalf("the pod was changed: %v", pod.Spec.Containers[0].Resources)
	}

	capMemoryRequests(t, ns, "800Mi")
	bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("", "400Mi"), kit.HasLimits("", "512Mi"))
	expectNoQuotaRefusal(t, ns)
}

func TestQuotaRoomIsMadeByAnOversizedNeighbour(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, onEventsOnly)
	capMemoryRequests(t, ns, "1300Mi")
	neighbours := kit.ShortPolicy(ns)
	neighbours.Name, neighbours.Spec.Priority = ns+"-idle", 2000
	neighbours.Spec.PodSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "idle"}}
	// With no readings it is not yet safe to shrink the neighbour.
	bed.Create(t, neighbours, kit.App(ns, "idle").Requests("100m", "1Gi").Uses("10m", "50Mi").Faults(simnode.NoMetrics).Deployment())
	deployForRescue(t, ns, "api")
	neighbour := bed.AwaitPods(t, ns, "idle", 1, kit.Ready)[0]

	kit.Must(t, bed.Nodes.OOMKill(simnode.Target{Namespace: ns, Workload: "api"}))
	awaitQuotaAlert(t, ns)
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "idle"), 1, kit.HasRequests("", "1Gi")))

	bed.Nodes.SetFaults(simnode.Target{Namespace: ns, Workload: "idle"})
	bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("", "400Mi"), kit.HasLimits("", "512Mi"))
	kit.Must(t, kit.CheckPods(bed.Pods(t, ns, "idle"), 1, kit.NeverRestarted, func(pod *corev1.Pod) error {
		request := kit.Actual(pod, "app").Requests.Memory()
		return kit.Expect(pod.UID == neighbour.UID && request.Cmp(resource.MustParse("500Mi")) <= 0, "it requests %s", request)
	}))
	expectNoQuotaRefusal(t, ns)
}

func TestQuotaRoomGoesToOneOfTwoRescues(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	// After an eviction the quota controller counts anew, and can miss the successor.
	bed.Policy(t, ns, onEventsOnly, disruption(v1alpha1.DisruptionNever))
	capMemoryRequests(t, ns, "1000Mi")
	deployForRescue(t, ns, "api", "web")

	kit.Must(t, bed.Nodes.OOMKill(simnode.Target{Namespace: ns}))
	held := awaitQuotaAlert(t, ns)
	bed.AwaitPods(t, ns, map[string]string{"api": "web", "web": "api"}[held], 1, kit.HasRequests("", "400Mi"))
	bed.AwaitPods(t, ns, held, 1, kit.HasRequests("", "200Mi"))
	expectNoQuotaRefusal(t, ns)
}

func TestQuotaRefusesAnOwnersValuesButNeverASizedPod(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, onEventsOnly)
	capMemoryRequests(t, ns, "1000Mi")
	deployForRescue(t, ns, "api")
	sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-api"}}

	const words = noQuotaRoom + ": the new size needs 802Mi more for 1 replica and a rollout's surge of 1, and 800Mi of 1000Mi is free"
	kit.Eventually(t, "the command is refused", func() error {
		result := bed.Run(t, "set", "deployment/api", "-n", ns, "--memory-request=501Mi", "--dry-run")
		return kit.Expect(result.Code != 0 && strings.Contains(result.Stderr, words), "got %+v", result)
	})
	tooMuch := client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"containers":[{"name":"app","memory":{"request":"501Mi"}}]}}`))
	kit.Must(t, projectAnswer(bed.Client.Patch(t.Context(), sizing, tooMuch), words))

	bed.CLI(t, "set", "deployment/api", "-n", ns, "--memory-request=400Mi", "--memory-limit=500Mi")
	bed.AwaitPods(t, ns, "api", 1, kit.HasRequests("", "400Mi"))
	// There is room for a third replica as it is declared, and not at the owner's size.
	bed.CLI(t, "scale", "deployment/api", "3", "-n", ns)
	bed.AwaitPods(t, ns, "api", 3, kit.Ready)
	// With the quota full, a decrease still passes, and its room lets the third replica grow.
	bed.CLI(t, "pause", "deployment/api", "-n", ns)
	bed.CLI(t, "set", "deployment/api", "-n", ns, "--memory=300Mi")
	bed.AwaitPods(t, ns, "api", 3, kit.HasRequests("", "300Mi"))
}
