package rewrite

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

// bases finds the overlays that the given paths leave out, and that an edit would change too.
type bases struct {
	given map[string]*kustomization
	// around holds the kustomizations below each folder that has been searched, by the folders that they build on.
	around map[string]map[string][]*kustomization
}

// refuse fails for a kustomization on which such an overlay builds. k may be nil.
func (b *bases) refuse(k *kustomization) error {
	if k == nil {
		return nil
	}
	users := b.users(k.dir)
	for _, other := range users {
		if b.given[other.dir] == nil && (!other.gathers || len(users) > 1) {
			return k.fault(errors.New("it is a base of " + shortName(other.dir) + ", and sizes go to overlays; pass the overlay to -f"))
		}
	}
	return nil
}

// users searches a folder's whole repository. Outside of one, it looks only beside the folder.
func (b *bases) users(dir string) []*kustomization {
	top, deepest := dir, -1
	for !isCheckout(top) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	if !isCheckout(top) {
		top, deepest = filepath.Dir(dir), 2
	}
	if b.around[top] == nil {
		users := map[string][]*kustomization{}
		// What cannot be read builds on nothing.
		_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, _ error) error {
			switch {
			case name == ".":
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || strings.Count(name, "/") == deepest):
				return fs.SkipDir
			case isKustomization(name):
				if k, err := readKustomization(filepath.Join(top, name)); err == nil {
					for _, used := range slices.Compact(slices.Sorted(slices.Values(k.uses))) {
						users[used] = append(users[used], k)
					}
				}
			}
			return nil
		})
		b.around[top] = users
	}
	return b.around[top][dir]
}

// isCheckout reports whether a folder is the top of a repository. In a worktree or a submodule, .git is a file.
func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// listing returns the kustomization beside a file that has it among its resources, or nil.
func listing(f *file) *kustomization {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		k, err := readKustomization(shortName(filepath.Join(filepath.Dir(f.path), name)))
		if err == nil && slices.ContainsFunc(listAt(k.fields, "resources"), func(entry any) bool { return filepath.Join(k.dir, textAt(entry)) == f.path }) {
			return k
		}
	}
	return nil
}
