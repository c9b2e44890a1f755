package templatesize

import (
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// weekSlack forgives the ends of a query for exactly seven days.
	weekSlack = 2 * time.Hour
	// staleAfter is how long ago a history may end and still stand for the present.
	staleAfter = 24 * time.Hour
	// lastingRise is how long CPU must stay up to be more than a burst.
	lastingRise = 20 * time.Minute
)

// Evidence is what a container's history says about its last week.
type Evidence struct {
	// History is how much time was observed. Week is true if that is enough to lower anything.
	History time.Duration
	Week    bool
	// Demand is the busiest pod's highest usage, short bursts of CPU aside. Peak counts those too.
	Demand, Peak size.Usage
	measured     bool
}

// EvidenceOf reads a history. It uses the hours that every history keeps, so the operator's and one from Prometheus say the same.
func EvidenceOf(usage *history.Usage, batch bool, now time.Time) Evidence {
	hours := usage.Hours()
	if len(hours) == 0 {
		return Evidence{}
	}
	e := Evidence{History: usage.Covered(), measured: true}
	for _, r := range size.Resources {
		e.Peak[r] = usage.Peak(r, history.Span)
	}
	e.Demand = e.Peak
	first, last := hours[0].Start, hours[len(hours)-1].Start
	if batch {
		// A Job is nothing but bursts, and the time between its runs hides no usage. A daily run spans six days of any week.
		e.History = last.Sub(first)
		e.Week = e.History >= history.Span-staleAfter-weekSlack && now.Sub(last) <= history.Span
		return e
	}
	e.Week = e.History >= history.Span-weekSlack && now.Sub(last) <= staleAfter
	if len(hours) >= 4 {
		e.Demand[size.CPU] = lastingCPU(hours, usage.Demand(size.CPU))
	}
	return e
}

// lastingCPU is the highest CPU usage that came on most days, or that lasted.
//
// An hour keeps only its peak and its mean, and the mean tells how long the peak lasted. Above a base of 200m, five
// minutes at 2600m lift the hour's mean to 400m, and twenty minutes lift it to 1000m. Only the second counts.
func lastingCPU(hours []history.Hour, demand history.Demand) float64 {
	at := func(i int) *history.Hour { return &hours[min(max(i, 0), len(hours)-1)] }
	var lasting float64
	for i := range hours {
		// A rise may straddle two hours. The hours on either side of them give the base.
		one, other := at(i), at(i+1)
		base := min(at(i - 1).Mean[size.CPU], at(i + 2).Mean[size.CPU])
		peak, above := one.Peak[size.CPU], one.Mean[size.CPU]-base
		if other != one {
			peak, above = max(peak, other.Peak[size.CPU]), above+other.Mean[size.CPU]-base
		}
		if above >= (peak-base)*lastingRise.Hours() {
			lasting = max(lasting, peak)
		}
		// The mean is over all pods, so it hides what one pod of many does. Three peaks in a row show that.
		if i+2 < len(hours) {
			lasting = max(lasting, min(one.Peak[size.CPU], other.Peak[size.CPU], at(i + 2).Peak[size.CPU]))
		}
	}
	// The strategy's own peaks leave out the bursts of a container that has many.
	return max(min(lasting, demand.WeekPeak), demand.UsualDayPeak)
}

// join is the evidence for one template that serves the pods of both.
func (e Evidence) join(other Evidence) Evidence {
	for _, r := range size.Resources {
		e.Demand[r], e.Peak[r] = max(e.Demand[r], other.Demand[r]), max(e.Peak[r], other.Peak[r])
	}
	e.measured = e.measured || other.measured
	return e
}

// atItsBusiest is the history of a container that has been at its highest demand for an hour, which is long enough
// for every strategy to have followed.
func (e *Evidence) atItsBusiest(now time.Time) (usage history.Usage) {
	for at := now.Add(-time.Hour); e.measured && !at.After(now); at = at.Add(5 * time.Minute) {
		usage.Add(history.Sample{Time: at, Peak: e.Demand, Mean: e.Demand})
	}
	return usage
}
