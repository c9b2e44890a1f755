package rewrite

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/text"
)

// kustomization is a folder's kustomization file.
type kustomization struct {
	*file
	dir    string
	fields map[string]any
	// uses holds the folders that it builds on. gathers is true if it does nothing but list several of them.
	uses    []string
	gathers bool
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// readKustomization leaves it to Kustomize to word what is wrong with the file.
func readKustomization(name string) (*kustomization, error) {
	f, err := readFile(name)
	if err != nil {
		return nil, err
	}
	k := &kustomization{file: f}
	if k.dir, err = realPath(filepath.Dir(name)); err != nil {
		return nil, f.fault(err)
	}
	unparsed := yaml.Unmarshal(text.Decode(f.data), &k.fields) != nil
	fields := maps.Clone(k.fields)
	entries := slices.Concat(listAt(fields, "resources"), listAt(fields, "bases"), listAt(fields, "components"))
	if unparsed {
		// An overlay that does not parse still has its bases, so any word of it may name one.
		for word := range strings.FieldsFuncSeq(string(text.Decode(f.data)), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[],"'`, r) }) {
			entries = append(entries, word)
		}
	}
	for _, entry := range entries {
		if dir, err := realPath(filepath.Join(k.dir, textAt(entry))); err == nil && isFolder(dir) && dir != k.dir {
			k.uses = append(k.uses, dir)
		}
	}
	for _, key := range []string{"apiVersion", "kind", "resources", "bases"} {
		delete(fields, key)
	}
	k.gathers = len(fields) == 0 && len(k.uses) > 1 && len(k.uses) == len(entries)
	return k, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// findings is what some paths hold.
type findings struct {
	files   []plain
	folders map[string]*kustomization
	charts  []string
	faults  []error
	seen    map[string]bool
}

func find(paths []string, stdin io.Reader) (*findings, error) {
	found := &findings{folders: map[string]*kustomization{}, seen: map[string]bool{}}
	for _, path := range paths {
		var err error
		switch {
		case path == manifest.Stdin:
			var f *file
			f, err = readFrom("stdin", "", stdin)
			found.files = append(found.files, plain{file: f})
		case isFolder(path):
			err = found.walk(path)
		default:
			err = found.add(path, false)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (found *findings) add(name string, inFolder bool) error {
	if isKustomization(name) {
		k, err := readKustomization(name)
		if err == nil {
			found.folders[k.dir] = k
		}
		return err
	}
	f, err := readFile(name)
	if err == nil && !found.seen[f.path] {
		found.seen[f.path], found.files = true, append(found.files, plain{f, inFolder})
	}
	return err
}

// walk passes over what manifest.ReadPaths does, and over charts, whose templates are not YAML.
func (found *findings) walk(folder string) error {
	root, entries := folder+string(filepath.Separator), 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			found.faults = append(found.faults, (&file{name: path}).fault(err))
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() && isChart(path):
			found.charts, entries = append(found.charts, filepath.Clean(path)), entries+1
			return fs.SkipDir
		case hidden || entry.IsDir():
		case isKustomization(path) || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			entries++
			if err := found.add(path, true); err != nil {
				found.faults = append(found.faults, err)
			}
		}
		return nil
	})
	if err == nil && entries == 0 && len(found.faults) == 0 {
		return fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", folder)
	}
	return err
}

func isChart(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

// roots lists the kustomizations that no other builds on. One that only gathers others leaves that part to them.
func (found *findings) roots() (roots []*kustomization) {
	users := map[string]int{}
	for _, k := range found.folders {
		for _, dir := range k.uses {
			users[dir]++
		}
	}
	var add func(k *kustomization)
	add = func(k *kustomization) {
		if !k.gathers || slices.ContainsFunc(k.uses, func(dir string) bool { return users[dir] > 1 || found.folders[dir] == nil }) {
			roots = append(roots, k)
			return
		}
		for _, dir := range k.uses {
			add(found.folders[dir])
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(found.folders)) {
		if k := found.folders[dir]; users[dir] == 0 && textAt(k.fields, "kind") != "Component" {
			add(k)
		}
	}
	return roots
}
