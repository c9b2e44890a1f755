package backtestcmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// backtest is one run of replay. Its first contender is the main one, and its last the declared sizes.
type backtest struct {
	source     string
	trace      *trace.Trace
	warnings   []string
	contenders []replay.Contender
	timelines  []*replay.Timeline
	summary    *replay.Summary
}

func (b *backtest) print(ctx context.Context, env *kit.Env, format kit.Format) error {
	switch format {
	case kit.FormatJSON, kit.FormatYAML:
		return env.PrintData(format, b.summary)
	case kit.FormatCSV:
		return b.summary.CSV().WriteCSV(env.Out)
	case kit.FormatHTML:
		page, err := b.page(ctx)
		if err != nil {
			return err
		}
		return page.WriteHTML(env.Out)
	default:
		return b.printTables(env, format == kit.FormatWide)
	}
}

func (b *backtest) printTables(env *kit.Env, wide bool) error {
	env.Resultf("%s\n", b.lead())
	if err := printTable(env, b.summary.Table(wide)); err != nil {
		return err
	}
	detailed := b.summary.Strategies[:1]
	if wide {
		detailed = b.summary.Strategies
	}
	for i := range detailed {
		if table := detailed[i].WorstTable(); len(table.Rows) > 0 {
			env.Heading("Worst off under " + detailed[i].Name)
			if err := printTable(env, table); err != nil {
				return err
			}
		}
	}
	env.Resultf("\n%s", wrap(replay.Legend+b.declaredNote()))
	return nil
}

func (b *backtest) lead() string {
	s := b.summary
	lead := fmt.Sprintf("%s of %s over %s, from %s.", kit.Count(s.Rows, "row"), kit.Count(s.Series, "container"), reason.Span(s.To.Sub(s.From)), s.Source)
	if s.SkippedSeconds > 0 {
		lead += fmt.Sprintf(" The first %s of each is not scored.", reason.Span(s.SkippedSeconds*float64(time.Second)))
	}
	return lead
}

func (b *backtest) undeclared() (count int) {
	for _, s := range b.trace.Series {
		if len(s.Declared) == 0 {
			count++
		}
	}
	return count
}

func (b *backtest) declaredNote() string {
	if count := b.undeclared(); count > 0 {
		return fmt.Sprintf(" For %s with no requests on record, Declared is twice the first sample.", kit.Count(count, "container"))
	}
	return ""
}

func (b *backtest) page(ctx context.Context) (*document.Page, error) {
	main, declared := &b.summary.Strategies[0], &b.summary.Strategies[len(b.contenders)-1]
	page := &document.Page{Title: "Trimtab replay", Lead: b.lead(), Warnings: b.warnings}
	overTime := document.Section{Heading: "Over time", Text: "Sums over all pods. Times are in UTC."}
	worst := document.Section{Heading: "Worst off under " + main.Name, Table: main.WorstTable(),
		Text: "The containers with the largest share of unmet CPU, and those with the most overruns."}
	for _, r := range size.Resources {
		page.Figures = append(page.Figures, document.Figure{
			Label: fmt.Sprintf("Mean %s requested", r), Value: main.RequestedText(r), Note: fmt.Sprintf("under %s; declared %s", main.Name, declared.RequestedText(r)),
		})
		overTime.Charts = append(overTime.Charts, b.totalsChart(r))
		for _, series := range main.Worst(r) {
			chart, err := b.seriesChart(ctx, series.Key, r)
			if err != nil {
				return nil, err
			}
			worst.Charts = append(worst.Charts, chart)
		}
	}
	page.Figures = append(page.Figures,
		document.Figure{Label: "CPU short", Value: fmt.Sprintf("%.2f%%", main.CPU.ShortPercent), Note: fmt.Sprintf("declared %.2f%%", declared.CPU.ShortPercent)},
		document.Figure{Label: "Memory overruns", Value: fmt.Sprint(main.Overruns), Note: fmt.Sprintf("declared %d", declared.Overruns)})
	page.Sections = []document.Section{
		{Heading: "Strategies", Text: replay.Legend + b.declaredNote(), Table: b.summary.Table(true), Charts: b.summary.TradeOffCharts()}, overTime,
	}
	if len(worst.Charts) > 0 {
		page.Sections = append(page.Sections, worst)
	}
	return page, nil
}

func timeChart(subject string, r size.Resource) *document.Chart {
	return &document.Chart{Title: fmt.Sprintf("%s: %s", subject, r), Resource: r}
}

func (b *backtest) totalsChart(r size.Resource) *document.Chart {
	chart := timeChart("All workloads", r)
	for i, timeline := range b.timelines {
		curves, shape := timeline.Curves(r), document.Line
		switch i {
		case 0:
			chart.Series = append(chart.Series, document.OverTime("Used", document.Area, 0, curves.Times, curves.Used))
		case len(b.timelines) - 1:
			shape = document.Dashed
		}
		chart.Series = append(chart.Series, document.OverTime(b.contenders[i].Name, shape, i+1, curves.Times, curves.Requested))
	}
	return chart
}

// seriesChart replays one series again, which is cheaper than keeping the course of them all.
func (b *backtest) seriesChart(ctx context.Context, key trace.Key, r size.Resource) (*document.Chart, error) {
	index, _ := slices.BinarySearchFunc(b.trace.Series, key, func(s *trace.Series, key trace.Key) int { return s.Compare(key) })
	alone := trace.New([]*trace.Series{b.trace.Series[index]})
	timeline := replay.NewTimeline(alone)
	_, err := replay.Run(ctx, alone, b.contenders[:1], replay.Options{
		Watch: func(_, series int, rows []trace.Row, requests size.Amounts) { timeline.Add(series, rows, requests) },
	})
	curves, chart := timeline.Curves(r), timeChart(key.String(), r)
	chart.Series = append(chart.Series,
		document.OverTime("Peak usage", document.Area, 0, curves.Times, curves.Peak),
		document.OverTime("Mean request", document.Line, 1, curves.Times, curves.Requested),
	)
	return chart, err
}
