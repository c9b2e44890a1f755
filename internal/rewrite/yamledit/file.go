// Package yamledit changes values in a YAML or JSON file, and leaves every other byte as it is.
//
// A YAML library that writes a tree out again loses indentation, blank lines and line ends. So the tree serves only to find places in the text.
package yamledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"trimtab.dev/trimtab/internal/text"
)

// Path leads to a value. Each step is a key, an index into a list, or a Named.
type Path []any

// Named is the item of a list that has this name.
type Named string

// Inside is the key that leads into a text which is itself YAML, as an Argo CD Application's values are.
const Inside = "\x00inside"

// Then returns a longer path.
func (p Path) Then(steps ...any) Path { return slices.Concat(p, steps) }

func (p Path) String() string {
	var b strings.Builder
	for _, step := range p {
		if key, isKey := step.(string); !isKey {
			fmt.Fprintf(&b, "[%v]", step)
		} else if key != Inside {
			b.WriteString("." + key)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// File is a parsed file.
type File struct {
	data   []byte
	source string
	// Roots holds each document. A file with none has one that is null, so that it can be given values.
	Roots []Node
	// inner holds the documents in texts that have been entered.
	inner map[*yaml.Node][]Node
}

// segment is a part of the source that was parsed on its own.
type segment struct {
	*File
	// lines holds where each line starts, as the parser counts them.
	lines []int
	limit int
	json  bool
}

// Node is a value in a file. The zero Node is a value that is not there.
type Node struct {
	in *segment
	n  *yaml.Node
	// key and parent are set for the value of a map's entry.
	key, parent *yaml.Node
	depth       int
}

var (
	versionDirective = regexp.MustCompile(`(?m)^%YAML`)
	surrogate        = regexp.MustCompile(`\\u[dD][89a-fA-F]`)
	innerSeparator   = regexp.MustCompile(`(?m)^( +)---( *\r?)$`)
)

// Parse reads a file. What the YAML parser refuses, and people's files have, is masked with text of the same length.
func Parse(data []byte) (*File, error) {
	f := &File{data: data, source: strings.TrimRight(string(text.Decode(data)), "\x00\x1a"), inner: map[*yaml.Node][]Node{}}
	spans := jsonValues(f.source)
	for _, span := range spans {
		roots, err := f.parse(span[0], surrogate.ReplaceAllString(f.source[span[0]:span[1]], `\u00`), true)
		if err != nil {
			return nil, err
		}
		f.Roots = append(f.Roots, roots...)
	}
	if len(spans) > 0 {
		return f, nil
	}
	var err error
	if f.Roots, err = f.parse(0, versionDirective.ReplaceAllString(f.source, "#YAML"), false); err == nil && len(f.Roots) == 0 {
		f.Roots = []Node{{in: &segment{File: f, lines: []int{0}, limit: len(f.source)}, n: &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Line: 1, Column: 1}}}
	}
	return f, err
}

// jsonValues finds the values of a stream of JSON, and nothing in any other text.
func jsonValues(source string) (spans [][2]int) {
	for decoder := json.NewDecoder(strings.NewReader(source)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return spans
		} else if err != nil || (value[0] != '{' && value[0] != '[') {
			return nil
		}
		end := int(decoder.InputOffset())
		spans = append(spans, [2]int{end - len(value), end})
	}
}

func (f *File) parse(base int, source string, isJSON bool) (roots []Node, err error) {
	in := &segment{File: f, lines: []int{base}, limit: base + len(source), json: isJSON}
	for i, r := range source {
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || (r == '\r' && !strings.HasPrefix(source[i:], "\r\n")) {
			in.lines = append(in.lines, base+i+utf8.RuneLen(r))
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, Node{in: in, n: document.Content[0]})
	}
}

// Exists reports whether the value is there, if only as a null.
func (n Node) Exists() bool { return n.n != nil }

// Text is a scalar's text, and empty for anything else.
func (n Node) Text() string {
	if n.n == nil || n.n.Kind != yaml.ScalarNode || n.isNull() {
		return ""
	}
	return n.n.Value
}

func (n Node) isNull() bool { return n.n.Kind == yaml.ScalarNode && n.n.ShortTag() == yaml.NodeTagNull }

// Line is the line on which the value starts.
func (n Node) Line() int {
	before := n.in.source[:n.in.offset(n.n)]
	return 1 + max(strings.Count(before, "\n"), strings.Count(before, "\r")-strings.Count(before, "\r\r\n"))
}

// child follows an alias to the node that holds the text.
func (n Node) child(value, key *yaml.Node) Node {
	if value.Kind == yaml.AliasNode {
		return Node{in: n.in, n: value.Alias, depth: n.depth + 1}
	}
	return Node{in: n.in, n: value, key: key, parent: n.n, depth: n.depth + 1}
}

// Items lists a list's items.
func (n Node) Items() (items []Node) {
	if n.n != nil && n.n.Kind == yaml.SequenceNode {
		for _, item := range n.n.Content {
			items = append(items, n.child(item, nil))
		}
	}
	return items
}

// Get follows a path, through aliases and merges.
func (n Node) Get(path ...any) Node {
	for _, step := range path {
		if n.n == nil {
			break
		}
		n = n.step(step, map[*yaml.Node]bool{})
	}
	return n
}

// step takes one step. merged holds the maps that have been searched, since a merge may name a map that holds it.
func (n Node) step(step any, merged map[*yaml.Node]bool) Node {
	key, isKey := step.(string)
	if !isKey {
		for i, item := range n.Items() {
			if step == i || step == Named(item.Get("name").Text()) {
				return item
			}
		}
		return Node{}
	}
	if documents := n.Documents; key == Inside && len(documents()) > 0 {
		return documents()[0]
	}
	if n.n.Kind != yaml.MappingNode || merged[n.n] {
		return Node{}
	}
	var merges []Node
	for pair := range slices.Chunk(n.n.Content, 2) {
		switch value := n.child(pair[1], pair[0]); {
		case pair[0].Tag == yaml.MergeTag:
			merges = append(append(merges, value), value.Items()...)
		case pair[0].Value == key:
			return value
		}
	}
	for _, merge := range merges {
		merged[n.n] = true
		if found := merge.step(key, merged); found.Exists() {
			return found
		}
	}
	return Node{}
}

// Documents parses a text that is itself YAML. It finds none where the file does not hold that text as it is, as with escapes.
func (n Node) Documents() []Node {
	if n.Text() == "" {
		return nil
	}
	documents, known := n.in.inner[n.n]
	if known {
		return documents
	}
	from := n.in.start(n.n)
	switch to, _ := n.in.end(n.n); {
	case n.n.Style&yaml.LiteralStyle != 0:
		from = min(n.in.lineEnd(from), to)
		documents, _ = n.in.parse(from, innerSeparator.ReplaceAllString(n.in.source[from:to], "---$1$2"), false)
	case n.n.Style&quoted != 0 && to-from >= 2 && n.in.source[from+1:to-1] == n.n.Value:
		documents, _ = n.in.parse(from+1, n.n.Value, json.Valid([]byte(n.n.Value)))
	}
	for i := range documents {
		documents[i].depth = n.depth + 1
	}
	n.in.inner[n.n] = documents
	return documents
}

// Entries calls visit for each entry of each map at or below the node, once and with no alias followed.
func (n Node) Entries(visit func(key string, value Node)) {
	for i, child := range n.n.Content {
		var key *yaml.Node
		if n.n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			key = n.n.Content[i-1]
		}
		if child.Kind == yaml.AliasNode {
			continue
		}
		value := n.child(child, key)
		if key != nil {
			visit(key.Value, value)
		}
		value.Entries(visit)
	}
}
