package console

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

// These change the receivers, and so run alone.

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func addReceiver(t *testing.T, admin caller, name, url, namespace string) {
	t.Helper()
	admin.expect("POST /api/v1/settings/receivers", fmt.Sprintf(`{"name":%q,"type":"Webhook","url":%q,"namespaces":[%q]}`, name, url, namespace), http.StatusOK, "")
	t.Cleanup(func() {
		none := func(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.OperatorNamespace, Name: v1alpha1.NotificationSecretName}}
		kit.Must(t, bed.Client.Patch(context.Background(), &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}, none(`{"spec":{"notifications":null}}`)))
		kit.Must(t, bed.Client.Patch(context.Background(), secret, none(`{"data":null}`)))
	})
}

func TestEachOfThreeTestsAtOnceHasItsResultAlsoAfterAReload(t *testing.T) {
	admin, hooks := adminCaller(t), map[string]*receiver{"one": {}, "two": {down: true}, "three": {}}
	for name, hook := range hooks {
		addReceiver(t, admin, name, listen(t, hook), "none")
	}
	tab, s := asAdmin(t, "/settings")
	for name := range hooks {
		tab.Click("#test_"+name, "")
	}
	tab.See(".toast", "to two was not delivered: the receiver answered 503")
	hooks["one"].await(t, `"test":true`)
	hooks["three"].await(t, `"test":true`)
	tab.Open(s.url + "/settings")
	for name, result := range map[string]string{"one": "was accepted", "two": "failed: the receiver answered 503", "three": "was accepted"} {
		tab.See("#receivers li:has(#test_"+name+")", result)
	}
	inspect(t, tab, "receivers")
	for _, status := range stored[v1alpha1.Settings](t, "", v1alpha1.SettingsName).Status.Notifications.Receivers {
		if status.TestID == "" || (status.TestError != "") != (status.Name == "two") {
			t.Errorf("the status is %+v", status)
		}
	}
}

func TestACorrectedReceiverIsTriedAtOnceAndAWiderOneGetsOnlyWhatIsNew(t *testing.T) {
	shop, depot, admin, hook := bed.Namespace(t), bed.Namespace(t), adminCaller(t), &receiver{}
	for _, namespace := range []string{shop, depot} {
		old := alert("api", "old news")
		old.Time.Time, old.ID = old.Time.Add(-2*time.Second), "0000000000000001"
		writeJournal(t, namespace, old)
	}
	record := func(namespace, message string) {
		journal := stored[v1alpha1.Journal](t, namespace, v1alpha1.JournalName)
		bed.Update(t, journal, func() { journal.Entries = append([]v1alpha1.JournalEntry{alert("api", message)}, journal.Entries...) })
	}
	addReceiver(t, admin, "team", listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})), shop)
	record(depot, "old news, after the receiver was added")
	record(shop, "held up")
	tab, _ := asAdmin(t, "/settings")
	tab.See("#receivers", "1 alert waiting")

	tab.Click("#receivers button", "Edit")
	expectRefusal(t, tab, open, "namespaces", "Shop", "lower-case")
	tab.Type(open+named("namespaces"), shop+", "+depot)
	tab.Type(open+named("url"), listen(t, hook))
	tab.Click(open+"button", "Save")
	hook.await(t, "held up")
	record(depot, "fresh")
	hook.await(t, "fresh")
	if got := hook.text(); strings.Contains(got, "old news") {
		t.Errorf("the receiver got %s", got)
	}
	expectJSON(t, len(settings(t).Notifications.Receivers[0].Namespaces), "2")
}
