package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// versionDirective is dropped, because the parser refuses 1.2 and the version changes nothing here.
var versionDirective = regexp.MustCompile(`(?m)^%YAML 1\.[0-9].*$`)

type yamlConverter struct {
	file string
	// anchored maps an anchored node to its conversion, which is nil while that is under way.
	anchored   map[*yaml.Node]*node
	aliasBytes int
}

func eachYAMLDocument(file string, text []byte, visit func(*node) error) error {
	if bytes.Contains(text, []byte("%YAML")) {
		text = versionDirective.ReplaceAll(text, nil)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	c := yamlConverter{file: file, anchored: map[*yaml.Node]*node{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return yamlSyntaxError(file, text, err)
		}
		for _, root := range document.Content {
			n, err := c.convert(root, 0)
			if err == nil {
				err = visit(n)
			}
			if err != nil {
				return err
			}
		}
	}
}

func (c *yamlConverter) convert(y *yaml.Node, depth int) (*node, error) {
	if y.Kind == yaml.AliasNode {
		return c.resolve(y, depth)
	}
	if y.Anchor != "" {
		c.anchored[y] = nil
	}
	var n *node
	var err error
	switch {
	case y.Kind == yaml.ScalarNode:
		n = scalar(y)
	case depth >= MaxDepth:
		err = tooDeep(c.file, y.Line)
	case y.Kind == yaml.MappingNode:
		n, err = c.mapping(y, depth+1)
	default:
		n, err = c.sequence(y, depth+1)
	}
	if y.Anchor != "" {
		c.anchored[y] = n
	}
	return n, err
}

func (c *yamlConverter) resolve(alias *yaml.Node, depth int) (*node, error) {
	n := c.anchored[alias.Alias]
	if n == nil {
		return nil, errorAt(c.file, alias.Line, "the alias *%s is inside its own anchor", alias.Value)
	}
	if c.aliasBytes += n.bytes + len(n.text); c.aliasBytes > MaxAliasBytes {
		return nil, errorAt(c.file, alias.Line, "the aliases of the file stand for more than %d MiB", MaxAliasBytes>>20)
	}
	if depth+n.depth > MaxDepth {
		return nil, tooDeep(c.file, alias.Line)
	}
	return n, nil
}

func (c *yamlConverter) sequence(y *yaml.Node, depth int) (*node, error) {
	n := &node{kind: kindList, line: y.Line}
	for _, content := range y.Content {
		item, err := c.convert(content, depth)
		if err != nil {
			return nil, err
		}
		n.append(item)
	}
	return n, nil
}

func (c *yamlConverter) mapping(y *yaml.Node, depth int) (*node, error) {
	n := &node{kind: kindMap, line: y.Line}
	keys := keySet{}
	var merges []*node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := c.convert(y.Content[i], depth)
		if err != nil {
			return nil, err
		}
		value, err := c.convert(y.Content[i+1], depth)
		if err != nil {
			return nil, err
		}
		switch merge := y.Content[i].Tag == "!!merge"; {
		case key.kind == kindMap || key.kind == kindList:
			return nil, errorAt(c.file, key.line, "a key is %s; if this is a template with {{ }}, render it first", key.describe())
		case merge && value.kind == kindList:
			merges = append(merges, value.items...)
		case merge:
			merges = append(merges, value)
		case strings.HasPrefix(key.text, "\u00a0"):
			return nil, errorAt(c.file, key.line, noBreakSpaces)
		default:
			if err := keys.add(c.file, key.text, y.Content[i].Line); err != nil {
				return nil, err
			}
			n.set(key.text, value)
		}
	}
	for _, merged := range merges {
		if merged.kind != kindMap {
			return nil, errorAt(c.file, y.Line, "<< merges maps, and was given %s", merged.describe())
		}
		for i, key := range merged.keys {
			if _, present := keys[key]; !present {
				keys[key] = merged.line
				n.set(key, merged.items[i])
			}
		}
	}
	return n, nil
}

// scalar reads a value as kubectl does, which follows YAML 1.1: yes and off are booleans, and 0644 is octal.
func scalar(y *yaml.Node) *node {
	n := &node{kind: kindString, line: y.Line, text: y.Value}
	if y.Style == 0 {
		switch y.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			n.kind, n.text = kindBool, "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			n.kind, n.text = kindBool, "false"
		}
	}
	switch y.Tag {
	case "!!null":
		n.kind, n.text = kindNull, ""
	case "!!bool", "!!int", "!!float":
		var value any
		if y.Decode(&value) != nil {
			return n
		}
		// JSON has no .inf and no .nan, so they stay text.
		if text, err := json.Marshal(value); err == nil {
			if n.kind, n.text = kindNumber, string(text); y.Tag == "!!bool" {
				n.kind = kindBool
			}
		}
	}
	return n
}

const (
	noBreakSpaces     = "the line is indented with no-break spaces, as text copied from a web page can be; use plain spaces"
	noBreakAfterColon = "a no-break space follows the colon, as in text copied from a web page; use a plain space"
)

var yamlErrorShape = regexp.MustCompile(`^(?:yaml: )?(?:line ([0-9]+): )?(.*)`)

// yamlSyntaxError adds to the parser's message the likely cause, from the lines around the one that it names.
func yamlSyntaxError(file string, text []byte, err error) error {
	parts := yamlErrorShape.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if strings.Contains(parts[2], "exceeded max depth") {
		return tooDeep(file, line)
	}
	number := 0
	for content := range bytes.Lines(text) {
		if number++; number < line-1 {
			continue
		}
		if number > line+1 {
			break
		}
		trimmed := bytes.TrimLeft(content, " ")
		switch {
		case bytes.HasPrefix(trimmed, []byte("\t")):
			return errorAt(file, number, "the line is indented with a tab; YAML takes only spaces")
		case bytes.HasPrefix(trimmed, []byte("\u00a0")):
			return errorAt(file, number, noBreakSpaces)
		case bytes.Contains(trimmed, []byte(":\u00a0")):
			return errorAt(file, number, noBreakAfterColon)
		case bytes.HasPrefix(trimmed, []byte("```")):
			return errorAt(file, number, "the line is a Markdown code fence; remove it")
		case bytes.HasPrefix(trimmed, []byte("{{")):
			return errorAt(file, number, "this is a template; render it first, as with helm template")
		}
	}
	return errorAt(file, max(line, 1), "this is not valid YAML: %s", parts[2])
}
