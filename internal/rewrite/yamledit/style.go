package yamledit

import (
	"regexp"
	"strconv"
	"strings"
)

// style is how the text around a place is written, and so how new text is.
type style struct {
	unit, newline          string
	quoteKeys, quoteValues bool
}

var (
	plainWord = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/-]*$`)
	// notAString matches the plain words that YAML 1.1 reads as something else.
	notAString = regexp.MustCompile(`(?i)^([0-9][0-9_.-]*(e-?[0-9]+)?|0[xob][0-9a-f_]+|y|n|yes|no|on|off|true|false|null)$`)
)

func word(text string, quote bool) string {
	if quote || !plainWord.MatchString(text) {
		return strconv.QuoteToASCII(text)
	}
	return text
}

func (s style) key(key string) string { return word(key, s.quoteKeys || notAString.MatchString(key)) }

func (s style) scalar(v Value) string {
	return word(v.Text, s.quoteValues || (v.String && notAString.MatchString(v.Text)))
}

// block writes a map's entries or a list's items. Each line comes after a line end of its own.
func (s style) block(a *addition, indent string) string {
	var b strings.Builder
	for _, item := range a.items {
		inner := indent + "  "
		b.WriteString(s.newline + indent + "- " + strings.TrimPrefix(s.block(item, inner), s.newline+inner))
	}
	for _, entry := range a.entries {
		b.WriteString(s.newline + indent + s.key(entry.key) + ":")
		switch {
		case entry.value == nil:
			b.WriteString(s.block(entry, indent+s.unit))
		case strings.Contains(entry.value.Text, "\n"):
			b.WriteString(" |-")
			for line := range strings.Lines(entry.value.Text) {
				b.WriteString(s.newline + indent + s.unit + strings.TrimSuffix(line, "\n"))
			}
		default:
			b.WriteString(" " + s.scalar(*entry.value))
		}
	}
	return b.String()
}

// flow writes a value in brackets, on one line or with a line for each member.
func (s style) flow(a *addition, indent string, spread bool) string {
	if a.value != nil {
		return s.scalar(*a.value)
	}
	open, shut := "{", "}"
	if len(a.items) > 0 {
		open, shut = "[", "]"
	}
	if !spread {
		return open + strings.Join(s.members(a, "", false), ", ") + shut
	}
	inner := s.newline + indent + s.unit
	return open + inner + strings.Join(s.members(a, indent+s.unit, true), ","+inner) + s.newline + indent + shut
}

func (s style) members(a *addition, indent string, spread bool) (members []string) {
	for _, item := range a.items {
		members = append(members, s.flow(item, indent, spread))
	}
	for _, entry := range a.entries {
		members = append(members, s.key(entry.key)+": "+s.flow(entry, indent, spread))
	}
	return members
}
