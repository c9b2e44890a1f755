// Package manifest reads Kubernetes manifests as people save them: YAML or JSON, single objects or lists.
// Every fault is reported with its file and line.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// The limits of one file. A cluster stores no object above 1.5 MiB.
const (
	// MaxFileBytes is the size of the largest file.
	MaxFileBytes = 64 << 20
	// MaxDepth is how deep lists and maps may nest.
	MaxDepth = 200
	// MaxAliasBytes is how much text the aliases of a file may stand for, all together.
	MaxAliasBytes = 32 << 20
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Position is a line of a file. Without a file it prints as nothing.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 || p.File == "" {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is a fault in a manifest.
type Error struct {
	Position
	Cause string
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Cause
	}
	return e.String() + ": " + e.Cause
}

func errorAt(file string, line int, format string, args ...any) *Error {
	return &Error{Position{file, line}, fmt.Sprintf(format, args...)}
}

// Object is one object of a manifest, not yet decoded.
type Object struct {
	Position
	schema.GroupVersionKind
	Namespace, Name string

	root *yaml.Node
}

// Reference names the object as kubectl does: deployment/api.
func (o *Object) Reference() string { return strings.ToLower(o.Kind) + "/" + o.Name }

// Set is what some files held.
type Set struct {
	Objects []*Object
	// Skipped lists the documents, in files found in folders, that are no Kubernetes objects.
	Skipped []Position

	// values is how many of MaxValues have been spent.
	values int
}

// ReadPaths reads files, folders with all below them, and standard input. In a folder it reads
// the files that end in .yaml, .yml or .json, in order, and passes over hidden files and folders.
func ReadPaths(paths []string, stdin io.Reader) (*Set, error) {
	set := &Set{}
	for _, path := range paths {
		var err error
		if path == Stdin {
			err = set.read("stdin", stdin, false)
		} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = set.readFolder(path)
		} else {
			err = set.readFile(path, false)
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *Set) readFolder(folder string) error {
	files := 0
	// The separator at the end makes WalkDir enter a folder that is named by a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		files++
		return s.readFile(path, true)
	})
	if err == nil && files == 0 {
		return errorAt(folder, 0, "the folder has no .yaml, .yml or .json file")
	}
	return err
}

func (s *Set) readFile(path string, found bool) error {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return errorAt(path, 0, "%v", pathErr.Err)
	} else if err != nil {
		return err
	}
	defer file.Close()
	return s.read(path, file, found)
}

func (s *Set) read(file string, source io.Reader, found bool) error {
	data, err := io.ReadAll(io.LimitReader(source, MaxFileBytes+1))
	if err != nil {
		return errorAt(file, 0, "%v", err)
	}
	return s.parse(file, data, found)
}

// Parse reads the objects of one file.
func Parse(file string, data []byte) ([]*Object, error) {
	set := &Set{}
	if err := set.parse(file, data, false); err != nil {
		return nil, err
	}
	return set.Objects, nil
}

func (s *Set) parse(file string, data []byte, found bool) error {
	if len(data) > MaxFileBytes {
		return errorAt(file, 0, "the file is larger than %d MiB; split it", MaxFileBytes>>20)
	}
	return s.eachDocument(file, data, func(document *yaml.Node) error {
		first := document
		if items := elements(document); len(items) > 0 {
			first = items[0]
		}
		lacks := func(key string) bool { return field(first, key).IsZero() }
		if found && document.Tag != yaml.NodeTagNull && lacks("kind") && (lacks("apiVersion") || lacks("metadata")) {
			s.Skipped = append(s.Skipped, Position{file, document.Line})
			return nil
		}
		return s.add(file, document, schema.GroupVersionKind{})
	})
}

// add takes an object or a list of them. The items of a typed list, such as a PodList, may leave their kind implied.
func (s *Set) add(file string, n *yaml.Node, implied schema.GroupVersionKind) error {
	switch n.Tag {
	case yaml.NodeTagNull:
		return nil
	case yaml.NodeTagSeq:
		for _, item := range n.Content {
			if err := s.add(file, item, implied); err != nil {
				return err
			}
		}
		return nil
	case yaml.NodeTagMap:
	default:
		return errorAt(file, n.Line, "expected a Kubernetes object, and found %s", describe(n))
	}
	kind, err := kindOf(file, n, implied)
	if err != nil {
		return err
	}
	if items := field(n, "items"); strings.HasSuffix(kind.Kind, "List") && (!items.IsZero() || kind.Kind == "List") {
		if items.IsZero() {
			return nil
		}
		kind.Kind = strings.TrimSuffix(kind.Kind, "List")
		return s.add(file, items, kind)
	}
	name := cmp.Or(field(n, "metadata", "name").Value, field(n, "metadata", "generateName").Value)
	s.Objects = append(s.Objects, &Object{Position{file, n.Line}, kind, field(n, "metadata", "namespace").Value, name, n})
	return nil
}

func kindOf(file string, n *yaml.Node, implied schema.GroupVersionKind) (schema.GroupVersionKind, error) {
	apiVersion, kind := field(n, "apiVersion").Value, field(n, "kind").Value
	switch {
	case apiVersion == "" && kind == "" && implied.Kind != "":
		return implied, nil
	case kind == "":
		return implied, errorAt(file, n.Line, "the document has no kind, so it is not a Kubernetes object")
	case apiVersion == "":
		return implied, errorAt(file, n.Line, "the %s has no apiVersion", kind)
	}
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return implied, errorAt(file, field(n, "apiVersion").Line, "%q is not an apiVersion, such as v1 or apps/v1", apiVersion)
	}
	if meant := misspelledKind(version.Group, kind); meant != "" {
		return implied, errorAt(file, field(n, "kind").Line, "unknown kind %q; did you mean %s?", kind, meant)
	}
	return version.WithKind(kind), nil
}

// otherKinds are those without a pod template that bear on a pod's size.
var otherKinds = []schema.GroupKind{
	{Kind: "List"}, {Kind: "LimitRange"}, {Kind: "Namespace"}, {Group: v1alpha1.GroupVersion.Group, Kind: "SizeClass"}, {Group: v1alpha1.GroupVersion.Group, Kind: "Settings"},
}

// misspelledKind returns the kind that was meant. Such an object would otherwise be passed over, or get another kind's rules.
func misspelledKind(group, kind string) string {
	letters := strings.TrimFunc(norm.NFKC.String(kind), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, known := range slices.AppendSeq(slices.Clip(otherKinds), maps.Keys(templatePaths)) {
		if known.Group == group && known.Kind != kind && strings.EqualFold(known.Kind, letters) {
			return known.Kind
		}
	}
	return ""
}
