package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// severalChecks is long enough for a policy with a 1 s interval to do what it should not.
const severalChecks = 4 * time.Second

func oversized(namespace string) *kit.Workload {
	return kit.App(namespace, "api").Replicas(2).Requests("400m", "512Mi").Uses("2m", "10Mi")
}

func TestRunningAndNewPodsGetTheSizeInForce(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	api := oversized(ns).Deployment()
	bed.Create(t, api, kit.App(ns, "busy").Requests("20m", "64Mi").Uses("250m", "20Mi").Deployment())

	shrunk := bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"), kit.NeverRestarted)
	bed.AwaitPods(t, ns, "busy", 1, kit.NeverRestarted, func(pod *corev1.Pod) error {
		request := kit.Actual(pod, "app").Requests.Cpu()
		return kit.Expect(request.MilliValue() >= 250, "it requests %s", request)
	})
	if got, want := shrunk[0].Annotations[v1alpha1.AnnotationDeclared], `{"app":{"requests":{"cpu":"400m","memory":"512Mi"}}}`; got != want {
		t.Errorf("the pod records %s as declared, want %s", got, want)
	}
	kit.Eventually(t, "the pod has an event with the old and new values", func() error {
		events := bed.Events(t, ns, "Resized")
		return kit.Expect(slices.ContainsFunc(events, func(e corev1.Event) bool {
			return e.InvolvedObject.Name == shrunk[0].Name && strings.Contains(e.Message, "from 400m to ")
		}), "the events are %v", events)
	})
	if entry := bed.AwaitEntry(t, ns, "DemandFell"); entry.Severity != v1alpha1.SeverityInfo || entry.Action != v1alpha1.ActionDecrease {
		t.Errorf("the journal has %+v", entry)
	}
	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionApplied, "PodsAtSize"))

	bed.Update(t, api, func() { api.Spec.Replicas = new(int32(3)) })
	if requests := api.Spec.Template.Spec.Containers[0].Resources.Requests; requests.Cpu().String() != "400m" || api.Generation != 2 {
		t.Errorf("the template was changed: %v, generation %d", requests, api.Generation)
	}
	for _, pod := range bed.AwaitPods(t, ns, "api", 3, kit.HasRequests("10m", "32Mi")) {
		isNew := !slices.ContainsFunc(shrunk, func(old corev1.Pod) bool { return old.UID == pod.UID })
		if isNew && pod.Generation != 1 {
			t.Errorf("the new pod %s was resized, where it should have started at its size", pod.Name)
		}
	}
}

func TestModesOtherThanAutoLeaveRunningPodsAlone(t *testing.T) {
	t.Parallel()
	for mode, newPodCPU := range map[v1alpha1.Mode]string{v1alpha1.ModeRecommend: "400m", v1alpha1.ModeOnCreate: "10m"} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			ns := bed.Namespace(t)
			bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = mode })
			bed.Create(t, oversized(ns).Replicas(1).Deployment())
			bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
				got := fmt.Sprint(s.Status.PodRequests.Recommended.CPU, s.Status.PodRequests.InForce.CPU, s.Status.PodRequests.Target.CPU)
				return kit.Expect(got == "10m 400m "+newPodCPU, "recommended, present and target are %s", got)
			})
			kit.Consistently(t, severalChecks, "the pod stays as declared", func() error {
				return kit.CheckPods(bed.Pods(t, ns, "api"), 1, kit.HasRequests("400m", "512Mi"))
			})
			first := bed.Pods(t, ns, "api")[0]
			kit.Must(t, bed.Client.Delete(t.Context(), &first))
			bed.AwaitPods(t, ns, "api", 1, kit.HasRequests(newPodCPU, ""), kit.OtherThan(first))
		})
	}
}

func TestSizesHoldWithoutMetrics(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Nodes.SetMetricsDown(ns, true)
	bed.Policy(t, ns)
	bed.Create(t, oversized(ns).Faults(simnode.NoMetrics).Deployment())
	holds := func() error { return kit.CheckPods(bed.Pods(t, ns, "api"), 2, kit.HasRequests("400m", "512Mi")) }
	kit.Eventually(t, "the pods run", holds)

	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionUsageAvailable, "MetricsUnavailable"))
	kit.Consistently(t, severalChecks, "sizes hold while the metrics API is down", holds)
	bed.Nodes.SetMetricsDown(ns, false)
	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionUsageAvailable, "MetricsMissing"))
	kit.Consistently(t, severalChecks, "sizes hold while samples are missing", holds)
	bed.Nodes.SetFaults(simnode.Target{Namespace: ns})
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"))
}

func TestAnInvalidPolicyNamesItsCauseAndStopsNoOther(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	for cause, spoil := range map[string]func(*v1alpha1.SizingPolicySpec){
		"missing closing )": func(spec *v1alpha1.SizingPolicySpec) {
			spec.Namespaces = v1alpha1.NamespaceSelection{Include: []string{ns, "shop-("}, Match: v1alpha1.MatchRegexp}
		},
		"above": func(spec *v1alpha1.SizingPolicySpec) {
			amounts := kit.Resources("2", "")
			spec.Bounds.Min.CPU, spec.Bounds.Max.CPU = amounts.Cpu(), new(kit.Resources("1", "")[corev1.ResourceCPU])
		},
		"selector": func(spec *v1alpha1.SizingPolicySpec) { spec.Namespaces = v1alpha1.NamespaceSelection{} },
	} {
		policy := kit.ShortPolicy(ns)
		policy.Name, policy.Spec.Priority, policy.Spec.Mode = kit.Name(t), 2000, v1alpha1.ModeRecommend
		spoil(&policy.Spec)
		if err := bed.Client.Create(t.Context(), policy.DeepCopy(), client.DryRunAll); err != nil {
			if !strings.Contains(err.Error(), cause) {
				t.Errorf("the refusal does not say %q: %v", cause, err)
			}
			continue
		}
		bed.Create(t, policy)
		kit.Eventually(t, "the policy is not ready", func() error {
			kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(policy), policy))
			ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady)
			return kit.Expect(ready != nil && ready.Status == metav1.ConditionFalse && strings.Contains(ready.Message, cause), "Ready is %v", ready)
		})
	}
	bed.Create(t, oversized(ns).Deployment())
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"))
	kit.Eventually(t, "the valid policy counts its workload", func() error {
		var policy v1alpha1.SizingPolicy
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: ns}, &policy))
		return kit.Expect(policy.Status.Workloads == 1 && meta.IsStatusConditionTrue(policy.Status.Conditions, v1alpha1.ConditionReady), "its status is %+v", policy.Status)
	})
}

func TestExpertModeStopsChangesAndKeepsSizes(t *testing.T) {
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true")
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	api := oversized(ns).Deployment()
	bed.Create(t, api)
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"))

	bed.CLI(t, "tuning", "expert")
	defer bed.CLI(t, "tuning", "auto")
	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionReady, "ExpertMode"))
	bed.Nodes.SetUsage(simnode.Target{Namespace: ns}, simnode.Use("300m", "10Mi"))
	bed.Update(t, api, func() { api.Spec.Replicas = new(int32(3)) })
	bed.AwaitPods(t, ns, "api", 3, kit.HasRequests("10m", "32Mi"))
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		cpu := s.Status.Containers[0].CPU
		return kit.Expect(cpu.Reason == "ExpertMode" && cpu.InForce.Request.String() == "10m", "CPU is %s: %s", cpu.InForce.Request, cpu.Message)
	})
}

func TestATemplatesNewValuesReachPodsAtOnce(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	api := oversized(ns).Deployment()
	bed.Create(t, api)
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"))

	bed.Update(t, api, func() { api.Spec.Template.Spec.Containers[0].Resources.Requests = kit.Resources("400m", "1Gi") })
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "1Gi"))
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		memory := s.Status.Containers[0].Memory
		return kit.Expect(memory.Reason == "HeldAfterTemplateChange", "memory says %s", memory.Message)
	})
}

func TestABudgetLetsTheLargestSavingGoFirst(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	policy := bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Mode, spec.Resources, spec.Budgets.PodsPerCheck = v1alpha1.ModeOnCreate, []v1alpha1.ResourceName{"cpu"}, 1
		spec.Timing.Interval = v1alpha1.NewDuration(3 * time.Second)
	})
	names := []string{"large", "medium", "small"}
	for i, cpu := range []string{"4", "2", "1"} {
		bed.Create(t, kit.App(ns, names[i]).Requests(cpu, "64Mi").Deployment())
	}
	for _, name := range names {
		bed.AwaitSizing(t, ns, "deployment-"+name, func(s *v1alpha1.Sizing) error {
			return kit.Expect(fmt.Sprint(s.Status.PodRequests.Target.CPU) == "10m", "%v is in force", s.Status.PodRequests.Target.CPU)
		})
	}
	// All three must have bid before the first grant, so a longer interval keeps a check from falling between their passes.
	bed.Update(t, policy, func() {
		policy.Spec.Mode, policy.Spec.Timing.Interval = v1alpha1.ModeAuto, v1alpha1.NewDuration(7*time.Second)
	})
	var previous time.Time
	for _, name := range names {
		pod := bed.AwaitPods(t, ns, name, 1, kit.HasRequests("10m", ""))[0]
		resized, err := time.Parse(time.RFC3339Nano, pod.Annotations[v1alpha1.AnnotationResizedAt])
		if err != nil || !resized.After(previous) {
			t.Errorf("%s was resized at %s, before a larger saving at %s (%v)", name, resized, previous, err)
		}
		previous = resized
	}
}

func TestASizingOutlivesItsWorkloadForTheRetention(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	policy := bed.Policy(t, ns)
	owned := kit.App(ns, "owned").Requests("100m", "64Mi").Deployment()
	bed.Create(t, oversized(ns).Deployment(), owned)
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"))
	bed.CLI(t, "set", "-n", ns, "deploy/owned", "--memory-request", "100Mi")
	remove := func() {
		kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
		bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionReady, "WorkloadGone"))
		bed.AwaitPods(t, ns, "api", 0)
	}
	remove()
	bed.Create(t, oversized(ns).Deployment())
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("10m", "32Mi"), func(pod *corev1.Pod) error {
		return kit.Expect(pod.Generation == 1, "it did not start at its size")
	})

	remove()
	bed.Update(t, policy, func() { policy.Spec.Timing.Retention = v1alpha1.NewDuration(time.Second) })
	kit.Eventually(t, "only the Sizing with an owner's values and its history are left", func() error {
		var sizings v1alpha1.SizingList
		var histories v1alpha1.UsageHistoryList
		kit.Must(t, bed.Client.List(t.Context(), &sizings, client.InNamespace(ns)))
		kit.Must(t, bed.Client.List(t.Context(), &histories, client.InNamespace(ns)))
		return kit.Expect(len(sizings.Items) == 1 && len(histories.Items) == 1 && sizings.Items[0].Name == "deployment-owned",
			"there are %d Sizings and %d histories", len(sizings.Items), len(histories.Items))
	})
}

func TestAPrunedSizingLosesNothing(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, starved(ns).Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready, kit.HasLimits("", "512Mi"))
	pruned := bed.AwaitSizing(t, ns, "deployment-api")
	kit.Must(t, bed.Client.Delete(t.Context(), pruned))
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.UID != pruned.UID && len(s.Status.Containers) == 1 && s.Status.Containers[0].Memory.InForce.Limit.String() == "512Mi", "its status is %+v", s.Status)
	})
}

func TestASizingIsCheckedWhenItIsWritten(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Bounds.Max.Memory = new(kit.Resources("", "1Gi")[corev1.ResourceMemory])
	})
	bed.Create(t, oversized(ns).Deployment())
	bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Policy == ns, "it follows %q", s.Status.Policy)
	})
	for spec, cause := range map[string]string{
		`{"containers":[{"name":"app","memory":{"limit":"2Gi"}}]}`: `spec.containers[0].memory.limit: Invalid value: "2Gi": above the maximum of 1Gi in the policy ` + ns,
		`{"profile":"javas"}`: `spec.profile: Unsupported value: "javas"`,
	} {
		sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-api"}}
		err := bed.Client.Patch(t.Context(), sizing, client.RawPatch(client.Merge.Type(), []byte(`{"spec":`+spec+`}`)))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v, want %s", spec, err, cause)
		}
	}
}

func TestOwnersValuesAppliedWithTheWorkloadReachItsFirstPod(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Apply(t, ns, `
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-api}
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: api}
  containers:
  - {name: app, cpu: {request: 200m, limit: 200m}, memory: {limit: 256Mi}}`)
	bed.AwaitSizing(t, ns, "deployment-api", kit.HasCondition(v1alpha1.ConditionReady, "WorkloadGone"))
	bed.Create(t, oversized(ns).Deployment())
	bed.AwaitPods(t, ns, "api", 2, kit.HasRequests("200m", "256Mi"), func(pod *corev1.Pod) error {
		return kit.Expect(pod.Status.QOSClass == corev1.PodQOSGuaranteed, "it is %s", pod.Status.QOSClass)
	})
}
