// Reference writes docs/reference from the definitions of the kinds, the commands and the reason codes.
// It runs at the top of the checkout, from make generate.
package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const folder = "docs/reference"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func run() error {
	for file, write := range map[string]func(*page, fs.FS) error{"api.md": writeAPI, "cli.md": writeCLI, "reasons.md": writeReasons} {
		var p page
		p.paragraph("<!-- Written by make generate. Edit the source instead. -->")
		if err := write(&p, os.DirFS(".")); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := os.WriteFile(filepath.Join(folder, file), []byte(p.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// page is a Markdown document.
type page struct{ strings.Builder }

func (p *page) paragraph(text string) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	p.WriteString(text + "\n")
}

func (p *page) block(language, text string) { p.paragraph("```" + language + "\n" + text + "\n```") }

func (p *page) table(headers ...string) {
	p.paragraph("| " + strings.Join(headers, " | ") + " |\n" + strings.Repeat("|---", len(headers)) + "|")
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.ReplaceAll(oneLine(cell), "|", `\|`) + " ")
	}
	p.WriteString("|\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// prose keeps plain text from being read as markup.
var prose = strings.NewReplacer("*", `\*`, "<", `\<`).Replace

func code(text string) string { return "`" + text + "`" }

// link points to a heading of the same page.
func link(heading string) string {
	return "[" + heading + "](#" + strings.ToLower(strings.ReplaceAll(heading, " ", "-")) + ")"
}

// predicate turns a doc comment, such as "Mode is the mode in effect.", into text that can stand beside the name.
func predicate(name, comment string) string {
	comment = oneLine(comment)
	first, rest, _ := strings.Cut(comment, " ")
	if rest == "" || !strings.EqualFold(first, name) {
		return prose(comment)
	}
	for _, verb := range []string{"means that ", "means ", "is ", "are ", "holds "} {
		if after, found := strings.CutPrefix(rest, verb); found {
			rest = after
			break
		}
	}
	// A word such as metrics.k8s.io or maxReplicas is a name, and keeps its case.
	word, _, _ := strings.Cut(rest, " ")
	if word = strings.TrimRight(word, ".,:;"); word == strings.ToLower(word) && !strings.ContainsAny(word, "./") {
		rest = strings.ToUpper(rest[:1]) + rest[1:]
	}
	return prose(rest)
}
