package showcase

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/tally"
)

// seedTotals stores the daily totals of the generated week, and of a week before it in which Trimtab only watched.
func seedTotals(ctx context.Context, c client.Client, start time.Time) error {
	books := map[string]*tally.Book{}
	for _, from := range []time.Time{start.Add(-14 * day), start.Add(-7 * day)} {
		pasts, cursors := make([]*past, len(apps)), make([]tally.Cursor, len(apps))
		for i := range apps {
			if pasts[i] = newPast(&apps[i], from.Add(-day)); from.Before(start.Add(-7 * day)) {
				pasts[i].snapshot.Mode = v1alpha1.ModeRecommend
			}
		}
		for at := from; at.Before(from.Add(7 * day)); at = at.Add(step) {
			watched := map[string]bool{}
			for i, p := range pasts {
				if books[p.namespace] == nil {
					books[p.namespace] = &tally.Book{}
				}
				counted, length := p.count(&cursors[i], at, start), step
				if watched[p.namespace] || at.Equal(from) {
					length = 0
				}
				books[p.namespace].Add(&counted, length, at)
				watched[p.namespace] = true
			}
		}
	}
	for namespace, book := range books {
		stored := &v1alpha1.Tally{ObjectMeta: labelled(namespace, v1alpha1.TallyName), SavedAt: metav1.NewTime(start)}
		book.Store(stored)
		if err := create(ctx, c, stored); err != nil {
			return err
		}
	}
	return nil
}

// count plays one reading, and counts it as the operator would.
func (p *past) count(cursor *tally.Cursor, at, start time.Time) tally.Step {
	p.observe(at, start)
	decision := engine.Step(&p.snapshot, &p.state, at)
	var statuses []corev1.ContainerStatus
	for i, inForce := range decision.Plan.Sizes() {
		c, declared := &p.running[i], p.containers[i].declared
		if p.snapshot.Acting() {
			c.Spec, c.Actual, c.Declared, c.Sized = inForce, inForce, declared, c.Sized || inForce != declared
		}
		status := corev1.ContainerStatus{Name: p.containers[i].name, RestartCount: int32(c.Restarts)}
		if c.Ended.OOMKilled {
			status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", FinishedAt: metav1.NewTime(c.Ended.FinishedAt)}
		}
		statuses = append(statuses, status)
	}
	pods := make([]*corev1.Pod, len(p.snapshot.Pods))
	for i := range pods {
		pods[i] = &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{UID: types.UID(p.snapshot.Pods[i].UID), CreationTimestamp: metav1.NewTime(at)},
			Status:     corev1.PodStatus{ContainerStatuses: statuses},
		}
	}
	return cursor.Advance(decision, pods, at)
}
