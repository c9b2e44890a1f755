package faults

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// unsavedPeak has the operator read a peak of 300Mi that changes no size, and so is in no stored history.
func unsavedPeak(t *testing.T) scene {
	t.Helper()
	s := newNamespace(t, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(24 * time.Hour)
	})
	bed.Create(t, kit.App(s.namespace, "cache").Requests("400m", "1Gi").Uses("2m", "10Mi").Deployment())
	bed.AwaitSizing(t, s.namespace, "deployment-cache", func(sizing *v1alpha1.Sizing) error {
		return kit.Expect(sizing.Status.PodRequests.Used.Memory != nil, "it has no reading")
	})
	var reads atomic.Int32
	bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("2m", "300Mi"))
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if pass.ServeHTTP(w, r); strings.Contains(r.URL.Path, "metrics.k8s.io/v1beta1/namespaces/"+s.namespace) {
			reads.Add(1)
		}
	})
	kit.Eventually(t, "the peak has been read", func() error { return kit.Expect(reads.Load() >= 4, "%d readings", reads.Load()) })
	bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("2m", "10Mi"))
	return s
}

func (s scene) storedPeak(t *testing.T) error {
	var stored v1alpha1.UsageHistory
	if err := bed.Client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "deployment-cache"}, &stored); err != nil {
		return err
	}
	workload, err := state.Decode(stored.Format, stored.Data)
	if err != nil {
		return err
	}
	peak := int64(workload.Ensure("app").Usage.Peak(size.Memory, time.Hour)) / size.Mi
	return kit.Expect(peak >= 290, "the stored peak is %dMi", peak)
}

// smallPod returns a pod as its template declares it, once the webhook makes such pods small.
func smallPod(t *testing.T) *corev1.Pod {
	t.Helper()
	s := newNamespace(t)
	bed.Create(t, s.idle().Deployment())
	pod := bed.AwaitPods(t, s.namespace, "idle", 2, kit.HasRequests("10m", "32Mi"))[0]
	s.awaitSmallNewPods(t)
	pod.Annotations, pod.Spec.Containers[0].Resources.Requests = nil, kit.Resources("400m", "512Mi")
	return &pod
}

func stillAnswers(t *testing.T, pod *corev1.Pod) error {
	t.Helper()
	if err := operator.Err(); err != nil {
		return err
	}
	patch := admit(t, operator, pod)
	return kit.Expect(strings.Contains(patch, `{"cpu":"10m","memory":"32Mi"}`), "the webhook answers %s", patch)
}

// pause leaves the operator's requests unanswered until the function that it returns is called.
func pause(t *testing.T) (resume func()) {
	t.Helper()
	resumed := make(chan struct{})
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		select {
		case <-resumed:
			pass.ServeHTTP(w, r)
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	})
	return func() { close(resumed) }
}

func TestThePauseOfAnAPIServerLosesNothing(t *testing.T) {
	start(t)
	pod, s := smallPod(t), unsavedPeak(t)
	resume := pause(t)
	kit.Consistently(t, 25*time.Second, "the webhook answers for longer than the lease lasts", func() error { return stillAnswers(t, pod) })
	resume()
	kit.Eventually(t, "the readings are saved", func() error { return s.storedPeak(t) })
	s = newNamespace(t)
	s.populate(t)
	s.await(t)
	kit.Must(t, operator.Err())
}

func TestAReplicaThatLosesTheLeaseHandsOverItsReadingsAndLeadsAgain(t *testing.T) {
	start(t)
	pod, s := smallPod(t), unsavedPeak(t)
	first := leaseHolder(t)
	other, err := bed.Replica(operator)
	kit.Must(t, err)
	kit.Must(t, other.Start(t.Context(), "--leader-elect"))
	defer other.Kill()

	resume := pause(t)
	// The raise makes the new leader save a history that lacks the peak.
	bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("900m", "10Mi"))
	bed.AwaitPods(t, s.namespace, "cache", 1, hasCPU(func(m int64) bool { return m >= 900 }))
	if leaseHolder(t) == first {
		t.Fatal("the other replica acts without the lease")
	}
	kit.Must(t, stillAnswers(t, pod))
	resume()
	kit.Eventually(t, "the readings are saved", func() error { return s.storedPeak(t) })

	var acted atomic.Pointer[string]
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if isWrite(r) && (strings.Contains(r.URL.Path, "/pods") || strings.Contains(r.URL.Path, "/sizings")) {
			acted.Store(&r.URL.Path)
		}
		pass.ServeHTTP(w, r)
	})
	meanwhile := newNamespace(t)
	meanwhile.populate(t)
	meanwhile.await(t)
	if path := acted.Load(); path != nil {
		t.Errorf("the old leader wrote to %s", *path)
	}
	kit.Must(t, stillAnswers(t, pod))

	other.Stop()
	kit.Must(t, s.storedPeak(t))
	later := newNamespace(t)
	later.populate(t)
	later.await(t)
	if holder := leaseHolder(t); holder != first {
		t.Errorf("%s leads, and not the first process", holder)
	}
}
