package decide

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Plan is a size for each container, with its reasons.
type Plan struct {
	// Containers is parallel to Snapshot.Containers.
	Containers []ContainerPlan
	// Alerts lists the lasting conditions that hold now.
	Alerts []Alert
	// Shortfalls lists the quota caps that hold an increase back.
	Shortfalls []quota.Shortfall
	// DryRun is what must be tried before it is published, or nil.
	DryRun *DryRun
	// Withheld is true if new pods get something else than was chosen for them, because the cluster has not admitted that.
	Withheld bool
}

// ContainerPlan is the decision for one container.
type ContainerPlan struct {
	Name      string
	Resources [len(size.Resources)]Outcome
	// Readings says why sizes cannot shrink for lack of data; zero if they can.
	Readings reason.Reason
	// AtCreation is what new pods get: the size to put in force, or more where booting takes more.
	AtCreation size.Size
	// OnlyWithRoom marks the requests of AtCreation that a pod gets only if a node has room for them.
	OnlyWithRoom [len(size.Resources)]bool
	// Decisions is what Commit leaves for later decisions.
	Decisions state.Decisions
}

// Size is the size to put in force.
func (c *ContainerPlan) Size() size.Size {
	return size.Size{c.Resources[size.CPU].To, c.Resources[size.Memory].To}
}

// Outcome is the decision for one resource of one container.
type Outcome struct {
	// From was in force, and To is to be.
	From, To size.Pair
	Cause    Cause
	// Reason explains the change, or why there is none.
	Reason reason.Reason
	// Steps lists the strategy and each guard that had an effect.
	Steps []Step

	// target is the request that the strategy aims at. It is zero without data.
	target int64
}

// Step is the effect of the strategy, a guard or a pass of fit.
type Step struct {
	Name   string
	Reason reason.Reason
	Result size.Pair
}

// Cause is what asked for a size, in rising order of urgency.
type Cause int

// The causes.
const (
	// CauseNone is a size that was only taken over, from the template or from running pods.
	CauseNone Cause = iota
	CauseProfile
	// CauseTemplate is a size that follows from what is declared, and that new pods may have whatever is decided.
	CauseTemplate
	CauseOwner
	CauseStrategy
	CauseSaturation
	CausePrevention
	CauseUndo
	CauseEviction
	CauseRescue
)

// Urgent reports whether a pod is failing, or about to, without the change.
func (c Cause) Urgent() bool { return c >= CausePrevention }

// Alert is a lasting condition that needs a person.
type Alert struct {
	Severity v1alpha1.Severity
	// Container and Resource are empty where the whole workload is concerned.
	Container string
	Resource  v1alpha1.ResourceName
	Reason    reason.Reason
}

func (a *Alert) key() string {
	return string(a.Reason.Code) + "/" + a.Container + "/" + string(a.Resource)
}

// Sizes returns the size to put in force for each container.
func (p *Plan) Sizes() []size.Size {
	sizes := make([]size.Size, len(p.Containers))
	for i := range sizes {
		sizes[i] = p.Containers[i].Size()
	}
	return sizes
}

// StartSizes returns the size of each container in a new pod.
func (p *Plan) StartSizes() []size.Size {
	sizes := make([]size.Size, len(p.Containers))
	for i := range sizes {
		sizes[i] = p.Containers[i].AtCreation
	}
	return sizes
}

// Urgent reports whether any size in force is one that a rescue, a prevention or an undo called for.
func (p *Plan) Urgent() bool {
	return slices.ContainsFunc(p.Containers, func(c ContainerPlan) bool {
		return !c.Decisions.Resources[size.CPU].Urgent.IsZero() || !c.Decisions.Resources[size.Memory].Urgent.IsZero()
	})
}

// Holds reports whether any outcome has this reason.
func (p *Plan) Holds(code reason.Code) bool {
	return slices.ContainsFunc(p.Containers, func(c ContainerPlan) bool {
		return c.Resources[size.CPU].Reason.Code == code || c.Resources[size.Memory].Reason.Code == code
	})
}

// Changed reports whether any size in force changes.
func (p *Plan) Changed() bool {
	return slices.ContainsFunc(p.Containers, func(c ContainerPlan) bool {
		return c.Resources[size.CPU].From != c.Resources[size.CPU].To || c.Resources[size.Memory].From != c.Resources[size.Memory].To
	})
}

// Commit puts the plan in force. It reports whether the state changed in a way that a restart must not forget.
func (p *Plan) Commit(w *state.Workload) (durable bool) {
	for i := range p.Containers {
		next := &p.Containers[i].Decisions
		previous := &w.Ensure(p.Containers[i].Name).Decisions
		durable = durable || mustSave(previous, next)
		*previous = *next
	}
	return durable
}

func mustSave(previous, next *state.Decisions) bool {
	if !next.ChangedAt.Equal(previous.ChangedAt) || next.Leak.GrowingAt.IsZero() != previous.Leak.GrowingAt.IsZero() {
		return true
	}
	for _, r := range size.Resources {
		was, is := &previous.Resources[r], &next.Resources[r]
		if previous.Sized && (was.Owner != is.Owner || was.Declared != is.Declared || previous.Acting != next.Acting) {
			return true
		}
	}
	return false
}

// episodeGap is how long a condition must be gone for its return to be a new episode.
const episodeGap = time.Hour

// episode returns the alert's present episode, or nil.
func (a *Alert) episode(w *state.Workload) *state.Episode {
	key := a.key()
	if i := slices.IndexFunc(w.Episodes, func(e state.Episode) bool { return e.Key == key }); i >= 0 {
		return &w.Episodes[i]
	}
	return nil
}

// LastSeen is the latest decision that raised this alert, or the zero time.
func (a *Alert) LastSeen(w *state.Workload) time.Time {
	if episode := a.episode(w); episode != nil {
		return episode.SeenAt
	}
	return time.Time{}
}

// OpenEpisodes returns the alerts that begin a new episode, and remembers them all.
func OpenEpisodes(w *state.Workload, alerts []Alert, now time.Time) (opened []Alert) {
	for _, alert := range alerts {
		if episode := alert.episode(w); episode != nil {
			episode.SeenAt = now
			continue
		}
		w.Episodes = append(w.Episodes, state.Episode{Key: alert.key(), SeenAt: now})
		opened = append(opened, alert)
	}
	w.Episodes = slices.DeleteFunc(w.Episodes, func(e state.Episode) bool { return !moment.Within(e.SeenAt, episodeGap, now) })
	return opened
}
