// Package strain holds what the kernel says of a container beyond its usage: how often its CPU limit stops it,
// how long it waits for a processor or for memory, and how much of its memory is file cache.
//
// The sources keep a Reading only where it has something to say, so most containers have none.
package strain

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// The metrics of cAdvisor from which readings come.
const (
	PeriodsMetric    = "container_cpu_cfs_periods_total"
	ThrottledMetric  = "container_cpu_cfs_throttled_periods_total"
	CPUWaitMetric    = "container_pressure_cpu_waiting_seconds_total"
	MemoryWaitMetric = "container_pressure_memory_waiting_seconds_total"
	WorkingSetMetric = "container_memory_working_set_bytes"
	ActiveFileMetric = "container_memory_total_active_file_bytes"
	CPUMetric        = "container_cpu_usage_seconds_total"
	ChargedMetric    = "container_memory_usage_bytes"
)

const (
	// LeastShare of its periods is the least throttling that is reported.
	LeastShare = 0.05
	// LeastRate is the fewest throttled periods a second that are reported. The kernel counts only the periods in which a
	// container runs, so one that wakes up once a minute can be throttled in most of them and lose next to nothing.
	LeastRate = 0.2
	// Crowding is the share of the time that a container must wait for a processor, before its node counts as crowded.
	Crowding = 0.4
	// Thrashing is the share of the time that a container must wait for memory, before its file cache counts as needed.
	Thrashing = 0.1
	// LeastCache is the least file cache that is reported unasked.
	LeastCache = 32 * size.Mi
	// LeastCacheShare is how much of the working set that cache must also be.
	LeastCacheShare = 0.2
	// Life is how long a reading stands if no later one replaces it. In a large cluster a node's turn comes seldom.
	Life = time.Hour
)

// Pod names a pod.
type Pod struct{ Namespace, Name string }

// Key names a container.
type Key struct {
	Pod       Pod
	Container string
}

// Readings holds the containers of which there is something to say. Neither it nor a Reading changes once it is shared.
type Readings map[Key]*Reading

// Reading describes a container between From and At.
type Reading struct {
	From, At time.Time
	// Throttled is the share of its CPU periods in which it reached its limit.
	Throttled float64
	// Pressure is the share of the time in which it waited for each resource. For CPU it is
	// set only if nothing in the pod was throttled, since the kernel counts that as waiting too.
	Pressure [len(size.Resources)]float64
	// Memory is zero where it was not read.
	Memory Memory
	// CPU, in millicores, or else CPUSeconds since its start, is read along with Memory.
	CPU, CPUSeconds float64
}

// Unread stands in for the reading of a container whose source has yet to answer, or has failed. Nil says that all is well.
var Unread = &Reading{}

// Memory is what a container holds, in bytes.
type Memory struct {
	// WorkingSet is what the metrics API reports, and Cache the part of it that the kernel can take back.
	// Files in tmpfs and shared memory cannot be taken back, and are no part of Cache.
	WorkingSet, Cache float64
	// Charged also counts the cache that has not been used lately.
	Charged float64
}

// IsMuchCache reports whether the file cache is worth a reading that nobody asked for.
func (m Memory) IsMuchCache() bool {
	return m.Cache >= float64(LeastCache) && m.Cache >= LeastCacheShare*m.WorkingSet
}

// Ensure returns a container's reading, which starts empty.
func (r Readings) Ensure(key Key, from, at time.Time) *Reading {
	if r[key] == nil {
		r[key] = &Reading{From: from, At: at}
	}
	return r[key]
}
