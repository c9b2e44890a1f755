package classes

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// admitPod adjusts or refuses a new pod. It reads the cache alone.
func (h *handler) admitPod(ctx context.Context, request admission.Request) admission.Response {
	pod := &corev1.Pod{}
	if err := json.Unmarshal(request.Object.Raw, pod); err != nil {
		return unreadable(err)
	}
	// A mirror pod only reports what the kubelet already runs.
	if isMirror(pod) {
		return allowed()
	}
	namespace, response := h.namespace(ctx, request.Namespace)
	if namespace == nil {
		return response
	}
	result := namespace.Admit(pod)
	switch {
	case result.Pod == nil:
		response = admission.Denied(result.Refusal.Message())
		result.Adjustments = nil
	case len(result.Adjustments) == 0:
		response = allowed()
	default:
		response = patch(pod, result.Pod)
	}
	// A controller would only log them, for each pod; its workload's author has had them.
	if metav1.GetControllerOfNoCopy(pod) == nil {
		response.Warnings = warningsOf(&result)
	}
	return response
}

// patch compares two encodings of this release's Pod, so that the fields of a newer Kubernetes are left alone.
func patch(before, after *corev1.Pod) admission.Response {
	from, fromErr := json.Marshal(before)
	to, toErr := json.Marshal(after)
	if err := errors.Join(fromErr, toErr); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(from, to)
}

// checkResize refuses a resize that takes a pod above its class's maximum, or further above it.
func (h *handler) checkResize(ctx context.Context, request admission.Request) admission.Response {
	before, after := &corev1.Pod{}, &corev1.Pod{}
	if err := errors.Join(json.Unmarshal(request.OldObject.Raw, before), json.Unmarshal(request.Object.Raw, after)); err != nil {
		return unreadable(err)
	}
	from, to := sizeclass.Total(before), sizeclass.Total(after)
	if to.Max(from) == from {
		return allowed()
	}
	namespace, response := h.namespace(ctx, request.Namespace)
	if namespace == nil {
		return response
	}
	if refusal := namespace.RulesFor(before).ExceedsAfter(from, to); !refusal.IsZero() {
		return admission.Denied(refusal.Message())
	}
	return allowed()
}
