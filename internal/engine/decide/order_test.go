package decide

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualGivesTheOrderOfProposersAndGuards(t *testing.T) {
	page, err := os.ReadFile("../../../docs/guards.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "Proposers run next")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented, coded []string
	for _, row := range regexp.MustCompile("(?m)^\\|(?: \\d+ \\|)? `([a-z-]+)` \\|").FindAllStringSubmatch(section, -1) {
		documented = append(documented, row[1])
	}
	for _, g := range slices.Concat(proposers, guards) {
		coded = append(coded, g.name)
	}
	if !slices.Equal(documented, coded) {
		t.Errorf("docs/guards.md lists\n%v\nand the code runs\n%v", documented, coded)
	}
}
