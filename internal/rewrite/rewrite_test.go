package rewrite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// folder writes files into a new working folder. Each starts at a line "== NAME".
func folder(t *testing.T, files string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, part := range strings.Split("\n"+strings.TrimLeft(files, "\n"), "\n== ")[1:] {
		name, content, _ := strings.Cut(part, "\n")
		must(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(strings.TrimSuffix(content, "\n")+"\n"), 0o600)))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(name)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

// wishesOf reads lines such as "api app requests.cpu 250m", or with "@KEY" for an annotation. It leaves out what the files have already.
func wishesOf(tree *Tree, lines []string) (wishes []*Wish) {
	for _, line := range lines {
		part := strings.Fields(line)
		for _, w := range tree.Workloads {
			wish := &Wish{Workload: w, Container: part[1], Value: yamledit.Value{Text: part[3]}}
			wish.Path = ResourcesPath(&w.Pod.Spec, part[1]).Then(PathOf(strings.Split(part[2], ".")...)...)
			if key, annotation := strings.CutPrefix(part[2], "@"); annotation {
				wish.Path, wish.Value.String = Path{"metadata", "annotations", key}, true
			}
			if c := wish.change(); w.Name == part[0] && !sameAmount(get(c.object.fields, c.path...), part[3]) {
				wishes = append(wishes, wish)
			}
		}
	}
	return wishes
}

// apply edits and writes. It returns the files that changed, and the problems.
func apply(t *testing.T, options Options, lines ...string) (changed map[string]string, problems string) {
	t.Helper()
	before := contents(t)
	tree, err := Open(t.Context(), options)
	must(t, err)
	defer tree.Close()
	edited, err := tree.Plan(t.Context(), wishesOf(tree, lines))
	must(t, errors.Join(err, Write(t.Context(), edited)))
	changed = contents(t)
	for name, content := range before {
		if changed[name] == content {
			delete(changed, name)
		}
	}
	for _, p := range tree.Problems {
		problems += strings.TrimSuffix(p.Place+": "+p.Message+": "+p.Detail, ": ") + "\n"
	}
	return changed, problems
}

// applyOnce requires that there is no problem, that just these files change, and that a second run finds nothing to do.
func applyOnce(t *testing.T, options Options, files string, lines ...string) map[string]string {
	t.Helper()
	changed, problems := apply(t, options, lines...)
	if problems != "" || len(changed) != len(strings.Fields(files)) {
		t.Fatalf("%s changed: %v", problems, changed)
	}
	for _, name := range strings.Fields(files) {
		if changed[name] == "" {
			t.Fatalf("%s is not among %v", name, changed)
		}
	}
	if again, problems := apply(t, options, lines...); len(again) > 0 || problems != "" {
		t.Fatalf("a second run had %s and changed %v", problems, again)
	}
	return changed
}

func same(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func deployment(name, resources string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: ` + name + `}
spec:
  template:
    spec:
      containers:
      - name: app
        resources: ` + resources + "\n"
}

func TestBadInputIsNamedAndStopsNoOtherFile(t *testing.T) {
	folder(t, "== k/broken.yaml\na: 1\n\tb: 2\n== k/notes.yaml\nowner: ann\n== k/good.yaml\n"+deployment("good", "{requests: {cpu: 1}}")+
		"== k/shared.yaml\n"+deployment("shared", "&all\n          requests:\n            cpu: 1\n      - {name: log, resources: *all}\n---")+deployment("beside", "{}"))
	changed, problems := apply(t, Options{Paths: []string{"k"}}, "good app requests.cpu 250m", "shared app requests.cpu 250m", "beside app requests.cpu 250m")
	same(t, "k/broken.yaml:2: the line is indented with a tab; YAML takes only spaces\n"+
		"k/shared.yaml:11: one value sets both requests.cpu of container app in deployment/shared and requests.cpu of container log in deployment/shared, "+
		"which need different sizes; give each a value of its own\n", problems)
	if len(changed) != 1 || changed["k/good.yaml"] != deployment("good", "{requests: {cpu: 250m}}") {
		t.Errorf("these changed: %v", changed)
	}
	if _, problems := apply(t, Options{Paths: []string{"k/shared.yaml"}}, "shared app requests.cpu 250m", "shared log requests.cpu 50m"); !strings.Contains(problems, "shared.yaml:11: one value") {
		t.Errorf("two sizes for one value gave %q", problems)
	}
	applyOnce(t, Options{Paths: []string{"k/shared.yaml"}}, "k/shared.yaml", "shared app requests.cpu 250m", "shared log requests.cpu 250m")
}

func TestAWriteIsWholeOrNothing(t *testing.T) {
	for name, spoil := range map[string]func(cancel func()) error{
		"interrupted":       func(cancel func()) error { cancel(); return nil },
		"read-only":         func(func()) error { return os.Chmod("b.yaml", 0o400) },
		"changed meanwhile": func(func()) error { return os.WriteFile("b.yaml", []byte("# mine\n"), 0o600) },
		"deleted meanwhile": func(func()) error { return os.Remove("b.yaml") },
	} {
		t.Run(name, func(t *testing.T) {
			folder(t, "== a.yaml\n"+deployment("a", "{}")+"== b.yaml\n"+deployment("b", "{}"))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			tree, err := Open(ctx, Options{Paths: []string{"."}})
			must(t, err)
			edited, err := tree.Plan(ctx, wishesOf(tree, []string{"a app requests.cpu 1", "b app requests.cpu 1"}))
			must(t, errors.Join(err, spoil(cancel)))
			before := contents(t)
			if err := Write(ctx, edited); err == nil || len(edited) != 2 || !cmp.Equal(before, contents(t)) {
				t.Errorf("it gave %v, and left %v", err, contents(t))
			}
		})
	}
}

func TestAWriteKeepsLinksAndPermissions(t *testing.T) {
	folder(t, "== real/a.yaml\n"+deployment("a", "{}")+"== k/notes.txt\n")
	must(t, errors.Join(os.Symlink("../real/a.yaml", "k/a.yaml"), os.Chmod("real/a.yaml", 0o664)))
	applyOnce(t, Options{Paths: []string{"k", "real"}}, "k/a.yaml real/a.yaml", "a app requests.cpu 1")
	link, _ := os.Lstat("k/a.yaml")
	if file, _ := os.Stat("real/a.yaml"); link.Mode()&fs.ModeSymlink == 0 || file.Mode() != 0o664 {
		t.Errorf("the link is %s, and the file %s", link.Mode(), file.Mode())
	}
}
