package status

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// noticeableStrain is the change in a percentage that is worth a write before the refresh.
const noticeableStrain = 15

// strain is the worst that the kernel says of a container in any pod that is past its start, or nil if that is nothing.
func (d *Decision) strain(container int, r size.Resource) *v1alpha1.Strain {
	var throttled, pressure, cache float64
	for i := range d.Snapshot.Pods {
		p := &d.Snapshot.Pods[i]
		reading := p.Strain(container, d.Now)
		if reading == nil || p.InGrace(d.Snapshot, reading.From) {
			continue
		}
		if r == size.CPU {
			throttled = max(throttled, reading.Throttled)
		} else if reading.Memory.IsMuchCache() {
			cache = max(cache, reading.Memory.Cache)
		}
		if reading.Pressure[r] >= strain.Thrashing {
			pressure = max(pressure, reading.Pressure[r])
		}
	}
	if throttled == 0 && pressure == 0 && cache == 0 {
		return nil
	}
	return &v1alpha1.Strain{ThrottledPercent: decide.Percent(throttled), PressurePercent: decide.Percent(pressure), FileCache: r.Optional(r.Ceil(cache))}
}

// chartThrottling adds the present throttling to a container's chart.
func (d *Decision) chartThrottling(container int) {
	var percent int32
	if worst := d.strain(container, size.CPU); worst != nil {
		percent = worst.ThrottledPercent
	}
	d.State.Ensure(d.Snapshot.Containers[container].Name).ChartThrottling(uint8(percent), d.Now)
}

func strainMoved(was, is *v1alpha1.Strain) bool {
	far := func(a, b int32) bool { return max(a-b, b-a) >= noticeableStrain }
	var from, to v1alpha1.Strain
	if was != nil {
		from = *was
	}
	if is != nil {
		to = *is
	}
	return far(from.ThrottledPercent, to.ThrottledPercent) || far(from.PressurePercent, to.PressurePercent) || (from.FileCache == nil) != (to.FileCache == nil)
}
