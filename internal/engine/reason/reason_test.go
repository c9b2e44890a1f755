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
		"The pod 100%d waits.":               first.Then(reason.Reason{}),
		"The pod 100%d waits. For 90s more.": first.Then(reason.New("Second", "For %s more.", reason.Span(90*time.Second))),
		"0s, at 2026-03-02T12:00:00Z":        reason.New("First", "%s, at %s", reason.Span(-time.Hour), reason.Moment(noon)),
	} {
		if why.Message() != want || why.Code != "First" {
			t.Errorf("got %s %q, want First %q", why.Code, why, want)
		}
	}
}
