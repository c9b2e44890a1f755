// Package rewrite sets values in the files that workloads are deployed from: plain manifests, Kustomize overlays, Helm
// values, and the inline values of Flux and Argo CD. It renders every edit again, and keeps it only if nothing else has changed.
package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/manifest"
)

// Options say which files to read.
type Options struct {
	// Paths holds files, folders, and - for Stdin.
	Paths []string
	Stdin io.Reader
	// Chart is a chart's folder, archive or reference. Without Paths it is rendered with Values, the last of which is edited.
	// With Paths it stands in for the chart of that name in a HelmRelease or an Application.
	Chart  string
	Values []string
	// Release gives the name of Chart's release, from the chart's own name.
	Release func(chart string) string
	Map     []Mapping
	// Namespace is the one in which a release that names none is rendered. If OnlyNamespace is set, it also runs there,
	// and the releases of others are not rendered.
	Namespace     string
	OnlyNamespace bool
	// Helm is the program. The default is the one on PATH.
	Helm string
}

// Problem is something that cannot be read or written.
type Problem struct {
	Place   string `json:"place"`
	Message string `json:"message"`
	// Detail is Helm's own account of it. That may quote a secret value, so it has no place in a pull request.
	Detail string `json:"detail,omitempty"`
	// Untouched is true if the file gets no change at all because of it.
	Untouched bool `json:"fileUntouched,omitempty"`
	// Unrendered is true for a release whose workloads are not known because of it.
	Unrendered bool `json:"unrendered,omitempty"`
}

func problemOf(err error, untouched bool) Problem {
	p := Problem{Message: err.Error(), Detail: detailOf(err), Untouched: untouched}
	if placed, ok := errors.AsType[*manifest.Error](err); ok {
		p.Place, p.Message = placed.String(), placed.Cause
	}
	return p
}

// Workload is a workload as the files render it.
type Workload struct {
	Place manifest.Position
	// Namespace is empty if the files name none.
	Namespace, Group, Kind, Name string
	// Pod has the template's metadata and spec.
	Pod         *corev1.Pod
	Autoscalers []*hpa.Autoscaler
	// Partial names what the rendering had to do without, if anything. Such a workload may differ from what is deployed.
	Partial string

	object   *object
	template Path
	unit     *unit
	release  *release
}

// Reference names the workload as kubectl does.
func (w *Workload) Reference() string { return w.object.Reference() }

// Immutable reports whether the cluster would refuse a new size, as for a Job that no tool makes anew. That would fail a whole deployment.
func (w *Workload) Immutable() bool {
	if kind := w.Group + "/" + w.Kind; kind != "batch/Job" && kind != "/Pod" {
		return false
	}
	annotation := func(key string) string { return textAt(w.object.fields, "metadata", "annotations", key) }
	return annotation("helm.sh/hook") == "" && annotation("argocd.argoproj.io/hook") == "" &&
		!strings.EqualFold(annotation("kustomize.toolkit.fluxcd.io/force"), "enabled") &&
		!strings.Contains(annotation("argocd.argoproj.io/sync-options"), "Force=true") && get(w.object.fields, "spec", "ttlSecondsAfterFinished") == nil
}

// unit is a source with its rendering. Its files change together or not at all.
type unit struct {
	source
	objects []*object
	// refused is true once a Problem says why it stays as it is.
	refused bool
	// folder is the kustomization that it is, or that lists it. It may be nil.
	folder *kustomization
}

// Tree is the files, rendered.
type Tree struct {
	Workloads []*Workload
	Problems  []Problem

	options Options
	units   []*unit
	helm    *helm
	bases   bases
}

// Open reads and renders. A file that cannot be read is a Problem, and stops no other.
func Open(ctx context.Context, options Options) (_ *Tree, err error) {
	t := &Tree{options: options, helm: &helm{program: options.Helm, charts: map[chartSource]*chart{}}}
	defer func() {
		if err != nil {
			t.Close()
		}
	}()
	if len(options.Paths) == 0 {
		err = t.openChart(ctx)
	} else {
		err = t.openPaths(ctx)
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	t.attachAutoscalers()
	return t, t.checkMap()
}

// Close removes the charts that were fetched.
func (t *Tree) Close() {
	if t.helm.scratch != "" {
		_ = os.RemoveAll(t.helm.scratch) // The system cleans its temporary folder too.
	}
}

func (t *Tree) openPaths(ctx context.Context) error {
	found, err := find(t.options.Paths, t.options.Stdin)
	if err != nil {
		return err
	}
	for _, fault := range found.faults {
		t.Problems = append(t.Problems, problemOf(fault, true))
	}
	t.bases = bases{given: found.folders, around: map[string]map[string][]*kustomization{}}
	var overlays []*overlay
	var broken []string
	built := map[string]bool{}
	for _, k := range found.roots() {
		o := &overlay{kustomization: k, read: map[string]*file{k.path: k.file}}
		if u := t.add(o); u == nil {
			broken = append(append(broken, k.dir), k.uses...)
		} else {
			u.folder = k
		}
		for path := range o.read {
			built[path] = true
		}
		overlays = append(overlays, o)
	}
	claim(overlays, found.folders)
	for _, f := range found.files {
		within := func(dir string) bool { return strings.HasPrefix(f.path, dir+string(filepath.Separator)) }
		// A file that a kustomization beside it does not read is deployed by nothing.
		if ctx.Err() == nil && !built[f.path] && (!f.found || (found.folders[filepath.Dir(f.path)] == nil && !slices.ContainsFunc(broken, within))) {
			if u := t.add(f); u != nil && !f.found && f.path != "" {
				u.folder = listing(f.file)
			}
		}
	}
	t.openReleases(ctx)
	for _, dir := range found.charts {
		if path, _ := realPath(dir); t.helm.charts[chartSource{ref: path}] == nil {
			t.Problems = append(t.Problems, Problem{Place: dir, Message: "this is a chart, which -f passes over; use --chart with --values"})
		}
	}
	return nil
}

// add renders a source. It returns nil if that fails.
func (t *Tree) add(s source) *unit {
	u := &unit{source: s}
	var err error
	if u.objects, err = s.render(nil); err == nil {
		err = t.list(u, u.objects, nil)
	}
	if err != nil {
		t.Problems = append(t.Problems, problemOf(err, true))
		return nil
	}
	t.units = append(t.units, u)
	return u
}

// list adds the workloads among some objects, or none if one of them is faulty.
func (t *Tree) list(u *unit, objects []*object, r *release) error {
	var workloads []*Workload
	for _, o := range objects {
		if o.Kind == "" {
			continue
		}
		pod, _, err := o.Pod()
		if err != nil {
			return err
		} else if pod == nil {
			continue
		}
		path, _ := o.TemplatePath()
		w := &Workload{Place: o.Position, Namespace: o.Namespace, Group: o.Group, Kind: o.Kind, Name: o.Name, Pod: pod, object: o, template: PathOf(path...), unit: u, release: r}
		if r != nil {
			w.Place, w.Partial = r.holder.Position, r.partial
			if w.Namespace == "" {
				w.Namespace = r.namespace
			}
			if r.anywhere && w.Namespace == r.namespace {
				w.Namespace = ""
			}
		}
		workloads = append(workloads, w)
	}
	t.Workloads = append(t.Workloads, workloads...)
	return nil
}

// attachAutoscalers gives each workload the autoscalers that name it, wherever in the files they are.
func (t *Tree) attachAutoscalers() {
	scaling, seen := map[string][]*hpa.Autoscaler{}, map[*release]bool{}
	note := func(objects []*object) {
		for _, o := range objects {
			if a := autoscalerOf(o); a != nil {
				key := a.Spec.ScaleTargetRef.Kind + "/" + a.Spec.ScaleTargetRef.Name
				scaling[key] = append(scaling[key], a)
			}
		}
	}
	for _, u := range t.units {
		note(u.objects)
	}
	for _, w := range t.Workloads {
		if w.release != nil && !seen[w.release] {
			seen[w.release] = true
			note(w.release.objects)
		}
	}
	for _, w := range t.Workloads {
		for _, a := range scaling[w.Kind+"/"+w.Name] {
			if a.Namespace == "" || w.Namespace == "" || a.Namespace == w.Namespace {
				w.Autoscalers = append(w.Autoscalers, a)
			}
		}
	}
}

// autoscalerOf reads a HorizontalPodAutoscaler of any version, or the one that KEDA makes of a ScaledObject and deletes in a pause.
// One with no metrics, as all of version 1 are, tracks CPU.
func autoscalerOf(o *object) *hpa.Autoscaler {
	a := &hpa.Autoscaler{}
	if o.Group == "autoscaling" && o.Kind == "HorizontalPodAutoscaler" {
		if _, err := o.Decode(a); err != nil {
			return nil // The cluster would refuse it too.
		}
		return a
	}
	if o.Group != "keda.sh" || o.Kind != "ScaledObject" {
		return nil
	}
	spec := get(o.fields, "spec")
	a.Namespace, a.Name = o.Namespace, o.Name
	a.Spec.ScaleTargetRef.Kind, a.Spec.ScaleTargetRef.Name = cmp.Or(textAt(spec, "scaleTargetRef", "kind"), "Deployment"), textAt(spec, "scaleTargetRef", "name")
	a.Spec.MinReplicas = new(int32(math.MaxInt32)) // Only the cluster knows whether it has scaled out.
	for _, trigger := range listAt(spec, "triggers") {
		for _, r := range size.Resources {
			if textAt(trigger, "type") == string(r.Name()) && cmp.Or(textAt(trigger, "metricType"), textAt(trigger, "metadata", "type")) != "AverageValue" {
				a.Spec.Metrics = append(a.Spec.Metrics, hpa.UtilizationMetric(r, 100)) // Any percentage keeps the request.
			}
		}
	}
	if len(a.Spec.Metrics) == 0 {
		return nil
	}
	return a
}

// checkMap refuses a mapping that would silently do nothing.
func (t *Tree) checkMap() error {
	for _, m := range t.options.Map {
		if !slices.ContainsFunc(t.Workloads, func(w *Workload) bool { return w.release != nil && m.container(w) != nil }) {
			return fmt.Errorf("--map names the container %s of %s, and no chart renders that", m.Container, m.Workload)
		}
	}
	return nil
}
