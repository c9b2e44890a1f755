package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/kit"
)

// resizes times the growth of the starved pods, as their nodes report it.
type resizes struct {
	pods int
	// first and last count from when sizing was turned on.
	first, last time.Duration
}

func (r resizes) perSecond() float64 { return float64(r.pods-1) / (r.last - r.first).Seconds() }

func (t *turn) measureResizes(ctx context.Context, c contender) (r resizes, err error) {
	needs := map[string]int64{}
	for _, w := range t.fleet.starved() {
		for replica := range t.replicas {
			needs[w.podName(replica)] = int64(w.containers[0].mean[size.CPU])
		}
	}
	r.pods = len(needs)
	ctx, cancel := context.WithTimeout(ctx, t.patience())
	defer cancel()
	pods := t.box.Clientset.CoreV1().Pods(metav1.NamespaceAll)
	list, err := pods.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return r, err
	}
	changes, err := watchtools.NewRetryWatcherWithContext(ctx, list.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = starvedLabel
			return pods.Watch(ctx, options)
		},
	})
	if err != nil {
		return r, err
	}
	defer changes.Stop()

	start := time.Now()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		if err := each(ctx, t.fleet.starved(), c.enable); err != nil {
			fail(err)
		}
	}()
	if _, err := watchtools.UntilWithoutRetry(ctx, changes, func(event watch.Event) (bool, error) {
		pod, ok := event.Object.(*corev1.Pod)
		if !ok || event.Type == watch.Deleted {
			return false, fmt.Errorf("expected a resize in place, but the watch reported %s", event.Type)
		}
		if need, waiting := needs[pod.Name]; waiting && kit.Actual(pod, "app").Requests.Cpu().MilliValue() >= need {
			if r.last = time.Since(start); r.first == 0 {
				r.first = r.last
			}
			delete(needs, pod.Name)
		}
		return len(needs) == 0, nil
	}); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return r, fmt.Errorf("%d of %d pods are still starved: %w", len(needs), r.pods, err)
	}
	return r, nil
}
