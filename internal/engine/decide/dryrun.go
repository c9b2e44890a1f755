package decide

import (
	"errors"
	"fmt"
	"slices"

	"trimtab.dev/trimtab/internal/engine/size"
)

// DryRun asks whether the cluster admits a pod at a size. Its slices are parallel.
type DryRun struct {
	// Variant names the pods that it is for.
	Variant    string
	Containers []string
	// Expected is what the template is thought to be admitted as, and Published what new pods get now.
	Expected, Published, Wanted []size.Size
	// Lean is Wanted without the requests for a start. It is nil where there are none.
	Lean []size.Size
	// bases holds the template's sizes with their LimitRange's defaults.
	bases []size.Size
}

// Verdict is the outcome of a DryRun.
type Verdict struct {
	*DryRun
	// Admitted is what the template is admitted as. It is nil where the cluster did not show that.
	Admitted []size.Size
	// Granted is the nearest size to the wanted one that the cluster admits. It is nil if it admits none.
	Granted []size.Size
	// Refusals holds, for each container and resource, why the wanted size was refused.
	Refusals [][len(size.Resources)]string
	// LeanRefused is true if the lean size was asked about, and is refused.
	LeanRefused bool
	// Err is why nothing is granted: a Denial of the declared size too, or a failure.
	Err error
}

// Denial is admission's no to a pod, in the API server's words.
type Denial string

func (d Denial) Error() string { return string(d) }

// Try creates a pod as a dry run, with a size for each container, or as declared for nil. It returns the sizes that
// the pod came out with, or nil if it was admitted and they are unknown. An error is a Denial or a failure.
type Try func(sizes []size.Size) ([]size.Size, error)

// narrowingSteps of bisection come within 2% of the way from the nearest size that is admitted.
const narrowingSteps = 6

// Run tries the wanted size. If it is refused, it starts from a size that is admitted, and takes over one resource
// at a time: whole if it can, and else as near as it can in each container.
func (q *DryRun) Run(try Try) *Verdict {
	v := &Verdict{DryRun: q, Refusals: make([][len(size.Resources)]string, len(q.Wanted))}
	var denial Denial
	var failure error
	admits := func(sizes []size.Size) bool {
		if failure != nil {
			return false
		}
		got, err := try(sizes)
		if sizes == nil {
			v.Admitted = got
		} else if err == nil {
			err = v.limitReset(sizes, got)
		}
		if err != nil && !errors.As(err, &denial) {
			failure = err
		}
		return err == nil
	}
	asDeclared, declaredDenial := admits(nil), denial
	declared := q.Expected
	if v.Admitted != nil {
		declared = v.Admitted
	}
	switch {
	case (asDeclared && slices.Equal(q.Wanted, declared)) || admits(q.Wanted):
		v.Granted = q.Wanted
	case admits(q.Published):
		v.narrow(q.Published, admits, &denial)
	case asDeclared:
		v.narrow(declared, admits, &denial)
	default:
		v.Err = declaredDenial
	}
	v.LeanRefused = q.Lean != nil && v.Err == nil && !admits(q.Lean)
	if failure != nil {
		v.Granted, v.Err = nil, failure
	}
	return v
}

// limitReset is a Denial if other admission put a raised limit back, or lowered the limit along with the request: the pod is admitted, but not at the size.
func (v *Verdict) limitReset(asked, got []size.Size) error {
	for i := range min(len(got), len(v.Admitted)) {
		for _, r := range size.Resources {
			if limit := got[i][r].Limit; limit != 0 && limit <= v.Admitted[i][r].Limit && limit < asked[i][r].Limit {
				return Denial(fmt.Sprintf("another webhook sets the %s limit to %s", r, r.PairText(size.Pair{Request: limit})))
			}
		}
	}
	return nil
}

// narrow finds Granted. denial is where admits leaves the latest refusal.
func (v *Verdict) narrow(start []size.Size, admits func([]size.Size) bool, denial *Denial) {
	v.Granted = slices.Clone(start)
	takes := func(edit func(sizes []size.Size)) bool {
		next := slices.Clone(v.Granted)
		if edit(next); !slices.Equal(next, v.Granted) && !admits(next) {
			return false
		}
		v.Granted = next
		return true
	}
	for _, r := range []size.Resource{size.Memory, size.CPU} { // Too little memory does more harm.
		if takes(func(sizes []size.Size) {
			for i := range sizes {
				sizes[i][r] = v.Wanted[i][r]
			}
		}) {
			continue
		}
		for i := range v.Wanted {
			from, wanted := v.Granted[i][r], v.Wanted[i][r]
			gets := func(p size.Pair) bool { return takes(func(sizes []size.Size) { sizes[i][r] = p }) }
			if gets(wanted) {
				continue
			}
			v.Refusals[i][r] = string(*denial)
			// Policies often want a request equal to its limit, and a higher limit is worth that.
			if from.LimitBelow(wanted) && wanted.Limit != 0 && gets(size.Pair{Request: wanted.Limit, Limit: wanted.Limit}) {
				continue
			}
			approach(r, from, wanted, gets)
		}
	}
}

// approach bisects the way from an admitted pair to a refused one.
func approach(r size.Resource, from, wanted size.Pair, gets func(size.Pair) bool) {
	good, bad := 0.0, 1.0
	for range narrowingSteps {
		share := (good + bad) / 2
		between := func(a, b int64) int64 {
			if a == 0 || b == 0 || a == b {
				return a // There is nothing between a value and none.
			}
			return r.Ceil(float64(a) + share*float64(b-a))
		}
		p := size.Pair{Request: between(from.Request, wanted.Request), Limit: between(from.Limit, wanted.Limit)}
		if (p.Limit == 0 || p.Request <= p.Limit) && gets(p) {
			good = share
		} else {
			bad = share
		}
	}
}
