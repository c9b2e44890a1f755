package autoscale

import (
	"cmp"
	"context"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// switchOff lets the autoscaler's controller finish with the workload, and then sets the count.
func (p *pass) switchOff(ctx context.Context, settings *v1alpha1.Autoscale) (verdict, error) {
	// A stale cache would clamp a count that someone has set since.
	own := &hpa.Autoscaler{}
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(p.own), own); apierrors.IsNotFound(err) {
		return verdict{}, errStale
	} else if err != nil {
		return verdict{}, err
	}
	p.own = own
	if done, err := p.detach(ctx); !done {
		return verdict{metav1.ConditionUnknown, reason.New(hpa.AutoscalingPending, "Autoscaling is being switched off, which waits for the autoscaler's last round.")}, err
	}
	return off(settings), p.fixCount(ctx)
}

const (
	// annotationDetachedAt is when an autoscaler lost its target.
	annotationDetachedAt = "trimtab.dev/detached-at"
	// lastRound is how long Kubernetes' controller gets to notice. By default it looks every 15 s.
	lastRound = 20 * time.Second
)

// detach points the autoscaler at no workload, and reports whether its controller has noticed that. The controller works from a
// cache, so it can write a count after the autoscaler is deleted, and nothing would show when it has stopped. A failure to find the target does.
func (p *pass) detach(ctx context.Context) (done bool, err error) {
	since, err := time.Parse(time.RFC3339, p.own.Annotations[annotationDetachedAt])
	if err != nil || p.own.Spec.ScaleTargetRef.Name != hpa.SwitchedOff {
		since, p.own.Spec.ScaleTargetRef.Name = time.Now(), hpa.SwitchedOff
		p.adopt(p.own) // Without its target, only that shows whose it is.
		metav1.SetMetaDataAnnotation(&p.own.ObjectMeta, annotationDetachedAt, since.UTC().Format(time.RFC3339))
		if err := p.client.Update(ctx, p.own); err != nil {
			return false, err
		}
	}
	if hpa.Condition(p.own, autoscalingv2.AbleToScale).Reason == "FailedGetScale" || time.Since(since).Abs() >= lastRound {
		return true, nil
	}
	p.wait = min(recheck, lastRound-time.Since(since))
	return false, nil
}

// fixCount stores the count, clamps it and deletes the autoscaler, in that order. While the
// autoscaler exists the work is not done, so an operator that stops halfway does it again.
func (p *pass) fixCount(ctx context.Context) error {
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
