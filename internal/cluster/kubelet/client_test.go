package kubelet

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/cadvisor"
	"trimtab.dev/trimtab/test/pki"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var authority = must(pki.NewAuthority())

func trusting() Client {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(authority.Cert)
	return Client{Authorities: pool, Token: "secret", Timeout: time.Minute}
}

// serve runs the kubelet of the node "node-a", with a certificate for one name.
func serve(t testing.TB, signer *pki.Authority, name string, handler http.HandlerFunc) *corev1.Node {
	t.Helper()
	pair, server := must(signer.Server(name)), httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(pair.Cert, pair.Key))}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	node := &corev1.Node{}
	node.Name, node.Status.Addresses = "node-a", []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(server.Listener.Addr().(*net.TCPAddr).Port)
	return node
}

func TestOnlyAKubeletWhoseCertificateVerifiesGetsTheToken(t *testing.T) {
	for name, c := range map[string]struct {
		signer  *pki.Authority
		name    string
		trusted bool
	}{
		"for its address":        {authority, "127.0.0.1", true},
		"for its name":           {authority, "node-a", true},
		"for another node":       {authority, "node-b", false},
		"from another authority": {must(pki.NewAuthority()), "127.0.0.1", false},
		"from one, for its name": {must(pki.NewAuthority()), "node-a", false},
	} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Value
			node := serve(t, c.signer, c.name, func(w http.ResponseWriter, r *http.Request) {
				asked.Store(r.URL.Path + " " + r.Header.Get("Authorization"))
				_, _ = w.Write(textOf(t, podAt(0, 0, cadvisor.Counters{})))
			})
			_, err := trusting().Read(t.Context(), node)
			if c.trusted && (err != nil || asked.Load() != "/metrics/cadvisor Bearer secret") || !c.trusted && (!errors.Is(err, ErrUnverified) || asked.Load() != nil) {
				t.Errorf("the kubelet was asked %v, and the error is %v", asked.Load(), err)
			}
		})
	}
}

func TestAKubeletThatMisbehavesIsNamedForIt(t *testing.T) {
	for says, handler := range map[string]http.HandlerFunc{
		"refuses the token with status 403": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"answers with status 302": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("a redirect was followed")
			}
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		},
		"larger than 64 MiB": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.Copy(must(gzip.NewWriterLevel(w, gzip.BestSpeed)), endless(strings.Repeat("#", 4000)))
		},
		"no whole page in": func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	} {
		client := trusting()
		if says == "no whole page in" {
			client.Timeout = 100 * time.Millisecond
		}
		if _, err := client.Read(t.Context(), serve(t, authority, "127.0.0.1", handler)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

// BenchmarkPage reads a node of 100 pods over TLS, all with CPU limits and a third with a sidecar. The server's share, which is
// the handshake and sending a page that is compressed already, is counted too.
func BenchmarkPage(b *testing.B) {
	random, pods := rand.New(rand.NewPCG(1, 2)), make([]cadvisor.Pod, 100)
	for i := range pods {
		pods[i] = cadvisor.Pod{
			Namespace: fmt.Sprint("team-", i), Name: fmt.Sprintf("service-%d-%x", i, random.Uint64()), At: noon.Add(time.Duration(random.IntN(1e4)) * time.Millisecond),
			UID: fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()),
		}
		for _, name := range []string{"app", "proxy"}[:1+(i+2)%3/2] {
			pods[i].Containers = append(pods[i].Containers, cadvisor.Container{Name: name, Image: "registry.example.test/team/" + name + ":1.2.3", Counters: cadvisor.Counters{
				Limited: true, Periods: float64(random.IntN(1e7)), Throttled: float64(random.IntN(1e3)), CPU: 1e5 * random.Float64(), Own: float64(random.IntN(1e9)),
			}})
		}
	}
	text := textOf(b, pods...)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(text); errors.Join(err, zipper.Close()) != nil {
		b.Fatal(err)
	}
	node, client := serve(b, authority, "127.0.0.1", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(zipped.Bytes())
	}), trusting()
	var tally Tally
	b.ReportAllocs()
	for b.Loop() {
		tally = tally.Next(must(client.Read(b.Context(), node)), noFocus)
	}
	b.ReportMetric(float64(len(text))/mi, "MiB/page")
	b.ReportMetric(float64(zipped.Len())/1024, "KiB-sent/page")
}
