package engine_test

import (
	"fmt"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine"
)

// BenchmarkCheck is one routine check of a settled workload of two containers, with a new reading.
func BenchmarkCheck(b *testing.B) {
	for _, pods := range []int{5, 100} {
		b.Run(fmt.Sprint(pods, " pods"), func(b *testing.B) {
			w := newWorld(b, pods, declares("1/2", "1Gi/2Gi"), uses("100m", "100Mi")).add("proxy", declares("100m", "128Mi"), uses("20m", "50Mi"))
			w.run(day)
			s, now := w.snapshot(), w.now
			b.ReportAllocs()
			for b.Loop() {
				now = now.Add(time.Minute)
				for i := range s.Pods {
					s.Pods[i].SampledAt = now
				}
				if work := engine.Step(s, w.state, now).Work; len(work.Behind) > 0 {
					b.Fatalf("the workload has not settled: %s", work.Obstacle)
				}
			}
		})
	}
}
