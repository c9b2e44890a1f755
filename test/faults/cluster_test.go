package faults

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

func TestTheAPIServerThrottlesConflictsAndLosesAnswers(t *testing.T) {
	start(t)
	s := newNamespace(t)
	var (
		mutex  sync.Mutex
		dice   = rand.New(rand.NewPCG(1, 2))
		spoilt atomic.Int32
	)
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		mutex.Lock()
		roll := dice.IntN(10)
		mutex.Unlock()
		if !strings.Contains(r.URL.Path, s.namespace) || roll > 2 || (roll > 0 && !isWrite(r)) {
			pass.ServeHTTP(w, r)
			return
		}
		spoilt.Add(1)
		switch roll {
		case 0:
			refuse(w, apierrors.NewTooManyRequests("slow down", 0))
		case 1:
			refuse(w, apierrors.NewConflict(schema.GroupResource{}, "", errors.New("the object has been modified")))
		default:
			pass.ServeHTTP(httptest.NewRecorder(), r)
			refuse(w, apierrors.NewInternalError(errors.New("etcdserver: request timed out")))
		}
	})
	s.populate(t)
	s.await(t)
	if spoilt.Load() == 0 {
		t.Error("no request was spoilt")
	}
}

func TestMetricsThatCannotBeTrustedChangeNothing(t *testing.T) {
	start(t)
	shift := func(by time.Duration) func(*metricsv1beta1.PodMetricsList) {
		return func(list *metricsv1beta1.PodMetricsList) {
			for i := range list.Items {
				list.Items[i].Timestamp.Time = list.Items[i].Timestamp.Add(by)
			}
		}
	}
	usage := func(cpu, memory string) func(*metricsv1beta1.PodMetricsList) {
		return func(list *metricsv1beta1.PodMetricsList) {
			for i := range list.Items {
				list.Items[i].Containers = []metricsv1beta1.ContainerMetrics{{Name: "app", Usage: kit.Resources(cpu, memory)}}
			}
		}
	}
	faults := map[string]func(*metricsv1beta1.PodMetricsList){
		"stale": shift(-time.Hour), "from a clock that jumped": shift(24 * time.Hour),
		"absurd": usage("18446744073", "8Ei"), "negative": usage("-1", "-1Gi"), "without memory": usage("1m", ""),
		"of one pod in two": func(list *metricsv1beta1.PodMetricsList) { list.Items = list.Items[:len(list.Items)/2] },
	}
	scenes := map[string]scene{}
	for name := range faults {
		scenes[name] = newNamespace(t)
	}
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		for name, s := range scenes {
			if strings.HasPrefix(r.URL.Path, "/apis/metrics.k8s.io/v1beta1/namespaces/"+s.namespace) {
				rewrite(w, r, pass, faults[name])
				return
			}
		}
		pass.ServeHTTP(w, r)
	})
	for _, s := range scenes {
		bed.Create(t, s.idle().Deployment())
	}
	for _, s := range scenes {
		bed.AwaitPods(t, s.namespace, "idle", 2, kit.Ready)
		bed.AwaitSizing(t, s.namespace, "deployment-idle", kit.HasCondition(v1alpha1.ConditionUsageAvailable, "MetricsMissing"))
	}
	kit.Consistently(t, 3*severalChecks, "every size holds past the warm-up", func() (err error) {
		for name, s := range scenes {
			if changed := kit.CheckPods(bed.Pods(t, s.namespace, "idle"), 2, kit.HasRequests("400m", "512Mi")); changed != nil {
				err = errors.Join(err, errors.New("readings "+name), changed)
			}
		}
		return err
	})
	wire.mend()
	for _, s := range scenes {
		bed.AwaitPods(t, s.namespace, "idle", 2, kit.HasRequests("10m", "32Mi"))
	}
}

func TestAClusterWithoutResizeIsSizedAtCreation(t *testing.T) {
	operator.Stop()
	defer operator.Stop()
	var resizes atomic.Int32
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch {
		case r.URL.Path == "/api/v1":
			rewrite(w, r, pass, func(list *metav1.APIResourceList) {
				list.APIResources = slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == "pods/resize" })
			})
		case strings.HasSuffix(r.URL.Path, "/resize"):
			resizes.Add(1)
			http.NotFound(w, r)
		default:
			pass.ServeHTTP(w, r)
		}
	})
	start(t)
	s := newNamespace(t)
	s.populate(t)
	bed.AwaitPods(t, s.namespace, "starved", 1, rescued)
	bed.AwaitSizing(t, s.namespace, "deployment-idle", kit.HasCondition(v1alpha1.ConditionApplied, "InPlaceUnsupported"))
	s.awaitSmallNewPods(t)
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(s.namespace), client.MatchingLabels{"app": "idle"}))
	bed.AwaitPods(t, s.namespace, "idle", 2, kit.Ready, hasCPU(func(m int64) bool { return m < 400 }))
	if resizes.Load() != 0 {
		t.Errorf("%d resizes were sent", resizes.Load())
	}
}

func TestATerminatingNamespaceIsLeftAlone(t *testing.T) {
	start(t)
	s := newNamespace(t)
	blocker := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "blocker", Finalizers: []string{"example.test/hold"}}}
	bed.Create(t, blocker)
	defer bed.Update(t, blocker, func() { blocker.Finalizers = nil })
	s.populate(t)
	bed.AwaitEntry(t, s.namespace, "OOMKilled")

	kit.Must(t, bed.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}))
	kit.Eventually(t, "the namespace is emptied", func() error {
		var sizings v1alpha1.SizingList
		kit.Must(t, bed.Client.List(t.Context(), &sizings, client.InNamespace(s.namespace)))
		return kit.Expect(len(sizings.Items) == 0, "it has %d Sizings", len(sizings.Items))
	})
	var requests atomic.Int32
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, s.namespace+"/") {
			requests.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	kit.Eventually(t, "the operator asks nothing more about it", func() error {
		requests.Store(0)
		asked := kit.Poll(t.Context(), severalChecks, func() error { return kit.Expect(requests.Load() > 0, "quiet") })
		return kit.Expect(asked != nil, "it still does")
	})
	log, err := os.ReadFile(operator.Log)
	kit.Must(t, err)
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, "Reconciler error") && strings.Contains(line, "being terminated") {
			t.Errorf("the operator took the end of a namespace for an error: %s", line)
		}
	}
}

func TestTheAPIServerRestarts(t *testing.T) {
	start(t)
	s := newNamespace(t)
	s.populate(t)
	bed.AwaitEntry(t, s.namespace, "OOMKilled")
	kit.Must(t, bed.RestartAPIServer(t.Context()))
	s.await(t)
	kit.Must(t, operator.Err())
}
