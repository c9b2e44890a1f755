package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"trimtab.dev/trimtab/internal/text"
)

const bufferSize = 256 << 10

// unpack turns the bytes of a file, compressed or not, into lines that end in LF.
func unpack(source io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(source, bufferSize)
	head, err := peek(in)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
		in = bufio.NewReaderSize(gzipErrors{unzipped}, bufferSize)
		if head, err = peek(in); err != nil {
			return nil, err
		}
	}
	for magic, kind := range map[string]string{
		"PK\x03\x04": "a zip archive or an Excel workbook", "\xd0\xcf\x11\xe0": "an Excel workbook",
		"\x28\xb5\x2f\xfd": "zstd data", "\xfd7zX": "xz data", "PAR1": "a Parquet file",
	} {
		if string(head) == magic {
			return nil, fmt.Errorf("this is %s; save it as CSV, plain or gzip", kind)
		}
	}
	return bufio.NewReaderSize(&lines{source: text.NewReader(in)}, bufferSize), nil
}

// decode finishes, for one field, the decoding that unpack begins. The result shares no memory with the line.
func decode(field string) string { return string(text.Decode([]byte(field))) }

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(4)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

type gzipErrors struct{ source io.Reader }

func (g gzipErrors) Read(p []byte) (int, error) {
	n, err := g.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short: %w", err)
	}
	return n, err
}

var errLongLine = fmt.Errorf("a line is longer than %d KiB, so this is not a CSV trace", MaxLineBytes>>10)

// lines turns CR and CRLF into LF, and stops at a line that is too long or at too many lines.
type lines struct {
	source  io.Reader
	afterCR bool
	length  int
	count   int
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.source.Read(p[:min(len(p), MaxLineBytes)])
	if l.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = l.normalize(p[:n])
	}
	first := bytes.IndexByte(p[:n], '\n')
	if first < 0 {
		first = n
	}
	if l.length += first; l.length > MaxLineBytes {
		return 0, errLongLine
	}
	if first < n {
		l.length = n - 1 - bytes.LastIndexByte(p[:n], '\n')
	}
	if l.count += bytes.Count(p[:n], []byte{'\n'}); l.count > MaxLines {
		return 0, fmt.Errorf("there are more than %d lines; split the trace by workload", MaxLines)
	}
	return n, err
}

func (l *lines) normalize(p []byte) int {
	n := 0
	for _, b := range p {
		skip := b == '\n' && l.afterCR
		if l.afterCR = b == '\r'; l.afterCR {
			b = '\n'
		}
		if !skip {
			p[n] = b
			n++
		}
	}
	return n
}
