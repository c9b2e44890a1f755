package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEveryReasonCodeIsExplainedAndFitsACondition(t *testing.T) {
	codes, err := findReasonCodes(os.DirFS("../../.."))
	if err != nil || len(codes) == 0 {
		t.Fatalf("found %d codes: %v", len(codes), err)
	}
	word := regexp.MustCompile(`^[A-Z][A-Za-z0-9]+$`)
	for _, c := range codes {
		if !strings.HasPrefix(c.comment, c.name+" ") || !word.MatchString(c.value) {
			t.Errorf("%s: %s = %q needs a value in CamelCase, and a comment that starts with its name", c.file, c.name, c.value)
		}
	}
}

func wantLines(t *testing.T, p *page, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(p.String(), line+"\n") {
			t.Errorf("the page lacks %q:\n%s", line, p)
		}
	}
}

func TestReasonsAreListedByTopic(t *testing.T) {
	var p page
	if err := writeReasons(&p, fstest.MapFS{"internal/engine/hpa/reasons.go": {Data: []byte(`package hpa
// Full means that maxReplicas is reached.
const Full reason.Code = "AtMaximum"
// A block's comment is not a code's.
const (
	// Idle means that a | b
	// is zero.
	Idle reason.Code = "Idle"
	other = "Other"
)`)}}); err != nil {
		t.Fatal(err)
	}
	wantLines(t, &p, "## Autoscaling", "| `AtMaximum` | maxReplicas is reached. |\n| `Idle` | A \\| b is zero. |")
}

func TestFieldsOfATypeAreListedOnce(t *testing.T) {
	var p page
	if err := writeAPI(&p, fstest.MapFS{"charts/trimtab/crds/widgets.yaml": {Data: []byte(`
spec:
  names: {kind: Widget, plural: widgets}
  versions:
  - schema:
      openAPIV3Schema:
        required: [cpu]
        properties:
          cpu: &values
            type: object
            description: CPU holds the values.
            properties:
              limit: {x-kubernetes-int-or-string: true, description: Limit is the most.}
          memory: *values
          modes: {type: array, maxItems: 2, description: Modes lists modes., items: {type: string, enum: [Auto, Never]}}`)}}); err != nil {
		t.Fatal(err)
	}
	wantLines(t, &p,
		"| `cpu` | object | **Required.** The values. |",
		"| `cpu.limit` | quantity | The most. |",
		"| `memory` | object | CPU holds the values. It has the fields of `cpu`. |\n| `modes[]` | string | Lists modes. One of `Auto`, `Never`. Up to 2 items. |")
}
