package reason_test

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/reason"
)

func TestMessages(t *testing.T) {
	first := reason.New("First", "The pod %s waits.", "100%d")
	noon := time.Date(2026, time.March, 2, 13, 0, 0, 5, time.FixedZone("CET", 3600))
	for want, why := range map[string]reason.Reason{
		"The pod 100%d waits.":                      first.Then(reason.Reason{}),
		"The pod 100%d waits. For 90 seconds more.": first.Then(reason.New("Second", "For %s more.", reason.Span(90*time.Second))),
		"0 seconds, at 2026-03-02T12:00:00Z":        reason.New("First", "%s, at %s", reason.Span(-time.Hour), reason.Moment(noon)),
	} {
		if why.Message() != want || why.Code != "First" {
			t.Errorf("got %s %q, want First %q", why.Code, why, want)
		}
	}
}

func TestASpanIsInWordsAndNeverRoundsUp(t *testing.T) {
	for given, want := range map[string]string{
		"300ms": "under a second", "1s": "1 second", "60s": "1 minute", "119s": "119 seconds", "150s": "2 minutes 30 seconds",
		"15m59s": "15 minutes", "60m30s": "1 hour", "90m": "90 minutes", "120m": "2 hours", "121m": "2 hours 1 minute",
		"23h59m": "23 hours", "24h": "24 hours", "167h59m": "6 days 23 hours", "168h": "7 days", "750h": "31 days",
	} {
		d, err := time.ParseDuration(given)
		if got := reason.Span(d).String(); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", given, got, err, want)
		}
	}
}
