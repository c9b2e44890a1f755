package console

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestARequestOrALimitIsSavedWithoutTheOther(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)
	tab.Click("#editor label", "Advanced")
	tab.Type(named("memory.request"), "300Mi")
	inspect(t, tab, "advanced")
	tab.Click("#editor button", "Save")
	tab.See(".toast", "Saved.")
	expectOwnerValues(t, namespace, `[{"name":"app","memory":{"request":"300Mi"}}]`)
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("200m", "300Mi"), kit.HasLimits("1", "1Gi"))

	// The owner's request stays beside a new limit. A limit with no such request moves the request too.
	tab.Type(named("memory.limit"), "2Gi")
	tab.Type(named("cpu.limit"), "2")
	tab.Click("#editor button", "Save")
	goAhead(tab, "the CPU request goes from 200m to 2")
	tab.See("#cpu .badge", "Fixed")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"limit":"2"},"memory":{"request":"300Mi","limit":"2Gi"}}]`)
}

func TestARequestThatTakesAGuaranteedPodsRescueAwayAsksFirst(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	bed.Create(t, kit.App(namespace, "api").Requests("100m", "64Mi").Limits("100m", "64Mi").Uses("10m", "90Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 1, kit.Ready, kit.HasLimits("100m", "128Mi"))
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)
	tab.See("#memory", "limit 128Mi")
	const warning = "it may be killed at 96Mi"
	if said := bed.Run(t, "set", "-n", namespace, "deploy/api", "--memory-request", "96Mi", "--dry-run").Stderr; !strings.Contains(said, warning) {
		t.Errorf("trimtab set said %q", said)
	}
	tab.Click("#editor label", "Advanced")
	tab.Type(named("memory.request"), "96Mi")
	tab.Click("#editor button", "Save")
	decline(tab, warning)
	expectOwnerValues(t, namespace, "null")
}

func TestAnAnswerHoldsOnlyForTheQuestionThatWasAsked(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{})
	tab, _ := asAdmin(t, "/projects?q="+name)
	tab.Click("button", "Delete project")
	tab.Click(open+"label", "Delete its namespaces")
	tab.Click(open+".card-foot button", "Delete")
	tab.See("#confirm", namespace+" is deleted")
	bed.CLI(t, "project", "add-env", name, "added")
	tab.Click("#confirm button", "Go ahead")
	decline(tab, name+"-added is deleted")
	expectJSON(t, stored[corev1.Namespace](t, "", name+"-added").DeletionTimestamp, "null")
}

func TestANewTierNamesTheEnvironmentsThatKeepTheirQuota(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{})
	bed.CLI(t, "project", "override", name, "live", "--memory-limit", "20Gi")
	tab, _ := asAdmin(t, "/projects?q="+name)
	tab.Click("button", "Change tier")
	tab.Choose(open+named("tier"), "l")
	inspect(t, tab, "tier")
	tab.Click(open+"button", "Save")
	tab.See(".toast.warning", "environment live keeps its own quota")
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Tier, `"large"`)
	awaitCPUQuota(t, namespace, "2")
}

func TestPodsThatStayAfterACutAreCounted(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	set := api(namespace).Replicas(3).StatefulSet()
	set.Spec.PodManagementPolicy = appsv1.OrderedReadyPodManagement
	bed.Create(t, set)
	bed.AwaitPods(t, namespace, "api", 3, kit.Ready)
	bed.AwaitSizing(t, namespace, "statefulset-api", decided)
	// A StatefulSet removes no pod while one that stays is not ready.
	bed.Nodes.SetFaults(simnode.Target{Namespace: namespace, Workload: "api"}, simnode.Unready)
	kit.Eventually(t, "no pod is ready", func() error {
		return kit.Expect(stored[appsv1.StatefulSet](t, namespace, "api").Status.ReadyReplicas == 0, "some are")
	})
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/statefulset-api/scale")
	tab.Type(named("replicas"), "1")
	tab.Click("#scale button", "Save")
	tab.See(".toast.warning", "It has 3 pods (1 wanted).")
	tab.See("#autoscaler", "3 pods (1 wanted)")
	expectJSON(t, stored[appsv1.StatefulSet](t, namespace, "api").Status.Replicas, "3")
}

func TestEditingOneBoundStoresNoOtherSetting(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.CLI(t, "autoscale", "-n", namespace, "deploy/api", "--min", "2", "--max", "4")
	tab, _ := asAdmin(t, path+"/scale")
	tab.Type(named("autoscale.maxReplicas"), "5")
	tab.Click("#scale button", "Save")
	tab.See(".toast", "Saved.")
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale, `{"enabled":true,"minReplicas":2,"maxReplicas":5,"cpuTarget":70}`)
}
