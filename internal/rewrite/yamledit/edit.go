package yamledit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"trimtab.dev/trimtab/internal/text"
)

// Value is a scalar to write.
type Value struct {
	Text string
	// String is true if it must not read as a number, as with an annotation.
	String bool
}

// ErrShared means that two paths lead to one place, through an alias, and were given different values.
var ErrShared = errors.New("one value would have to be two")

// Edit gathers changes to a file.
type Edit struct {
	file *File
	// changes holds what becomes of each node, and order the nodes as they came.
	changes map[*yaml.Node]*addition
	order   []Node
	// units holds each segment's step of indentation.
	units map[*segment]string
}

// addition is new content: a scalar, a map's entries, or a list's items.
type addition struct {
	key            string
	value          *Value
	entries, items []*addition
}

func (a *addition) at(path Path) (*addition, error) {
	for _, step := range path {
		key, isKey := step.(string)
		if !isKey || key == Inside {
			return nil, fmt.Errorf("%s is not there", path)
		}
		i := slices.IndexFunc(a.entries, func(entry *addition) bool { return entry.key == key })
		if i < 0 {
			i, a.entries = len(a.entries), append(a.entries, &addition{key: key})
		}
		a = a.entries[i]
	}
	return a, nil
}

// Edit starts an edit. The File itself never changes.
func (f *File) Edit() *Edit {
	return &Edit{file: f, changes: map[*yaml.Node]*addition{}, units: map[*segment]string{}}
}

// reach goes as far along a path as the file has it, and returns that node and the addition at the path's end.
func (e *Edit) reach(from Node, path Path, kind yaml.Kind) (Node, *addition, error) {
	for {
		if e.units[from.in] == "" {
			e.units[from.in] = from.in.unit(from.n)
		}
		if len(path) == 0 || !from.Get(path[0]).Exists() {
			break
		}
		from, path = from.Get(path[0]), path[1:]
	}
	if len(path) > 0 {
		kind = yaml.MappingNode
	}
	if _, err := new(addition).at(path); err != nil {
		return from, nil, err
	} else if from.n.Kind != kind && !from.isNull() {
		return from, nil, fmt.Errorf("line %d holds another kind of value than was expected", from.Line())
	}
	if e.changes[from.n] == nil {
		e.changes[from.n], e.order = &addition{}, append(e.order, from)
	}
	end, err := e.changes[from.n].at(path)
	return from, end, err
}

// Set gives the scalar at a path a value, and adds the keys that are missing. It returns the last node on the path that the file has.
func (e *Edit) Set(from Node, path Path, value Value) (Node, error) {
	last, end, err := e.reach(from, path, yaml.ScalarNode)
	if err != nil {
		return last, err
	}
	if end.value != nil && end.value.Text != value.Text {
		return last, ErrShared
	}
	end.value = &value
	return last, nil
}

// Field is a value at a path of keys.
type Field struct {
	Path  Path
	Value Value
}

// Append adds a map to the end of the list at a path, and the list if it is missing.
func (e *Edit) Append(from Node, path Path, fields []Field) error {
	item := &addition{}
	for i := range fields {
		end, err := item.at(fields[i].Path)
		if err != nil {
			return err
		}
		end.value = &fields[i].Value
	}
	_, list, err := e.reach(from, path, yaml.SequenceNode)
	if err == nil {
		list.items = append(list.items, item)
	}
	return err
}

// Bytes returns the file with the changes.
func (e *Edit) Bytes() ([]byte, error) {
	// Where two additions meet at the end of a line, the one that is nested deeper comes first.
	order := slices.Clone(e.order)
	slices.SortStableFunc(order, func(a, b Node) int { return cmp.Compare(b.nesting(), a.nesting()) })
	var splices []text.Splice
	for _, n := range order {
		own, err := n.splices(e.changes[n.n], e.units[n.in])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n.Line(), err)
		}
		splices = append(splices, own...)
	}
	slices.SortStableFunc(splices, func(a, b text.Splice) int { return cmp.Compare(a.From, b.From) })
	return text.Apply(e.file.data, splices)
}

// nesting orders a node after those that hold it, also where it was reached through an alias.
func (n Node) nesting() int {
	if n.key != nil {
		return 2*n.in.offset(n.key) + 1
	}
	return 2 * n.in.offset(n.n)
}

func (n Node) splices(a *addition, unit string) ([]text.Splice, error) {
	s := n.in
	style := style{unit: unit, newline: s.newline(s.offset(n.n)), quoteKeys: s.json, quoteValues: s.json}
	for _, flow := range []*yaml.Node{n.parent, n.n} {
		if isFlow(flow) && flow.Kind == yaml.MappingNode && len(flow.Content) > 0 {
			style.quoteKeys = s.json || flow.Content[0].Style&yaml.DoubleQuotedStyle != 0
			style.quoteValues = s.json || slices.ContainsFunc(flow.Content, func(n *yaml.Node) bool { return n.Style&yaml.DoubleQuotedStyle != 0 })
		}
	}
	switch {
	case n.isNull() || (len(n.n.Content) == 0 && n.n.Kind != yaml.ScalarNode):
		return n.fill(a, style)
	case a.value != nil:
		return n.replace(*a.value, style)
	case isFlow(n.n):
		return n.extendFlow(a, style), nil
	default:
		return n.extendBlock(a, style), nil
	}
}

func insert(at int, with string) text.Splice { return text.Splice{From: at, To: at, With: with} }

// replace changes a scalar's text, and keeps its quotes, its anchor and its tag.
func (n Node) replace(value Value, style style) ([]text.Splice, error) {
	from, old := n.in.start(n.n), strings.TrimSpace(n.n.Value)
	to, _ := n.in.end(n.n)
	switch {
	case n.n.Style&quoted != 0 && to-from >= 2:
		return []text.Splice{{From: from + 1, To: to - 1, With: value.Text}}, nil
	case old == "" || !strings.HasSuffix(n.in.source[:to], old):
		return nil, errors.New("the value is spread over several lines")
	case n.n.Style&block != 0:
		return []text.Splice{{From: to - len(old), To: to, With: value.Text}}, nil
	default:
		style.quoteValues = style.quoteKeys
		return []text.Splice{{From: from, To: to, With: style.scalar(value)}}, nil
	}
}

// fill puts content in the place of a null, an empty map or an empty list.
func (n Node) fill(a *addition, style style) ([]text.Splice, error) {
	s := n.in
	from := s.start(n.n)
	to, _ := s.end(n.n)
	if n.key != nil && isBlank(n.n) {
		from = s.afterColon(n.key)
		to = from
	}
	switch bare := n.key != nil && strings.Trim(s.source[min(s.afterColon(n.key), from):from], " \t") == "" && !strings.ContainsAny(s.source[from:to], "\r\n"); {
	case bare && !isFlow(n.parent) && a.value == nil:
		lines := style.block(a, s.column(s.offset(n.key))+style.unit)
		return []text.Splice{{From: s.afterColon(n.key), To: to}, insert(s.lineEnd(to), lines)}, nil
	case n.depth == 0 && isBlank(n.n) && len(s.Roots) == 1:
		lines := strings.TrimPrefix(style.block(a, ""), style.newline) + style.newline
		if s.lineStart(s.limit) < s.limit {
			lines = style.newline + lines
		}
		return []text.Splice{insert(s.limit, lines)}, nil
	case n.n.Kind != yaml.ScalarNode && a.value == nil:
		content := style.flow(a, "", false)
		return []text.Splice{insert(from+1, content[1:len(content)-1])}, nil
	case !isBlank(n.n):
		return []text.Splice{{From: from, To: to, With: style.flow(a, "", false)}}, nil
	case n.key != nil && n.n.Anchor == "":
		return []text.Splice{insert(from, " "+style.flow(a, "", false))}, nil
	default:
		return nil, errors.New("an empty value with an anchor cannot be filled in")
	}
}

// extendBlock adds lines to a map or a list that is laid out by indentation.
func (n Node) extendBlock(a *addition, style style) []text.Splice {
	s, content := n.in, n.n.Content
	if n.n.Kind == yaml.SequenceNode {
		end, _ := s.end(n.n)
		return []text.Splice{insert(s.lineEnd(end), style.block(a, s.column(s.start(n.n))))}
	}
	first := s.offset(content[0])
	lines := style.block(a, s.column(first))
	for count := len(content); count > 0; count -= 2 {
		if end, exact := s.end(&yaml.Node{Kind: yaml.MappingNode, Content: content[:count]}); exact {
			return []text.Splice{insert(s.lineEnd(end), lines)}
		}
	}
	indent := style.newline + s.column(first)
	return []text.Splice{insert(first, strings.TrimPrefix(lines, indent)+indent)}
}

// extendFlow adds to a map or a list in brackets. Where its entries have lines of their own, so do the new ones.
func (n Node) extendFlow(a *addition, style style) []text.Splice {
	s := n.in
	end, _ := s.end(&yaml.Node{Kind: n.n.Kind, Content: n.n.Content})
	last := n.n.Content[len(n.n.Content)-1]
	if n.n.Kind == yaml.MappingNode {
		last = n.n.Content[len(n.n.Content)-2]
	}
	margin := s.margin(s.offset(last))
	rest, comma := strings.CutPrefix(strings.TrimSpace(s.source[end:s.lineEnd(end)]), ",")
	if rest = strings.TrimSpace(rest); s.lineStart(s.offset(last))+len(margin) != s.offset(last) || (rest != "" && rest[0] != '#') {
		return []text.Splice{insert(end, ", "+strings.Join(style.members(a, "", false), ", "))}
	}
	lines := style.newline + margin + strings.Join(style.members(a, margin, true), ","+style.newline+margin)
	if comma {
		return []text.Splice{insert(s.lineEnd(end), lines+",")}
	}
	return []text.Splice{insert(end, ","), insert(s.lineEnd(end), lines)}
}
