package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

func settings(t *testing.T) v1alpha1.SettingsSpec {
	t.Helper()
	return stored[v1alpha1.Settings](t, "", v1alpha1.SettingsName).Spec
}

func TestExpertModePricesAndRatios(t *testing.T) {
	tab, _ := asAdmin(t, "/settings")

	tab.Click("#mode label", "Expert")
	tab.Click("#mode button", "Save")
	tab.See("#tuning", "Expert mode")
	expectJSON(t, settings(t).Tuning, `"Expert"`)
	adminCaller(t).expect("PUT /api/v1/settings/mode", `{"mode":"auto"}`, http.StatusOK, `{"mode":"auto"}`)
	expectJSON(t, settings(t).Tuning, `"Auto"`)

	tab.Type("#prices-gibMonth", "3")
	tab.Type("#prices-currency", "EUR")
	expectRefusal(t, tab, "#prices", "coreMonth", "cheap", "a number")
	tab.Type("#prices-coreMonth", "21.5")
	tab.Click("#prices button", "Save")
	tab.Miss("#prices form[data-dirty]", "")
	expectJSON(t, settings(t).Prices, `{"currency":"EUR","coreMonth":"21.5","gibMonth":"3"}`)

	tab.Type("#ratios-cpu", "4")
	tab.Click("#ratios button", "Save")
	tab.Miss("#ratios form[data-dirty]", "")
	expectJSON(t, settings(t).AllocationRatios.CPU, `"4"`)
}

// receiver is a webhook that can be switched off.
type receiver struct {
	mutex    sync.Mutex
	down     bool
	received strings.Builder
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.down {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, _ = io.Copy(&r.received, request.Body) // A broken body fails the test by its absence.
}

func (r *receiver) setDown(down bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.down = down
}

func (r *receiver) text() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.received.String()
}

func (r *receiver) await(t *testing.T, text string) {
	t.Helper()
	kit.Eventually(t, "the receiver has "+text, func() error {
		return kit.Expect(strings.Contains(r.text(), text), "it has %s", r.text())
	})
}

// It is the only parallel test that touches the receivers.
func TestARescueRingsTheBellAndReachesAReceiverThatWasDown(t *testing.T) {
	t.Parallel()
	namespace, hook := bed.Namespace(t), &receiver{}
	server := httptest.NewServer(hook)
	t.Cleanup(server.Close)
	tab, _ := asAdmin(t, "/settings")

	tab.Click("button", "Add receiver")
	tab.Type("#new-receiver-name", "ops")
	tab.Choose("#new-receiver-type", "Webhook")
	tab.Type("#new-receiver-namespaces", namespace)
	expectRefusal(t, tab, "#new-receiver", "url", "nowhere", "whole address")
	tab.Type("#new-receiver "+named("url"), server.URL+"/secret-path")
	tab.Click("#new-receiver button", "Add")
	tab.Click("#receivers button", "Send a test")
	tab.See(".toast", "test message was accepted")
	hook.await(t, `"test":true`)
	expectJSON(t, string(stored[corev1.Secret](t, sandbox.OperatorNamespace, v1alpha1.NotificationSecretName).Data["ops.url"]), `"`+server.URL+`/secret-path"`)
	expectJSON(t, browser.Eval[bool](tab, `document.documentElement.outerHTML.includes("secret-path")`), "false")

	hook.setDown(true)
	bed.Policy(t, namespace, calm)
	bed.Create(t, kit.App(namespace, "hungry").Requests("50m", "64Mi").Limits("", "64Mi").Uses("10m", "100Mi").Deployment())
	bed.AwaitPods(t, namespace, "hungry", 1, kit.Ready, func(pod *corev1.Pod) error {
		return kit.Expect(kit.Actual(pod, "app").Limits.Memory().Value() > 100<<20, "not rescued")
	})
	tab.See("#receivers", "503")
	hook.setDown(false)
	hook.await(t, `"severity":"critical"`)
	if out := bed.CLI(t, "alerts", "-n", namespace); !strings.Contains(out, "hungry") {
		t.Errorf("trimtab alerts printed %s", out)
	}

	// A kill at an owner's limit is not rescued, so its alert stays open.
	bed.Create(t, kit.App(namespace, "pinned").Requests("50m", "64Mi").Limits("", "64Mi").Uses("10m", "50Mi").Deployment())
	bed.AwaitPods(t, namespace, "pinned", 1, kit.Ready)
	bed.CLI(t, "set", "-n", namespace, "deploy/pinned", "--memory-request", "64Mi", "--memory-limit", "64Mi")
	bed.Nodes.SetUsage(simnode.Target{Namespace: namespace, Workload: "pinned"}, simnode.Use("10m", "100Mi"))
	hook.await(t, "OOMKilledAtYourLimit")

	t.Run("every metric that monitoring names exists", checkMonitoring)

	tab.Click("#bell summary", "")
	tab.See(".bell-panel", "hungry")
	tab.Click("#bell button", "Mark all as read")
	tab.Miss(".bell-panel", "hungry")
	tab.See("#open-alerts", "pinned")
	if out := bed.CLI(t, "alerts", "-n", namespace, "--open"); !strings.Contains(out, "pinned") || strings.Contains(out, "hungry") {
		t.Errorf("trimtab alerts --open printed %s", out)
	}
	bed.CLI(t, "set", "-n", namespace, "deploy/pinned", "--memory-request", "256Mi", "--memory-limit", "256Mi")
	tab.Miss("#open-alerts", "pinned")
	tab.Click("#bell summary", "")

	tab.Click("#receivers button", "Remove")
	tab.Click("#confirm button", "Go ahead")
	tab.See("#receivers", "Alerts go nowhere yet")
	expectJSON(t, len(stored[corev1.Secret](t, sandbox.OperatorNamespace, v1alpha1.NotificationSecretName).Data), "0")
}
