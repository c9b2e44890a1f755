package status

import (
	"fmt"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// nextRise is the next rise of the coming day that the request does not cover, or nil.
func (d *Decision) nextRise(container int, r size.Resource, request int64) *v1alpha1.Rise {
	s := d.Snapshot
	past := d.State.Find(s.Containers[container].Name)
	if past == nil || s.Batch || s.Containers[container].Init || s.Rules.Strategy.Type != v1alpha1.StrategyAdaptive {
		return nil
	}
	rise, words := strategy.Forecast(&past.Usage, r, request, d.Now)
	if words.IsZero() {
		return nil
	}
	message := words.Message() + "."
	// The sentence promises a raise only where nothing that lasts stands in its way.
	if rise.Due.After(d.Now) && s.WouldRaise(container, r, r.Ceil(rise.Usual)) {
		message = fmt.Sprintf("%s; raising at %s.", words, rise.Due.Format("15:04"))
	}
	return &v1alpha1.Rise{Usage: r.Quantity(r.Ceil(rise.Usual)), At: metav1.NewTime(rise.Start), RaiseAt: metav1.NewTime(rise.Due), Message: message}
}

// runs is nil for a workload whose pods do not run to completion.
func (d *Decision) runs() *v1alpha1.RunsStatus {
	if !d.Snapshot.Batch || len(d.Snapshot.Containers) == 0 {
		return nil
	}
	past := d.State.Find(d.Snapshot.Containers[0].Name)
	if past == nil {
		return nil
	}
	return &v1alpha1.RunsStatus{
		Seen: int32(len(past.Runs)), Measured: int32(past.Runs.MeasuredSince(time.Time{})), UsualSeconds: int32(past.Runs.UsualLength().Seconds()),
		PodSecondsPerDay: int64(math.Round(d.Snapshot.MeanPodsOfRuns(d.State, d.Now) * 24 * time.Hour.Seconds())),
	}
}

// sameRuns leaves out the times, which move with the clock.
func sameRuns(a, b *v1alpha1.RunsStatus) bool {
	return (a == nil) == (b == nil) && (a == nil || (a.Seen == b.Seen && a.Measured == b.Measured))
}
