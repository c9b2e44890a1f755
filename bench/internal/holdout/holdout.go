// Package holdout names the workloads that the fitter never sees, and on which the benchmark tests its weights.
package holdout

import "trimtab.dev/trimtab/internal/backtest/trace"

// Has reports whether a series is held out, by its place in the trace, which is sorted by name.
func Has(series int) bool { return series%3 == 2 }

// Without returns the rest of a trace.
func Without(t *trace.Trace) *trace.Trace {
	var rest []*trace.Series
	for i, s := range t.Series {
		if !Has(i) {
			rest = append(rest, s)
		}
	}
	return trace.New(rest)
}
