package console

import (
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func shrunk(pod *corev1.Pod) error {
	return kit.Expect(kit.Actual(pod, "app").Requests.Cpu().MilliValue() < 200, "it has its declared CPU")
}

func TestAWorkloadAndItsNamespaceAreRestoredAndResumed(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace)
	bed.Create(t, api(namespace).Uses("20m", "100Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready, shrunk)
	path := "/workloads/" + namespace + "/" + apiSizing
	tab, s := asAdmin(t, path)

	tab.Click("#restore", "")
	tab.See("#confirm", "Restore deployment/api?")
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Restored, "false")
	tab.Click("#confirm button[value=yes]", "")
	tab.See("#summary .badge", "Restored")
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("200m", "256Mi"), kit.NeverRestarted)
	inspect(t, tab, "restored")
	tab.Click("#resume", "")
	bed.AwaitPods(t, namespace, "api", 2, shrunk)

	tab.Open(s.url + "/?namespace=" + namespace)
	tab.Click("#restore", "Restore namespace")
	tab.Click("#confirm button[value=yes]", "")
	tab.See("#notices", "is held at its declared sizes")
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("200m", "256Mi"))
	inspect(t, tab, "restored-namespace")
	tab.Open(s.url + path)
	tab.Click("#summary a", "Open its overview")
	tab.Click("html[data-ready] #resume", "Resume namespace")
	bed.AwaitPods(t, namespace, "api", 2, shrunk)
}

// It changes Settings, and so runs alone.
func TestTheClusterIsRestoredOnlyWithTheRightAndAConfirmation(t *testing.T) {
	admin := adminCaller(t)
	token, _ := account(t)
	caller{t, admin.url, token}.expect("POST /api/v1/cluster/restore", `{"confirm": true}`, http.StatusForbidden, "Forbidden")
	admin.expect("POST /api/v1/namespaces/absent/restore", `{"confirm": true}`, http.StatusNotFound, "no namespace absent")
	admin.expect("POST /api/v1/cluster/restore", "", http.StatusPreconditionRequired, "restore the whole cluster?")
	expectJSON(t, stored[v1alpha1.Settings](t, "", v1alpha1.SettingsName).Spec.Restored, "false")
	admin.expect("POST /api/v1/cluster/restore", `{"confirm": true}`, http.StatusOK, "")
	admin.expect("GET /api/v1/session", "", http.StatusOK, `"restored":true`)
	admin.expect("POST /api/v1/namespaces/default/resume", "", http.StatusOK, "trimtab resume -A")
	admin.expect("POST /api/v1/cluster/resume", `{"confirm": true}`, http.StatusOK, "")
	expectJSON(t, stored[v1alpha1.Settings](t, "", v1alpha1.SettingsName).Spec.Restored, "false")
}

func TestRelaxedPodsWaitAndAreNotCountedAsSaved(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeOnCreate })
	bed.Create(t, api(namespace).Limits("200m", "256Mi").Uses("20m", "50Mi").Deployment())
	bed.AwaitSizing(t, namespace, apiSizing, decided)
	tab, s := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)

	tab.See("#summary", "Relax would free another")
	tab.Choose("#options-guaranteed", "R")
	tab.Click("#options button", "Save")
	tab.See("#summary", "Waiting: 2 pods.")
	tab.Click("#waiting-pods summary", "")
	tab.See("#cpu .facts div:first-child", "200m")
	inspect(t, tab, "waiting")
	admin := adminCaller(t)
	admin.expect("GET /api/v1/overview?namespace="+namespace, "", http.StatusOK, `"saved":{"cpuMillicores":0,"memoryBytes":0}`)
	tab.Open(s.url + "/?namespace=" + namespace)
	tab.Click("#notices a", "See the workloads")
	tab.See("#rows", "2 waiting")
}
