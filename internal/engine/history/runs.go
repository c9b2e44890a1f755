package history

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// keptRuns lets a daily Job remember the end of the last month.
const keptRuns = 32

// Run is one run of a container that runs to completion: a Job with all its pods, or an init container in the pods of one rollout.
// Its JSON names are a stored format.
type Run struct {
	// Start is in Unix seconds, and ID tells runs apart.
	Start int64  `json:"start"`
	ID    uint32 `json:"id"`
	// Seconds is its length so far, and PodSeconds the sum of its pods' lengths.
	Seconds    int32   `json:"seconds,omitempty"`
	PodSeconds float32 `json:"podSeconds,omitempty"`
	// Peak is zero without a reading.
	Peak [len(size.Resources)]float32 `json:"peak,omitzero"`
	// ReadAt is how many seconds after its start its latest reading came, and Blind the longest time before that with none.
	ReadAt int32 `json:"readAt,omitempty"`
	Blind  int32 `json:"blind,omitempty"`
	// Program tells the images of different programs apart.
	Program uint32 `json:"program,omitempty"`
	// Over is true once it has ended, and Failed unless it was then seen to have succeeded.
	Over   bool `json:"over,omitempty"`
	Failed bool `json:"failed,omitempty"`
}

// blindSeconds, or a quarter of a run if that is more, may pass with no reading.
const blindSeconds = 300

func (r *Run) hasReading() bool { return r.Peak != [len(size.Resources)]float32{} }

// Measured reports whether the run shows what a whole run needs. One that failed may have stopped before its peak.
func (r *Run) Measured() bool {
	return r.Over && !r.Failed && r.hasReading() && max(r.Blind, r.Seconds-r.ReadAt) <= max(blindSeconds, r.Seconds/4)
}

// Runs holds the latest runs, oldest first. It is replaced, never written to.
type Runs []Run

// With returns the runs with what can be seen of them now. One that went while it ran was cut short.
func (runs Runs) With(seen []Run) Runs {
	next := slices.Clone(runs)
	for i := range next {
		next[i].Over, next[i].Failed = true, next[i].Failed || !next[i].Over
	}
	for _, now := range seen {
		i := slices.IndexFunc(next, func(r Run) bool { return r.ID == now.ID })
		if i < 0 {
			i, next = len(next), append(next, Run{Start: now.Start, Program: now.Program})
		}
		was := &next[i]
		if now.Program, now.ReadAt, now.Blind = was.Program, was.ReadAt, was.Blind; now.hasReading() {
			now.ReadAt = max(was.Seconds, now.Seconds)
			now.Blind = max(was.Blind, now.ReadAt-was.ReadAt)
		}
		now.Start, now.Seconds, now.PodSeconds = was.Start, max(was.Seconds, now.Seconds), max(was.PodSeconds, now.PodSeconds)
		now.Peak = [len(size.Resources)]float32{max(was.Peak[size.CPU], now.Peak[size.CPU]), max(was.Peak[size.Memory], now.Peak[size.Memory])}
		*was = now
	}
	slices.SortFunc(next, func(a, b Run) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID)) })
	if next = next[max(len(next)-keptRuns, 0):]; slices.Equal(next, runs) {
		return runs
	}
	return slices.Clone(next)
}

// Of returns the runs of one program.
func (runs Runs) Of(program uint32) Runs {
	return runs.Without(func(r Run) bool { return r.Program != program })
}

// Without returns the other runs.
func (runs Runs) Without(unwanted func(Run) bool) Runs {
	if !slices.ContainsFunc(runs, unwanted) {
		return runs
	}
	return slices.DeleteFunc(slices.Clone(runs), unwanted)
}

// Peak is the highest reading of any run.
func (runs Runs) Peak(r size.Resource) (peak float64) {
	for i := range runs {
		peak = max(peak, float64(runs[i].Peak[r]))
	}
	return peak
}

// MeasuredSince counts the measured runs that started at a time or later.
func (runs Runs) MeasuredSince(since time.Time) (count int) {
	for i := range runs {
		if runs[i].Measured() && runs[i].Start >= since.Unix() {
			count++
		}
	}
	return count
}

// LastEnded is the latest run that is over, or nil.
func (runs Runs) LastEnded() *Run {
	for i := len(runs) - 1; i >= 0; i-- {
		if runs[i].Over {
			return &runs[i]
		}
	}
	return nil
}

// UsualLength is the median length of the runs that are over.
func (runs Runs) UsualLength() time.Duration {
	var lengths []int32
	for i := range runs {
		if runs[i].Over {
			lengths = append(lengths, runs[i].Seconds)
		}
	}
	if len(lengths) == 0 {
		return 0
	}
	slices.Sort(lengths)
	return time.Duration(lengths[len(lengths)/2]) * time.Second
}

// MeanPods is how many pods ran at a time, on average. Five daily runs count as five days, although the last has only just begun.
func (runs Runs) MeanPods(now time.Time) float64 {
	if len(runs) == 0 {
		return 0
	}
	var podSeconds float64
	for i := range runs {
		podSeconds += float64(runs[i].PodSeconds)
	}
	// Nothing says that a lone run will come again sooner than in a day.
	span, count := 24*time.Hour.Seconds(), float64(len(runs))
	if between := float64(runs[len(runs)-1].Start - runs[0].Start); between > 0 {
		span = between * count / (count - 1)
	}
	return podSeconds / max(span, float64(now.Unix()-runs[0].Start))
}
