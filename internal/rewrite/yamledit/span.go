package yamledit

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	block  = yaml.LiteralStyle | yaml.FoldedStyle
)

func isFlow(n *yaml.Node) bool { return n != nil && n.Style&yaml.FlowStyle != 0 }

// offset is where the parser says that a node starts. It counts columns in characters.
func (s *segment) offset(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return s.limit
	}
	at := s.lines[max(n.Line, 1)-1]
	for column := 1; column < n.Column && at < s.limit; column++ {
		_, length := utf8.DecodeRuneInString(s.source[at:])
		at += length
	}
	return at
}

// start is where a node's own text starts, after its anchor and its tag.
func (s *segment) start(n *yaml.Node) int {
	at := s.offset(n)
	for at < s.limit && n.Kind != yaml.AliasNode && (s.source[at] == '&' || s.source[at] == '!') {
		at = s.skipSpace(s.until(at, " \t\r\n"), "")
	}
	return at
}

// until finds the next of some characters.
func (s *segment) until(at int, characters string) int {
	if i := strings.IndexAny(s.source[at:s.limit], characters); i >= 0 {
		return at + i
	}
	return s.limit
}

// skipSpace passes white space, comments, and any of some other characters.
func (s *segment) skipSpace(at int, also string) int {
	for at < s.limit {
		switch c := s.source[at]; {
		case c == '#':
			at = s.lineEnd(at)
		case strings.IndexByte(" \t\r\n"+also, c) >= 0:
			at++
		default:
			return at
		}
	}
	return at
}

func (s *segment) lineEnd(at int) int   { return s.until(at, "\r\n") }
func (s *segment) lineStart(at int) int { return strings.LastIndexAny(s.source[:at], "\r\n") + 1 }

// column is the indentation that puts a line's text below this place.
func (s *segment) column(at int) string { return strings.Repeat(" ", at-s.lineStart(at)) }

// margin is the white space at the start of this place's line.
func (s *segment) margin(at int) string {
	line := s.source[s.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newline is the line end that follows this place, or on the last line the file's first.
func (s *segment) newline(at int) string {
	for _, rest := range []string{s.source[at:], s.source} {
		if i := strings.IndexAny(rest, "\r\n"); i >= 0 {
			for _, end := range []string{"\r\r\n", "\r\n"} {
				if strings.HasPrefix(rest[i:], end) {
					return end
				}
			}
			return rest[i : i+1]
		}
	}
	return "\n"
}

// end is where a node's text ends. exact is false where a line after that place could change the node, as in a text of several lines.
func (s *segment) end(n *yaml.Node) (at int, exact bool) {
	at = s.start(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return min(at+1+len(n.Value), s.limit), true
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n, at)
	case len(n.Content) == 0:
		return min(s.skipSpace(min(at+1, s.limit), "")+1, s.limit), true
	}
	end, exact := s.end(n.Content[len(n.Content)-1])
	// The parser's place for a value that is left out can be far past its key.
	if last := n.Content[len(n.Content)-1]; n.Kind == yaml.MappingNode && isBlank(last) {
		end, exact = s.afterColon(n.Content[len(n.Content)-2]), last.Anchor == ""
	}
	// A single pair in a flow list has no braces of its own.
	if !isFlow(n) || at >= s.limit || !strings.ContainsRune("[{", rune(s.source[at])) {
		return end, exact
	}
	end = s.skipSpace(end, ",")
	return min(end+1, s.limit), end < s.limit && strings.ContainsRune("]}", rune(s.source[end]))
}

func isBlank(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&(quoted|block) == 0
}

func (s *segment) afterColon(key *yaml.Node) int {
	end, _ := s.end(key)
	if colon := s.skipSpace(end, ""); colon < s.limit && s.source[colon] == ':' {
		return colon + 1
	}
	return end
}

func (s *segment) scalarEnd(n *yaml.Node, at int) (end int, exact bool) {
	switch {
	case n.Style&quoted != 0 && at < s.limit:
		for quote, i := s.source[at], at+1; i < s.limit; i++ {
			switch c := s.source[i]; {
			case c == '\\' && quote == '"', quote == '\'' && strings.HasPrefix(s.source[i:s.limit], "''"):
				i++
			case c == quote:
				return i + 1, true
			}
		}
		return s.limit, false
	case n.Style&block == 0 && n.Value != "" && strings.HasPrefix(s.source[at:s.limit], n.Value):
		return at + len(n.Value), true
	case n.Style&block != 0:
		at = s.lineEnd(at)
	}
	// Folding changes only white space, so the text ends with its last word.
	for word := range strings.FieldsSeq(n.Value) {
		if i := strings.Index(s.source[at:s.limit], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at, false
}

// unit is by how much a document indents a map under a key.
func (s *segment) unit(n *yaml.Node) string {
	for i := 1; i < len(n.Content) && n.Kind == yaml.MappingNode; i += 2 {
		if key, value := n.Content[i-1], n.Content[i]; value.Kind == yaml.MappingNode && len(value.Content) > 0 && value.Content[0].Line > key.Line {
			if unit, deeper := strings.CutPrefix(s.margin(s.offset(value.Content[0])), s.margin(s.offset(key))); deeper && unit != "" {
				return unit
			}
		}
	}
	return "  "
}
