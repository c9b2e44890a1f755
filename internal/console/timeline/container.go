package timeline

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Container is the past of one container, in millicores and bytes.
type Container struct {
	Name       string       `json:"name"`
	CPU        Track        `json:"cpu"`
	Memory     Track        `json:"memory"`
	Kills      []time.Time  `json:"kills"`
	Throttling []Throttling `json:"throttling"`
}

// Of picks one resource.
func (c *Container) Of(r size.Resource) *Track {
	if r == size.CPU {
		return &c.CPU
	}
	return &c.Memory
}

// Track is the past of one resource, oldest first.
type Track struct {
	Usage []Reading `json:"usage"`
	Sizes []Size    `json:"sizes"`
}

// Reading is the mean usage of a pod, and the highest of any.
type Reading struct {
	Time time.Time `json:"time"`
	// Mean is absent from the latest reading, which is the busiest pod's alone.
	Mean *float64 `json:"mean,omitempty"`
	Peak float64  `json:"peak"`
}

// Size is the request and the limit in force from a time on.
type Size struct {
	Time time.Time `json:"time"`
	size.Pair
}

// Sources is what is known about one workload.
type Sources struct {
	// Saved is the history as of SavedAt. The journal and the status cover the time since.
	Saved   *state.Workload
	SavedAt time.Time
	// Journal holds the workload's entries, newest first.
	Journal []v1alpha1.JournalEntry
	// DecidedAt is the time of the status.
	DecidedAt time.Time
}

// Count is the number of pods from a time on.
type Count struct {
	Time time.Time `json:"time"`
	Pods int       `json:"pods"`
}

// Counts lists the changes in the number of pods, up to the present number.
func (s Sources) Counts(present int) []Count {
	var points []state.Point
	var variants []state.Points
	for _, variant := range s.Saved.All() {
		own := s.longestTimeline(variant)
		points, variants = append(points, own...), append(variants, own)
	}
	slices.SortStableFunc(points, func(a, b state.Point) int { return a.At.Compare(b.At) })
	for i := range points {
		points[i].Pods = 0
		for _, own := range variants {
			if then, known := own.At(points[i].At); known {
				points[i].Pods += then.Pods
			}
		}
	}
	counts := []Count{}
	for _, point := range slices.Concat(points, []state.Point{{At: s.DecidedAt, Pods: present}}) {
		if n := len(counts); !point.At.IsZero() && (n == 0 || (counts[n-1].Pods != point.Pods && point.At.After(counts[n-1].Time))) {
			counts = append(counts, Count{point.At, point.Pods})
		}
	}
	return counts
}

// longestTimeline picks among a variant's containers. One that has lost its pods has none from then on.
func (s Sources) longestTimeline(variant *state.Workload) (points state.Points) {
	idle := !variant.IdleSince.IsZero()
	for _, c := range variant.Containers {
		if own := c.Timeline.Points(); len(own) > 0 && (points == nil || own[0].At.Before(points[0].At)) && (idle || !c.SeenAt.Before(s.SavedAt.Add(-SaveInterval))) {
			points = own
		}
	}
	if idle && points != nil {
		points = append(points, state.Point{At: variant.IdleSince})
	}
	return points
}

var killReasons = []reason.Code{decide.OOMKilled, decide.OOMKilledAtYourLimit, decide.RescueBlocked}

// Container joins the sources for one container.
func (s Sources) Container(status *v1alpha1.ContainerStatus) Container {
	saved := s.Saved.Find(status.Name)
	if saved == nil {
		saved = &state.Container{}
	}
	c := Container{Name: status.Name, Kills: append([]time.Time{}, saved.Kills...), Throttling: s.throttling(saved, &status.CPU)}
	var recent []v1alpha1.JournalEntry
	for _, entry := range slices.Backward(s.Journal) {
		if entry.Container != status.Name || !entry.Time.After(s.SavedAt) {
			continue
		}
		recent = append(recent, entry)
		if slices.Contains(killReasons, reason.Code(entry.Reason)) && !c.killedNear(entry.Time.Time) {
			c.Kills = append(c.Kills, entry.Time.Time)
		}
	}
	for _, r := range size.Resources {
		*c.Of(r) = Track{s.usage(r, saved, r.Status(status)), s.sizes(r, saved, recent, r.Status(status))}
	}
	return c
}

// killedNear keeps a kill and the rescue that answers it from being marked twice.
func (c *Container) killedNear(t time.Time) bool {
	return slices.ContainsFunc(c.Kills, func(kill time.Time) bool { return t.Sub(kill).Abs() < time.Minute })
}

func (s Sources) usage(r size.Resource, saved *state.Container, status *v1alpha1.ResourceStatus) []Reading {
	readings := []Reading{}
	for _, hour := range saved.Usage.Hours() {
		at := hour.Start.Add(time.Hour / 2)
		if at.After(s.SavedAt) {
			at = s.SavedAt
		}
		readings = append(readings, Reading{at, &hour.Mean[r], hour.Peak[r]})
	}
	if status.Usage != nil && s.DecidedAt.After(s.SavedAt) {
		readings = append(readings, Reading{Time: s.DecidedAt, Peak: float64(r.Amount(status.Usage))})
	}
	return readings
}

func (s Sources) sizes(r size.Resource, saved *state.Container, recent []v1alpha1.JournalEntry, status *v1alpha1.ResourceStatus) []Size {
	sizes := []Size{}
	add := func(at time.Time, pair size.Pair) {
		if n := len(sizes); n == 0 || (sizes[n-1].Pair != pair && !at.Before(sizes[n-1].Time)) {
			sizes = append(sizes, Size{at, pair})
		}
	}
	for _, point := range saved.Timeline.Points() {
		add(point.At, point.InForce[r])
	}
	// The journal holds decisions, which say nothing of pods that still lack them.
	delivered := status.Current == v1alpha1.Values{}
	for _, entry := range recent {
		if to := r.FromValues(entry.To); delivered && string(entry.Resource) == string(r.Name()) && !to.IsZero() {
			add(entry.Time.Time, to)
		}
	}
	if !s.DecidedAt.IsZero() {
		add(s.DecidedAt, r.FromValues(summary.Present(status)))
	}
	return sizes
}
