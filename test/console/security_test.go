package console

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
)

func alert(workload, message string) v1alpha1.JournalEntry {
	now := time.Now()
	return v1alpha1.JournalEntry{
		ID: fmt.Sprintf("%016x", now.UnixMicro()), Time: metav1.NewTime(now), Severity: v1alpha1.SeverityCritical, Action: v1alpha1.ActionNotice,
		Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: workload}, Reason: "OOMKilled", Message: message,
	}
}

func writeJournal(t testing.TB, namespace string, entries ...v1alpha1.JournalEntry) {
	t.Helper()
	bed.Create(t, &v1alpha1.Journal{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.JournalName}, Entries: entries})
}

func TestTheCommandPrintsALinkThatWorksOnce(t *testing.T) {
	t.Parallel()
	command := bed.Command(t.Context(), "console", "--address", "127.0.0.1:0")
	stdout, err := command.StdoutPipe()
	kit.Must(t, err)
	kit.Must(t, command.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	kit.Must(t, err)
	link, err := url.Parse(strings.TrimSpace(line))
	kit.Must(t, err)

	visitor := caller{t: t, url: "http://" + link.Host}
	visitor.expect("GET /api/v1/workloads", "", http.StatusUnauthorized, "one-time link")
	visitor.expect("GET /login?code=wrong", "", http.StatusUnauthorized, "has been used")
	session := visitor.expect("GET "+link.RequestURI(), "", http.StatusSeeOther, "").header.Get("Set-Cookie")
	if !strings.Contains(session, "HttpOnly") {
		t.Errorf("scripts can read the cookie %s", session)
	}
	cookie, _, _ := strings.Cut(session, ";")
	visitor.expect("GET /api/v1/settings/mode", "", http.StatusOK, `{"mode":"auto"}`, "Cookie", cookie)
	visitor.expect("GET "+link.RequestURI(), "", http.StatusUnauthorized, "has been used")

	kit.Must(t, command.Process.Signal(syscall.SIGTERM))
	kit.Must(t, command.Wait())
	if result := bed.Run(t, "console", "--address", ":0"); result.Code == 0 || !strings.Contains(result.Stderr, "loopback only") {
		t.Errorf("with the kubeconfig on every address: %+v", result)
	}
}

func TestRequestsWithNoLoginAForeignHostOrAForeignOriginAreRefused(t *testing.T) {
	t.Parallel()
	admin := adminCaller(t)
	const change, expert = "PUT /api/v1/settings/mode", `{"mode":"expert"}`
	for _, token := range []string{"", "not-a-token"} {
		for _, route := range []string{"GET /", "GET /settings", "GET /api/v1/workloads", change} {
			caller{t, admin.url, token}.expect(route, expert, http.StatusUnauthorized, "")
		}
	}
	for _, route := range []string{"GET /", "GET /login", "GET /api/v1/workloads", change} {
		admin.expect(route, expert, http.StatusForbidden, "ForeignHost", "Host", "other.example")
		admin.expect(route, expert, http.StatusForbidden, "ForeignOrigin", "Origin", "https://other.example")
		admin.expect(route, expert, http.StatusForbidden, "ForeignOrigin", "Origin", "null")
	}
	admin.expect(change, expert, http.StatusForbidden, "ForeignOrigin", "Sec-Fetch-Site", "cross-site")
	admin.expect(change, expert, http.StatusUnsupportedMediaType, "application/json", "Content-Type", "text/plain")
	admin.expect("GET /api/v1/settings/mode", "", http.StatusOK, `"auto"`, "Origin", admin.url)

	policy := admin.expect("GET /", "", http.StatusOK, "").header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the content security policy is %q", policy)
	}

	proxy := caller{t: t, url: serve(t, console.Options{Auth: console.AuthToken, Hosts: []string{"trimtab.example"}}).url}
	proxy.expect("GET /api/v1/session", "", http.StatusOK, `"user":"system:serviceaccount:default:`,
		"Host", "trimtab.example", "X-Forwarded-Access-Token", admin.token, "Impersonate-User", "someone")
}

func TestMarkupStaysTextInThePageAndInCSV(t *testing.T) {
	t.Parallel()
	const markup, formula = `<i id="markup">"a" & 'b'</i>`, `=SUM(1,2)`
	namespace, project := bed.Namespace(t), kit.Name(t)[:6]
	writeJournal(t, namespace, alert(markup, markup), alert("api", formula))
	bed.Create(t, &v1alpha1.Project{ObjectMeta: metav1.ObjectMeta{Name: project}, Spec: v1alpha1.ProjectSpec{DisplayName: markup}})

	tab, s := asAdmin(t, "/log")
	for _, page := range [][2]string{{"/log?namespace=" + namespace, "#rows .name"}, {"/projects?q=" + url.QueryEscape(markup), "#projects h2"}} {
		tab.Open(s.url + page[0])
		tab.See(page[1], markup)
		expectJSON(t, browser.Eval[int](tab, `document.querySelectorAll("#markup").length`), "0")
	}

	file := adminCaller(t).expect("GET /api/v1/log?format=csv&namespace="+namespace, "", http.StatusOK, `"'`+formula+`"`)
	rows, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	kit.Must(t, err)
	if len(rows) != 3 || rows[2][len(rows[2])-1] != markup {
		t.Errorf("the file reads as %q", rows)
	}
}

func TestTheAPINamesWhatIsWrongWithARequest(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	admin, container := adminCaller(t), "PATCH /api/v1"+path+"/containers/app"
	for _, c := range []struct {
		route, body string
		status      int
		text        string
	}{
		{container, `{"cpu":`, 400, "not what this route takes"},
		{container, `{"cpus":{}}`, 400, "cpus"},
		{container, `{}`, 422, "nothing was edited"},
		{container, `{"cpu":{"fixed":1}}`, 422, `"field":"cpu.fixed"`},
		{container, `{"cpu":{"fixed":"-1"}}`, 422, `"field":"cpu.fixed"`},
		{container, `{"cpu":{"fixed":"1","limit":"2"}}`, 422, "not both"},
		{container, `{"cpu":{"fixed":"1","version":"old"}}`, 409, "CPU is now automatic"},
		{container, `{"memory":{"fixed":"64Mi"}}`, 428, "likely to be killed"},
		{container, strings.Repeat(" ", 300<<10), 413, "256 KiB"},
		{container + "x", `{"cpu":{"fixed":"1"}}`, 422, "appx"},
		{"PATCH /api/v1" + path + "/options", `{"profile":"none-such"}`, 422, "none-such"},
		{"PUT /api/v1" + path + "/pause", `{"for":"soon"}`, 422, `"field":"for"`},
		{"PUT /api/v1" + path + "/scale", `{"mode":"fixed","replicas":0}`, 428, "is stopped"},
		{"PUT /api/v1" + path + "/scale", `{"mode":"fixed","replicas":-1}`, 422, "replicas"},
		{"PUT /api/v1/settings/mode", `{"mode":"manual"}`, 422, "auto or expert"},
		{"PUT /api/v1/settings/ratios", `{"cpu":"0"}`, 422, `"field":"cpu"`},
		{"GET /api/v1/workloads?sort=colour", "", 422, "sort must be one of"},
		{"GET /api/v1" + path + "x", "", 404, "NotFound"},
		{"GET /api/v1/nothing", "", 404, "the API has no"},
	} {
		admin.expect(c.route, c.body, c.status, c.text)
	}
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Generation, "1")
}
