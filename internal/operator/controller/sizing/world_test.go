package sizing

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/operator/journal"
)

const (
	podsPerWorkload       = 5
	workloadsPerNamespace = 50
)

// world feeds the real cache, observer and controller from memory, at sizes that no API server on one machine holds.
// Its usage fits the declared sizes, so no pod is resized.
type world struct {
	client.Client // Nil: the controller needs only the methods below.

	*reconciler
	scheme  *runtime.Scheme
	mapper  *meta.DefaultRESTMapper
	trim    toolscache.TransformFunc
	stores  sync.Map // reflect.Type to toolscache.Store
	week    []byte
	version atomic.Int64
	// calls counts the reads, writes and discoveries that would reach the API server.
	calls atomic.Int64
	// podNames holds those of each namespace, for the metrics API.
	podNames sync.Map
	// statusErr is the answer to every write of a status.
	statusErr error
}

func newWorld(t testing.TB) *world {
	log.SetLogger(logr.Discard())
	w := &world{scheme: scheme.New(), mapper: meta.NewDefaultRESTMapper(nil), trim: cache.Trim(), week: weekOfHistory(t)}
	for kind := range w.scheme.AllKnownTypes() {
		scope := meta.RESTScopeNamespace
		if slices.Contains([]string{"Node", "Namespace", "SizingPolicy", "Settings", "SizeClass"}, kind.Kind) {
			scope = meta.RESTScopeRoot
		}
		w.mapper.Add(kind, scope)
	}
	server := httptest.NewServer(http.HandlerFunc(w.serveMetrics))
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL, QPS: -1}
	informers, err := ctrlcache.New(config, ctrlcache.Options{Scheme: w.scheme, Mapper: w.mapper, NewInformer: w.newInformer})
	must(t, err)
	meter, err := observe.NewMeter(config)
	must(t, err)
	observer, err := observe.New(t.Context(), observe.Options{Cache: informers, Live: w, Meter: meter})
	must(t, err)
	for _, kind := range []client.Object{&v1alpha1.Sizing{}, &v1alpha1.SizingPolicy{}} {
		_, err := informers.GetInformer(t.Context(), kind)
		must(t, err)
	}
	go func() { _ = informers.Start(t.Context()) }()
	informers.WaitForCacheSync(t.Context())
	events := &record.FakeRecorder{}
	w.reconciler = newReconciler(Options{Observer: observer, Meter: meter, Live: w, Events: events, Journal: journal.NewWriter(w, informers, events, logr.Discard())}, informers, logr.Discard())
	w.put(&v1alpha1.SizingPolicy{ObjectMeta: metav1.ObjectMeta{Name: "all"}, Spec: v1alpha1.SizingPolicySpec{
		Mode: v1alpha1.ModeAuto, Namespaces: v1alpha1.NamespaceSelection{Include: []string{"*"}},
	}})
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type silentSource struct{ *toolscache.ListWatch }

func (silentSource) IsWatchListSemanticsUnSupported() bool { return true }

// newInformer makes an informer that lists nothing and hears nothing. put and remove write to its store.
func (w *world) newInformer(_ toolscache.ListerWatcher, kind runtime.Object, _ time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	informer := toolscache.NewSharedIndexInformer(silentSource{&toolscache.ListWatch{
		ListWithContextFunc:  func(context.Context, metav1.ListOptions) (runtime.Object, error) { return &metav1.List{}, nil },
		WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return watch.NewFake(), nil },
	}}, kind, 0, indexers)
	w.stores.Store(reflect.TypeOf(kind), informer.GetStore())
	return informer
}

func (w *world) store(object client.Object) toolscache.Store {
	store, _ := w.stores.Load(reflect.TypeOf(object))
	return store.(toolscache.Store)
}

func (w *world) put(object client.Object) {
	object.SetResourceVersion(strconv.FormatInt(w.version.Add(1), 10))
	trimmed, _ := w.trim(object.DeepCopyObject()) // Neither this nor a store in memory can fail.
	_ = w.store(object).Add(trimmed)
}

func (w *world) RESTMapper() meta.RESTMapper {
	w.calls.Add(1)
	return w.mapper
}

func (w *world) GroupVersionKindFor(object runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(object, w.scheme)
}

func (w *world) Get(_ context.Context, name client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	w.calls.Add(1)
	if stored, ok := object.(*v1alpha1.UsageHistory); ok {
		stored.ResourceVersion, stored.Format, stored.Data = "1", state.Format, w.week
		return nil
	}
	return apierrors.NewNotFound(schema.GroupResource{}, name.Name)
}

func (w *world) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	return w.Update(ctx, object)
}

func (w *world) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	w.calls.Add(1)
	if _, ok := object.(*v1alpha1.Sizing); ok {
		w.put(object)
	}
	return nil
}

func (w *world) Status() client.SubResourceWriter { return statusWriter{world: w} }

type statusWriter struct {
	client.SubResourceWriter
	world *world
}

func (s statusWriter) Update(ctx context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	if s.world.statusErr != nil {
		return s.world.statusErr
	}
	return s.world.Update(ctx, object)
}

var (
	containerNames = []string{"app", "proxy"}
	used           = size.Usage{200, float64(200 * size.Mi)}
)

func weekOfHistory(t testing.TB) []byte {
	var w state.Workload
	for _, name := range containerNames {
		for age := 7 * 24 * time.Hour; age > 0; age -= 5 * time.Minute {
			w.Ensure(name).Usage.Add(history.Sample{Time: time.Now().Add(-age), Peak: used, Mean: used})
		}
	}
	data, err := state.Encode(&w)
	must(t, err)
	return data
}

func (w *world) serveMetrics(out http.ResponseWriter, request *http.Request) {
	out.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	if strings.HasSuffix(request.URL.Path, "/nodes") {
		nodes := &metricsv1beta1.NodeMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: "metrics.k8s.io/v1beta1", Kind: "NodeMetricsList"}}
		_ = protobuf.NewSerializer(w.scheme, w.scheme).Encode(nodes, out)
		return
	}
	namespace := strings.Split(request.URL.Path, "/")[5]
	list := &metricsv1beta1.PodMetricsList{TypeMeta: metav1.TypeMeta{APIVersion: "metrics.k8s.io/v1beta1", Kind: "PodMetricsList"}}
	usage := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m"), corev1.ResourceMemory: resource.MustParse("200Mi")}
	containers := []metricsv1beta1.ContainerMetrics{{Name: containerNames[0], Usage: usage}, {Name: containerNames[1], Usage: usage}}
	if names, ok := w.podNames.Load(namespace); ok {
		for _, name := range names.([]string) {
			list.Items = append(list.Items, metricsv1beta1.PodMetrics{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Timestamp: metav1.Now(), Containers: containers})
		}
	}
	_ = protobuf.NewSerializer(w.scheme, w.scheme).Encode(list, out)
}

// addNamespace fills a namespace with Deployments, and makes the first pass over each.
func (w *world) addNamespace(t testing.TB, namespace string) (keys []key) {
	w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	var pods []string
	for i := range workloadsPerNamespace {
		name := fmt.Sprintf("app-%d", i)
		pods = append(pods, w.addDeployment(namespace, name)...)
		keys = append(keys, key{namespace, v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name}})
	}
	w.podNames.Store(namespace, pods)
	w.pass(t, keys)
	return keys
}

func (w *world) pass(t testing.TB, keys []key) {
	for _, k := range keys {
		for again := true; again; again = w.admitDryRun() {
			_, err := w.run(t.Context(), k)
			must(t, err)
		}
	}
}

func (w *world) addDeployment(namespace, name string) (pods []string) {
	born := metav1.NewTime(time.Now().Add(-time.Hour))
	labels := map[string]string{"app": name, "team": namespace, appsv1.DefaultDeploymentUniqueLabelKey: "7d9c5b6f4"}
	named := func(name string, owner ...string) metav1.ObjectMeta {
		m := metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(fmt.Sprintf("%036d", w.version.Load())), Labels: labels, CreationTimestamp: born}
		if len(owner) > 0 {
			m.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: owner[0], Name: owner[1], Controller: new(true)}}
		}
		return m
	}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}}
	status := corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &born, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue}, {Type: corev1.PodReady, Status: corev1.ConditionTrue},
	}}
	for _, container := range containerNames {
		var resources corev1.ResourceRequirements
		size.Size{{Request: 230}, {Request: 240 * size.Mi, Limit: size.Gi}}.WriteTo(&resources)
		template.Spec.Containers = append(template.Spec.Containers, corev1.Container{Name: container, Image: "example.test/" + name + ":1", Resources: resources})
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container, Ready: true, Resources: &resources, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: born}},
		})
	}
	replicas, set := int32(podsPerWorkload), name+"-7d9c5b6f4"
	w.put(&appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Template: template},
		Status: appsv1.DeploymentStatus{Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas}})
	w.put(&appsv1.ReplicaSet{ObjectMeta: named(set, "Deployment", name), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Template: template}})
	for i := range podsPerWorkload {
		pod := &corev1.Pod{ObjectMeta: named(fmt.Sprintf("%s-%05d", set, i), "ReplicaSet", set), Spec: template.Spec, Status: status}
		pod.Spec.NodeName = "node"
		w.put(pod)
		pods = append(pods, pod.Name)
	}
	return pods
}

// empty deletes every object of a namespace.
func (w *world) empty(namespace string) {
	w.podNames.Delete(namespace)
	for _, kind := range []client.Object{&corev1.Pod{}, &appsv1.ReplicaSet{}, &appsv1.Deployment{}, &v1alpha1.Sizing{}} {
		for _, item := range w.store(kind).List() {
			if item.(client.Object).GetNamespace() == namespace {
				_ = w.store(kind).Delete(item)
			}
		}
	}
}

// admitDryRun answers the dry run that waits, and reports whether there was one.
func (w *world) admitDryRun() bool {
	var request dryRunRequest
	select {
	case request = <-w.dryRuns:
	case request = <-w.urgentDryRuns:
	default:
		return false
	}
	request.entry.dryRun = dryRunState{verdict: request.question.Run(func([]size.Size) ([]size.Size, error) { return nil, nil })}
	return true
}
