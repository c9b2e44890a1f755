package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

type result struct {
	name       string
	steady     steady
	resizes    resizes
	latencies  []time.Duration
	peakMemory float64
}

var rows = []struct {
	title string
	value func(result) float64
}{
	{"Memory in the steady state, MiB", func(r result) float64 { return r.steady.memory / mebibyte }},
	{"Memory at its peak, MiB", func(r result) float64 { return r.peakMemory / mebibyte }},
	{"CPU, seconds a minute", func(r result) float64 { return r.steady.cpuPerMinute }},
	{"One loop, seconds", func(r result) float64 { return r.steady.loop }},
	{"API writes a minute", result.writes},
	{"Webhook p50, ms", func(r result) float64 { return r.latency(0.5) }},
	{"Webhook p99, ms", func(r result) float64 { return r.latency(0.99) }},
	{"Until the first resize, seconds", func(r result) float64 { return r.resizes.first.Seconds() }},
	{"Until the last resize, seconds", func(r result) float64 { return r.resizes.last.Seconds() }},
	{"Resizes a second", func(r result) float64 { return r.resizes.perSecond() }},
}

func (r result) writes() (total float64) {
	for _, n := range r.steady.writesPerMinute {
		total += n
	}
	return total
}

// latency is a quantile by nearest rank, in milliseconds.
func (r result) latency(quantile float64) float64 {
	return r.latencies[int(math.Ceil(quantile*float64(len(r.latencies))))-1].Seconds() * 1000
}

// report prints a Markdown table, with a ratio if there are two results.
func report(out io.Writer, results []result) {
	line := func(cells []string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	header := []string{""}
	for _, r := range results {
		header = append(header, r.name)
	}
	if len(results) == 2 {
		header = append(header, results[1].name+" / "+results[0].name)
	}
	line(header)
	line(slices.Repeat([]string{"---"}, len(header)))
	for _, row := range rows {
		cells := []string{row.title}
		for _, r := range results {
			cells = append(cells, figure(row.value(r)))
		}
		if len(results) == 2 {
			cells = append(cells, figure(row.value(results[1])/row.value(results[0])))
		}
		line(cells)
	}
	fmt.Fprintln(out)
	for _, r := range results {
		fmt.Fprintf(out, "%s's writes a minute: %s.\n", r.name, r.steady.writesByResource())
	}
}

func (s steady) writesByResource() string {
	var parts []string
	for _, resource := range slices.Sorted(maps.Keys(s.writesPerMinute)) {
		parts = append(parts, figure(s.writesPerMinute[resource])+" "+resource)
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// figure keeps about three digits.
func figure(value float64) string {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return "-"
	case value >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	case value >= 10:
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
}
