package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cluster/paging"
)

const (
	// ServicePrefix starts an address that names a Service, as in service/monitoring/prometheus.
	ServicePrefix = "service/"
	// probeTimeout bounds the look at one Service, so that a store that hangs does not hold up the others.
	probeTimeout = 15 * time.Second
	mostProbed   = 12
	// depthProbes is at how many moments of the window a store is asked, to see how far back it reaches.
	depthProbes = 8
)

// stores are the labels that the usual charts and operators give the Service of a query API. Those that hold one cluster come first.
var stores = []struct{ selector, path string }{
	{"app in (kube-prometheus-stack-prometheus, prometheus-operator-prometheus, rancher-monitoring-prometheus, prometheus-prometheus, prometheus-server)", ""},
	{"app.kubernetes.io/name in (prometheus, kube-prometheus), app.kubernetes.io/component in (server, prometheus)", ""},
	{"app=prometheus, component=server", ""},
	{"app.kubernetes.io/name=prometheus, !app.kubernetes.io/component", ""},
	{"app=prometheus, !component", ""},
	{"operated-prometheus=true", ""},
	{"app.kubernetes.io/name in (vmsingle, victoria-metrics-single)", ""},
	{"app.kubernetes.io/name=vmselect", "/select/0/prometheus"},
	{"app.kubernetes.io/component=vmselect", "/select/0/prometheus"},
	{"app=vmselect", "/select/0/prometheus"},
	{"app.kubernetes.io/name in (thanos-query, thanos-querier)", ""},
	{"app.kubernetes.io/name=thanos, app.kubernetes.io/component=query", ""},
	{"app in (thanos-query, thanos-querier)", ""},
	{"app.kubernetes.io/name in (mimir, cortex), app.kubernetes.io/component=query-frontend", "/prometheus"},
}

// usualNamespaces are where monitoring is installed. They are searched where Services may not be listed everywhere.
var usualNamespaces = []string{
	"monitoring", "prometheus", "observability", "kube-prometheus-stack", "openshift-monitoring", "cattle-monitoring-system",
	"victoria-metrics", "vm", "thanos", "mimir", "kube-system",
}

// Search is where to look for a store, and what it must hold.
type Search struct {
	Cluster   client.Reader
	APIServer *rest.Config
	// Config has the tenant, the labels and the timeout. Its URL is empty, or starts with ServicePrefix.
	Config Config
	Window Window
	// Namespace must have usage in the store; if it is empty, any will do.
	Namespace string
	// Tied passes over the stores that hold another cluster, and ties the one that is found to this one.
	Tied bool
}

// Found is the outcome of a search.
type Found struct {
	// Client reaches the store with the longest history through the API server. It is nil if none has any.
	Client *Client
	// Others names the stores that have history too.
	Others []string
	// Failures says why the remaining ones are of no use.
	Failures []error
}

type candidate struct {
	service *corev1.Service
	rank    int
	paths   []string
	// The outcome of the probe.
	client *Client
	depth  int
	err    error
}

// Discover looks for Prometheus, or a store like it, among the cluster's Services.
func Discover(ctx context.Context, s Search) (*Found, error) {
	if _, err := s.Config.matchers(); err != nil {
		return nil, err
	}
	candidates, err := s.candidates(ctx)
	if err != nil {
		return nil, err
	}
	var probes sync.WaitGroup
	for _, c := range candidates {
		probes.Go(func() { c.client, c.depth, c.err = s.probe(ctx, c, len(candidates) > 1) })
	}
	probes.Wait()
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.depth, a.depth) })
	found := &Found{}
	for _, c := range candidates {
		switch {
		case c.err != nil:
			found.Failures = append(found.Failures, c.err)
		case found.Client == nil:
			found.Client = c.client
		default:
			found.Others = append(found.Others, c.client.address)
		}
	}
	return found, ctx.Err()
}

func (s *Search) candidates(ctx context.Context) (found []*candidate, err error) {
	if named, ok := strings.CutPrefix(s.Config.URL, ServicePrefix); ok {
		return s.named(ctx, named)
	}
	list := func(namespace string) error {
		return paging.Each(ctx, s.Cluster, &corev1.ServiceList{}, func(page *corev1.ServiceList) error {
			for i := range page.Items {
				if c := recognise(&page.Items[i]); c.rank < len(stores) && c.service.Spec.Type != corev1.ServiceTypeExternalName {
					found = append(found, c)
				}
			}
			return nil
		}, client.InNamespace(namespace))
	}
	if err = list(""); apierrors.IsForbidden(err) {
		err = nil
		for _, namespace := range slices.Compact(slices.Sorted(slices.Values(append([]string{s.Namespace}, usualNamespaces...)))) {
			if refused := list(namespace); !apierrors.IsForbidden(refused) {
				err = cmp.Or(err, refused)
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("looking for Prometheus: %w", err)
	}
	// A team's own Prometheus has the same labels as the cluster's, so the usual namespaces come first.
	elsewhere := func(c *candidate) int {
		return slices.Index([]bool{slices.Contains(usualNamespaces, c.service.Namespace), true}, true)
	}
	slices.SortStableFunc(found, func(a, b *candidate) int { return cmp.Or(elsewhere(a)-elsewhere(b), a.rank-b.rank) })
	return found[:min(len(found), mostProbed)], nil
}

// named is the Service that NAMESPACE/NAME or NAMESPACE/NAME:PORT stands for. With a port, no right to read it is needed.
func (s *Search) named(ctx context.Context, address string) ([]*candidate, error) {
	namespace, name, _ := strings.Cut(address, "/")
	name, port, hasPort := strings.Cut(name, ":")
	number, err := strconv.ParseUint(port, 10, 16)
	if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Label(name)) > 0 || (hasPort && err != nil) {
		return nil, errors.New("name the Service of Prometheus as in service/monitoring/prometheus, or service/monitoring/prometheus:9090")
	}
	service := &corev1.Service{}
	if err := s.Cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, service); err != nil && (!hasPort || !apierrors.IsForbidden(err)) {
		return nil, fmt.Errorf("looking for Prometheus: %w", err)
	}
	service.Namespace, service.Name = namespace, name
	if hasPort {
		others := func(p corev1.ServicePort) bool { return p.Port != int32(number) }
		if service.Spec.Ports = slices.DeleteFunc(service.Spec.Ports, others); len(service.Spec.Ports) == 0 {
			service.Spec.Ports = []corev1.ServicePort{{Port: int32(number)}}
		}
	}
	return []*candidate{recognise(service)}, nil
}

// recognise gives a Service that has none of the usual labels the last rank.
func recognise(service *corev1.Service) *candidate {
	rank := slices.IndexFunc(selectors(), func(selector labels.Selector) bool { return selector.Matches(labels.Set(service.Labels)) })
	if rank < 0 {
		return &candidate{service: service, rank: len(stores), paths: []string{"", "/prometheus", "/select/0/prometheus"}}
	}
	// Behind an ingress, Prometheus is often run under the prefix /prometheus.
	return &candidate{service: service.DeepCopy(), rank: rank, paths: slices.Compact([]string{stores[rank].path, "/prometheus"})}
}

var selectors = sync.OnceValue(func() (all []labels.Selector) {
	for _, store := range stores {
		selector, err := labels.Parse(store.selector)
		if err != nil {
			panic(err)
		}
		all = append(all, selector)
	}
	return all
})

// queryPort is the port of a Service that most likely answers queries.
func queryPort(service *corev1.Service) (corev1.ServicePort, bool) {
	for _, fits := range []func(corev1.ServicePort) bool{
		func(p corev1.ServicePort) bool { return slices.Contains([]string{"web", "http-web", "http"}, p.Name) },
		func(p corev1.ServicePort) bool {
			return slices.Contains([]int32{9090, 8428, 8429, 8481, 10902}, p.Port)
		},
		func(p corev1.ServicePort) bool {
			return !strings.Contains(p.Name, "grpc") && !strings.Contains(p.Name, "reload")
		},
	} {
		if i := slices.IndexFunc(service.Spec.Ports, fits); i >= 0 {
			return service.Spec.Ports[i], true
		}
	}
	return corev1.ServicePort{}, false
}

// probe connects to a Service and checks that it has usage. If it has rivals, it also counts the moments at which it has.
func (s *Search) probe(ctx context.Context, c *candidate, rivals bool) (store *Client, depth int, err error) {
	name := ServicePrefix + c.service.Namespace + "/" + c.service.Name
	port, ok := queryPort(c.service)
	if !ok {
		return nil, 0, fmt.Errorf("%s has no port for queries", name)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var namespaces []string
	for _, path := range c.paths {
		if store, err = s.through(c.service, port, path); err != nil {
			return nil, 0, err
		}
		namespaces, err = store.Namespaces(ctx, s.Window)
		if !wrongPath(err) {
			break
		}
	}
	if s.Tied {
		store.TieTo(s.Cluster)
	}
	if err == nil && len(namespaces) > 0 {
		_, err = store.checkOurs(ctx, &Query{Window: s.Window, Namespace: s.Namespace})
	}
	switch _, partial := errors.AsType[*partialError](err); {
	case partial:
		// This is the store, and reading from it will be refused with the cause.
		return store, 0, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, 0, fmt.Errorf("%s did not answer within %s", store, probeTimeout)
	case err != nil:
		return nil, 0, err
	case len(namespaces) == 0:
		return nil, 0, fmt.Errorf("%s has no %s", store, MemoryMetric)
	case s.Namespace != "" && !slices.Contains(namespaces, s.Namespace):
		return nil, 0, fmt.Errorf("%s has no usage for the namespace %s", store, s.Namespace)
	}
	if rivals {
		depth = store.depth(ctx, s.Window, s.Namespace)
	}
	return store, depth, nil
}

// depth counts the moments of a window at which there is usage. A moment that cannot be read does not count.
func (c *Client) depth(ctx context.Context, w Window, namespace string) (moments int) {
	matchers := []string{realContainers}
	if namespace != "" {
		matchers = append(matchers, fmt.Sprintf("namespace=%q", namespace))
	}
	for at := w.End.Add(-w.Length / depthProbes / 2); at.After(w.End.Add(-w.Length)); at = at.Add(-w.Length / depthProbes) {
		answer, _ := ask(ctx, c, func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
			return c.api.Query(ctx, "count("+c.selector(MemoryMetric, matchers...)+")", at)
		})
		if vector, _ := answer.(model.Vector); len(vector) > 0 {
			moments++
		}
	}
	return moments
}

// through returns a client that goes by the API server's proxy. It has the user's rights in the cluster, and sends no
// credentials of Prometheus: those are meant for an address that the user gave.
func (s *Search) through(service *corev1.Service, port corev1.ServicePort, path string) (*Client, error) {
	transport, err := rest.TransportFor(s.APIServer)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(s.APIServer)
	if err != nil {
		return nil, err
	}
	target := fmt.Sprintf("%s:%d", service.Name, port.Port)
	name := ServicePrefix + service.Namespace + "/" + target
	if strings.Contains(port.Name, "https") || port.Port == 443 || port.Port == 8443 || ptr.Deref(port.AppProtocol, "") == "https" {
		target = "https:" + target
	}
	address := (&url.URL{Scheme: server.Scheme, Host: server.Host, Path: server.Path}).JoinPath("api/v1/namespaces", service.Namespace, "services", target, "proxy", path)
	store, err := newClient(&s.Config, &gateway{server: address, next: onlyGets{transport}, header: func() (http.Header, error) { return s.Config.tenantHeader(), nil }})
	if err == nil {
		store.address, store.proxied = name, true
	}
	return store, err
}

// onlyGets turns down the POST that the API client tries first, so that it falls back on GET.
// To the API server, a POST would be the right to create services/proxy, which a scan does not need.
type onlyGets struct{ next http.RoundTripper }

func (g onlyGets) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return g.next.RoundTrip(request)
	}
	return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody, Request: request}, request.Body.Close()
}
