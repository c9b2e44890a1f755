package proposal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A diff ends up in the log of a CI job, and a password may stand right beside a size. So a diff shows only what is
// known to be harmless: keys, sizes, and the names that say whose sizes they are.
var (
	// piece is a comment, a quoted text or a word, and the colon that makes a key of it.
	piece = regexp.MustCompile(`((?:^|\s)#.*)|("(?:[^"\\]|\\.)*"|'[^']*'|[^\s{}\[\],:]+(?::+[^\s{}\[\],:]+)*)(:?)`)
	// nameKey is the key of a value that tells the reader where in the file they are.
	nameKey = regexp.MustCompile(`^(apiVersion|kind|name|namespace|replicas|replicaCount|image|containerPort|op|path)$`)
	sizeKey = regexp.MustCompile(`(?i)(cpu|mem|memory|storage|resources?|requests?|limits?)$`)
	// amount is a size under such a key, or an anchor for one. Under the key value, as in a patch, a long number may be a PIN.
	amount      = regexp.MustCompile(`^([0-9.]+(e[0-9]+|m|[kKMGT]i?)?|[&*][\w-]+)$`)
	plainAmount = regexp.MustCompile(`^([0-9.]+(m|[KMGT]i)|[0-9]{1,2}(\.[0-9]+)?)$`)
	syntax      = regexp.MustCompile(`^(---|-|\|[-+]?|null|~)$`)
)

const hidden = "…"

// private finds the parts of a line that are not known to be harmless. A comment is harmless only beside a size.
func private(line string) (spans [][]int) {
	key, sized := "", false
	for _, at := range piece.FindAllStringSubmatchIndex(line, -1) {
		if at[2] >= 0 {
			if !sized || len(spans) > 0 {
				spans = append(spans, []int{at[2] + strings.Index(line[at[2]:], "#"), len(strings.TrimRight(line, "\r\n"))})
			}
			break
		}
		word := line[at[4]:at[5]]
		switch bare := strings.Trim(word, `"'`); {
		case at[7] > at[6]:
			key = bare
		case syntax.MatchString(word):
		case (sizeKey.MatchString(key) && amount.MatchString(bare)) || (key == "value" && plainAmount.MatchString(bare)):
			sized = true
		case nameKey.MatchString(key):
			key = ""
		default:
			key, spans = "", append(spans, at[4:6])
		}
	}
	return spans
}

// hide replaces the private parts of a line that pick selects.
func hide(line string, pick func(part string) bool) string {
	for _, at := range slices.Backward(private(line)) {
		if pick(line[at[0]:at[1]]) {
			line = line[:at[0]] + hidden + line[at[1]:]
		}
	}
	return line
}

// diffLine is a line with its sign, and how many lines of the old and of the new file come before it.
type diffLine struct {
	sign     byte
	text     string
	old, new int
}

// diff is a unified diff that shows no private value. Its context ends before the first line that has one.
func diff(name, before, after string) string {
	// It fails only for edits that overlap, and those of Lines do not.
	whole, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), len(before)+1)
	var lines []diffLine
	for _, hunk := range whole.Hunks {
		var next diffLine
		for _, l := range hunk.Lines {
			next.sign, next.text = map[udiff.OpKind]byte{udiff.Delete: '-', udiff.Insert: '+', udiff.Equal: ' '}[l.Kind], l.Content
			lines = append(lines, next)
			next.old, next.new = next.old+next.in('-'), next.new+next.in('+')
		}
	}
	shown, secrets := make([]bool, len(lines)), map[string]bool{}
	for i, l := range lines {
		if l.sign == '-' {
			lines[i].text = hide(l.text, func(part string) bool { secrets[part] = true; return true })
		}
		for _, step := range []int{-1, 1} {
			for j, left := i, udiff.DefaultContextLines; l.sign != ' ' && left >= 0 && j >= 0 && j < len(lines); j, left = j+step, left-1 {
				if j != i && (lines[j].sign != ' ' || len(private(lines[j].text)) > 0) {
					break
				}
				shown[j] = true
			}
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- a/%s\n+++ b/%s\n", name, name)
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && shown[end] {
			end++
		}
		if end > start {
			writeHunk(&b, lines[start:end], secrets)
		}
		start = end
	}
	return b.String()
}

// in is 1 if the line is in the old file, for '-', or in the new one, for '+'.
func (l diffLine) in(side byte) int {
	if l.sign == side || l.sign == ' ' {
		return 1
	}
	return 0
}

// writeHunk hides the secrets in added lines. The rest of such a line is Trimtab's own text.
func writeHunk(b *strings.Builder, lines []diffLine, secrets map[string]bool) {
	span := func(side byte, before int) string {
		count := 0
		for _, l := range lines {
			count += l.in(side)
		}
		return fmt.Sprintf("%c%d,%d", side, before+min(count, 1), count)
	}
	fmt.Fprintf(b, "@@ %s %s @@\n", span('-', lines[0].old), span('+', lines[0].new))
	for _, l := range lines {
		if l.sign == '+' {
			l.text = hide(l.text, func(part string) bool { return secrets[part] })
		}
		b.WriteString(string(l.sign) + l.text)
		if !strings.HasSuffix(l.text, "\n") {
			b.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
