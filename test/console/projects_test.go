package console

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
)

// newProject makes a project of the tier small, whose environment live runs the Deployment api.
func newProject(t *testing.T, spec v1alpha1.ProjectSpec) (name, namespace string) {
	t.Helper()
	name = "p" + rand.String(8)
	namespace = name + "-live"
	spec.Tier, spec.Environments = "small", []v1alpha1.Environment{{Name: "live"}}
	bed.Create(t, &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
	bed.Policy(t, namespace, calm)
	kit.Eventually(t, "the environment has its quota", func() error {
		var quotas corev1.ResourceQuotaList
		kit.Must(t, bed.Client.List(t.Context(), &quotas, client.InNamespace(namespace)))
		return kit.Expect(len(quotas.Items) == 1 && len(quotas.Items[0].Status.Used) > 0, "%d quotas", len(quotas.Items))
	})
	bed.Create(t, api(namespace).Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)
	bed.AwaitSizing(t, namespace, apiSizing, decided)
	return name, namespace
}

func awaitCPUQuota(t *testing.T, namespace, want string) {
	t.Helper()
	kit.Eventually(t, "the quota on CPU requests is "+want, func() error {
		var quotas corev1.ResourceQuotaList
		kit.Must(t, bed.Client.List(t.Context(), &quotas, client.InNamespace(namespace)))
		got := quotas.Items[0].Spec.Hard[corev1.ResourceRequestsCPU]
		return kit.Expect(got.String() == want, "it is %s", &got)
	})
}

func TestAQuotaBelowUseAsksFirst(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{})
	tab, _ := asAdmin(t, "/projects?q="+name)
	tab.See(".bars", "0.4 of 2 cores")

	tab.Click("button", "Edit quota")
	expectRefusal(t, tab, "dialog[open]", "cpuRequest", "7", "above the cap on limits")
	tab.Type("dialog[open] "+named("cpuRequest"), "300m")
	tab.Click("dialog[open] button", "Save")
	tab.See("#confirm", "400m")
	tab.Click("#confirm button", "Cancel")
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Environments, `[{"name":"live"}]`)

	tab.Click("dialog[open] button", "Save")
	tab.Click("#confirm button", "Go ahead")
	tab.See(".badge", "Over quota")
	tab.See(".badge", "Override")
	awaitCPUQuota(t, namespace, "300m")
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)

	tab.Click("button", "Reset to tier")
	tab.Miss(".badge", "Override")
	awaitCPUQuota(t, namespace, "2")
}

func signIn(t *testing.T, s site, token, path string) *browser.Tab {
	t.Helper()
	tab := newTab(t)
	tab.Open(s.url + path)
	tab.Paste("#token", token)
	tab.Click("button", "Sign in")
	tab.See("html[data-ready] .who", "system:serviceaccount:")
	return tab
}

func TestAnOwnerAddsEnvironmentsUpToTheCapAndSetsNoQuota(t *testing.T) {
	t.Parallel()
	token, subject := account(t)
	name, _ := newProject(t, v1alpha1.ProjectSpec{Owners: []v1alpha1.Subject{subject}, MaxEnvironments: new(int32(2))})
	s := serve(t, console.Options{Auth: console.AuthToken})
	tab := signIn(t, s, token, "/projects")

	tab.Click("button", "Add environment")
	tab.Type("dialog[open] "+named("name"), "test")
	tab.Click("dialog[open] button", "Add")
	tab.See("#projects", "2 of 2 environments")
	for _, control := range []string{"Add environment", "Edit quota", "Change tier", "New project"} {
		tab.Miss("button", control)
	}
	kit.Eventually(t, "the namespace exists", func() error {
		return bed.Client.Get(t.Context(), client.ObjectKey{Name: name + "-test"}, &corev1.Namespace{})
	})

	owner := caller{t, s.url, token}
	owner.expect("POST /api/v1/projects/"+name+"/environments", `{"name":"more"}`, http.StatusForbidden, "may have 2 environments")
	if got := owner.call("PUT /api/v1/projects/"+name+"/tier", `{"tier":"large","confirm":true}`); got.status/100 != 4 {
		t.Errorf("an owner's change of tier got %d %s", got.status, got.body)
	}
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Tier, `"small"`)
}

func TestAMemberSeesNothingOfAnotherProjectAndChangesNothing(t *testing.T) {
	t.Parallel()
	token, subject := account(t)
	ours, ourNamespace := newProject(t, v1alpha1.ProjectSpec{Members: []v1alpha1.Subject{subject}})
	theirs, theirNamespace := newProject(t, v1alpha1.ProjectSpec{})
	writeJournal(t, theirNamespace, alert("api", "about "+theirs))
	admin := adminCaller(t)
	member := caller{t, admin.url, token}

	// The administrator goes first on the same console, so that anything shared between users would show.
	for _, path := range []string{
		"/", "/workloads", "/projects?q=p&pageSize=0", "/log", "/api/v1/session", "/api/v1/overview", "/api/v1/workloads?format=csv",
		"/api/v1/projects?pageSize=0", "/api/v1/log", "/api/v1/alerts",
	} {
		admin.expect("GET "+path, "", http.StatusOK, theirs)
		if got := member.expect("GET "+path, "", http.StatusOK, ""); strings.Contains(got.body, theirs) {
			t.Errorf("%s shows the other project", path)
		}
	}
	member.expect("GET /api/v1/workloads", "", http.StatusOK, ourNamespace)
	member.expect("GET /api/v1/workloads?namespace="+theirNamespace, "", http.StatusOK, `"total":0`)
	member.expect("GET /api/v1/log?namespace="+theirNamespace, "", http.StatusOK, `"total":0`)
	for _, part := range []string{"", "/history", "/scale"} {
		member.expect("GET /api/v1/workloads/"+theirNamespace+"/"+apiSizing+part, "", http.StatusForbidden, "Forbidden")
	}
	member.expect("GET /api/v1/projects/"+theirs, "", http.StatusForbidden, "Forbidden")

	workload, project := " /api/v1/workloads/"+ourNamespace+"/"+apiSizing, " /api/v1/projects/"+ours
	for route, body := range map[string]string{
		"PATCH" + workload + "/containers/app":       `{"cpu":{"fixed":"300m"}}`,
		"PATCH" + workload + "/options":              `{"profile":"jvm"}`,
		"PUT" + workload + "/pause":                  `{"for":"1h"}`,
		"PUT" + workload + "/scale":                  `{"mode":"fixed","replicas":3}`,
		"POST" + workload + "/restart":               "",
		"PUT" + project + "/tier":                    `{"tier":"large","confirm":true}`,
		"POST" + project + "/environments":           `{"name":"more"}`,
		"DELETE" + project + "/environments/live":    `{"namespace":"delete","confirm":true}`,
		"PUT" + project + "/environments/live/quota": `{"cpuRequest":"3","cpuLimit":"9","memoryRequest":"9Gi","memoryLimit":"9Gi","confirm":true}`,
		"POST /api/v1/projects":                      `{"name":"mine"}`,
		"PUT /api/v1/settings/mode":                  `{"mode":"expert"}`,
		"PUT /api/v1/settings/prices":                `{"coreMonth":"1","gibMonth":"1"}`,
		"POST /api/v1/settings/receivers":            `{"name":"mine","type":"Webhook","url":"` + admin.url + `"}`,
	} {
		member.expect(route, body, http.StatusForbidden, "Forbidden")
	}
	expectJSON(t, []int64{stored[v1alpha1.Sizing](t, ourNamespace, apiSizing).Generation, stored[v1alpha1.Project](t, "", ours).Generation}, "[1,1]")

	tab := signIn(t, site{url: admin.url}, token, "/workloads/"+ourNamespace+"/"+apiSizing)
	tab.See("#editor", "Read-only")
	const usable = `[...document.querySelectorAll("main :is(button, input, select):enabled")].filter((e) => e.checkVisibility()).map((e) => e.outerHTML).join()`
	for _, path := range []string{"/workloads/" + ourNamespace + "/" + apiSizing, "/workloads/" + ourNamespace + "/" + apiSizing + "/scale", "/projects", "/settings"} {
		tab.Open(admin.url + path)
		if controls := browser.Eval[string](tab, usable); controls != "" {
			t.Errorf("%s offers a member %s", path, controls)
		}
	}

	removed := &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: ours}}
	bed.Update(t, removed, func() { removed.Spec.Members = nil })
	kit.Eventually(t, "a former member's open watch shows nothing", func() error {
		return kit.Expect(!strings.Contains(member.call("GET /api/v1/workloads", "").body, ours), "still listed")
	})
	tab.Click("button[aria-label='Sign out']", "")
	tab.See("h1", "Sign in")
}
