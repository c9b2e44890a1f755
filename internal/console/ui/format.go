package ui

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

const none = "–"

func capital(text string) string {
	first, width := utf8.DecodeRuneInString(text)
	if width == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[width:]
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(text string) string {
	if text != "" && !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return capital(text)
}

var (
	wordStart = regexp.MustCompile(`([a-z])([A-Z])|([A-Z]{2})([A-Z][a-z])`)
	plainWord = regexp.MustCompile(` [A-Z][a-z]+`)
)

// words spells a reason code for people: OOMKilledAtYourLimit is "OOM killed at your limit".
func words(code string) string {
	spaced := wordStart.ReplaceAllString(code, "$1$3 $2$4")
	return plainWord.ReplaceAllStringFunc(strings.TrimSpace(strings.NewReplacer("Qo S ", "QoS ", "Qo S", "QoS ").Replace(spaced)), strings.ToLower)
}

func count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(float64(n), 0) + " " + noun + "s"
}

// grouped writes a number with commas between its thousands, and a true minus sign.
func grouped(value float64, places int) string {
	text := strconv.FormatFloat(math.Abs(value), 'f', places, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if value < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}

func money(m *summary.Money) string {
	if math.Abs(m.Amount) >= 100 {
		return grouped(m.Amount, 0)
	}
	return grouped(m.Amount, 2)
}

// bulk writes a sum over many pods to about three figures, with its unit apart.
func bulk(r size.Resource, amount int64) (number, unit string) {
	value, unit := float64(amount)/float64(size.Core), "cores"
	if r == size.Memory {
		value, unit = float64(amount)/float64(size.Mi), "MiB"
		for _, larger := range []string{"GiB", "TiB"} {
			if math.Abs(value) >= 1024 {
				value, unit = value/1024, larger
			}
		}
	}
	for places, least := range []float64{100, 10, 0} {
		if math.Abs(value) >= least {
			if number = grouped(value, places); places > 0 {
				number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
			}
			break
		}
	}
	if number == "1" && r == size.CPU {
		unit = "core"
	}
	return number, unit
}

func bulkText(r size.Resource, amount int64) string {
	number, unit := bulk(r, amount)
	return number + " " + unit
}

// againstCap writes a use and its cap, and a unit that they share only once.
func againstCap(r size.Resource, used, hard int64) (usedText, hardText string) {
	number, unit := bulk(r, used)
	if _, hardUnit := bulk(r, hard); hard > 0 && (r == size.CPU || unit == hardUnit) {
		return number, bulkText(r, hard)
	}
	return number + " " + unit, bulkText(r, hard)
}

func amountText(r size.Resource, amount int64) string {
	switch text := r.Text(amount).String(); {
	case amount == 0:
		return none
	case r == size.CPU && !strings.HasSuffix(text, "m"):
		return bulkText(r, amount)
	default:
		return text
	}
}

func quantityText(r size.Resource, q *resource.Quantity) string { return amountText(r, r.Amount(q)) }

// exact writes an amount for a form's field, where rounding would change the value on saving.
func exact(r size.Resource, amount int64) string {
	if amount == 0 {
		return ""
	}
	q := r.Quantity(amount)
	return q.String()
}

func share(part, whole int64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.1f%%", 100*min(max(float64(part)/float64(whole), 0), 1))
}

// ago is coarse, so that a page does not change every second.
func (f Frame) ago(t time.Time) string {
	switch age := f.Now.Sub(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", int(age.Hours()))
	default:
		return fmt.Sprintf("%dd ago", int(age.Hours()/24))
	}
}

// moment names the zone, since the operator's messages beside it are in UTC.
func (f Frame) moment(t time.Time) string {
	if t = t.In(f.Zone); t.Year() != f.Now.In(f.Zone).Year() {
		return t.Format("Mon 2 Jan 2006, 15:04 MST")
	}
	return t.Format("Mon 2 Jan, 15:04 MST")
}

func resourceOf(name v1alpha1.ResourceName) size.Resource {
	if name == "cpu" {
		return size.CPU
	}
	return size.Memory
}

// SizeChange is an entry's move in brief: "CPU 500m → 200m", or of the limit if only that moved.
func SizeChange(e *v1alpha1.JournalEntry) string {
	r := resourceOf(e.Resource)
	from, to := r.FromValues(e.From), r.FromValues(e.To)
	if e.Resource == "" || to.IsZero() || from == to {
		return ""
	}
	return capital(r.String()) + " " + pairChange(r, from, to)
}

func pairChange(r size.Resource, from, to size.Pair) string {
	if from.Request == to.Request {
		return "limit " + amountText(r, from.Limit) + " → " + amountText(r, to.Limit)
	}
	return amountText(r, from.Request) + " → " + amountText(r, to.Request)
}
