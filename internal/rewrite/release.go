package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// release is a chart with values, of which the last can be edited.
type release struct {
	name, namespace string
	// anywhere is true if nothing names its namespace, so that namespace only stands in for it.
	anywhere bool
	from     chartSource
	chart    *chart
	// otherTool is what renders it in place of Helm, if anything does.
	otherTool string
	// layers are the files of values that come first, and flags what Helm applies after all values.
	layers []*file
	flags  []string
	// holder has the last values, at valuesPath.
	holder     *object
	valuesPath Path
	partial    string
	objects    []*object
}

func (r *release) values() any { return get(r.holder.fields, r.valuesPath...) }

// openChart renders the chart of the command line.
func (t *Tree) openChart(ctx context.Context) (err error) {
	r := &release{namespace: t.options.Namespace, anywhere: !t.options.OnlyNamespace}
	if r.chart, err = t.helm.open(ctx, chartSource{ref: t.options.Chart}); err != nil {
		return err
	}
	names := t.options.Values
	if len(names) == 0 && !isFolder(r.chart.path) {
		return errors.New("a packed chart's values cannot be edited; name your own file with --values")
	} else if len(names) == 0 {
		names = []string{filepath.Join(t.options.Chart, "values.yaml")}
	}
	u := &unit{}
	for _, name := range names {
		f, err := readFile(name)
		if err != nil {
			return err
		}
		u.source, r.layers = values{f}, append(r.layers, f)
		if u.objects, err = u.render(nil); err != nil {
			return err
		}
	}
	r.name, r.layers, r.holder, t.units = t.options.Release(r.chart.name), r.layers[:len(names)-1], u.objects[0], []*unit{u}
	if r.objects, err = t.helm.template(ctx, r, r.values()); err != nil {
		return err
	}
	return t.list(u, r.objects, r)
}

// openReleases renders each HelmRelease and Application among the objects.
func (t *Tree) openReleases(ctx context.Context) {
	sources := map[string][]*object{}
	for _, u := range t.units {
		for _, o := range u.objects {
			if o.Group == "source.toolkit.fluxcd.io" {
				sources[o.Kind+"/"+o.Name] = append(sources[o.Kind+"/"+o.Name], o)
			}
		}
	}
	for _, u := range t.units {
		for _, o := range u.objects {
			t.noteApplicationSet(o)
			for _, r := range releasesOf(o, sources) {
				r.anywhere = r.namespace == "" && !t.options.OnlyNamespace
				r.holder, r.namespace = o, cmp.Or(r.namespace, t.options.Namespace)
				if t.options.OnlyNamespace && r.namespace != t.options.Namespace {
					continue
				}
				if err := t.openRelease(ctx, u, r); err != nil {
					t.Problems = append(t.Problems, Problem{
						Place: o.Position.String(), Message: fmt.Sprintf("%s cannot be rendered: %v", o.Reference(), err), Detail: detailOf(err), Unrendered: true,
					})
				}
			}
		}
	}
}

func (t *Tree) openRelease(ctx context.Context, u *unit, r *release) (err error) {
	if r.otherTool != "" {
		// Argo CD refuses a source that has the settings of two tools.
		return fmt.Errorf("its source has %q, so Argo CD takes no Helm values there; use --chart with --values", r.otherTool)
	}
	if t.options.Chart != "" {
		given, err := t.helm.open(ctx, chartSource{ref: t.options.Chart})
		if err != nil {
			return err
		}
		if given.name == filepath.Base(r.from.ref) {
			r.chart = given
		}
	}
	switch {
	case r.chart != nil:
	case r.from.repository == "" && !filepath.IsAbs(r.from.ref) && !strings.HasPrefix(r.from.ref, "oci://"):
		return fmt.Errorf("the files do not say where its chart %s is; add its source to -f, or pass the chart to --chart", r.from.ref)
	default:
		if r.chart, err = t.helm.open(ctx, r.from); err != nil {
			return err
		}
	}
	if r.objects, err = t.helm.template(ctx, r, r.values()); err != nil {
		return err
	}
	return t.list(u, r.objects, r)
}

func releasesOf(o *object, sources map[string][]*object) (releases []*release) {
	if o.Group == "helm.toolkit.fluxcd.io" && o.Kind == "HelmRelease" {
		return []*release{fluxRelease(o, sources)}
	}
	for _, source := range argoSources(o) {
		if r := argoRelease(o, source); r != nil {
			releases = append(releases, r)
		}
	}
	return releases
}

func fluxRelease(o *object, sources map[string][]*object) *release {
	spec := get(o.fields, "spec")
	target := textAt(spec, "targetNamespace")
	r := &release{
		name: cmp.Or(textAt(spec, "releaseName"), strings.TrimPrefix(target+"-"+o.Name, "-")), namespace: cmp.Or(target, o.Namespace),
		valuesPath: Path{"spec", "values"}, from: chartSource{ref: textAt(spec, "chart", "spec", "chart"), version: textAt(spec, "chart", "spec", "version")},
	}
	for _, field := range []string{"valuesFrom", "postRenderers"} {
		if len(listAt(spec, field)) > 0 {
			r.partial = "its " + field
		}
	}
	if len(listAt(spec, "chart", "spec", "valuesFiles")) > 0 {
		r.partial = "its valuesFiles"
	}
	ref := get(spec, "chartRef")
	if ref == nil {
		ref = get(spec, "chart", "spec", "sourceRef")
	}
	namespace := cmp.Or(textAt(ref, "namespace"), o.Namespace)
	candidates := sources[textAt(ref, "kind")+"/"+textAt(ref, "name")]
	var source any
	if i := slices.IndexFunc(candidates, func(s *object) bool { return s.Namespace == namespace || s.Namespace == "" }); i >= 0 {
		source = get(candidates[i].fields, "spec")
	}
	switch textAt(ref, "kind") {
	case "HelmRepository":
		r.from.repository = textAt(source, "url")
	case "OCIRepository":
		r.from = chartSource{ref: cmp.Or(textAt(source, "url"), textAt(ref, "name")), version: cmp.Or(textAt(source, "ref", "semver"), textAt(source, "ref", "tag"))}
	default:
		r.from.ref = cmp.Or(inCheckout(o.Position, r.from.ref), r.from.ref, textAt(ref, "name"))
	}
	return r
}

// inCheckout finds a chart by its path from the top of the repository that holds a file, or returns "".
func inCheckout(at manifest.Position, chart string) string {
	dir, err := realPath(filepath.Dir(at.File))
	for ; err == nil && chart != ""; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, chart); isChart(path) {
			return path
		} else if dir == filepath.Dir(dir) || isCheckout(dir) {
			break
		}
	}
	return ""
}

// argoSources lists where an Application keeps its sources.
func argoSources(o *object) (paths []Path) {
	if o.Group != "argoproj.io" || o.Kind != "Application" {
		return nil
	}
	for i := range listAt(o.fields, "spec", "sources") {
		paths = append(paths, Path{"spec", "sources", i})
	}
	if len(paths) == 0 {
		return []Path{{"spec", "source"}}
	}
	return paths
}

// argoRelease returns nil for a source that is no chart.
func argoRelease(o *object, at Path) *release {
	source := get(o.fields, at...)
	r := &release{
		name: cmp.Or(textAt(source, "helm", "releaseName"), o.Name), namespace: textAt(o.fields, "spec", "destination", "namespace"),
		valuesPath: at.Then("helm", "valuesObject"),
	}
	// Argo CD reads the text only where there is no object.
	if get(source, "helm", "valuesObject") == nil && get(source, "helm", "values", yamledit.Inside) != nil {
		r.valuesPath = at.Then("helm", "values", yamledit.Inside)
	}
	local := inCheckout(o.Position, textAt(source, "path"))
	switch repository := textAt(source, "repoURL"); {
	case textAt(source, "chart") != "":
		if !strings.Contains(repository, "://") {
			repository = "oci://" + repository
		}
		r.from = chartSource{textAt(source, "chart"), repository, textAt(source, "targetRevision")}
	case local == "" && get(source, "helm") == nil:
		return nil
	default:
		r.from.ref = cmp.Or(local, textAt(source, "path"))
	}
	for _, tool := range []string{"plugin", "kustomize", "directory"} {
		if get(source, tool) != nil {
			r.otherTool = tool
		}
	}
	if len(listAt(source, "helm", "fileParameters")) > 0 {
		r.partial = "its fileParameters"
	}
	for _, name := range listAt(source, "helm", "valueFiles") {
		if f, err := readFile(filepath.Join(local, textAt(name))); err == nil && local != "" {
			r.layers = append(r.layers, f)
		} else {
			r.partial = "the values in " + textAt(name)
		}
	}
	for _, parameter := range listAt(source, "helm", "parameters") {
		flag := "--set="
		if get(parameter, "forceString") == true {
			flag = "--set-string="
		}
		value := textAt(parameter, "value")
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(value, ",", `\,`)
		}
		r.flags = append(r.flags, flag+textAt(parameter, "name")+"="+value)
	}
	return r
}
