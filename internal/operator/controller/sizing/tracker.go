package sizing

import (
	"maps"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/tally"
)

// tracked is what the controller holds for one workload between passes. A pass holds its lock throughout.
type tracked struct {
	sync.Mutex
	name client.ObjectKey
	// dropped tells a pass that waited for the lock to start over.
	dropped bool

	// history is nil until it has been loaded.
	history  *storedState
	backfill backfillState
	dryRun   dryRunState
	counted  tally.Cursor
	// written is the version of the Sizing as last written, until the cache has caught up with it.
	written   string
	writtenAt time.Time
	// refusedAt is the latest pass in which an action was refused.
	refusedAt time.Time
}

// schedule is when a workload is checked.
type schedule struct {
	key      key
	interval time.Duration
}

// tracker knows the workloads that are being sized. The zero value is ready for use.
type tracker struct {
	mutex     sync.Mutex
	workloads map[client.ObjectKey]*tracked
	// namespaces holds the schedules by namespace and the Sizing's name.
	namespaces map[string]*namespace
}

type namespace struct {
	schedules map[string]schedule
	// firstReading is taken by the first pass that needs it.
	firstReading sync.Once
}

// lock returns a workload's entry, locked.
func (t *tracker) lock(name client.ObjectKey) *tracked {
	for {
		t.mutex.Lock()
		if t.workloads == nil {
			t.workloads = map[client.ObjectKey]*tracked{}
		}
		entry := t.workloads[name]
		if entry == nil {
			entry = &tracked{name: name}
			t.workloads[name] = entry
		}
		t.mutex.Unlock()
		if entry.Lock(); !entry.dropped {
			return entry
		}
		entry.Unlock()
	}
}

// schedule has a workload checked at an interval, and returns its namespace.
func (t *tracker) schedule(entry *tracked, s schedule) *namespace {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.namespaces == nil {
		t.namespaces = map[string]*namespace{}
	}
	space := t.namespaces[entry.name.Namespace]
	if space == nil {
		space = &namespace{schedules: map[string]schedule{}}
		t.namespaces[entry.name.Namespace] = space
	}
	space.schedules[entry.name.Name] = s
	return space
}

// drop forgets a locked entry. It reports whether its namespace has no workload left to check.
func (t *tracker) drop(entry *tracked) (last bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	entry.dropped = true
	delete(t.workloads, entry.name)
	space := t.namespaces[entry.name.Namespace]
	if space == nil {
		return false
	}
	if delete(space.schedules, entry.name.Name); len(space.schedules) > 0 {
		return false
	}
	delete(t.namespaces, entry.name.Namespace)
	return true
}

// due lists, by namespace, the workloads that are checked at an interval.
func (t *tracker) due(interval time.Duration) map[string][]key {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	due := map[string][]key{}
	for name, space := range t.namespaces {
		for _, s := range space.schedules {
			if s.interval == interval {
				due[name] = append(due[name], s.key)
			}
		}
	}
	return due
}

// intervals lists those that some workload is checked at.
func (t *tracker) intervals() []time.Duration {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var intervals []time.Duration
	for _, space := range t.namespaces {
		for _, s := range space.schedules {
			if !slices.Contains(intervals, s.interval) {
				intervals = append(intervals, s.interval)
			}
		}
	}
	return intervals
}

func (t *tracker) all() []*tracked {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Collect(maps.Values(t.workloads))
}
