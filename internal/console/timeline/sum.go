// Package timeline turns saved histories into the series that charts show.
package timeline

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/user/summary"
)

// SaveInterval is how far a saved history may lag.
const SaveInterval = 2 * time.Hour

// Total is the requests and the usage of many pods at one time.
type Total struct {
	Time     time.Time       `json:"time"`
	Declared summary.Amounts `json:"declared"`
	InForce  summary.Amounts `json:"inForce"`
	Used     summary.Amounts `json:"used"`
}

// Sum adds up workloads hour by hour. The zero value is empty.
type Sum struct{ hours map[int64]*sums }

type sums struct {
	declared, inForce size.Amounts
	used              size.Usage
	measured          bool
}

func (s *Sum) hour(start int64) *sums {
	if s.hours == nil {
		s.hours = map[int64]*sums{}
	}
	if s.hours[start] == nil {
		s.hours[start] = &sums{}
	}
	return s.hours[start]
}

// Add counts one workload, unless its history cannot be read. It leaves out the latest
// hours, which only some workloads have saved yet and which would look like a fall.
func (s *Sum) Add(saved *v1alpha1.UsageHistory, now time.Time) {
	workload, err := state.Decode(saved.Format, saved.Data)
	if err != nil {
		return
	}
	var containers []*state.Container
	for _, variant := range workload.All() {
		containers = append(containers, variant.Containers...)
	}
	for _, c := range containers {
		points := c.Timeline.Points()
		hours := c.Usage.Hours()
		for start := now.Add(-Week).Truncate(time.Hour); start.Before(now.Add(-SaveInterval)) && !start.After(c.SeenAt); start = start.Add(time.Hour) {
			point, known := points.At(start.Add(time.Hour / 2))
			if !known {
				continue
			}
			total := s.hour(start.Unix())
			total.declared = total.declared.Plus(point.Declared.Requests().Times(int64(point.Pods)))
			total.inForce = total.inForce.Plus(point.InForce.Requests().Times(int64(point.Pods)))
			for len(hours) > 0 && hours[0].Start.Before(start) {
				hours = hours[1:]
			}
			if len(hours) > 0 && hours[0].Start.Equal(start) {
				total.measured = true
				for _, r := range size.Resources {
					total.used[r] += hours[0].Mean[r] * float64(point.Pods)
				}
			}
		}
	}
}

// Week is how far back histories reach.
const Week = 7 * 24 * time.Hour

// Merge adds another Sum.
func (s *Sum) Merge(other *Sum) {
	for start, theirs := range other.hours {
		ours := s.hour(start)
		ours.declared, ours.inForce = ours.declared.Plus(theirs.declared), ours.inForce.Plus(theirs.inForce)
		ours.measured = ours.measured || theirs.measured
		for _, r := range size.Resources {
			ours.used[r] += theirs.used[r]
		}
	}
}

// Since returns the measured hours from a time on, oldest first. Each stands at the middle of its hour.
func (s *Sum) Since(from time.Time) []Total {
	totals := []Total{}
	for start, hour := range s.hours {
		if middle := time.Unix(start, 0).UTC().Add(time.Hour / 2); hour.measured && !middle.Before(from) {
			totals = append(totals, Total{middle, amounts(hour.declared), amounts(hour.inForce),
				summary.Amounts{CPU: int64(hour.used[size.CPU]), Memory: int64(hour.used[size.Memory])}})
		}
	}
	slices.SortFunc(totals, func(a, b Total) int { return a.Time.Compare(b.Time) })
	return totals
}

func amounts(a size.Amounts) summary.Amounts {
	return summary.Amounts{CPU: a[size.CPU], Memory: a[size.Memory]}
}
