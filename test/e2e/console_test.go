//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
)

const consoleHost = "trimtab.example.test"

func TestInstallTheConsoleWithTLS(t *testing.T) {
	changesTheInstallation(t)
	authority, err := pki.NewAuthority()
	kit.Must(t, err)
	issue := func() map[string][]byte {
		pair, err := authority.Server(consoleHost, "other.example.test")
		kit.Must(t, err)
		return map[string][]byte{corev1.TLSCertKey: pair.Cert, corev1.TLSPrivateKeyKey: pair.Key}
	}
	ns := bed.Namespace(t)
	bed.CLI(t, "enable", ns)
	bed.Create(t, bed.App(ns, "api").Requests("10m", "32Mi").Deployment())
	app := bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-api")

	early := bed.Run(t, "install", "--timeout", "10s", "--set", "console.enabled=true", "--set", "console.tlsSecret=console-tls", "--set", "console.hosts={"+consoleHost+"}")
	if early.Code == 0 || !strings.Contains(early.Stderr, "console-tls") {
		t.Errorf("with no Secret, install must fail and name it, but gave %+v", early)
	}
	secret := &corev1.Secret{Type: corev1.SecretTypeTLS, Data: issue()}
	createBeside(t, "console-tls", secret)
	bed.CLI(t, "install")
	console := awaitComponent(t, "console", kit.Ready)
	address := forwardConsole(t)

	viewer, editor := newBrowser(t, address, authority), newBrowser(t, address, authority)
	viewer.expect(http.StatusUnauthorized, "token", http.MethodGet, "/", "")
	viewer.signIn(tokenOf(t, ns, "view"))
	editor.signIn(tokenOf(t, ns, "edit"))
	viewer.expect(http.StatusOK, "deployment-api", http.MethodGet, "/api/v1/workloads", "")
	viewer.expect(http.StatusOK, "deployment-api", http.MethodGet, "/workloads", "")

	path, change := "/api/v1/workloads/"+ns+"/deployment-api/containers/app", `{"cpu": {"request": "70m", "limit": "1"}, "confirm": true}`
	viewer.expect(http.StatusForbidden, "Forbidden", http.MethodPatch, path, change)
	editor.expect(http.StatusOK, "", http.MethodPatch, path, change)
	bed.AwaitPods(t, ns, "api", 1, samePodAs(app), kit.HasRequests("70m", ""), kit.NeverRestarted, bed.InCgroup(t))

	stranger := newBrowser(t, address, authority)
	stranger.host = "other.example.test"
	stranger.expect(http.StatusForbidden, "console.hosts", http.MethodGet, "/", "")

	bed.Update(t, secret, func() { secret.Data = issue() })
	syncVolumes(t, console)
	renewed, _ := pem.Decode(secret.Data[corev1.TLSCertKey])
	kit.Eventually(t, "the console serves the renewed certificate, to a user who is still signed in", func() error {
		served := viewer.expect(http.StatusOK, "", http.MethodGet, "/api/v1/session", "")
		return kit.Expect(bytes.Equal(served.Raw, renewed.Bytes), "it serves the first one")
	})
	awaitComponent(t, "console", samePodAs([]corev1.Pod{*console}), kit.Ready, kit.NeverRestarted)
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
}

// forwardConsole runs the documented kubectl port-forward, and returns its address.
func forwardConsole(t *testing.T) string {
	t.Helper()
	kubectl, err := programs.Find(t.Context(), "kubectl")
	kit.Must(t, err)
	ports, err := process.FreePorts(1)
	kit.Must(t, err)
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	forward, err := process.Start(log, kubectl, "--kubeconfig", bed.Kubeconfig, "--cache-dir", dir,
		"-n", operatorNamespace, "port-forward", "service/trimtab-console", fmt.Sprintf("%d:8484", ports[0]))
	kit.Must(t, err)
	t.Cleanup(func() {
		if forward.Kill(); t.Failed() {
			t.Log(process.Tail(log, 10))
		}
	})
	kit.Must(t, forward.Await(t.Context(), func(context.Context) error {
		return kit.Expect(strings.Contains(process.Tail(log, 5), "Forwarding from"), "it does not forward yet")
	}))
	return fmt.Sprintf("127.0.0.1:%d", ports[0])
}

// tokenOf returns the token of a new account that has one of Kubernetes' own roles in a namespace.
func tokenOf(t *testing.T, namespace, role string) string {
	t.Helper()
	name := metav1.ObjectMeta{Namespace: namespace, Name: role}
	bed.Create(t, &corev1.ServiceAccount{ObjectMeta: name}, &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: role}},
	})
	issued, err := bed.Clientset.CoreV1().ServiceAccounts(namespace).CreateToken(t.Context(), role, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	kit.Must(t, err)
	return issued.Status.Token
}

// browser keeps cookies and verifies certificates. Every host name leads it to one address.
type browser struct {
	t      *testing.T
	host   string
	client *http.Client
}

func newBrowser(t *testing.T, address string, authority *pki.Authority) *browser {
	t.Helper()
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(authority.Cert)
	jar, err := cookiejar.New(nil)
	kit.Must(t, err)
	return &browser{t, consoleHost, &http.Client{Jar: jar, Timeout: kit.Patience, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}}
}

func (b *browser) signIn(token string) {
	b.t.Helper()
	b.expect(http.StatusOK, "", http.MethodPost, "/login", url.Values{"token": {token}}.Encode())
	if plain := b.client.Jar.Cookies(&url.URL{Scheme: "http", Host: b.host}); len(plain) > 0 {
		b.t.Errorf("the cookie %s would be sent without TLS", plain[0].Name)
	}
}

// expect requires an answer's status and a part of its text, and returns the certificate that it came with.
func (b *browser) expect(status int, text, method, path, body string) *x509.Certificate {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, "https://"+b.host+path, strings.NewReader(body))
	kit.Must(b.t, err)
	request.Header.Set("Origin", "https://"+b.host)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(path, "/api/") {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := b.client.Do(request)
	kit.Must(b.t, err)
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(got), text) {
		b.t.Fatalf("%s %s: want %d with %q, got %d (%v):\n%s", method, path, status, text, response.StatusCode, err, got)
	}
	return response.TLS.PeerCertificates[0]
}
