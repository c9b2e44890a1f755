package state

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// chartSpan is how far back charts go, and how long a container that is gone is remembered.
const chartSpan = 7 * 24 * time.Hour

const (
	maxChartKills = 64
	// maxGone is how many containers that are gone are remembered.
	maxGone = 16
)

// Workload is the memory of one workload. The zero value is an empty one.
type Workload struct {
	Containers []*Container `json:"containers,omitempty"`
	// Episodes are the lasting conditions that have been alerted.
	Episodes []Episode `json:"episodes,omitempty"`
	// Pods holds notes on pods with a resize under way, unproven or failed.
	Pods         []PodNote    `json:"pods,omitempty"`
	Replacements Replacements `json:"replacements,omitzero"`
	// Unannounced holds the latest journal entries, which a crash may have kept from the Journal.
	Unannounced []v1alpha1.JournalEntry `json:"unannounced,omitempty"`
}

// Episode is a lasting condition that has been alerted once.
type Episode struct {
	Key    string    `json:"key"`
	SeenAt time.Time `json:"seenAt"`
}

// PodNote is what must be remembered about one pod.
type PodNote struct {
	UID string `json:"uid"`
	// Sent is a resize that the kubelet has yet to confirm.
	Sent Sent `json:"sent,omitzero"`
	// Raise is the latest in-place raise of a memory limit.
	Raise   Raise   `json:"raise,omitzero"`
	Failure Failure `json:"failure,omitzero"`
	// Refusal is why the pod could not be replaced.
	Refusal Failure `json:"refusal,omitzero"`
}

// Sent is a resize on its way.
type Sent struct {
	At time.Time `json:"at"`
	// Generation is the pod's, once the resize is in its spec.
	Generation int64 `json:"generation,omitempty"`
	// Summary gives the old and new values, for the event.
	Summary string `json:"summary"`
}

// Raise is an in-place raise of a memory limit. Until it is proven, the pod's own cgroup may still have the old limit.
type Raise struct {
	At time.Time `json:"at"`
	// Witnesses lists, as NAME@START with commas between, the running containers whose memory limit changed.
	Witnesses string `json:"witnesses,omitempty"`
	Proven    bool   `json:"proven,omitempty"`
}

// Failure is a resize that was refused or withdrawn.
type Failure struct {
	At      time.Time `json:"at"`
	Code    string    `json:"code"`
	Message string    `json:"message"`
	// ForRoom is true if only the increases were at fault, so that decreases may still be sent.
	ForRoom bool `json:"forRoom,omitempty"`
	// ForLowerLimit is true if a lower memory limit was at fault, so that everything else may still be sent.
	ForLowerLimit bool `json:"forLowerLimit,omitempty"`
	// ForHigherLimit is true if there was no room for a higher limit alone, as under a quota on limits.
	ForHigherLimit bool `json:"forHigherLimit,omitempty"`
	// OfWithdrawal is true if it was the withdrawal that was refused, so the resize is still stuck.
	OfWithdrawal bool `json:"ofWithdrawal,omitempty"`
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
	// Evicted lists pods whose eviction the cache may not show yet.
	Evicted []string `json:"evicted,omitempty"`
	// Restarted is the lone pod that a rolling restart has yet to replace.
	Restarted string `json:"restarted,omitempty"`
	// Stuck lists the evictions of stuck pods in the last hour.
	Stuck []time.Time `json:"stuck,omitempty"`
}

// Find returns the memory of a container, or nil.
func (w *Workload) Find(name string) *Container {
	for _, c := range w.Containers {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Ensure returns the memory of a container, which starts empty.
func (w *Workload) Ensure(name string) *Container {
	c := w.Find(name)
	if c == nil {
		c = &Container{Name: name}
		w.Containers = append(w.Containers, c)
	}
	return c
}

// Note returns the note on a pod; the zero note if there is none.
func (w *Workload) Note(uid string) PodNote {
	for i := range w.Pods {
		if w.Pods[i].UID == uid {
			return w.Pods[i]
		}
	}
	return PodNote{UID: uid}
}

// EditNote changes the note on a pod.
func (w *Workload) EditNote(uid string, edit func(*PodNote)) {
	note := w.Note(uid)
	edit(&note)
	w.Pods = slices.DeleteFunc(w.Pods, func(n PodNote) bool { return n.UID == uid })
	if note != (PodNote{UID: uid}) {
		w.Pods = append(w.Pods, note)
	}
}

// Forget drops notes on pods that are gone, and containers that have been gone for a week.
func (w *Workload) Forget(exists func(uid string) bool, now time.Time) {
	w.Pods = slices.DeleteFunc(w.Pods, func(n PodNote) bool { return !exists(n.UID) })
	w.Replacements.Evicted = slices.DeleteFunc(w.Replacements.Evicted, func(uid string) bool { return !exists(uid) })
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
