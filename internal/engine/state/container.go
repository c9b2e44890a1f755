// Package state is what the operator remembers about a workload, and how that is stored in a UsageHistory.
//
// The JSON names here are a stored format: add to them freely, but change one only with a new Format and a migration.
package state

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// Container is what is remembered of one container, over all of the workload's pods.
type Container struct {
	Name string `json:"name"`
	// SeenAt is when the workload last had this container.
	SeenAt time.Time     `json:"seenAt"`
	Usage  history.Usage `json:"-"`
	// Runs is set for an init container, and for the containers of a Job.
	Runs history.Runs `json:"runs,omitempty"`
	// BeforeEvent is Usage, encoded, as it was when the single event began that is under way.
	BeforeEvent []byte `json:"beforeEvent,omitempty"`
	// Signs and Decisions are written by decide.Record and by committing a decide.Plan.
	Signs     Signs     `json:"signs,omitzero"`
	Decisions Decisions `json:"decisions,omitzero"`
	// Admission is what the latest dry run showed.
	Admission Admission `json:"admission,omitzero"`
	// Timeline and Kills are for charts, oldest first.
	Timeline Timeline    `json:"timeline,omitzero"`
	Kills    []time.Time `json:"kills,omitempty"`
	// Throttled lists the hours of that chart in which a pod was throttled.
	Throttled []ThrottledHour `json:"throttled,omitempty"`
}

// Signs is what readings and pod status have shown, apart from routine usage.
type Signs struct {
	Startup    Startup    `json:"startup,omitzero"`
	Saturation Saturation `json:"saturation,omitzero"`
	Growth     Growth     `json:"growth,omitzero"`
	// Throttling and FileCache are nil for most containers.
	Throttling *Throttling `json:"throttling,omitempty"`
	FileCache  *FileCache  `json:"fileCache,omitempty"`
	// Kill is the latest OOM kill at the size that was then in force.
	Kill Kill `json:"kill,omitzero"`
	// Eviction is the latest eviction for using more memory than requested, or nil. It is replaced, never written to.
	Eviction *Eviction `json:"eviction,omitempty"`
	// EventEndedAt is when the usage of a single event was last dropped.
	EventEndedAt time.Time `json:"eventEndedAt,omitzero"`
	// Tracked is when someone else's autoscaler last held each resource at a percentage of its request.
	Tracked [len(size.Resources)]time.Time `json:"tracked,omitzero"`
	// FollowsLimit is true once memory usage has been seen to grow with the limit at a restart.
	FollowsLimit bool `json:"followsLimit,omitempty"`
	// SeenKills and SeenEvictions identify the records already handled, which linger in pod status.
	SeenKills     []Incident `json:"seenKills,omitempty" clock:"identity"`
	SeenEvictions []Incident `json:"seenEvictions,omitempty" clock:"identity"`
}

// Incident is the latest time at which something happened to a pod.
type Incident struct {
	UID string    `json:"uid"`
	At  time.Time `json:"at"`
}

// Startup is what the container needed to boot. It holds two generations, so that
// a peak is forgotten only once later starts have done with less.
type Startup struct {
	Peak     size.Usage `json:"peak"`
	Previous size.Usage `json:"previous,omitzero"`
	Since    time.Time  `json:"since"`
}

// Need is the highest start-up reading remembered.
func (s *Startup) Need(r size.Resource) float64 { return max(s.Peak[r], s.Previous[r]) }

// Seen reports whether any start-up has been measured.
func (s *Startup) Seen() bool { return !s.Since.IsZero() }

// Saturation is an unbroken run of readings at the CPU limit.
type Saturation struct {
	Since time.Time `json:"since"`
	At    time.Time `json:"at"`
	Usage float64   `json:"usage"`
	Limit int64     `json:"limit"`
}

// Growth follows the memory of the fullest pod since it last fell or stood still.
type Growth struct {
	Since time.Time `json:"since"`
	From  float64   `json:"from"`
	// High was reached at HighAt.
	High   float64   `json:"high"`
	HighAt time.Time `json:"highAt"`
	// Latest was read at At, in a pod with this Limit.
	Latest float64   `json:"latest"`
	At     time.Time `json:"at"`
	Limit  int64     `json:"limit,omitempty"`
}

// Kill is an OOM kill.
type Kill struct {
	At  time.Time `json:"at"`
	Pod string    `json:"pod"`
	// Memory is the size at which it happened.
	Memory    size.Pair `json:"memory"`
	AtStartup bool      `json:"atStartup,omitempty"`
	// RanFor is how long the killed run lasted.
	RanFor time.Duration `json:"ranFor,omitempty"`
	// AfterGrowth is true if long, steady growth led up to it.
	AfterGrowth bool `json:"afterGrowth,omitempty"`
}

// Eviction is a pod's eviction from a node that ran out of memory.
type Eviction struct {
	At      time.Time `json:"at"`
	Pod     string    `json:"pod"`
	Request int64     `json:"request,omitempty"`
	Usage   float64   `json:"usage"`
}

// Decisions is what earlier decisions left for later ones. Its slices are replaced, never written to.
type Decisions struct {
	// Sized is false until the first decision.
	Sized bool `json:"sized,omitempty"`
	// Acting is true if the last decision was made in a mode that changes pods.
	Acting    bool                       `json:"acting,omitempty"`
	ChangedAt time.Time                  `json:"changedAt,omitzero"`
	Resources [len(size.Resources)]Track `json:"resources"`
	// MetKill is the time of the latest kill that has been answered with more memory.
	MetKill time.Time `json:"metKill,omitzero"`
	// RescuedLimit is the memory limit that the latest real kill called for; it stays needed for good if the kill came at start-up.
	RescuedLimit int64  `json:"rescuedLimit,omitempty"`
	StartupLimit int64  `json:"startupLimit,omitempty"`
	Leak         Leak   `json:"leak,omitzero"`
	Rescue       Rescue `json:"rescue,omitzero"`
	// Crowded is the memory limit and the usage at the first raise of that limit that no kill called for.
	Crowded Crowded `json:"crowded,omitzero"`
}

// Rescue counts the doublings that have yet to help.
type Rescue struct {
	// Doublings is how many there were since a pod last stayed up. Before is the memory before them, and Image what they were for.
	Doublings int       `json:"doublings,omitempty"`
	Before    size.Pair `json:"before,omitzero"`
	Image     string    `json:"image,omitempty"`
	// Revision is the template's at the latest of them.
	Revision string `json:"revision,omitempty"`
	// AbandonedAt is when a new release last ended such doublings.
	AbandonedAt time.Time `json:"abandonedAt,omitzero"`
}

// Crowded is memory usage near a limit.
type Crowded struct {
	At    time.Time `json:"at"`
	Limit int64     `json:"limit"`
	Usage float64   `json:"usage"`
}

// InForce is the size that pods are given.
func (d *Decisions) InForce() size.Size {
	return size.Size{d.Resources[size.CPU].InForce, d.Resources[size.Memory].InForce}
}

// Track is what earlier decisions left for one resource.
type Track struct {
	InForce size.Pair `json:"inForce"`
	// Declared and Owner are the template's and the owner's values as last taken up.
	Declared   size.Pair `json:"declared,omitzero"`
	DeclaredAt time.Time `json:"declaredAt,omitzero"`
	Owner      size.Pair `json:"owner,omitzero"`
	OwnerAt    time.Time `json:"ownerAt,omitzero"`
	// Urgent is the size that the latest rescue, prevention or undo called for. A pod below it is in danger.
	Urgent size.Pair `json:"urgent,omitzero"`
	// DefaultLimit is true while the template has no limit and the cluster fills one in.
	DefaultLimit bool `json:"defaultLimit,omitempty"`
	// RaisedForEvent is true while the limit is above the declared one only because of expected events.
	RaisedForEvent bool `json:"raisedForEvent,omitempty"`
	// FirstLimit stands in for the declared limit where the template has none.
	FirstLimit    int64         `json:"firstLimit,omitempty"`
	LimitRaisedAt time.Time     `json:"limitRaisedAt,omitzero"`
	Trial         Trial         `json:"trial,omitzero"`
	Undo          Undo          `json:"undo,omitzero"`
	Memo          strategy.Memo `json:"memo,omitzero"`
}

// AwaitsCanary reports whether a lower limit has yet to prove itself on one pod.
func (t *Track) AwaitsCanary(window time.Duration, now time.Time) bool {
	lowersLimit := !t.Trial.At.IsZero() && t.InForce.LimitBelow(t.Trial.Before)
	return lowersLimit && (t.Trial.CanaryAt.IsZero() || moment.Within(t.Trial.CanaryAt, window, now))
}

// Trial is a decrease that is still being watched.
type Trial struct {
	At     time.Time `json:"at"`
	Before size.Pair `json:"before"`
	// CanaryAt is when the first pod was seen with a lower limit.
	CanaryAt time.Time `json:"canaryAt,omitzero"`
}

// Undo is a size that was restored, and is a floor for a while.
type Undo struct {
	At    time.Time `json:"at"`
	Floor size.Pair `json:"floor"`
}

// Leak counts the memory raises that followed steady growth.
type Leak struct {
	Raises []time.Time `json:"raises,omitempty"`
	// From is the size at which a run of small raises began, which together count as one.
	From int64 `json:"from,omitempty"`
	// GrowingAt is the latest sign of growth since the brake was set; zero while it is off.
	GrowingAt    time.Time `json:"growingAt,omitzero"`
	BytesPerHour float64   `json:"bytesPerHour,omitempty"`
}
