package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// The sentences that every form of a report has.
const (
	FreedLegend = "Freed is declared requests less what the pods reserved, net. It lowers a bill only once nodes are removed: `trimtab nodes` counts those."
	// HealthLegend explains Comparison.
	HealthLegend = "Before is the time in which Trimtab only watched a namespace. Since begins when it first sized a workload there. Both count all of its watched pods."
	Empty        = "There are no daily totals for these days yet. The operator saves a namespace's first totals a few minutes after it sees a pod there, or up to 2 hours after in a large cluster."
)

const (
	notKnown = "not known"
	notSized = "not sized"
	// shortestToCompare is in hours. Less misses the daily peak.
	shortestToCompare = 24
)

func (r *Report) addNotes(days int, length time.Duration) {
	var noBefore, shortBefore, unsized []string
	for i := range r.Namespaces {
		switch n := &r.Namespaces[i]; {
		case n.Since == nil:
			unsized = append(unsized, n.Name)
		case n.Before == nil:
			noBefore = append(noBefore, n.Name)
		case n.Before.Hours < shortestToCompare:
			shortBefore = append(shortBefore, n.Name)
		}
	}
	note := func(applies bool, format string, args ...any) {
		if applies {
			r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
		}
	}
	// The latest hours may not be saved yet.
	note(len(r.Namespaces) > 0 && r.WatchedHours < min(0.95*length.Hours(), length.Hours()-3),
		"The totals cover only %s of the last %s. Nothing is counted or estimated for the rest.", hours(r.WatchedHours), hours(24*float64(days)))
	note(len(noBefore) > 0, "Before is not known for %s: the totals on record begin with sizing already on.", some(noBefore))
	note(len(shortBefore) > 0, "Before is less than a day for %s, which is too short to compare.", some(shortBefore))
	note(len(unsized) > 0 && r.Sized(), "Nothing is sized in %s, so the comparison leaves that out.", some(unsized))
	note(len(unsized) > 0 && !r.Sized(), "Nothing is sized yet. These figures will be the \"before\" once you run `trimtab enable NAMESPACE`.")
}

func some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func hours(h float64) string {
	if h > 48 {
		return document.Number(math.Round(h/24*10)/10) + " days"
	}
	return reason.Span(h * float64(time.Hour)).String()
}

// number has about three significant digits, and never rounds something to nothing.
func number(value float64) string {
	switch amount := math.Abs(value); {
	case amount == 0:
		return "0"
	case amount < 0.01:
		return "<0.01"
	case amount < 1:
		return strconv.FormatFloat(value, 'f', 2, 64)
	case amount < 100:
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
}

func percent(share *float64) string {
	if share == nil {
		return notKnown
	}
	return number(*share) + "%"
}

// measure is one row of the comparison.
type measure struct {
	name string
	text func(*Health) string
}

// counted gives a count with its rate, since before and since differ in length and in pods.
func counted(name string, count func(*Health) int64) measure {
	return measure{name, func(h *Health) string {
		if count(h) == 0 || h.Hours < shortestToCompare {
			return strconv.FormatInt(count(h), 10)
		}
		return fmt.Sprintf("%d (%s per 100 pod-days)", count(h), number(100*24*float64(count(h))/h.PodHours))
	}}
}

var measures = []measure{
	{"Time watched", func(h *Health) string { return fmt.Sprintf("%s (%s pod-days)", hours(h.Hours), number(h.PodHours/24)) }},
	{"Pods in sized workloads", func(h *Health) string { return percent(&h.SizedPercent) }},
	counted("OOM kills", func(h *Health) int64 { return h.Kills }),
	counted("Restarts", func(h *Health) int64 { return h.Restarts }),
	counted("Evictions by a node", func(h *Health) int64 { return h.Evictions }),
	counted("Other evictions", func(h *Health) int64 { return h.OtherEvictions }),
	{"Time above the CPU request", func(h *Health) string { return percent(h.CPUAbovePercent) }},
	{"Time above the memory request", func(h *Health) string { return percent(h.MemoryAbovePercent) }},
}

// Comparison holds before against since.
func (r *Report) Comparison() *document.Table {
	table, columns := &document.Table{Header: []string{"Measure", "Before", "Since"}}, []*Health{r.Before, r.Since}
	switch {
	case !r.Sized():
		table.Header, columns = table.Header[:2], columns[:1]
	case r.Since == nil:
		columns[1] = r.SinceWithoutBefore
	case r.SinceWithoutBefore != nil:
		table.Header, columns = append(table.Header, "Namespaces sized from the start"), append(columns, r.SinceWithoutBefore)
	}
	for _, m := range measures {
		row := []string{m.name}
		for _, h := range columns {
			if h == nil {
				row = append(row, notKnown)
			} else {
				row = append(row, m.text(h))
			}
		}
		table.Add(row...)
	}
	return table
}

// ByNamespace has a row for each namespace. A pair of figures is before and since, with the arrow between them.
func (r *Report) ByNamespace(arrow string) *document.Table {
	table := &document.Table{Header: []string{"Namespace", "Sized since", "CPU freed", "Memory freed", "Worth", "Watched", "Kills", "Restarts", "Evictions", "Above CPU", "Above memory"}}
	for i := range r.Namespaces {
		n := &r.Namespaces[i]
		row := []string{n.Name, notSized, "-", "-", "-"}
		if n.Since != nil {
			row = []string{n.Name, n.SizedSince.Format(time.DateOnly), net(size.CPU, n.Freed.Mean.CPU), net(size.Memory, n.Freed.Mean.Memory), "-"}
			if worth := n.Freed.Worth; worth != nil {
				row[4] = orAdded((&summary.Money{Amount: math.Abs(worth.Amount), Currency: worth.Currency}).String(), worth.Amount < 0)
			}
		}
		for _, text := range []func(*Health) string{
			func(h *Health) string { return hours(h.Hours) },
			func(h *Health) string { return strconv.FormatInt(h.Kills, 10) },
			func(h *Health) string { return strconv.FormatInt(h.Restarts, 10) },
			func(h *Health) string { return strconv.FormatInt(h.Evictions+h.OtherEvictions, 10) },
			func(h *Health) string { return percent(h.CPUAbovePercent) },
			func(h *Health) string { return percent(h.MemoryAbovePercent) },
		} {
			cell := "?"
			if n.Before != nil {
				cell = text(n.Before)
			}
			if n.Since != nil {
				cell += " " + arrow + " " + text(n.Since)
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

func net(r size.Resource, freed int64) string { return orAdded(bulk(r, max(freed, -freed)), freed < 0) }

func orAdded(amount string, added bool) string {
	if added {
		return amount + " added"
	}
	return amount
}

// NamespaceLegend explains ByNamespace.
const NamespaceLegend = "Freed is the mean over each namespace's own sized days in this report, so the rows need not add up to the total. " +
	"Above is the time above the request. A pair is before and since, and ? is not known."

// Figures are the headlines: CPU, memory, and their worth where prices are set. There are none until something is sized.
func (r *Report) Figures() (figures []document.Figure) {
	if !r.Sized() {
		return nil
	}
	word := func(freed float64) string {
		if freed < 0 {
			return "added"
		}
		return "freed"
	}
	for _, each := range []struct {
		resource   size.Resource
		name, unit string
		hours      float64
	}{{size.CPU, "CPU", "core-hours", r.Freed.CoreHours}, {size.Memory, "Memory", "GiB-hours", r.Freed.GiBHours}} {
		mean, declared := r.Freed.Mean.Size()[each.resource], r.Freed.Declared.Size()[each.resource]
		note := fmt.Sprintf("on average while sized; %s %s in all", number(math.Abs(each.hours)), each.unit)
		if declared > 0 {
			note = fmt.Sprintf("on average while sized, or %d%% of what was declared; %s %s in all", summary.Percent(mean, declared), number(math.Abs(each.hours)), each.unit)
		}
		figures = append(figures, document.Figure{Label: each.name + " " + word(float64(mean)), Value: bulk(each.resource, max(mean, -mean)), Note: note})
	}
	if r.Freed.Worth != nil {
		money := *r.Freed.Worth
		label := "Worth of the requests " + word(money.Amount)
		money.Amount = math.Abs(money.Amount)
		figures = append(figures, document.Figure{Label: label, Value: money.String(), Note: "in all, at today's prices"})
	}
	return figures
}

func bulk(r size.Resource, amount int64) string {
	switch {
	case r == size.CPU && amount >= size.Core:
		return number(float64(amount)/float64(size.Core)) + " cores"
	case r == size.Memory && amount >= size.Gi:
		return number(float64(amount)/float64(size.Gi)) + " GiB"
	default:
		return r.Text(amount).String()
	}
}
