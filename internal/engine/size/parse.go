package size

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// maxLength and the two-digit exponent of shape keep ParseQuantity away from input that takes it minutes.
const maxLength = 32

var (
	shape        = regexp.MustCompile(`^([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)\s*([A-Za-z]*)$`)
	decimalComma = regexp.MustCompile(`^[0-9]+,[0-9]+\s*[A-Za-z]*$`)
	byteUnit     = regexp.MustCompile(`^([kmgt])i?b?$`)
)

// Parse reads a positive amount of a resource. An error says what to write instead.
// The warning is set for a valid amount that was most likely not meant, such as 512m of memory.
func Parse(r Resource, text string) (q resource.Quantity, warning string, err error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return q, "", errors.New("the amount is empty; write it like " + example(r))
	case len(text) > maxLength:
		return q, "", fmt.Errorf("an amount has at most %d characters; write it like %s", maxLength, example(r))
	case decimalComma.MatchString(text):
		return q, "", fmt.Errorf("%q has a comma; use a point for decimals, and nothing between thousands", text)
	}
	parts := shape.FindStringSubmatch(text)
	if parts == nil {
		return q, "", fmt.Errorf("%q is not an amount of %s; write it like %s", text, r, example(r))
	}
	number, unit := parts[1], parts[2]
	q, err = resource.ParseQuantity(number + unit)
	if err != nil || (r == CPU && unit != "" && unit != "m") {
		return resource.Quantity{}, "", fmt.Errorf("%q: %s is not a unit of %s; %s", text, unit, r, advice(r, number, unit))
	}
	switch {
	case q.Sign() <= 0:
		return resource.Quantity{}, "", fmt.Errorf("%q: the amount must be above zero", text)
	case r.Amount(&q) >= Ceiling:
		return resource.Quantity{}, "", fmt.Errorf("%q is more %s than any machine has", text, r)
	}
	return q, doubt(r, q, number, unit), nil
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

func doubt(r Resource, q resource.Quantity, number, unit string) string {
	amount := r.Amount(&q)
	switch {
	case r == CPU && unit == "" && amount >= 100*Core:
		return fmt.Sprintf("%s of CPU is %s whole cores; did you mean %sm?", number, number, number)
	case r == Memory && unit == "m":
		return fmt.Sprintf("%sm of memory is %s thousandths of a byte; did you mean %sMi?", number, number, number)
	case r == Memory && unit == "" && amount < Mi:
		return fmt.Sprintf("%s of memory is %s bytes; did you mean %sMi?", number, number, number)
	}
	return ""
}
