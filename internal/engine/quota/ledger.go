package quota

import (
	"maps"
	"slices"
	"sync"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Claim is what one workload has been granted, and what it waits for.
type Claim struct {
	// Caps are those that count its pods.
	Caps       Caps
	Grants     []Grant
	Shortfalls []Shortfall
	// Refusing are the caps that have refused pods which it lacks.
	Refusing Caps
	// Raises is what its pods hold above their declared size, and would give back for a pod that is refused.
	Raises size.Size
	// Until is when the claim lapses, unless a later decision renews it.
	Until time.Time
}

// Grant is what a pod, or its successor, is to cost.
type Grant struct {
	// Pod is empty for the successor of an evicted pod that is gone.
	Pod  string
	Cost size.Size
}

func (c *Claim) granted() (total size.Size) {
	for _, grant := range c.Grants {
		total = Sum(total, grant.Cost)
	}
	return total
}

// News is what a new claim means for the other workloads of its namespace.
type News struct {
	// BeginsWaiting is true if the workload has just begun to wait for room.
	BeginsWaiting bool
	// Releases is true if it no longer holds all the room that it was granted.
	Releases bool
}

// Ledger keeps the workloads of a namespace from being granted the same room, and tells them of
// one another's needs. Each decision renews its claim, so a restart loses nothing for long.
// The zero value is ready for use by several goroutines.
type Ledger struct {
	mutex sync.Mutex
	// claims are by namespace and workload.
	claims map[string]map[string]Claim
	raises map[string]map[string]raises
	// kept is by namespace.
	kept map[string][]keptRoom
}

// Set replaces a workload's claim.
func (l *Ledger) Set(namespace, workload string, claim Claim) News {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.setRaises(namespace, workload, &claim)
	earlier := l.claims[namespace][workload]
	news := News{
		BeginsWaiting: len(claim.Shortfalls) > 0 && len(earlier.Shortfalls) == 0 || len(claim.Refusing) > len(earlier.Refusing),
		Releases:      !Excess(earlier.granted(), claim.granted()).IsZero(),
	}
	if len(claim.Grants) == 0 && len(claim.Shortfalls) == 0 && len(claim.Refusing) == 0 {
		if delete(l.claims[namespace], workload); len(l.claims[namespace]) == 0 {
			delete(l.claims, namespace)
		}
		return news
	}
	if l.claims == nil {
		l.claims = map[string]map[string]Claim{}
	}
	if l.claims[namespace] == nil {
		l.claims[namespace] = map[string]Claim{}
	}
	l.claims[namespace][workload] = claim
	return news
}

// Drop removes a workload's claim.
func (l *Ledger) Drop(namespace, workload string) News { return l.Set(namespace, workload, Claim{}) }

// Claimants lists, in order, the workloads of a namespace that wait for room, or have yet to take what they were granted.
func (l *Ledger) Claimants(namespace string) []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Sorted(maps.Keys(l.claims[namespace]))
}

// Annotate fills in RefusesPod, Refuses from all claims, and Promised and AwaitedBy from those of the other workloads.
// held gives what a pod holds now, so that a grant stops counting the moment that the quota counts it. A pod that is gone holds
// nothing: its whole grant is kept for its successor.
func (l *Ledger) Annotate(caps Caps, namespace, workload string, now time.Time, held func(pod string) size.Size) {
	l.mutex.Lock()
	claims := maps.Clone(l.claims[namespace])
	l.noteKeptRoom(caps, namespace, now)
	l.mutex.Unlock()
	for _, other := range slices.Sorted(maps.Keys(claims)) {
		claim := claims[other]
		if now.After(claim.Until) {
			continue
		}
		for i := range caps {
			if c := &caps[i]; c.Refuses == "" && slices.ContainsFunc(claim.Refusing, c.same) {
				c.Refuses = other
			}
		}
		if other == workload {
			continue
		}
		var promised size.Size
		for _, grant := range claim.Grants {
			promised = Sum(promised, Excess(grant.Cost, held(grant.Pod)))
		}
		for i := range caps {
			c := &caps[i]
			if slices.ContainsFunc(claim.Caps, c.same) {
				c.Promised += c.Dimension.Of(promised)
			}
			if c.AwaitedBy == "" && slices.ContainsFunc(claim.Shortfalls, func(s Shortfall) bool { return c.same(s.Cap) && !s.Uncounted }) {
				c.AwaitedBy = other
			}
		}
	}
}

func (c Cap) same(other Cap) bool { return c.Quota == other.Quota && c.Key == other.Key }
