package console

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheDocsListExactlyTheRoutes(t *testing.T) {
	page, err := os.ReadFile("../../docs/console-api.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented []string
	for _, match := range regexp.MustCompile("(?m)^\\| `([A-Z]+ /api/[^`]+)`").FindAllSubmatch(page, -1) {
		documented = append(documented, string(match[1]))
	}
	slices.Sort(documented)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(apiRoutes)), documented); diff != "" {
		t.Errorf("served (-) against documented (+):\n%s", diff)
	}
}

func TestATicketEndsWithItsUseOrItsTime(t *testing.T) {
	now, issued := time.Now(), newTickets(time.Hour)
	late, used := issued.issue("", now), issued.issue("", now)
	if issued.redeem(late, now.Add(time.Hour)) || issued.redeem("", now) {
		t.Error("an expired or an empty ticket was taken")
	}
	if !issued.redeem(used, now) || issued.redeem(used, now) {
		t.Error("a ticket did not work exactly once")
	}
}

func TestSpreadsheetFormulasBecomeText(t *testing.T) {
	got := cells("=1", "+1", "-1", "@a", " \t=1", "a=1", "")
	if diff := cmp.Diff([]string{"'=1", "'+1", "'-1", "'@a", "' \t=1", "a=1", ""}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzSigningInLeadsToThisSite(f *testing.F) {
	for _, seed := range []string{"", "/log?q=a", "//other.example", `/\other.example`, "https://other.example/a", "/\t/other.example", "/%2f/other.example"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, next string) {
		got := localPath(next)
		if !strings.HasPrefix(got, "/") || strings.HasPrefix(got, "//") || strings.HasPrefix(got, `/\`) || strings.ContainsAny(got, "\t\r\n") {
			t.Errorf("%q leads to %q", next, got)
		}
	})
}
