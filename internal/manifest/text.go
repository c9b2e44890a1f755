package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// decodeText returns UTF-8 with LF line ends and no byte order marks.
func decodeText(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("the file is compressed; unpack it, or render a chart with helm template")
	}
	if from := encodingOf(data); from != nil {
		var err error
		if data, err = from.NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	// Some editors pad with zeros, or end a file with Ctrl-Z.
	data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(byteOrderMark)), "\x00\x1a")
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the file is not text")
	}
	// Files that were joined with cat keep their marks at the starts of lines.
	for _, pair := range [][2]string{{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\n" + byteOrderMark, "\n"}} {
		if bytes.Contains(data, []byte(pair[0])) {
			data = bytes.ReplaceAll(data, []byte(pair[0]), []byte(pair[1]))
		}
	}
	return data, nil
}

// encodingOf returns nil for UTF-8. Without a mark, UTF-16 shows in the zeros of its first character, which is ASCII.
func encodingOf(data []byte) encoding.Encoding {
	head := string(data[:min(len(data), 4)])
	switch {
	case head == "\xff\xfe\x00\x00" || head == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case len(head) >= 2 && (head[:2] == "\xff\xfe" || (head[0] != 0 && head[1] == 0)):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case len(head) >= 2 && (head[:2] == "\xfe\xff" || (head[0] == 0 && head[1] != 0)):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		return charmap.Windows1252
	default:
		return nil
	}
}
