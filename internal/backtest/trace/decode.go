package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const bufferSize = 256 << 10

// text turns the bytes of a file, compressed or not and in any Unicode encoding, into UTF-8 with LF line ends.
func text(source io.Reader) (*bufio.Reader, error) {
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
	var decoded io.Reader = in
	if decoder := wideDecoder(head); decoder != nil {
		decoded = transform.NewReader(in, decoder)
	}
	return bufio.NewReaderSize(&lines{source: decoded}, bufferSize), nil
}

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(4)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// wideDecoder recognises UTF-16 and UTF-32 by their mark, and UTF-16 also by the zeros in ASCII text.
func wideDecoder(head []byte) transform.Transformer {
	switch {
	case len(head) < 4:
		return nil
	case string(head) == "\xff\xfe\x00\x00" || string(head) == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()
	case string(head[:2]) == "\xff\xfe" || (head[1] == 0 && head[3] == 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case string(head[:2]) == "\xfe\xff" || (head[0] == 0 && head[2] == 0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	}
	return nil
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
