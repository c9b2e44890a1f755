package observe

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// StartSizes returns the profile's start values, by container, for a pod that is created before its workload's first decision.
// Such a pod would otherwise be BestEffort, and could never be resized. It makes no API call.
func (o *Observer) StartSizes(ctx context.Context, config *Config, rules *policy.Rules, pod *corev1.Pod, sizing *v1alpha1.Sizing, now time.Time) (map[string]size.Size, error) {
	declaresNothing := func(c *corev1.Container) bool { return size.FromRequirements(c.Resources).IsZero() }
	if sizing.Status.DecidedAt != nil || !slices.ContainsFunc(sizable(&pod.Spec), declaresNothing) {
		return nil, nil
	}
	w := &Workload{Namespace: pod.Namespace, Pods: []*corev1.Pod{pod}}
	for _, ref := range o.Candidates(ctx, pod.Namespace, pod) {
		if object, _, _ := o.find(ctx, pod.Namespace, ref, cachedOnly); templateOf(object) != nil {
			w.Ref, w.Object, w.Template = ref, object, templateOf(object)
			break
		}
	}
	v := &View{Workload: w, Sizing: sizing, Snapshot: decide.Snapshot{Rules: rules, Batch: w.isBatch()}}
	if o.custom.isWatched(vpaKind) {
		var err error
		if v.LeftAlone, err = o.leftAlone(ctx, w); err != nil {
			return nil, err
		}
	}
	describeMode(v, config, now)
	describeContainers(v, config)
	sizes := map[string]size.Size{}
	for _, c := range decide.Decide(&v.Snapshot, &state.Workload{}, now).Containers {
		var start size.Size
		for r, outcome := range &c.Resources {
			if own := fit.Find(&pod.Spec, c.Name); outcome.Cause == decide.CauseProfile && own != nil && declaresNothing(own) {
				start[r] = outcome.To
			}
		}
		if !start.IsZero() {
			sizes[c.Name] = start
		}
	}
	return sizes, nil
}
