// Package document writes results as CSV, as SVG charts, and as one HTML page that needs no other file.
package document

import (
	"embed"
	"encoding/csv"
	"html/template"
	"io"
	"strconv"
	"strings"
)

// Page is a report for a browser. All its text is escaped.
type Page struct {
	Title, Lead string
	Warnings    []string
	Figures     []Figure
	Sections    []Section
}

// Figure is a headline number.
type Figure struct{ Label, Value, Note string }

// Section is a heading with a table, charts, or both.
type Section struct {
	Heading, Text string
	Table         *Table
	Charts        []*Chart
}

// Table is rows of text under a header.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

//go:embed *.html
var sources embed.FS

var templates = template.Must(template.ParseFS(sources, "*.html"))

// WriteHTML writes the page.
func (p *Page) WriteHTML(to io.Writer) error { return templates.ExecuteTemplate(to, "page.html", p) }

// WriteCSV writes the table so that no spreadsheet takes a cell for a formula.
func (t *Table) WriteCSV(to io.Writer) error {
	records := [][]string{t.Header}
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, cell := range row {
			record[i] = InertCell(cell)
		}
		records = append(records, record)
	}
	return csv.NewWriter(to).WriteAll(records)
}

// InertCell puts an apostrophe before text that a spreadsheet would run as a formula.
func InertCell(text string) string {
	if text == "" || !strings.ContainsAny(text[:1], "=+-@\t\r") {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "-.0123456789") == "" {
		return text
	}
	return "'" + text
}

// Number prints a value for CSV, with no exponent and at most six decimals.
func Number(value float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', 6, 64), "0"), ".")
}
