package change

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Pause stops automatic changes to a workload until a time after now.
func Pause(ctx context.Context, c client.Client, target Target, now, until time.Time, opts Options) (Result, error) {
	if !until.After(now) {
		return Result{}, Invalid{{Field: "pausedUntil", Message: "the pause must end in the future"}}
	}
	return EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		sizing.Spec.PausedUntil = stored(until)
		return nil
	})
}

// EndPause ends a pause, and nothing else.
func EndPause(ctx context.Context, c client.Client, target Target, opts Options) (Result, error) {
	return EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		sizing.Spec.PausedUntil = nil
		return nil
	})
}

// stored rounds a time up to the whole second that the API keeps.
func stored(t time.Time) *metav1.Time {
	return &metav1.Time{Time: t.Add(time.Second - 1).Truncate(time.Second).UTC()}
}

// Lease is a pause that ends by itself unless it is renewed. It never cuts short anyone else's pause.
type Lease struct {
	Client client.Client
	Target Target
	Length time.Duration

	// mine is the time that this lease last wrote, and theirs the latest that it overwrote.
	mine, theirs *metav1.Time
}

// Renew pauses the workload for the lease's length from now, or more.
func (l *Lease) Renew(ctx context.Context, now time.Time, opts Options) (Result, error) {
	var mine, theirs *metav1.Time
	result, err := EditSizing(ctx, l.Client, l.Target, opts, func(sizing *v1alpha1.Sizing) error {
		found := sizing.Spec.PausedUntil
		mine, theirs = stored(now.Add(l.Length)), l.theirs
		if !found.Equal(l.mine) {
			theirs = found
		}
		// Each holder writes a time of its own, by which it knows at the end whether anyone came after it.
		if theirs != nil && !theirs.Before(mine) {
			mine = stored(theirs.Add(time.Second))
		}
		sizing.Spec.PausedUntil = mine
		return nil
	})
	if err == nil {
		l.mine, l.theirs = mine, theirs
	}
	return result, err
}

// Release gives the pause back to whoever else holds one, or ends it.
func (l *Lease) Release(ctx context.Context, now time.Time) (Result, error) {
	return EditSizing(ctx, l.Client, l.Target, Options{}, func(sizing *v1alpha1.Sizing) error {
		if !sizing.Spec.PausedUntil.Equal(l.mine) {
			return nil
		}
		sizing.Spec.PausedUntil = nil
		if l.theirs != nil && l.theirs.After(now) {
			sizing.Spec.PausedUntil = l.theirs
		}
		return nil
	})
}
