package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"trimtab.dev/trimtab/internal/text"
)

// eachDocument parses a file as a stream of JSON values if it is one, else as YAML.
func (s *Set) eachDocument(file string, data []byte, visit func(*yaml.Node) error) error {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return errorAt(file, 0, "the file is compressed; unpack it, or render a chart with helm template")
	}
	// Some editors pad with zeros, or end a file with Ctrl-Z.
	source := lineEnds.Replace(strings.TrimRight(string(text.Decode(data)), "\x00\x1a"))
	if strings.Contains(source, "\x00") {
		return errorAt(file, 0, "the file is not text; save it as UTF-8")
	}
	if err := s.spend(file, estimateValues(source)); err != nil {
		return err
	}
	z := normalizer{file: file}
	take := func(documents []*yaml.Node) (err error) {
		for _, document := range documents {
			aliased := z.aliasBytes
			if document, err = z.normalize(document, nil, 0); err == nil {
				err = s.spend(file, (z.aliasBytes-aliased)/nodeBytes)
			}
			if err == nil {
				err = visit(document)
			}
			if err != nil {
				break
			}
		}
		return err
	}
	documents, notJSON := parseJSON(file, source)
	if notJSON == nil {
		return take(documents)
	}
	if strings.Contains(source, "%YAML") {
		source = versionDirective.ReplaceAllString(source, "")
	}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && looksLikeJSON.MatchString(source):
			return notJSON
		case err != nil:
			return yamlSyntaxError(file, source, err)
		}
		if err := take(document.Content); err != nil {
			return err
		}
	}
}

var (
	lineEnds      = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
	looksLikeJSON = regexp.MustCompile(`^\s*[\[{][\[{\s]*"`)
	// versionDirective is dropped, because the parser refuses 1.2 and the version changes nothing here.
	versionDirective = regexp.MustCompile(`(?m)^%YAML 1\.[0-9].*$`)
)

// parseJSON is needed because YAML takes neither several JSON values in a row nor escaped surrogate pairs.
func parseJSON(file, source string) ([]*yaml.Node, error) {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	// The first of the open nodes collects the documents.
	open := []*yaml.Node{{}}
	for line, offset := 1, 0; ; {
		token, err := decoder.Token()
		end := max(int(decoder.InputOffset()), offset)
		line, offset = line+strings.Count(source[offset:end], "\n"), end
		switch {
		case errors.Is(err, io.EOF) && len(open) == 1:
			return open[0].Content, nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errorAt(file, line, "this is not valid JSON: the file ends too early")
		case err != nil:
			return nil, errorAt(file, line, "this is not valid JSON: %v", err)
		case len(open) > MaxDepth+1:
			return nil, tooDeep(file, line)
		}
		n, parent := &yaml.Node{Kind: yaml.ScalarNode, Line: line}, open[len(open)-1]
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			n.Kind, open = yaml.MappingNode, append(open, n)
		case json.Delim('['):
			n.Kind, open = yaml.SequenceNode, append(open, n)
		case nil:
		default:
			n.Value = fmt.Sprint(token)
		}
		if _, quoted := token.(string); quoted {
			n.Style = yaml.DoubleQuotedStyle
		}
		parent.Content = append(parent.Content, n)
	}
}

const (
	noBreakSpaces     = "the line is indented with no-break spaces, as text copied from a web page can be; use plain spaces"
	noBreakAfterColon = "a no-break space follows the colon, as in text copied from a web page; use a plain space"
)

var yamlErrorShape = regexp.MustCompile(`^(?:yaml: )?(?:line ([0-9]+): )?(.*)`)

// yamlSyntaxError adds to the parser's message the likely cause, from the lines around the one that it names.
func yamlSyntaxError(file, source string, err error) error {
	parts := yamlErrorShape.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if strings.Contains(parts[2], "exceeded max depth") {
		return tooDeep(file, line)
	}
	number := 0
	for content := range strings.Lines(source) {
		if number++; number < line-1 {
			continue
		}
		if number > line+1 {
			break
		}
		trimmed := strings.TrimLeft(content, " ")
		switch {
		case strings.HasPrefix(trimmed, "\t"):
			return errorAt(file, number, "the line is indented with a tab; YAML takes only spaces")
		case strings.HasPrefix(trimmed, "\u00a0"):
			return errorAt(file, number, noBreakSpaces)
		case strings.Contains(trimmed, ":\u00a0"):
			return errorAt(file, number, noBreakAfterColon)
		case strings.HasPrefix(trimmed, "```"):
			return errorAt(file, number, "the line is a Markdown code fence; remove it")
		case strings.HasPrefix(trimmed, "{{"):
			return errorAt(file, number, "this is a template; render it first, as with helm template")
		}
	}
	return errorAt(file, max(line, 1), "this is not valid YAML: %s", parts[2])
}
