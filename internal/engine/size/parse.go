package size

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// maxLength and the two-digit exponent of shape keep ParseQuantity away from input that takes it minutes.
const maxLength = 32

var (
	shape        = regexp.MustCompile(`^([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)\s*([A-Za-z]*)$`)
	decimalComma = regexp.MustCompile(`^[0-9]+,[0-9]+\s*[A-Za-z]*$`)
	byteUnit     = regexp.MustCompile(`^([kmgt])i?b?$`)
)

// Parser is Parse, ParseTotal or ParseAny.
type Parser func(r Resource, text string) (resource.Quantity, error)

// Parse reads an amount for one container. It refuses what the API server refuses, and says what to write instead.
func Parse(r Resource, text string) (resource.Quantity, error) {
	q, err := ParseTotal(r, text)
	if cores := q.Value(); err == nil && r == CPU && q.CmpInt64(v1alpha1.DoubtfulCores) >= 0 && !strings.HasSuffix(strings.TrimSpace(text), "m") {
		return resource.Quantity{}, fmt.Errorf("%s of CPU is %d whole cores; did you mean %dm? If you do mean cores, write %dm", strings.TrimSpace(text), cores, cores, q.MilliValue())
	}
	return q, err
}

// ParseTotal reads an amount for many pods, such as a quota, which may well be hundreds of cores.
func ParseTotal(r Resource, text string) (resource.Quantity, error) {
	q, err := ParseAny(r, text)
	switch text = strings.TrimSpace(text); {
	case err != nil:
		return q, err
	case r == CPU && q.Cmp(*resource.NewMilliQuantity(1, resource.DecimalSI)) < 0:
		err = fmt.Errorf("%q is too small; write at least 1m", text)
	case r == CPU || q.CmpInt64(v1alpha1.LeastMemory) >= 0:
		return q, nil
	case strings.HasSuffix(text, "m"):
		err = fmt.Errorf("%s of memory is %d thousandths of a byte; did you mean %[2]dMi?", text, q.MilliValue())
	case strings.Trim(text, "0123456789.") == "":
		err = fmt.Errorf("%s of memory is %[1]s bytes; did you mean %[1]sMi?", text)
	default:
		err = fmt.Errorf("%q is too small; write at least 1Mi", text)
	}
	return resource.Quantity{}, err
}

// ParseAny reads a positive amount, however unlikely it is.
func ParseAny(r Resource, text string) (q resource.Quantity, err error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return q, errors.New("the amount is empty; write it like " + example(r))
	case len(text) > maxLength:
		return q, fmt.Errorf("an amount has at most %d characters; write it like %s", maxLength, example(r))
	case decimalComma.MatchString(text):
		return q, fmt.Errorf("%q has a comma; use a point for decimals, and nothing between thousands", text)
	}
	parts := shape.FindStringSubmatch(text)
	if parts == nil {
		return q, fmt.Errorf("%q is not an amount of %s; write it like %s", text, r, example(r))
	}
	number, unit := parts[1], parts[2]
	q, err = resource.ParseQuantity(number + unit)
	if err != nil || (r == CPU && unit != "" && unit != "m") {
		return resource.Quantity{}, fmt.Errorf("%q: %s is not a unit of %s; %s", text, unit, r, advice(r, number, unit))
	}
	switch {
	case q.Sign() <= 0:
		return resource.Quantity{}, fmt.Errorf("%q: the amount must be above zero", text)
	case r.Amount(&q) >= Ceiling:
		return resource.Quantity{}, fmt.Errorf("%q is more %s than any machine has", text, r)
	}
	return q, nil
}

func example(r Resource) string {
	if r == CPU {
		return "250m or 1.5"
	}
	return "512Mi or 2Gi"
}

func advice(r Resource, number, unit string) string {
	lower := strings.ToLower(unit)
	if r == CPU {
		return fmt.Sprintf("write %s for cores or %sm for millicores", number, number)
	}
	if parts := byteUnit.FindStringSubmatch(lower); parts != nil {
		return "did you mean " + number + strings.ToUpper(parts[1]) + "i?"
	}
	return "write it like " + example(r)
}
