package sizing

import (
	"runtime/debug"
	"sync"
)

// routineGCPercent is how far the heap may grow during a routine check. Nearly all that one allocates is garbage
// by its end, and collecting that at the operator's usual pace would cost as much as the check itself.
const routineGCPercent = 40

// gcPace slows the garbage collector down during routine checks, of which several may run at a time.
type gcPace struct {
	mutex  sync.Mutex
	checks int
	usual  int
}

// relax lets the heap grow until restore is called.
func (p *gcPace) relax() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.checks++; p.checks > 1 {
		return
	}
	// A GOGC that allows more, or that is off, stands.
	if p.usual = debug.SetGCPercent(routineGCPercent); p.usual > routineGCPercent || p.usual < 0 {
		debug.SetGCPercent(p.usual)
	}
}

func (p *gcPace) restore() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.checks--; p.checks == 0 {
		debug.SetGCPercent(p.usual)
	}
}
