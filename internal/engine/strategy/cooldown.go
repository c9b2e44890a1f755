package strategy

import (
	"cmp"
	"sort"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// longestForecast is how far ahead the end of a cool-down is looked for.
const longestForecast = 7 * 24 * time.Hour

// coolDown words how long Adaptive puts off a decrease if its target stays as it is. It holds copies of what it needs,
// because the search runs only when the sentence is read.
type coolDown struct {
	pace            *Pace
	in              Input
	memo            Memo
	demand          history.Demand
	target          int64
	covered, warmUp time.Duration
}

func coolDownOf(c *Config, in *Input, p *Proposal, demand history.Demand) coolDown {
	return coolDown{cmp.Or(c.Trial, PaceOf(c.Pace)), *in, p.Memo, demand, p.Target, in.Usage.Covered(), c.WarmUp}
}

func (c coolDown) String() string {
	const most = int(longestForecast / time.Minute)
	minutes := sort.Search(most, func(i int) bool {
		wait := time.Duration(i) * time.Minute
		rested := min(c.in.rested(), forever-wait) + wait
		rest := Rest{Hours: restAfter(rested, c.covered+wait, c.warmUp).Hours(), Churn: c.memo.churn(c.in.Now.Add(wait)), Resizing: c.in.Resizing}
		return float64(c.in.Request) > c.pace.HighestKept(c.in.Resource, &c.demand, float64(c.target), rest)
	})
	if minutes == most {
		return "more than a week"
	}
	return "until about " + reason.Moment(c.in.Now.Add(time.Duration(minutes)*time.Minute)).String()
}
