package webhook

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/internal/engine/size"
)

func post(body string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	podHandler(func(_ context.Context, pod *corev1.Pod, _ bool) admission.Response {
		before := snapshotOf(pod)
		size.Size{{Request: int64(len(pod.Namespace))}}.WriteTo(&pod.Spec.Containers[1].Resources)
		return admission.Patched("", before.patchesTo(pod)...)
	}).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
	return answer
}

func TestAPatchNamesOnlyTheResourcesThatChange(t *testing.T) {
	answer := post(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "u1", "namespace": "shop", "object":
		{"spec": {"fieldOfALaterRelease": 1, "containers": [{"name": "a"}, {"name": "b", "resources": {"requests": {"example.test/gpu": "1"}}}]}}}}`)
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(answer.Body.Bytes(), &review); err != nil {
		t.Fatal(err, answer.Body)
	}
	want := `[{"op":"add","path":"/spec/containers/1/resources/requests","value":{"cpu":"4m","example.test/gpu":"1"}}]`
	if r := review.Response; review.Kind != "AdmissionReview" || r.UID != "u1" || !r.Allowed || string(r.Patch) != want {
		t.Errorf("got %s with the patch %s", answer.Body, r.Patch)
	}
}

func TestAReviewThatCannotBeReadGetsItsCause(t *testing.T) {
	for body, cause := range map[string]string{`{"request":`: "unexpected end", strings.Repeat(" ", maxReview+1): "too large"} {
		if answer := post(body); answer.Code != http.StatusBadRequest || !strings.Contains(answer.Body.String(), cause) {
			t.Errorf("got %d: %s", answer.Code, answer.Body)
		}
	}
}
