package kit

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

const columnGap = 3

// Cell is a table cell with a style.
type Cell struct {
	Text  string
	Style Style
}

// Table lays out columns as kubectl does.
type Table struct {
	// Indent goes before each line.
	Indent string

	env    *Env
	rows   [][]Cell
	widths []int
}

// Table starts a table. With no headers it has no header line.
func (e *Env) Table(headers ...string) *Table {
	table := &Table{env: e}
	if len(headers) > 0 {
		table.Header(headers...)
	}
	return table
}

// Header adds a line of headers.
func (t *Table) Header(headers ...string) {
	row := make([]Cell, len(headers))
	for i, header := range headers {
		row[i] = Cell{header, Bold}
	}
	t.rows = append(t.rows, row)
}

// Row adds a row. A value is a Cell, or anything that fmt prints. An empty string is shown as None; an empty Cell stays blank.
func (t *Table) Row(values ...any) {
	row := make([]Cell, len(values))
	for i, value := range values {
		cell, styled := value.(Cell)
		if !styled {
			if cell.Text = fmt.Sprint(value); cell.Text == "" {
				cell.Text = None
			}
		}
		row[i] = Cell{Plain(cell.Text), cell.Style}
	}
	t.rows = append(t.rows, row)
}

// Print writes the rows to Out. Rows added afterwards can be printed in turn, and keep to the same columns.
func (t *Table) Print() error {
	widths := t.widths
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(cell.Text))
		}
	}
	var text strings.Builder
	for _, row := range t.rows {
		line := t.Indent
		for i, cell := range row {
			line += t.env.Paint(cell.Style, cell.Text) + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell.Text)+columnGap)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	t.rows, t.widths = nil, widths
	_, err := io.WriteString(t.env.Out, text.String())
	return err
}
