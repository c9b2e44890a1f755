package trace

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

const (
	// A spreadsheet counts days from the end of 1899. These are its numbers for 1970, 2010 and 2050.
	serialUnix, firstSerial, lastSerial = 25569, 40179, 54789
	// longestSerialSpan tells days from seconds: no trace lasts 1,000 days, and few last under 1,000 seconds.
	longestSerialSpan = 1000
	secondsPerDay     = 24 * 60 * 60
)

// clock reads the times that are written as numbers. 46027.5 and 20260105 are dates, but a trace that counts seconds from
// its start passes through both. So such a number is read as a date at first, and the file as a whole decides.
type clock struct {
	// asSeconds maps each number that was read as a date to its other reading, both in Unix milliseconds.
	asSeconds     map[int64]int64
	dates, others int
	// firstOther is the first number that is no date, and no Unix time of recent years either.
	firstOther              *Error
	lowestSerial, topSerial float64
}

// read turns a number into Unix milliseconds.
func (c *clock) read(value float64, line int) (int64, error) {
	if recentSeconds, recentMillis := value >= 1e9 && value < 2e9, value >= 1e12 && value < 1e13; recentSeconds || recentMillis {
		return unixMillis(value)
	}
	date, isDate := c.date(value)
	if isDate && value >= lastMillis {
		return date, nil
	}
	unix, err := unixMillis(value)
	switch {
	case isDate:
		if c.dates++; c.asSeconds == nil {
			c.asSeconds = map[int64]int64{}
		}
		c.asSeconds[date] = unix
		return date, nil
	case err == nil:
		if c.others++; c.firstOther == nil {
			c.firstOther = &Error{Line: line, Cause: fmt.Errorf("%s %s is no date, though most rows have one", timeColumn, strconv.FormatFloat(value, 'f', -1, 64))}
		}
	}
	return unix, err
}

// date reads a spreadsheet's day number, or digits such as 20260105 and 202601051200.
func (c *clock) date(value float64) (millis int64, ok bool) {
	if value >= firstSerial && value < lastSerial {
		if c.topSerial = max(c.topSerial, value); c.lowestSerial == 0 || value < c.lowestSerial {
			c.lowestSerial = value
		}
		return int64(math.Round((value-serialUnix)*secondsPerDay)) * 1000, true
	}
	const layout = "20060102150405"
	if value < 2e7 || value >= 1e14 || value != math.Trunc(value) {
		return 0, false
	}
	digits := strconv.FormatInt(int64(value), 10)
	if len(digits)%2 != 0 || digits[:2] != "20" {
		return 0, false
	}
	at, err := time.Parse(layout[:len(digits)], digits)
	return at.UnixMilli(), err == nil
}

// settle takes the dates back if the file turned out to count seconds.
func (c *clock) settle(series []*Series) error {
	if c.dates > c.others && c.topSerial-c.lowestSerial <= longestSerialSpan {
		if c.firstOther != nil {
			return c.firstOther
		}
		return nil
	}
	revert := func(millis *int64) {
		if unix, found := c.asSeconds[*millis]; found {
			*millis = unix
		}
	}
	for _, s := range series {
		for i := 0; c.dates > 0 && i < len(s.Rows); i++ {
			revert(&s.Rows[i].Millis)
		}
		for i := range s.Declared {
			revert(&s.Declared[i].Millis)
		}
	}
	return nil
}

func unixMillis(value float64) (int64, error) {
	if value < millisFrom {
		value *= 1000
	}
	return inRange(math.Round(value))
}
