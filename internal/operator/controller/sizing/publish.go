package sizing

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

// cacheLag is the longest that the cache is given to show a write.
const cacheLag = 10 * time.Second

// errSizingChanged means that the decision rests on a Sizing that has since been changed or deleted.
var errSizingChanged = errors.New("the Sizing has changed")

// readSizing goes past the cache while that does not show the controller's own last write.
func (p *pass) readSizing(ctx context.Context) (err error) {
	if p.sizing, err = p.Observer.Sizing(ctx, p.entry.name.Namespace, p.entry.name.Name); err != nil {
		return err
	}
	switch written := p.entry.written; {
	case written == "":
	case time.Since(p.entry.writtenAt) > cacheLag, p.sizing != nil && p.sizing.ResourceVersion == written:
		p.entry.written = ""
	default:
		return p.rereadSizing(ctx)
	}
	return nil
}

func (p *pass) rereadSizing(ctx context.Context) error {
	live := &v1alpha1.Sizing{}
	if err := p.Live.Get(ctx, p.entry.name, live); apierrors.IsNotFound(err) {
		p.sizing = nil
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the Sizing: %w", err)
	}
	p.wrote(live)
	return nil
}

func (p *pass) wrote(sizing *v1alpha1.Sizing) {
	p.sizing, p.entry.written, p.entry.writtenAt = sizing, sizing.ResourceVersion, time.Now()
}

func (p *pass) ensureSizing(ctx context.Context, w *observe.Workload) error {
	if p.sizing != nil {
		p.offerToHelm(ctx, w)
		return nil
	}
	sizing := &v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.entry.name.Namespace, Name: p.entry.name.Name},
		Spec:       v1alpha1.SizingSpec{Workload: p.key.Workload},
	}
	markForHelm(sizing, w)
	if err := p.Live.Create(ctx, sizing); apierrors.IsAlreadyExists(err) {
		return errSizingChanged
	} else if err != nil {
		return fmt.Errorf("creating the Sizing: %w", err)
	}
	p.wrote(sizing)
	return nil
}

// publish writes the status. It tries once more where only the autoscaler's part of it had changed.
func (p *pass) publish(ctx context.Context, status v1alpha1.SizingStatus) error {
	decidedOn := p.sizing
	err := p.writeStatus(ctx, status)
	if apierrors.IsConflict(err) {
		if err := p.rereadSizing(ctx); err != nil {
			return err
		}
		if p.sizing == nil || p.sizing.UID != decidedOn.UID || p.sizing.Generation != decidedOn.Generation {
			return errSizingChanged
		}
		status.Autoscale = p.sizing.Status.Autoscale
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionAutoscalingReady)
		if autoscaling := meta.FindStatusCondition(p.sizing.Status.Conditions, v1alpha1.ConditionAutoscalingReady); autoscaling != nil {
			status.Conditions = append(status.Conditions, *autoscaling)
		}
		err = p.writeStatus(ctx, status)
	}
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return errSizingChanged
	case err != nil:
		return fmt.Errorf("writing the status: %w", err)
	default:
		return nil
	}
}

func (p *pass) writeStatus(ctx context.Context, status v1alpha1.SizingStatus) error {
	// The client decodes the answer into this object, so it must share nothing with the cache.
	next := (&v1alpha1.Sizing{ObjectMeta: p.sizing.ObjectMeta, Spec: p.sizing.Spec, Status: status}).DeepCopy()
	next.ManagedFields = nil
	if err := p.Live.Status().Update(ctx, next); err != nil {
		return err
	}
	p.wrote(next)
	return nil
}
