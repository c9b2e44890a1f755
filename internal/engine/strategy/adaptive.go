package strategy

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// youth is the first day of a history. See restOf.
const youth = 24 * time.Hour

// nextAdaptive grows as soon as the request is below the need. It shrinks once the request is above
// the target by more than a band, which is wide just after a change and narrows as time passes.
func nextAdaptive(c *Config, in *Input) Proposal {
	r, request := in.Resource, float64(in.Request)
	pace := cmp.Or(c.Trial, PaceOf(c.Pace))
	demand, ahead := in.Usage.Demand(r), in.Usage.Ahead(r, in.Now, pace.RampHours(r))
	e := pace.Estimate(r, &demand, ahead, request/(1+in.Extra))
	var memo Memo
	if r == size.CPU {
		memo = in.Memo.follow(in)
	}
	target := r.Ceil(max(e.Target, float64(Floor(r))) * (1 + in.Extra))
	keeps := func(rested time.Duration, churn float64) bool {
		return request <= pace.HighestKept(r, &demand, float64(target), Rest{Hours: rested.Hours(), Churn: churn, Resizing: in.Resizing})
	}
	p := outcome(WithinBand, in.Request, target)
	switch {
	case in.Request == 0:
		p = outcome(FirstRequest, target, target)
	case e.Need*(1+in.Extra) > request:
		if p = outcome(DemandRose, target, target); pace.Estimate(r, &demand, history.Ahead{}, 0).Need*(1+in.Extra) <= request {
			p.Reason.Code = RiseExpected
		}
	case keeps(forever, 0):
	case in.Usage.Covered() < c.WarmUp:
		p.Reason.Code = WarmingUp
	case keeps(restOf(c, in), memo.churn(in.Now)):
		p.Reason.Code = CoolingDown
	default:
		p = outcome(DemandFell, target, target)
	}
	p.Memo = memo
	return p
}

// restOf is the time since the last change, which narrows the band. Someone who sets a warm-up of ten minutes
// expects quick results, so on the first day a rest as long as the warm-up narrows the band all the way.
func restOf(c *Config, in *Input) time.Duration {
	return restAfter(in.rested(), in.Usage.Covered(), c.WarmUp)
}

func restAfter(rested, covered, warmUp time.Duration) time.Duration {
	if rested < warmUp || covered >= youth {
		return rested
	}
	return forever
}

// follow notices that the request differs from the last one seen, and adds that change to the churn.
func (m Memo) follow(in *Input) Memo {
	switch m.Request {
	case in.Request:
		return m
	case 0:
		return Memo{Request: in.Request, Since: in.Now.UnixMilli()}
	default:
		return Memo{Request: in.Request, Since: in.Now.UnixMilli(), Churn: m.churn(in.Now) + 1}
	}
}

// churn is about how many changes the last day had: each counts as 1 at first, and as 0.37 a day later.
func (m Memo) churn(now time.Time) float64 {
	return m.Churn * math.Exp(-m.waited(now).Abs().Hours()/24)
}

func explainAdaptive(c *Config, in *Input, p *Proposal) reason.Reason {
	r := in.Resource
	usage, wanted, request := demandText{r, in.Usage.Covered(), in.Usage.Demand(r)}, r.Text(p.Target), r.Text(in.Request)
	switch code := p.Reason.Code; code {
	case FirstRequest:
		return reason.New(code, "%s, and there is no request: start at %s.", usage, wanted)
	case DemandRose:
		return reason.New(code, "%s: raise the request from %s to %s.", usage, request, wanted)
	case RiseExpected:
		rise, _ := in.Usage.NextRise(r, in.Now, 0)
		if passing, found := in.Usage.NextRise(r, in.Now, float64(in.Request)/(1+in.Extra)/riseMargin); found {
			rise = passing
		}
		return reason.New(code, "%s: raise the request from %s to %s.", riseText{r, rise}, request, wanted)
	case DemandFell:
		return reason.New(code, "%s: lower the request from %s to %s.", usage, request, wanted)
	case WarmingUp:
		if in.Usage.Covered() < time.Second {
			return reason.New(code, "The %s request could go from %s to %s, but there is no history yet, and the warm-up takes %s.", r, request, wanted, reason.Span(c.WarmUp))
		}
		return reason.New(code, "The %s request could go from %s to %s, but there is only %s of history, and the warm-up takes %s.",
			r, request, wanted, reason.Span(in.Usage.Covered()), reason.Span(c.WarmUp))
	case CoolingDown:
		return reason.New(code, "The %s request could go from %s to %s, but the container's CPU or memory last changed %s ago. A saving of this size waits %s.",
			r, request, wanted, reason.Span(in.rested()), coolDownOf(c, in, p, usage.Demand))
	default:
		return reason.New(code, "%s, which the %s request fits.", usage, request)
	}
}

// demandText begins a sentence with the figures that weigh most.
type demandText struct {
	resource size.Resource
	covered  time.Duration
	history.Demand
}

func (d demandText) String() string {
	const day = 24 * time.Hour
	text := d.resource.UsageText
	window := func(length time.Duration, name string) string {
		if d.covered == 0 {
			return "so far"
		}
		if d.covered < length {
			return fmt.Sprintf("in %s of history", reason.Span(d.covered))
		}
		return "in the last " + name
	}
	switch {
	case d.resource == size.CPU:
		return fmt.Sprintf("CPU demand is %s, with a peak of %s %s", text(d.Level), text(d.HourPeak), window(time.Hour, "hour"))
	case d.covered < day: // Readings with gaps between them can be older than the time that they cover.
		return fmt.Sprintf("Memory usage is %s, with a peak of %s %s", text(d.Level), text(max(d.DayPeak, d.WeekPeak)), window(day, "day"))
	default:
		return fmt.Sprintf("Memory usage is %s, with a peak of %s in the last day and %s %s", text(d.Level), text(d.DayPeak), text(d.WeekPeak), window(7*day, "week"))
	}
}
