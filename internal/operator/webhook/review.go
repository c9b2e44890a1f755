package webhook

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// maxReview is above twice the API server's limit on an object.
const maxReview = 7 << 20

// podReview is an AdmissionReview of a new pod. Every pod of the cluster waits for its answer, so it is
// decoded in one pass, where controller-runtime's handler would make three.
type podReview struct {
	metav1.TypeMeta `json:",inline"`
	Request         struct {
		UID       types.UID  `json:"uid"`
		Namespace string     `json:"namespace"`
		DryRun    bool       `json:"dryRun"`
		Object    corev1.Pod `json:"object"`
	} `json:"request"`
}

// podHandler answers reviews of new pods. The API server admits a pod whose review gets an error.
type podHandler func(ctx context.Context, pod *corev1.Pod, dryRun bool) admission.Response

func (handle podHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review podReview
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxReview))
	if err = errors.Join(err, json.Unmarshal(body.Bytes(), &review)); err != nil {
		podAdmissions.WithLabelValues(resultFailed).Inc()
		http.Error(w, "reading the review: "+err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), cacheTimeout)
	defer cancel()
	request := &review.Request
	request.Object.Namespace = request.Namespace
	response := handle(ctx, &request.Object, request.DryRun)
	if err := response.Complete(admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{UID: request.UID}}); err != nil {
		http.Error(w, "writing the patch: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	// A write fails only when the API server has stopped waiting.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response.AdmissionResponse})
}
