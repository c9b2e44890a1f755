package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// field follows a path of keys. It returns a node of no kind for one that is absent or null.
func field(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		found := yaml.NewRNode(n).Field(key)
		if found == nil || found.Value.IsTaggedNull() {
			return &yaml.Node{}
		}
		n = found.Value.YNode()
	}
	return n
}

// elements returns nothing for a node that is no list.
func elements(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

func isNumber(n *yaml.Node) bool { return n.Tag == yaml.NodeTagInt || n.Tag == yaml.NodeTagFloat }

func describe(n *yaml.Node) string {
	const longest = 40
	switch {
	case n.Tag == yaml.NodeTagString:
		return fmt.Sprintf("the text %.*q", longest, n.Value)
	case isNumber(n):
		return fmt.Sprintf("the number %.*s", longest, n.Value)
	case n.Tag == yaml.NodeTagBool:
		return "the boolean " + n.Value
	case n.Tag == yaml.NodeTagSeq:
		return "a list"
	case n.Tag == yaml.NodeTagMap:
		return "a map"
	default:
		return "nothing"
	}
}

// toJSON stands in for kyaml's MarshalJSON, which takes no scalar, and quadratic time in the keys of a map.
func toJSON(n *yaml.Node) []byte {
	data, _ := json.Marshal(plain(n)) // A normalized node always encodes.
	return data
}

func plain(n *yaml.Node) any {
	switch n.Tag {
	case yaml.NodeTagMap:
		fields := map[string]any{}
		for pair := range slices.Chunk(n.Content, 2) {
			fields[pair[0].Value] = plain(pair[1])
		}
		return fields
	case yaml.NodeTagSeq:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = plain(item)
		}
		return items
	case yaml.NodeTagString:
		return n.Value
	case yaml.NodeTagNull:
		return nil
	default:
		return json.RawMessage(n.Value)
	}
}
