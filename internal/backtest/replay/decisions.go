package replay

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Decisions keeps the requests that were in force at each row of a trace.
type Decisions struct {
	trace *trace.Trace
	// rows has a stretch for each series, which next points into.
	rows []decision
	next []int
}

type decision struct {
	seconds      int64
	requests     size.Amounts
	line, series uint32
}

// NewDecisions makes room for one decision for each row.
func NewDecisions(t *trace.Trace) *Decisions {
	d := &Decisions{trace: t, rows: make([]decision, t.Rows), next: make([]int, len(t.Series))}
	for i := 1; i < len(t.Series); i++ {
		d.next[i] = d.next[i-1] + len(t.Series[i-1].Rows)
	}
	return d
}

// Add takes the next sweep of a series. Different series may be added at once.
func (d *Decisions) Add(series int, rows []trace.Row, requests size.Amounts) {
	for i := range rows {
		d.rows[d.next[series]] = decision{rows[i].Millis / 1000, requests, rows[i].Line, uint32(series)}
		d.next[series]++
	}
}

// WriteCSV writes the decisions in the order of the rows in their file.
func (d *Decisions) WriteCSV(to io.Writer) error {
	byLine := func(a, b decision) int {
		if a.line != b.line {
			return cmp.Compare(a.line, b.line)
		}
		return cmp.Or(cmp.Compare(a.series, b.series), cmp.Compare(a.seconds, b.seconds))
	}
	slices.SortFunc(d.rows, byLine)
	names := make([]string, len(d.trace.Series))
	for i, s := range d.trace.Series {
		var quoted strings.Builder
		if err := csv.NewWriter(&quoted).WriteAll([][]string{{"", document.InertCell(s.Workload), document.InertCell(s.Container), ""}}); err != nil {
			return err
		}
		names[i] = strings.TrimSuffix(quoted.String(), "\n")
	}
	// The writer keeps its first error for Flush.
	out := bufio.NewWriterSize(to, 256<<10)
	_, _ = out.WriteString("timestamp,workload,container,cpu_request_cores,memory_request_bytes\n")
	var line []byte
	for i := range d.rows {
		row := &d.rows[i]
		line = append(strconv.AppendInt(line[:0], row.seconds, 10), names[row.series]...)
		line = append(strconv.AppendFloat(line, float64(row.requests[size.CPU])/float64(size.Core), 'f', -1, 64), ',')
		line = append(strconv.AppendInt(line, row.requests[size.Memory], 10), '\n')
		_, _ = out.Write(line)
	}
	return out.Flush()
}
