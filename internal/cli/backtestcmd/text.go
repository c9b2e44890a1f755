package backtestcmd

import (
	"strings"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/cli/kit"
)

func printTable(env *kit.Env, from *document.Table) error {
	table := env.Table(from.Header...)
	for _, row := range from.Rows {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = cell
		}
		table.Row(cells...)
	}
	return table.Print()
}

// wrap breaks a paragraph into lines that fit a terminal.
func wrap(paragraph string) string {
	const width = 100
	lines := []string{""}
	for word := range strings.FieldsSeq(paragraph) {
		if last := &lines[len(lines)-1]; len(*last)+len(word) < width || *last == "" {
			*last = strings.TrimSpace(*last + " " + word)
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
