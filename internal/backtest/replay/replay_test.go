package replay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

var (
	calm       = v1alpha1.Strategy{}
	responsive = v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: v1alpha1.PaceResponsive}}
	strategies = []v1alpha1.Strategy{calm, responsive, {Type: v1alpha1.StrategyStep}, {Type: v1alpha1.StrategyHeadroom}}
)

func drawRules(t *rapid.T) *policy.Rules {
	rules := policy.NewRules("test", &v1alpha1.SizingPolicySpec{Strategy: rapid.SampledFrom(strategies).Draw(t, "strategy")})
	rules.Strategy.WarmUp = rapid.SampledFrom([]time.Duration{time.Minute, 2 * time.Hour, tracetest.Day}).Draw(t, "warm-up")
	if rapid.Bool().Draw(t, "bounded") {
		rules.Min, rules.Max = size.Amounts{60, 200 * size.Mi}, size.Amounts{900, 900 * size.Mi}
	}
	return rules
}

// drawSeries draws up to three pods whose usage wanders and jumps, with gaps, repeated rows and changes of the declared size.
func drawSeries(t *rapid.T) *trace.Series {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	step := rapid.SampledFrom([]time.Duration{15 * time.Second, time.Minute, 5 * time.Minute, 20 * time.Minute}).Draw(t, "step")
	s := &trace.Series{Key: trace.Key{Workload: "api", Container: "app"}, Pods: []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "pods")]}
	at, level := tracetest.Start, 1.0
	for range rapid.IntRange(2, 500).Draw(t, "sweeps") {
		switch at = at.Add(step); random.IntN(120) {
		case 0:
			at = at.Add(time.Duration(random.IntN(40)) * time.Hour)
		case 1:
			s.Declared = append(s.Declared, trace.Declared{Millis: at.UnixMilli(), Requests: size.Amounts{random.Int64N(900), random.Int64N(900) * size.Mi}})
		case 2, 3, 4:
			level = math.Exp(2 * random.NormFloat64())
		}
		for pod := range 1 + random.IntN(len(s.Pods)) {
			usage := size.Usage{100 * level * random.Float64(), 2e8 * level * (1 + random.Float64()/9)}
			s.Rows = append(s.Rows, slices.Repeat([]trace.Row{{Millis: at.UnixMilli() + int64(pod), Usage: usage, Pod: uint32(pod)}}, 1+random.IntN(30)/29)...)
		}
	}
	return s
}

// requestsOf returns the requests in force at each row. before, if set, runs ahead of each sweep.
func requestsOf(s *trace.Series, rules *policy.Rules, before func(*operator)) (requests []size.Amounts) {
	sizer, _ := Operator(rules, 0).New(s).(*operator)
	sweep := &Sweep{}
	for rows := range s.Sweeps() {
		sweep.Advance(rows)
		if before != nil {
			before(sizer)
		}
		requests = append(requests, slices.Repeat([]size.Amounts{sizer.Requests(rows[0].Millis)}, len(rows))...)
		sizer.Observe(sweep)
	}
	return requests
}

func TestNoDecisionDependsOnItsOwnSampleOrALaterOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, series := drawRules(t), drawSeries(t)
		// The first sample is spared, since a series that declares nothing starts at twice that.
		second := slices.IndexFunc(series.Rows, func(row trace.Row) bool { return row.Millis > series.Rows[0].Millis })
		from := rapid.IntRange(second, len(series.Rows)-1).Draw(t, "from")
		altered := *series
		altered.Rows = slices.Clone(series.Rows[:rapid.IntRange(from+1, len(series.Rows)).Draw(t, "length")])
		factor := rapid.SampledFrom([]float64{0, 0.1, 50}).Draw(t, "factor")
		for i := from; i < len(altered.Rows); i++ {
			altered.Rows[i].Usage = size.Usage{factor * altered.Rows[i].Usage[size.CPU], factor * altered.Rows[i].Usage[size.Memory]}
		}
		through := func(s *trace.Series) (requests []size.Amounts) {
			_, _ = Run(t.Context(), trace.New([]*trace.Series{s}), []Contender{Operator(rules, 0)}, Options{
				Watch: func(_, _ int, rows []trace.Row, inForce size.Amounts) {
					requests = append(requests, slices.Repeat([]size.Amounts{inForce}, len(rows))...)
				},
			})
			return requests[:from+1]
		}
		if !slices.Equal(through(series), through(&altered)) {
			t.Fatal("a decision saw the future")
		}
	})
}

func TestTheShortcutChangesNoDecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, series := drawRules(t), drawSeries(t)
		if diff := cmp.Diff(requestsOf(series, rules, func(o *operator) { o.shortcut = false }), requestsOf(series, rules, nil)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestASaveAndALoadChangeNoDecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, series, every, sweeps := drawRules(t), drawSeries(t), rapid.IntRange(40, 200).Draw(t, "every"), 0
		restarted := requestsOf(series, rules, func(o *operator) {
			// Without the shortcut, the operator has only the history that it keeps itself.
			o.shortcut = false
			if sweeps++; sweeps%every == 0 {
				o.state = *reloaded(t, &o.state)
			}
		})
		if diff := cmp.Diff(requestsOf(series, rules, nil), restarted); diff != "" {
			t.Fatal(diff)
		}
	})
}

func reloaded(t *rapid.T, w *state.Workload) *state.Workload {
	data, err := state.Encode(w)
	if err == nil {
		w, err = state.Decode(state.Format, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func mustRead(t testing.TB, text string) *trace.Trace {
	t.Helper()
	read, err := trace.Read(strings.NewReader(text), "usage.csv")
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestScoresAreAsDefined(t *testing.T) {
	// The first hour of each is not scored. Then a has 4 hourly samples and b has 2.
	recorded := mustRead(t, `timestamp,workload,container,cpu_cores,memory_mib,cpu_request_cores,memory_request_mib
0,a,c,99,999,2,100
3600,a,c,1,150,2,100
7200,a,c,3,150,2,100
10800,a,c,2,50,2,100
14400,a,c,2,150,4,100
0,b,c,6,100,8,100
3600,b,c,6,100,8,100
7200,b,c,6,100,8,100`)
	outcomes, err := Run(t.Context(), recorded, []Contender{Declared()}, Options{Settle: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	want := Score{
		Series: 2, Overruns: 2, ResizesPerDay: (6 + 0) / 2,
		CPU:    ResourceScore{Requested: 2.5 + 8, Used: 2 + 6, Reserved: 10.5 / 8, ShortPercent: 25 * 2.0 / 8, UnmetPercent: 100 * 0.25 / 8},
		Memory: ResourceScore{Requested: 200 << 20, Used: 225 << 20, Reserved: 200.0 / 225, ShortPercent: 75 * 125.0 / 225, UnmetPercent: 100 * 37.5 / 225},
	}
	result := Summarize("", recorded, outcomes, time.Hour).Strategies[0]
	if diff := cmp.Diff(want, result.Score, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Error(diff)
	}
	if rows := result.WorstTable().Rows; len(rows) != 1 || rows[0][0] != "a/c" {
		t.Errorf("the worst off are %v", rows)
	}
}

func TestDecisionsHaveOneRowForEachRowOfTheFileInItsOrder(t *testing.T) {
	recorded := mustRead(t, "timestamp,workload,container,cpu_cores,memory_bytes\n"+
		"120,web,app,0.19,64Mi\n60,\"=a,b\",app,0,0\n60,web,app,0.1,64Mi\n180.5,web,app,0.1,64Mi\n60,web,app,0.1,64Mi\n240,web,app,0.1,64Mi\n")
	decisions := NewDecisions(recorded)
	step := policy.NewRules("test", &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Type: v1alpha1.StrategyStep}})
	step.Strategy.Step.Readings = 1
	_, err := Run(t.Context(), recorded, []Contender{Operator(step, 0)}, Options{
		Watch: func(_, series int, rows []trace.Row, requests size.Amounts) { decisions.Add(series, rows, requests) },
	})
	var got strings.Builder
	if err != nil || decisions.WriteCSV(&got) != nil {
		t.Fatal(err)
	}
	want := `timestamp,workload,container,cpu_request_cores,memory_request_bytes
120,web,app,0.2,134217728
60,"'=a,b",app,0.01,33554432
60,web,app,0.2,134217728
180,web,app,0.3,134217728
60,web,app,0.2,134217728
240,web,app,0.3,134217728
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkReplay reads and replays a file as `trimtab replay` does, at two lengths.
func BenchmarkReplay(b *testing.B) {
	for _, days := range []int{7, 70} {
		text := tracetest.CSV(tracetest.Idle(1, 100, time.Duration(days)*tracetest.Day))
		all := []Contender{Declared()}
		for _, s := range strategies {
			all = append(all, Strategy(s))
		}
		for _, contenders := range [][]Contender{all[:2], all} {
			rows := strings.Count(text, "\n") - 1
			b.Run(fmt.Sprintf("rows=%d/strategies=%d", rows, len(contenders)-1), func(b *testing.B) {
				for b.Loop() {
					if _, err := Run(b.Context(), mustRead(b, text), contenders, Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}
