package observe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelpers "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

const (
	// ExpertMode means that Settings has tuning: Expert, which stops every automatic change.
	ExpertMode reason.Code = "ExpertMode"
	// Paused means that the workload's automatic changes are paused.
	Paused reason.Code = "Paused"
	// PolicyInvalid means that a policy is invalid. Workloads that followed it keep their sizes.
	PolicyInvalid reason.Code = "PolicyInvalid"
	// BatchWorkload means that a Job or CronJob gets recommendations only, unless its Sizing has mode: OnCreate.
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
	// UnknownProfile means that the Sizing or the label names a profile that does not exist.
	UnknownProfile reason.Code = "UnknownProfile"
	// InvalidOwnerValues means that the Sizing has a request above its limit.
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
}

// Rules returns the rules that a workload follows, or nil if no policy selects it. sizing may be nil.
func (o *Observer) Rules(ctx context.Context, config *Config, w *Workload, sizing *v1alpha1.Sizing) (*policy.Rules, error) {
	labels := w.Example().Labels
	if pod := w.newest(); pod != nil {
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
	if sizing != nil && config.Policies.Invalid(sizing.Status.Policy) != nil {
		// Falling back on another policy would drop sizes that rescues put in force.
		return policy.NewRules(sizing.Status.Policy, &v1alpha1.SizingPolicySpec{Mode: sizing.Status.Mode, Disruption: v1alpha1.DisruptionNever}), nil //nolint:nilerr // The policy's fault is reported in its status.
	}
	return config.Policies.Select(namespaceName, namespace.Labels, labels), nil
}

// Describe gathers everything that a decision on a workload needs. sizing may be nil.
func (o *Observer) Describe(ctx context.Context, config *Config, rules *policy.Rules, w *Workload, sizing *v1alpha1.Sizing, now time.Time) (*View, error) {
	v := &View{Workload: w, Sizing: cmp.Or(sizing, &v1alpha1.Sizing{})}
	s := &v.Snapshot
	*s = decide.Snapshot{
		Rules: rules, Replicas: w.Replicas(), Stateful: w.isStateful(), Batch: w.isBatch(), Surges: w.surges(),
		Rollout: o.rollout(ctx, w, now), InPlace: *o.inPlace.Load(),
	}
	var err error
	if s.Constraints, err = o.Constraints(ctx, w.Namespace, w.Example()); err != nil {
		return nil, err
	}
	s.Constraints.Node = o.nodeFor(w)
	if s.Quota, err = o.Quota(ctx, w, now); err != nil {
		return nil, err
	}
	if v.LeftAlone, err = o.leftAlone(ctx, w); err != nil {
		return nil, err
	}
	o.describeAutoscalers(ctx, v)
	describeMode(v, config, now)
	describeContainers(v, config)
	if err := o.describeClass(ctx, v); err != nil {
		return nil, err
	}

	if !v.LeftAlone.IsZero() {
		s.Problem = v.LeftAlone
	}

	usage := o.meter.of(w.Namespace)
	s.MetricsError = usage.err
	s.Pods = make([]decide.Pod, 0, len(w.Pods))
	for _, pod := range w.Pods {
		if pod.DeletionTimestamp == nil {
			s.Pods = append(s.Pods, o.describePod(ctx, v, pod, usage.pods[pod.Name], now))
		} else if quota.Counts(pod, now) {
			s.Terminating = append(s.Terminating, pod.Name)
		}
	}
	return v, nil
}

func describeMode(v *View, config *Config, now time.Time) {
	s, spec := &v.Snapshot, &v.Sizing.Spec
	s.Mode = cmp.Or(spec.Mode, s.Rules.Mode)
	switch {
	case !v.LeftAlone.IsZero():
		s.Mode, s.ModeReason = v1alpha1.ModeRecommend, v.LeftAlone
	case s.Batch && spec.Mode == "" && s.Mode != v1alpha1.ModeRecommend:
		s.Mode = v1alpha1.ModeRecommend
		s.ModeReason = reason.New(BatchWorkload, "Pods that run to completion get recommendations only; set mode: OnCreate in the Sizing to size each new run.")
	case s.Batch && s.Mode == v1alpha1.ModeAuto:
		s.Mode = v1alpha1.ModeOnCreate
	}
	switch err := config.Policies.Invalid(s.Rules.Name); {
	case err != nil:
		s.Problem = reason.New(PolicyInvalid, "Sizes hold until the policy %s is valid again: %v.", s.Rules.Name, err)
		s.Freeze = s.Problem
	case config.Settings.Tuning == v1alpha1.TuningExpert:
		s.Freeze = reason.New(ExpertMode, "Expert mode stops automatic changes; `trimtab tuning auto` resumes them.")
	case spec.PausedUntil != nil && now.Before(spec.PausedUntil.Time):
		s.Freeze = reason.New(Paused, "Automatic changes are paused until %s; `trimtab resume` ends the pause.", reason.Moment(spec.PausedUntil.Time))
	}
}

// Unsizable says why a pod must be left alone whatever its workload, or returns the zero Reason.
func Unsizable(pod *corev1.PodTemplateSpec) reason.Reason {
	switch {
	case pod.Annotations[corev1.MirrorPodAnnotationKey] != "":
		return reason.New(StaticPod, "The kubelet runs this static pod from a file, where its size must be changed.")
	case pod.Labels["kubevirt.io"] == "virt-launcher":
		return reason.New(VirtualMachine, "KubeVirt sizes this pod for its virtual machine, so it is left alone.")
	case sizeclass.HasDedicatedCPU(pod.Annotations):
		return reason.New(DedicatedCPU, "The annotation %s says that the pod's cores are pinned, so it is left alone.", v1alpha1.AnnotationDedicatedCPU)
	case pod.Spec.Resources != nil && resourcehelpers.IsPodLevelResourcesSet(&corev1.Pod{Spec: pod.Spec}):
		return reason.New(PodLevelResources, "The pod sets spec.resources, and Kubernetes cannot resize such a pod, so it is left alone.")
	default:
		return reason.Reason{}
	}
}

var vpaKind = schema.GroupVersionKind{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"}

func (o *Observer) leftAlone(ctx context.Context, w *Workload) (reason.Reason, error) {
	if why := Unsizable(w.Example()); !why.IsZero() {
		return why, nil
	}
	if installed, err := o.custom.Open(ctx, vpaKind); !installed {
		return reason.Reason{}, err
	}
	autoscalers := cache.NewUnstructuredList(vpaKind)
	if err := o.list(ctx, w.Namespace, autoscalers); err != nil {
		return reason.Reason{}, fmt.Errorf("listing VerticalPodAutoscalers: %w", err)
	}
	for _, vpa := range autoscalers.Items {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(vpa.Object, append([]string{"spec"}, path...)...)
			return value
		}
		if text("updatePolicy", "updateMode") != "Off" && w.isTarget(text("targetRef", "kind"), text("targetRef", "name")) {
			return reason.New(ManagedByVPA, "The VerticalPodAutoscaler %s sizes this workload; set its updateMode to Off, or see `trimtab import vpa`.", vpa.GetName()), nil
		}
	}
	return reason.Reason{}, nil
}

// isTarget reports whether an autoscaler's target is this workload, or the object that owns it.
func (w *Workload) isTarget(kind, name string) bool {
	if w.Ref.Kind == kind && w.Ref.Name == name {
		return true
	}
	if w.Object == nil {
		return false
	}
	parent, owned := controllerOf(w.Object)
	return (owned && parent.Kind == kind && parent.Name == name) || (w.Ref.Kind == v1alpha1.KindGroup && w.Object.GetName() == name)
}
