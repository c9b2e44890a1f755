// Package replay backtests sizing on recorded usage. The requests in force at a
// sample are always decided from earlier samples alone.
package replay

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// Sizer decides the requests of one series.
type Sizer interface {
	// Requests returns the requests in force at a time in Unix milliseconds, which never goes back.
	Requests(millis int64) size.Amounts
	// Observe takes one reading of each pod.
	Observe(*Sweep)
}

// Sweep is one reading of each pod of a series. The contenders share it, so that history is learned only once.
type Sweep struct {
	Rows []trace.Row
	Pods int
	// At is the time of the last row.
	At time.Time
	// History includes this sweep.
	History history.Usage
}

// Advance makes it the next sweep.
func (s *Sweep) Advance(rows []trace.Row) {
	sample, pods := trace.Sample(rows)
	s.Rows, s.Pods, s.At = rows, pods, sample.Time
	s.History.Add(sample)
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
	// Progress, if set, is told the number of rows each time a series is finished. It is called from several goroutines.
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
	for c, contender := range contenders {
		outcomes[c] = Outcome{Name: contender.Name, Tallies: make([]Tally, len(t.Series))}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, series := range t.Series {
		if len(series.Rows) > 0 {
			group.Go(func() error { return options.play(ctx, series, i, contenders, outcomes) })
		}
	}
	return outcomes, group.Wait()
}

func (o *Options) play(ctx context.Context, series *trace.Series, index int, contenders []Contender, outcomes []Outcome) error {
	const sweepsPerCheck = 1 << 14
	sizers, scorers := make([]Sizer, len(contenders)), make([]scorer, len(contenders))
	for c, contender := range contenders {
		sizers[c] = contender.New(series)
		scorers[c] = newScorer(series, o.Settle, sizers[c].Requests(series.Rows[0].Millis))
	}
	sweep, sweeps := &Sweep{}, 0
	for rows := range series.Sweeps() {
		if sweeps%sweepsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		sweeps++
		sweep.Advance(rows)
		for c, sizer := range sizers {
			requests := sizer.Requests(rows[0].Millis)
			scorers[c].add(rows, requests)
			if o.Watch != nil {
				o.Watch(c, index, rows, requests)
			}
			sizer.Observe(sweep)
		}
	}
	for c := range outcomes {
		outcomes[c].Tallies[index] = scorers[c].Tally
	}
	if o.Progress != nil {
		o.Progress(len(series.Rows))
	}
	return nil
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

func (*declared) Observe(*Sweep) {}
