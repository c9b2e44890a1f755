// Package apply carries out a decision's actions on pods. Each is tried as a dry run first.
package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;patch;create
// +kubebuilder:rbac:groups="",resources=pods/resize,verbs=patch
// +kubebuilder:rbac:groups="",resources=pods/eviction,verbs=create
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=patch

const (
	// ResizeRefused means that the API server refused a resize; the message gives its cause.
	ResizeRefused reason.Code = "ResizeRefused"
	// ResizeAltered means that admission would have changed a resize, so it was not sent.
	ResizeAltered reason.Code = "ResizeAltered"
)

// ErrPodGone means that the pod has been deleted, or has given its name to another.
var ErrPodGone = errors.New("the pod is gone")

// Applier changes pods.
type Applier struct {
	// Live must not read from a cache.
	Live client.Client
}

// Do carries out an action on a pod, which may be the cache's copy. workload may be nil for a resize.
// It returns the pod's generation after a resize. An error is a *act.Refusal, ErrPodGone, or one worth retrying.
func (a Applier) Do(ctx context.Context, action *act.Action, pod *corev1.Pod, workload client.Object, now time.Time) (generation int64, err error) {
	switch action.Kind {
	case act.ActionResize, act.ActionWithdraw:
		return a.resize(ctx, action, pod, now)
	case act.ActionReplace, act.ActionReplaceStuck, act.ActionRollingRestart, act.ActionMove:
		return 0, a.replace(ctx, action, pod, workload, now)
	default:
		return 0, fmt.Errorf("unknown action %d", action.Kind)
	}
}

// isRefusal tells the verdict of validation or admission from a failure that may pass.
// An API server that has just started answers Forbidden until it has read the roles and the policies.
func isRefusal(err error) bool {
	if text := err.Error(); strings.Contains(text, " cannot patch resource ") || strings.Contains(text, " cannot create resource ") || strings.Contains(text, "status unknown for quota") || strings.Contains(text, "not yet ready") {
		return false
	}
	// A webhook may deny a request with any status code.
	return strings.Contains(err.Error(), "denied the request") || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err)
}

func isOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

func isGone(err error) bool {
	var status apierrors.APIStatus
	if apierrors.IsNotFound(err) && errors.As(err, &status) {
		// A missing subresource names no object.
		details := status.Status().Details
		return details != nil && details.Name != "" && !apierrors.IsUnexpectedServerError(err)
	}
	return err != nil && (apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) ||
		strings.Contains(err.Error(), "metadata.uid") || strings.Contains(err.Error(), "Precondition failed: UID"))
}

// causeOf is the API server's message without the name of the object, which the sentence around it gives.
func causeOf(err error) string {
	message := err.Error()
	for _, marker := range []string{" is forbidden: ", " is invalid: "} {
		if _, cause, found := strings.Cut(message, marker); found {
			message = cause
			break
		}
	}
	message, _, _ = strings.Cut(message, "\n")
	return strings.TrimRight(message, ". ")
}

// serves reports whether what admission made of a size will do. Another webhook may have its own rule for
// requests, and that must not stand in the way of a rescue, which needs only the limit.
func serves(action *act.Action, r size.Resource, got, asked size.Pair) bool {
	if action.Kind == act.ActionMove { // What a move is for is the request.
		return !got.Below(asked)
	}
	rescues := action.Urgent && action.Kind != act.ActionWithdraw && (r == size.Memory || action.Kind == act.ActionReplace)
	return got == asked || (rescues && !got.LimitBelow(asked) && (r == size.CPU || asked.Limit != 0 || got.Request >= asked.Request))
}
