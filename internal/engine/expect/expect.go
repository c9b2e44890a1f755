// Package expect turns an Expectation into the times and the floors of its events.
package expect

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The image holds nothing but the binary.

	"github.com/robfig/cron/v3"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// Longest is how long an event may last. A floor for longer belongs in the Sizing.
	Longest = 31 * 24 * time.Hour
	// Notice is how long before its start an event is rehearsed, so that a person hears in time if it cannot be met.
	Notice = 24 * time.Hour
)

// Event is one time of high load.
type Event struct {
	// Name is the Expectation's, and AnnouncedAt when that was created.
	Name        string
	AnnouncedAt time.Time
	Start, End  time.Time
	// Single is true for an event that does not repeat.
	Single bool
	// Multiple times the declared requests is one floor, and Amounts is another. Zero is none.
	Multiple float64
	Amounts  size.Amounts
}

// Floor is the least request for a container that declares the given one.
func (e *Event) Floor(r size.Resource, declared int64) int64 {
	if e.Multiple == 1 { // Rounding would ask for more than was declared.
		return max(e.Amounts[r], declared)
	}
	return max(e.Amounts[r], r.Ceil(e.Multiple*float64(declared)))
}

// Problem is a field of an Expectation that cannot be used.
type Problem struct {
	// Field is its name in the spec.
	Field string
	error
}

// Next returns the event that is under way, or else the next one. A single event is returned even if it is over.
// Its error is a Problem.
func Next(object *v1alpha1.Expectation, now time.Time) (Event, error) {
	spec := &object.Spec
	if err := object.Faults.Under("spec"); err != nil {
		return Event{}, Problem{"", err}
	}
	e := Event{Name: object.Name, AnnouncedAt: object.CreationTimestamp.Time, Single: spec.From != nil, Amounts: size.Amounts{size.CPU.Amount(spec.CPU), size.Memory.Amount(spec.Memory)}}
	length := spec.Duration.Or(0)
	if length <= 0 || length > Longest {
		return e, Problem{"duration", errors.New("an event must last longer than 0s and at most 31 days")}
	}
	var err error
	if e.Multiple, err = multiple(spec.AtLeast); err != nil {
		return e, Problem{"atLeast", err}
	}
	zone, err := Zone(spec.TimeZone)
	if err != nil {
		return e, Problem{"timeZone", err}
	}
	if e.Single {
		e.Start = spec.From.Time
	} else if e.Start, err = startAfter(spec.Cron, now.Add(-length).In(zone)); err != nil {
		return e, Problem{"cron", err}
	}
	e.End = e.Start.Add(length)
	return e, nil
}

// Zone finds a time zone by its IANA name. No name is UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // That would differ between a laptop and the operator.
		return nil, fmt.Errorf("%q is not a time zone; write one like Europe/Berlin or UTC", name)
	}
	return zone, nil
}

var multipleText = regexp.MustCompile(`^[0-9]{1,2}(\.[0-9]{1,2})?x$`)

func multiple(text string) (float64, error) {
	switch factor, _ := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64); {
	case text == "":
		return 0, nil
	case text == v1alpha1.AtLeastDeclared:
		return 1, nil
	case multipleText.MatchString(text) && factor > 0:
		return factor, nil
	default:
		return 0, fmt.Errorf("%q is not a floor; write declared, or a multiple below 100 such as 1.5x", text)
	}
}

// startAfter reads a cron line in the zone of the given time.
func startAfter(line string, after time.Time) (time.Time, error) {
	// The library would take a zone from the line, and would count @every from whenever it is asked.
	if strings.Contains(line, "TZ=") || strings.HasPrefix(line, "@every") {
		return time.Time{}, fmt.Errorf(`the cron line %q must give only times, like "45 1 * * *"; the time zone has a setting of its own`, line)
	}
	schedule, err := cron.ParseStandard(line)
	if err != nil {
		return time.Time{}, fmt.Errorf(`the cron line %q is wrong: %w; write minute, hour, day, month and weekday, like "45 1 * * *"`, line, err)
	}
	start := schedule.Next(after)
	if start.IsZero() {
		return start, fmt.Errorf("the cron line %q names a day that never comes", line)
	}
	return start, nil
}
