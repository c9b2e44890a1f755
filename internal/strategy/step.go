package strategy

import (
	"trimtab.dev/trimtab/internal/history"
	"trimtab.dev/trimtab/internal/reason"
)

// Step grows a request by half or halves it, by a rule that people can do in their heads.
type Step struct {
	UpPercent, DownPercent int32
	// Readings is the size of the window.
	Readings int
}

// window counts the readings since the last change, and how many of them are high and low.
func (s *Step) window(in *Input) (readings, high, low int) {
	for readings < s.Readings {
		sample, ok := in.Usage.Recent(readings)
		if !ok || !sample.Time.After(in.ChangedAt) {
			break
		}
		readings++
		switch scaled := sample.Mean[in.Resource] * 100; {
		case scaled > float64(s.UpPercent)*float64(in.Request):
			high++
		case scaled < float64(s.DownPercent)*float64(in.Request):
			low++
		}
	}
	return readings, high, low
}

func (s *Step) propose(in *Input, latest *history.Sample) Proposal {
	r, used := in.Resource, latest.Mean[in.Resource]
	if in.Request == 0 {
		first := coarse(r, used*100/float64(max(s.UpPercent, 1)))
		return Proposal{Request: first, Target: first, Reason: reason.New(FirstRequest,
			"There is no %s request, and usage is %s: start at %s.", r, r.UsageText(used), r.Text(first))}
	}
	readings, high, low := s.window(in)
	request, percent := r.Text(in.Request), used*100/float64(in.Request)
	enough := 1
	if in.Stateful {
		enough = min(2, s.Readings)
	}
	halved := min(coarse(r, float64(in.Request)/2), in.Request)

	p := Proposal{Request: in.Request, Target: in.Request}
	switch {
	case high == readings && readings >= enough:
		p.Request = coarse(r, float64(in.Request)*1.5)
		p.Target = p.Request
		p.Reason = reason.New(StepUp, "Mean %s usage is %.0f%% of the %s request, and above %d%% in %d of %d readings: raise it to %s.",
			r, percent, request, s.UpPercent, high, readings, r.Text(p.Request))
	case low == s.Readings && halved < in.Request && in.Replicas < 2:
		p.Reason = reason.New(SingleReplica, "Mean %s usage is %.0f%% of the %s request, but a single replica only ever grows.", r, percent, request)
	case low == s.Readings && halved < in.Request:
		p.Request, p.Target = halved, halved
		p.Reason = reason.New(StepDown, "Mean %s usage is %.0f%% of the %s request, and below %d%% for %d readings in a row: halve it to %s.",
			r, percent, request, s.DownPercent, low, r.Text(halved))
	case low == s.Readings:
		p.Reason = reason.New(WithinBand, "Mean %s usage is %.0f%% of the %s request, which is too small to halve.", r, percent, request)
	case high == readings:
		p.Reason = reason.New(AwaitingReadings, "Mean %s usage is %.0f%% of the %s request, with %d of the %d readings that an increase needs.",
			r, percent, request, readings, enough)
	case low == readings:
		p.Reason = reason.New(AwaitingReadings, "Mean %s usage is %.0f%% of the %s request, with %d of the %d readings that a decrease needs.",
			r, percent, request, readings, s.Readings)
	default:
		p.Reason = reason.New(WithinBand, "Mean %s usage is %.0f%% of the %s request, and has stayed neither above %d%% nor below %d%%.",
			r, percent, request, s.UpPercent, s.DownPercent)
	}
	return p
}
