package sandbox

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"trimtab.dev/trimtab/test/kit"
)

const apiManifests = `
apiVersion: v1
kind: Service
metadata: {name: api-%[3]d, namespace: kube-system}
spec: {type: ExternalName, externalName: 127.0.0.1}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[2]s.%[1]s}
spec:
  group: %[1]s
  version: %[2]s
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: api-%[3]d, namespace: kube-system, port: %[3]d}
`

// RegisterAPI has a cluster's API server pass an API on to a TLS server on loopback.
func RegisterAPI(ctx context.Context, cluster *kit.Cluster, api schema.GroupVersion, listener net.Listener) error {
	objects, err := kit.Decode(fmt.Appendf(nil, apiManifests, api.Group, api.Version, listener.Addr().(*net.TCPAddr).Port))
	if err != nil {
		return err
	}
	return cluster.ApplyObjects(ctx, objects...)
}

// ServeAPI puts a handler behind an APIService until the sandbox stops, in place of any earlier one.
// The handler must answer GET /apis/GROUP/VERSION. ServeAPI returns once the API server passes that on.
func (s *Sandbox) ServeAPI(ctx context.Context, api schema.GroupVersion, handler http.Handler) error {
	cert, err := s.loopbackCertificate()
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{"h2", "http/1.1"}})
	if err != nil {
		return err
	}
	var reached atomic.Bool
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("sandbox-probe") {
				reached.Store(true)
			}
			handler.ServeHTTP(w, r)
		}),
		ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	s.stops = append(s.stops, func() { server.Close() })
	go func() { _ = server.Serve(listener) }() // it ends when it is closed

	if err := RegisterAPI(ctx, s.Cluster, api, listener); err != nil {
		return err
	}
	return kit.Poll(ctx, kit.Patience, func() error {
		err := s.Clientset.Discovery().RESTClient().Get().AbsPath("/apis", api.String()).Param("sandbox-probe", "true").Do(ctx).Error()
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", api, err)
		}
		return kit.Expect(reached.Load(), "%s is still served by an earlier handler", api)
	})
}

// loopbackCertificate is signed by the cluster's authority.
func (s *Sandbox) loopbackCertificate() (tls.Certificate, error) {
	pair, err := s.plane.Authority.Server("127.0.0.1")
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(pair.Cert, pair.Key)
}
