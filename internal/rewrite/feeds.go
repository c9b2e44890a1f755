package rewrite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// Mapping says which of a chart's values holds a container's resources.
type Mapping struct {
	// Workload is NAME or KIND/NAME.
	Workload, Container string
	Values              Path
}

var (
	mappingShape = regexp.MustCompile(`^((?:[^/=]+/)?[^/=]+)/([^/=]+)=(.+)$`)
	pathStep     = regexp.MustCompile(`(?:\\.|[^.\[\\])+|\[[0-9]{1,4}\]`)
)

// ParseMapping reads WORKLOAD/CONTAINER=PATH. The path is written as for helm --set.
func ParseMapping(text string) (Mapping, error) {
	parts := mappingShape.FindStringSubmatch(text)
	if parts == nil || strings.Trim(pathStep.ReplaceAllString(parts[3], ""), ".") != "" || strings.Trim(parts[3], ".") == "" {
		return Mapping{}, fmt.Errorf("%q is not WORKLOAD/CONTAINER=PATH, such as api/app=backend.resources", text)
	}
	m := Mapping{Workload: parts[1], Container: parts[2]}
	for _, step := range pathStep.FindAllString(strings.TrimPrefix(parts[3], ".Values."), -1) {
		if index, err := strconv.Atoi(strings.Trim(step, "[]")); err == nil && step[0] == '[' {
			m.Values = append(m.Values, index)
		} else {
			m.Values = append(m.Values, strings.ReplaceAll(step, `\.`, "."))
		}
	}
	return m, nil
}

// container returns the path of the mapped container's resources in a workload, or nil.
func (m Mapping) container(w *Workload) Path {
	if (m.Workload != w.Name && !strings.EqualFold(m.Workload, w.Reference())) || fit.Find(&w.Pod.Spec, m.Container) == nil {
		return nil
	}
	return w.template.Then(ResourcesPath(&w.Pod.Spec, m.Container)...)
}

// feed is one of a chart's values, with all that it sets.
type feed struct {
	path Path
	sets []difference
}

var (
	amountKey      = regexp.MustCompile(`(?i)cpu|mem`)
	resourcesKey   = regexp.MustCompile(`(?i)resources?$`)
	annotationsKey = regexp.MustCompile(`(?i)annotations$`)
	resourceValues = []Path{{"requests", "cpu"}, {"requests", "memory"}, {"limits", "cpu"}, {"limits", "memory"}}
)

// candidates lists the values that may feed a size, in three rounds: amounts that are there, those that
// could be added where the values have a place for them, and those in places that the values do not mention.
func candidates(values any, annotations []string) (rounds [3][]Path) {
	add := func(round int, at Path, below ...Path) {
		for _, path := range below {
			rounds[round] = append(rounds[round], at.Then(path...))
		}
	}
	var walk func(node any, path Path)
	walk = func(node any, path Path) {
		for i, item := range listAt(node) {
			walk(item, path.Then(i))
		}
		fields, isMap := node.(map[string]any)
		if _, has := fields["resources"]; isMap && !has && len(path) <= 3 && !slices.ContainsFunc(path, func(step any) bool { return resourcesKey.MatchString(fmt.Sprint(step)) }) &&
			(len(path) <= 1 || fields["image"] != nil) {
			add(2, path.Then("resources"), resourceValues...)
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			_, holdsMap := fields[key].(map[string]any)
			switch at, open := path.Then(key), holdsMap || fields[key] == nil; {
			case amountKey.MatchString(at[max(len(at)-2, 0):].String()) && amountShape.MatchString(textAt(fields[key])):
				add(0, at, nil)
			case open && resourcesKey.MatchString(key):
				add(1, at, resourceValues...)
			case open && annotationsKey.MatchString(key):
				for _, name := range annotations {
					add(1, at, Path{name})
				}
			}
			walk(fields[key], path.Then(key))
		}
	}
	walk(values, nil)
	return rounds
}

// probe renders with a mark in each of some values, and returns the feed of each rendered value that took one.
// A chart's schema or its templates may refuse some marks, so a rendering that fails is tried again in halves.
func (t *Tree) probe(ctx context.Context, r *release, values any, paths []Path, tries *int) map[string]feed {
	if *tries--; len(paths) == 0 || *tries < 0 {
		return nil
	}
	var mark marks
	marked, last := map[string]Path{}, r.values()
	for _, path := range paths {
		// A mark has the type and the unit of what it stands in for.
		var value any
		switch _, number := get(values, path...).(float64); {
		case number:
			value, _ = strconv.Atoi(mark.next(""))
		case strings.Contains(strings.ToLower(path[max(len(path)-2, 0):].String()), "mem"):
			value = mark.next("Mi")
		default:
			value = mark.next("m")
		}
		// A list is replaced as a whole, so the mark needs the rest of it.
		if i := slices.IndexFunc(path, func(step any) bool { _, isKey := step.(string); return !isKey }); i >= 0 && get(last, path[:i]...) == nil {
			last = with(last, path[:i], get(values, path[:i]...))
		}
		marked[textAt(value)], last = path, with(last, path, value)
	}
	feeds := map[string]feed{}
	probed, err := t.helm.template(ctx, r, last)
	if err != nil {
		if len(paths) > 1 {
			maps.Copy(feeds, t.probe(ctx, r, values, paths[:len(paths)/2], tries))
			maps.Copy(feeds, t.probe(ctx, r, values, paths[len(paths)/2:], tries))
		}
		return feeds
	}
	for text, landed := range landings(r.objects, probed) {
		for _, d := range landed {
			if path, isMark := marked[text]; isMark {
				feeds[d.key()] = feed{path, landed}
			}
		}
	}
	return feeds
}

// mostProbes bounds the renderings of each round.
const mostProbes = 24

// tracer finds the value behind each of a release's wishes.
type tracer struct {
	*Tree
	*release
	values any
	rounds [3][]Path
	probed [3]map[string]feed
	// wanted holds what each rendered value is to become.
	wanted map[string]*change
}

// find prefers the value that sets a size now. Where others share it, a value that this container alone would take is better.
func (t *tracer) find(ctx context.Context, w *Workload, c *change) (path Path, shared *difference) {
	for _, m := range t.options.Map {
		if at := m.container(w); at != nil && len(c.path) > len(at) && slices.Equal(c.path[:len(at)], at) {
			return m.Values.Then(c.path[len(at):]...), nil
		}
	}
	for round, paths := range t.rounds {
		if t.probed[round] == nil {
			t.probed[round] = map[string]feed{}
			maps.Copy(t.probed[round], t.probe(ctx, t.release, t.values, paths, new(mostProbes)))
		}
		f, fed := t.probed[round][c.key()]
		if !fed {
			continue
		}
		other := slices.IndexFunc(f.sets, func(d difference) bool { return t.wanted[d.key()] == nil || t.wanted[d.key()].value != c.value })
		if other < 0 {
			return f.path, nil
		} else if shared == nil {
			path, shared = f.path, &f.sets[other]
		}
	}
	return path, shared
}

// planRelease turns wishes into changes of a release's values, and checks those by rendering.
func (t *Tree) planRelease(ctx context.Context, u *unit, r *release, wishes []*Wish) (changes []*change, met []*Wish, err error) {
	trace := &tracer{Tree: t, release: r, values: r.chart.defaults, wanted: map[string]*change{}}
	for _, f := range r.layers {
		if layer, err := (values{f}).render(nil); err == nil {
			trace.values = merge(trace.values, layer[0].fields)
		}
	}
	trace.values = merge(trace.values, r.values())
	var annotations []string
	for _, w := range wishes {
		trace.wanted[w.change().key()] = w.change()
		if name := fmt.Sprint(w.Path[len(w.Path)-1]); w.Path[0] == "metadata" && !slices.Contains(annotations, name) {
			annotations = append(annotations, name)
		}
	}
	trace.rounds = candidates(trace.values, annotations)

	paths, unfed := map[*Wish]Path{}, map[[2]any]bool{}
	for _, w := range wishes {
		c := w.change()
		path, shared := trace.find(ctx, w.Workload, c)
		switch paths[w] = path; {
		case shared != nil:
			return nil, nil, errShared(locate(u, r, path), describe(c.object, c.path), describe(shared.object, shared.path))
		case path == nil && !unfed[[2]any{w.Workload, w.Container}]:
			unfed[[2]any{w.Workload, w.Container}] = true
			message := fmt.Sprintf("no value of the chart sets %s, which should be %s", describe(c.object, c.path), c.value.Text)
			if w.Path[0] != "metadata" {
				message += fmt.Sprintf("; if one does, name it with --map %s/%s=PATH", w.Workload.Name, w.Container)
			}
			t.Problems = append(t.Problems, Problem{Place: r.holder.Position.String(), Message: message})
		}
	}
	var intended []*change
	for _, w := range wishes {
		if !unfed[[2]any{w.Workload, w.Container}] {
			// A chart's schema may want a string, and no quantity minds being one.
			value := yamledit.Value{Text: w.Value.Text, String: true}
			met, intended = append(met, w), append(intended, w.change())
			changes = append(changes, &change{object: r.holder, path: r.valuesPath.Then(paths[w]...), value: value})
		}
	}
	if len(changes) > 0 {
		changes, err = t.checkRelease(ctx, u, r, intended, changes)
	}
	return changes, met, err
}

// locate finds the line of one of a release's values, or of the nearest that its file has.
func locate(u *unit, r *release, path Path) manifest.Position {
	c := &change{object: r.holder, path: r.valuesPath.Then(path...), value: yamledit.Value{Text: "1m"}}
	_, _ = u.place(u.objects, []*change{c}) // Without a line, the file will do.
	return c.place()
}

// checkRelease renders with the changed values. intended holds what each of them is for.
//
// Many charts take a container's own resources in place of a shared or preset block, and not on top of it. The
// first value there would drop the others, so those are written too, as they were.
func (t *Tree) checkRelease(ctx context.Context, u *unit, r *release, intended, changes []*change) ([]*change, error) {
	fault := func(err error) error {
		cause := err.Error()
		if placed, ok := errors.AsType[*manifest.Error](err); ok {
			cause = placed.Cause
		}
		return &detailedError{&manifest.Error{Position: locate(u, r, changes[0].path[len(r.valuesPath):]), Cause: cause}, detailOf(err)}
	}
	var random map[string]bool
	for completed := false; ; completed = true {
		holder := r.holder.fields
		for _, c := range changes {
			holder = with(holder, c.path, c.value.Text)
		}
		after, err := t.helm.template(ctx, r, get(holder, r.valuesPath...))
		if err != nil {
			return nil, fault(fmt.Errorf("the chart would not render with the new sizes: %w", err))
		}
		found := strays(r.objects, after, intended)
		if len(found) > 0 && random == nil {
			if random, err = t.randomValues(ctx, r); err != nil {
				return nil, fault(err)
			}
		}
		// A checksum of the values is there to change with them, and only restarts pods.
		found = slices.DeleteFunc(found, func(d difference) bool { return random[randomKey(d)] || isChecksum(d.path) })
		if len(found) == 0 {
			return changes, nil
		} else if completed {
			return nil, fault(explain(found[0], intended))
		}
		for _, d := range found {
			for i, c := range intended {
				block, values := c.path[:max(len(c.path)-2, 0)], changes[i].path[:max(len(changes[i].path)-2, 0)]
				if c.object.id == d.object.id && len(d.path) == len(c.path) && slices.Equal(d.path[:len(block)], block) && textAt(d.want) != "" && d.key() != c.key() {
					changes = append(changes, &change{object: r.holder, path: values.Then(d.path[len(block):]...), value: yamledit.Value{Text: textAt(d.want), String: true}})
					break
				}
			}
		}
	}
}

// withoutAnchors takes out the strays under keys that only hold an anchor: the chart does not ship them, and renders the same with their old values.
func (t *Tree) withoutAnchors(ctx context.Context, r *release, found []difference, after []*object) []difference {
	holder, depth := byID(after)[r.holder.id], len(r.valuesPath)
	unknown := func(d difference) bool {
		return d.object.id == r.holder.id && len(d.path) > depth && slices.Equal(d.path[:depth], r.valuesPath) && get(r.chart.defaults, d.path[depth]) == nil
	}
	if holder == nil || !slices.ContainsFunc(found, unknown) {
		return found
	}
	intended := holder.fields
	for _, d := range found {
		if unknown(d) {
			intended = with(intended, d.path, d.want)
		}
	}
	want, wantErr := t.helm.template(ctx, r, get(intended, r.valuesPath...))
	got, gotErr := t.helm.template(ctx, r, get(holder.fields, r.valuesPath...))
	random, err := t.randomValues(ctx, r)
	matters := func(d difference) bool { return !random[randomKey(d)] && !isChecksum(d.path) }
	if errors.Join(wantErr, gotErr, err) != nil || slices.ContainsFunc(differences(want, got), matters) {
		return found
	}
	return slices.DeleteFunc(found, unknown)
}

func isChecksum(path Path) bool {
	return len(path) > 1 && path[len(path)-2] == "annotations" && strings.HasPrefix(fmt.Sprint(path[len(path)-1]), "checksum/")
}

// randomKey is the same for all objects of a kind that come and go, since their names are what is random.
func randomKey(d difference) string {
	if len(d.path) == 0 {
		return d.object.Kind
	}
	return d.key()
}

// randomValues finds what differs from one rendering to the next by itself, such as a generated password.
func (t *Tree) randomValues(ctx context.Context, r *release) (map[string]bool, error) {
	again, err := t.helm.template(ctx, r, r.values())
	random := map[string]bool{}
	for _, d := range differences(r.objects, again) {
		random[randomKey(d)] = true
	}
	return random, err
}
