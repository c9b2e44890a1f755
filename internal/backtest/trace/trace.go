// Package trace holds recorded usage, and reads it from CSV as people really save it.
package trace

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

// sweepSpread is how far apart the readings of different pods may be and still count as one sample.
const sweepSpread = time.Minute

// Trace is recorded usage: one Series for each container of each workload.
type Trace struct {
	// Series is sorted by Key.
	Series []*Series
	// Rows is the number of rows over all series.
	Rows int
}

// Key names a series. Namespace may be empty.
type Key struct {
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload"`
	Container string `json:"container"`
}

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Workload + "/" + k.Container
	}
	return k.Namespace + "/" + k.Workload + "/" + k.Container
}

// Compare orders keys by namespace, workload and container.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Workload, other.Workload), cmp.Compare(k.Container, other.Container))
}

// Series is the usage of one container, in all the pods of its workload.
type Series struct {
	Key
	// Rows is sorted by time.
	Rows []Row
	// Pods holds the names that Row.Pod refers to. It is empty when the source names no pods.
	Pods []string
	// Declared lists the declared requests, by time, each time they change. It is empty when the source has none.
	Declared []Declared
}

// Row is one reading of one pod.
type Row struct {
	// Millis is the time in Unix milliseconds.
	Millis int64
	// Usage is in millicores and bytes.
	Usage size.Usage
	Pod   uint32
	// Line is where the row was in its file, or zero.
	Line uint32
}

// Time is when the reading was taken.
func (r *Row) Time() time.Time { return time.UnixMilli(r.Millis).UTC() }

// Repeats reports whether r is a second copy of the reading in previous.
func (r *Row) Repeats(previous *Row) bool {
	return r.Millis == previous.Millis && r.Pod == previous.Pod
}

// Declared is the requests that a container declared from a time on. Zero means none.
type Declared struct {
	Millis   int64
	Requests size.Amounts
}

// New sorts the series and their rows into a Trace.
func New(series []*Series) *Trace {
	t := &Trace{Series: series}
	slices.SortFunc(series, func(a, b *Series) int { return a.Compare(b.Key) })
	for _, s := range series {
		t.Rows += len(s.Rows)
		s.sort()
	}
	return t
}

// Span returns the times of the first and the last row.
func (t *Trace) Span() (from, to time.Time) {
	for _, s := range t.Series {
		if len(s.Rows) == 0 {
			continue
		}
		if first := s.Rows[0].Time(); from.IsZero() || first.Before(from) {
			from = first
		}
		if last := s.Rows[len(s.Rows)-1].Time(); last.After(to) {
			to = last
		}
	}
	return from, to
}

func (s *Series) sort() {
	order := func(a, b Row) int {
		if a.Millis != b.Millis {
			return cmp.Compare(a.Millis, b.Millis)
		}
		if a.Pod != b.Pod {
			return cmp.Compare(s.Pods[a.Pod], s.Pods[b.Pod])
		}
		return cmp.Compare(a.Line, b.Line)
	}
	if !slices.IsSortedFunc(s.Rows, order) {
		slices.SortFunc(s.Rows, order)
	}
	slices.SortFunc(s.Declared, func(a, b Declared) int {
		return cmp.Or(cmp.Compare(a.Millis, b.Millis), slices.Compare(a.Requests[:], b.Requests[:]))
	})
	// While pods differ, as in a rollout, the largest declaration of that instant stands.
	changes := s.Declared[:0]
	for i, d := range s.Declared {
		superseded := i+1 < len(s.Declared) && s.Declared[i+1].Millis == d.Millis
		if !superseded && (len(changes) == 0 || changes[len(changes)-1].Requests != d.Requests) {
			changes = append(changes, d)
		}
	}
	s.Declared = slices.Clone(changes)
}

// Sweeps yields the rows in runs that hold one reading of each pod, as one check of a live workload would see them.
func (s *Series) Sweeps() iter.Seq[[]Row] {
	return func(yield func([]Row) bool) {
		// seen holds, for each pod, one more than the start of the last sweep that it was in.
		seen := make([]int, max(len(s.Pods), 1))
		start := 0
		for i := range s.Rows {
			row := &s.Rows[i]
			sameInstant := i > 0 && row.Millis == s.Rows[i-1].Millis
			if i > 0 && !sameInstant && s.closes(i, start, seen) {
				if !yield(s.Rows[start:i]) {
					return
				}
				start = i
			}
			seen[row.Pod] = start + 1
		}
		if start < len(s.Rows) {
			yield(s.Rows[start:])
		}
	}
}

// closes reports whether the rows of the instant that begins at next belong to a new sweep.
func (s *Series) closes(next, start int, seen []int) bool {
	at := s.Rows[next].Millis
	if at-s.Rows[start].Millis >= sweepSpread.Milliseconds() {
		return true
	}
	for i := next; i < len(s.Rows) && s.Rows[i].Millis == at; i++ {
		if seen[s.Rows[i].Pod] == start+1 {
			return true
		}
	}
	return false
}

// Samples yields the Sample of each sweep.
func (s *Series) Samples() iter.Seq[history.Sample] {
	return func(yield func(history.Sample) bool) {
		for rows := range s.Sweeps() {
			if sample, _ := Sample(rows); !yield(sample) {
				return
			}
		}
	}
}

// Sample sums up a sweep as the operator does: the busiest pod and the mean.
func Sample(sweep []Row) (sample history.Sample, pods int) {
	sample.Time = sweep[len(sweep)-1].Time()
	for i := range sweep {
		if i > 0 && sweep[i].Repeats(&sweep[i-1]) {
			continue
		}
		pods++
		for r, used := range sweep[i].Usage {
			sample.Peak[r] = max(sample.Peak[r], used)
			sample.Mean[r] += (used - sample.Mean[r]) / float64(pods)
		}
	}
	return sample, pods
}
