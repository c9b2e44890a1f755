package console

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
)

// editorOf returns the token of someone with the role edit in these namespaces, and no other right.
func editorOf(t *testing.T, namespaces ...string) string {
	t.Helper()
	token, subject := account(t)
	for _, namespace := range namespaces {
		bed.Create(t, &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: subject.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
			Subjects: []rbacv1.Subject{{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}},
		})
	}
	return token
}

func TestAnEditorOfPlainNamespacesSeesTheirAlertsAndALateOneIsUnread(t *testing.T) {
	t.Parallel()
	shop, depot := bed.Namespace(t), bed.Namespace(t)
	token, late := editorOf(t, shop, depot), alert("slow", "written late")
	writeJournal(t, shop, alert("api", "on time"))
	tab := signIn(t, serve(t, console.Options{Auth: console.AuthToken, Recheck: time.Second}), token, "/log")
	tab.See("#rows", "No namespace is in view")
	inspect(t, tab, "confined")
	for _, namespace := range []string{shop, depot} {
		tab.Type("html[data-ready] #confined input", namespace)
		tab.Click("#confined button", "Open")
		tab.See("html[data-ready] #confined", namespace)
	}

	// Another console has not met this user, so it can know the namespaces only from the browser.
	s := serve(t, console.Options{Auth: console.AuthToken})
	tab.Open(s.url + "/")
	tab.Paste("#token", token)
	tab.Click("button", "Sign in")
	tab.Click("html[data-ready] #bell summary", "")
	tab.See(".bell-panel", "on time")
	tab.Click("#bell button", "Mark all as read")
	tab.Miss(".bell-panel", "on time")
	writeJournal(t, depot, late)
	tab.See(".bell-panel", "written late")
	tab.Miss(".bell-panel", "on time")
}

func TestTheLogFindsASizeThatItShows(t *testing.T) {
	t.Parallel()
	namespace, entry := bed.Namespace(t), alert("api", "Demand fell.")
	entry.Resource, entry.From.Request, entry.To.Request = "cpu", new(resource.MustParse("2")), new(resource.MustParse("347m"))
	writeJournal(t, namespace, entry, alert("other", "Something else."))
	tab, _ := asAdmin(t, "/log?namespace="+namespace)
	tab.See("#rows", "CPU 2 cores → 347m")
	tab.Type("input[type=search]", "2 cores → 347m")
	tab.See("#rows", "1 record")
	tab.See("#rows", "Demand fell.")
}

func TestAnEndedSessionLeadsToTheSignInAndLosesNoEdit(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	token := editorOf(t, namespace)
	tab := signIn(t, serve(t, console.Options{Auth: console.AuthToken, Recheck: time.Second}), token, path)
	tab.Type("#editor fieldset:enabled "+named("cpu.fixed"), "300m")
	browser.Eval[bool](tab, `Boolean(fetch("/logout", { method: "POST" }))`)
	tab.See("#signed-out a", "Sign in again")
	expectJSON(t, tab.Value(named("cpu.fixed")), `"300m"`)

	tab.Click("#editor button", "Discard")
	tab.Paste("html[data-ready] #token", token)
	tab.Click("button", "Sign in")
	tab.See("#editor", "Set your own size")
	expectOwnerValues(t, namespace, "null")
}

func TestTheOverviewTheListTheFileAndStatusAgree(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	bed.Create(t, api(namespace).Requests("300m", "256Mi").Deployment(), kit.App(namespace, "busy").Requests("150m", "64Mi").Uses("900m", "30Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)
	bed.CLI(t, "set", "-n", namespace, "deploy/api", "--cpu-request", "600m")
	bed.CLI(t, "autoscale", "-n", namespace, "deploy/busy", "--min", "1", "--max", "2")
	bed.AwaitPods(t, namespace, "api", 2, kit.HasRequests("600m", "256Mi"))
	// 600m more than the 900m that are declared is 66.7%, which rounding and cutting would give differently.
	kit.Eventually(t, "status has the figures", func() error {
		out := bed.CLI(t, "status", "-n", namespace)
		return kit.Expect(strings.Contains(out, "Requests freed:   CPU none (600m more, +67%)") && strings.Contains(out, "Needs attention:  1 workload;"), "%s", out)
	})
	tab, s := asAdmin(t, "/?namespace="+namespace)
	tab.See(".tile:first-child", "CPU added")
	tab.See(".tile:first-child .badge", "67%")
	tab.See(".tile[href='#attention'] .tile-value", "1")
	tab.Open(s.url + "/workloads?state=attention&namespace=" + namespace)
	tab.See("#rows", "1 workload")
	tab.Open(s.url + "/workloads?namespace=" + namespace)
	freed := "−0.6 cores"
	if price := summary.Price(size.Amounts{600}, settings(t).Prices); price != nil { // An earlier test may have set prices.
		freed = fmt.Sprintf("−%.2f", price.Amount)
	}
	tab.See("#rows tbody tr:first-child", freed)

	file := adminCaller(t).expect("GET /api/v1/workloads?format=csv&namespace="+namespace, "", http.StatusOK, "possible_cpu_millicores")
	rows, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	kit.Must(t, err)
	saved, attention := slices.Index(rows[0], "saved_cpu_millicores"), slices.Index(rows[0], "needs_attention")
	expectJSON(t, []string{rows[1][saved], rows[1][attention], rows[2][attention]}, `["-600","false","true"]`)
}

// It changes Settings, and so runs alone.
func TestLongNamesAndExpertModeFitAPhone(t *testing.T) {
	namespace, name := bed.Namespace(t), strings.Repeat("w", 63)
	bed.Policy(t, namespace, calm)
	bed.Create(t, kit.App(namespace, name).Requests("100m", "64Mi").Container(strings.Repeat("c", 63)).Requests("100m", "64Mi").Deployment())
	bed.AwaitSizing(t, namespace, "deployment-"+name, decided)
	var alerts []v1alpha1.JournalEntry
	for i := range 2 * v1alpha1.JournalEntriesPerSeverity {
		alerts = append(alerts, alert(name, strings.Repeat("m", 200)))
		alerts[i].Severity = []v1alpha1.Severity{v1alpha1.SeverityWarning, v1alpha1.SeverityCritical}[i%2]
	}
	writeJournal(t, bed.Namespace(t), alerts...)
	admin := adminCaller(t)
	bed.CLI(t, "tuning", "expert")
	defer bed.CLI(t, "tuning", "auto")
	tab, path := signIn(t, site{url: admin.url}, admin.token, "/"), "/workloads/"+namespace+"/deployment-"+name
	for i, page := range []string{"/?namespace=" + namespace, "/workloads?namespace=" + namespace, path, path + "/scale", "/log?workload=deployment-" + name} {
		tab.Open(admin.url + page)
		tab.See("#tuning", "Expert mode")
		inspect(t, tab, fmt.Sprint("long-", i))
	}
}
