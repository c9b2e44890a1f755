package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"trimtab.dev/trimtab/bench/internal/holdout"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay"
)

// part picks series by their place in the trace, which is sorted by name.
type part struct {
	heading string
	has     func(series int) bool
}

var parts = []part{
	{"all workloads", func(int) bool { return true }},
	{"every third workload, held out from the fit", holdout.Has},
}

func (p *part) score(o *replay.Outcome) replay.Score {
	var tallies []replay.Tally
	for i, tally := range o.Tallies {
		if p.has(i) {
			tallies = append(tallies, tally)
		}
	}
	return replay.Sum(tallies...)
}

// worseOff is the share of series, in percent, that came to more harm than under the baseline.
func (p *part) worseOff(o, baseline *replay.Outcome, harm func(replay.Score) float64) float64 {
	var worse, all float64
	for i := range o.Tallies {
		if own := replay.Sum(o.Tallies[i]); p.has(i) && own.Series > 0 {
			if all++; harm(own) > harm(replay.Sum(baseline.Tallies[i])) {
				worse++
			}
		}
	}
	return 100 * worse / max(all, 1)
}

func (c *comparison) ratios(p *part) *document.Table {
	table := &document.Table{Header: []string{
		"POLICY", "CPU RESERVED", "SHORT", "UNMET", "MEMORY RESERVED", "OVERRUNS", "RESIZES/DAY", "MORE OFTEN SHORT", "MORE OVERRUNS",
	}}
	ratio := func(own, vpa float64) string {
		if vpa == 0 {
			return "-"
		}
		return fmt.Sprintf("%.3f", own/vpa)
	}
	baseline := &c.outcomes[0]
	vpa := p.score(baseline)
	for i := 1; i < len(c.outcomes); i++ {
		o := &c.outcomes[i]
		s := p.score(o)
		table.Add(o.Name, ratio(s.CPU.Reserved, vpa.CPU.Reserved), ratio(s.CPU.ShortPercent, vpa.CPU.ShortPercent), ratio(s.CPU.UnmetPercent, vpa.CPU.UnmetPercent),
			ratio(s.Memory.Reserved, vpa.Memory.Reserved), fmt.Sprintf("%d to %d", s.Overruns, vpa.Overruns), fmt.Sprintf("%.2f", s.ResizesPerDay),
			fmt.Sprintf("%.0f%%", p.worseOff(o, baseline, func(s replay.Score) float64 { return s.CPU.ShortPercent })),
			fmt.Sprintf("%.0f%%", p.worseOff(o, baseline, func(s replay.Score) float64 { return float64(s.Overruns) })))
	}
	return table
}

func (c *comparison) sections() []document.Section {
	summary := replay.Summarize(c.name, c.trace, c.outcomes, settle)
	scores := summary.Table(false)
	scores.Header = append(scores.Header, "ROWS/S")
	for i, took := range c.took {
		scores.Rows[i] = append(scores.Rows[i], fmt.Sprintf("%.0f", float64(c.trace.Rows)/took.Seconds()))
	}
	// Step and Headroom lie so far out that they would squeeze the rest into a corner.
	summary.Strategies = summary.Strategies[:len(summary.Strategies)-2]
	charts := summary.TradeOffCharts()
	for _, chart := range charts {
		chart.Title = c.name + ", " + chart.Title
	}
	sections := []document.Section{{Heading: fmt.Sprintf("%s: %d series, %d rows", c.name, summary.Series, summary.Rows), Table: scores, Charts: charts}}
	for i := range parts {
		sections = append(sections, document.Section{Heading: fmt.Sprintf("%s, as ratios to default VPA: %s", c.name, parts[i].heading), Table: c.ratios(&parts[i])})
	}
	if c.onNodes != nil {
		sections = append(sections, c.nodesSection())
	}
	return sections
}

func (c *comparison) print(to io.Writer) error {
	columns := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	for _, section := range c.sections() {
		fmt.Fprintf(columns, "\n%s\n%s\n", section.Heading, strings.Join(section.Table.Header, "\t"))
		for _, row := range section.Table.Rows {
			fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
	}
	return columns.Flush()
}

// save writes one page, and each trace's chart of reserved against short.
func save(comparisons []*comparison, folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	page := &document.Page{Title: "Trimtab and VPA on traces", Lead: replay.Legend}
	for _, c := range comparisons {
		sections := c.sections()
		page.Sections = append(page.Sections, sections...)
		svg, err := sections[0].Charts[0].File()
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, c.name+".svg"), []byte(svg), 0o600); err != nil {
			return err
		}
	}
	var html bytes.Buffer
	if err := page.WriteHTML(&html); err != nil {
		return err
	}
	path := filepath.Join(folder, "traces.html")
	fmt.Fprintln(os.Stderr, "\nThe charts are in", path)
	return os.WriteFile(path, html.Bytes(), 0o600)
}
