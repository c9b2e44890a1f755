package faults

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"trimtab.dev/trimtab/test/controlplane"
)

// spoiler answers one of the operator's requests. pass sends it on to the API server.
type spoiler func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// relay stands between the operator and the sandbox's API server.
type relay struct {
	server     *httptest.Server
	kubeconfig string
	spoiler    atomic.Pointer[spoiler]
}

func newRelay(operatorKubeconfig string) (*relay, error) {
	config, err := clientcmd.BuildConfigFromFlags("", operatorKubeconfig)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	pass := httputil.NewSingleHostReverseProxy(target)
	pass.FlushInterval, pass.ErrorLog = -1, log.New(io.Discard, "", 0)
	if pass.Transport, err = rest.TransportFor(config); err != nil {
		return nil, err
	}
	r := &relay{kubeconfig: operatorKubeconfig + "-relay"}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if spoil := r.spoiler.Load(); spoil != nil {
			(*spoil)(w, request, pass)
		} else {
			pass.ServeHTTP(w, request)
		}
	}))
	return r, controlplane.WriteKubeconfig(r.kubeconfig, &rest.Config{Host: r.server.URL})
}

func (r *relay) close() {
	r.server.CloseClientConnections()
	r.server.Close()
}

// spoil puts a spoiler in place until mend or the end of the test.
func (r *relay) spoil(t *testing.T, s spoiler) {
	t.Helper()
	r.spoiler.Store(&s)
	t.Cleanup(r.mend)
}

func (r *relay) mend() { r.spoiler.Store(nil) }

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") }

// rewrite passes a request on, and lets edit change a successful answer.
func rewrite[T any](w http.ResponseWriter, r *http.Request, pass http.Handler, edit func(*T)) {
	r.Header.Set("Accept", "application/json")
	r.Header.Del("Accept-Encoding")
	answer := httptest.NewRecorder()
	pass.ServeHTTP(answer, r)
	var object T
	if answer.Code == http.StatusOK && json.Unmarshal(answer.Body.Bytes(), &object) == nil {
		edit(&object)
		data, _ := json.Marshal(object) // It was JSON a moment ago.
		answer.Body = bytes.NewBuffer(data)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}
