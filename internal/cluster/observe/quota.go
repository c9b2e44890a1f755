package observe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// +kubebuilder:rbac:groups="",resources=resourcequotas,verbs=get;list;watch

// Ledger holds what each workload has been granted under its quotas, and what it waits for. Describe reads it.
func (o *Observer) Ledger() *quota.Ledger { return &o.ledger }

// Quotas returns a namespace's ResourceQuotas. It makes no API call.
func (o *Observer) Quotas(ctx context.Context, namespace string) ([]corev1.ResourceQuota, error) {
	quotas, err := cache.List(ctx, o.reader, quotaKind, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing ResourceQuotas: %w", err)
	}
	return values(quotas), nil
}

// Quota returns the budget that a workload has now. It makes no API call.
func (o *Observer) Quota(ctx context.Context, w *Workload, now time.Time) (decide.Quota, error) {
	quotas, err := o.Quotas(ctx, w.Namespace)
	if len(quotas) == 0 {
		return decide.Quota{}, err
	}
	spec := w.Example().Spec
	if pod := w.Newest(); pod != nil {
		// The cluster's default priority class is given to pods, and is not in their template.
		spec.PriorityClassName = cmp.Or(spec.PriorityClassName, pod.Spec.PriorityClassName)
	}
	caps := quota.CapsFor(quotas, &spec)
	o.ledger.Annotate(caps, w.Namespace, w.Ref.SizingName(), now, func(name string) size.Size {
		pod, _ := cache.Get(ctx, o.reader, podKind, w.Namespace, name)
		if pod == nil || !quota.Counts(pod, now) {
			return size.Size{} // The cache fails for no other reason than a missing pod.
		}
		return quota.Held(pod, nil)
	})
	return decide.Quota{Caps: caps, Surge: w.surge()}, nil
}

// surge is how many pods a rollout adds to the replicas.
func (w *Workload) surge() int {
	if w.Ref.Kind == v1alpha1.KindGroup {
		return 0
	}
	switch o := w.Object.(type) {
	case *appsv1.Deployment:
		return quota.DeploymentSurge(o.Spec.Strategy, w.Replicas())
	case *appsv1.DaemonSet:
		return quota.DaemonSetSurge(o.Spec.UpdateStrategy, w.Replicas())
	case *unstructured.Unstructured:
		return customSurge(o, w.Replicas())
	default:
		return 0
	}
}

// customSurge reads the strategies of an Argo Rollout, and those spelled as a Deployment's is.
func customSurge(object *unstructured.Unstructured, replicas int) int {
	field := func(path ...string) any {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, append([]string{"spec", "strategy"}, path...)...)
		return value
	}
	// These run a whole second set of pods.
	dynamic, _ := field("canary", "dynamicStableScale").(bool)
	if field("blueGreen") != nil || (field("canary", "trafficRouting") != nil && !dynamic) {
		return replicas
	}
	for _, strategy := range []string{"canary", "rollingUpdate"} {
		switch maxSurge := field(strategy, "maxSurge").(type) {
		case string:
			return quota.Surge(new(intstr.Parse(maxSurge)), replicas)
		case int64:
			return int(max(min(maxSurge, int64(replicas)), 0))
		}
		if field(strategy) != nil {
			return quota.Surge(nil, replicas)
		}
	}
	return 0
}
