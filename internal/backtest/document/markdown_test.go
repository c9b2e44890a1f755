package document

import (
	"strings"
	"testing"
)

func TestTextStaysTextInMarkdown(t *testing.T) {
	table := &Table{Header: []string{"NAME"}}
	for range 1000 {
		table.Add("a|b\n<img src=x> [c](http://d) @all `e`")
	}
	var out strings.Builder
	if err := (&Page{Warnings: []string{"# last"}, Sections: []Section{{Table: table}}}).WriteMarkdown(&out, 6000); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| a\\|b \\<img src=x> \\[c\\](http:\u200b//d) \\@\u200ball \\`e\\` |\n", "more are left out here.", "- \\#\u200b last"} {
		if !strings.Contains(out.String(), want) || out.Len() > 6000 {
			t.Errorf("%q is not in these %d bytes:\n%.400s", want, out.Len(), &out)
		}
	}
}
