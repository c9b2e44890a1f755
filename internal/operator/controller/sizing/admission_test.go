package sizing

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/operator/webhook"
)

// copyOf returns a copy of a cached object.
func copyOf[T client.Object](t *testing.T, w *world, kind T, name string) T {
	t.Helper()
	cached, _, err := w.store(kind).GetByKey(name)
	must(t, err)
	return cached.(client.Object).DeepCopyObject().(T)
}

// admit returns the webhook's patch for a new pod.
func (w *world) admit(t *testing.T, pod *corev1.Pod) []byte {
	t.Helper()
	server := ctrlwebhook.NewServer(ctrlwebhook.Options{})
	webhook.Register(server, w.Observer, webhook.NewRefusals(w.Live, w.cached))
	review := admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{Namespace: pod.Namespace, Object: runtime.RawExtension{Object: pod}}}
	body, err := json.Marshal(review)
	must(t, err)
	request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mutate-pods", bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	server.WebhookMux().ServeHTTP(answer, request)
	must(t, json.Unmarshal(answer.Body.Bytes(), &review))
	return review.Response.Patch
}

// No API call while admitting: kubernetes/autoscaler#7024
func TestANewPodGetsItsOwnWorkloadsSizeFromTheCacheThoughItsOwnerHasPodsToo(t *testing.T) {
	w := newWorld(t)
	w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
	pod := copyOf(t, w, &corev1.Pod{}, "shop/"+w.addDeployment("shop", "api")[0])
	api := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}
	w.pass(t, []key{{"shop", api}})

	store := v1alpha1.WorkloadReference{APIVersion: "example.test/v1", Kind: "Store", Name: "main"}
	deployment := copyOf(t, w, &appsv1.Deployment{}, "shop/api")
	deployment.OwnerReferences = []metav1.OwnerReference{{APIVersion: store.APIVersion, Kind: store.Kind, Name: store.Name, Controller: new(true)}}
	w.put(deployment)
	decided := copyOf(t, w, &v1alpha1.Sizing{}, "shop/"+api.SizingName())
	for workload, request := range map[v1alpha1.WorkloadReference]string{api: "777m", store: "11m"} {
		sizing := decided.DeepCopy()
		sizing.Name, sizing.Spec.Workload = workload.SizingName(), workload
		sizing.Status.Containers[0].CPU.InForce.Request = new(resource.MustParse(request))
		w.put(sizing)
	}

	calls := w.calls.Load()
	pod.Spec.NodeName = ""
	if patch := w.admit(t, pod); !bytes.Contains(patch, []byte(`"777m"`)) {
		t.Errorf("the patch is %s, want the Deployment's 777m", patch)
	}
	if made := w.calls.Load() - calls; made != 0 {
		t.Errorf("admission made %d API calls", made)
	}
}
