package rewrite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
	"trimtab.dev/trimtab/internal/text"
)

// file is a file as it was read.
type file struct {
	// name is for people. path has no links in it, and is empty for standard input.
	name, path string
	data       []byte
	// syntax is parsed when the first value is looked for.
	syntax func() (*yamledit.File, error)
}

func newFile(name, path string, data []byte) *file {
	return &file{name: name, path: path, data: data, syntax: sync.OnceValues(func() (*yamledit.File, error) { return yamledit.Parse(data) })}
}

func (f *file) fault(err error) error {
	if _, placed := errors.AsType[*manifest.Error](err); placed || err == nil {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &manifest.Error{Position: manifest.Position{File: f.name}, Cause: err.Error()}
}

var (
	sopsSeal      = regexp.MustCompile(`\bmac"?:\s*["']?ENC\[`)
	generatedHead = regexp.MustCompile(`\A(?:\s*(?:#.*|---)\r?\n)*?\s*#.*DO NOT EDIT`)
)

// locked says why an edit would ruin the file or be lost, if it would.
func (f *file) locked() error {
	switch source := text.Decode(f.data); {
	case f.path == "":
	case sopsSeal.Match(source):
		return f.fault(errors.New("SOPS has sealed it, and could not decrypt it after an edit; keep the sizes in another file"))
	case generatedHead.Match(source):
		return f.fault(errors.New("it is marked DO NOT EDIT; pass the files that it is made from"))
	}
	return nil
}

func realPath(name string) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// shortName is a path as seen from the working folder, if it lies below that.
func shortName(path string) string {
	if here, err := realPath("."); err == nil {
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}

func readFile(name string) (*file, error) {
	named := &file{name: name}
	path, err := realPath(name)
	if err != nil {
		return nil, named.fault(err)
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, named.fault(err)
	}
	defer source.Close()
	return readFrom(name, path, source)
}

func readFrom(name, path string, source io.Reader) (*file, error) {
	data, err := io.ReadAll(io.LimitReader(source, manifest.MaxFileBytes+1))
	f := newFile(name, path, data)
	if len(data) > manifest.MaxFileBytes {
		_, err = manifest.Parse(name, data) // It words the refusal.
	}
	return f, f.fault(err)
}

// edits gathers the changes to a source's files.
type edits map[*file]*yamledit.Edit

func (e edits) of(f *file) (*yamledit.Edit, error) {
	if e[f] == nil {
		syntax, err := f.syntax()
		if err != nil {
			return nil, f.fault(err)
		}
		e[f] = syntax.Edit()
	}
	return e[f], nil
}

// set writes a change at a path below a node. A place that is given two values keeps the first, and the check by rendering tells of it.
func (e edits) set(c *change, f *file, from yamledit.Node, path Path) error {
	edit, err := e.of(f)
	if err != nil {
		return err
	}
	c.file = f
	if c.at, err = edit.Set(from, path, c.value); err != nil && !errors.Is(err, yamledit.ErrShared) {
		return &manifest.Error{Position: c.place(), Cause: describe(c.object, c.path) + " cannot be written here: " + err.Error()}
	}
	return nil
}

func (e edits) bytes() (map[*file][]byte, error) {
	edited := map[*file][]byte{}
	for f, edit := range e {
		data, err := edit.Bytes()
		if err != nil {
			return nil, f.fault(err)
		}
		edited[f] = data
	}
	return edited, nil
}

// source is something that renders to objects, and whose files can be edited.
type source interface {
	// render takes the bytes of the files that have been edited.
	render(edited map[*file][]byte) ([]*object, error)
	// place finds where in the files each change belongs. objects is the rendering before them.
	place(objects []*object, changes []*change) (edits, error)
}

// plain is a file of manifests.
type plain struct {
	*file
	// found is true for a file in a folder, which may hold anything.
	found bool
}

func (p plain) render(edited map[*file][]byte) ([]*object, error) {
	data, parse := p.data, manifest.Parse
	if edited[p.file] != nil {
		data = edited[p.file]
	}
	if p.found {
		parse = manifest.ParseFound
	}
	parsed, err := parse(p.name, data)
	if err != nil {
		return nil, err
	}
	return objectsOf(parsed)
}

// documents lists the objects among some documents by name. It looks into lists only so deep, since an alias can make one hold itself.
func documents(nodes []yamledit.Node) map[string][]yamledit.Node {
	named := map[string][]yamledit.Node{}
	for range 3 {
		var inner []yamledit.Node
		for _, n := range nodes {
			if name := n.Get("metadata", "name").Text(); name != "" {
				named[name] = append(named[name], n)
			} else {
				inner = append(append(inner, n.Items()...), n.Get("items").Items()...)
			}
		}
		nodes = inner
	}
	return named
}

func (p plain) place(_ []*object, changes []*change) (edits, error) {
	syntax, err := p.syntax()
	if err != nil {
		return nil, p.fault(err)
	}
	all, named := edits{}, documents(syntax.Roots)
	for _, c := range changes {
		for _, n := range named[c.object.Name] {
			if kind := n.Get("kind").Text(); (kind == "" || kind == c.object.Kind) && n.Get("metadata", "namespace").Text() == c.object.Namespace {
				if err := all.set(c, p.file, n, c.path); err != nil {
					return nil, err
				}
				break
			}
		}
	}
	return all, nil
}

// values is a file of Helm values. It renders to one object that has no kind.
type values struct{ *file }

func (v values) render(edited map[*file][]byte) ([]*object, error) {
	data := v.data
	if edited[v.file] != nil {
		data = edited[v.file]
	}
	var fields map[string]any
	if err := yaml.Unmarshal(text.Decode(data), &fields); err != nil {
		if _, worded := manifest.ParseFound(v.name, data); worded != nil {
			err = worded // That reader names the line and the likely cause.
		}
		return nil, v.fault(err)
	}
	if line := v.secondDocument(); line > 0 {
		cause := "a second document of values starts here, which only some versions of Helm read; merge them, or give each a file"
		return nil, &manifest.Error{Position: manifest.Position{File: v.name, Line: line}, Cause: cause}
	}
	return []*object{{Object: &manifest.Object{Position: manifest.Position{File: v.name}}, fields: fields}}, nil
}

// secondDocument is the first line with a value after the first document, or 0.
func (v values) secondDocument() int {
	syntax, err := v.syntax()
	for i := 1; err == nil && i < len(syntax.Roots); i++ {
		empty := true
		if syntax.Roots[i].Entries(func(string, yamledit.Node) { empty = false }); !empty {
			return syntax.Roots[i].Line()
		}
	}
	return 0
}

func (v values) place(_ []*object, changes []*change) (edits, error) {
	syntax, err := v.syntax()
	if err != nil {
		return nil, v.fault(err)
	}
	all := edits{}
	for _, c := range changes {
		if err := all.set(c, v.file, syntax.Roots[0], c.path); err != nil {
			return nil, err
		}
	}
	return all, nil
}
