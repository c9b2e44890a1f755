package webhook

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

// checkQuota refuses an owner's new values where the decision would, and in its words.
func (h handlers) checkQuota(ctx context.Context, r *review) field.ErrorList {
	if r.workload == nil || r.rules == nil || !slices.ContainsFunc(size.Resources[:], func(each size.Resource) bool { return r.changedContainer(each) >= 0 }) {
		return nil
	}
	sizing, now := *r.after, time.Now()
	sizing.Status = r.before.Status
	view, err := h.observer.Describe(ctx, r.config, r.rules, r.workload, &sizing, now)
	if err != nil {
		log.FromContext(ctx).Error(err, "A Sizing was not checked against the quota")
		return nil
	}
	var problems field.ErrorList
	for resource, why := range decide.QuotaRefusalsOfAll(&view.Snapshot, now) {
		if i := r.changedContainer(size.Resource(resource)); i >= 0 && !why.IsZero() {
			path := field.NewPath("spec", "containers").Index(i).Child(string(size.Resource(resource).Name()))
			problems = append(problems, field.Forbidden(path, why.Message()))
		}
	}
	return problems
}

// changedContainer is the place of the first container that is given new values for a resource, or -1.
func (r *review) changedContainer(resource size.Resource) int {
	return slices.IndexFunc(r.after.Spec.Containers, func(c v1alpha1.ContainerSpec) bool {
		values := resource.FromValues(resource.Spec(&c).Values)
		return !values.IsZero() && values != resource.FromValues(resource.Spec(observe.SpecOf(r.before, c.Name)).Values)
	})
}
