package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelpers "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/engine/status"
)

func (o *Observer) describeMode(ctx context.Context, v *View, config *Config, now time.Time) {
	s, spec := &v.Snapshot, &v.Sizing.Spec
	s.Mode = cmp.Or(spec.Mode, s.Rules.Mode)
	jobLeftAlone := s.Batch && spec.Mode == "" && s.Rules.Jobs != v1alpha1.JobsOnCreate
	s.Guaranteed, s.LeftAlone = spec.Guaranteed, !v.LeftAlone.IsZero() || jobLeftAlone
	if spec.ResumedAt != nil && !spec.ResumedAt.After(now.Add(moment.Skew)) {
		// The API drops fractions of a second, and a resume must also end what began just before it.
		s.ResumedAt = spec.ResumedAt.Add(time.Second - time.Nanosecond)
	}
	if spec.RestoredAt != nil {
		s.RestoredAt = spec.RestoredAt.Time
	}
	switch restored := o.restored(ctx, v, config); {
	case s.Rules == policy.None:
		s.Problem = status.NoPolicyReason(v.Workload.Namespace, v.Workload.Ref)
		s.ModeReason = s.Problem
	case !restored.IsZero():
		s.Mode, s.ModeReason = v1alpha1.ModeRecommend, restored
	case !v.LeftAlone.IsZero():
		s.Mode, s.ModeReason = v1alpha1.ModeRecommend, v.LeftAlone
	case o.noWebhook:
		s.Mode, s.ModeReason = v1alpha1.ModeRecommend, reason.New(NoWebhook, "Trimtab is installed with no webhook, so it only recommends; `trimtab scan -f` puts sizes into your files.")
	case jobLeftAlone && s.Mode != v1alpha1.ModeRecommend:
		s.Mode = v1alpha1.ModeRecommend
		s.ModeReason = reason.New(BatchWorkload, "Pods that run to completion get recommendations only. To size each new run, set jobs: OnCreate in the policy, or mode: OnCreate in the Sizing.")
	case s.Batch && s.Mode == v1alpha1.ModeAuto:
		s.Mode = v1alpha1.ModeOnCreate
	}
	switch err := config.Policies.Invalid(s.Rules.Name); {
	case err != nil:
		s.Problem = reason.New(PolicyInvalid, "Sizes hold until the policy %s is valid again: %v.", s.Rules.Name, err)
		s.Freeze = s.Problem
	case config.Settings.Tuning == v1alpha1.TuningExpert:
		s.Freeze = reason.New(decide.ExpertMode, "Expert mode stops automatic changes; `trimtab tuning auto` resumes them.")
	case spec.PausedUntil != nil && now.Before(spec.PausedUntil.Time):
		s.Freeze = reason.New(decide.Paused, "Automatic changes are paused until %s; `trimtab resume` ends the pause.", reason.Moment(spec.PausedUntil.Time))
	}
}

// restored says who holds the workload at its declared size, or returns the zero Reason. The widest hold is named.
func (o *Observer) restored(ctx context.Context, v *View, config *Config) reason.Reason {
	w := v.Workload
	// The cache fails for no other reason than a missing namespace.
	switch namespace, _ := o.Namespace(ctx, w.Namespace); {
	case config.Settings.Restored:
		return reason.New(act.Restored, "The whole cluster is held at its declared sizes; `trimtab resume -A` ends that.")
	case namespace != nil && namespace.Labels[v1alpha1.LabelRestored] == "true":
		return reason.New(act.Restored, "The namespace is held at its declared sizes; `trimtab resume --all -n %s` ends that.", w.Namespace)
	case v.Sizing.Spec.Restored:
		return reason.New(act.Restored, "The workload is held at its declared size; `trimtab resume %s -n %s` ends that.", w.Ref, w.Namespace)
	default:
		return reason.Reason{}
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
	case !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return !profile.IsPause(c.Image) }):
		return reason.New(decide.Placeholder, "The pod runs only a pause image, to keep room on a node, so it is left alone.")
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
	autoscalers, err := cache.List(ctx, o.reader, cache.NewUnstructured(vpaKind), w.Namespace)
	if err != nil {
		return reason.Reason{}, fmt.Errorf("listing VerticalPodAutoscalers: %w", err)
	}
	for _, vpa := range autoscalers {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(vpa.Object, append([]string{"spec"}, path...)...)
			return value
		}
		switch {
		case !w.isTarget(text("targetRef", "kind"), text("targetRef", "name")):
		case text("updatePolicy", "updateMode") == "Off" && boostsStartup(vpa.Object):
			return reason.New(ManagedByVPA, "The VerticalPodAutoscaler %s has a startupBoost, which changes pods even in mode Off; remove that.", vpa.GetName()), nil
		case text("updatePolicy", "updateMode") != "Off":
			return reason.New(ManagedByVPA, "The VerticalPodAutoscaler %s sizes this workload; set its updateMode to Off, or see `trimtab import vpa`.", vpa.GetName()), nil
		}
	}
	return reason.Reason{}, nil
}

func boostsStartup(vpa map[string]any) bool {
	boost, _, _ := unstructured.NestedFieldNoCopy(vpa, "spec", "startupBoost")
	field, _, _ := unstructured.NestedFieldNoCopy(vpa, "spec", "resourcePolicy", "containerPolicies")
	policies, _ := field.([]any)
	return boost != nil || slices.ContainsFunc(policies, func(each any) bool {
		container, _ := each.(map[string]any)
		return container["startupBoost"] != nil
	})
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
