package console

import (
	"net/http"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
)

// decline expects a question, and answers no.
func decline(tab *browser.Tab, question string) {
	tab.See("#confirm", question)
	tab.Click("#confirm button", "Cancel")
}

func TestWhatTakesARescueAwayAsksFirst(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	bed.Create(t, kit.App(namespace, "api").Requests("100m", "32Mi").Limits("1", "64Mi").Uses("10m", "90Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 1, kit.Ready, kit.HasLimits("1", "128Mi"))
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)
	tab.See("#memory", "limit 128Mi")

	tab.Choose("#options-mode", "R")
	tab.Click("#options button", "Save")
	const warning = "new pods would get the declared 64Mi"
	decline(tab, warning)
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Mode, `""`)
	if said := bed.Run(t, "set", "-n", namespace, "deploy/api", "--mode", "recommend", "--dry-run").Stderr; !strings.Contains(said, warning) {
		t.Errorf("trimtab set said %q", said)
	}

	// The same harm comes from handing back a size of one's own, where nothing is sized.
	bed.CLI(t, "set", "-n", namespace, "deploy/api", "--mode", "recommend", "--memory", "256Mi")
	tab.See("#memory", "90Mi")
	tab.Click("#memory button", "Size automatically")
	decline(tab, warning)
	expectOwnerValues(t, namespace, `[{"name":"app","memory":{"request":"256Mi","limit":"256Mi"}}]`)
}

func TestASizeAndAFloorAskBeforeOneReplacesTheOther(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.CLI(t, "set", "-n", namespace, "deploy/api", "--cpu-min", "300m", "--memory", "2Gi")
	tab, _ := asAdmin(t, path)
	tab.Type("#editor "+named("cpu.fixed"), "250m")
	tab.Click("#editor button", "Save")
	decline(tab, "CPU is now automatic, with a request of at least 300m")
	tab.Type("#bounds "+named("memory.max"), "64Mi")
	tab.Click("#bounds button", "Save")
	tab.See("#confirm", "Memory is now fixed at 2Gi")
	decline(tab, "above the ceiling of 64Mi")
	expectOwnerValues(t, namespace, `[{"name":"app","cpu":{"min":"300m"},"memory":{"request":"2Gi","limit":"2Gi"}}]`)
}

func TestAChangeThatHasNoEffectForNowSaysSo(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.CLI(t, "restore", "-n", namespace, "deploy/api")
	tab, _ := asAdmin(t, path)
	tab.Choose("#options-mode", "A")
	tab.Click("#options button", "Save")
	tab.See(".toast.warning", "Saved. It has no effect for now.")

	tab.Click("#expected button", "Announce an event")
	tab.Type("#expect "+named("duration"), "4h")
	tab.Click("#expect button", "Announce")
	tab.See(".toast.warning", "The event is announced. It has no effect for now.")
	for _, command := range []string{"expect deploy/api --for 1h --at-least 2x", "set deploy/api --mode oncreate"} {
		if said := bed.Run(t, append(strings.Fields(command), "-n", namespace)...).Stderr; !strings.Contains(said, "it has no effect for now") {
			t.Errorf("trimtab %s said %q", command, said)
		}
	}
}

func TestAnEventIsInTheBrowsersZoneAndAsksBeforeItReplacesAnother(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.CLI(t, "expect", "-n", namespace, "--name", "sale", "--from", "2099-07-01T06:00", "--for", "4d", "--at-least", "2x")
	tab, s := asAdmin(t, path)
	tab.LiveIn("Europe/Berlin")
	tab.Open(s.url + path)
	tab.See("#expected", "from Wed 1 Jul 2099, 08:00 CEST")

	tab.Click("#expected button", "Announce an event")
	tab.Type("#expect "+named("name"), "sale")
	tab.Type("#expect "+named("from"), "2099-11-26 08:00")
	tab.Type("#expect "+named("duration"), "4h")
	tab.Click("#expect button", "Announce")
	decline(tab, "every workload in "+namespace)
	expectJSON(t, stored[v1alpha1.Expectation](t, namespace, "sale").Spec.AtLeast, `"2x"`)
	tab.Click("#expect button", "Announce")
	goAhead(tab, "replaces the event sale")
	tab.See("#expected", "from Thu 26 Nov 2099, 08:00 CET")
	expectJSON(t, stored[v1alpha1.Expectation](t, namespace, "sale").Spec.From, `"2099-11-26T07:00:00Z"`)
}

func TestARestartThatStopsEveryPodAsksFirst(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	deployment := api(namespace).Limits("200m", "256Mi").Deployment()
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	bed.Create(t, deployment)
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)
	bed.AwaitSizing(t, namespace, apiSizing, decided)
	// Running pods cannot leave the class Guaranteed.
	bed.CLI(t, "set", "-n", namespace, "deploy/api", "--memory-request", "256Mi", "--memory-limit", "512Mi")
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing)
	tab.Click("#summary button", "Restart the pods")
	tab.Click("#confirm button", "Go ahead")
	const warning = "every pod stops before a new one starts"
	decline(tab, warning)
	expectJSON(t, stored[appsv1.Deployment](t, namespace, "api").Generation, "1")
	if said := bed.Run(t, "set", "-n", namespace, "deploy/api", "--restart", "--dry-run").Stderr; !strings.Contains(said, warning) {
		t.Errorf("trimtab set said %q", said)
	}
}

// It changes Settings, and so runs alone.
func TestACurrencyWithNoPricesIsRefused(t *testing.T) {
	admin := adminCaller(t)
	admin.expect("PUT /api/v1/settings/prices", `{"currency":"EUR"}`, http.StatusOK, "")
	tab, _ := asAdmin(t, "/settings")
	tab.Type("#prices "+named("currency"), "EUR")
	tab.Click("#prices button", "Save")
	tab.See("#prices .field-error", "Give the prices too")
	expectJSON(t, settings(t).Prices, "null")
}

// It changes Settings, and so runs alone.
func TestANewAddressAsksBeforeItsTokenIsDroppedAndAFailingReceiverLinksToHelp(t *testing.T) {
	namespace, admin := bed.Namespace(t), adminCaller(t)
	bed.Create(t, api(namespace).Deployment()) // The overview lists problems only once there is a workload.
	addReceiver(t, admin, "guarded", listen(t, &receiver{down: true}), namespace)
	admin.expect("PATCH /api/v1/settings/receivers/guarded", `{"token":"secret"}`, http.StatusOK, "")
	writeJournal(t, namespace, alert("api", "undelivered"))
	tab, s := asAdmin(t, "/settings")
	tab.Click("[data-open=receiver_guarded]", "")
	tab.Type(open+named("url"), listen(t, &receiver{}))
	tab.Click(open+"button", "Save")
	decline(tab, "token or password is dropped")
	if got := admin.call("GET /api/v1/settings", "").body; !strings.Contains(got, `"token":`) {
		t.Errorf("the token is gone: %s", got)
	}

	tab.Open(s.url + "/?namespace=" + namespace)
	tab.See("#attention li:has([href$='#alerts-do-not-arrive'])", "Receiver guarded")
}
