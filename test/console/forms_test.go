package console

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/browser"
)

const open = "dialog[open] "

// expectConflict checks the table of what someone else changed: each row has the field, and what was, is and would be.
func expectConflict(t *testing.T, tab *browser.Tab, want string) {
	t.Helper()
	tab.See(".conflict", "You saw")
	expectJSON(t, browser.Eval[[][]string](tab, `[...document.querySelectorAll(".conflict tr:has(td)")].map((row) => [...row.cells].map((cell) => cell.innerText))`), want)
}

func TestEditsInBothViewsAreSaved(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)
	tab.Type(named("memory.fixed"), "512Mi")
	tab.Click("#editor label", "Advanced")
	expectJSON(t, tab.Value(named("memory.limit")), `"512Mi"`)
	tab.Type(named("cpu.request"), "300m")
	tab.Click("#editor label", "Fixed size")
	tab.Click("#editor button", "Save")
	tab.See(".toast", "Saved.")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"request":"300m"},"memory":{"request":"512Mi","limit":"512Mi"}}]`)
}

func TestARequestBelowUseOnAGuaranteedPodAsksFirst(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	bed.Create(t, api(namespace).Limits("200m", "256Mi").Deployment())
	bed.AwaitSizing(t, namespace, apiSizing, decided, measured)
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)
	tab.Click("#editor label", "Advanced")
	tab.Type(named("memory.request"), "64Mi")
	for _, step := range [][2]string{{"256Mi", "new pods are no longer Guaranteed"}, {"", "that is the limit too, so it is likely to be killed"}} {
		tab.Type(named("memory.limit"), step[0])
		tab.Click("#editor button", "Save")
		tab.See("#confirm", step[1])
		tab.Click("#confirm button", "Cancel")
	}
	expectOwnerValues(t, namespace, "null")
	if said := bed.Run(t, "set", "-n", namespace, "deploy/api", "--memory-request", "64Mi", "--dry-run").Stderr; !strings.Contains(said, "that is the limit too") {
		t.Errorf("trimtab set said %q", said)
	}
}

func TestSomeoneElsesPauseIsShownBeforeItIsCutShort(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path)
	tab.Click("[data-open=pause]", "")
	bed.CLI(t, "pause", "-n", namespace, "deploy/api", "--until", "2099-01-01T00:00:00Z")
	tab.Click("#pause button", "Pause")
	tab.See("#pause .notice", "it is now paused until 2099-01-01T00:00:00Z")
	tab.Click("#pause button", "Load theirs")
	tab.See("#summary .notice", "Paused")
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.PausedUntil, `"2099-01-01T00:00:00Z"`)
}

func TestAConflictIsShownByFieldAndOnlyTheEditedOneIsSaved(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{})
	tab, _ := asAdmin(t, "/projects?q="+name)

	tab.Click("button", "Edit quota")
	tab.Click(open+"button", "Save")
	tab.See(".toast", "nothing was saved")
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Environments, `[{"name":"live"}]`)

	tab.Click("button", "Edit quota")
	tab.Type(open+named("cpuRequest"), "3")
	bed.CLI(t, "project", "override", name, "live", "--cpu-request", "2500m", "--memory-limit", "20Gi")
	tab.Click(open+"button", "Save")
	expectConflict(t, tab, `[["CPU requests","2","2500m","3"],["Memory limits","12Gi","20Gi","not edited"]]`)
	inspect(t, tab, "conflict")
	tab.Click(open+"button", "Save mine anyway")
	awaitCPUQuota(t, namespace, "3")
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Environments[0].Quota.MemoryLimit, `"20Gi"`)
}

func TestAnEditKeepsItsModeThroughAConflict(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path+"/scale")
	tab.Type(named("replicas"), "3")
	bed.CLI(t, "autoscale", "-n", namespace, "deploy/api", "--min", "2", "--max", "4")
	tab.Click("#scale button", "Save")
	tab.See(".conflict", "Target tracking")
	tab.Click("#scale button", "Save mine anyway")
	bed.AwaitPods(t, namespace, "api", 3)
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale, `{"enabled":false,"minReplicas":2,"maxReplicas":4,"cpuTarget":70}`)
}

func TestRemovingAnEnvironmentAtTheCapIsUndoneWithItsOverride(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{MaxEnvironments: new(int32(1))})
	bed.CLI(t, "project", "override", name, "live", "--cpu-request", "3")
	tab, _ := asAdmin(t, "/projects?q="+name)
	tab.Click("button", "Remove")
	tab.Click(open+"button", "Remove")
	tab.See(".badge", "Left behind")

	// No choice is made for the namespace, so this is refused. The page must go on updating after the dialog.
	tab.Click("button", "Remove")
	tab.Click(open+"button", "Remove")
	tab.See(open+".notice", "already removed")
	tab.Click(open+"button", "Cancel")
	bed.CLI(t, "project", "set", name, "--display-name", "Renamed meanwhile")
	tab.See("#projects h2", "Renamed meanwhile")

	tab.Click("button", "Add it back")
	tab.Miss(".badge", "Left behind")
	tab.See(".badge", "Override")
	expectJSON(t, stored[v1alpha1.Project](t, "", name).Spec.Environments[0].Quota.CPURequest, `"3"`)
	awaitCPUQuota(t, namespace, "3")
}

func TestAProjectGetsOwnersAndIsDeleted(t *testing.T) {
	t.Parallel()
	name, namespace := newProject(t, v1alpha1.ProjectSpec{Members: []v1alpha1.Subject{{Kind: "User", Name: "kim"}}})
	tab, _ := asAdmin(t, "/projects?q="+name)

	tab.Click("button", "New project")
	expectRefusal(t, tab, "#new-project", "name", strings.Repeat("a", 62), "use at most 61")
	tab.Click(open+"button", "Cancel")

	tab.Click("button", "Owners and members")
	tab.Type(open+named("owners"), "leads")
	tab.Click(open+"button", "Save")
	tab.See(open+".field-error", "group:NAME")
	tab.Type(open+named("owners"), "group:CN=Team leads,OU=Shop")
	expectRefusal(t, tab, open, "displayName", strings.Repeat("x", 129), "The display name is too long: use at most 128 characters")
	tab.Paste(open+named("displayName"), strings.Repeat("x", 128))
	inspect(t, tab, "people")
	tab.Click(open+"button", "Save")
	tab.See("#projects", "owned by group:CN=Team leads,OU=Shop")
	inspect(t, tab, "long-project")
	spec := stored[v1alpha1.Project](t, "", name).Spec
	expectJSON(t, []any{spec.Owners, spec.Members}, `[[{"kind":"Group","name":"CN=Team leads,OU=Shop"}],[{"kind":"User","name":"kim"}]]`)

	tab.Click("button", "Delete project")
	tab.Click(open+"button", "Delete")
	goAhead(tab, "The namespace "+namespace+" stays")
	tab.See("#projects", "No project matches")
	if err := bed.Client.Get(t.Context(), client.ObjectKey{Name: name}, &v1alpha1.Project{}); !apierrors.IsNotFound(err) {
		t.Errorf("reading the project gave %v", err)
	}
	expectJSON(t, stored[corev1.Namespace](t, "", namespace).DeletionTimestamp, "null")
}
