package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/fit"
)

// mutatePod fails open: whatever goes wrong, the pod is admitted as it came.
func (h handlers) mutatePod(ctx context.Context, pod *corev1.Pod, dryRun bool) admission.Response {
	before := snapshotOf(pod)
	if err := h.sizePod(ctx, pod, dryRun); err != nil {
		podAdmissions.WithLabelValues(resultFailed).Inc()
		log.FromContext(ctx).Error(err, "A pod was admitted as declared", "namespace", pod.Namespace, "pod", cmp.Or(pod.Name, pod.GenerateName))
		return admission.Allowed("")
	}
	patches := before.patchesTo(pod)
	result := resultSized
	if len(patches) == 0 {
		result = resultUnchanged
	}
	if !dryRun {
		podAdmissions.WithLabelValues(result).Inc()
		h.noticeRefusal(ctx, pod)
	}
	return admission.Patched("", patches...)
}

// sizePod gives a pod the sizes that its workload's Sizing has for new pods.
func (h handlers) sizePod(ctx context.Context, pod *corev1.Pod, dryRun bool) error {
	template := &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
	sizing, err := h.sizingOf(ctx, pod)
	if err != nil || !observe.Unsizable(template).IsZero() {
		return err
	}
	config, err := h.observer.Config(ctx)
	if err != nil {
		return err
	}
	rules, err := h.observer.RulesFor(ctx, config, pod.Namespace, pod.Labels, sizing)
	if rules == nil {
		return err
	}
	var trial observe.Declared
	if _, asked := pod.Annotations[v1alpha1.AnnotationDryRun]; asked && dryRun {
		trial = observe.SizesIn(pod.Annotations, v1alpha1.AnnotationDryRun)
	}
	now := time.Now()
	arrival, err := h.observer.DescribeArrival(ctx, config, rules, pod, sizing, trial, now)
	if err != nil {
		return err
	}
	if dryRun { // It must not use up room, and those who ask want to see the published size.
		arrival.Nodes.HasRoom = nil
	}
	sizes, declared := engine.NewPod(arrival, now), observe.DeclaredOf(pod.Annotations)
	sizes = slices.DeleteFunc(sizes, func(c fit.Container) bool { return c.To == c.From })
	if len(sizes) == 0 {
		return nil
	}
	for _, c := range sizes {
		declared.Keep(c.Name, c.From)
		observe.NoteAddedLimits(pod, &c)
		c.To.WriteTo(&fit.Find(&pod.Spec, c.Name).Resources)
	}
	if pod.Annotations == nil {
		pod.Annotations = map[string]string{}
	}
	pod.Annotations[v1alpha1.AnnotationDeclared] = declared.Annotation()
	return nil
}

// sizingOf returns the Sizing of the pod's highest owner that has one, unless a lower owner is being sized as a
// workload itself: an object with no pod template can have pods of its own beside those of its Deployments.
func (h handlers) sizingOf(ctx context.Context, pod *corev1.Pod) (*v1alpha1.Sizing, error) {
	var found *v1alpha1.Sizing
	for _, workload := range h.observer.Candidates(ctx, pod.Namespace, pod) {
		sizing, err := h.observer.Sizing(ctx, pod.Namespace, workload.SizingName())
		if err != nil {
			return nil, fmt.Errorf("reading the Sizing of %s: %w", workload, err)
		}
		if sizing == nil || sizing.Spec.Workload.String() != workload.String() {
			continue
		}
		if found == nil || (sizing.Status.DecidedAt != nil && sizing.Status.GoneSince == nil) {
			found = sizing
		}
	}
	return found, nil
}
