package manifest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// nodeBytes is what a node counts toward MaxAliasBytes, besides its text.
const nodeBytes = 16

// normalizer leaves in a tree only what JSON has: no aliases, no merges, no repeated keys, and no tags but JSON's types.
// It stands in for kyaml's DeAnchor, which has no limits and names no lines.
type normalizer struct {
	file       string
	aliasBytes int
}

// normalize returns the node, changed in place, or the one that it stands for. It walks an anchored node again for
// each alias, which is then given, and so finds how large and how deep the document really is.
func (z *normalizer) normalize(n, alias *yaml.Node, depth int) (_ *yaml.Node, err error) {
	if alias != nil {
		if z.aliasBytes += len(n.Value) + nodeBytes; z.aliasBytes > MaxAliasBytes {
			return nil, errorAt(z.file, alias.Line, "the aliases of the file stand for more than %d MiB", MaxAliasBytes>>20)
		}
	}
	switch {
	case n.Kind == yaml.AliasNode && n.Alias.Anchor != "":
		return nil, errorAt(z.file, n.Line, "the alias *%s is inside its own anchor", n.Value)
	case n.Kind == yaml.AliasNode:
		return z.normalize(n.Alias, n, depth)
	case n.Kind != yaml.ScalarNode && depth >= MaxDepth:
		return nil, tooDeep(z.file, cmp.Or(alias, n).Line)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Tag == yaml.MergeTag {
			continue
		}
		if n.Content[i], err = z.normalize(child, alias, depth+1); err != nil {
			return nil, err
		}
	}
	switch {
	case alias != nil:
	case n.Kind == yaml.MappingNode:
		n.Tag, err = yaml.NodeTagMap, z.merge(n)
	case n.Kind == yaml.SequenceNode:
		n.Tag = yaml.NodeTagSeq
	default:
		n.Tag, n.Value = scalar(n)
	}
	// Only a node that is under way still has its anchor.
	n.Anchor = ""
	return n, err
}

// merge resolves <<. It refuses a repeated key: kubectl would keep one of the two, and which was meant is anyone's guess.
func (z *normalizer) merge(n *yaml.Node) error {
	var content, merges []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		switch first := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return errorAt(z.file, key.Line, "a key is %s; if this is a template with {{ }}, render it first", describe(key))
		case key.Tag == yaml.MergeTag && value.Kind == yaml.SequenceNode:
			merges = append(merges, value.Content...)
		case key.Tag == yaml.MergeTag:
			merges = append(merges, value)
		case key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0"):
			return errorAt(z.file, key.Line, noBreakSpaces)
		case first > 0 && (key.Value == "apiVersion" || key.Value == "kind"):
			return errorAt(z.file, key.Line, "the key %q is already on line %d; is a --- missing between two objects?", key.Value, first)
		case first > 0:
			return errorAt(z.file, key.Line, "the key %q is already on line %d; keep one", key.Value, first)
		default:
			content, lines[key.Value] = append(content, pair...), key.Line
		}
	}
	for _, merged := range merges {
		if merged.Kind != yaml.MappingNode {
			return errorAt(z.file, n.Line, "<< merges maps, and was given %s", describe(merged))
		}
		for pair := range slices.Chunk(merged.Content, 2) {
			if lines[pair[0].Value] == 0 {
				content, lines[pair[0].Value] = append(content, pair...), pair[0].Line
			}
		}
	}
	n.Content = content
	return nil
}

// scalar reads a value as kubectl does, which follows YAML 1.1: yes and off are booleans, 0644 is octal, and 8080.0 is whole.
func scalar(n *yaml.Node) (tag, spelling string) {
	if n.Style == 0 {
		switch n.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return yaml.NodeTagBool, "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return yaml.NodeTagBool, "false"
		}
	}
	switch tag = n.ShortTag(); tag {
	case yaml.NodeTagNull:
		return tag, ""
	case yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		var value any
		if n.Decode(&value) != nil {
			break
		}
		// JSON has no .inf and no .nan, so they stay text.
		if spelled, err := json.Marshal(value); err == nil {
			return tag, string(spelled)
		}
	}
	return yaml.NodeTagString, n.Value
}

func tooDeep(file string, line int) error {
	return errorAt(file, line, "lists and maps nest more than %d deep", MaxDepth)
}
