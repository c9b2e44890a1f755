package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
)

// eachDocument parses a file as a stream of JSON values if it is one, else as YAML.
// YAML alone would not do: it takes neither several JSON values in a row nor escaped surrogate pairs.
func eachDocument(file string, text []byte, visit func(*node) error) error {
	start := bytes.TrimSpace(text)
	if len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return eachYAMLDocument(file, text, visit)
	}
	documents, err := parseJSON(file, text)
	if syntax, ok := errors.AsType[*jsonSyntaxError](err); ok {
		// It may be YAML in flow style. If it is not, the error to show is that of the language which it looks like.
		documents = nil
		err = eachYAMLDocument(file, text, func(n *node) error {
			documents = append(documents, n)
			return nil
		})
		if err != nil && bytes.HasPrefix(bytes.TrimLeft(start, "[{ \t\n"), []byte(`"`)) {
			err = errorAt(file, syntax.line, "this is not valid JSON: %s", syntax.cause)
		}
	}
	for _, document := range documents {
		if err == nil {
			err = visit(document)
		}
	}
	return err
}

type jsonSyntaxError struct {
	line  int
	cause string
}

func (e *jsonSyntaxError) Error() string { return e.cause }

type jsonParser struct {
	file    string
	text    []byte
	decoder *json.Decoder
	// line is that of offset.
	line, offset int
}

func parseJSON(file string, text []byte) ([]*node, error) {
	p := jsonParser{file: file, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	p.decoder.UseNumber()
	var documents []*node
	for len(bytes.TrimLeft(text[p.offset:], " \t\n")) > 0 {
		document, err := p.value(0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	offset := max(int(p.decoder.InputOffset()), p.offset)
	p.line += bytes.Count(p.text[p.offset:offset], []byte{'\n'})
	p.offset = offset
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &jsonSyntaxError{p.line, "the file ends too early"}
	case err != nil:
		return nil, &jsonSyntaxError{p.line, err.Error()}
	}
	return token, nil
}

func (p *jsonParser) value(depth int) (*node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	n := &node{line: p.line}
	switch token := token.(type) {
	case string:
		n.kind, n.text = kindString, token
	case json.Number:
		n.kind, n.text = kindNumber, wholeIfExact(token.String())
	case bool:
		n.kind, n.text = kindBool, strconv.FormatBool(token)
	case json.Delim:
		if depth >= MaxDepth {
			return nil, tooDeep(p.file, p.line)
		}
		if n.kind = kindList; token == '{' {
			n.kind = kindMap
		}
		err = p.members(n, depth+1)
	}
	return n, err
}

func (p *jsonParser) members(n *node, depth int) error {
	keys := keySet{}
	for p.decoder.More() {
		var key string
		if n.kind == kindMap {
			token, err := p.token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
			if err := keys.add(p.file, key, p.line); err != nil {
				return err
			}
		}
		value, err := p.value(depth)
		switch {
		case err != nil:
			return err
		case n.kind == kindMap:
			n.set(key, value)
		default:
			n.append(value)
		}
	}
	_, err := p.token()
	return err
}

// wholeIfExact spells 8080.0 as 8080, since kubectl takes it for an integer field.
func wholeIfExact(number string) string {
	whole, fraction, found := strings.Cut(number, ".")
	if found && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

// keySet holds the line of each key of one map.
type keySet map[string]int

// add refuses a repeated key. kubectl would keep one of the two, and which was meant is anyone's guess.
func (s keySet) add(file, key string, line int) error {
	first, repeated := s[key]
	switch {
	case !repeated:
		s[key] = line
		return nil
	case key == "apiVersion" || key == "kind":
		return errorAt(file, line, "the key %q is already on line %d; is a --- missing between two objects?", key, first)
	default:
		return errorAt(file, line, "the key %q is already on line %d; keep one", key, first)
	}
}

func tooDeep(file string, line int) error {
	return errorAt(file, line, "lists and maps nest more than %d deep", MaxDepth)
}
