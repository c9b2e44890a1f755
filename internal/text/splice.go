package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"
)

// Splice replaces the bytes From up to To of a decoded text. Each end must touch an ASCII character, and With must be ASCII.
type Splice struct {
	From, To int
	With     string
}

// Apply makes splices, which are in order and refer to Decode(data), in the bytes themselves. All other bytes stay,
// and with them the encoding and any byte order mark.
//
// Every encoding that Decode reads keeps the ASCII characters, so the nth of them in the text is the nth in the bytes.
func Apply(data []byte, splices []Splice) ([]byte, error) {
	var order binary.ByteOrder
	width := 1
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) {
		order, width = binary.LittleEndian, 2
	} else if bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		order, width = binary.BigEndian, 2
	}
	decoded, raw, at := Decode(data), 0, 0
	nextASCII := func() int {
		i := raw
		for i+width <= len(data) && ((width == 1 && data[i] >= utf8.RuneSelf) || (width == 2 && order.Uint16(data[i:]) >= utf8.RuneSelf)) {
			i += width
		}
		return min(i, len(data))
	}
	locate := func(offset int, start bool) int {
		for ; at < offset; at++ {
			if decoded[at] < utf8.RuneSelf {
				raw = min(nextASCII()+width, len(data))
			}
		}
		if start || at == 0 || decoded[at-1] >= utf8.RuneSelf {
			return nextASCII()
		}
		return raw
	}
	var result, expected []byte
	copied, read := 0, 0
	for _, s := range splices {
		if s.From < read || s.To < s.From || s.To > len(decoded) {
			return nil, errors.New("two changes overlap")
		}
		from := max(locate(s.From, s.To > s.From), copied)
		result, copied = append(result, data[copied:from]...), max(locate(s.To, false), from)
		for _, c := range []byte(s.With) {
			if result = append(result, c); width == 2 {
				result = append(result, 0)
				order.PutUint16(result[len(result)-2:], uint16(c))
			}
		}
		expected, read = append(append(expected, decoded[read:s.From]...), s.With...), s.To
	}
	result = append(result, data[copied:]...)
	if !bytes.Equal(Decode(result), append(expected, decoded[read:]...)) {
		return nil, errors.New("the change cannot be made in the file's encoding; save it as UTF-8")
	}
	return result, nil
}
