package quota

import (
	"fmt"
	"slices"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// NoQuotaRoom means that an increase does not fit in a ResourceQuota; the message names the quota and the dimension.
	NoQuotaRoom reason.Code = "NoQuotaRoom"
	// QuotaNotCounted means that an increase waits for the quota controller to report a ResourceQuota's use.
	QuotaNotCounted reason.Code = "QuotaNotCounted"
)

// Projection is a change of size over all the pods of a workload.
type Projection struct {
	// Before and After are the cost of one new pod.
	Before, After size.Size
	// Growth is how much more the existing pods come to hold.
	Growth size.Size
	// Pods exist, and Replicas are wanted.
	Pods, Replicas int
	// Surge is how many pods a rollout adds to the replicas.
	Surge int
}

// AddPod counts an existing pod, from what it holds now and the most that it holds during the change.
func (p *Projection) AddPod(held, peak size.Size) {
	p.Pods++
	p.Growth = Sum(p.Growth, Excess(peak, held))
}

// Need is the room that the change takes: what the existing pods grow by, and the whole of each pod
// that is yet to come. It is zero in a dimension that the change does not raise, since a decrease
// passes even over quota.
func (p *Projection) Need() size.Size {
	need := Sum(p.Growth, Times(p.After, p.Replicas+p.Surge-p.Pods))
	for _, d := range Dimensions {
		if d.Of(p.After) <= d.Of(p.Before) {
			*d.In(&need) = 0
		}
	}
	return need
}

// Shortfall is a cap that has less room than a change needs.
type Shortfall struct {
	Cap
	Need int64
	// Replicas and Surge are what the need covers. Both are zero for a single pod.
	Replicas, Surge int
}

// Check returns the caps that have no room for a workload's change.
func (caps Caps) Check(p *Projection) []Shortfall {
	shortfalls := caps.Short(p.Need())
	for i := range shortfalls {
		shortfalls[i].Replicas, shortfalls[i].Surge = max(p.Replicas, p.Pods-p.Surge), p.Surge
	}
	return shortfalls
}

// Short returns the caps that have less room than is needed.
func (caps Caps) Short(need size.Size) []Shortfall {
	var shortfalls []Shortfall
	for _, c := range caps {
		if amount := c.Dimension.Of(need); amount > c.Free() {
			shortfalls = append(shortfalls, Shortfall{Cap: c, Need: amount})
		}
	}
	return shortfalls
}

// Unpromised returns the caps as the API server sees them, for carrying out what was already granted.
func (caps Caps) Unpromised() Caps {
	if !slices.ContainsFunc(caps, func(c Cap) bool { return c.Promised != 0 }) {
		return caps
	}
	caps = slices.Clone(caps)
	for i := range caps {
		caps[i].Promised = 0
	}
	return caps
}

// Reason is the one wording of a shortfall, for automatic and manual changes alike.
func (s Shortfall) Reason() reason.Reason {
	if s.Uncounted {
		return reason.New(QuotaNotCounted, "The quota %s has not yet counted its use of %s, so nothing grows until it has.", s.Quota, s.Key)
	}
	return reason.New(NoQuotaRoom, "The quota %s has no room in %s: %s; raise the quota, or lower other sizes in the namespace.", s.Quota, s.Key, figures(s))
}

type figures Shortfall

func (f figures) String() string {
	r, scope := f.Dimension.Resource, ""
	switch {
	case f.Replicas == 1:
		scope = " for 1 replica"
	case f.Replicas > 1:
		scope = fmt.Sprintf(" for %d replicas", f.Replicas)
	}
	if f.Surge > 0 {
		scope += fmt.Sprintf(" and a rollout's surge of %d", f.Surge)
	}
	// Rounding apart keeps a need that is a few bytes too large from reading as equal to the room.
	return fmt.Sprintf("the new size needs %s more%s, and %s of %s is free",
		r.Text(r.Ceil(float64(f.Need))), scope, r.Text(r.Floor(f.Free())), r.Text(f.Hard))
}
