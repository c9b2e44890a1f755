package sizing

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

const (
	// oneOffRetention is short, because CI systems make thousands of names a day. It leaves time to be gone within the hour.
	oneOffRetention = 55 * time.Minute
	// seriesRetentions lets a monthly Job that is deleted after each run keep its history.
	seriesRetentions = 5
	// retiredJobsKept bounds the memory for the names of Jobs that may come again.
	retiredJobsKept = 4096
	sweepPeriod     = 12 * time.Hour
)

var defaultRetention = policy.NewRules("", &v1alpha1.SizingPolicySpec{}).Timing.Retention

// retire stops sizing a workload, and deletes its Sizing and history once they have outlived it for long enough.
func (p *pass) retire(ctx context.Context, config *observe.Config, describe func(*v1alpha1.Sizing, time.Time) v1alpha1.SizingStatus) error {
	if p.sizing != nil && p.sizing.Spec.Workload.String() != p.key.Workload.String() {
		return nil // The name is another workload's.
	}
	if h := p.entry.history; h != nil {
		if err := p.histories.saveOrMerge(ctx, h, p.now); err != nil {
			return err
		}
	}
	defer p.forget(ctx)
	if p.sizing == nil {
		return nil
	}
	if status := describe(p.sizing, p.now); !equality.Semantic.DeepEqual(&status, &p.sizing.Status) {
		if err := p.publish(ctx, status); err != nil {
			return err
		}
	}
	if hasOwnersWord(p.sizing) {
		return nil
	}
	if left := p.retention(config, p.sizing) - p.now.Sub(p.sizing.Status.GoneSince.Time); left > 0 {
		p.again = left
		return nil
	}
	unchanged := client.Preconditions{UID: &p.sizing.UID, ResourceVersion: &p.sizing.ResourceVersion}
	if err := p.Live.Delete(ctx, p.sizing.DeepCopy(), unchanged); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the Sizing: %w", err)
	}
	p.noteRetired(p.sizing)
	return p.histories.delete(ctx, p.key)
}

// hasOwnersWord reports whether a Sizing holds anything that a person or a pipeline put there.
func hasOwnersWord(sizing *v1alpha1.Sizing) bool {
	return sizing.Spec.HasOwnersWord() || hasOwnAnnotations(sizing)
}

// noteRetired remembers a Job's fixed name. Only a second run shows that it is no one-off, and by then its objects are gone.
func (r *reconciler) noteRetired(sizing *v1alpha1.Sizing) {
	if hasFixedJobName(sizing.Spec.Workload) {
		r.retiredJobs.Add(client.ObjectKeyFromObject(sizing), nil)
	}
}

func hasFixedJobName(ref v1alpha1.WorkloadReference) bool {
	return ref.Kind == "Job" && !ref.IsJobSeries() && !v1alpha1.HasGeneratedPart(ref.Name)
}

func (r *reconciler) retention(config *observe.Config, sizing *v1alpha1.Sizing) time.Duration {
	kept := defaultRetention
	if rules := config.Policies.Named(sizing.Status.Policy); rules != nil {
		kept = rules.Timing.Retention
	}
	_, cameAgain := r.retiredJobs.Get(client.ObjectKeyFromObject(sizing))
	switch ref, runs := sizing.Spec.Workload, sizing.Status.Runs; {
	case isOneOff(sizing) && !cameAgain:
		return min(kept, oneOffRetention)
	case cameAgain, (ref.IsJobSeries() || hasFixedJobName(ref)) && runs != nil && runs.Seen > 1:
		return seriesRetentions * kept
	default:
		return kept
	}
}

// isOneOff reports whether a workload's name is unlikely to come again.
func isOneOff(sizing *v1alpha1.Sizing) bool {
	ref, runs := sizing.Spec.Workload, sizing.Status.Runs
	switch custom := !observe.IsBuiltIn(ref); {
	case ref.Kind == "Pod":
		return true
	case ref.IsJobSeries(): // The stem pr-17-test- is one of thousands, unless it has come again.
		return v1alpha1.HasGeneratedPart(ref.Name) && (runs == nil || runs.Seen < strategy.WarmUpRuns)
	case ref.Kind == v1alpha1.KindGroup, !custom && ref.Kind != "Job":
		return false
	case runs == nil: // A service may well be called shard-2.
		return len(ref.Name)-strings.LastIndex(ref.Name, "-") > len("-999") && hasStem(ref.Name)
	default:
		// One that is sized keeps its rescue, in case it is applied again tomorrow.
		return v1alpha1.HasGeneratedPart(ref.Name) || (runs.Seen < 2 && sizing.Status.Mode == v1alpha1.ModeRecommend)
	}
}

// sweepHistories deletes the old histories that have no Sizing, as when someone deleted that by hand.
func (r *reconciler) sweepHistories(ctx context.Context) error {
	// The first sweep waits, so that every workload has its Sizing by then.
	_ = wait.PollUntilContextCancel(ctx, sweepPeriod, false, func(ctx context.Context) (bool, error) {
		if err := r.sweep(ctx, time.Now()); err != nil && ctx.Err() == nil {
			r.log.Error(err, "Deleting old histories failed")
		}
		return false, nil
	})
	return nil
}

func (r *reconciler) sweep(ctx context.Context, now time.Time) error {
	histories := &metav1.PartialObjectMetadataList{}
	histories.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("UsageHistoryList"))
	return paging.Each(ctx, r.Live, histories, func(page *metav1.PartialObjectMetadataList) error {
		for i := range page.Items {
			if err := r.deleteIfOrphaned(ctx, client.ObjectKeyFromObject(&page.Items[i]), now); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reconciler) deleteIfOrphaned(ctx context.Context, name client.ObjectKey, now time.Time) error {
	if err := r.cached.Get(ctx, name, &v1alpha1.Sizing{}, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil || err == nil {
		return err
	}
	stored := &v1alpha1.UsageHistory{}
	if err := r.Live.Get(ctx, name, stored); err != nil || now.Sub(stored.SavedAt.Time) < defaultRetention {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(r.Live.Delete(ctx, stored, client.Preconditions{ResourceVersion: &stored.ResourceVersion}))
}

// hasStem also takes five consonants for generated, since the cache does not keep every kind's generateName.
func hasStem(name string) bool {
	_, generated := v1alpha1.Stem(name)
	return generated || observe.RandomSuffix.MatchString(name)
}
