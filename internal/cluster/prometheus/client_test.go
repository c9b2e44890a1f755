package prometheus

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// gate stands before Prometheus, as a proxy or a query frontend does. It passes on the requests that answer leaves alone.
func gate(t *testing.T, prometheus string, answer func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	t.Helper()
	target, err := url.Parse(prometheus)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answer(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var someUsage = Query{Window: Last(time.Hour, DefaultStep, now), Namespace: "slow"}

func wantFailure(t *testing.T, config Config, message, hint string) {
	t.Helper()
	_, err := connect(t, config).Usage(t.Context(), someUsage)
	failure, ok := errors.AsType[*Error](err)
	if !ok || !strings.Contains(err.Error(), message) || !strings.Contains(failure.Hint(), hint) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v, want an error with %q and a hint with %q", err, message, hint)
	}
}

func testAccess(t *testing.T, prometheus string) {
	server := gate(t, prometheus, func(w http.ResponseWriter, r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		known := r.Header.Get("Authorization") == "Bearer s3cret" || (user == "ann" && password == "s3cret")
		if !known || r.Header.Get("X-Scope-OrgID")+r.Header.Get("Thanos-Tenant") != "shop" {
			http.Error(w, "who are you", http.StatusUnauthorized)
			return true
		}
		return false
	})
	server.StartTLS()
	authority := file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	withUser := func(password string) string { return strings.Replace(server.URL, "://", "://ann:"+password+"@", 1) }
	secret := file(t, "\ufeffs3cret\r\n")
	for name, config := range map[string]Config{
		"a token":               {URL: server.URL + "/graph?g0.expr=up", TokenFile: secret, CAFile: authority, Tenant: "shop"},
		"a password":            {URL: server.URL + "/", Username: "ann", PasswordFile: secret, CAFile: authority, Tenant: "shop", TenantHeader: "Thanos-Tenant"},
		"a password in the URL": {URL: withUser("s3cret"), InsecureSkipTLSVerify: true, Tenant: "shop"},
	} {
		if client := connect(t, config); len(read(t, client, someUsage)) != 1 || client.String() != server.URL {
			t.Errorf("%s: nothing was read from %s", name, client)
		}
	}
	wantFailure(t, Config{URL: withUser("s3cret"), Tenant: "shop"}, "certificate", "--prometheus-ca-file")
	wantFailure(t, Config{URL: withUser("s3cret"), CAFile: authority}, "401: who are you", "--prometheus-tenant")

	rotated := file(t, "old")
	client := connect(t, Config{URL: server.URL, TokenFile: rotated, CAFile: authority, Tenant: "shop"})
	if err := os.WriteFile(rotated, []byte("s3cret"), 0o600); err != nil {
		t.Fatal(err)
	}
	read(t, client, someUsage)
	t.Setenv(TokenVariable, "s3cret")
	read(t, connect(t, Config{URL: server.URL, CAFile: authority, Tenant: "shop"}), someUsage)
}

func testFaults(t *testing.T, prometheus string) {
	serve := func(answer func(call int32, w http.ResponseWriter, r *http.Request) bool) Config {
		var calls atomic.Int32
		server := gate(t, prometheus, func(w http.ResponseWriter, r *http.Request) bool { return answer(calls.Add(1), w, r) })
		server.Start()
		return Config{URL: server.URL}
	}
	failFirst := func(n int32, status int, body string) Config {
		return serve(func(call int32, w http.ResponseWriter, _ *http.Request) bool {
			if call <= n {
				w.WriteHeader(status)
				fmt.Fprint(w, body)
			}
			return call <= n
		})
	}
	const always = 1 << 20
	partial := `{"status":"success","data":[],"warnings":["store eu-2 is down"]}`
	for name, config := range map[string]Config{
		"a busy server": failFirst(2, http.StatusTooManyRequests, "too many outstanding requests"), "a restart": failFirst(1, http.StatusBadGateway, ""),
		"remarks on the query": failFirst(1, http.StatusOK, `{"status":"success","isPartial":false,"data":[],"warnings":["PromQL info: no counter"]}`),
		"one partial answer":   failFirst(1, http.StatusOK, partial), "a timeout": failFirst(1, http.StatusGatewayTimeout, ""),
	} {
		usage, err := connect(t, config).Usage(t.Context(), someUsage)
		if err != nil || len(usage.Series(usage.WorkloadNames())[0].Rows) != 13 {
			t.Errorf("%s was not got over: %v", name, err)
		}
	}
	for _, path := range []string{"/labels", "/query_range", "/series"} {
		for mark, cause := range map[string]string{`"warnings":["store eu-2 is down"]`: "store eu-2 is down", `"isPartial": true`: "a storage node"} {
			data := map[bool]string{true: `{"resultType":"matrix","result":[]}`, false: "[]"}[path == "/query_range"]
			wantFailure(t, serve(func(_ int32, w http.ResponseWriter, r *http.Request) bool {
				if strings.HasSuffix(r.URL.Path, path) {
					fmt.Fprintf(w, `{"status":"success",%s,"data":%s}`, mark, data)
				}
				return strings.HasSuffix(r.URL.Path, path)
			}), cause, "every part of the store")
		}
	}
	withQuery := serve(func(_ int32, _ http.ResponseWriter, r *http.Request) bool {
		if got := r.URL.Query(); !slices.Equal(got["tenant"], []string{"a=s3cret", "b"}) || got.Has("g0.expr") {
			t.Errorf("%s lacks the query of the address, or has that of the page", r.URL)
		}
		return false
	})
	for _, page := range []string{"", "/graph", "/query", "/vmui/", "/api/v1/query"} {
		if client := connect(t, Config{URL: withQuery.URL + page + "?tenant=a%3Ds3cret&g0.expr=up&tenant=b"}); len(read(t, client, someUsage)) != 1 || client.String() != withQuery.URL {
			t.Errorf("nothing was read from %s", client)
		}
	}
	wantFailure(t, failFirst(always, http.StatusOK, "<html>Sign in</html>"), "not that of a query API", "/api/v1/query")
	wantFailure(t, failFirst(always, http.StatusNotFound, "404 page not found"), "404", "/api/v1/query")
	wantFailure(t, failFirst(always, http.StatusUnprocessableEntity, `{"status":"error","error":"too many samples"}`), "too many samples", "--step")

	elsewhere := serve(func(int32, http.ResponseWriter, *http.Request) bool {
		t.Error("a redirect to another server was followed")
		return true
	})
	redirecting := serve(func(_ int32, w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		return true
	})
	redirecting.TokenFile = file(t, "s3cret")
	wantFailure(t, redirecting, "redirects", "/api/v1/query")
}

func TestBadSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }))
	defer server.Close()
	for want, config := range map[string]Config{
		"is not a URL":             {URL: "ann:s3cret@" + server.Listener.Addr().String()},
		"no such file":             {URL: server.URL, TokenFile: filepath.Join(t.TempDir(), "missing")},
		"as one line":              {URL: server.URL, TokenFile: file(t, "s3cret\nmore")},
		"holds no PEM":             {URL: server.URL, CAFile: file(t, "text")},
		"give one of them":         {URL: server.URL, TokenFile: file(t, "s3cret"), Username: "ann"},
		"no --prometheus-username": {URL: server.URL, PasswordFile: file(t, "s3cret")},
		"not the name of a label":  {URL: server.URL, Labels: map[string]string{`a="b",c`: "d"}},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
