package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// The saved form is a version byte, every field in the order of walk, and a CRC-32 of all that.
const (
	// Version 1 ends before the rhythm.
	version      = 2
	checksumSize = 4
	// MaxEncodedSize is a bound on the length of the saved form.
	MaxEncodedSize = 7 << 10
)

// ErrCorrupt means that saved history is damaged.
var ErrCorrupt = errors.New("usage history is corrupt")

// MarshalBinary saves the history exactly. It never fails.
func (u *Usage) MarshalBinary() ([]byte, error) {
	c := codec{data: append(make([]byte, 0, MaxEncodedSize), version)}
	u.walk(&c)
	u.rhythm.walk(&c)
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data)), nil
}

// UnmarshalBinary loads what MarshalBinary saved. On an error u is unchanged.
func (u *Usage) UnmarshalBinary(data []byte) error {
	if len(data) <= checksumSize {
		return fmt.Errorf("%w: it has only %d bytes", ErrCorrupt, len(data))
	}
	if data[0] < 1 || data[0] > version {
		return fmt.Errorf("usage history has format %d, and this release reads up to %d", data[0], version)
	}
	body, checksum := data[:len(data)-checksumSize], data[len(data)-checksumSize:]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(checksum) {
		return fmt.Errorf("%w: its checksum does not match", ErrCorrupt)
	}
	var loaded Usage
	c := codec{data: body[1:], loading: true}
	loaded.walk(&c)
	if data[0] > 1 {
		loaded.rhythm.walk(&c)
	} else if !c.failed {
		loaded.rhythm.takePeaks(&loaded.calendar)
	}
	if c.failed || len(c.data) > 0 || loaded.unbroken > loaded.count || (loaded.count > 0 && loaded.unbroken == 0) {
		return fmt.Errorf("%w: a field is missing or out of range", ErrCorrupt)
	}
	*u = loaded
	return nil
}

// walk visits every field, so that saving and loading cannot drift apart.
func (u *Usage) walk(c *codec) {
	const (
		latest   = latestSecond * int64(time.Second)
		anyCount = 1 << 62
	)
	whole(c, &u.count, anyCount)
	whole(c, &u.covered, time.Duration(latest))
	whole(c, &u.interval, time.Duration(latest))
	whole(c, &u.unbroken, MaxReadings)
	for i := range u.readings {
		r := &u.readings[i]
		whole(c, &r.at, latest)
		c.wide(r.peak[:])
		c.wide(r.mean[:])
	}
	whole(c, &u.behind.count, anyCount)
	whole(c, &u.behind.at, latest)

	cal := &u.calendar
	whole(c, &cal.slot, latest/int64(slotLength))
	whole(c, &cal.slotHead, keptSlots-1)
	whole(c, &cal.hourHead, keptHours-1)
	for i := range cal.slots {
		c.compacts(cal.slots[i][:])
	}
	for i := range cal.hours {
		cal.hours[i].walk(c)
	}
	c.wide(cal.sum[:])
	whole(c, &cal.samples, anyCount)
	c.compacts(cal.closedPeak[:])
	c.flag(&cal.aheadSeen)
	c.compacts(cal.peakAhead[:])

	for r := range u.learners {
		l := &u.learners[r]
		whole(c, &l.slots, anyCount)
		for _, t := range []*trend{&l.closed, &l.open} {
			c.each(&t.raw, &t.previousRaw, &t.level, &t.quarter, &t.hour, &t.day, &t.jitter, &t.largestJump, &t.jumped, &t.lasted)
		}
		c.each(&l.readings.count, &l.readings.sum, &l.readings.squares, &l.readings.peak, &l.readings.step, &l.readings.share)
		c.narrow(l.levels[:])
		c.compacts(l.hourPeaks[:])
		for _, peak := range []*float32{&l.peak5, &l.peak11, &l.peak12, &l.thisHour} {
			c.float32(peak)
		}
		for _, peak := range []*compact{&l.sixHours, &l.day, &l.week, &l.usualHour, &l.usualDay} {
			c.compact(peak)
		}
	}
}

func (y *rhythm) walk(c *codec) {
	whole(c, &y.hour, latestSecond/int64(time.Hour/time.Second))
	octets(c, y.onsets[:])
	for _, r := range size.Resources {
		octets(c, y.levels[r][:])
		octets(c, y.peaks[r][:])
		c.narrow(y.lacked[r][:])
		for i := range y.coming[r] {
			rise := &y.coming[r][i]
			grades, slots := [...]grade{rise.usual, rise.high}, [...]int8{rise.start, rise.from, rise.until}
			octets(c, grades[:])
			octets(c, slots[:])
			if whole(c, &rise.traits, isWeekly|neverSkips); c.loading {
				rise.usual, rise.high, rise.start, rise.from, rise.until = grades[0], grades[1], slots[0], slots[1], slots[2]
			}
		}
	}
}

func (h *hourBucket) walk(c *codec) {
	c.compacts(h.peak[:])
	for r := range h.mean {
		whole(c, &h.mean[r], math.MaxUint8)
	}
}

// codec appends fields to data or, when loading, consumes and checks them.
type codec struct {
	data    []byte
	loading bool
	failed  bool
}

func whole[T ~int64 | ~uint64 | ~uint8](c *codec, field *T, most T) {
	if !c.loading {
		c.data = binary.AppendUvarint(c.data, uint64(*field))
		return
	}
	value, length := binary.Uvarint(c.data)
	if length <= 0 || value > uint64(most) {
		c.failed = true
		return
	}
	*field, c.data = T(value), c.data[length:]
}

func octets[T ~uint8 | ~int8](c *codec, fields []T) {
	if !c.loading {
		for _, field := range fields {
			c.data = append(c.data, byte(field))
		}
		return
	}
	for i, octet := range c.take(len(fields)) {
		fields[i] = T(octet)
	}
}

func (c *codec) flag(field *bool) {
	var bit uint8
	if *field {
		bit = 1
	}
	if whole(c, &bit, 1); c.loading {
		*field = bit == 1
	}
}

func (c *codec) each(fields ...*float64) {
	for _, field := range fields {
		if !c.loading {
			c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*field))
		} else if bytes := c.take(8); bytes != nil {
			*field = math.Float64frombits(binary.LittleEndian.Uint64(bytes))
			c.check(*field)
		}
	}
}

func (c *codec) float32(field *float32) {
	if !c.loading {
		c.data = binary.LittleEndian.AppendUint32(c.data, math.Float32bits(*field))
	} else if bytes := c.take(4); bytes != nil {
		*field = math.Float32frombits(binary.LittleEndian.Uint32(bytes))
		c.check(float64(*field))
	}
}

func (c *codec) compact(field *compact) {
	if !c.loading {
		c.data = binary.LittleEndian.AppendUint16(c.data, uint16(*field))
	} else if bytes := c.take(2); bytes != nil {
		*field = compact(binary.LittleEndian.Uint16(bytes))
	}
}

func (c *codec) compacts(fields []compact) {
	for i := range fields {
		c.compact(&fields[i])
	}
}

func (c *codec) wide(fields []float64) {
	for i := range fields {
		c.each(&fields[i])
	}
}

func (c *codec) narrow(fields []float32) {
	for i := range fields {
		c.float32(&fields[i])
	}
}

func (c *codec) take(length int) []byte {
	if len(c.data) < length {
		c.failed = true
		return nil
	}
	bytes := c.data[:length]
	c.data = c.data[length:]
	return bytes
}

func (c *codec) check(value float64) {
	// The bound leaves room for sums of squares, and none for overflow.
	if math.IsNaN(value) || math.Signbit(value) || value > 1e50 {
		c.failed = true
	}
}
