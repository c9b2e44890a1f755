package report

import (
	"maps"
	"math"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/tally"
	"trimtab.dev/trimtab/internal/user/summary"
)

const (
	secondsPerHour = 3600
	// hoursPerMonth is a twelfth of a year, as in the clouds' price lists.
	hoursPerMonth = 730
)

// sum adds up namespaces by day. They are watched side by side, so a day's Seconds are those of the one that was watched longest.
type sum struct{ days map[tally.Day]*tally.Totals }

// add takes the entries of one namespace, and returns s.
func (s *sum) add(entries []tally.Entry) *sum {
	if s.days == nil {
		s.days = map[tally.Day]*tally.Totals{}
	}
	watched := map[tally.Day]float64{}
	for _, e := range entries {
		if s.days[e.Day] == nil {
			s.days[e.Day] = &tally.Totals{}
		}
		day := s.days[e.Day]
		watched[e.Day], e.Seconds = watched[e.Day]+e.Seconds, 0
		day.Add(&e.Totals)
		day.Seconds = max(day.Seconds, watched[e.Day])
	}
	return s
}

func (s *sum) total() (total tally.Totals) {
	for _, day := range slices.Sorted(maps.Keys(s.days)) {
		total.Add(s.days[day])
	}
	return total
}

func (s *sum) freed(prices *v1alpha1.Prices) Freed {
	t := s.total()
	f := Freed{CoreHours: rounded(coreHours(t.Freed(size.CPU))), GiBHours: rounded(gibHours(t.Freed(size.Memory))), Worth: worth(&t, prices)}
	if t.Seconds > 0 {
		f.Mean, f.Declared = mean(size.Usage{t.Freed(size.CPU), t.Freed(size.Memory)}, t.Seconds), mean(t.Declared, t.Seconds)
	}
	return f
}

// health is nil where no pod was watched. No kill in no time is not a count of zero.
func (s *sum) health() *Health {
	t := s.total()
	if t.PodSeconds == 0 {
		return nil
	}
	h := &Health{
		Hours: rounded(t.Seconds / secondsPerHour), PodHours: rounded(t.PodSeconds / secondsPerHour), SizedPercent: rounded(100 * t.SizedSeconds / t.PodSeconds),
		Kills: whole(t.Kills), Restarts: whole(t.Restarts), Evictions: whole(t.Evictions), OtherEvictions: whole(t.Drains),
	}
	if t.MeasuredSeconds > 0 {
		h.CPUAbovePercent = new(rounded(100 * t.AboveSeconds[size.CPU] / t.MeasuredSeconds))
		h.MemoryAbovePercent = new(rounded(100 * t.AboveSeconds[size.Memory] / t.MeasuredSeconds))
	}
	return h
}

// worth prices the amounts that, held for one month, come to the same as what was freed.
func worth(t *tally.Totals, prices *v1alpha1.Prices) *summary.Money {
	// Prices go by whole millicores and bytes, so a day's few millicore-months are priced a thousandfold.
	const month, magnified = hoursPerMonth * secondsPerHour, 1000
	money := summary.Price(size.Amounts{whole(magnified * t.Freed(size.CPU) / month), whole(magnified * t.Freed(size.Memory) / month)}, prices)
	if money != nil {
		money.Amount = float64(whole(100*money.Amount/magnified)) / 100
	}
	return money
}

func coreHours(millicoreSeconds float64) float64 {
	return millicoreSeconds / float64(size.Core) / secondsPerHour
}

func gibHours(byteSeconds float64) float64 { return byteSeconds / float64(size.Gi) / secondsPerHour }

func whole(value float64) int64 { return int64(math.Round(value)) }

// rounded keeps four decimals, and has no negative zero.
func rounded(value float64) float64 { return float64(whole(value*1e4)) / 1e4 }
