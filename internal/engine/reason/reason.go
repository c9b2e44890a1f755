// Package reason pairs a stable code with one sentence. The same pair feeds
// the status, events, the journal, the CLI and the console.
package reason

import (
	"fmt"
	"time"
)

// Code names an outcome. Codes are part of the API and never change meaning.
type Code string

// Reason is a Code and its sentence. The sentence is formatted only when it is
// read, because most decisions change nothing and are never shown.
type Reason struct {
	Code   Code
	format string
	args   []any
}

// New returns a Reason. The format must be a constant: users' text goes in args.
func New(code Code, format string, args ...any) Reason {
	return Reason{Code: code, format: format, args: args}
}

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Code == "" }

// Then adds another reason's sentence, if there is one, and keeps the code.
func (r Reason) Then(next Reason) Reason {
	if next.IsZero() {
		return r
	}
	return New(r.Code, "%s %s", r, next)
}

// Message is the sentence.
func (r Reason) Message() string { return fmt.Sprintf(r.format, r.args...) }

func (r Reason) String() string { return r.Message() }

// Moment is a time that prints in UTC, to the second.
type Moment time.Time

func (m Moment) String() string { return time.Time(m).UTC().Format(time.RFC3339) }
