package strategy

import (
	"time"

	"trimtab.dev/trimtab/internal/history"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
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

func (h *Headroom) propose(in *Input, latest *history.Sample) Proposal {
	r := in.Resource
	target := coarse(r, latest.Peak[r]*(1+float64(h.Percent)/100))
	p := Proposal{Request: in.Request, Target: target}
	used, wanted, request := r.UsageText(latest.Peak[r]), r.Text(target), r.Text(in.Request)

	if in.Request != 0 && !h.worthwhile(r, in.Request, target) {
		p.Reason = reason.New(WithinBand, "The %s usage of %s plus %d%% rounds to %s, too close to the %s request to resize.", r, used, h.Percent, wanted, request)
		return p
	}
	if target < in.Request && !h.AllowDownscale {
		p.Reason = reason.New(DownscaleDisabled, "The %s usage of %s needs only %s of the %s request, but allowDownscale is false.", r, used, wanted, request)
		return p
	}
	p.Memo = in.Memo
	if p.Memo.Pending != target || p.Memo.interrupted(in) {
		p.Memo = Memo{Pending: target, Since: in.Now.UnixMilli()}
	}
	waited, rested := p.Memo.waited(in.Now), in.Now.Sub(in.ChangedAt)
	switch {
	case waited < h.Stabilization:
		p.Reason = reason.New(Stabilizing, "The %s target of %s has stayed the same for %s of %s.", r, wanted, reason.Span(waited), reason.Span(h.Stabilization))
	case !in.ChangedAt.IsZero() && rested < h.Cooldown:
		p.Reason = reason.New(CoolingDown, "The %s target is %s, but the last resize was %s ago and the cooldown is %s.", r, wanted, reason.Span(rested), reason.Span(h.Cooldown))
	case in.Request == 0:
		p.Request = target
		p.Reason = reason.New(FirstRequest, "There is no %s request, and usage of %s plus %d%% rounds to %s.", r, used, h.Percent, wanted)
	case target > in.Request:
		p.Request = target
		p.Reason = reason.New(HeadroomLow, "The %s usage of %s plus %d%% rounds to %s: raise the request from %s.", r, used, h.Percent, wanted, request)
	default:
		p.Request = target
		p.Reason = reason.New(HeadroomHigh, "The %s usage of %s plus %d%% rounds to %s: lower the request from %s.", r, used, h.Percent, wanted, request)
	}
	return p
}
