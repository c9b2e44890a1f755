package timeline

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/state"
)

func TestThrottlingIsDrawnByTheHourAndEndsWithTheStatus(t *testing.T) {
	hour := func(n float64) time.Time {
		return time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(time.Hour)))
	}
	var saved state.Container
	for _, reading := range []struct {
		at      float64
		percent uint8
	}{{1.1, 20}, {1.5, 60}, {1.9, 30}, {2.5, 40}, {3.5, 0}, {5.2, 10}} {
		saved.ChartThrottling(reading.percent, hour(reading.at))
	}
	sources := Sources{SavedAt: hour(5.5), DecidedAt: hour(7)}
	got := sources.throttling(&saved, &v1alpha1.ResourceStatus{Strain: &v1alpha1.Strain{ThrottledPercent: 35}})
	if diff := cmp.Diff([]Throttling{{hour(1), 60}, {hour(2), 40}, {hour(3), 0}, {hour(5), 10}, {hour(6), 0}, {hour(7), 35}}, got); diff != "" {
		t.Error(diff)
	}
	if got := sources.throttling(&state.Container{}, &v1alpha1.ResourceStatus{}); len(got) != 0 {
		t.Errorf("a container that was never throttled has %v", got)
	}
}
