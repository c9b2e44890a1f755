package capacity

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// HotShare of a node's allocatable CPU or memory in use makes it hot. The kubelet starts to evict at about all of the memory.
	HotShare = 0.95
	// readingLife is long, because a node that is in trouble is also the one that misses scrapes.
	readingLife = 6 * time.Minute
	// outage is how long readings may be away, as while metrics-server restarts, before sizing does without them.
	outage = 10 * time.Minute
)

// Reading is what a whole node used in the Window that ended At.
type Reading struct {
	Usage  size.Usage
	At     time.Time
	Window time.Duration
}

// IsHot reports whether so much usage makes the node hot.
func (n *Node) IsHot(r size.Resource, usage float64) bool {
	return n.Allocatable[r] > 0 && usage > HotShare*float64(n.Allocatable[r])
}

func (n *note) isFresh(now time.Time) bool { return moment.Within(n.reading.At, readingLife, now) }

// Measure takes the readings of the nodes, by name. None at all means that they could not be read.
func (l *Ledger) Measure(readings map[string]Reading, now time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(readings) > 0 {
		l.measuredAt, l.blindSince = now, time.Time{}
	} else if l.blindSince.IsZero() {
		l.blindSince = now
	}
	for name, reading := range readings {
		n := l.cluster.Node(name)
		if n == nil {
			continue
		}
		known := l.note(name)
		for _, r := range size.Resources {
			switch {
			case !n.IsHot(r, reading.Usage[r]) && (r != size.CPU || known.pressure(n, reading) == 0):
				known.hotSince[r] = time.Time{}
			case known.hotSince[r].IsZero() || !known.isFresh(reading.At):
				known.hotSince[r] = reading.At.Add(-reading.Window)
			}
		}
		known.reading = reading
	}
}

// Blind reports whether there are no readings of nodes, so that a hot one would go unnoticed.
func (l *Ledger) Blind(now time.Time) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return !l.blindSince.IsZero() && !moment.Within(l.measuredAt, outage, now)
}

// hasBeenHot goes by the readings' own times, so that one reading which comes twice does not count as a lasting heat.
func (n *note) hasBeenHot(r size.Resource, span time.Duration, now time.Time) bool {
	return n.isFresh(now) && !n.hotSince[r].IsZero() && n.reading.At.Sub(n.hotSince[r]) >= span
}
