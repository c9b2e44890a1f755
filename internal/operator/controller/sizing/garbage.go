package sizing

import (
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// checkGCPercent is how far the heap may grow during a check. Nearly all that a check allocates is garbage
	// by its end, and collecting that at the operator's usual pace would cost as much as the check itself.
	checkGCPercent = 40
	// releasePause keeps a short interval from costing a garbage collection at each check.
	releasePause = 30 * time.Second
)

// garbage paces the garbage collector around checks, of which several may run at a time.
type garbage struct {
	mutex   sync.Mutex
	checks  int
	usual   int
	release rate.Sometimes
}

// during runs a check, and then gives back the memory that it used: the operator is idle until the next one.
func (g *garbage) during(check func()) {
	g.mutex.Lock()
	if g.checks++; g.checks == 1 {
		// A GOGC that allows more, or that is off, stands.
		if g.usual = debug.SetGCPercent(checkGCPercent); g.usual > checkGCPercent || g.usual < 0 {
			debug.SetGCPercent(g.usual)
		}
	}
	g.mutex.Unlock()

	check()

	g.mutex.Lock()
	if g.checks--; g.checks == 0 {
		debug.SetGCPercent(g.usual)
	}
	g.mutex.Unlock()
	g.release.Do(debug.FreeOSMemory)
}
