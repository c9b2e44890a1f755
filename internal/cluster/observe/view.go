package observe

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
)

const (
	// PolicyInvalid means that a policy is invalid. Workloads that followed it keep their sizes.
	PolicyInvalid reason.Code = "PolicyInvalid"
	// BatchWorkload means that a Job or CronJob gets recommendations only, unless its policy or its Sizing opts in.
	BatchWorkload reason.Code = "BatchWorkload"
	// StaticPod means that the kubelet runs the pod from a file, so it is left alone.
	StaticPod reason.Code = "StaticPod"
	// VirtualMachine means that KubeVirt sizes the pod, so it is left alone.
	VirtualMachine reason.Code = "VirtualMachine"
	// DedicatedCPU means that the pod is annotated as having pinned cores, so it is left alone.
	DedicatedCPU reason.Code = "DedicatedCPU"
	// PodLevelResources means that the pod sets resources as a whole, so it is left alone.
	PodLevelResources reason.Code = "PodLevelResources"
	// ManagedByVPA means that an active VerticalPodAutoscaler sizes the workload, so it is left alone.
	ManagedByVPA reason.Code = "ManagedByVPA"
	// NoWebhook means that Trimtab is installed without its webhook, so it only recommends.
	NoWebhook reason.Code = "NoWebhook"
	// UnknownProfile means that the Sizing or the label names a profile that does not exist.
	UnknownProfile reason.Code = "UnknownProfile"
	// InvalidOwnerValues means that the Sizing has a request above its limit, or a min above its max.
	InvalidOwnerValues reason.Code = "InvalidOwnerValues"
)

// View is a workload, described for a decision.
type View struct {
	Workload *Workload
	// Sizing is never nil: it is empty where the workload has none.
	Sizing   *v1alpha1.Sizing
	Snapshot decide.Snapshot
	// LeftAlone says why Trimtab never changes this workload.
	LeftAlone reason.Reason

	// parts is nil where the one variant is the workload as it is.
	parts        []part
	declaredText string
	declared     Declared
}

// Rules returns the rules that a workload follows, or nil if no policy selects it. sizing may be nil.
func (o *Observer) Rules(ctx context.Context, config *Config, w *Workload, sizing *v1alpha1.Sizing) (*policy.Rules, error) {
	labels := w.Example().Labels
	if pod := w.Newest(); pod != nil {
		labels = pod.Labels
	}
	return o.RulesFor(ctx, config, w.Namespace, labels, sizing)
}

// RulesFor is Rules for a pod with these labels.
func (o *Observer) RulesFor(ctx context.Context, config *Config, namespaceName string, labels map[string]string, sizing *v1alpha1.Sizing) (*policy.Rules, error) {
	namespace, err := o.Namespace(ctx, namespaceName)
	if namespace == nil {
		return nil, err
	}
	var name string
	mode := v1alpha1.ModeRecommend
	if sizing != nil && sizing.Status.Policy != "" {
		name, mode = sizing.Status.Policy, sizing.Status.Mode
	} else {
		name = config.Policies.Meant(namespaceName, namespace.Labels, labels)
	}
	if config.Policies.Invalid(name) != nil {
		// Falling back on another policy would drop sizes that rescues put in force, and allow what this one forbids.
		return policy.NewRules(name, &v1alpha1.SizingPolicySpec{Mode: mode, Disruption: v1alpha1.DisruptionNever}), nil //nolint:nilerr // The policy's fault is reported in its status.
	}
	return config.Policies.Select(namespaceName, namespace.Labels, labels), nil
}

// describe is Describe for the pods of one variant.
func (o *Observer) describe(ctx context.Context, config *Config, rules *policy.Rules, w *Workload, sizing *v1alpha1.Sizing, now time.Time) (*View, error) {
	v := &View{Workload: w, Sizing: cmp.Or(sizing, &v1alpha1.Sizing{})}
	if rules == policy.None { // Without a policy, the Sizing has no say either.
		v.Sizing = &v1alpha1.Sizing{Status: v.Sizing.Status}
	}
	s := &v.Snapshot
	*s = decide.Snapshot{
		Rules: rules, Replicas: w.Replicas(), Stateful: w.isStateful(), Batch: w.isBatch(), Surges: w.surges(),
		Rollout: o.rollout(ctx, w, now), Revision: w.revision(), InPlace: *o.inPlace.Load(), PodsRefused: o.podsRefused(ctx, w, now), Maker: w.maker(),
	}
	_, stated := w.statedReplicas()
	s.ReplicasUnknown = !stated
	s.LowPriority = w.Newest() != nil && ptr.Deref(w.Newest().Spec.Priority, 0) < 0
	var err error
	if s.Constraints, err = o.Constraints(ctx, w.Namespace, w.Example()); err != nil {
		return nil, err
	}
	s.Constraints.Node = o.nodeFor(w)
	if s.Nodes, err = o.describeNodes(ctx, w, now); err != nil {
		return nil, err
	}
	if s.Quota, err = o.Quota(ctx, w, now); err != nil {
		return nil, err
	}
	if v.LeftAlone, err = o.leftAlone(ctx, w); err != nil {
		return nil, err
	}
	o.describeAutoscalers(ctx, v)
	o.describeMode(ctx, v, config, now)
	describeContainers(v, config)
	v.holdIfUnreadable(config)
	if err := o.describeClass(ctx, v); err != nil {
		return nil, err
	}

	if err := o.describeEvents(ctx, v, now); err != nil {
		return nil, err
	}
	describeInits(v, config)
	if !v.LeftAlone.IsZero() {
		s.Problem = v.LeftAlone
	}

	usage := o.meter.of(w.Namespace)
	s.MetricsError = usage.err
	s.Pods = make([]decide.Pod, 0, len(w.Pods))
	for _, pod := range w.Pods {
		if condition(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue {
			s.Drained = append(s.Drained, string(pod.UID))
		}
		if pod.DeletionTimestamp == nil {
			s.Pods = append(s.Pods, o.describePod(ctx, v, pod, usage.pods[pod.Name], now))
		} else if quota.Counts(pod, now) {
			s.Terminating = append(s.Terminating, pod.Name)
		}
	}
	return v, nil
}
