package autoscale

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// switchOff stores the count, clamps it and deletes the autoscaler, in that order. While the
// autoscaler exists the work is not done, so an operator that stops halfway does it again.
func (p *pass) switchOff(ctx context.Context) error {
	// A stale cache would clamp a count that someone has set since.
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(p.own), &hpa.Autoscaler{}); apierrors.IsNotFound(err) {
		return errStale
	} else if err != nil {
		return err
	}
	workload := p.sizing.Spec.Workload
	scale, failure := podcount.ReadScale(ctx, p.client, p.sizing.Namespace, workload)
	var live int32
	if failure == nil {
		live = scale.Spec.Replicas
	}
	kept := keptCount(p.sizing, p.own, live)

	// The lock also proves that the spec has not been switched on again.
	before := p.sizing.DeepCopy()
	hpa.StoreReplicas(p.sizing, kept)
	if err := p.client.Patch(ctx, p.sizing, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if live != 0 && live != kept {
		if failure = podcount.WriteScale(ctx, p.client, workload, scale, kept); apierrors.IsConflict(failure) {
			return failure
		}
	}
	if err := p.deleteOwn(ctx); err != nil {
		return err
	}
	if failure == nil && live != 0 && live != kept {
		p.outlastAutoscaler(ctx, live, kept)
	}
	switch {
	case failure != nil:
		p.record(entry(v1alpha1.SeverityWarning, v1alpha1.ActionNotice, reason.New(hpa.ReplicasUnread,
			"Autoscaling is off, but the count could not be read or set (%v); the stored count is %d.", failure, kept)))
	case live == 0:
		p.record(entry(v1alpha1.SeverityInfo, v1alpha1.ActionNotice, reason.New(hpa.AutoscalingOff,
			"Autoscaling is off; the workload stays stopped, with a stored count of %d.", kept)))
	default:
		p.record(entry(v1alpha1.SeverityInfo, v1alpha1.ActionScale, reason.New(hpa.AutoscalingOff,
			"Autoscaling is off; the count was %d and is kept at %d.", live, kept)))
	}
	return nil
}

// lastRound is how long a deleted autoscaler's round may still be under way.
const lastRound = 3 * time.Second

// outlastAutoscaler clamps the count again if the autoscaler's last round puts the old one back.
func (p *pass) outlastAutoscaler(ctx context.Context, old, kept int32) {
	workload := p.sizing.Spec.Workload
	// The usual end is the timeout, with the count still as it was clamped.
	_ = wait.PollUntilContextTimeout(ctx, raceRetry, lastRound, true, func(ctx context.Context) (bool, error) {
		scale, err := podcount.ReadScale(ctx, p.client, p.sizing.Namespace, workload)
		return err == nil && scale.Spec.Replicas == old && podcount.WriteScale(ctx, p.client, workload, scale, kept) == nil, nil
	})
}

// keptCount is the count to store. Where the live one is zero or unknown, it is the latest that is known.
func keptCount(sizing *v1alpha1.Sizing, own *hpa.Autoscaler, live int32) int32 {
	least, most := hpa.MinReplicas(&own.Spec), own.Spec.MaxReplicas
	if settings := sizing.Spec.Autoscale; settings != nil && hpa.Validate(settings) == nil {
		least, most = hpa.Bounds(settings)
	}
	var seen int32
	if status := sizing.Status.Autoscale; status != nil {
		seen = status.Replicas
	}
	return min(max(cmp.Or(live, count(own), seen, hpa.StoredReplicas(sizing)), least), most)
}

func (p *pass) deleteOwn(ctx context.Context) error {
	if p.own == nil {
		return nil
	}
	if err := p.client.Delete(ctx, p.own, client.Preconditions{UID: &p.own.UID}); client.IgnoreNotFound(err) != nil {
		return err
	}
	p.own = nil
	return nil
}
