package safety

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// starved needs 200Mi under a limit of 128Mi.
func starved(ns, name string) *kit.Workload {
	return kit.App(ns, name).Requests("10m", "128Mi").Limits("", "128Mi").Uses("5m", "200Mi")
}

func TestManyReplicasWithOneShortageDoubleOnce(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, starved(ns, "api").Replicas(30).Deployment())
	bed.AwaitPods(t, ns, "api", 30, kit.Ready, limitIn(corev1.ResourceMemory, "256Mi", "264Mi"))
	bed.AwaitSizing(t, ns, "deployment-api", healthy)
	if rescues := bed.Entries(t, ns, "OOMKilled"); len(rescues) != 1 {
		t.Errorf("there were %d rescues", len(rescues))
	}
}

func TestDoublingsInVainStopAndTheNextImageStartsAsDeclared(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	api := starved(ns, "api").Uses("5m", "900Gi").Deployment()
	bed.Create(t, api)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "RescueBlocked", "doubled 4 times", "fix the image"))
	bed.AwaitPods(t, ns, "api", 1, limitIn(corev1.ResourceMemory, "2Gi", "2056Mi"))

	bed.Update(t, api, func() {
		api.Spec.Template = starved(ns, "api").Image("example.test/app:2").Uses("5m", "80Mi").Template()
	})
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "128Mi"))
	stays(t, 5*time.Second, ns, "api", 1, kit.HasLimits("", "128Mi"))
}

func TestAKilledInitContainerIsReportedAndHealed(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, idle(ns, "api").Init("migrate").Requests("10m", "128Mi").Limits("", "128Mi").Uses("5m", "200Mi").Deployment())
	pod := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]
	if limit := pod.Spec.InitContainers[0].Resources.Limits.Memory(); limit.String() != "256Mi" {
		t.Errorf("the init container has %s", limit)
	}
	if entry := bed.AwaitEntry(t, ns, "OOMKilled"); entry.Container != "migrate" || entry.Severity != v1alpha1.SeverityCritical {
		t.Errorf("the entry is %+v", entry)
	}
	bed.AwaitSizing(t, ns, "deployment-api", healthy, condition(v1alpha1.ConditionApplied, "PodsAtSize"), condition(v1alpha1.ConditionUsageAvailable, "FreshReadings"))
}

func TestWhatOnlyALivePodMayHaveDoesNotBlockItsReplacement(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, starved(ns, "api").Uses("5m", "10Mi").Deployment())
	first := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]
	bed.Update(t, &first, func() { metav1.SetMetaDataAnnotation(&first.ObjectMeta, "example.test/pod-eni", "eni-1") })
	bed.Apply(t, ns, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  validations: [{expression: "!('example.test/pod-eni' in object.metadata.?annotations.orValue({}))"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, ns))
	kit.Eventually(t, "the policy is enforced", func() error {
		marked := idle(ns, "probe").Annotate("example.test/pod-eni", "eni-2").Pod()
		return kit.Expect(bed.Client.Create(t.Context(), marked, client.DryRunAll) != nil, "the pod is admitted")
	})
	bed.Nodes.SetUsage(target(ns, "api"), simnode.Use("5m", "200Mi"))
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.OtherThan(first))
}

func TestTheAlertOnADisruptionBudgetNamesTheRemedy(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Apply(t, ns, `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: api}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: api}}}}`)
	bed.Create(t, starved(ns, "api").Replicas(3).Deployment())
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "ReplacementBlocked", "unhealthyPodEvictionPolicy: AlwaysAllow"))
}

func TestACPULimitRaisedDuringACrashLoopReachesThePodsCgroup(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, kit.App(ns, "api").Requests("100m", "64Mi").Limits("200m", "").Uses("5m", "10Mi").Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-api", func(sizing *v1alpha1.Sizing) error {
		return kit.Expect(sizing.Status.Pods == 1 && sizing.Status.Rollout == "", "the first rollout has not ended")
	})
	bed.Nodes.SetFaults(target(ns, "api"), simnode.Crashing)
	kit.Must(t, bed.Nodes.Terminate(target(ns, "api"), 1, "Error"))
	bed.AwaitPods(t, ns, "api", 1, func(pod *corev1.Pod) error {
		return kit.Expect(kit.Status(pod, "app").State.Waiting != nil, "it is not backing off")
	})
	setSpec(t, ns, "deployment-api", `{"containers": [{"name": "app", "cpu": {"request": "100m", "limit": "600m"}}]}`)
	// On cgroup v1 a raise now would keep the container from ever starting again.
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionApplied, "Resizing", "gets its higher CPU limit as soon as app runs"))
	bed.AwaitPods(t, ns, "api", 1, kit.HasLimits("200m", ""))
	bed.Nodes.SetFaults(target(ns, "api"))
	kit.Eventually(t, "the pod's cgroup has the limit", func() error {
		cgroups, err := bed.Nodes.Cgroups(target(ns, "api"))
		for _, cgroup := range cgroups {
			err = kit.Expect(cgroup.PodLimit.MilliCPU == 600 && cgroup.Limit.MilliCPU == 600, "the cgroups are %+v", cgroup)
		}
		return err
	})
}

func TestALowerLimitThatFileCacheBlocksSaysSo(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	bed.Create(t, kit.App(ns, "api").Requests("10m", "64Mi").Limits("", "512Mi").Uses("5m", "36Mi").Caches("200Mi").Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-api")
	setSpec(t, ns, "deployment-api", `{"containers": [{"name": "app", "memory": {"request": "64Mi", "limit": "100Mi"}}]}`)
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionApplied, "ResizeError", "file cache", "tried again at"))
}

func TestAPodThatARaiseLeavesPendingIsReportedAtOnce(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	node := kit.Name(t)
	kit.Must(t, bed.Nodes.AddNode(t.Context(), simnode.Node{
		Name: node, Size: simnode.Use("4", "32Gi"), Taints: []corev1.Taint{{Key: "sim.trimtab.dev/private", Effect: corev1.TaintEffectNoSchedule}},
	}))
	t.Cleanup(func() { kit.Must(t, bed.Nodes.RemoveNode(context.WithoutCancel(t.Context()), node)) })
	api := idle(ns, "api").OnNode(node).Uses("2m", "20Gi").Deployment()
	bed.Create(t, api)
	bed.AwaitPods(t, ns, "api", 1, requestIn(corev1.ResourceMemory, "20Gi", "28Gi"))
	scale(t, api, 2)
	// The pod gives up its raise after five minutes, which is longer than this waits.
	bed.AwaitSizing(t, ns, "deployment-api", condition(v1alpha1.ConditionHealthy, "NoNodeRoom", "Add a node"))
}
