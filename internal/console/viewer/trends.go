package viewer

import (
	"context"
	"slices"
	"sync"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/timeline"
)

const (
	// trendLife is short beside the two hours between saves of a history, and long beside the time to read them all.
	trendLife  = 10 * time.Minute
	trendRetry = 30 * time.Second
)

// trends is the latest reading of every history in a scope, summed by namespace.
type trends struct {
	mutex   sync.Mutex
	scope   []string
	sums    map[string]*timeline.Sum
	err     error
	expires time.Time
	// reading is closed when the read under way ends. It is nil if there is none.
	reading chan struct{}
}

// Trend sums the saved histories of a namespace or, for "", of all that the user may list.
// Thousands take seconds to read, so that happens in the background, and the sum is nil if they are not read within the wait.
func (v *Viewer) Trend(ctx context.Context, namespace string, wait time.Duration) (*timeline.Sum, error) {
	scope, err := v.scope(ctx, "usagehistories", namespace)
	if err != nil {
		return nil, err
	}
	t := &v.trends
	if first := t.refresh(v, scope); first != nil {
		select {
		case <-first:
		case <-time.After(wait):
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !slices.Equal(scope, t.scope) {
		return nil, nil
	}
	if t.sums == nil {
		return nil, t.err
	}
	total := &timeline.Sum{}
	for name, sum := range t.sums {
		if namespace == "" || name == namespace {
			total.Merge(sum)
		}
	}
	return total, nil
}

// refresh starts a read if one is due. It returns what to wait on while there is nothing to show.
func (t *trends) refresh(v *Viewer, scope []string) <-chan struct{} {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	same := slices.Equal(scope, t.scope)
	if t.reading == nil && (!same || time.Now().After(t.expires)) {
		t.reading = make(chan struct{})
		go t.read(v, scope)
	}
	if same && t.sums != nil {
		return nil
	}
	return t.reading
}

func (t *trends) read(v *Viewer, scope []string) {
	ctx, cancel := context.WithTimeout(v.life, 2*time.Minute)
	defer cancel()
	sums, err := sumHistories(ctx, v, scope, time.Now())
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.scope, t.sums, t.err, t.expires = scope, sums, err, time.Now().Add(trendLife)
	if len(sums) == 0 {
		t.expires = time.Now().Add(trendRetry)
	}
	close(t.reading)
	t.reading = nil
}

func sumHistories(ctx context.Context, v *Viewer, scope []string, now time.Time) (map[string]*timeline.Sum, error) {
	sums := map[string]*timeline.Sum{}
	for _, namespace := range scope {
		_, err := historyKind.each(ctx, v, namespace, func(saved *v1alpha1.UsageHistory) {
			if sums[saved.Namespace] == nil {
				sums[saved.Namespace] = &timeline.Sum{}
			}
			sums[saved.Namespace].Add(saved, now)
		})
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}
