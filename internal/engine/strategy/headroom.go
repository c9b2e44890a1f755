package strategy

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Headroom keeps a fixed margin over the current usage of the busiest pod.
type Headroom struct {
	Percent, UpPercent, DownPercent int32
	MinChange                       size.Amounts
	Stabilization, Cooldown         time.Duration
	AllowDownscale                  bool
}

// worthwhile reports whether the move passes both the relative and the absolute threshold.
func (h *Headroom) worthwhile(r size.Resource, request, target int64) bool {
	change, percent := target-request, h.UpPercent
	if change < 0 {
		change, percent = -change, h.DownPercent
	}
	return change > 0 && change >= h.MinChange[r] && change*100 >= request*int64(percent)
}

func (h *Headroom) next(in *Input) Proposal {
	r := in.Resource
	target := coarse(r, in.Usage.LatestPeak(r)*(1+float64(h.Percent)/100))
	switch {
	case in.Request != 0 && !h.worthwhile(r, in.Request, target):
		return outcome(WithinBand, in.Request, target)
	case target < in.Request && !h.AllowDownscale:
		return outcome(DownscaleDisabled, in.Request, target)
	}
	// A target that wavers beyond a bound stays the same once it is clamped.
	memo := in.Memo
	if pending := in.bounded(target); memo.Pending != pending || memo.interrupted(in) {
		memo = Memo{Pending: pending, Since: in.Now.UnixMilli()}
	}
	p := outcome(HeadroomHigh, target, target)
	switch {
	case memo.waited(in.Now) < h.Stabilization:
		p = outcome(Stabilizing, in.Request, target)
	case in.rested() < h.Cooldown:
		p = outcome(CoolingDown, in.Request, target)
	case in.Request == 0:
		p.Reason.Code = FirstRequest
	case target > in.Request:
		p.Reason.Code = HeadroomLow
	}
	p.Memo = memo
	return p
}

func (h *Headroom) explain(in *Input, p *Proposal) reason.Reason {
	r := in.Resource
	used, wanted, request := r.UsageText(in.Usage.LatestPeak(r)), r.Text(p.Target), r.Text(in.Request)
	switch code := p.Reason.Code; code {
	case WithinBand:
		return reason.New(code, "The %s usage of %s plus %d%% rounds to %s, too close to the %s request to resize.", r, used, h.Percent, wanted, request)
	case DownscaleDisabled:
		return reason.New(code, "The %s usage of %s needs only %s of the %s request, but allowDownscale is false.", r, used, wanted, request)
	case Stabilizing:
		return reason.New(code, "The %s target of %s has stayed the same for %s, and applies once that is %s.", r, r.Text(p.Memo.Pending), reason.Span(p.Memo.waited(in.Now)), reason.Span(h.Stabilization))
	case CoolingDown:
		return reason.New(code, "The %s target is %s, but the container's CPU or memory last changed %s ago, and the cooldown is %s.", r, wanted, reason.Span(in.rested()), reason.Span(h.Cooldown))
	case FirstRequest:
		return reason.New(code, "There is no %s request, and usage of %s plus %d%% rounds to %s.", r, used, h.Percent, wanted)
	case HeadroomLow:
		return reason.New(code, "The %s usage of %s plus %d%% rounds to %s: raise the request from %s.", r, used, h.Percent, wanted, request)
	default:
		return reason.New(code, "The %s usage of %s plus %d%% rounds to %s: lower the request from %s.", r, used, h.Percent, wanted, request)
	}
}
