// Package text turns the bytes that people save into UTF-8. Nothing else in the program knows of encodings.
package text

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

var (
	notUTF8       = runes.Predicate(func(r rune) bool { return r == utf8.RuneError })
	byteOrderMark = runes.Predicate(func(r rune) bool { return r == '\ufeff' })
)

// Decode follows a byte order mark, and reads the bytes that are no UTF-8 as Windows-1252, which Excel saves.
// It drops later marks too, because files that were joined with cat keep theirs.
func Decode(data []byte) []byte {
	// Every sequence of bytes decodes, so there is no error.
	decoded, _, _ := transform.Bytes(transform.Chain(
		unicode.BOMOverride(transform.Nop),
		runes.If(notUTF8, charmap.Windows1252.NewDecoder(), unicode.UTF8.NewDecoder()),
		runes.Remove(byteOrderMark),
	), data)
	return decoded
}

// NewReader only follows a byte order mark, because a look at every character would slow a large file of numbers.
// The words that are kept from the stream go through Decode.
func NewReader(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}
