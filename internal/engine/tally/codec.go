package tally

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Format is the layout of a Tally's data: for each entry its day, its phase and its fields, as varints, and then a CRC-32.
const Format = 1

// The ways in which a Tally cannot be read.
var (
	ErrTooNew  = errors.New("a newer Trimtab wrote its daily totals")
	ErrDamaged = errors.New("its daily totals are damaged")
)

// Store puts the book into a Tally.
func (b *Book) Store(into *v1alpha1.Tally) {
	var data []byte
	for i := range b.Entries {
		e, phase := &b.Entries[i], uint64(0)
		if e.Since {
			phase = 1
		}
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(e.Day)), phase)
		for _, f := range e.fields() {
			data = binary.AppendUvarint(data, uint64(min(math.Round(*f.value/f.unit), math.MaxInt64/2)))
		}
	}
	into.Format, into.Data, into.SizedSince = Format, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
	if !b.SizedSince.IsZero() {
		into.SizedSince = &metav1.Time{Time: b.SizedSince}
	}
}

// Open reads a Tally. With ErrDamaged, the book is empty but still knows when sizing began.
func Open(stored *v1alpha1.Tally) (*Book, error) {
	b := &Book{}
	if stored.SizedSince != nil {
		b.SizedSince = stored.SizedSince.Time
	}
	if stored.Format > Format {
		return b, ErrTooNew
	}
	end := len(stored.Data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(stored.Data[:end]) != binary.BigEndian.Uint32(stored.Data[end:]) {
		return b, ErrDamaged
	}
	data, whole := stored.Data[:end], true
	next := func() uint64 {
		value, length := binary.Uvarint(data)
		whole, data = whole && length > 0, data[max(length, 0):]
		return value
	}
	for len(data) > 0 {
		day, phase := next(), next()
		var totals Totals
		for _, f := range totals.fields() {
			*f.value = float64(next()) * f.unit
		}
		if !whole || day > math.MaxInt32 || phase > 1 || len(b.Entries) > KeptDays {
			return &Book{SizedSince: b.SizedSince}, ErrDamaged
		}
		b.add(Day(day), phase == 1, &totals)
	}
	return b, nil
}
