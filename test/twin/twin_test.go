package twin_test

import (
	"flag"
	"math/rand/v2"
	"runtime/debug"
	"testing"
	"time"

	"trimtab.dev/trimtab/test/twin"
)

var (
	first    = flag.Uint64("first", 1, "the first seed; 0 draws a fresh one")
	seeds    = flag.Uint64("seeds", 1000, "how many seeds to play")
	lines    = flag.Int("lines", 40, "how many lines of a failure's story to show")
	failures = flag.Int("failures", 3, "how many failures end the run")
)

func TestThePromisesHoldBesideATwin(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // The heap is tiny, and would be collected all the time.
	from, failed, start := *first, 0, time.Now()
	if from == 0 {
		from = 1 + rand.Uint64N(1<<40)
	}
	t.Logf("playing %d seeds from %d", *seeds, from)
	for seed := from; seed < from+*seeds; seed++ {
		if err := twin.Run(seed, *lines); err != nil {
			t.Errorf("%v\nTo play it again: go test ./test/twin -first %d -seeds 1 -lines 200", err, seed)
			if failed++; failed == *failures {
				return
			}
		}
	}
	t.Logf("%.0f seeds a second", float64(*seeds)/time.Since(start).Seconds())
}

// These seeds each found a fault that the first thousand do not reach.
func TestSeedsThatOnceFailed(t *testing.T) {
	for _, seed := range []uint64{
		927854616936, 927854629225, 334242764075, 36731885809, 36731885583, 146131908260, 146131911264, 146131916237, 347585287944, 1069618777726,
		121933783311, 121933782922, 649661970940, 1065775070482, 597691746522, 597691792273, 597691798362, 93958357317,
	} {
		if err := twin.Run(seed, *lines); err != nil {
			t.Error(err)
		}
	}
}
