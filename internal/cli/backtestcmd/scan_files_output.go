package backtestcmd

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/proposal"
)

const (
	formatMarkdown kit.Format = "markdown"
	// longestBody is under the 65,536 characters that GitHub takes for a pull request.
	longestBody = 60_000

	proposalLegend = "Each size is what Auto mode would hold at the week's busiest time, rounded up. " +
		"Demand is the busiest pod's highest usage, short bursts of CPU aside. A new size in a template replaces the workload's pods."
)

// proposed is one container of a proposal.
type proposed struct {
	*proposal.Workload
	*proposal.Container
}

// changesOf lists the containers that should change, or all.
func changesOf(p *proposal.Proposal, all bool) (lines []proposed) {
	for i := range p.Workloads {
		for j := range p.Workloads[i].Containers {
			if c := &p.Workloads[i].Containers[j]; all || c.Changes() {
				lines = append(lines, proposed{&p.Workloads[i], c})
			}
		}
	}
	return lines
}

func (c *scanCommand) printProposal(p *proposal.Proposal) error {
	format := *c.format
	page := c.proposalPage(p)
	// What was not done comes last on a terminal, and is in the log of a job whose output goes to a file.
	defer func() {
		for _, warning := range proposalWarnings(p, true) {
			c.env.Warnf("%s", warning)
		}
	}()
	switch {
	case format.IsData():
		return c.env.PrintData(format, p)
	case format == kit.FormatCSV && *c.groupBy != "":
		return group.CSV(p.Groups).WriteCSV(c.env.Out)
	case format == kit.FormatCSV:
		return c.proposalCSV(p).WriteCSV(c.env.Out)
	case format == kit.FormatHTML:
		return page.WriteHTML(c.env.Out)
	case format == formatMarkdown:
		for _, over := range c.overFactor(p) {
			page.Warnings = append(page.Warnings, fmt.Sprintf("Off by more than %s: %s.", &c.files.failOver, over))
		}
		return page.WriteMarkdown(c.env.Out, longestBody)
	}
	if err := c.printDiffs(p); err != nil {
		return err
	}
	c.env.Resultf("%s", wrap(page.Lead))
	for _, figure := range page.Figures {
		c.env.Resultf("  %s: %s (%s)", figure.Label, figure.Value, figure.Note)
	}
	for _, section := range page.Sections {
		c.env.Heading(section.Heading)
		if err := printTable(c.env, section.Table); err != nil {
			return err
		}
	}
	if len(p.Files) > 0 && !p.Written && !slices.Contains(c.files.paths, "-") {
		c.env.Progressf("\nNo file was changed. --write makes these changes.")
	}
	return nil
}

// printDiffs leaves a diff as it is where no terminal shows it, so that `git apply --unidiff-zero` takes it.
func (c *scanCommand) printDiffs(p *proposal.Proposal) error {
	var b strings.Builder
	for _, f := range p.Files {
		for line := range strings.Lines(f.Diff) {
			if kit.IsTerminal(c.env.Out) {
				line = c.env.Paint(map[byte]kit.Style{'+': kit.Green, '-': kit.Red, '@': kit.Faint}[line[0]], strings.TrimRight(line, "\r\n")) + "\n"
			}
			b.WriteString(line)
		}
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	_, err := io.WriteString(c.env.Out, b.String())
	return err
}

func (c *scanCommand) proposalPage(p *proposal.Proposal) *document.Page {
	lines := changesOf(p, *c.format == kit.FormatWide)
	edited := len(slices.DeleteFunc(slices.Clone(lines), func(l proposed) bool { return !l.Edited }))
	page := &document.Page{Title: "Sizes from a week of usage", Warnings: proposalWarnings(p, false)}
	looked := fmt.Sprintf("Trimtab looked at %s, with usage from %s.", kit.Count(len(p.Workloads), "workload"), p.Source)
	switch {
	case len(p.Workloads) == 0:
		page.Lead = "No workload of the files was looked at."
	case edited == 0:
		page.Lead = looked + " No file changes."
	case p.Written:
		page.Lead = fmt.Sprintf("%s It wrote new sizes for %s to %s.", looked, kit.Count(edited, "container"), kit.Count(len(p.Files), "file"))
	default:
		page.Lead = fmt.Sprintf("%s It has new sizes for %s in %s.", looked, kit.Count(edited, "container"), kit.Count(len(p.Files), "file"))
	}
	if totals := p.Totals; edited > 0 && totals.Pods > 0 {
		for _, r := range size.Resources {
			page.Figures = append(page.Figures, document.Figure{
				Label: "Requested " + r.String(), Value: kit.Change(r, totals.Now.Size()[r], totals.After.Size()[r]), Note: "over " + kit.Count(totals.Pods, "pod"),
			})
		}
		if totals.CostNow != nil {
			page.Figures = append(page.Figures, document.Figure{Label: "Cost of the requests", Value: fmt.Sprintf("%s -> %s", totals.CostNow, totals.CostAfter), Note: "a month"})
		}
	}
	if len(lines) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Sizes", Text: proposalLegend, Table: sizesTable(lines)})
	}
	if notes := notesTable(changesOf(p, true), *c.format == kit.FormatWide); len(notes.Rows) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Notes", Table: notes})
	}
	if len(p.Groups) > 0 {
		page.Sections = append(page.Sections, document.Section{Heading: "Groups", Table: c.groupBy.Table(p.Groups)})
	}
	return page
}

// proposalWarnings has Helm's own words only if it is detailed, which a page that others read must not be.
func proposalWarnings(p *proposal.Proposal, detailed bool) (warnings []string) {
	for _, problem := range p.Problems {
		warning := strings.TrimPrefix(problem.Place+": "+problem.Message+".", ": ")
		if problem.Untouched {
			warning += " That file is left as it is."
		}
		if problem.Detail != "" && detailed {
			warning += " Helm says: " + problem.Detail
		} else if problem.Detail != "" {
			warning += " The command's log says why."
		}
		warnings = append(warnings, warning)
	}
	if len(p.NotRunning) > 0 {
		warnings = append(warnings, "In the files, but not among the workloads that were scanned: "+proposal.SomeOf(p.NotRunning)+".")
	}
	if len(p.NotInFiles) > 0 {
		warnings = append(warnings, "Running, but not in the files: "+proposal.SomeOf(p.NotInFiles)+".")
	}
	return append(warnings, p.Warnings...)
}

func sizesTable(lines []proposed) *document.Table {
	table := &document.Table{Header: []string{"NAMESPACE", "WORKLOAD", "CONTAINER", "PODS", "CPU", "MEMORY", "CPU DEMAND/PEAK", "MEMORY PEAK", "HISTORY", "EDITED"}}
	for _, l := range lines {
		row := []string{l.Namespace, l.Workload.Workload.String(), l.Name, strconv.Itoa(l.Pods)}
		for _, r := range size.Resources {
			before, after := l.Of(r).Before, l.Of(r).After
			cell := kit.Change(r, before.Request, after.Request)
			if before.Limit != after.Limit {
				cell += ", limit " + kit.Change(r, before.Limit, after.Limit)
			}
			row = append(row, cell)
		}
		edited := ""
		if l.Changes() {
			edited = map[bool]string{true: "yes", false: "no"}[l.Edited]
		}
		table.Add(append(row, kit.Amount(size.CPU, l.CPU.Demand)+" / "+kit.Amount(size.CPU, l.CPU.Peak), kit.Amount(size.Memory, l.Memory.Peak),
			reason.Span(time.Duration(l.HistorySeconds)*time.Second).String(), edited)...)
	}
	return table
}

// notesTable has the notes of the containers that change, or all. A DaemonSet that needs more than it can have is always worth one.
func notesTable(lines []proposed, all bool) *document.Table {
	table := &document.Table{Header: []string{"CONTAINER", "REASON", "MESSAGE"}}
	for _, l := range lines {
		for _, r := range size.Resources {
			note := l.Of(r).Note
			if note != nil && (all || l.Changes() || note.Reason == templatesize.TemplateTooLarge) && (r == size.CPU || l.CPU.Note == nil || *l.CPU.Note != *note) {
				table.Add(l.Namespace+"/"+l.Workload.Workload.Name+"/"+l.Name, string(note.Reason), note.Message)
			}
		}
	}
	return table
}

func (c *scanCommand) proposalCSV(p *proposal.Proposal) *document.Table {
	table := &document.Table{Header: []string{"namespace", "kind", "workload", "container", "pods", "history_seconds", "place", "edited"}}
	for _, r := range size.Resources {
		for _, column := range []string{"request", "limit", "new_request", "new_limit", "demand", "peak"} {
			table.Header = append(table.Header, fmt.Sprintf("%s_%s_%s", r.Name(), column, csvUnits[r].name))
		}
	}
	table.Header = append(table.Header, group.CostColumns...)
	for _, l := range changesOf(p, true) {
		row := []string{l.Namespace, l.Workload.Workload.Kind, l.Workload.Workload.Name, l.Name, strconv.Itoa(l.Pods), strconv.FormatInt(l.HistorySeconds, 10), l.Place, strconv.FormatBool(l.Edited)}
		var cost group.Member
		for _, r := range size.Resources {
			part := l.Of(r)
			for _, amount := range []int64{part.Before.Request, part.Before.Limit, part.After.Request, part.After.Limit, part.Demand, part.Peak} {
				row = append(row, document.Number(float64(amount)/float64(csvUnits[r].per)))
			}
			cost.Now[r] = part.Before.Request * int64(l.Pods)
			if cost.After[r] = cost.Now[r]; l.Edited {
				cost.After[r] = part.After.Request * int64(l.Pods)
			}
		}
		table.Add(append(row, group.Total([]group.Member{cost}, &c.prices).CostCells()...)...)
	}
	return table
}
