package strategy

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/history"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
)

func adaptive(c *Config, in *Input) Proposal {
	r := in.Resource
	window := 8 * time.Hour
	switch {
	case r == size.Memory:
		window = history.Span
	case c.Pace == v1alpha1.PaceResponsive:
		window = time.Hour
	}
	peak := in.Usage.Peak(r, window)
	target := max(r.Ceil(peak*1.15), Floor(r))
	p := Proposal{Request: in.Request, Target: target}
	used, wanted, request := r.UsageText(peak), r.Text(target), r.Text(in.Request)
	switch {
	case in.Request == 0:
		p.Request = target
		p.Reason = reason.New(FirstRequest, "There is no %s request, and usage peaked at %s: start at %s.", r, used, wanted)
	case peak*1.05 > float64(in.Request):
		p.Request = target
		p.Reason = reason.New(DemandRose, "The %s usage peaked at %s: raise the request from %s to %s.", r, used, request, wanted)
	case float64(target)*1.15 > float64(in.Request):
		p.Reason = reason.New(WithinBand, "The %s usage peaked at %s, which the %s request fits.", r, used, request)
	case in.Usage.Covered() < c.WarmUp:
		p.Reason = reason.New(WarmingUp, "The %s request could go from %s to %s, but history covers %s of the %s warm-up.",
			r, request, wanted, reason.Span(in.Usage.Covered()), reason.Span(c.WarmUp))
	default:
		p.Request = target
		p.Reason = reason.New(DemandFell, "The %s usage peaked at %s: lower the request from %s to %s.", r, used, request, wanted)
	}
	return p
}
