// Package replay backtests sizing on recorded usage. The requests in force at a
// sample are always decided from earlier samples alone.
package replay

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"trimtab.dev/trimtab/internal/size"
	"trimtab.dev/trimtab/internal/strategy"
	"trimtab.dev/trimtab/internal/trace"
)

// Sizer decides the requests of one series.
type Sizer interface {
	// Requests returns the requests in force at a time in Unix milliseconds, which never goes back.
	Requests(millis int64) size.Amounts
	// Observe takes one reading of each pod.
	Observe(rows []trace.Row)
}

// Contender is one way of sizing.
type Contender struct {
	Name string
	// New is called once for each series, from several goroutines.
	New func(*trace.Series) Sizer
}

// Options adjusts a run.
type Options struct {
	// Settle is how much of the start of each series is not scored.
	Settle time.Duration
	// Watch, if set, sees every sweep with the requests in force. It is called for several series at once.
	Watch func(contender, series int, rows []trace.Row, requests size.Amounts)
	// Progress, if set, is told the number of rows each time a contender finishes a series. It is called from several goroutines.
	Progress func(rows int)
}

// Outcome is how one contender did.
type Outcome struct {
	Name string
	// Tallies has one entry for each series of the trace.
	Tallies []Tally
}

// Run replays every series under every contender, on all cores.
func Run(ctx context.Context, t *trace.Trace, contenders []Contender, options Options) ([]Outcome, error) {
	outcomes := make([]Outcome, len(contenders))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for c, contender := range contenders {
		outcomes[c] = Outcome{Name: contender.Name, Tallies: make([]Tally, len(t.Series))}
		for i, series := range t.Series {
			if len(series.Rows) == 0 {
				continue
			}
			group.Go(func() (err error) {
				outcomes[c].Tallies[i], err = options.play(ctx, series, contender.New(series), c, i)
				return err
			})
		}
	}
	return outcomes, group.Wait()
}

func (o *Options) play(ctx context.Context, series *trace.Series, sizer Sizer, contender, index int) (Tally, error) {
	const sweepsPerCheck = 1 << 14
	score := newScorer(series, o.Settle, sizer.Requests(series.Rows[0].Millis))
	sweeps := 0
	for rows := range series.Sweeps() {
		if sweeps%sweepsPerCheck == 0 && ctx.Err() != nil {
			return Tally{}, ctx.Err()
		}
		sweeps++
		requests := sizer.Requests(rows[0].Millis)
		score.add(rows, requests)
		if o.Watch != nil {
			o.Watch(contender, index, rows, requests)
		}
		sizer.Observe(rows)
	}
	if o.Progress != nil {
		o.Progress(len(series.Rows))
	}
	return score.Tally, nil
}

// Start is the size at which a series begins: what it declared then, or else twice its first sample.
func Start(s *trace.Series) size.Amounts {
	var start size.Amounts
	for _, r := range size.Resources {
		if len(s.Declared) > 0 && s.Declared[0].Millis <= s.Rows[0].Millis {
			start[r] = s.Declared[0].Requests[r]
		}
		if start[r] != 0 {
			continue
		}
		start[r] = strategy.Floor(r)
		for i := 0; i < len(s.Rows) && s.Rows[i].Millis == s.Rows[0].Millis; i++ {
			start[r] = max(start[r], r.Ceil(2*s.Rows[i].Usage[r]))
		}
	}
	return start
}

// Declared is the contender that keeps the declared requests.
func Declared() Contender {
	return Contender{Name: "Declared", New: func(s *trace.Series) Sizer { return &declared{Start(s), s.Declared} }}
}

type declared struct {
	requests size.Amounts
	changes  []trace.Declared
}

func (d *declared) Requests(millis int64) size.Amounts {
	for ; len(d.changes) > 0 && d.changes[0].Millis <= millis; d.changes = d.changes[1:] {
		for r, request := range d.changes[0].Requests {
			if request != 0 {
				d.requests[r] = request
			}
		}
	}
	return d.requests
}

func (*declared) Observe([]trace.Row) {}
