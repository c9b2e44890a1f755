package trace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Limits on a trace file, all far above real use.
const (
	MaxLines      = 200_000_000
	MaxSeries     = 1_000_000
	MaxLineBytes  = 64 << 10
	MaxNameBytes  = 1024
	MaxTitleLines = 100
)

// Error is a fault in a trace file. Line is zero when it concerns the whole file.
type Error struct {
	File  string
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s: line %d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// ReadFile reads the trace at path.
func ReadFile(path string) (*Trace, error) {
	file, err := os.Open(path) //nolint:gosec // Reading the file that the user names is the purpose.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(file, path)
}

// Read reads a CSV trace, plain or gzip. Any error is an *Error that names the file.
func Read(source io.Reader, file string) (*Trace, error) {
	t, err := read(source)
	if err == nil {
		return t, nil
	}
	located, ok := errors.AsType[*Error](err)
	if !ok {
		located = &Error{Cause: err}
	}
	located.File = file
	return nil, located
}

func read(source io.Reader) (*Trace, error) {
	in, err := unpack(source)
	if err != nil {
		return nil, err
	}
	h, err := findHeader(in)
	if err != nil {
		return nil, err
	}
	p := parser{header: h, bySpelling: map[Key]*builder{}, byKey: map[Key]*builder{}}
	err = eachRecord(newCSV(in, h.separator), func(fields []string, line int) error {
		line += h.line
		if err := p.add(fields, line); err != nil && !p.ignorable(fields) {
			return &Error{Line: line, Cause: err}
		}
		return nil
	})
	if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, &Error{Line: h.line + malformed.StartLine, Cause: malformed.Err}
	} else if err != nil {
		return nil, err
	}
	return p.finish()
}

type parser struct {
	header
	series []*Series
	// bySpelling saves cleaning the names of every row; several spellings may share one key.
	bySpelling, byKey map[Key]*builder
	lastSpelling      Key
	last              *builder
	clock             clock
	bare              [columnCount]bareValues
}

type builder struct {
	*Series
	pods   map[string]uint32
	memory bareValues
}

func (p *parser) field(fields []string, c column) string {
	if place := p.place[c]; place >= 0 && place < len(fields) {
		return strings.TrimSpace(fields[place])
	}
	return ""
}

// ignorable recognises the rows that hold no data: blank ones, comments, code fences and repeats of the header.
func (p *parser) ignorable(fields []string) bool {
	joined := strings.Trim(decode(strings.Join(fields, "")), " \t\u00a0\x00\x1a")
	if joined == "" || strings.HasPrefix(joined, "```") || strings.HasPrefix(joined, "# ") || (len(fields) == 1 && joined[0] == '#') {
		return true
	}
	for c, place := range p.place {
		if place >= 0 && letters(p.field(fields, column(c))) != p.names[c] {
			return false
		}
	}
	return true
}

func (p *parser) checkWidth(fields []string) error {
	if len(fields) > p.width && strings.TrimSpace(strings.Join(fields[p.width:], "")) != "" {
		return fmt.Errorf("the row has %d fields and the header has %d; quote a value that holds %q", len(fields), p.width, p.separator)
	}
	for c := range requiredColumns {
		if p.place[c] >= len(fields) {
			return fmt.Errorf("the row has %d of the header's %d fields, and lacks %s", len(fields), p.width, c)
		}
	}
	return nil
}

func badValue(c column, text string, cause error) error {
	if text == "" {
		return fmt.Errorf("%s %w", c, cause)
	}
	return fmt.Errorf("%s %.60q %w", c, text, cause)
}

func (p *parser) add(fields []string, line int) error {
	if len(fields) != p.width {
		if err := p.checkWidth(fields); err != nil {
			return err
		}
	}
	row := Row{Line: uint32(line)} //nolint:gosec // MaxLines fits.
	var err error
	if row.Millis, err = p.clock.millis(p.field(fields, timeColumn), line); err != nil {
		return badValue(timeColumn, p.field(fields, timeColumn), err)
	}
	var requests size.Amounts
	for _, r := range size.Resources {
		used, requested := cpuColumn+column(r), cpuRequestColumn+column(r)
		if row.Usage[r], err = p.amount(r, used, fields, line); err != nil {
			return err
		}
		if p.field(fields, requested) != "" {
			request, err := p.amount(r, requested, fields, line)
			if err != nil {
				return err
			}
			requests[r] = size.RoundUp(request, 1)
		}
	}
	b, err := p.builder(Key{p.field(fields, namespaceColumn), p.field(fields, workloadColumn), p.field(fields, containerColumn)})
	if err != nil {
		return err
	}
	if p.has(podColumn) {
		if row.Pod, err = b.pod(p.field(fields, podColumn)); err != nil {
			return err
		}
	}
	b.Rows = append(b.Rows, row)
	b.memory.add(row.Usage[size.Memory], line)
	if requests != (size.Amounts{}) {
		b.Declared = append(b.Declared, Declared{row.Millis, requests})
	}
	return nil
}

// amount reads a value in the unit that it names, or else in its column's.
func (p *parser) amount(r size.Resource, c column, fields []string, line int) (float64, error) {
	written := p.field(fields, c)
	text, bare := written, hasNoUnit(written)
	if bare {
		text += p.units[c]
	}
	value, err := amount(r, text, p.separator == ';')
	if err != nil {
		return 0, badValue(c, written, err)
	}
	if bare && p.units[c] == "" {
		p.bare[c].add(value, line)
	}
	return value, nil
}

func (p *parser) builder(spelling Key) (*builder, error) {
	if p.last != nil && spelling == p.lastSpelling {
		return p.last, nil
	}
	b := p.bySpelling[spelling]
	if b == nil {
		key, err := cleanKey(spelling)
		if err != nil {
			return nil, err
		}
		if len(p.bySpelling) >= MaxSeries {
			return nil, fmt.Errorf("there are more than %d series; split the trace by namespace", MaxSeries)
		}
		if b = p.byKey[key]; b == nil {
			b = &builder{Series: &Series{Key: key}}
			p.byKey[key] = b
			p.series = append(p.series, b.Series)
		}
		p.bySpelling[spelling] = b
	}
	p.last, p.lastSpelling = b, spelling
	return b, nil
}

func cleanKey(key Key) (Key, error) {
	for _, part := range []struct {
		column column
		text   *string
	}{{namespaceColumn, &key.Namespace}, {workloadColumn, &key.Workload}, {containerColumn, &key.Container}} {
		clean, err := name(*part.text)
		if clean == "" && err == nil && part.column != namespaceColumn {
			err = errEmpty
		}
		if err != nil {
			return Key{}, badValue(part.column, *part.text, err)
		}
		*part.text = clean
	}
	return key, nil
}

func (b *builder) pod(spelling string) (uint32, error) {
	if index, ok := b.pods[spelling]; ok {
		return index, nil
	}
	clean, err := name(spelling)
	if err != nil {
		return 0, badValue(podColumn, spelling, err)
	}
	if b.pods == nil {
		b.pods = map[string]uint32{}
	}
	index, ok := b.pods[clean]
	if !ok {
		index = uint32(len(b.Pods)) //nolint:gosec // There are no more pods than lines.
		b.Pods = append(b.Pods, clean)
	}
	b.pods[clean], b.pods[strings.Clone(spelling)] = index, index
	return index, nil
}

func (p *parser) finish() (*Trace, error) {
	if len(p.series) == 0 {
		return nil, errors.New("there are no rows below the header")
	}
	if err := p.clock.settle(p.series); err != nil {
		return nil, err
	}
	t := New(p.series)
	for _, s := range t.Series {
		for i := 1; i < len(s.Rows); i++ {
			row, previous := &s.Rows[i], &s.Rows[i-1]
			if !row.Repeats(previous) || row.Usage == previous.Usage {
				continue
			}
			advice := "remove one of them"
			if !p.has(podColumn) {
				advice = "if they are replicas, add a pod column"
			}
			return nil, &Error{Line: int(row.Line), Cause: fmt.Errorf("%s has other values for %s on line %d; %s",
				s.Key, row.Time().Format(time.RFC3339), previous.Line, advice)}
		}
	}
	return t, p.checkUnits()
}
