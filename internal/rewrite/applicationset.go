package rewrite

import (
	"maps"
	"slices"
	"strings"
)

// noteApplicationSet names an ApplicationSet that deploys a chart. Its values are never edited: like a shared base, they
// serve every Application that it generates, and those may be in other clusters, of whose usage nothing is known.
func (t *Tree) noteApplicationSet(o *object) {
	if o.Group != "argoproj.io" || o.Kind != "ApplicationSet" {
		return
	}
	spec := get(o.fields, "spec")
	namespace := textAt(spec, "template", "spec", "destination", "namespace")
	elsewhere := t.options.OnlyNamespace && namespace != "" && !strings.Contains(namespace, "{{") && namespace != t.options.Namespace
	if elsewhere || (!namesChart(spec) && !strings.Contains(textAt(spec, "templatePatch"), "helm")) {
		return
	}
	t.Problems = append(t.Problems, Problem{
		Place: o.Position.String(), Unrendered: true,
		Message: o.Reference() + " is not edited, since its Helm values serve every Application that it generates, in any cluster; " +
			"give this cluster a file in its valueFiles, and pass that to --values with --chart",
	})
}

// namesChart looks everywhere, since each generator may have a template of its own.
func namesChart(node any) bool {
	fields, _ := node.(map[string]any)
	isChart := func(source any) bool { return get(source, "helm") != nil || get(source, "chart") != nil }
	return isChart(fields["source"]) || slices.ContainsFunc(listAt(fields, "sources"), isChart) ||
		slices.ContainsFunc(slices.AppendSeq(slices.Clip(listAt(node)), maps.Values(fields)), namesChart)
}
