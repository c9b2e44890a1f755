package history_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestMergedCopiesLoseNoPeak(t *testing.T) {
	read := func(u history.Usage, from, until int, cpu, memory float64) history.Usage {
		for minute := from; minute < until; minute++ {
			usage := size.Usage{size.CPU: cpu, size.Memory: memory}
			u.Add(history.Sample{Time: time.Unix(1_800_000_000, 0).Add(time.Duration(minute) * time.Minute), Peak: usage, Mean: usage})
		}
		return u
	}
	saved := read(history.Usage{}, 0, 600, 100, 1024)
	oldLeader := read(read(saved, 600, 630, 512, 4096), 630, 700, 100, 1024)
	for _, minutes := range []int{1, 300} {
		newLeader := read(saved, 701, 701+minutes, 100, 2048)
		want, _ := newLeader.Latest()
		for _, pair := range [][2]history.Usage{{oldLeader, newLeader}, {newLeader, oldLeader}} {
			merged := pair[0]
			merged.Merge(&pair[1])
			cpu, memory := merged.Peak(size.CPU, history.Span), merged.Demand(size.Memory).WeekPeak
			if latest, _ := merged.Latest(); cpu != 512 || memory != 4096 || latest.Peak != want.Peak || merged.Covered() < oldLeader.Covered() {
				t.Errorf("after %d minutes: peaks of %v and %v, latest %v, covers %s", minutes, cpu, memory, latest, merged.Covered())
			}
		}
	}
}
