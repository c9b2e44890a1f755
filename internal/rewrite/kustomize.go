package rewrite

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// overlay is a kustomization that no other builds on.
type overlay struct {
	*kustomization
	// read holds the files that its build reads, by path. Those in own feed no other overlay, lie in no base, and are not locked.
	read map[string]*file
	own  []*file
}

// disk gives Kustomize the files as they were first read, or as edited.
type disk struct {
	filesys.FileSystem
	read   map[string]*file
	edited map[*file][]byte
}

func (d disk) ReadFile(name string) ([]byte, error) {
	path, err := realPath(name)
	if err != nil {
		return nil, err
	}
	if d.read[path] == nil {
		f, err := readFile(shortName(path))
		if err != nil {
			return nil, err
		}
		d.read[path] = f
	}
	if data, edited := d.edited[d.read[path]]; edited {
		return data, nil
	}
	return d.read[path].data, nil
}

func (o *overlay) render(edited map[*file][]byte) ([]*object, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // As Flux builds.
	built, err := krusty.MakeKustomizer(options).Run(disk{filesys.MakeFsOnDisk(), o.read, edited}, o.dir)
	var data []byte
	if err == nil {
		data, err = built.AsYaml()
	}
	if err != nil {
		return nil, &manifest.Error{Position: manifest.Position{File: o.name}, Cause: "Kustomize cannot build it: " + withoutSecrets(err.Error())}
	}
	parsed, err := manifest.Parse(o.name+", as built", data)
	if err != nil {
		return nil, err
	}
	objects, err := objectsOf(parsed)
	for _, each := range objects {
		each.Position = manifest.Position{File: o.name}
	}
	return objects, err
}

// withoutSecrets cuts the error of a generator, which repeats the line that it could not read. A problem goes into a pull request.
func withoutSecrets(cause string) string {
	if before, rest, cut := strings.Cut(cause, "loading KV pairs: "); cut && !strings.Contains(rest, "no such file") {
		return before + "a generator's input is faulty. 'kustomize build' shows where; that is left out here, since it may be a secret"
	}
	return cause
}

// nameBefore is the name by which the overlay's patches know an object.
func (o *overlay) nameBefore(rendered *object) string {
	return strings.TrimSuffix(strings.TrimPrefix(rendered.Name, textAt(o.fields, "namePrefix")), textAt(o.fields, "nameSuffix"))
}

// spot is a place in one of the overlay's own files that may feed a value.
type spot struct {
	file *file
	from yamledit.Node
	// path is empty for a scalar that is there, and else leads to one that could be added.
	path Path
}

var feedingKey = regexp.MustCompile(`(?i)cpu|mem|^value$`)

// spots lists the scalars that have a value which is to change, and the documents that name a changed container but lack the value.
func (o *overlay) spots(changes []*change) (spots []spot) {
	present := map[string]bool{}
	for _, c := range changes {
		present[textAt(c.object.fields, c.path...)] = true
	}
	for _, f := range o.own {
		syntax, err := f.syntax()
		if err != nil {
			continue // A generator reads files of any kind.
		}
		roots := slices.Clone(syntax.Roots)
		for i := 0; i < len(roots); i++ {
			roots[i].Entries(func(key string, value yamledit.Node) {
				switch text := value.Text(); {
				case key == "patch" || key == "values":
					roots = append(roots, value.Documents()...)
				case key == "patchesStrategicMerge":
					for _, patch := range value.Items() {
						roots = append(roots, patch.Documents()...)
					}
				case feedingKey.MatchString(key) && amountShape.MatchString(text) && (present[text] || !strings.ContainsAny(text, "mMGKi")):
					spots = append(spots, spot{file: f, from: value})
				}
			})
		}
		named := documents(roots)
		for _, c := range changes {
			for _, n := range named[o.nameBefore(c.object)] {
				if n.Get("kind").Text() == c.object.Kind && n.Get(c.path...).Text() == "" {
					spots = append(spots, spot{f, n, c.path})
				}
			}
		}
	}
	return spots
}

// feeds builds once with a mark in each spot, and returns the spot that each change can be made in.
func (o *overlay) feeds(objects []*object, changes []*change) map[string]spot {
	var mark marks
	marked, all := map[string]spot{}, edits{}
	for _, s := range o.spots(changes) {
		value := yamledit.Value{Text: mark.next("m")}
		if edit, err := all.of(s.file); err == nil {
			if _, err := edit.Set(s.from, s.path, value); err == nil {
				marked[value.Text] = s
			}
		}
	}
	// Where the marks cannot be built, a patch will do.
	edited, err := all.bytes()
	if err != nil || len(marked) == 0 {
		return nil
	}
	probed, err := o.render(edited)
	if err != nil {
		return nil
	}
	feeds, wanted := map[string]spot{}, map[string]string{}
	for _, c := range changes {
		wanted[c.key()] = c.value.Text
	}
	for text, landed := range landings(objects, probed) {
		// A patch that serves several workloads is no place for a new value, nor for one that only some of them need.
		agree := !slices.ContainsFunc(landed, func(d difference) bool { return wanted[d.key()] != wanted[landed[0].key()] })
		if s, isMark := marked[text]; isMark && agree && (len(s.path) == 0 || len(landed) == 1) {
			for _, d := range landed {
				feeds[d.key()] = s
			}
		}
	}
	return feeds
}

// place changes the values that the overlay's own files set, and adds a patch for each object that takes others from a base.
func (o *overlay) place(objects []*object, changes []*change) (edits, error) {
	all, feeds, rest := edits{}, o.feeds(objects, changes), map[*object][]*change{}
	for _, c := range changes {
		if s, fed := feeds[c.key()]; !fed {
			c.file, rest[c.object] = o.file, append(rest[c.object], c)
		} else if err := all.set(c, s.file, s.from, s.path); err != nil {
			return nil, err
		}
	}
	namespaces := sync.OnceValue(func() map[string][]string { return o.namespacesBefore(objects) })
	for _, rendered := range objects {
		if len(rest[rendered]) == 0 {
			continue
		}
		fields, err := o.patch(rendered, namespaces()[rendered.Kind+"/"+rendered.Name], rest[rendered])
		if err != nil {
			return nil, o.fault(err)
		}
		edit, err := all.of(o.file)
		if err != nil {
			return nil, err
		}
		syntax, _ := o.syntax()
		if err := edit.Append(syntax.Roots[0], Path{"patches"}, fields); err != nil {
			return nil, o.fault(fmt.Errorf("a patch cannot be added: %w", err))
		}
	}
	return all, nil
}

// claim works out which files each overlay may edit. folders holds the folder of every kustomization that is known.
func claim(overlays []*overlay, folders map[string]*kustomization) {
	readers := map[string]int{}
	for _, o := range overlays {
		for path := range o.read {
			readers[path]++
		}
	}
	for _, o := range overlays {
		for _, path := range slices.Sorted(maps.Keys(o.read)) {
			dir := filepath.Dir(path)
			for folders[dir] == nil && dir != filepath.Dir(dir) {
				dir = filepath.Dir(dir)
			}
			if dir == o.dir && readers[path] == 1 && o.read[path].locked() == nil {
				o.own = append(o.own, o.read[path])
			}
		}
	}
}
