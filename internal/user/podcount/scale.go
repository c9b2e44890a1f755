// Package podcount reads a workload's replica count and its autoscalers from a cluster, and explains them.
package podcount

import (
	"context"
	"errors"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
)

// ErrNoSelector means that a custom kind's scale subresource does not say which pods are its own.
var ErrNoSelector = errors.New("the workload's scale has no selector, so its pods cannot be found")

// Object is an empty object with a workload's kind and name.
func Object(namespace string, workload v1alpha1.WorkloadReference) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(workload.APIVersion)
	object.SetKind(workload.Kind)
	object.SetNamespace(namespace)
	object.SetName(workload.Name)
	return object
}

// ReadScale reads a workload's scale subresource.
func ReadScale(ctx context.Context, c client.Client, namespace string, workload v1alpha1.WorkloadReference) (*autoscalingv1.Scale, error) {
	body, scale := &unstructured.Unstructured{}, &autoscalingv1.Scale{}
	body.SetGroupVersionKind(autoscalingv1.SchemeGroupVersion.WithKind("Scale"))
	if err := c.SubResource("scale").Get(ctx, Object(namespace, workload), body); err != nil {
		return nil, err
	}
	return scale, runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, scale)
}

// IsUnscalable reports whether ReadScale failed because the workload is gone, or has no replica count.
func IsUnscalable(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

// WriteScale sets a workload's count, unless the workload has changed since its scale was read.
func WriteScale(ctx context.Context, c client.Client, workload v1alpha1.WorkloadReference, read *autoscalingv1.Scale, replicas int32, opts ...client.SubResourcePatchOption) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"replicas":%d}}`, read.ResourceVersion, replicas)
	return c.SubResource("scale").Patch(ctx, Object(read.Namespace, workload), client.RawPatch(types.MergePatchType, patch), opts...)
}

// Autoscalers lists the autoscalers of a workload, Trimtab's own last.
func Autoscalers(ctx context.Context, c client.Reader, namespace string, workload v1alpha1.WorkloadReference) ([]*hpa.Autoscaler, error) {
	var all autoscalingv2.HorizontalPodAutoscalerList
	if err := c.List(ctx, &all, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing autoscalers: %w", err)
	}
	return hpa.On(workload, all.Items), nil
}

// Acting lists the autoscalers that scale a workload. Besides its own, that may be one on its owner or on
// a member of its group, which only the operator can tell; the Sizing names it.
func Acting(ctx context.Context, c client.Reader, namespace string, workload v1alpha1.WorkloadReference) ([]*hpa.Autoscaler, error) {
	found, err := Autoscalers(ctx, c, namespace, workload)
	if err != nil || len(found) > 0 {
		return found, err
	}
	var sizing v1alpha1.Sizing
	named := &hpa.Autoscaler{}
	if c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: workload.SizingName()}, &sizing) == nil && sizing.Status.Autoscale != nil &&
		c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: sizing.Status.Autoscale.Name}, named) == nil {
		found = append(found, named)
	}
	return found, nil
}

// Pods lists the pods that an autoscaler of this scale counts.
func Pods(ctx context.Context, c client.Reader, scale *autoscalingv1.Scale) ([]corev1.Pod, error) {
	selector, err := selectorOf(scale)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(scale.Namespace), selector); err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	return pods.Items, nil
}

func selectorOf(scale *autoscalingv1.Scale) (client.MatchingLabelsSelector, error) {
	if scale.Status.Selector == "" {
		return client.MatchingLabelsSelector{}, ErrNoSelector
	}
	selector, err := labels.Parse(scale.Status.Selector)
	return client.MatchingLabelsSelector{Selector: selector}, err
}
