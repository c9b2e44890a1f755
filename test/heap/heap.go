// Package heap measures memory for benchmarks.
package heap

import "runtime"

// Live is how many bytes are in use after a full collection.
func Live() float64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
