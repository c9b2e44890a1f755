package report

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/chart"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Daily has a row for each namespace and day, and two on the day that sizing began. Every column of numbers can be added up.
func (r *Report) Daily() *document.Table {
	table := &document.Table{Header: []string{
		"date", "namespace", "phase", "watched_hours", "pod_hours", "sized_pod_hours",
		"declared_cpu_core_hours", "freed_cpu_core_hours", "declared_memory_gib_hours", "freed_memory_gib_hours", "worth", "currency",
		"kills", "restarts", "evictions", "other_evictions", "measured_pod_hours", "above_cpu_request_pod_hours", "above_memory_request_pod_hours",
	}}
	numbers := func(row []string, values ...float64) []string {
		for _, value := range values {
			row = append(row, document.Number(rounded(value)))
		}
		return row
	}
	for i := range r.Namespaces {
		for _, e := range r.Namespaces[i].entries {
			phase, amount, currency := "before", "", ""
			if e.Since {
				phase = "since"
			}
			if money := worth(&e.Totals, r.prices); money != nil {
				amount, currency = strconv.FormatFloat(money.Amount, 'f', 2, 64), money.Currency
			}
			row := numbers([]string{e.Day.String(), r.Namespaces[i].Name, phase}, e.Seconds/secondsPerHour, e.PodSeconds/secondsPerHour, e.SizedSeconds/secondsPerHour,
				coreHours(e.Declared[size.CPU]), coreHours(e.Freed(size.CPU)), gibHours(e.Declared[size.Memory]), gibHours(e.Freed(size.Memory)))
			table.Add(numbers(append(row, amount, currency), e.Kills, e.Restarts, e.Evictions, e.Drains,
				e.MeasuredSeconds/secondsPerHour, e.AboveSeconds[size.CPU]/secondsPerHour, e.AboveSeconds[size.Memory]/secondsPerHour)...)
		}
	}
	return table
}

// Trend is what was declared and reserved on each day. A day with no totals breaks the lines.
func (r *Report) Trend(resource size.Resource) (declared, reserved []chart.Point) {
	for i, day := range r.Days {
		if i > 0 && day.day != r.Days[i-1].day+1 {
			gap := chart.Point{Time: (r.Days[i-1].day + 1).Start(), Value: math.NaN()}
			declared, reserved = append(declared, gap), append(reserved, gap)
		}
		declared = append(declared, chart.Point{Time: day.day.Start(), Value: float64(day.Declared.Size()[resource])})
		reserved = append(reserved, chart.Point{Time: day.day.Start(), Value: float64(day.Reserved.Size()[resource])})
	}
	if last := len(declared) - 1; last >= 0 {
		// A day's value holds to its end.
		end := declared[last].Time.Add(24*time.Hour - time.Second)
		declared, reserved = append(declared, chart.Point{Time: end, Value: declared[last].Value}), append(reserved, chart.Point{Time: end, Value: reserved[last].Value})
	}
	return declared, reserved
}

// Lead says what the report covers.
func (r *Report) Lead() string {
	what := fmt.Sprintf("%d namespaces", len(r.Namespaces))
	if len(r.Namespaces) == 1 {
		what = "The namespace " + r.Namespaces[0].Name
	}
	return fmt.Sprintf("%s, from %s to %s (UTC).", what, r.From, r.To)
}

// Page is the report as one HTML page.
func (r *Report) Page() *document.Page {
	page := &document.Page{Title: "Trimtab report", Lead: r.Lead(), Warnings: r.Notes, Figures: r.Figures()}
	if len(r.Namespaces) == 0 {
		page.Lead = Empty
		return page
	}
	requests := document.Section{Heading: "Requests, by day", Text: FreedLegend}
	for _, resource := range size.Resources {
		declared, reserved := r.Trend(resource)
		requests.Charts = append(requests.Charts, &document.Chart{Title: "Requests of " + resource.String(), Resource: resource, Series: []chart.Series{
			{Name: "Declared", Class: document.Class(document.Dashed, 0), Points: declared, Steps: true},
			{Name: "Reserved", Class: document.Class(document.Area, 1), Points: reserved, Steps: true, Filled: true},
		}})
	}
	page.Sections = []document.Section{
		requests,
		{Heading: "Before and since", Text: HealthLegend, Table: r.Comparison()},
		{Heading: "Namespaces", Text: NamespaceLegend, Table: r.ByNamespace("→")},
	}
	return page
}
