package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
)

type nodeKind int

const (
	kindNull nodeKind = iota
	kindString
	kindNumber
	kindBool
	kindList
	kindMap
)

// nodeBytes is what a node counts toward MaxAliasBytes, besides its text.
const nodeBytes = 16

// node is a JSON value that knows its line. Aliases share the node that they stand for.
type node struct {
	kind nodeKind
	line int
	// text is a string's content, or the JSON spelling of a number or a boolean.
	text string
	// keys go with items in a map.
	keys  []string
	items []*node
	// bytes and depth are those of everything below, with aliases expanded.
	bytes, depth int
}

func (n *node) append(item *node) {
	n.items = append(n.items, item)
	n.bytes += item.bytes + len(item.text) + nodeBytes
	n.depth = max(n.depth, item.depth+1)
}

func (n *node) set(key string, value *node) {
	n.keys = append(n.keys, key)
	n.bytes += len(key)
	n.append(value)
}

// field follows a path of keys. It returns nil for one that is absent or null.
func (n *node) field(path ...string) *node {
	for _, key := range path {
		i := slices.Index(n.keys, key)
		if i < 0 || n.items[i].kind == kindNull {
			return nil
		}
		n = n.items[i]
	}
	return n
}

func (n *node) string() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) describe() string {
	const longest = 40
	switch n.kind {
	case kindString:
		return fmt.Sprintf("the text %.*q", longest, n.text)
	case kindNumber:
		return fmt.Sprintf("the number %.*s", longest, n.text)
	case kindBool:
		return "the boolean " + n.text
	case kindList:
		return "a list"
	case kindMap:
		return "a map"
	default:
		return "nothing"
	}
}

func (n *node) appendJSON(out []byte) []byte {
	switch n.kind {
	case kindNull:
		return append(out, "null"...)
	case kindString:
		return appendQuoted(out, n.text)
	case kindNumber, kindBool:
		return append(out, n.text...)
	default:
	}
	brackets := "[]"
	if n.kind == kindMap {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == kindMap {
			out = append(appendQuoted(out, n.keys[i]), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return append(out, quoted...)
}
