package status

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// DailyPeak adds up the highest usage of each container in the last day. An init container has ended before the others run.
func (d *Decision) DailyPeak() (peak size.Amounts) {
	for i := range d.Snapshot.Containers {
		c := &d.Snapshot.Containers[i]
		if past := d.State.Find(c.Name); past != nil && !c.Init {
			for _, r := range size.Resources {
				peak[r] += r.Ceil(past.Usage.Peak(r, 24*time.Hour))
			}
		}
	}
	return peak
}
