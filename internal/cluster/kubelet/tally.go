package kubelet

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// suspectPeriods is how often a container must have been throttled, for its first counters to call for a second look soon.
const suspectPeriods = 100

// Tally is what is kept of one node between two pages. The zero value knows nothing.
type Tally struct {
	// Readings holds the containers of which the latest page had something to say.
	Readings strain.Readings
	// Suspects is true if a container has been throttled, and only the next page can tell whether it still is.
	Suspects bool
	// HasPressure is true if the node's kernel measures pressure.
	HasPressure bool

	// marks is ordered by cgroup. A container that has never been throttled has none, unless a Focus asks for it.
	marks []mark
}

// mark is a cgroup's counters at one time.
type mark struct {
	cgroup   uint64
	millis   int64
	counters [memoryWait + 1]float64
}

// Focus says what to follow on a node besides throttling.
type Focus struct {
	// Pressure is true where a wait for a processor would count.
	Pressure bool
	// Memory reports whether a pod's memory is wanted even with little file cache.
	Memory func(strain.Pod) bool
}

func byCgroup(m mark, id uint64) int { return cmp.Compare(m.cgroup, id) }

func (t *Tally) markOf(id uint64) (mark, bool) {
	if i, found := slices.BinarySearchFunc(t.marks, id, byCgroup); found {
		return t.marks[i], true
	}
	return mark{}, false
}

// Next works out what has happened since the earlier page.
func (t *Tally) Next(page Page, focus Focus) Tally {
	next := Tally{Readings: strain.Readings{}}
	// The kernel counts time under a limit as waiting, also where the limit is the whole pod's.
	stopped := map[strain.Pod]bool{}
	for id, c := range page.cgroups {
		before, _ := t.markOf(id)
		if c.values[throttled]-before.counters[throttled] > strain.LeastRate*secondsBetween(before, c) {
			stopped[c.key.Pod] = true
		}
		next.HasPressure = next.HasPressure || c.values[cpuWait] > 0
	}
	for id, c := range page.cgroups {
		isContainer := c.key.Container != ""
		held := strain.Memory{WorkingSet: c.values[workingSet], Cache: c.values[activeFile], Charged: c.values[charged]}
		if !isContainer || (!held.IsMuchCache() && !focus.Memory(c.key.Pod)) {
			held = strain.Memory{}
		}
		follows := held != strain.Memory{} || (isContainer && focus.Pressure) || (c.values[throttled] > 0 && (isContainer || focus.Pressure))
		if !follows {
			continue
		}
		before, marked := t.markOf(id)
		next.marks = append(next.marks, mark{id, c.millis, [memoryWait + 1]float64(c.values[:])})
		next.Suspects = next.Suspects || (!marked && isContainer && c.values[throttled] >= suspectPeriods)
		var reading *strain.Reading
		switch {
		case !isContainer:
		case marked && before.millis == c.millis: // The kubelet has not looked again.
			reading = t.Readings[c.key]
		default:
			reading = read(before, c, held, !stopped[c.key.Pod])
		}
		// A container's last run lingers on the page for a while.
		if other := next.Readings[c.key]; reading != nil && (other == nil || reading.At.After(other.At)) {
			next.Readings[c.key] = reading
		}
	}
	slices.SortFunc(next.marks, func(a, b mark) int { return byCgroup(a, b.cgroup) })
	next.marks = slices.Clone(next.marks) // Appending left room to spare.
	return next
}

// secondsBetween is zero if there is no earlier mark, or if the node's clock was set back.
func secondsBetween(before mark, c *cgroup) float64 {
	if before.millis == 0 || c.millis <= before.millis {
		return 0
	}
	return float64(c.millis-before.millis) / 1000
}

// read describes a container since an earlier mark, which may be zero. It returns nil if there is nothing to say.
func read(before mark, c *cgroup, held strain.Memory, unthrottled bool) *strain.Reading {
	at := time.UnixMilli(c.millis)
	reading := strain.Reading{From: at, At: at, Memory: held}
	if held != (strain.Memory{}) {
		reading.CPUSeconds = c.values[cpuSeconds]
	}
	if seconds := secondsBetween(before, c); seconds > 0 {
		reading.From = time.UnixMilli(before.millis)
		added := func(m metric) float64 { return max(c.values[m]-before.counters[m], 0) }
		if stops := added(throttled); stops >= strain.LeastRate*seconds && added(periods) > 0 && stops >= strain.LeastShare*added(periods) {
			reading.Throttled = min(stops/added(periods), 1)
		}
		if share := added(cpuWait) / seconds; share >= strain.Crowding && unthrottled {
			reading.Pressure[size.CPU] = min(share, 1)
		}
		if share := added(memoryWait) / seconds; share >= strain.Thrashing {
			reading.Pressure[size.Memory] = min(share, 1)
		}
	}
	if reading == (strain.Reading{From: reading.From, At: at}) {
		return nil
	}
	return new(reading)
}
