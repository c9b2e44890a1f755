package decide

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// What the kind of memory in use does to a size.
const (
	// OnlyFileCache means that a memory limit is not raised, because the usage near it is file cache that the kernel can take back.
	OnlyFileCache reason.Code = "OnlyFileCache"
	// MemoryPressure means that a pod spends time waiting for memory, so memory does not shrink.
	MemoryPressure reason.Code = "MemoryPressure"
)

// nearness is how far below the threshold of prevention usage counts as near the limit. By default that is from 80% of it.
const nearness = 0.1

// nearLimit is the usage above which a container is near a memory limit.
func (s *Snapshot) nearLimit(limit int64) float64 {
	return (s.Rules.Thresholds.Prevention - nearness) * float64(limit)
}

// LimitMayChange reports whether a pod has a memory limit that may soon be raised or lowered, so that its file cache should be read.
func (s *Snapshot) LimitMayChange(p *Pod) bool {
	for i := range p.Containers {
		c, own := &p.Containers[i], &s.Containers[i]
		limit, inForce := c.Actual[size.Memory].Limit, own.Published.InForce[size.Memory].Limit
		raised, awaitsLess := c.Sized && limit > c.Declared[size.Memory].Limit+NudgeRoom, inForce != 0 && inForce+NudgeRoom < limit
		if c.Running && limit != 0 && (raised || awaitsLess || (c.Sampled && c.Usage[size.Memory] > s.nearLimit(limit))) {
			return true
		}
	}
	return false
}

// recordFileCache remembers whether file cache is all that last brought pods near their limit. That outlasts the cache,
// since the peak that it leaves in the history asks for a higher limit for days. Any doubt counts as real need.
func recordFileCache(s *Snapshot, container int, past *state.Container, now time.Time) {
	var fullest state.FileCache
	for i := range s.Pods {
		p := &s.Pods[i]
		c := &p.Containers[container]
		limit := c.Actual[size.Memory].Limit
		if limit == 0 || !c.Sampled || p.Finished || !(c.Usage[size.Memory] > s.nearLimit(limit)) {
			continue
		}
		reading := p.Strain(container, now)
		if reading == nil || !moment.Within(reading.At, s.Rules.Timing.StaleAfter, now) || reading.Pressure[size.Memory] >= strain.Thrashing {
			past.Signs.FileCache = nil
			return
		}
		// Whatever has been added since the reading may be of either kind.
		usage, cache := max(c.Usage[size.Memory], reading.Memory.WorkingSet), reading.Memory.Cache
		if !(usage-cache <= s.nearLimit(limit)) {
			past.Signs.FileCache = nil
			return
		}
		if fullest.Limit == 0 || usage-cache > fullest.Usage-fullest.Cache {
			fullest = state.FileCache{At: now, Limit: limit, Usage: usage, Cache: cache}
		}
	}
	if known := past.Signs.FileCache; fullest.Limit != 0 {
		past.Signs.FileCache = new(fullest)
	} else if known != nil && (!moment.Within(known.At, history.Span, now) || past.Signs.Kill.At.After(known.At)) {
		past.Signs.FileCache = nil
	}
}

// keepLimitOverCache refuses a higher limit that only file cache asks for.
func keepLimitOverCache(d *draft) {
	if known := d.past.Signs.FileCache; known != nil && known.Limit >= d.base.Limit {
		d.capLimit(d.roomAboveFloor(), func() reason.Reason {
			return reason.New(OnlyFileCache, "The memory limit of %s is not raised: %s of the %s in use is file cache, which the kernel takes back when it needs the room.",
				d.text(d.base.Limit), d.usageText(known.Cache), d.usageText(known.Usage))
		})
	}
}

// holdForMemoryPressure lets no memory go while a pod waits for it. Its working set then shows what fits, and not what it needs.
func holdForMemoryPressure(d *draft) {
	if d.r != size.Memory || !d.decreases() {
		return
	}
	for i := range d.s.Pods {
		p := &d.s.Pods[i]
		if reading := p.Strain(d.index, d.now); reading != nil && reading.Pressure[d.r] >= strain.Thrashing {
			d.noDecrease(func() reason.Reason {
				return reason.New(MemoryPressure, "%s waits for memory %d%% of the time, so memory does not shrink.", p.Name, Percent(reading.Pressure[d.r]))
			})
			return
		}
	}
}
