package trace

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

type column int

const (
	timeColumn column = iota
	workloadColumn
	containerColumn
	cpuColumn
	memoryColumn
	namespaceColumn
	podColumn
	cpuRequestColumn
	memoryRequestColumn
	columnCount

	requiredColumns = namespaceColumn
)

var columnNames = [columnCount]string{
	"timestamp", "workload", "container", "cpu_cores", "memory_bytes",
	"namespace", "pod", "cpu_request_cores", "memory_request_bytes",
}

func (c column) String() string { return columnNames[c] }

// header says how a file's rows are laid out.
type header struct {
	separator rune
	// place is each column's index in a row, or -1.
	place [columnCount]int
	// names holds each column's name as letters reduces it, and units the suffix of a unit in that name.
	names, units [columnCount]string
	width        int
	// repeated is a column that is named more than once, or empty.
	repeated string
	line     int
}

func (h *header) has(c column) bool { return h.place[c] >= 0 }

func (h *header) missing() []string {
	var names []string
	for c := range requiredColumns {
		if !h.has(c) {
			names = append(names, c.String())
		}
	}
	return names
}

// letters reduces a column's name to lower-case letters, so that "CPU (cores)" is cpu_cores.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(in)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// Trimming would swallow the tabs around an empty field.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func parseHeader(line string, separator rune) header {
	h := header{separator: separator}
	for c := range h.place {
		h.place[c] = -1
	}
	reader := newCSV(strings.NewReader(line), separator)
	reader.LazyQuotes = true
	// A line that is not CSV has no fields, and so is not the header.
	fields, _ := reader.Read()
	h.width = len(fields)
	// A column's own name beats another tool's for it.
	var exact, twice [columnCount]bool
	for place, field := range fields {
		name := letters(field)
		c, unit, known := columnNamed(name)
		own := known && name == letters(columnNames[c])
		if !known || (exact[c] && !own) {
			continue
		}
		twice[c] = h.place[c] >= 0 && own == exact[c]
		h.place[c], h.names[c], h.units[c], exact[c] = place, name, unit, own
	}
	if c := slices.Index(twice[:], true); c >= 0 {
		h.repeated = columnNames[c]
	}
	return h
}

// findHeader consumes the lines up to and including the one that names the columns.
func findHeader(in *bufio.Reader) (header, error) {
	const expected = "timestamp,workload,container,cpu_cores,memory_bytes"
	closest, empty := parseHeader("", ','), true
	for number := 1; number <= MaxTitleLines; number++ {
		line, err := in.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return header{}, err
		}
		if strings.Contains(line, "\x00") {
			return header{}, errors.New("the file is not text; save it as UTF-8")
		}
		empty = empty && strings.TrimSpace(line) == ""
		for _, separator := range ",;\t|" {
			if h := parseHeader(line, separator); len(h.missing()) < len(closest.missing()) {
				closest, closest.line = h, number
			}
		}
		if err != nil || len(closest.missing()) == 0 {
			break
		}
	}
	switch missing := closest.missing(); {
	case empty:
		return header{}, errors.New("the file is empty")
	case closest.line == 0:
		return header{}, fmt.Errorf("there is no header; one of the first %d lines must name the columns %s", MaxTitleLines, expected)
	case len(missing) > 0:
		return header{}, &Error{Line: closest.line, Cause: fmt.Errorf("the header lacks %s; it needs %s", strings.Join(missing, " and "), expected)}
	case closest.repeated != "":
		return header{}, &Error{Line: closest.line, Cause: fmt.Errorf("the header names %s twice", closest.repeated)}
	}
	return closest, nil
}
