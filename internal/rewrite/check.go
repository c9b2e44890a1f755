package rewrite

import (
	"fmt"
	"regexp"
	"slices"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// amountShape matches the quantities that people write.
var amountShape = regexp.MustCompile(`^[0-9.]{1,20}(e[0-9]{1,2}|[a-zA-Z]{1,2})?$`)

// change is a value to set in a rendered object.
type change struct {
	object *object
	path   Path
	value  yamledit.Value
	// file and at are where it is written, once that is known.
	file *file
	at   yamledit.Node
}

func (c *change) key() string { return c.object.id + " " + c.path.String() }

func (c *change) place() manifest.Position {
	switch {
	case c.file == nil:
		return c.object.Position
	case !c.at.Exists():
		return manifest.Position{File: c.file.name}
	default:
		return manifest.Position{File: c.file.name, Line: c.at.Line()}
	}
}

// strays compares a new rendering with the old one and the changes, and returns whatever is not as intended.
func strays(before, after []*object, changes []*change) []difference {
	expected, intended := make([]*object, len(before)), map[string]bool{}
	for i, o := range before {
		expected[i] = new(*o)
	}
	index := byID(expected)
	for _, c := range changes {
		o := index[c.object.id]
		o.fields, intended[c.key()] = with(o.fields, c.path, c.value.Text), true
	}
	return slices.DeleteFunc(differences(expected, after), func(d difference) bool { return intended[d.key()] && sameAmount(d.want, d.got) })
}

// describe names a value for a person.
func describe(o *object, path Path) string {
	if i := slices.IndexFunc(path, func(step any) bool { _, named := step.(yamledit.Named); return named }); i > 0 && len(path) > i+2 && path[i+1] == "resources" {
		return fmt.Sprintf("%s of container %s in %s", path[i+2:], path[i], o.Reference())
	}
	switch {
	case o.Kind == "":
		return path.String()
	case len(path) == 0:
		return o.Reference()
	default:
		return fmt.Sprintf("%s in %s", path, o.Reference())
	}
}

func errShared(at manifest.Position, one, other string) error {
	return &manifest.Error{Position: at, Cause: fmt.Sprintf("one value sets both %s and %s, which need different sizes; give each a value of its own", one, other)}
}

// explain words the first stray of a rendering. If it has the value of another change, the two share that value.
func explain(stray difference, changes []*change) error {
	what := describe(stray.object, stray.path)
	for _, c := range changes {
		if c.key() != stray.key() && sameAmount(c.value.Text, stray.got) {
			return errShared(c.place(), describe(c.object, c.path), what)
		}
	}
	if i := slices.IndexFunc(changes, func(c *change) bool { return c.key() == stray.key() }); i >= 0 {
		return &manifest.Error{Position: changes[i].place(), Cause: fmt.Sprintf("after the edit, %s would not render as %s", what, changes[i].value.Text)}
	}
	return &manifest.Error{Position: changes[0].place(), Cause: fmt.Sprintf("the edit would also change %s", what)}
}

// marks hands out values that no file holds. Rendering with them shows which value feeds which.
type marks int

func (m *marks) next(unit string) string {
	*m++
	return fmt.Sprintf("%d%s", 700_000+int(*m), unit)
}

// landings finds the values that differ between two renderings, by their new text.
func landings(before, after []*object) map[string][]difference {
	found := map[string][]difference{}
	for _, d := range differences(before, after) {
		if text := textAt(d.got); text != "" {
			found[text] = append(found[text], d)
		}
	}
	return found
}
