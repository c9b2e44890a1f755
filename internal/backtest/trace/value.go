package trace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	maxValueLength = 64
	// Unix seconds stay below this until the year 5138, and milliseconds have been above it since 1973.
	millisFrom = 1e11
	// lastMillis is the start of the year 2200.
	lastMillis = 7258118400e3
)

var (
	errEmpty     = errors.New("is empty")
	errNotNumber = errors.New("is not a number")
	errAmbiguous = errors.New("could have decimals or thousands; write it with no separator between thousands, and more or fewer than three decimals")

	grouped = map[byte]*regexp.Regexp{
		',': regexp.MustCompile(`^[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$`),
		'.': regexp.MustCompile(`^[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?$`),
		' ': regexp.MustCompile(`^[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]*)?$`),
	}
	oneGroup  = regexp.MustCompile(`^[1-9][0-9]{0,2}[.,][0-9]{3}$`)
	slashDate = regexp.MustCompile(`^[0-9]{1,2}[/.-][0-9]{1,2}[/.-][0-9]{2,4}\b`)

	// units gives, for each resource, the millicores or bytes in each suffix.
	units = [...]map[string]float64{
		size.CPU: {"": 1e3, "m": 1, "u": 1e-3, "n": 1e-6},
		size.Memory: {
			"": 1, "m": 1e-3, "B": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12,
			"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
			"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
		},
	}

	timeLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		time.DateOnly, "20060102T150405Z0700", "20060102T150405", "20060102T1504Z0700", "20060102T1504", "20060102T15:04:05", "20060102T15:04",
	}
)

// plainNumber reads digits with at most one point and an exponent: no NaN, infinity, hexadecimal or underscore.
func plainNumber(text string) (float64, bool) {
	for i := range len(text) {
		if b := text[i]; (b < '0' || b > '9') && b != '.' && b != 'e' && b != 'E' && b != '+' && b != '-' {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// loneSeparator says what the separator in a number such as 1,234 means.
type loneSeparator int

const (
	meansDecimals loneSeparator = iota
	meansThousands
	meansEither
)

// localNumber reads a number with a decimal comma or with separators between thousands.
func localNumber(text string, lone loneSeparator) (float64, error) {
	text = strings.NewReplacer("'", " ", "’", " ").Replace(text)
	single := oneGroup.MatchString(text)
	if single && lone == meansEither {
		return 0, errAmbiguous
	}
	if !single || lone == meansThousands {
		for separator, shape := range grouped {
			if shape.MatchString(text) {
				text = strings.ReplaceAll(text, string(separator), "")
				break
			}
		}
	}
	value, ok := plainNumber(strings.Replace(text, ",", ".", 1))
	if !ok {
		return 0, errNotNumber
	}
	return value, nil
}

// amount reads cores or bytes, or a quantity such as 250m or 1.5Gi, as millicores or bytes.
// Where semicolons separate the fields, a point may stand between thousands.
func amount(r size.Resource, text string, semicolons bool) (float64, error) {
	value, ok := plainNumber(text)
	switch {
	case !ok || (semicolons && r == size.Memory && oneGroup.MatchString(text)):
		var err error
		if value, err = quantity(r, text, semicolons); err != nil {
			return 0, err
		}
	case r == size.CPU:
		value *= float64(size.Core)
	}
	switch {
	case value < 0:
		return 0, errors.New("is negative")
	case value >= float64(size.Ceiling):
		return 0, fmt.Errorf("is more %s than any machine has", r)
	case r == size.CPU:
		// Whole nanocores make 0.0071 and 7.1m the same number.
		return math.Round(value*1e6) / 1e6, nil
	}
	return value, nil
}

func quantity(r size.Resource, text string, semicolons bool) (float64, error) {
	if text == "" {
		return 0, errEmpty
	}
	if len(text) > maxValueLength {
		return 0, errNotNumber
	}
	text = norm.NFKC.String(text)
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	suffix := text[len(digits):]
	digits = strings.TrimSpace(digits)

	// No container uses a thousand cores, and bytes have no fractions.
	lone := meansDecimals
	switch {
	case suffix == "" && r == size.Memory:
		lone = meansThousands
	case suffix != "" && strings.Contains(digits, ",") != semicolons:
		lone = meansEither
	}
	value, ok := plainNumber(digits)
	if !ok || lone != meansDecimals {
		var err error
		if value, err = localNumber(digits, lone); err != nil {
			return 0, err
		}
	}
	unit, known := units[r][suffix]
	switch {
	case !known && r == size.CPU:
		return 0, errors.New("has an unknown unit; write cores, or millicores as in 250m")
	case !known:
		return 0, errors.New("has an unknown unit; write bytes, or a quantity such as 512Mi, 1.5Gi or 500M")
	case r == size.Memory && suffix == "m" && value > 0 && value < 1e6:
		return 0, fmt.Errorf("is in thousandths of a byte; did you mean %sMi?", digits)
	}
	return value * unit, nil
}

// millis reads a number or a calendar time. A time with no zone is in UTC.
func (c *clock) millis(text string, line int) (int64, error) {
	value, ok := plainNumber(text)
	if !ok {
		at, err := calendarTime(text)
		if err == nil {
			return inRange(float64(at.UnixMilli()))
		}
		var notNumber error
		if value, notNumber = localNumber(norm.NFKC.String(text), meansEither); notNumber != nil {
			return 0, err
		}
	}
	return c.read(value, line)
}

func inRange(millis float64) (int64, error) {
	if millis < 0 || millis >= lastMillis {
		return 0, errors.New("is not between 1970 and 2200; write Unix seconds or milliseconds, or RFC 3339")
	}
	return int64(millis), nil
}

func calendarTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, errEmpty
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	spelled := strings.TrimSuffix(strings.ToUpper(text), " UTC")
	spelled = strings.ReplaceAll(strings.Replace(spelled, " ", "T", 1), " ", "")
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, strings.Replace(spelled, "/", "-", 2)); err == nil {
			return at, nil
		}
	}
	if slashDate.MatchString(text) {
		return time.Time{}, errors.New("could have the day or the month first; write it like 2026-01-31T14:05:00Z")
	}
	return time.Time{}, errors.New("is not a time; write Unix seconds or milliseconds, or RFC 3339 as in 2026-01-31T14:05:00Z")
}

// name cleans a workload's, a container's, a namespace's or a pod's name.
func name(text string) (string, error) {
	text = decode(text)
	switch {
	case len(text) > MaxNameBytes:
		return "", fmt.Errorf("is longer than %d bytes", MaxNameBytes)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New("has a control character")
	}
	return norm.NFC.String(text), nil
}
