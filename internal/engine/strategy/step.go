package strategy

import (
	"trimtab.dev/trimtab/internal/engine/reason"
)

// Step grows a request by half or halves it, by a rule that people can do in their heads.
type Step struct {
	UpPercent, DownPercent int32
	// Readings is the size of the window.
	Readings int
}

// window counts the readings since the last change, and how many of them are high and low.
func (s *Step) window(in *Input) (readings, high, low int) {
	for ; readings < s.Readings; readings++ {
		used, ok := in.Usage.MeanSince(in.Resource, readings, in.ChangedAt)
		if !ok {
			break
		}
		switch scaled := used * 100; {
		case scaled > float64(s.UpPercent)*float64(in.Request):
			high++
		case scaled < float64(s.DownPercent)*float64(in.Request):
			low++
		}
	}
	return readings, high, low
}

// enough is how many high readings an increase needs.
func (s *Step) enough(in *Input) int {
	if in.Stateful {
		return min(2, s.Readings)
	}
	return 1
}

func (s *Step) next(in *Input) Proposal {
	if in.Request == 0 {
		latest, _ := in.Usage.Latest()
		first := coarse(in.Resource, latest.Mean[in.Resource]*100/float64(max(s.UpPercent, 1)))
		return outcome(FirstRequest, first, first)
	}
	readings, high, low := s.window(in)
	request, code := in.Request, WithinBand
	switch {
	case high == readings && readings >= s.enough(in):
		request, code = coarse(in.Resource, float64(in.Request)*1.5), StepUp
	case low == s.Readings:
		if halved := coarse(in.Resource, float64(in.Request)/2); halved < in.Request && in.Replicas < 2 {
			code = SingleReplica
		} else if halved < in.Request {
			request, code = halved, StepDown
		}
	case high == readings || low == readings:
		code = AwaitingReadings
	}
	return outcome(code, request, request)
}

func (s *Step) explain(in *Input, p *Proposal) reason.Reason {
	latest, _ := in.Usage.Latest()
	r, code := in.Resource, p.Reason.Code
	if code == FirstRequest {
		return reason.New(code, "There is no %s request, and usage is %s: start at %s.", r, r.UsageText(latest.Mean[r]), r.Text(p.Request))
	}
	readings, high, low := s.window(in)
	request, percent := r.Text(in.Request), latest.Mean[r]*100/float64(in.Request)
	switch {
	case code == StepUp:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, and above %d%% in %d of %d readings: raise it to %s.",
			r, percent, request, s.UpPercent, high, readings, r.Text(p.Request))
	case code == SingleReplica:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, but a single replica only ever grows.", r, percent, request)
	case code == StepDown:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, and below %d%% for %d readings in a row: halve it to %s.",
			r, percent, request, s.DownPercent, low, r.Text(p.Request))
	case low == s.Readings:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, which is too small to halve.", r, percent, request)
	case readings == 0:
		return reason.New(code, "There has been no reading of %s since the last change.", r)
	case high == readings:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, with %d of the %d readings that an increase needs.",
			r, percent, request, readings, s.enough(in))
	case low == readings:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, with %d of the %d readings that a decrease needs.",
			r, percent, request, readings, s.Readings)
	default:
		return reason.New(code, "Mean %s usage is %.0f%% of the %s request, and has stayed neither above %d%% nor below %d%%.",
			r, percent, request, s.UpPercent, s.DownPercent)
	}
}
