package observe

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/engine/status"
)

// DescribeArrival describes a pod that is being created, for engine.NewPod. It makes no API call. sizing may be nil.
// trial is nil too, unless a dry run asks for those sizes in place of the published ones.
func (o *Observer) DescribeArrival(ctx context.Context, config *Config, rules *policy.Rules, pod *corev1.Pod, sizing *v1alpha1.Sizing, trial Declared, now time.Time) (*decide.Snapshot, error) {
	w := &Workload{Namespace: pod.Namespace, Pods: []*corev1.Pod{pod}}
	for _, ref := range o.Candidates(ctx, pod.Namespace, pod) {
		if object, _, _ := o.find(ctx, pod.Namespace, ref, cachedOnly); TemplateOf(object) != nil {
			w.Ref, w.Object, w.Template = ref, object, TemplateOf(object)
			break
		}
	}
	sizing, node := o.forArrival(ctx, pod, sizing, trial != nil)
	v := &View{Workload: w, Sizing: cmp.Or(sizing, &v1alpha1.Sizing{})}
	s := &v.Snapshot
	*s = decide.Snapshot{Rules: rules, Batch: w.isBatch(), Shape: fit.FromSpec(&pod.Spec).Shape}
	quotas, err := o.Quotas(ctx, pod.Namespace)
	if err == nil {
		s.Constraints, err = o.Constraints(ctx, pod.Namespace, TemplateOf(pod))
	}
	if err == nil && o.custom.IsWatched(vpaKind) {
		v.LeftAlone, err = o.leftAlone(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	if trial == nil { // A dry run is one pod too many, and the decision has projected the quota for the real ones.
		s.Constraints.Quota = quota.CapsFor(quotas, &pod.Spec)
	}
	o.describeRoom(s, w, pod, now)
	s.Constraints.Node = cmp.Or(node, s.Constraints.Node)
	o.describeMode(ctx, v, config, now)
	_, retried := controllerOf(pod)
	beforeClass, sized := sizeclass.Inputs(pod), DeclaredOf(pod.Annotations)
	containers := sizable(&pod.Spec)
	for _, init := range s.Shape.Inits {
		if _, tried := trial[init.Name]; tried || status.Of(v.Sizing, init.Name) != nil {
			containers = append(containers, fit.Find(&pod.Spec, init.Name))
		}
	}
	for _, own := range containers {
		arrived := size.Effective(own.Resources)
		declared, adjusted := beforeClass[own.Name]
		if !adjusted {
			declared = arrived
		}
		c := v.addContainer(config, &pod.Spec, own, declared.Requirements(), nil)
		if c.Admitted = arrived; !retried {
			c.Profile.Start = size.Size{} // No dry run has proven these, and nothing would try again if they were refused.
		}
		if isInit(&pod.Spec, own) && !fit.IsSidecar(own) {
			v.asInit(c)
		}
		if entry := status.Of(v.Sizing, own.Name); entry != nil && w.hasLeftImage(own, entry.OnlyForImage) {
			c.Published.AtCreation[size.Memory] = c.Published.Admitted[size.Memory] // The operator has yet to see the new image.
		}
		if entry := status.Of(v.Sizing, own.Name); entry != nil && entry.RunsOf != "" && entry.RunsOf != c.Program(own.Image) {
			c.Published.AtCreation = c.Published.Admitted // The runs of one program say nothing of another.
		}
		if trial != nil {
			c.Published = decide.Published{Decided: true, Acting: true, Declared: arrived, AtCreation: size.Effective(trial[own.Name])}
		}
		_, sizedBefore := sized[own.Name]
		for _, r := range size.Resources {
			switch entry := status.Of(v.Sizing, own.Name); {
			case sizedBefore: // The API server calls a webhook again when a later one has changed the pod.
				c.Owner[r], c.Published = decide.Owner{Control: v1alpha1.ControlExcluded}, decide.Published{}
			case entry != nil && !c.Owner[r].InSizing():
				// Who wrote the template's values is slow to read, and the status has the answer.
				c.Owner[r] = decide.Owner{Control: r.Status(entry).Control, Values: r.FromValues(r.Status(entry).Owner), FromTemplate: true}
			}
		}
	}
	return s, nil
}

// hasLeftImage reports whether a new container is of another image than this one, if one is given.
// Another webhook may have rewritten the pod's image, so the template must differ too.
func (w *Workload) hasLeftImage(c *corev1.Container, image string) bool {
	declared := fit.Find(&w.Example().Spec, c.Name)
	return image != "" && c.Image != image && (declared == nil || declared.Image != image)
}
