// Package console tests the console in a real browser, against the sandbox and the real operator.
//
// A test that keeps to its own namespace calls t.Parallel. One that changes Settings does not.
package console

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

var (
	bed      *sandbox.Sandbox
	operator *sandbox.Operator
	stops    []func()
)

var chromium = sync.OnceValues(func() (*browser.Browser, error) {
	b, err := browser.Start()
	if err == nil {
		stops = append(stops, b.Stop)
	}
	return b, err
})

func TestMain(m *testing.M) {
	flag.DurationVar(&kit.Patience, "patience", kit.Patience, "how long a test waits for anything before it fails")
	kit.Parallel(4)
	var err error
	if bed, operator, err = sandbox.StartWithOperator(context.Background(), sandbox.Defaults()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	for _, stop := range stops {
		stop()
	}
	log, err := os.ReadFile(operator.Log)
	if err = errors.Join(err, operator.Err(), kit.CheckOperatorLog(log), bed.Stop()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func newTab(t *testing.T) *browser.Tab {
	t.Helper()
	b, err := chromium()
	if errors.Is(err, browser.ErrMissing) {
		t.Skip(err)
	}
	kit.Must(t, err)
	return b.NewTab(t)
}

// site is a console on loopback.
type site struct {
	*console.Server
	url string
}

// serve runs a console with an administrator's configuration, so that any use of it for a token's user would show.
func serve(t testing.TB, options console.Options) site {
	options.Config, options.Cluster = bed.Config, "sandbox"
	handler := console.New(t.Context(), options)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return site{handler, server.URL}
}

// asAdmin opens a page after following the one-time link.
func asAdmin(t *testing.T, path string) (*browser.Tab, site) {
	t.Helper()
	s, tab := serve(t, console.Options{Auth: console.AuthKubeconfig}), newTab(t)
	tab.Open(s.url + s.LoginPath())
	tab.Open(s.url + path)
	return tab, s
}

// account returns the token of a new ServiceAccount, which has no rights, and the subject that names it.
func account(t testing.TB) (string, v1alpha1.Subject) {
	t.Helper()
	subject := v1alpha1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceDefault, Name: kit.Name(t)}
	bed.Create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: subject.Namespace, Name: subject.Name}})
	token, err := bed.Token(t.Context(), subject.Namespace, subject.Name)
	kit.Must(t, err)
	return token, subject
}

// caller is a script with a token.
type caller struct {
	t          testing.TB
	url, token string
}

func adminCaller(t testing.TB) caller {
	t.Helper()
	token, subject := account(t)
	bed.Create(t, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: subject.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}},
	})
	c := caller{t, serve(t, console.Options{Auth: console.AuthToken, Recheck: time.Second}).url, token}
	kit.Eventually(t, "the binding holds", func() error {
		var settings struct{ Editable bool }
		return errors.Join(c.call("GET /api/v1/settings", "").decode(&settings), kit.Expect(settings.Editable, "not editable"))
	})
	return c
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (a answer) decode(into any) error { return json.Unmarshal([]byte(a.body), into) }

// call sends "METHOD PATH" with pairs of header names and values.
func (c caller) call(route, body string, headers ...string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	kit.Must(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	kit.Must(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	kit.Must(c.t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

// expect fails the test unless the answer has the status and holds the text.
func (c caller) expect(route, body string, status int, text string, headers ...string) answer {
	c.t.Helper()
	got := c.call(route, body, headers...)
	if got.status != status || !strings.Contains(got.body, text) {
		c.t.Errorf("%s %s: got %d %.600s, want %d with %q", route, body, got.status, got.body, status, text)
	}
	return got
}

const apiSizing = "deployment-api"

func api(namespace string) *kit.Workload {
	return kit.App(namespace, "api").Replicas(2).Requests("200m", "256Mi").Limits("1", "1Gi").Uses("100m", "100Mi")
}

// calm keeps a policy from shrinking anything during a test, so that only the test changes sizes.
func calm(spec *v1alpha1.SizingPolicySpec) { spec.Strategy = v1alpha1.Strategy{} }

func decided(sizing *v1alpha1.Sizing) error {
	return kit.Expect(len(sizing.Status.Containers) > 0 && sizing.Status.Pods > 0 && sizing.Status.Rollout == "", "no decision yet")
}

// measured waits for the first reading, which may come after the first decision. Warnings of harm rest on it.
func measured(sizing *v1alpha1.Sizing) error {
	return kit.Expect(len(sizing.Status.Containers) > 0 && sizing.Status.Containers[0].Memory.Usage != nil, "no reading yet")
}

// deployAPI runs the Deployment api in a new namespace, and returns that and the path of its page.
func deployAPI(t *testing.T) (namespace, path string) {
	t.Helper()
	namespace = bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	bed.Create(t, api(namespace).Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready)
	bed.AwaitSizing(t, namespace, apiSizing, decided, measured, func(s *v1alpha1.Sizing) error {
		return kit.Expect(s.Status.Policy == namespace, "the policy is %s", s.Status.Policy)
	})
	return namespace, "/workloads/" + namespace + "/" + apiSizing
}

// stored reads an object afresh.
func stored[T any, P interface {
	*T
	client.Object
}](t testing.TB, namespace, name string) P {
	t.Helper()
	object := P(new(T))
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object))
	return object
}

// expectJSON compares a value's JSON form, in whatever order the keys stand.
func expectJSON(t testing.TB, value any, want string) {
	t.Helper()
	got, err := json.Marshal(value)
	kit.Must(t, err)
	var gotValue, wantValue any
	kit.Must(t, json.Unmarshal(got, &gotValue))
	kit.Must(t, json.Unmarshal([]byte(want), &wantValue))
	if !reflect.DeepEqual(gotValue, wantValue) {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}
