package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// reasonCode is a constant of type reason.Code.
type reasonCode struct {
	file, name, value, comment string
}

// topics say where the codes of a package show. Those of any other package are about sizing.
var topics = map[string]string{
	"doctor": "doctor", "hpa": "autoscaling", "autoscale": "autoscaling", "podcount": "autoscaling",
	"project": "projects", "quota": "quota", "sizeclass": "size classes", "strategy": "strategies", "scan": "scan", "notify": "alerts",
}

func writeReasons(p *page, checkout fs.FS) error {
	codes, err := findReasonCodes(checkout)
	if err != nil {
		return err
	}
	byTopic := map[string][]reasonCode{}
	for _, c := range codes {
		topic, found := topics[path.Base(path.Dir(c.file))]
		if !found {
			topic = "sizing"
		}
		byTopic[topic] = append(byTopic[topic], c)
	}
	p.paragraph("# Reason codes")
	p.paragraph("Each outcome has a code and one sentence with the numbers. The same pair is in a `Sizing`'s status, events, the journal, " +
		"the command line and the console. Codes keep their meaning between releases, so scripts and alert rules can match them; sentences may change.")
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		p.paragraph("## " + strings.ToUpper(topic[:1]) + topic[1:])
		p.table("Code", "Meaning")
		slices.SortStableFunc(byTopic[topic], func(a, b reasonCode) int { return strings.Compare(a.value, b.value) })
		for _, c := range byTopic[topic] {
			p.row(code(c.value), predicate(c.name, c.comment))
		}
	}
	return nil
}

// findReasonCodes reads the syntax alone, which is quick and needs no compiler.
func findReasonCodes(checkout fs.FS) (codes []reasonCode, err error) {
	err = fs.WalkDir(checkout, "internal", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(checkout, file)
		if err != nil {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range syntax.Decls {
			if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST {
				found, err := codesIn(file, block)
				if codes = append(codes, found...); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return codes, err
}

func codesIn(file string, block *ast.GenDecl) ([]reasonCode, error) {
	var codes []reasonCode
	for _, spec := range block.Specs {
		constant, ok := spec.(*ast.ValueSpec)
		if !ok || constant.Type == nil || types.ExprString(constant.Type) != "reason.Code" {
			continue
		}
		name, doc := constant.Names[0].Name, constant.Doc
		literal, ok := constant.Values[0].(*ast.BasicLit)
		if !ok {
			return nil, fmt.Errorf("%s: the reason code %s must be a string literal", file, name)
		}
		value, err := strconv.Unquote(literal.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", file, name, err)
		}
		if !block.Lparen.IsValid() {
			doc = block.Doc
		}
		codes = append(codes, reasonCode{file: file, name: name, value: value, comment: doc.Text()})
	}
	return codes, nil
}
