package simnode

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// window is how often samples are taken. As on metrics-server, a pod is missing until each of
// its running containers has run for a whole window.
const window = time.Second

const metricsAPI = "metrics.k8s.io/v1beta1"

var errMetricsDown = apierrors.NewServiceUnavailable("the server is currently unable to handle the request")

// Metrics serves metrics.k8s.io, to be put behind an APIService.
func (s *Simulator) Metrics() http.Handler {
	mux := http.NewServeMux()
	handle := func(path string, answer func(*http.Request) (any, *apierrors.StatusError)) {
		mux.HandleFunc("GET /apis/"+metricsAPI+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			body, err := answer(r)
			if err != nil {
				status := err.Status()
				status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
				w.WriteHeader(int(status.Code))
				body = status
			}
			if list, ok := body.(*metricsv1beta1.PodMetricsList); ok && strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
				w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
				_ = protobuf.NewSerializer(nil, nil).Encode(list, w) // the caller may have gone
				return
			}
			_ = json.NewEncoder(w).Encode(body) // the caller may have gone
		})
	}
	handle("", func(*http.Request) (any, *apierrors.StatusError) {
		verbs := metav1.Verbs{"get", "list"}
		return metav1.APIResourceList{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: metricsAPI,
			APIResources: []metav1.APIResource{
				{Name: "nodes", Kind: "NodeMetrics", Verbs: verbs},
				{Name: "pods", Kind: "PodMetrics", Namespaced: true, Verbs: verbs},
			},
		}, nil
	})
	handle("/nodes", s.nodeMetrics)
	handle("/pods", s.podMetrics)
	handle("/namespaces/{namespace}/pods", s.podMetrics)
	handle("/namespaces/{namespace}/pods/{name}", s.podMetrics)
	return mux
}

func (s *Simulator) podMetrics(r *http.Request) (any, *apierrors.StatusError) {
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts[metav1.NamespaceAll].metricsDown || s.scripts[namespace].metricsDown {
		return nil, errMetricsDown
	}
	now := time.Now()
	items := []metricsv1beta1.PodMetrics{}
	for _, p := range s.podsIn(namespace) {
		meta := &p.object.ObjectMeta
		if (name != "" && name != meta.Name) || !selector.Matches(labels.Set(meta.Labels)) || s.scripts[meta.Namespace].metricsDown {
			continue
		}
		// What the pod used at its last tick would pass for later usage, and a start could then show after its grace.
		_ = p.step(s.world(p, now)) // The next tick logs a malformed annotation.
		if sample, ok := p.sample(now); ok {
			items = append(items, sample)
		}
	}
	if name != "" && len(items) == 0 {
		return nil, apierrors.NewNotFound(metricsv1beta1.Resource("pods"), name)
	}
	if name != "" {
		items[0].TypeMeta = metav1.TypeMeta{APIVersion: metricsAPI, Kind: "PodMetrics"}
		return items[0], nil
	}
	slices.SortFunc(items, func(a, b metricsv1beta1.PodMetrics) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return &metricsv1beta1.PodMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: metricsAPI, Kind: "PodMetricsList"}, Items: items}, nil
}

func (p *pod) sample(now time.Time) (metricsv1beta1.PodMetrics, bool) {
	sample := metricsv1beta1.PodMetrics{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.object.Namespace, Name: p.object.Name, Labels: p.object.Labels, CreationTimestamp: stamp(now)},
		Timestamp:  stamp(now), Window: metav1.Duration{Duration: window},
	}
	for _, c := range p.containers {
		if !c.running {
			continue
		}
		// metrics-server knows only the pods in the phase Running.
		if c.role == initStep || sample.Timestamp.Sub(c.startedAt) < window {
			return sample, false
		}
		sample.Containers = append(sample.Containers, metricsv1beta1.ContainerMetrics{Name: c.name, Usage: c.reported().List()})
	}
	return sample, len(sample.Containers) > 0 && !p.has(NoMetrics)
}

func (s *Simulator) nodeMetrics(*http.Request) (any, *apierrors.StatusError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts[metav1.NamespaceAll].metricsDown {
		return nil, errMetricsDown
	}
	used := map[string]Usage{}
	for _, p := range s.pods {
		for _, c := range p.containers {
			sum := used[p.object.Spec.NodeName]
			used[p.object.Spec.NodeName] = Usage{MilliCPU: sum.MilliCPU + c.usage.MilliCPU, Memory: sum.Memory + c.reported().Memory}
		}
	}
	list := metricsv1beta1.NodeMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: metricsAPI, Kind: "NodeMetricsList"}}
	for name := range s.nodes {
		list.Items = append(list.Items, metricsv1beta1.NodeMetrics{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Timestamp:  stamp(time.Now()), Window: metav1.Duration{Duration: window}, Usage: used[name].List(),
		})
	}
	return list, nil
}
