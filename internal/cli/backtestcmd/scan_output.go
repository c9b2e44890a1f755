package backtestcmd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/nodecount"
)

const (
	scanLegend = "Each size is the declared request, then the typical one under Trimtab, which follows demand. " +
		"What is freed is over all pods and net, and the totals count init containers too. " +
		"Freed requests save money only when nodes are removed."
	// chartsPerResource is how many containers a page draws: those whose requests would change most.
	chartsPerResource = 6
)

// line is one container of a scan.
type line struct {
	*scan.Workload
	*scan.Container
}

func (l line) workload() string {
	return strings.ToLower(l.Workload.Workload.Kind) + "/" + l.Workload.Workload.Name
}

func (l line) path() string {
	return l.Namespace + "/" + l.Workload.Workload.Name + "/" + l.container()
}

func (l line) container() string {
	if l.Variant == nil {
		return l.Name
	}
	return l.Name + " (" + l.Variant.Name + ")"
}

func (l line) pods() string { return strconv.Itoa(l.podCount()) }

func (l line) podCount() int {
	if l.Variant == nil {
		return l.Pods
	}
	return l.Variant.Pods
}

func (l line) codes() string {
	var codes []string
	for _, finding := range l.Findings() {
		codes = append(codes, string(finding.Reason))
	}
	return strings.Join(slices.Compact(codes), ",")
}

func linesOf(result *scan.Result) (lines []line) {
	for i := range result.Workloads {
		for j := range result.Workloads[i].Containers {
			lines = append(lines, line{&result.Workloads[i], &result.Workloads[i].Containers[j]})
		}
	}
	return lines
}

func (c *scanCommand) print(result *scan.Result) error {
	for _, r := range size.Resources {
		if c.order == string(r.Name()) {
			slices.SortStableFunc(result.Workloads, func(a, b scan.Workload) int { return cmp.Compare(b.Savings.Size()[r], a.Savings.Size()[r]) })
		}
	}
	lines, format := linesOf(result), *c.format
	switch {
	case format.IsData():
		return c.env.PrintData(format, result)
	case format == kit.FormatCSV && *c.groupBy != "":
		return group.CSV(result.Groups).WriteCSV(c.env.Out)
	case format == kit.FormatCSV:
		return scanCSV(lines, &c.prices).WriteCSV(c.env.Out)
	case format == kit.FormatHTML:
		return scanPage(result, lines, *c.groupBy).WriteHTML(c.env.Out)
	case format == formatMarkdown:
		return scanPage(result, lines, *c.groupBy).WriteMarkdown(c.env.Out, longestBody)
	case len(lines) == 0 && *c.source.all:
		c.env.Progressf("No workload was found outside kube-system.")
		return c.printPools(result)
	case len(lines) == 0:
		c.env.Progressf("No workload was found in namespace %s. -A covers every namespace.", c.env.Namespace())
		return nil
	}
	if err := printTable(c.env, scanTable(lines, *c.source.all, format == kit.FormatWide)); err != nil {
		return err
	}
	if findings := findingsTable(lines); format == kit.FormatWide && len(findings.Rows) > 0 {
		c.env.Heading("Findings")
		if err := printTable(c.env, findings); err != nil {
			return err
		}
	}
	if len(result.Groups) > 0 {
		c.env.Resultf("")
		if err := printTable(c.env, c.groupBy.Table(result.Groups)); err != nil {
			return err
		}
	}
	c.env.Resultf("\n%s", scanLead(result))
	for _, figure := range scanFigures(result, lines) {
		c.env.Resultf("  %s: %s (%s)", figure.Label, figure.Value, figure.Note)
	}
	c.env.Resultf("\n%s", wrap(scanLegend))
	return c.printPools(result)
}

func (c *scanCommand) printPools(result *scan.Result) error {
	if len(result.Pools) == 0 {
		return nil
	}
	c.env.Resultf("\n%s\n", wrap(poolsText(result)))
	return printTable(c.env, poolsTable(result))
}

func poolsText(result *scan.Result) string {
	return nodecount.Conclusion(result.Pools) + " " + nodecount.Legend
}

func poolsTable(result *scan.Result) *document.Table {
	header, rows := nodecount.Table(result.Pools)
	return &document.Table{Header: header, Rows: rows}
}

func scanLead(result *scan.Result) string {
	lead := fmt.Sprintf("%s, with usage from %s", kit.Count(len(result.Workloads), "workload"), result.Source)
	if result.HistorySeconds > 0 {
		lead += fmt.Sprintf(" over %s", reason.Span(time.Duration(result.HistorySeconds)*time.Second))
	}
	return lead + "."
}

func scanFigures(result *scan.Result, lines []line) (figures []document.Figure) {
	for _, r := range size.Resources {
		saved, declared := result.Savings.Size()[r], result.Declared.Size()[r]
		figure := document.Figure{Label: fmt.Sprintf("Less %s reserved", r), Value: r.Text(max(saved, -saved)).String(), Note: "none is declared"}
		if saved < 0 {
			figure.Label = fmt.Sprintf("More %s needed", r)
		}
		if declared > 0 {
			figure.Note = fmt.Sprintf("%.0f%% of the declared %s", math.Abs(100*float64(saved)/float64(declared)), r.Text(declared))
		}
		figures = append(figures, figure)
	}
	if money := result.SavingsPerMonth; money != nil {
		figures = append(figures, document.Figure{Label: "Freed requests", Value: money.String(), Note: "a month, net"})
	}
	if relax := result.Relax.Size(); relax != (size.Amounts{}) {
		note := "if Guaranteed pods may become Burstable"
		if money := result.RelaxPerMonth; money != nil {
			note = money.String() + " a month, " + note
		}
		figures = append(figures, document.Figure{Label: "Relax would add", Value: kit.Amounts(relax), Note: note})
	}
	atRisk := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return len(l.Risks) == 0 || l.Risks[0].Reason == scan.Unmeasured })
	return append(figures, document.Figure{Label: "Containers at risk", Value: strconv.Itoa(len(atRisk)), Note: fmt.Sprintf("of %d", len(lines))})
}

func scanTable(lines []line, namespaces, wide bool) *document.Table {
	table := &document.Table{Header: []string{"NAMESPACE", "WORKLOAD", "CONTAINER", "PODS", "CPU", "MEMORY", "CPU FREED", "MEMORY FREED"}}
	if wide {
		table.Header = append(table.Header, "CPU NOW", "MEMORY NOW", "CPU MEAN/PEAK", "MEMORY MEAN/PEAK", "HISTORY")
	}
	table.Header = append(table.Header, "FINDINGS")
	for _, l := range lines {
		row := []string{l.Namespace, l.workload(), l.container(), l.pods()}
		both := func(cell func(size.Resource, *scan.Resource) string) {
			row = append(row, cell(size.CPU, &l.CPU), cell(size.Memory, &l.Memory))
		}
		both(change)
		both(func(r size.Resource, part *scan.Resource) string { return kit.Amount(r, part.Savings) })
		if wide {
			both(func(r size.Resource, part *scan.Resource) string { return kit.Values(r, r.Values(part.Recommended)) })
			both(func(r size.Resource, part *scan.Resource) string {
				return kit.Amount(r, part.Mean) + " / " + kit.Amount(r, part.Peak)
			})
			row = append(row, reason.Span(time.Duration(l.HistorySeconds)*time.Second).String())
		}
		table.Add(append(row, l.codes())...)
	}
	if !namespaces {
		table.Header = table.Header[1:]
		for i := range table.Rows {
			table.Rows[i] = table.Rows[i][1:]
		}
	}
	return table
}

func change(r size.Resource, part *scan.Resource) string {
	declared := r.PairText(size.Pair{Request: part.Declared.Request}).String()
	switch {
	case part.Kept != nil:
		return declared + " (kept)"
	case part.Typical == 0:
		return declared
	default:
		return fmt.Sprintf("%s -> %s", declared, r.Text(part.Typical))
	}
}

func findingsTable(lines []line) *document.Table {
	table := &document.Table{Header: []string{"CONTAINER", "REASON", "MESSAGE"}}
	for _, l := range lines {
		for _, finding := range l.Findings() {
			table.Add(l.path(), string(finding.Reason), finding.Message)
		}
	}
	return table
}

var csvUnits = [...]struct {
	name string
	per  int64
}{size.CPU: {"cores", size.Core}, size.Memory: {"bytes", 1}}

func scanCSV(lines []line, prices *v1alpha1.Prices) *document.Table {
	table := &document.Table{Header: []string{"namespace", "kind", "workload", "container", "pods", "history_seconds"}}
	for _, r := range size.Resources {
		for _, column := range []string{"request", "limit", "recommended_request", "recommended_limit", "typical_request", "mean", "peak", "savings"} {
			table.Header = append(table.Header, fmt.Sprintf("%s_%s_%s", r.Name(), column, csvUnits[r].name))
		}
	}
	table.Header = slices.Concat(table.Header, []string{"findings"}, group.CostColumns)
	for _, l := range lines {
		row := []string{l.Namespace, l.Workload.Workload.Kind, l.Workload.Workload.Name, l.Name, l.pods(), strconv.FormatInt(l.HistorySeconds, 10)}
		var cost group.Member
		for _, r := range size.Resources {
			p := l.Of(r)
			for _, amount := range []int64{p.Declared.Request, p.Declared.Limit, p.Recommended.Request, p.Recommended.Limit, p.Typical, p.Mean, p.Peak, p.Savings} {
				row = append(row, document.Number(float64(amount)/float64(csvUnits[r].per)))
			}
			cost.Now[r] = p.Declared.Request * int64(l.podCount())
			cost.After[r] = cost.Now[r] - p.Savings
		}
		table.Add(slices.Concat(row, []string{l.codes()}, group.Total([]group.Member{cost}, prices).CostCells())...)
	}
	return table
}

func scanPage(result *scan.Result, lines []line, by group.By) *document.Page {
	page := &document.Page{Title: "Trimtab scan", Lead: scanLead(result), Warnings: result.Warnings, Figures: scanFigures(result, lines)}
	if len(result.Groups) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Groups", Text: "Now is as declared, and after is typical under Trimtab.", Table: by.Table(result.Groups)})
	}
	if len(result.Pools) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Savings in nodes", Text: poolsText(result), Table: poolsTable(result)})
	}
	page.Sections = append(page.Sections, document.Section{Heading: "Workloads", Text: scanLegend, Table: scanTable(lines, true, false)})
	if findings := findingsTable(lines); len(findings.Rows) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Findings", Table: findings})
	}
	largest := document.Section{Heading: "Largest changes", Text: "One pod's usage, hour by hour. Times are in UTC."}
	for _, r := range size.Resources {
		change := func(l line) int64 { return max(l.Of(r).Savings, -l.Of(r).Savings) }
		changed := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return change(l) == 0 || len(l.Hours) == 0 })
		slices.SortStableFunc(changed, func(a, b line) int { return cmp.Compare(change(b), change(a)) })
		for _, l := range changed[:min(len(changed), chartsPerResource)] {
			largest.Charts = append(largest.Charts, containerChart(l, r))
		}
	}
	if len(largest.Charts) > 0 {
		page.Sections = append(page.Sections, largest)
	}
	return page
}

func containerChart(l line, r size.Resource) *document.Chart {
	var (
		times []time.Time
		peaks []float64
	)
	for i, hour := range l.Hours {
		if i > 0 && hour.Start.After(times[len(times)-1]) {
			times, peaks = append(times, hour.Start), append(peaks, math.NaN())
		}
		times, peaks = append(times, hour.Start, hour.Start.Add(time.Hour)), append(peaks, hour.Peak[r], hour.Peak[r])
	}
	ends, part, chart := []time.Time{times[0], times[len(times)-1]}, l.Of(r), timeChart(l.path(), r)
	level := func(amount int64) []float64 { return []float64{float64(amount), float64(amount)} }
	chart.Series = append(chart.Series,
		document.OverTime("Peak usage", document.Area, 0, times, peaks),
		document.OverTime("Typical request", document.Line, 1, ends, level(part.Typical)),
		document.OverTime("Declared request", document.Dashed, 5, ends, level(part.Declared.Request)),
	)
	return chart
}
