package install

import (
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAnInstallWithNoWebhookIsFoundUpgradedAndRemoved(t *testing.T) {
	home, ns := bed.Namespace(t), bed.Namespace(t)
	hasWebhook := func() bool {
		name := metav1.ObjectMeta{Name: "trimtab"}
		return exists(t, &admissionv1.MutatingWebhookConfiguration{ObjectMeta: name}) || exists(t, &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: name})
	}
	wantOutput(t, "install --auto --set webhook.enabled=false --export", 1, "only recommends")
	wantOutput(t, "install -n "+home+" --wait=false", 0)
	if wantOutput(t, "install --set webhook.enabled=false", 0, "only recommends", "namespace "+home); hasWebhook() {
		t.Error("the webhook is still there")
	}
	wantOutput(t, "enable "+ns, 1, "has no webhook")
	if out := bed.Run(t, "doctor").Stdout; !strings.Contains(out, "All is well") {
		t.Errorf("doctor says:\n%s", out)
	}
	wantOutput(t, "uninstall --purge --yes", 0)
	expectNothingActs(t)
	awaitNoKinds(t)
}
