package rewrite

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/text"
)

// helm runs the user's own helm, with their repositories and credentials.
type helm struct {
	program string
	charts  map[chartSource]*chart
	// scratch holds the charts that were fetched.
	scratch string
}

// chartSource is a chart's folder or archive, or else what `helm pull` takes.
type chartSource struct{ ref, repository, version string }

// chart is a chart on disk.
type chart struct {
	path, name string
	// defaults holds its values, with those of each subchart under that one's name.
	defaults any
}

// detailedError keeps Helm's own words, if there are any, out of an error's text.
type detailedError struct {
	error
	detail string
}

func (e *detailedError) Unwrap() error { return e.error }

// Hint is printed below the error, where that ends a command.
func (e *detailedError) Hint() string { return e.detail }

func detailOf(err error) string {
	if detailed, ok := errors.AsType[*detailedError](err); ok {
		return detailed.detail
	}
	return ""
}

func (h *helm) run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, cmp.Or(h.program, "helm"), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	switch said := strings.Join(strings.Fields(stderr.String()), " "); {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("a chart is rendered with helm, which is not on PATH")
	case err != nil:
		return nil, &detailedError{fmt.Errorf("helm %s failed", args[0]), fmt.Sprintf("%.600s", cmp.Or(strings.TrimPrefix(said, "Error: "), err.Error()))}
	}
	return out, nil
}

// open fetches a chart if need be, once.
func (h *helm) open(ctx context.Context, from chartSource) (*chart, error) {
	local, err := realPath(from.ref)
	switch {
	case err == nil && from.repository == "":
		from = chartSource{ref: local}
	case from.repository == "" && (filepath.IsAbs(from.ref) || strings.HasPrefix(from.ref, ".") || !strings.Contains(from.ref, "/")):
		return nil, fmt.Errorf("there is no chart at %s", from.ref)
	default:
		local = ""
	}
	if known := h.charts[from]; known != nil {
		return known, nil
	}
	if local == "" {
		if local, err = h.pull(ctx, from); err != nil {
			return nil, err
		}
	}
	files, err := chartFiles(local)
	if err != nil {
		return nil, fmt.Errorf("reading the chart %s: %w", from.ref, err)
	}
	c := &chart{path: local}
	if c.name, c.defaults = defaultsOf(files, 0); c.name == "" {
		return nil, fmt.Errorf("%s is not a chart: it has no Chart.yaml with a name", from.ref)
	}
	h.charts[from] = c
	return c, nil
}

func (h *helm) pull(ctx context.Context, from chartSource) (archive string, err error) {
	if h.scratch == "" {
		if h.scratch, err = os.MkdirTemp("", "trimtab-charts-"); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(h.scratch, "")
	if err != nil {
		return "", err
	}
	args := []string{"pull", "--destination=" + dir, "--version=" + from.version}
	if strings.HasPrefix(from.repository, "oci://") {
		from.ref = strings.TrimSuffix(from.repository, "/") + "/" + from.ref
	} else {
		args = append(args, "--repo="+from.repository)
	}
	if _, err := h.run(ctx, nil, append(args, "--", from.ref)...); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 {
		return "", cmp.Or(err, fmt.Errorf("helm pull left no archive of %s", from.ref))
	}
	return filepath.Join(dir, entries[0].Name()), nil
}

// template renders a release. The last values go through a pipe, since they may hold secrets.
func (h *helm) template(ctx context.Context, r *release, last any) ([]*object, error) {
	if last == nil {
		last = map[string]any{}
	}
	stdin, err := json.Marshal(last)
	if err != nil {
		return nil, err
	}
	args := []string{"template", "--namespace=" + r.namespace, "--skip-tests"}
	for _, f := range r.layers {
		args = append(args, `--values="`+strings.ReplaceAll(f.path, `"`, `""`)+`"`) // The flag is a list, in the syntax of CSV.
	}
	out, err := h.run(ctx, stdin, slices.Concat(args, []string{"--values=-"}, r.flags, []string{"--", r.name, r.chart.path})...)
	if err != nil {
		return nil, err
	}
	parsed, err := manifest.ParseFound("the chart "+r.chart.name+", as rendered", out)
	if err != nil {
		return nil, errors.New(err.Error())
	}
	return objectsOf(parsed)
}

// holdsDefaults reports whether a chart's file is needed to know its values.
func holdsDefaults(name string) bool {
	return path.Base(name) == "Chart.yaml" || path.Base(name) == "values.yaml" || (path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts")
}

// chartFiles reads those files from a folder or an archive, by their paths in the chart.
func chartFiles(local string) (map[string][]byte, error) {
	if !isFolder(local) {
		data, err := os.ReadFile(local)
		if err != nil {
			return nil, err
		}
		return unpack(data)
	}
	files, root := map[string][]byte{}, os.DirFS(local)
	// Glob follows links, as Helm does.
	for prefix := ""; strings.Count(prefix, "*") < deepestSubchart; prefix += "charts/*/" {
		own, _ := fs.Glob(root, prefix+"*.yaml")
		packed, _ := fs.Glob(root, prefix+"charts/*.tgz")
		for _, name := range slices.DeleteFunc(append(own, packed...), func(name string) bool { return !holdsDefaults(name) }) {
			var err error
			if files[name], err = fs.ReadFile(root, name); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

const deepestSubchart = 6

func unpack(archive []byte) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, errors.New("it is neither a folder nor a .tgz archive")
	}
	files := map[string][]byte{}
	for reader := tar.NewReader(io.LimitReader(unzipped, 2*manifest.MaxFileBytes)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if _, name, _ := strings.Cut(header.Name, "/"); holdsDefaults(name) {
			if files[name], err = io.ReadAll(reader); err != nil {
				return nil, err
			}
		}
	}
}

// defaultsOf gathers the values that a chart and its subcharts ship. They only suggest what to try, so Helm is left to report their faults.
func defaultsOf(files map[string][]byte, depth int) (name string, defaults any) {
	var about any
	_, _ = yaml.Unmarshal(text.Decode(files["Chart.yaml"]), &about), yaml.Unmarshal(text.Decode(files["values.yaml"]), &defaults)
	subcharts := map[string]map[string][]byte{}
	for file, data := range files {
		rest, isSub := strings.CutPrefix(file, "charts/")
		switch dir, inner, inFolder := strings.Cut(rest, "/"); {
		case !isSub || depth == deepestSubchart:
		case !inFolder:
			subcharts[dir], _ = unpack(data)
		case subcharts[dir] == nil:
			subcharts[dir] = map[string][]byte{inner: data}
		default:
			subcharts[dir][inner] = data
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(subcharts)) {
		sub, own := defaultsOf(subcharts[dir], depth+1)
		var keys []string
		for _, dependency := range listAt(about, "dependencies") {
			if textAt(dependency, "name") == sub {
				keys = append(keys, cmp.Or(textAt(dependency, "alias"), sub))
			}
		}
		if len(keys) == 0 {
			keys = []string{sub}
		}
		for _, key := range keys {
			defaults = merge(map[string]any{key: own}, defaults)
		}
	}
	return textAt(about, "name"), defaults
}

// merge lays values over others, as Helm does.
func merge(under, over any) any {
	lower, isMap := under.(map[string]any)
	upper, overIsMap := over.(map[string]any)
	if over == nil && isMap {
		return under
	} else if !isMap || !overIsMap {
		return over
	}
	merged := map[string]any{}
	maps.Copy(merged, lower)
	for key, value := range upper {
		if merged[key] = value; value != nil {
			merged[key] = merge(lower[key], value)
		}
	}
	return merged
}
