package state

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// chartSpan is how far back charts go, and how long a container that is gone is remembered.
const chartSpan = 7 * 24 * time.Hour

const (
	maxChartKills = 64
	// maxGone is how many containers that are gone are remembered.
	maxGone = 16
)

// Workload is what is remembered of one workload. The zero value is an empty one.
type Workload struct {
	// Variant names the pods that this is about. The default variant holds the other Variants, and those have an
	// IdleSince while they have no pods. Only the default one has Episodes and Unannounced.
	Variant   string      `json:"variant,omitempty"`
	Variants  []*Workload `json:"variants,omitempty"`
	IdleSince time.Time   `json:"idleSince,omitzero"`

	Containers []*Container `json:"containers,omitempty"`
	// Episodes are the lasting conditions that have been alerted.
	Episodes []Episode `json:"episodes,omitempty"`
	// Pods lists the pods that are being changed, or whose last change is unproven or was refused.
	Pods         []Progress   `json:"progress,omitempty"`
	Replacements Replacements `json:"replacements,omitzero"`
	Creation     Creation     `json:"creation,omitzero"`
	Rival        Rival        `json:"rival,omitzero"`
	Moves        Moves        `json:"moves,omitzero"`
	// LargestNode is the most of each resource on any node that the pods could use lately.
	LargestNode [len(size.Resources)]Sighting `json:"largestNode,omitzero"`
	// UnplacedAt is when a pod that had waited in vain for a new node was last made to ask for less.
	UnplacedAt time.Time `json:"unplacedAt,omitzero"`
	// LowPriority is true if the last pods seen had a priority below zero, which a template does not show.
	LowPriority bool `json:"lowPriority,omitempty"`
	// Standing is the mode at the last look, or the reason code that overrode it.
	Standing string `json:"standing,omitempty"`
	// LeftAutoAt is when the mode last changed from Auto to another.
	LeftAutoAt time.Time `json:"leftAutoAt,omitzero"`
	// RestoredAt is that of the last `trimtab restore` that was acted on.
	RestoredAt time.Time `json:"restoredAt,omitzero" clock:"identity"`
	// Unannounced holds the latest journal entries, which a crash may have kept from the Journal.
	Unannounced []v1alpha1.JournalEntry `json:"unannounced,omitempty" clock:"identity"`
}

// Moves is the latest move of a pod off a hot node, or the refusal of one, with the wait until the next.
type Moves struct {
	Setback
	// Since is when this run of moves began.
	Since time.Time `json:"since,omitzero"`
	// Had is what each container of the latest pod requested.
	Had map[string]size.Amounts `json:"had,omitempty"`
}

// Sighting is an amount, and when it was last seen.
type Sighting struct {
	Amount int64     `json:"amount"`
	At     time.Time `json:"at"`
}

// Episode is a lasting condition that has been alerted once.
type Episode struct {
	Key    string    `json:"key"`
	SeenAt time.Time `json:"seenAt"`
}

// Replacements remembers evictions, to limit them and to notice one that did not help.
type Replacements struct {
	// At is the latest eviction or restart for the sake of a size.
	At time.Time `json:"at,omitzero"`
	// Newest is when the newest pod at that time was created, so later ones are replacements.
	Newest time.Time `json:"newest,omitzero"`
	// Pods is how many pods there were at that time, with the successors that were still awaited.
	Pods int `json:"pods,omitempty"`
	// UnsizedAt is when a replacement was found to have arrived without its size.
	UnsizedAt time.Time `json:"unsizedAt,omitzero"`
	// Restarted is the lone pod that a rolling restart has yet to replace.
	Restarted string `json:"restarted,omitempty"`
	// Reverted counts the evictions in a row of pods that were created at their size, and that something then resized back.
	Reverted int `json:"reverted,omitempty"`
	// Stuck lists the evictions of stuck pods in the last hour.
	Stuck []time.Time `json:"stuck,omitempty"`
}

// Rival follows the signs of something that undoes Trimtab's sizes.
type Rival struct {
	// GaveWay holds while Trimtab leaves the workload as declared.
	GaveWay Setback `json:"gaveWay,omitzero"`
	// Watched is the UID of a pod that got its size at SizedAt, when the workload wanted so many Replicas.
	Watched  string    `json:"watched,omitempty"`
	SizedAt  time.Time `json:"sizedAt,omitzero"`
	Replicas int       `json:"replicas,omitempty"`
	// Newcomer is a pod that was created, at NewcomerAt, while the watched one stayed. A rival may spare that one and take this.
	Newcomer   string    `json:"newcomer,omitempty"`
	NewcomerAt time.Time `json:"newcomerAt,omitzero"`
	// Revision is the template's at that time. A new one explains why pods were deleted.
	Revision string `json:"revision,omitempty"`
	// InRollout is true if that was during a rollout.
	InRollout bool `json:"inRollout,omitempty"`
	// Vanished is true from the deletion of the watched pod until another gets its size.
	Vanished bool `json:"vanished,omitempty"`
	// Deleted counts the watched pods in a row that were deleted soon after they got their size.
	Deleted int `json:"deleted,omitempty"`
}

// Find returns what is remembered of a container, or nil.
func (w *Workload) Find(name string) *Container {
	for _, c := range w.Containers {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Ensure returns what is remembered of a container, which starts empty.
func (w *Workload) Ensure(name string) *Container {
	c := w.Find(name)
	if c == nil {
		c = &Container{Name: name}
		w.Containers = append(w.Containers, c)
	}
	return c
}

// Forget drops the progress of pods that are gone, and containers that have been gone for a week.
func (w *Workload) Forget(exists func(uid string) bool, now time.Time) {
	w.Pods = slices.DeleteFunc(w.Pods, func(p Progress) bool { return !exists(p.UID) })
	if uid := w.Replacements.Restarted; uid != "" && !exists(uid) {
		w.Replacements.Restarted = ""
	}
	latest := time.Time{}
	for _, c := range w.Containers {
		if c.SeenAt.After(latest) && !c.SeenAt.After(now) {
			latest = c.SeenAt
		}
	}
	w.Containers = slices.DeleteFunc(w.Containers, func(c *Container) bool { return latest.Sub(c.SeenAt) > chartSpan })
	// Runners name their containers anew for each pod.
	if len(w.Containers) > maxGone {
		slices.SortStableFunc(w.Containers, func(a, b *Container) int { return b.SeenAt.Compare(a.SeenAt) })
		if gone := slices.IndexFunc(w.Containers, func(c *Container) bool { return c.SeenAt.Before(latest) }); gone >= 0 {
			w.Containers = slices.Delete(w.Containers, min(gone+maxGone, len(w.Containers)), len(w.Containers))
		}
	}
}

// ChartKill marks a kill.
func (c *Container) ChartKill(at time.Time) {
	c.Kills = append(c.Kills, at)
	c.Kills = slices.Delete(c.Kills, 0, max(0, len(c.Kills)-maxChartKills))
}
