// Templates writes a size from the first week of each series, keeps it for the rest, and compares that with KRR's rule.
//
//	go run ./templates TRACE...
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/templatesize"
)

// leastScored is how much of a series must lie after its first week.
const leastScored = 12 * time.Hour

// rule gives the requests that follow from a week of rows.
type rule struct {
	name string
	of   func(week []trace.Row) size.Amounts
}

var rules = []rule{{"Declared: twice the peak", twiceThePeak}, {"KRR's rule", krr}, {"Trimtab", trimtab}}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name at least one trace")
	}
	fmt.Println("| Trace | Series | Size | CPU reserved | CPU short | Memory reserved | Memory short | Overruns |\n|---|---|---|---|---|---|---|---|")
	var worse []error
	for _, path := range paths {
		t, err := trace.ReadFile(path)
		if err != nil {
			return err
		}
		t = trace.New(slices.DeleteFunc(t.Series, func(s *trace.Series) bool {
			return s.Rows[len(s.Rows)-1].Time().Sub(s.Rows[0].Time()) < history.Span+leastScored
		}))
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		if len(t.Series) == 0 {
			return fmt.Errorf("%s has no series longer than a week", name)
		}
		var scores []replay.Score
		for _, r := range rules {
			outcomes, err := replay.Run(ctx, t, []replay.Contender{r.contender()}, replay.Options{Settle: history.Span})
			if err != nil {
				return err
			}
			score := replay.Sum(outcomes[0].Tallies...)
			fmt.Printf("| %s | %d | %s | %.2f | %.2f%% | %.2f | %.3f%% | %d |\n",
				name, score.Series, r.name, score.CPU.Reserved, score.CPU.ShortPercent, score.Memory.Reserved, score.Memory.ShortPercent, score.Overruns)
			scores = append(scores, score)
		}
		for _, r := range size.Resources {
			if scores[2].Of(r).ShortPercent > scores[1].Of(r).ShortPercent {
				worse = append(worse, fmt.Errorf("on %s, Trimtab is short of %s more often than KRR's rule", name, r))
			}
		}
	}
	return errors.Join(worse...)
}

// fixed is a size that never changes.
type fixed size.Amounts

func (f fixed) Requests(int64) size.Amounts { return size.Amounts(f) }
func (fixed) Observe(*replay.Sweep)         {}

func (r rule) contender() replay.Contender {
	return replay.Contender{Name: r.name, New: func(s *trace.Series) replay.Sizer {
		end := slices.IndexFunc(s.Rows, func(row trace.Row) bool { return row.Millis-s.Rows[0].Millis >= history.Span.Milliseconds() })
		return fixed(r.of(s.Rows[:end]))
	}}
}

// quantile is the usage that a share of the rows does not pass.
func quantile(rows []trace.Row, r size.Resource, share float64) float64 {
	values := make([]float64, len(rows))
	for i := range rows {
		values[i] = rows[i].Usage[r]
	}
	slices.Sort(values)
	return values[int(math.Ceil(share*float64(len(values))))-1]
}

// twiceThePeak stands in for a person's guess, since the traces declare nothing.
func twiceThePeak(week []trace.Row) size.Amounts {
	return size.Amounts{size.CPU.Ceil(2 * quantile(week, size.CPU, 1)), size.Memory.Ceil(2 * quantile(week, size.Memory, 1))}
}

func krr(week []trace.Row) size.Amounts {
	return size.Amounts{size.CPU.Ceil(quantile(week, size.CPU, 0.95)), size.Memory.Ceil(1.15 * quantile(week, size.Memory, 1))}
}

// trimtab starts from the guess, as a first run does. A series with gaps has less than a week of history, and keeps it.
func trimtab(week []trace.Row) size.Amounts {
	rules, guess := policy.NewRules("default", &v1alpha1.SizingPolicySpec{}), twiceThePeak(week)
	declared := size.Size{{Request: guess[size.CPU]}, {Request: guess[size.Memory]}}
	w := templatesize.Workload{
		Snapshot: &decide.Snapshot{Rules: rules, Replicas: replay.DefaultReplicas, Containers: []decide.Container{decide.NewContainer("main", declared, rules)}},
		State:    &state.Workload{}, Now: week[len(week)-1].Time(),
	}
	for i := range week {
		w.State.Ensure("main").Usage.Add(history.Sample{Time: week[i].Time(), Peak: week[i].Usage, Mean: week[i].Usage})
	}
	return w.Sizes(nil)[0].To.Requests()
}
