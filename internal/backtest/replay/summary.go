package replay

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
)

// worstCount is how many series are listed as worst off, for each resource.
const worstCount = 5

// Summary is the result of a backtest, as `trimtab replay -o json` prints it.
type Summary struct {
	Source string    `json:"source"`
	Rows   int       `json:"rows"`
	Series int       `json:"series"`
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	// SkippedSeconds is how much of the start of each series is not scored.
	SkippedSeconds float64          `json:"skippedSeconds"`
	Strategies     []StrategyResult `json:"strategies"`
}

// StrategyResult is how one contender did.
type StrategyResult struct {
	Name string `json:"name"`
	Score
	// WorstCPU lists the series with the largest share of unmet CPU, and WorstMemory those with the most overruns.
	WorstCPU    []SeriesResult `json:"worstCPU"`
	WorstMemory []SeriesResult `json:"worstMemory"`
	// Workloads has every series with scored samples.
	Workloads []SeriesResult `json:"workloads"`
}

// SeriesResult is how one series fared.
type SeriesResult struct {
	trace.Key
	Score
}

// Summarize scores the outcomes of a run.
func Summarize(source string, t *trace.Trace, outcomes []Outcome, settle time.Duration) *Summary {
	s := &Summary{Source: source, Rows: t.Rows, Series: len(t.Series), SkippedSeconds: settle.Seconds()}
	s.From, s.To = t.Span()
	for _, outcome := range outcomes {
		result := StrategyResult{Name: outcome.Name, Score: Sum(outcome.Tallies...), Workloads: []SeriesResult{}}
		for i, tally := range outcome.Tallies {
			if score := Sum(tally); score.Series > 0 {
				result.Workloads = append(result.Workloads, SeriesResult{t.Series[i].Key, score})
			}
		}
		result.WorstCPU = worst(result.Workloads, func(s *Score) float64 { return s.CPU.UnmetPercent })
		result.WorstMemory = worst(result.Workloads, func(s *Score) float64 { return float64(s.Overruns) })
		s.Strategies = append(s.Strategies, result)
	}
	return s
}

func worst(all []SeriesResult, harm func(*Score) float64) []SeriesResult {
	harmed := slices.DeleteFunc(slices.Clone(all), func(s SeriesResult) bool { return harm(&s.Score) == 0 })
	slices.SortStableFunc(harmed, func(a, b SeriesResult) int { return cmp.Compare(harm(&b.Score), harm(&a.Score)) })
	return harmed[:min(len(harmed), worstCount)]
}
