package podcount

import (
	"context"
	"fmt"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/hpa"
)

// View is an autoscaler with what its controller sees.
type View struct {
	Autoscaler *hpa.Autoscaler
	Scale      *autoscalingv1.Scale
	Pods       []corev1.Pod
	Input      hpa.Input
	// UsageError is why the pods have no usage, if the metrics API failed.
	UsageError error
}

// Look reads what an autoscaler's controller would see now.
func Look(ctx context.Context, c client.Client, a *hpa.Autoscaler, now time.Time) (*View, error) {
	scale, err := ReadScale(ctx, c, a.Namespace, hpa.Workload(a))
	if err != nil {
		return nil, fmt.Errorf("reading the count of %s: %w", hpa.Workload(a), err)
	}
	v := &View{Autoscaler: a, Scale: scale, Input: hpa.Input{Now: now, Replicas: scale.Spec.Replicas, Existing: scale.Status.Replicas}}
	if v.Pods, err = Pods(ctx, c, scale); err != nil {
		return nil, err
	}
	samples := map[string]*metricsv1beta1.PodMetrics{}
	if slices.ContainsFunc(hpa.Metrics(&a.Spec), hpa.Metric.FromResourceAPI) {
		var list metricsv1beta1.PodMetricsList
		selector, _ := selectorOf(scale) // Pods has checked it.
		v.UsageError = c.List(ctx, &list, client.InNamespace(a.Namespace), selector)
		for i := range list.Items {
			samples[list.Items[i].Name] = &list.Items[i]
		}
	}
	for i := range v.Pods {
		v.Input.Pods = append(v.Input.Pods, hpa.FromPod(&v.Pods[i], samples[v.Pods[i].Name]))
	}
	v.Input.Readings = hpa.Readings(a, v.Input.Pods)
	return v, nil
}

// Newest is the latest of the pods that the autoscaler counts, which new pods will be like. It is nil if there is none.
func Newest(pods []corev1.Pod) *corev1.Pod {
	var newest *corev1.Pod
	for i := range pods {
		pod := &pods[i]
		if isLive(pod) && (newest == nil || newest.CreationTimestamp.Before(&pod.CreationTimestamp)) {
			newest = pod
		}
	}
	return newest
}

func isLive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded
}
