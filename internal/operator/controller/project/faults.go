package project

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
)

// holdIfUnreadable leaves a project's namespaces as they are while a quota that it may need cannot be read.
func (r *reconciler) holdIfUnreadable(ctx context.Context, p *v1alpha1.Project) (held bool, err error) {
	kind, fault := "Project", p.Faults.Under("spec")
	if fault == nil {
		var settings v1alpha1.Settings
		if err := r.client.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		if kind, fault = "Settings", settings.Faults.Under("spec.tiers", "spec.allocationRatios"); fault == nil {
			return false, nil
		}
	}
	why := reason.New(observe.ObjectUnreadable, "Its namespaces and quotas stay as they are until the %s is corrected: %v.", kind, fault)
	status.SetCondition(&p.Status.Conditions, v1alpha1.ConditionReady, false, why, p.Generation, time.Now())
	return true, client.IgnoreNotFound(r.client.Status().Update(ctx, p))
}
