package main

import (
	"math"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// tally is how one resource of one series fared.
type tally struct {
	readings, requested, used, short float64
	// overruns counts runs of readings above the request, and closeCalls those above closeShare of it.
	overruns, closeCalls float64
	// resizes counts the changes of either resource.
	resizes float64
}

// closeShare makes a smoother count than that of overruns, of which a trace may have too few to fit by.
const closeShare = 0.95

// play restates Adaptive's rule for one resource, many times faster than a replay. The other resource changes where
// it did when last noted. A test holds the result to that of a real replay.
func (s *series) play(pace *strategy.Pace, r size.Resource, note bool) (t tally) {
	var (
		request, floor, unit = float64(s.start[r]), float64(strategy.Floor(r)), float64(r.Unit())
		changedAt, churnAt   = math.Inf(-1), 0.0
		churn                float64
		over, near, changed  bool
	)
	for i := range s.steps {
		at, p := &s.steps[i], &s.points[r][i]
		if at.scored {
			t.readings, t.requested, t.used = t.readings+1, t.requested+request, t.used+p.usage
			if changed {
				t.resizes++
			}
			if p.usage > closeShare*request {
				t.count(p.usage, request, over, near)
			}
			over, near = p.usage > request, p.usage > closeShare*request
		}
		ahead := p.ahead
		if pace.Follows {
			ahead = p.near
		}
		e := pace.Estimate(r, &p.demand, ahead, request)
		moves := e.Need > request
		if !moves && at.warm && request > e.Target {
			rest := strategy.Rest{Hours: at.hour - changedAt, Resizing: r == size.Memory && at.changed[size.CPU]}
			lowers := func(target float64) bool { return request > pace.HighestKept(r, &p.demand, target, rest) }
			// Most readings fail the first test, which spares them the rounding and the churn.
			if lowers(e.Target) {
				rest.Churn = churn * math.Exp((churnAt-at.hour)/24)
				moves = lowers(math.Ceil(max(e.Target, floor)/unit) * unit)
			}
		}
		if moves {
			request = math.Ceil(max(e.Target, floor)/unit) * unit
			churn, churnAt = churn*math.Exp((churnAt-at.hour)/24)+1, at.hour
		}
		if changed = moves || at.changed[1-r]; changed {
			changedAt = at.hour
		}
		if note {
			at.changed[r] = moves
		}
	}
	return t
}

func (t *tally) count(usage, request float64, wasOver, wasClose bool) {
	if !wasClose {
		t.closeCalls++
	}
	if usage > request {
		if t.short++; !wasOver {
			t.overruns++
		}
	}
}
