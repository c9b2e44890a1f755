package rewrite

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// Wish is a value that a workload's pod template should have.
type Wish struct {
	Workload *Workload
	// Container is the one that it is for. A container's wishes are met together or not at all.
	Container string
	// Path starts at the pod template.
	Path  Path
	Value yamledit.Value
	// Met is set by Plan.
	Met bool
}

// ResourcesPath leads from a pod template to a container's resources.
func ResourcesPath(spec *corev1.PodSpec, container string) Path {
	list := "containers"
	if slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == container }) {
		list = "initContainers"
	}
	return Path{"spec", list, yamledit.Named(container), "resources"}
}

func (w *Wish) change() *change {
	return &change{object: w.Workload.object, path: w.Workload.template.Then(w.Path...), value: w.Value}
}

// Edited is a file with changes that have been checked.
type Edited struct {
	Name          string
	Before, After []byte
	path          string
}

// Refuse keeps a workload's file as it is, and lists the cause.
func (t *Tree) Refuse(w *Workload, format string, args ...any) {
	err := &manifest.Error{Position: w.Place, Cause: fmt.Sprintf(format, args...)}
	t.Problems, w.unit.refused = append(t.Problems, problemOf(err, true)), true
}

// Plan edits the files in memory. It marks the wishes that are met, and adds a Problem for each of the others.
func (t *Tree) Plan(ctx context.Context, wishes []*Wish) ([]Edited, error) {
	byUnit := map[*unit][]*Wish{}
	for _, w := range wishes {
		byUnit[w.Workload.unit] = append(byUnit[w.Workload.unit], w)
	}
	var all []Edited
	for _, u := range t.units {
		if len(byUnit[u]) == 0 || u.refused {
			continue
		}
		edited, err := t.plan(ctx, u, byUnit[u])
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			t.Problems = append(t.Problems, problemOf(err, true))
		}
		for f, data := range edited {
			if !bytes.Equal(data, f.data) {
				all = append(all, Edited{f.name, f.data, data, f.path})
			}
		}
	}
	slices.SortFunc(all, func(a, b Edited) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func (t *Tree) plan(ctx context.Context, u *unit, wishes []*Wish) (map[*file][]byte, error) {
	if err := t.bases.refuse(u.folder); err != nil {
		return nil, err
	}
	var (
		changes  []*change
		met      []*Wish
		releases []*release
	)
	byRelease := map[*release][]*Wish{}
	for _, w := range wishes {
		switch r := w.Workload.release; {
		case r == nil:
			changes, met = append(changes, w.change()), append(met, w)
		case byRelease[r] == nil:
			releases = append(releases, r)
			fallthrough
		default:
			byRelease[r] = append(byRelease[r], w)
		}
	}
	for _, r := range releases {
		own, taken, err := t.planRelease(ctx, u, r, byRelease[r])
		if err != nil {
			return nil, err
		}
		changes, met = append(changes, own...), append(met, taken...)
	}
	if len(changes) == 0 {
		return nil, nil
	}
	placed, err := u.place(u.objects, changes)
	if err != nil {
		return nil, err
	}
	for f := range placed {
		if err := f.locked(); err != nil {
			return nil, err
		}
	}
	edited, err := placed.bytes()
	if err != nil {
		return nil, err
	}
	after, err := u.render(edited)
	if err != nil {
		return nil, &manifest.Error{Position: changes[0].place(), Cause: "it would not render after the edit: " + err.Error()}
	}
	found := strays(u.objects, after, changes)
	for _, r := range releases {
		found = t.withoutAnchors(ctx, r, found, after)
	}
	if len(found) > 0 {
		return nil, explain(found[0], changes)
	}
	for _, w := range met {
		w.Met = true
	}
	return edited, nil
}
