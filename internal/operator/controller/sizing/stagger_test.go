package sizing

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowTasksOverlap(t *testing.T) {
	const limit, headStart = 4, 10 * time.Millisecond
	for length, want := range map[time.Duration]int{headStart / 2: 1, 5 * headStart / 2: 3, time.Minute: limit} {
		synctest.Test(t, func(t *testing.T) {
			var (
				mutex               sync.Mutex
				running, most, done int
			)
			tasks := newStagger(limit, headStart)
			for range 20 {
				tasks.start(func() {
					mutex.Lock()
					running++
					most = max(most, running)
					mutex.Unlock()
					<-time.After(length) // On the bubble's clock.
					mutex.Lock()
					running, done = running-1, done+1
					mutex.Unlock()
				})
			}
			if tasks.wait(); most != want || done != 20 {
				t.Errorf("of tasks that take %s, %d ran at a time and %d ended; want %d and 20", length, most, done, want)
			}
		})
	}
}
