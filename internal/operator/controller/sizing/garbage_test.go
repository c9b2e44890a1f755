package sizing

import (
	"runtime/debug"
	"testing"
)

func TestTheCollectorsPaceReturnsAfterTheLastCheck(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	present := func() int {
		percent := debug.SetGCPercent(100)
		debug.SetGCPercent(percent)
		return percent
	}
	for usual, during := range map[int]int{15: routineGCPercent, 400: 400, -1: -1} {
		debug.SetGCPercent(usual)
		var pace gcPace
		pace.relax()
		pace.relax()
		pace.restore()
		got := present()
		if pace.restore(); got != during || present() != usual {
			t.Errorf("GOGC %d is %d during a check, and %d after it", usual, got, present())
		}
	}
}
