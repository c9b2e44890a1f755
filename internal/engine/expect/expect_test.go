package expect

import (
	"errors"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
)

func nightly(edit func(*v1alpha1.ExpectationSpec)) *v1alpha1.Expectation {
	object := &v1alpha1.Expectation{Spec: v1alpha1.ExpectationSpec{Cron: "45 1 * * *", TimeZone: "Europe/Berlin", Duration: "90m", AtLeast: "declared"}}
	edit(&object.Spec)
	return object
}

func TestACronLineIsReadInItsZoneInWinterAndSummer(t *testing.T) {
	for now, want := range map[string]string{
		"2027-01-05T00:00:00Z": "2027-01-05T00:45:00Z",
		"2027-01-05T02:14:00Z": "2027-01-05T00:45:00Z", // It is under way.
		"2027-01-05T02:15:00Z": "2027-01-06T00:45:00Z",
		"2027-07-05T12:00:00Z": "2027-07-05T23:45:00Z",
	} {
		at, _ := time.Parse(time.RFC3339, now)
		event, err := Next(nightly(func(*v1alpha1.ExpectationSpec) {}), at)
		if got := event.Start.UTC().Format(time.RFC3339); err != nil || got != want || event.End.Sub(event.Start) != 90*time.Minute {
			t.Errorf("at %s the event runs from %s to %s (%v), want a start at %s", now, got, event.End, err, want)
		}
	}
}

func TestAMistakeIsNamedWithItsField(t *testing.T) {
	for _, test := range []struct{ field, value, says string }{
		{"cron", "45 25 * * *", "above maximum (23)"},
		{"cron", "45 1 * *", "expected exactly 5 fields"},
		{"cron", "0 0 30 2 *", "never comes"},
		{"cron", "TZ=", "a setting of its own"},
		{"cron", "@every 1h", "only times"},
		{"timeZone", "Europe/Berln", "not a time zone"},
		{"timeZone", "Local", "not a time zone"},
		{"duration", "0s", "longer than 0s"},
		{"duration", "745h", "at most 31 days"},
		{"atLeast", "2", "such as 1.5x"},
		{"atLeast", "0x", "such as 1.5x"},
	} {
		_, err := Next(nightly(func(spec *v1alpha1.ExpectationSpec) {
			*map[string]*string{"cron": &spec.Cron, "timeZone": &spec.TimeZone, "duration": (*string)(&spec.Duration), "atLeast": &spec.AtLeast}[test.field] = test.value
		}), time.Unix(1_800_000_000, 0))
		if problem, ok := errors.AsType[Problem](err); !ok || problem.Field != test.field || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s %q gives %v, want %q", test.field, test.value, err, test.says)
		}
	}
}
