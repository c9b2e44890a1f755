package simnode

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/test/cadvisor"
)

const (
	periodsPerSecond = 10
	// verdictLife is how long a kubelet trusts what the API server said of a token.
	verdictLife = 2 * time.Minute
)

// count advances the kernel's counters. A container that works in bursts above its limit is
// stopped in the share of its periods by which the limit falls short, and waits for as long.
func (p *pod) count(c *container, now time.Time) {
	seconds, limit := now.Sub(c.countedAt).Seconds(), c.actuated.Limits.Cpu().MilliValue()
	var stopped float64
	switch {
	case limit == 0:
	case c.need.MilliCPU > limit:
		stopped = 1
	case c.need.BurstCPU > limit:
		stopped = 1 - float64(limit)/float64(c.need.BurstCPU)
	}
	if c.usage.MilliCPU < c.need.MilliCPU && stopped < 1 { // Only the pod's own limit is in the way.
		p.throttled += periodsPerSecond * seconds
	}
	counters := &c.counters
	if counters.Limited = limit > 0; counters.Limited {
		counters.Periods += periodsPerSecond * seconds
		counters.Throttled += periodsPerSecond * seconds * stopped
	}
	// A real container always waits a little.
	counters.CPUWait += seconds * max(stopped, float64(c.need.WaitPercent)/100, 0.001)
	counters.CPU += seconds * float64(c.usage.MilliCPU) / 1000
	counters.Own, counters.ActiveFile, counters.InactiveFile = float64(c.usage.Memory), float64(c.usage.ActiveCache), float64(c.usage.FileCache)
	c.countedAt = now
}

// listen serves a node's /metrics/cadvisor on loopback until the node or the simulator is gone, and returns the port.
func (s *Simulator) listen(node Node) (int32, error) {
	certificate := s.certificate
	if node.Certificate != nil {
		certificate = *node.Certificate
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		return 0, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics/cadvisor", func(w http.ResponseWriter, r *http.Request) { s.servePage(w, r, node.Name) })
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn)}
	if node.Kubelet != nil {
		server.Handler = node.Kubelet
	}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kubelets[node.Name] = server
	return int32(listener.Addr().(*net.TCPAddr).Port), nil
}

func (s *Simulator) closeKubelets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, server := range s.kubelets {
		server.Close()
	}
}

func (s *Simulator) servePage(w http.ResponseWriter, r *http.Request, node string) {
	if status := s.authorize(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), node); status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
		return
	}
	var out io.Writer = w
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		out = zipped
	}
	if cadvisor.Write(out, s.describe(node)) == nil {
		s.pages.Add(1)
	}
}

// PagesServed counts the whole pages of /metrics/cadvisor that the nodes have sent.
func (s *Simulator) PagesServed() int64 { return s.pages.Load() }

func (s *Simulator) describe(node string) (pods []cadvisor.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(s.byNode[node])) {
		p := s.byNode[node][key]
		described := cadvisor.Pod{Namespace: p.object.Namespace, Name: p.object.Name, UID: string(p.object.UID), Throttled: p.throttled}
		for i, c := range p.containers {
			if c.running {
				described.At = c.countedAt
				described.Containers = append(described.Containers, cadvisor.Container{Name: c.name, Image: p.spec(i).Image, Run: int(c.runs), Counters: c.counters})
			}
		}
		if len(described.Containers) > 0 {
			pods = append(pods, described)
		}
	}
	return pods
}

// authorize asks the API server, as a kubelet does, whether a token may get nodes/metrics.
func (s *Simulator) authorize(ctx context.Context, token, node string) (status int) {
	if at, allowed := s.allowed.Load(token); allowed && time.Since(at.(time.Time)) < verdictLife {
		return http.StatusOK
	}
	who, err := s.client.AuthenticationV1().TokenReviews().Create(ctx,
		&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil || !who.Status.Authenticated {
		return http.StatusUnauthorized
	}
	may, err := s.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: who.Status.User.Username, Groups: who.Status.User.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "nodes", Subresource: "metrics", Name: node},
	}}, metav1.CreateOptions{})
	if err != nil || !may.Status.Allowed {
		return http.StatusForbidden
	}
	s.allowed.Store(token, time.Now())
	return http.StatusOK
}
