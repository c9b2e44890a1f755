package replay

import (
	"math"
	"sync"
	"time"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	timelineBuckets = 360
	// shortestBucket keeps the usual sampling intervals from leaving buckets empty.
	shortestBucket = 5 * time.Minute
)

// Timeline condenses a run into a few hundred moments, for charts. Its values are
// means over the moment, summed over pods and series.
type Timeline struct {
	from, width int64
	// open holds the bucket that each series is in.
	open []openBucket

	mutex   sync.Mutex
	buckets []bucket
}

type bucket struct {
	sweeps                float64
	used, peak, requested size.Usage
}

type openBucket struct {
	index int
	bucket
}

// NewTimeline returns an empty timeline for one contender's run on a trace.
func NewTimeline(t *trace.Trace) *Timeline {
	from, to := t.Span()
	span := to.Sub(from).Milliseconds()
	steps := span/timelineBuckets/shortestBucket.Milliseconds() + 1
	width := steps * shortestBucket.Milliseconds()
	return &Timeline{from: from.UnixMilli(), width: width, open: make([]openBucket, len(t.Series)), buckets: make([]bucket, span/width+1)}
}

// Add takes the next sweep of a series. Different series may be added at once.
func (t *Timeline) Add(series int, rows []trace.Row, requests size.Amounts) {
	open := &t.open[series]
	if index := int((rows[0].Millis - t.from) / t.width); index != open.index {
		t.close(open)
		open.index = index
	}
	open.sweeps++
	var used size.Usage
	for i := range rows {
		if i > 0 && rows[i].Repeats(&rows[i-1]) {
			continue
		}
		for r := range used {
			used[r] += rows[i].Usage[r]
			open.requested[r] += float64(requests[r])
		}
	}
	for r := range used {
		open.used[r] += used[r]
		open.peak[r] = max(open.peak[r], used[r])
	}
}

func (t *Timeline) close(open *openBucket) {
	if open.sweeps == 0 {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	total := &t.buckets[open.index]
	total.sweeps += open.sweeps
	for r := range total.used {
		total.used[r] += open.used[r] / open.sweeps
		total.requested[r] += open.requested[r] / open.sweeps
		total.peak[r] += open.peak[r]
	}
	open.bucket = bucket{}
}

// Curves is a Timeline's values for one resource. A moment with no sample is NaN.
type Curves struct {
	Times                 []time.Time
	Used, Peak, Requested []float64
}

// Curves ends the timeline and returns its values.
func (t *Timeline) Curves(r size.Resource) Curves {
	for i := range t.open {
		t.close(&t.open[i])
	}
	var c Curves
	for i, b := range t.buckets {
		if b.sweeps == 0 {
			b.used[r], b.peak[r], b.requested[r] = math.NaN(), math.NaN(), math.NaN()
		}
		c.Times = append(c.Times, time.UnixMilli(t.from+int64(i)*t.width).UTC())
		c.Used, c.Peak, c.Requested = append(c.Used, b.used[r]), append(c.Peak, b.peak[r]), append(c.Requested, b.requested[r])
	}
	return c
}
