package classes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/internal/manifest"
)

// checkWorkload tells a workload's author what its pods will get, and leaves its template as written.
func (h *handler) checkWorkload(ctx context.Context, request admission.Request) admission.Response {
	pod := podOf(request.Object.Raw)
	if pod == nil {
		return allowed()
	}
	namespace, response := h.namespace(ctx, request.Namespace)
	if namespace != nil {
		result := namespace.Preview(pod)
		if response = allowed(); result.Pod == nil {
			response, result.Adjustments = admission.Denied(result.Refusal.Message()), nil
		}
		response.Warnings = warningsOf(&result)
	}
	// A workload that is older than its class can still be scaled, labelled and deleted.
	if !response.Allowed && equality.Semantic.DeepEqual(pod, podOf(request.OldObject.Raw)) {
		return allowed("new pods are refused: " + response.Result.Message)
	}
	return response
}

// podOf returns the pod that a workload would make, or nil. What cannot be read is for its own controller to report.
func podOf(workload []byte) *corev1.Pod {
	objects, err := manifest.Parse("", workload)
	if err != nil || len(objects) != 1 {
		return nil
	}
	pod, _, _ := objects[0].Pod()
	return pod
}
