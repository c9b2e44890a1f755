package strategy

import (
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// WarmUpRuns is how many runs must have been measured before a request shrinks, however short or rare they are.
const WarmUpRuns = 5

// runMargin is the room above the highest reading. It is wide for memory, since a short run has few readings and may peak between them.
var runMargin = size.Usage{1.1, 1.25}

// runBand is how far above its target a request may stay.
const runBand = 1.15

// Runs is what Adaptive knows about one resource of a container that runs to completion.
type Runs struct {
	Resource size.Resource
	// Peak is the highest reading of its latest runs, of which so many were Measured.
	Peak     float64
	Measured int
	// Request and Extra are as in Input.
	Request int64
	Extra   float64
}

// ProposeForRuns covers the peak of the latest runs. A run cannot be resized, so it gets that from its start.
func ProposeForRuns(in Runs) Proposal {
	r := in.Resource
	if in.Peak == 0 {
		return Proposal{Request: in.Request, Reason: reason.New(NoUsage, "No run has had a reading of %s yet.", r)}
	}
	target := r.Ceil(max(in.Peak*max(runMargin[r], 1+in.Extra), float64(Floor(r))))
	peak, request, wanted := r.UsageText(in.Peak), r.Text(in.Request), r.Text(target)
	p := Proposal{Request: in.Request, Target: target}
	switch {
	case in.Request == 0:
		p.Request, p.Reason = target, reason.New(FirstRequest, "Runs have used up to %s of %s, and there is no request: start at %s.", peak, r, wanted)
	case in.Peak*(1+in.Extra) > float64(in.Request):
		p.Request, p.Reason = target, reason.New(DemandRose, "Runs have used up to %s of %s: raise the request from %s to %s.", peak, r, request, wanted)
	case float64(in.Request) <= runBand*float64(target):
		p.Reason = reason.New(WithinBand, "Runs have used up to %s of %s, which the %s request fits.", peak, r, request)
	case in.Measured < WarmUpRuns:
		p.Reason = reason.New(WarmingUp, "The %s request could go from %s to %s, but only %d of the %d runs of the warm-up have been measured.", r, request, wanted, in.Measured, WarmUpRuns)
	default:
		p.Request, p.Reason = target, reason.New(DemandFell, "Runs have used up to %s of %s: lower the request from %s to %s.", peak, r, request, wanted)
	}
	return p
}
