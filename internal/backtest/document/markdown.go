package document

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Markdown makes text stay text in GitHub's and GitLab's Markdown: no markup, no HTML, no mention and no link.
func Markdown(text string) string {
	var b strings.Builder
	for i, r := range strings.ReplaceAll(text, "://", ":\u200b//") {
		switch {
		case r == '@' || r == '#':
			b.WriteString(`\` + string(r) + "\u200b") // An escape alone does not stop a mention.
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			b.WriteByte(' ')
		case strings.ContainsRune("\\`*_[]<|~&$", r) || (i == 0 && strings.ContainsRune(">-+", r)):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// WriteMarkdown writes the page without its charts. If most is not zero, it leaves out the rows that would pass that many bytes, and says so.
func (p *Page) WriteMarkdown(to io.Writer, most int) error {
	// Each list has a share, so that a long table leaves room for the warnings.
	share := most / (len(p.Sections) + 2)
	var b strings.Builder
	list := func(lines []string) {
		start := b.Len()
		for i, line := range lines {
			if most > 0 && b.Len()-start+len(line) > share {
				fmt.Fprintf(&b, "\n%d more are left out here.\n", len(lines)-i)
				return
			}
			b.WriteString(line + "\n")
		}
	}
	row := func(cells []string) string {
		line := "|"
		for _, cell := range cells {
			line += " " + Markdown(cell) + " |"
		}
		return line
	}
	fmt.Fprintf(&b, "## %s\n\n%s\n\n", Markdown(p.Title), Markdown(p.Lead))
	for _, f := range p.Figures {
		fmt.Fprintf(&b, "- **%s:** %s (%s)\n", Markdown(f.Label), Markdown(f.Value), Markdown(f.Note))
	}
	if len(p.Warnings) > 0 {
		b.WriteString("\n### Warnings\n\n")
		var lines []string
		for _, warning := range p.Warnings {
			lines = append(lines, "- "+Markdown(warning))
		}
		list(lines)
	}
	for _, s := range p.Sections {
		if s.Table == nil {
			continue
		}
		fmt.Fprintf(&b, "\n### %s\n\n", Markdown(s.Heading))
		if s.Text != "" {
			b.WriteString(Markdown(s.Text) + "\n\n")
		}
		lines := []string{row(s.Table.Header), "|" + strings.Repeat("---|", len(s.Table.Header))}
		for _, cells := range s.Table.Rows {
			lines = append(lines, row(cells))
		}
		list(lines)
	}
	_, err := io.WriteString(to, b.String())
	return err
}
