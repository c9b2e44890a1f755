package kit

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/duration"
)

// None stands in a table for a value that is not set.
const None = "-"

// Plain makes text safe for one line of a terminal: control characters, and those that reorder text, are spelled out.
func Plain(text string) string {
	if !strings.ContainsFunc(text, steersTerminal) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t':
			plain.WriteByte(' ')
		case steersTerminal(r):
			plain.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// PlainLines is Plain for text of several lines.
func PlainLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Plain(line)
	}
	return strings.Join(lines, "\n")
}

func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Style is a terminal colour or weight.
type Style string

// The styles.
const (
	Normal Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint returns Plain text, in the style if Out takes colour. Print it with fmt, since Resultf would neutralise it.
func (e *Env) Paint(style Style, text string) string {
	text = Plain(text)
	if !e.Color || style == Normal || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Heading prints the title of a section, after a blank line.
func (e *Env) Heading(title string) { _, _ = fmt.Fprintf(e.Out, "\n%s\n", e.Paint(Bold, title)) }

// Age is the time since a moment, as kubectl prints it.
func (e *Env) Age(since time.Time) string { return duration.HumanDuration(max(e.Now().Sub(since), 0)) }

// Count gives a number with its noun: "1 pod", "3 pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
