package replay

import (
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Score says how well requests fitted usage, for one series or a whole trace.
type Score struct {
	// Series is how many series had scored samples.
	Series int `json:"series"`
	// CPU is in cores.
	CPU ResourceScore `json:"cpu"`
	// Memory is in bytes.
	Memory ResourceScore `json:"memory"`
	// Overruns counts the runs of samples with memory above the request.
	Overruns int `json:"overruns"`
	// ResizesPerDay counts the samples at which either request changed, as a mean over series.
	ResizesPerDay float64 `json:"resizesPerDay"`
}

// ResourceScore is one resource's part of a Score.
type ResourceScore struct {
	// Requested and Used are means over time, summed over pods and series.
	Requested float64 `json:"requested"`
	Used      float64 `json:"used"`
	// Reserved is Requested over Used, or zero when nothing was used.
	Reserved float64 `json:"reserved"`
	// ShortPercent is the share of samples with usage above the request, with series weighted by Used.
	ShortPercent float64 `json:"shortPercent"`
	// UnmetPercent is the share of Used that lay above the request.
	UnmetPercent float64 `json:"unmetPercent"`
}

// Of picks a resource's part.
func (s *Score) Of(r size.Resource) *ResourceScore {
	if r == size.CPU {
		return &s.CPU
	}
	return &s.Memory
}

// perUnit is the millicores in a core and the bytes in a byte.
var perUnit = size.Usage{float64(size.Core), 1}

// Tally holds the sums from which the Score of one series follows.
type Tally struct {
	sweeps, rows           float64
	requested, used, unmet size.Usage
	short                  size.Usage
	overruns, resizes      int
	span                   time.Duration
}

// scorer fills a Tally sweep by sweep.
type scorer struct {
	Tally
	// from is when scoring starts, in Unix milliseconds.
	from     int64
	previous size.Amounts
	lastAt   int64
	over     []bool
}

func newScorer(s *trace.Series, settle time.Duration, start size.Amounts) scorer {
	first := s.Rows[0].Millis
	return scorer{from: first + settle.Milliseconds(), previous: start, lastAt: first, over: make([]bool, max(len(s.Pods), 1))}
}

func (s *scorer) add(rows []trace.Row, requests size.Amounts) {
	at, changed := rows[0].Millis, requests != s.previous
	elapsed := at - s.lastAt
	s.previous, s.lastAt = requests, at
	if at < s.from {
		return
	}
	s.sweeps++
	s.span += time.Duration(elapsed) * time.Millisecond
	if changed {
		s.resizes++
	}
	for i := range rows {
		row := &rows[i]
		if i > 0 && row.Repeats(&rows[i-1]) {
			continue
		}
		s.rows++
		for r, used := range row.Usage {
			request := float64(requests[r])
			s.requested[r] += request
			s.used[r] += used
			if used > request {
				s.short[r]++
				s.unmet[r] += used - request
			}
		}
		over := row.Usage[size.Memory] > float64(requests[size.Memory])
		if over && !s.over[row.Pod] {
			s.overruns++
		}
		s.over[row.Pod] = over
	}
}

// Sum scores any number of series together.
func Sum(tallies ...Tally) Score {
	var score Score
	var short, unmet size.Usage
	for i := range tallies {
		t := &tallies[i]
		if t.sweeps == 0 {
			continue
		}
		score.Series++
		score.Overruns += t.overruns
		score.ResizesPerDay += ratio(float64(t.resizes), t.span.Hours()/24)
		for _, r := range size.Resources {
			mean := t.used[r] / t.sweeps / perUnit[r]
			score.Of(r).Used += mean
			score.Of(r).Requested += t.requested[r] / t.sweeps / perUnit[r]
			short[r] += mean * t.short[r] / t.rows
			unmet[r] += t.unmet[r] / t.sweeps / perUnit[r]
		}
	}
	score.ResizesPerDay = ratio(score.ResizesPerDay, float64(score.Series))
	for _, r := range size.Resources {
		part := score.Of(r)
		part.Reserved = ratio(part.Requested, part.Used)
		part.ShortPercent = 100 * ratio(short[r], part.Used)
		part.UnmetPercent = 100 * ratio(unmet[r], part.Used)
	}
	return score
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}
