package state

import (
	"errors"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// Of returns what is remembered of a variant, which may be the default one, or nil.
func (w *Workload) Of(name string) *Workload {
	if name == w.Variant {
		return w
	}
	if i := slices.IndexFunc(w.Variants, func(v *Workload) bool { return v.Variant == name }); i >= 0 {
		return w.Variants[i]
	}
	return nil
}

// All lists the default variant, and then the others.
func (w *Workload) All() []*Workload { return append([]*Workload{w}, w.Variants...) }

// Fork returns an independent copy of the usage and the sizes, for a variant of the given name.
func (w *Workload) Fork(name string) *Workload {
	fork := &Workload{Variant: name, Creation: w.Creation, LowPriority: w.LowPriority, LargestNode: w.LargestNode}
	for _, c := range w.Containers {
		own := *c
		own.Kills, own.Throttled, own.Timeline = nil, nil, Timeline{}
		own.Signs.SeenKills, own.Signs.SeenEvictions = slices.Clone(c.Signs.SeenKills), slices.Clone(c.Signs.SeenEvictions)
		fork.Containers = append(fork.Containers, &own)
	}
	return fork
}

// Promote makes another variant the default one. Afterwards other holds the variant that was the default.
func (w *Workload) Promote(other *Workload) {
	*w, *other = *other, *w
	w.Variants, w.Episodes, w.Unannounced, w.Standing, w.LeftAutoAt = other.Variants, other.Episodes, other.Unannounced, other.Standing, other.LeftAutoAt
	other.Variants, other.Episodes, other.Unannounced = nil, nil, nil
	if variant.ByNode(w.Variant) {
		return
	}
	// Templates share their usage, and the chart of it goes on.
	for _, was := range other.Containers {
		if is := w.Find(was.Name); is != nil {
			is.Timeline, is.Kills, was.Timeline, was.Kills = was.Timeline, was.Kills, is.Timeline, is.Kills
			is.Throttled, was.Throttled = was.Throttled, is.Throttled
			if was.Usage.Covered() >= is.Usage.Covered() {
				is.Usage = was.Usage
			}
			if len(was.Runs) > len(is.Runs) {
				is.Runs = was.Runs
			}
		}
	}
}

// Rescued reports whether a kill has raised any container's memory.
func (w *Workload) Rescued() bool {
	return slices.ContainsFunc(w.Containers, func(c *Container) bool { return c.Decisions.RescuedLimit != 0 })
}

// Rest notes that a variant has no pods. A template gets its usage from the others when it returns.
func (w *Workload) Rest(now time.Time) {
	if !w.IdleSince.IsZero() {
		return
	}
	w.IdleSince = now
	for _, c := range w.Containers {
		if !variant.ByNode(w.Variant) {
			c.Usage, c.Timeline = history.Usage{}, Timeline{}
		}
	}
}

// usageKey is the name under which a container's usage is stored. No container's name has a slash.
func (w *Workload) usageKey(of *Workload, container string) string {
	if of == w {
		return container
	}
	return of.Variant + "/" + container
}

// outline is a stored state with nothing in its containers.
type outline struct {
	Containers []struct{}
	Variants   []outline
}

// containers counts each variant as one too, since it takes as much memory.
func (o *outline) containers() int {
	count := len(o.Containers) + len(o.Variants)
	for i := range o.Variants {
		count += o.Variants[i].containers()
	}
	return count
}

func (w *Workload) checkVariants() error {
	for _, v := range w.Variants {
		if v == nil || v.Variant == "" || len(v.Variants) > 0 || w.Of(v.Variant) != v {
			return errors.New("a variant is null, nameless, nested or listed twice")
		}
	}
	return nil
}
